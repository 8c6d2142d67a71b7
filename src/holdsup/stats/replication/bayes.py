"""Bayes factors for replication, with normal likelihoods.

The sceptic holds θ ~ N(0, g·σo²); the advocate holds the original's posterior. Values below 1 favour the advocate.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr

from holdsup.compiled import inlined
from holdsup.stats.replication.conventions import (
    Values,
    array_function,
    floats,
    fraction,
    not_negative,
    oriented,
    positive,
)
from holdsup.stats.replication.numerics import find_root, in_blocks


@inlined
def advocate_misfit(z_o: Values, z_r: Values, c: Values) -> Values:
    """Half the squared distance of the replication from the advocate's prediction, in its standard deviations."""
    gap = z_r - z_o * np.sqrt(c)
    return gap * gap / (2 * (1 + c))


def _log_advocate(z_o: Values, z_r: Values, c: Values, truncate: bool) -> Values:
    """Log density of the oriented replication under the advocate, without the constant that the sceptic's shares."""
    density = -0.5 * np.log1p(c) - advocate_misfit(z_o, z_r, c)
    if truncate:
        return density + log_ndtr((z_o + z_r * np.sqrt(c)) / np.sqrt(1 + c)) - log_ndtr(z_o)
    return density


def _log_sceptic(z: Values, extra_variance: Values) -> Values:
    return -0.5 * (np.log1p(extra_variance) + z * z / (1 + extra_variance))


@array_function
def replication_bf(
    z_original: ArrayLike,
    z_replication: ArrayLike,
    variance_ratio: ArrayLike,
    *,
    sceptic_variance: ArrayLike = 0.0,
    shrinkage: ArrayLike = 0.0,
    truncate: bool = False,
    log: bool = False,
) -> Values:
    """The replication Bayes factor: does no effect predict the replication better than the original finding does?

    Parameters
    ----------
    z_original, z_replication : array_like
        Each estimate divided by its standard error.
    variance_ratio : array_like
        Original variance over replication variance.
    sceptic_variance : array_like
        The sceptic's prior variance over the original's variance. 0 is the hypothesis of no effect.
    shrinkage : array_like
        The share by which the advocate shrinks the original estimate.
    truncate : bool
        Keep the advocate's prior to the original's sign. Otherwise a strong opposite result can favour the advocate.
    log : bool
        Return the natural logarithm, which neither underflows nor overflows.

    Returns
    -------
    float or ndarray
        Below 1 favours the original finding; success is usually a value below 1/3.

    References
    ----------
    Verhagen and Wagenmakers (2014), doi:10.1037/a0036731. Pawel and Held (2022), doi:10.1111/rssb.12491.

    Examples
    --------
    >>> print(f"{replication_bf(2.0, 2.5, 2.0):.4f}")
    0.0775
    """
    z_o, z_r = oriented(z_original, z_replication)
    c = not_negative(variance_ratio)
    advocate = _log_advocate((1 - fraction("shrinkage", shrinkage, zero=True)) * z_o, z_r, c, truncate)
    log_bf = _log_sceptic(z_r, c * not_negative(sceptic_variance)) - advocate
    return log_bf if log else np.exp(log_bf)


def log_sceptical_bf(
    null_against_sceptic: Callable[..., Values],
    sceptic_against_advocate: Callable[..., Values],
    strongest: Values,
    *data: Values,
) -> Values:
    """The log sceptical Bayes factor for any likelihood, on flat arrays.

    Both functions take the sceptic's spread, then `data`, and give a log Bayes factor: the first from the original,
    the second from the replication. Spread 0 is no effect, and at `strongest` the first is least.
    """

    def lead(spread: Values, *data: Values) -> Values:
        return sceptic_against_advocate(spread, *data) - null_against_sceptic(spread, *data)

    # The lead need not be monotone, so a win for the advocate at the far end is looked for first.
    at_far_end = lead(strongest, *data)
    spread = np.where(at_far_end <= 0, strongest, np.nan)
    rows = np.flatnonzero(at_far_end > 0)
    if rows.size:
        spread[rows] = find_root(lead, np.zeros(rows.size), strongest[rows], *(column[rows] for column in data))
    return null_against_sceptic(spread, *data)


@array_function
def sceptical_bf(
    z_original: ArrayLike,
    z_replication: ArrayLike,
    variance_ratio: ArrayLike,
    *,
    truncate: bool = False,
    log: bool = False,
) -> Values:
    """The sceptical Bayes factor: the strongest level at which the replication beats a sceptic of the original.

    Parameters are those of `replication_bf`.

    Returns
    -------
    float or ndarray
        At most 1, and smaller is stronger. NaN where the advocate wins at no level, which is common, and a failure.

    References
    ----------
    Pawel and Held (2022), doi:10.1111/rssb.12491.

    Examples
    --------
    >>> print(sceptical_bf(3.0, [2.5, 0.5], 1.0).round(3))
    [0.191   nan]
    """

    # The spread is ln(1 + g).
    def null_against_sceptic(spread: Values, z_o: Values, *_: Values) -> Values:
        return 0.5 * (spread + z_o * z_o * np.expm1(-spread))

    def sceptic_against_advocate(spread: Values, _: Values, z_r: Values, c: Values, advocate: Values) -> Values:
        return _log_sceptic(z_r, c * np.expm1(spread)) - advocate

    def block(z_o: Values, z_r: Values, c: Values) -> Values:
        data = z_o, z_r, c, _log_advocate(z_o, z_r, c, truncate)
        return log_sceptical_bf(null_against_sceptic, sceptic_against_advocate, 2 * np.log(np.maximum(z_o, 1)), *data)

    log_bf = in_blocks(block, *oriented(z_original, z_replication), not_negative(variance_ratio))
    return log_bf if log else np.exp(log_bf)


@array_function
def equality_bf(
    estimate_original: ArrayLike,
    se_original: ArrayLike,
    estimate_replication: ArrayLike,
    se_replication: ArrayLike,
    tau: ArrayLike,
    *,
    log: bool = False,
) -> Values:
    """The Bayes factor for equal true effects, against effects that scatter with standard deviation `tau`.

    Returns
    -------
    float or ndarray
        Above 1 favours equality.

    References
    ----------
    Bayarri and Mayoral (2002), doi:10.1198/000313002155.

    Examples
    --------
    >>> print(f"{equality_bf(1.0, 0.4, 0.5, 0.3, tau=0.5):.3f}")
    1.241
    """
    original, replication = floats(estimate_original, estimate_replication)
    se = np.hypot(positive(se_original), positive(se_replication))
    extra = 2 * (not_negative(tau) / se) ** 2
    log_bf = 0.5 * (np.log1p(extra) - ((original - replication) / se) ** 2 * extra / (1 + extra))
    return log_bf if log else np.exp(log_bf)
