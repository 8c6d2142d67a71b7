"""The shrinkage that comes only from turning each pair so that its original is positive."""

import math
from typing import Any, NamedTuple

import numpy as np

from holdsup.compiled import jitable, kernel
from holdsup.stats.meta.models.regression import Fit
from holdsup.stats.meta.weighted import Floats, dot, solve

_MOST_STEPS = 30


class Sides(NamedTuple):
    """Each pair's two estimates and their sampling variances."""

    original: Floats
    variance_o: Floats
    replication: Floats
    variance_r: Floats


@jitable
def expected_turning(original: Any, variance_o: Any, replication: Any, variance_r: Any, heterogeneity: float) -> Any:
    """The expected turned difference if both studies estimate the same effect, and share the heterogeneity.

    Their precision-weighted mean m is then independent of their difference, whose variance is v. Given m, the turned
    difference has the mean 2 √v φ(m √v / variance_o).
    """
    variance_o, variance_r = variance_o + heterogeneity / 2, variance_r + heterogeneity / 2
    v = variance_o + variance_r
    mean = (original * variance_r + replication * variance_o) / v
    return np.sqrt(2 * v / np.pi) * np.exp(-((mean / variance_o) ** 2) * v / 2)


def beyond_turning(turned: Fit, sides: Sides) -> Fit:
    """The fit of the turned differences, less what turning gives.

    Turning moves the square of what it gives from a difference's variance into its mean, and so hides heterogeneity.
    That part is put back, until the two agree.
    """
    # The hidden part is the same in every row of an additive model, and otherwise in step with the row's variance.
    total = turned.total
    hidden = np.full(len(total), len(total) / (1 / total).sum()) if turned.model.additive else total
    turning, p = np.empty(len(total)), len(turned.columns) - 1
    space = np.empty_like(turned.columns), np.empty((p + 1, p + 1))
    _agree(turned.columns, total, turned.v, hidden, np.array(sides), *space, turning)
    return turned.less(turning)


@kernel
def _agree(
    columns: Floats, total: Floats, v: Floats, hidden: Floats, sides: Floats, q: Floats, r: Floats, turning: Floats
) -> None:
    """The weights stay the same, so each step only projects the turning on the design that was orthogonalised once."""
    p, n, factor = len(columns) - 1, len(total), 1.0
    squares = solve(columns, total, q, r)[0]
    weighted = np.empty((1, n))
    for _ in range(_MOST_STEPS):
        for i in range(n):
            heterogeneity = max(total[i] + (factor - 1) * hidden[i] - v[i], 0.0)
            turning[i] = expected_turning(sides[0, i], sides[1, i], sides[2, i], sides[3, i], heterogeneity)
            weighted[0, i] = turning[i] / math.sqrt(total[i])
        moved = dot(weighted, 0, weighted, 0)
        left = squares - 2 * dot(weighted, 0, q, p) + moved
        for j in range(p):
            left -= dot(weighted, 0, q, j) ** 2
        previous, factor = factor, left / (n - p) + moved / n
        if abs(factor - previous) < 1e-6:
            break
