"""Rules that combine the two studies' evidence: two trials, meta-analysis and Edgington's sum of p-values."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr

from holdsup.compiled import inlined
from holdsup.stats.replication.conventions import Values, array_function, floats, oriented, positive, where_valid


class Pooled(NamedTuple):
    estimate: Values
    se: Values


@array_function
def two_trials_p(z_original: ArrayLike, z_replication: ArrayLike, *, direction: ArrayLike | None = None) -> Values:
    """The larger of the two one-sided p-values: are both studies significant?

    Parameters
    ----------
    z_original, z_replication : array_like
        Each estimate divided by its standard error. Inputs broadcast.
    direction : {None, 1, -1}
        The sign of the effect that is tested. None follows the original.

    Returns
    -------
    float or ndarray
        Success is a value of at most α, for an overall type I error of α².

    Examples
    --------
    >>> print(f"{two_trials_p(2.0, 2.5):.4f}")
    0.0228
    """
    return ndtr(-np.minimum(*oriented(z_original, z_replication, direction)))


@array_function
def two_trials_p_from_p(p_original: ArrayLike, p_replication: ArrayLike) -> Values:
    """`two_trials_p` from the one-sided p-values of any tests, both in the same direction.

    Examples
    --------
    >>> print(two_trials_p_from_p(0.02, 0.004))
    0.02
    """
    return np.maximum(_probability(p_original), _probability(p_replication))


@array_function
def pooled_estimate(
    estimate_original: ArrayLike, se_original: ArrayLike, estimate_replication: ArrayLike, se_replication: ArrayLike
) -> Pooled:
    """The fixed-effect meta-analysis of the two studies.

    Returns
    -------
    estimate, se : float or ndarray

    Examples
    --------
    >>> print("{:.2f} {:.2f}".format(*pooled_estimate(1.0, 0.4, 0.5, 0.3)))
    0.68 0.24
    """
    original, replication = floats(estimate_original, estimate_replication)
    se = positive(se_original)
    ratio = (se / positive(se_replication)) ** 2
    return Pooled((original + ratio * replication) / (1 + ratio), se / np.sqrt(1 + ratio))


@inlined
def meta_analysis_z(z_o: Values, z_r: Values, c: Values) -> Values:
    return (z_o + np.sqrt(c) * z_r) / np.sqrt(1 + c)


@array_function
def meta_analysis_p(
    z_original: ArrayLike, z_replication: ArrayLike, variance_ratio: ArrayLike, *, direction: ArrayLike | None = None
) -> Values:
    """One-sided p-value of the fixed-effect meta-analysis of the two studies.

    Parameters
    ----------
    z_original, z_replication : array_like
        Each estimate divided by its standard error.
    variance_ratio : array_like
        Original variance over replication variance.
    direction : {None, 1, -1}
        The sign of the effect that is tested. None follows the original.

    Returns
    -------
    float or ndarray
        Success is a value below α², which one strong study can reach alone.

    Examples
    --------
    >>> print(f"{meta_analysis_p(2.0, 2.5, 2.0):.5f}")
    0.00070
    """
    return ndtr(-meta_analysis_z(*oriented(z_original, z_replication, direction), *floats(variance_ratio)))


@array_function
def edgington_p(
    z_original: ArrayLike,
    z_replication: ArrayLike,
    *,
    weights: tuple[ArrayLike, ArrayLike] = (1, 1),
    direction: ArrayLike | None = None,
    log: bool = False,
) -> Values:
    """Edgington's p-value: how unusual is so small a weighted sum of the two one-sided p-values?

    Parameters
    ----------
    z_original, z_replication : array_like
        Each estimate divided by its standard error.
    weights : pair of array_like
        Of the original and the replication. (1, 2) is the usual weighted version.
    direction : {None, 1, -1}
        The sign of the effect that is tested. None follows the original.
    log : bool
        Return the natural logarithm, which does not underflow.

    Returns
    -------
    float or ndarray
        Success is a value of at most α².

    References
    ----------
    Held, Pawel and Micheloud (2024), doi:10.1098/rsos.240149.

    Examples
    --------
    >>> print(f"{edgington_p(2.0, 2.5, weights=(1, 2)):.5f}")
    0.00031
    """
    z_o, z_r = oriented(z_original, z_replication, direction)
    w_o, w_r = map(positive, weights)
    p = _sum_of_uniforms_cdf(w_o * ndtr(-z_o) + w_r * ndtr(-z_r), w_o, w_r)
    if not log:
        return p
    log_sum = np.logaddexp(np.log(w_o) + log_ndtr(-z_o), np.log(w_r) + log_ndtr(-z_r))
    return np.where(log_sum < np.log(np.minimum(w_o, w_r)), 2 * log_sum - np.log(2 * w_o * w_r), np.log(p))


@array_function
def edgington_p_from_p(
    p_original: ArrayLike, p_replication: ArrayLike, *, weights: tuple[ArrayLike, ArrayLike] = (1, 1)
) -> Values:
    """`edgington_p` from the one-sided p-values of any tests, both in the same direction.

    Examples
    --------
    >>> print(f"{edgington_p_from_p(0.026, 0.001):.7f}")
    0.0003645
    """
    w_o, w_r = map(positive, weights)
    return _sum_of_uniforms_cdf(w_o * _probability(p_original) + w_r * _probability(p_replication), w_o, w_r)


def edgington_budget(alpha: Values, weight: Values) -> Values:
    """The largest p_original + weight · p_replication that succeeds at an overall level of α²."""
    small, large = np.minimum(1.0, weight), np.maximum(1.0, weight)
    # α < ½ keeps α² off the upper third piece of the distribution.
    return np.where(alpha**2 <= small / (2 * large), alpha * np.sqrt(2 * weight), large * alpha**2 + small / 2)


def _sum_of_uniforms_cdf(total: Values, w_o: Values, w_r: Values) -> Values:
    small, large = np.minimum(w_o, w_r), np.maximum(w_o, w_r)
    area = 2 * small * large
    upper = np.where(total <= large, (total - small / 2) / large, 1 - (small + large - total) ** 2 / area)
    return np.where(total <= small, total**2 / area, upper)


def _probability(p: ArrayLike) -> Values:
    (numbers,) = floats(p)
    return where_valid((numbers >= 0) & (numbers <= 1), numbers)
