"""The sceptical p-value in its three calibrations, and the levels that go with it."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_ndtr, ndtr

from holdsup.compiled import inlined
from holdsup.errors import choice
from holdsup.stats.replication.conventions import (
    GOLDEN_RATIO,
    Values,
    array_function,
    floats,
    fraction,
    not_negative,
    one_sided,
    oriented,
    upper_quantile,
    where_valid,
)
from holdsup.stats.replication.numerics import Curve, evaluate, find_root, in_blocks, tabulate

CALIBRATIONS = ("golden", "nominal", "controlled")


@array_function
def sceptical_z(z_original: ArrayLike, z_replication: ArrayLike, variance_ratio: ArrayLike) -> Values:
    """The strictest z threshold at which the replication contradicts a sceptic who just dismisses the original.

    Returns
    -------
    float or ndarray
        From 0 to the smaller of the two absolute z-values. Signs are ignored.

    Examples
    --------
    >>> print(f"{sceptical_z(3.0, 4.0, 1.0):.2f}")
    2.40
    """
    z_o, z_r, c = floats(z_original, z_replication, variance_ratio)
    weaker = np.minimum(np.abs(z_o), np.abs(z_r))
    balance = weaker / np.maximum(np.maximum(np.abs(z_o), np.abs(z_r)), 1e-300)
    # The textbook root of the quadratic divides by c - 1, and cancels near it.
    return weaker * np.sqrt(2 / (1 + balance**2 + np.hypot(1 - balance**2, 2 * balance * np.sqrt(c))))


@inlined
def convinces_sceptic(z_o: Values, z_r: Values, c: Values, critical_squared: Values) -> Values:
    """Whether both oriented z-values are positive and the sceptical z reaches the critical value."""
    margin_o, margin_r = z_o * z_o - critical_squared, z_r * z_r - critical_squared
    conflict = margin_o * margin_r >= c * critical_squared * critical_squared
    return (z_o > 0) & (z_r > 0) & (margin_o > 0) & conflict


@array_function
def sceptical_p(
    z_original: ArrayLike,
    z_replication: ArrayLike,
    variance_ratio: ArrayLike,
    *,
    calibration: str = "golden",
    two_sided: bool = False,
    direction: ArrayLike | None = None,
) -> Values:
    """The sceptical p-value: would the replication convince a sceptic of the original?

    Parameters
    ----------
    z_original, z_replication : array_like
        Each estimate divided by its standard error. Inputs broadcast.
    variance_ratio : array_like
        Original variance over replication variance, the papers' *c*. Above 1 the replication is the more precise.
    calibration : {"golden", "nominal", "controlled"}
        With "controlled" the overall type I error is exactly the level squared.
    two_sided : bool
        Ignore the signs.
    direction : {None, 1, -1}
        The sign of the effect that is tested. None follows the original.

    Returns
    -------
    float or ndarray
        One-sided, it is above 0.5 when either estimate points the other way. NaN where an input is NaN.

    References
    ----------
    Held, Micheloud and Pawel (2022), doi:10.1214/21-AOAS1502.
    Micheloud, Balabdaoui and Held (2023), doi:10.1111/stan.12312.

    Examples
    --------
    >>> print(f"{sceptical_p(2.0, 2.5, 2.0):.4f}")
    0.0348
    """
    calibration = choice("calibration", calibration, CALIBRATIONS)
    z_o, z_r = oriented(z_original, z_replication, direction)
    z = sceptical_z(z_o, z_r, variance_ratio)
    if calibration == "controlled":
        both_tails = np.exp(sceptical_log_tail(z, variance_ratio) / 2)
    else:
        both_tails = 2 * ndtr(-z * (GOLDEN_RATIO**0.5 if calibration == "golden" else 1))
    return both_tails if two_sided else np.where((z_o > 0) & (z_r > 0), both_tails / 2, 1 - both_tails / 2)


@array_function
def sceptical_log_tail(z: ArrayLike, variance_ratio: ArrayLike) -> Values:
    """Natural logarithm of the chance that `sceptical_z` exceeds `z` when both true effects are zero.

    Examples
    --------
    >>> print(f"{np.exp(sceptical_log_tail(1.0, 1.0)):.4f}")
    0.0455
    """
    return in_blocks(_log_tail, *floats(z, variance_ratio))


def _log_tail(z: Values, c: Values) -> Values:
    # In polar coordinates the radius integrates out. What is left is below exp(-38) beyond `reach`.
    root = np.sqrt(c)
    decay = 38 / (z * z)
    reach = np.sqrt(decay * (decay + 2 * root) / ((1 + root) ** 2 + 2 * decay))
    scale = np.minimum(np.minimum(root, reach), 1.0)
    span = np.arcsinh(reach / scale)
    integral = _angle_integral(z, c, scale, span, nodes=40)
    wide = np.flatnonzero(span > 6)
    if wide.size:
        integral[wide] = _angle_integral(z[wide], c[wide], scale[wide], span[wide], nodes=320)
    result = np.minimum(np.log(integral * (2 / np.pi)) - z * z * (1 + root), 0.0)
    flat = np.flatnonzero((root < 1e-17) | (z > 1e100))
    result[flat] = 2 * (np.log(2) + log_ndtr(-z[flat]))
    result[(z < 1e-17) & (c >= 0)] = 0.0
    return result


def _angle_integral(z: Values, c: Values, scale: Values, span: Values, nodes: int) -> Values:
    """The midpoint rule in t for u = scale · sinh t, where u is the cotangent of twice the angle."""
    midpoints = (np.arange(nodes) + 0.5) / nodes

    def block(z: Values, c: Values, scale: Values, span: Values) -> Values:
        z, c, scale = z[:, None], c[:, None], scale[:, None]
        t = span[:, None] * midpoints
        u2 = (scale * np.sinh(t)) ** 2
        one_more = 1 + u2
        exponent = u2 * (1 + (one_more + c) / (np.sqrt(one_more * (c + u2)) + np.sqrt(c)))
        return (np.exp(-z * z * exponent) * np.cosh(t) / one_more).sum(axis=1)

    return in_blocks(block, z, c, scale, span, size=12_000 // nodes) * scale * span / nodes


def _solve_controlled(alpha: Values, c: Values) -> Values:
    """z*²(1 + √c), which stays within a narrow band for every c."""

    def excess(scaled: Values, alpha: Values, c: Values) -> Values:
        return _log_tail(np.sqrt(scaled / (1 + np.sqrt(c))), c) - 2 * np.log(2 * alpha)

    # The tail is at most exp(-scaled).
    return find_root(excess, upper_quantile(alpha) ** 2 / 4, -2 * np.log(2 * alpha), alpha, c)


@lru_cache(maxsize=32)
def controlled_curve(alpha: float) -> Curve:
    """z*²(1 + √c) against ln c. It has reached its limits, to 12 digits, at the ends of the range."""
    with np.errstate(all="ignore"):
        return tabulate(lambda log_c: _solve_controlled(np.full(log_c.size, alpha), np.exp(log_c)), -56, 56, 1.0)


@inlined
def controlled_critical_squared(curve: Curve, c: Values) -> Values:
    return evaluate(curve, np.log(c)) / (1 + np.sqrt(c))


def critical_z(alpha: Values, c: Values, calibration: str) -> Values:
    """The sceptical z that a pair must reach at the one-sided level `alpha`."""
    if calibration != "controlled":
        return upper_quantile(alpha) / (GOLDEN_RATIO**0.5 if calibration == "golden" else 1) + np.zeros_like(c)
    if np.ndim(alpha) == 0:
        return np.sqrt(controlled_critical_squared(controlled_curve(float(alpha)), c))
    return np.sqrt(in_blocks(_solve_controlled, alpha, np.minimum(c, 1e30)) / (1 + np.sqrt(c)))


@array_function
def sceptical_nominal_level(
    level: ArrayLike = 0.025, variance_ratio: ArrayLike = 1.0, *, calibration: str = "golden", two_sided: bool = False
) -> Values:
    """The level for the nominal sceptical p-value that decides as this calibration does at `level`.

    It is also the largest p-value that either study can have and still succeed.

    Examples
    --------
    >>> print(f"{sceptical_nominal_level(0.025):.4f}")
    0.0617
    """
    calibration = choice("calibration", calibration, CALIBRATIONS)
    z = critical_z(one_sided(level, two_sided), not_negative(variance_ratio), calibration)
    return ndtr(-z) * (2 if two_sided else 1)


@array_function
def sceptical_type1_error(
    level: ArrayLike = 0.025, variance_ratio: ArrayLike = 1.0, *, calibration: str = "golden", two_sided: bool = False
) -> Values:
    """The chance of success when both true effects are zero, in a direction fixed in advance unless `two_sided`.

    Examples
    --------
    >>> print(f"{sceptical_type1_error(0.025, 3.0, calibration='controlled'):.6f}")
    0.000625
    """
    calibration = choice("calibration", calibration, CALIBRATIONS)
    z = critical_z(one_sided(level, two_sided), not_negative(variance_ratio), calibration)
    return np.exp(sceptical_log_tail(z, variance_ratio)) / (1 if two_sided else 4)


@array_function
def golden_level(shrinkage: ArrayLike, level: ArrayLike = 0.025, *, two_sided: bool = False) -> Values:
    """The threshold for the golden sceptical p-value that tolerates this much shrinkage.

    Parameters
    ----------
    shrinkage : array_like
        The share of a just significant original effect that a very large replication may lose and still succeed.
        Below 1; a negative value asks for a larger effect than the original's.
    level : array_like
        The level at which the original is just significant.

    Examples
    --------
    >>> print(golden_level([0, 0.25, 0.5]).round(4))
    [0.025  0.0361 0.0596]
    """
    kept = 1 - floats(shrinkage)[0]
    ratio = 0.5 + np.sqrt(0.25 + 1 / where_valid(kept > 0, kept) ** 2)
    return ndtr(-upper_quantile(one_sided(level, two_sided)) * np.sqrt(GOLDEN_RATIO / ratio)) * (2 if two_sided else 1)


@array_function
def box_p(
    z_original: ArrayLike,
    z_replication: ArrayLike,
    variance_ratio: ArrayLike,
    *,
    level: ArrayLike = 0.025,
    two_sided: bool = False,
) -> Values:
    """Box's p-value for conflict between the replication and the prior that just dismisses the original at `level`.

    Returns
    -------
    float or ndarray
        NaN where the original is not significant, since then there is nothing to dismiss.

    Examples
    --------
    >>> print(f"{box_p(3.0, 2.5, 2.0):.4f}")
    0.0565
    """
    z_o, z_r = oriented(z_original, z_replication)
    margin = (z_o / upper_quantile(one_sided(level, two_sided))) ** 2 - 1
    conflict = z_r / np.sqrt(1 + not_negative(variance_ratio) / where_valid(margin > 0, margin))
    return 2 * ndtr(-np.abs(conflict)) if two_sided else ndtr(-conflict)


_CREDIBILITY_FACTORS = {"held": 2.0, "matthews": GOLDEN_RATIO}


@array_function
def intrinsic_credibility_p(z: ArrayLike, *, method: str = "held", two_sided: bool = False) -> Values:
    """The p-value for intrinsic credibility: does one study convince its own sceptic?

    Parameters
    ----------
    z : array_like
        The estimate divided by its standard error, positive in the direction tested.
    method : {"held", "matthews"}
        Whether the conflict is judged by Box's test (Held 2019) or by the sceptical limit (Matthews 2018).

    Examples
    --------
    >>> print(f"{intrinsic_credibility_p(3.0):.4f}")
    0.0169
    """
    scaled = floats(z)[0] / _CREDIBILITY_FACTORS[choice("method", method, _CREDIBILITY_FACTORS)] ** 0.5
    return 2 * ndtr(-np.abs(scaled)) if two_sided else ndtr(-scaled)


@array_function
def intrinsic_credibility_threshold(
    level: ArrayLike = 0.025, *, method: str = "held", two_sided: bool = False
) -> Values:
    """The ordinary p-value that a study needs for `intrinsic_credibility_p` to reach `level`.

    Examples
    --------
    >>> print(f"{intrinsic_credibility_threshold(0.05, two_sided=True):.4f}")
    0.0056
    """
    tails = 2 if two_sided else 1
    factor = _CREDIBILITY_FACTORS[choice("method", method, _CREDIBILITY_FACTORS)]
    return tails * ndtr(-upper_quantile(fraction("level", level) / tails) * factor**0.5)
