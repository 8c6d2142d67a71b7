"""Prediction intervals that allow for τ² being estimated.

With few studies τ² is often estimated as 0 when it is not, and an interval that takes it as known is then far too
short. Here the interval is averaged over the values of τ² that the data allow.
"""

import numpy as np
from scipy.special import chdtri, ndtr, stdtrit

from holdsup.stats.meta.weighted import Floats

_SCORES = np.linspace(-5, 5, 41)[:, None]
_MASSES = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()


def averaged_margin(
    variance: Floats, tau2: Floats | float, typical: float, df: Floats | float, level: float, own: Floats | float = 0.0
) -> Floats:
    """Half the interval's width around means of this `variance`, for a new value with the sampling variance `own`.

    A study's whole variance, τ² + `typical`, is its estimate times df/χ²(df), and at least `typical`. The mean's
    variance grows in step with it. Without sampling error that gives the exact t interval.
    """
    factor = np.maximum(df / chdtri(df, ndtr(_SCORES)), typical / (tau2 + typical))
    spreads = np.sqrt(np.maximum(factor * (tau2 + typical) - typical, 0) + factor * variance + own)
    tail = (1 - level) / 2
    margin = -stdtrit(df, tail) * np.sqrt(tau2 + variance + own)
    for _ in range(60):  # Newton's method on ln(margin) and ln(tail)
        z = margin / spreads
        beyond = (_MASSES * ndtr(-z)).sum(axis=0)
        slope = (_MASSES * z * np.exp(-z * z / 2)).sum(axis=0) / np.sqrt(2 * np.pi)
        beyond, slope = np.maximum([beyond, slope], 1e-300)
        step = np.clip(np.log(beyond / tail) * beyond / slope, -0.5, 0.5)
        margin = margin * np.exp(step)
        if not (np.abs(step) > 1e-6).any():
            break
    return margin
