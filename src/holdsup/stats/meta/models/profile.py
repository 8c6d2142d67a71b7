"""Profile-likelihood intervals: the values of one parameter that a likelihood-ratio test would not reject."""

import math
from collections.abc import Callable

import numpy as np
from scipy.special import chdtri

from holdsup.stats.meta.models.regression import Fit, best_scales, total_variance
from holdsup.stats.meta.solvers.constant import constant_fits, least_squares
from holdsup.stats.meta.solvers.scale import scale_fits
from holdsup.stats.meta.solvers.scan import falling_root
from holdsup.stats.meta.solvers.starts import sloped_starts
from holdsup.stats.meta.weighted import Floats, log_likelihood

Interval = tuple[float, float]


def location_intervals(whole: Fit, level: float = 0.95) -> list[Interval]:
    """Of each location coefficient, by ML: the restricted likelihood does not involve them."""
    likelihood = whole.model.likelihood._replace(reml=False)

    def loglik(columns: Floats) -> float:
        chosen = np.ones((1, len(columns) - 1), bool)
        if whole.model.method == "ee":
            return -least_squares(columns, whole.v).q / 2
        if whole.scale is None:
            return float(constant_fits(columns, chosen, whole.v, likelihood)[1, 0])
        return float(best_scales(columns, chosen, whole.v, whole.scale.design.columns, likelihood).loglik[0])

    def interval(contrast: Floats, estimate: float, se: float) -> Interval:
        free, fixed = _split(contrast)
        x, residuals = whole.location.columns, whole.solution.weighted_residuals * np.sqrt(whole.total)
        curve = lambda shift: loglik(np.vstack([free @ x, residuals - shift * (fixed @ x)]))  # noqa: E731
        # The estimate is not the ML one after a REML fit, but is all but always inside the interval.
        lower, upper = _ends(curve, loglik(whole.columns), se, level)
        return estimate + lower, estimate + upper

    wald = whole.coefficients("wald")
    return [interval(*row) for row in zip(whole.location.to_original, wald.estimate, wald.se, strict=True)]


def scale_intervals(whole: Fit, level: float = 0.95) -> list[Interval]:
    """Of τ² or φ, or of each scale coefficient, by the fit's own likelihood. NaN for coefficients at a boundary."""
    if whole.scale is None:
        return [_constant_interval(whole, level)]
    z, alpha, likelihood = whole.scale.design.columns, whole.scale.coefficients, whole.model.likelihood
    if whole.boundary:
        return [(math.nan, math.nan)] * len(z)
    chosen, starts = np.ones((1, len(whole.location.columns)), bool), sloped_starts(whole.y, whole.v, z, likelihood)

    def interval(contrast: Floats) -> Interval:
        free, fixed = _split(contrast)
        estimate = float(contrast @ alpha)

        def curve(shift: float) -> float:
            offset, own = (estimate + shift) * (fixed @ z), (free @ alpha)[None]
            fits = scale_fits(whole.columns, chosen, whole.v, free @ z, likelihood, own, starts @ free.T, offset)
            return fits.loglik[0]

        lower, upper = _ends(curve, whole.loglik, float(np.linalg.norm(contrast)) / 4, level)
        return estimate + lower, estimate + upper

    return [interval(contrast) for contrast in whole.scale.design.to_original]


def _constant_interval(whole: Fit, level: float) -> Interval:
    n, p, (additive, reml, _) = len(whole.y), len(whole.location.columns), whole.model.likelihood
    least = 0.0 if additive else 1.0
    peak = max(least, constant_fits(whole.columns, np.ones((1, p), bool), whole.v, whole.model.likelihood)[0, 0])

    def curve(shift: float) -> float:
        total = total_variance(whole.v, max(least, peak + shift), additive)
        at = least_squares(whole.columns, total)
        return log_likelihood(n, p, np.log(total).sum(), at.q, at.log_determinant, reml)

    lower, upper = _ends(curve, curve(0.0), peak + (whole.typical_variance if additive else 0.0), level)
    return float(max(least, peak + lower)), float(peak + upper)


def _split(contrast: Floats) -> tuple[Floats, Floats]:
    """An orthonormal basis of the directions that leave `contrast` alone, and the shortest step that raises it by 1."""
    return np.linalg.qr(contrast[:, None], mode="complete")[0].T[1:], contrast / (contrast @ contrast)


def _ends(curve: Callable[[float], float], peak: float, stride: float, level: float) -> Interval:
    """How far from 0 `curve` falls by the critical amount on each side; infinite if it never does."""
    cut = peak - float(chdtri(1, 1 - level)) / 2

    def height(distance: float, side: int) -> float:
        # Rounded, so that the search for the end stops at the precision of the fits.
        return round(min(max(curve(side * distance) - cut, -10.0), 10.0), 8)

    def end(side: int) -> float:
        near, at_near = 0.0, height(0.0, side)
        if not at_near > 0:
            return math.nan
        for far in stride * 2.0 ** np.arange(12):
            at_far = height(far, side)
            if at_far <= 0:
                return side * float(falling_root(height, side, near, far, at_near, at_far))
            near, at_near = far, at_far
        return side * math.inf

    return end(-1), end(1)
