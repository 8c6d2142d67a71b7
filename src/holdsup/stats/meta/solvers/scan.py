"""Roots and global maxima in one variance, with no absolute tolerance, so that the outcome's units never matter."""

from collections.abc import Callable
from typing import Any

from holdsup.compiled import jitable

Curve = Callable[[float, Any], float]

GRID_RATIO = 10 ** (1 / 8)


@jitable
def falling_root(curve: Curve, data: Any, low: float, high: float, at_low: float, at_high: float) -> float:
    """Where `curve` crosses from `at_low` > 0 to `at_high` <= 0, by false position with the Illinois rule."""
    last_side = 0
    point = high
    for _ in range(200):
        previous = point
        point = low + (high - low) * (at_low / (at_low - at_high))
        value = curve(point, data)
        if value > 0:
            low, at_low = point, value
            at_high *= 0.5 if last_side > 0 else 1.0
            last_side = 1
        else:
            high, at_high = point, value
            at_low *= 0.5 if last_side < 0 else 1.0
            last_side = -1
        if value == 0 or (abs(point - previous) <= 1e-14 * point and high - low <= 1e-6 * high):
            break
    return point


@jitable
def global_maximum(score: Curve, loglik: Curve, data: Any, smallest_variance: float, upper: float) -> float:
    """The highest maximum of `loglik` on [0, upper], from every sign change of `score` on a geometric grid."""
    best, best_loglik = 0.0, loglik(0.0, data)
    low, at_low = 0.0, score(0.0, data)
    high = smallest_variance / 100
    while low < upper and high > 0:
        at_high = score(high, data)
        if at_low > 0 >= at_high:
            peak = falling_root(score, data, low, high, at_low, at_high)
            height = loglik(peak, data)
            if height > best_loglik:
                best, best_loglik = peak, height
        low, at_low = high, at_high
        high *= GRID_RATIO
    return best
