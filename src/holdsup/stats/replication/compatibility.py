"""Whether the two estimates agree with each other, whatever they say about the effect."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import nctdtr, ndtr, ndtri, stdtrit

from holdsup.stats.replication.bayes_smd import Sizes, t_design
from holdsup.stats.replication.conventions import (
    Values,
    array_function,
    floats,
    fraction,
    one_sided,
    oriented,
    positive,
    upper_quantile,
)
from holdsup.stats.replication.numerics import find_root, in_blocks
from holdsup.stats.replication.priors import belief


class Prediction(NamedTuple):
    lower: Values
    mean: Values
    upper: Values


class Telescope(NamedTuple):
    effect: Values
    p: Values


@array_function
def q_test_p(
    estimate_original: ArrayLike, se_original: ArrayLike, estimate_replication: ArrayLike, se_replication: ArrayLike
) -> Values:
    """Two-sided p-value of Cochran's Q for the two estimates. Small values mean that they disagree.

    Examples
    --------
    >>> print(f"{q_test_p(1.0, 0.4, 0.5, 0.3):.4f}")
    0.3173
    """
    original, replication = floats(estimate_original, estimate_replication)
    return 2 * ndtr(-np.abs(original - replication) / np.hypot(positive(se_original), positive(se_replication)))


@array_function
def prediction_interval(
    estimate_original: ArrayLike,
    se_original: ArrayLike,
    se_replication: ArrayLike,
    *,
    tau: ArrayLike = 0.0,
    coverage: ArrayLike = 0.95,
    design_prior: str = "predictive",
) -> Prediction:
    """Where the replication's estimate should fall, given the original.

    Parameters
    ----------
    tau : array_like
        Standard deviation of true effects between studies.
    design_prior : {"predictive", "conditional", "empirical-bayes"}
        As in `replication_power`.

    Returns
    -------
    lower, mean, upper : float or ndarray

    Examples
    --------
    >>> print("{:.2f} {:.2f} {:.2f}".format(*prediction_interval(1.0, 0.4, 0.3)))
    0.02 1.00 1.98
    """
    estimate, spread = floats(estimate_original, tau)
    se = positive(se_original)
    mean, variance = belief(estimate / se, design_prior, 0.0, (spread / se) ** 2)
    z = upper_quantile((1 - fraction("coverage", coverage)) / 2)
    half = z * np.hypot(positive(se_replication), np.sqrt(variance) * se)
    return Prediction(mean * se - half, mean * se + np.zeros_like(half), mean * se + half)


@array_function
def same_sign_probability(z_original: ArrayLike, variance_ratio: ArrayLike = 1.0) -> Values:
    """Killeen's p-replicate: the chance that the replication has the sign of the original.

    Examples
    --------
    >>> print(f"{same_sign_probability(2.0):.3f}")
    0.921
    """
    return ndtr(np.abs(floats(z_original)[0]) / np.sqrt(1 + 1 / positive(variance_ratio)))


@array_function
def small_telescopes(
    estimate_original: ArrayLike,
    se_original: ArrayLike,
    estimate_replication: ArrayLike,
    se_replication: ArrayLike,
    *,
    level: ArrayLike = 0.05,
) -> Telescope:
    """Is the replication's effect too small for the original to have studied?

    Parameters
    ----------
    level : array_like
        The two-sided level of the original's test.

    Returns
    -------
    effect : float or ndarray
        The size of effect that the original had one chance in three of detecting.
    p : float or ndarray
        One-sided, against an effect at least that large. A small value is a *failure* to replicate.

    References
    ----------
    Simonsohn (2015), Psychological Science 26, 559.

    Examples
    --------
    >>> print("{:.3f} {:.3f}".format(*small_telescopes(1.0, 0.4, 0.1, 0.2)))
    0.612 0.005
    """
    _, replication = oriented(estimate_original, estimate_replication)
    effect = positive(se_original) * (upper_quantile(one_sided(level, True)) + ndtri(1 / 3))
    return Telescope(effect, ndtr((replication - effect) / positive(se_replication)))


@array_function
def small_telescopes_t(
    n_original: Sizes, t_replication: ArrayLike, n_replication: Sizes, *, level: ArrayLike = 0.05
) -> Telescope:
    """`small_telescopes` for t-tests; `effect` is a standardised mean difference.

    Parameters
    ----------
    n_original, n_replication : tuple of two array_like, or array_like
        A tuple holds the two group sizes. Anything else is the size of one sample, or the number of pairs.
    t_replication : array_like
        Positive in the direction of the original.

    Examples
    --------
    >>> print("{:.3f} {:.4f}".format(*small_telescopes_t((8, 8), -1.0, (20, 20))))
    0.820 0.0002
    """

    def surplus(noncentrality: Values, df: Values, critical: Values) -> Values:
        return _nct_cdf(df, noncentrality, -critical) + _nct_cdf(df, -noncentrality, -critical) - 1 / 3

    def solve(df: Values, critical: Values) -> Values:
        return find_root(surplus, np.zeros(df.size), critical + 1, df, critical)

    (df_o, size_o), (df_r, size_r) = t_design(n_original), t_design(n_replication)
    effect = in_blocks(solve, df_o, -stdtrit(df_o, one_sided(level, True))) / np.sqrt(size_o)
    return Telescope(effect, _nct_cdf(df_r, effect * np.sqrt(size_r), *floats(t_replication)))


def _nct_cdf(df: Values, noncentrality: Values, t: Values) -> Values:
    p = nctdtr(df, noncentrality, t)
    # SciPy gives NaN in the far tails.
    return np.where(np.isnan(p) & ~np.isnan(df + noncentrality + t), t > noncentrality, p)
