"""Replication and sceptical Bayes factors for standardised mean differences, with exact t likelihoods."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betaln, logsumexp

from holdsup.errors import InputError
from holdsup.stats.replication.bayes import log_sceptical_bf
from holdsup.stats.replication.conventions import Values, array_function, floats, not_negative, positive
from holdsup.stats.replication.numerics import in_blocks

Sizes = ArrayLike | tuple[ArrayLike, ArrayLike]

_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)
_MOST_PANELS = 200_000


def t_design(n: Sizes) -> tuple[Values, Values]:
    """Degrees of freedom, and the size whose root turns an effect into a noncentrality. A tuple is two groups."""
    if not isinstance(n, tuple):
        return positive(floats(n)[0] - 1), positive(n)
    if len(n) != 2:
        raise InputError(f"Give two group sizes as a tuple, or one sample's size by itself, but there are {len(n)}.")
    first, second = map(positive, n)
    return positive(first + second - 2), first * second / (first + second)


@array_function
def replication_bf_smd(
    t_original: ArrayLike,
    n_original: Sizes,
    t_replication: ArrayLike,
    n_replication: Sizes,
    *,
    sceptic_sd: ArrayLike = 0.0,
    log: bool = False,
) -> Values:
    """`replication_bf` from two t-tests, without the normal approximation.

    Parameters
    ----------
    t_original, t_replication : array_like
        The t statistics.
    n_original, n_replication : tuple of two array_like, or array_like
        A tuple holds the two group sizes. Anything else is the size of one sample, or the number of pairs.
    sceptic_sd : array_like
        The sceptic's prior standard deviation of the standardised effect. 0 is the hypothesis of no effect.

    Examples
    --------
    >>> print(f"{replication_bf_smd(2.5, (20, 20), 2.1, (40, 40)):.3f}")
    0.283
    """
    t_o, t_r = floats(t_original, t_replication)
    (df_o, size_o), (df_r, size_r) = t_design(n_original), t_design(n_replication)
    sceptic = _log_scaled_t(t_r, df_r, size_r * not_negative(sceptic_sd) ** 2)
    log_bf = sceptic - _log_advocate(t_o, df_o, t_r, df_r, size_r / size_o)
    return log_bf if log else np.exp(log_bf)


@array_function
def sceptical_bf_smd(
    t_original: ArrayLike, n_original: Sizes, t_replication: ArrayLike, n_replication: Sizes, *, log: bool = False
) -> Values:
    """`sceptical_bf` from two t-tests, without the normal approximation. Parameters as in `replication_bf_smd`.

    Examples
    --------
    >>> print(f"{sceptical_bf_smd(2.5, (20, 20), 2.1, (40, 40)):.3f}")
    0.539
    """

    def null_against_sceptic(spread: Values, t_o: Values, df_o: Values, *_: Values) -> Values:
        return _log_scaled_t(t_o, df_o, 0.0) - _log_scaled_t(t_o, df_o, np.expm1(spread))

    def sceptic_against_advocate(spread: Values, *data: Values) -> Values:
        t_r, df_r, c, advocate = data[2:]
        return _log_scaled_t(t_r, df_r, c * np.expm1(spread)) - advocate

    def block(*data: Values) -> Values:
        strongest = 2 * np.log(np.maximum(np.abs(data[0]), 1))
        return log_sceptical_bf(null_against_sceptic, sceptic_against_advocate, strongest, *data, _log_advocate(*data))

    t_o, t_r = floats(t_original, t_replication)
    (df_o, size_o), (df_r, size_r) = t_design(n_original), t_design(n_replication)
    log_bf = in_blocks(block, t_o, df_o, t_r, df_r, size_r / size_o)
    return log_bf if log else np.exp(log_bf)


def _log_scaled_t(t: Values, df: Values, extra_variance: Values) -> Values:
    """Under a normal prior about 0, a t statistic is a central t, stretched."""
    scale = df * (1 + extra_variance)
    return -betaln(df / 2, 0.5) - 0.5 * np.log(scale) - (df + 1) / 2 * np.log1p(t * t / scale)


@np.vectorize(otypes=[float])
def _log_advocate(t_o: float, df_o: float, t_r: float, df_r: float, c: float) -> float:
    """Log density of the replication's t. The effect and the radius of the two variances integrate out."""
    a, b, total = t_r / np.sqrt(df_r), t_o * np.sqrt(c / df_o), df_o + df_r + 2
    sharpness = np.sqrt(total * (1 + (a * a + b * b) / (1 + c)))
    if not sharpness < _MOST_PANELS:
        return np.nan
    panels = 8 + int(sharpness)
    half_width = np.pi / 4 / panels
    angle = half_width * (2 * np.arange(panels)[:, None] + 1 + _NODES)
    sin, cos = np.sin(angle), np.cos(angle)
    integrand = df_r * np.log(sin) + df_o * np.log(cos) - total / 2 * np.log1p((a * sin - b * cos) ** 2 / (1 + c))
    # Γ(n/2) / (Γ((νo + 1)/2) Γ(νr/2) √π), as two beta functions.
    constant = -betaln((df_o + 1) / 2, (df_r + 1) / 2) - betaln(df_r / 2, 0.5) - 0.5 * np.log(df_r * (1 + c))
    return float(constant + logsumexp(integrand, b=2 * half_width * _WEIGHTS))
