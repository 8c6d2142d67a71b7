"""The random-effects mean by REML: the global maximum, in any units, fast enough for millions of fits.

In error contrasts, twice the score is A - B with A = Σ z²w² = u'u and B = Σ w = tr P, where each w = 1/(λ + τ²) has
its λ between the smallest and the largest sampling variance. B/A is linear in τ² when the variances are equal, so
Newton's method on it needs few steps. Jensen's inequality and the chord of a convex function then bound A and B at
every other τ², which usually proves the maximum to be the only one. Where it does not, the whole range is scanned.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from holdsup.compiled import inlined, jitable, kernel
from holdsup.stats.meta.solvers.scan import global_maximum
from holdsup.stats.meta.weighted import Floats

# Past this ratio of variances tr P² loses too many digits for Newton's method and the proof.
_WIDEST_RATIO = 1e4


class RemlFits(NamedTuple):
    """One value per problem. `se` is Wald's; Hartung-Knapp multiplies its square by `kappa`, which is not floored."""

    tau2: Floats
    estimate: Floats
    se: Floats
    kappa: Floats


class _Studies(NamedTuple):
    y: Floats
    v: Floats
    centre: float  # the most precise estimate
    smallest: float  # its variance


def reml_batch(estimates: ArrayLike, variances: ArrayLike) -> RemlFits:
    """Pool each row of two arrays of shape [problems, studies] by REML.

    Estimates must be finite and variances above 0. A single study gives τ² = 0 and a `kappa` of NaN.

    Examples
    --------
    >>> fit = reml_batch([[0.9, 0.1]], [[0.04, 0.09]])
    >>> print(f"{fit.tau2[0]:.3f} {fit.estimate[0]:.3f} {fit.se[0]:.3f}")
    0.255 0.531 0.399
    """
    y, v = (np.require(values, np.float64, ["C", "W"]) for values in (estimates, variances))
    if y.ndim != 2 or y.shape != v.shape or y.shape[1] == 0:
        raise ValueError(f"Expected two arrays of one shape [problems, studies], not {y.shape} and {v.shape}.")
    fits = np.empty((4, len(y)))
    _fit_rows(y, v, fits)
    return RemlFits(*fits)


@kernel
def _fit_rows(estimates: Floats, variances: Floats, fits: Floats) -> None:
    for row in range(len(estimates)):
        fits[0, row], fits[1, row], fits[2, row], fits[3, row] = reml(estimates[row], variances[row])


@inlined
def reml(y: Floats, v: Floats) -> tuple[float, float, float, float]:
    """τ², the pooled estimate, its Wald standard error and the Hartung-Knapp κ of one problem, for use in kernels."""
    centre, smallest, largest = y[0], v[0], v[0]
    for i in range(1, len(y)):
        centre = y[i] if v[i] < smallest else centre
        smallest, largest = min(smallest, v[i]), max(largest, v[i])
    studies = _Studies(y, v, centre, smallest)
    if len(y) <= 2:
        tau2 = max(0.0, ((y[0] - y[-1]) ** 2 - smallest - largest) / 2)
    else:
        tau2 = _only_maximum(studies, largest) if largest < _WIDEST_RATIO * smallest else -1.0
        if tau2 < 0:
            tau2 = _scan(studies, largest)
    total, mean, q = _weighted_mean(tau2, studies)
    return tau2, centre + mean, math.sqrt(1 / total), q / (len(y) - 1) if len(y) > 1 else math.nan


@inlined
def _weighted_mean(tau2: float, studies: _Studies) -> tuple[float, float, float]:
    """The total weight, the weighted mean's distance from the most precise study, and Q."""
    y, v, centre, _ = studies
    total = first = second = 0.0
    for i in range(len(y)):
        weight, distance = 1 / (v[i] + tau2), y[i] - centre
        total += weight
        first += weight * distance
        second += weight * distance * distance
    mean = first / total
    # The centre has the largest weight, so this difference loses no more than a factor of the number of studies.
    return total, mean, max(0.0, second - first * mean)


@inlined
def _moments(tau2: float, studies: _Studies) -> tuple[float, float, float]:
    """A/B, and the mean of w under the terms of A and of B, in units of the largest weight."""
    y, v, centre, smallest = studies
    unit = smallest + tau2
    w1 = w2 = w3 = y1 = y2 = y3 = yy2 = yy3 = 0.0
    for i in range(len(y)):
        w, distance = unit / (v[i] + tau2), y[i] - centre
        ww, wy = w * w, w * distance
        w1, w2, w3 = w1 + w, w2 + ww, w3 + ww * w
        y1, y2, y3 = y1 + wy, y2 + wy * w, y3 + wy * ww
        yy2, yy3 = yy2 + wy * wy, yy3 + wy * wy * w
    share = 1 / w1
    mean = y1 * share
    a = yy2 - mean * (2 * y2 - mean * w2)
    a_slope = yy3 - mean * (2 * y3 - mean * w3) - (y2 - mean * w2) ** 2 * share
    b = w1 - w2 * share
    b_slope = w2 - 2 * w3 * share + (w2 * share) ** 2
    return a / (b * unit), a_slope / a if a > 0 else 1.0, b_slope / b


@inlined
def _only_maximum(studies: _Studies, largest: float) -> float:
    """The maximum that Newton's method finds from 0, or -1 unless it is proved to be the only one."""
    tau2 = 0.0
    for _ in range(12):
        ratio, mean_a, mean_b = _moments(tau2, studies)
        unit = studies.smallest + tau2
        if tau2 == 0 and ratio <= 1:
            return 0.0 if _falls_after(ratio, mean_a, mean_b, unit / largest) else -1.0
        curvature = 2 * mean_a - mean_b
        if not curvature > 0:
            break
        step = (ratio - 1) / curvature
        if abs(step) < 1e-7:  # the error left after this step is about its square
            least = unit / (largest + tau2)
            proved = _falls_after(1.0, mean_a, mean_b, least) and _rises_before(tau2 / unit, mean_a, mean_b, least)
            return max(0.0, tau2 + step * unit) if proved else -1.0
        tau2 = max(tau2 + step * unit, tau2 / 8)
    return -1.0


@inlined
def _falls_after(ratio: float, mean_a: float, mean_b: float, least: float) -> bool:
    """Whether A < B at every larger τ², given A/B = `ratio` <= 1 here and every w in [least, 1]."""
    rest = 1 + least - mean_a
    constant = 1 + 2 * least - ratio * (mean_b + rest)
    return _stays_positive(constant, least * (least + 2) - ratio * mean_b * rest, least * least, math.inf)


@inlined
def _rises_before(reach: float, mean_a: float, mean_b: float, least: float) -> bool:
    """Whether A > B at every τ² up to `reach` smaller, given A = B here and every w in [least, 1]."""
    rest = 1 + least - mean_b
    return _stays_positive(2 * mean_a - mean_b, least - mean_a * (mean_a + 2 * rest), mean_a * mean_a * rest, reach)


@inlined
def _stays_positive(constant: float, linear: float, square: float, reach: float) -> bool:
    """Whether a convex quadratic is above 0 on [0, reach]."""
    lowest = min(max(-linear / (2 * square), 0.0), reach)
    return constant + lowest * (linear + lowest * square) > 0


@jitable
def _scan(studies: _Studies, largest: float) -> float:
    y, _, centre, smallest = studies
    spread = 0.0
    for estimate in y:
        spread += (estimate - centre) ** 2
    return global_maximum(_score, _loglik, studies, smallest, max(largest, 2 * spread / (len(y) - 1)))


@jitable
def _score(tau2: float, studies: _Studies) -> float:
    """A/B - 1, which has the score's sign. B is a running sum, since Σw - Σw²/Σw is noise when one study dominates."""
    y, v, centre, smallest = studies
    unit = smallest + tau2
    mean = _weighted_mean(tau2, studies)[1]
    total = pairs = a = 0.0
    for i in range(len(y)):
        w = unit / (v[i] + tau2)
        pairs += w * total
        total += w
        a += (w * (y[i] - centre - mean)) ** 2
    return a * total / (2 * pairs * unit) - 1


@jitable
def _loglik(tau2: float, studies: _Studies) -> float:
    total, _, deviance = _weighted_mean(tau2, studies)
    unit = studies.smallest
    for variance in studies.v:
        deviance += math.log((variance + tau2) / unit)
    return -(deviance + math.log(total * unit)) / 2
