"""Weighted least squares by QR, and the likelihood that every model shares, for use in kernels.

`columns` holds one variable per row: the p columns of the design and then the outcome. After `solve`, the first p rows
of `q` are orthonormal, its last row is the weighted residual, and `r` is the triangular factor.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from holdsup.compiled import inlined, jitable

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

LOG_2PI = math.log(2 * math.pi)


class Likelihood(NamedTuple):
    """Which likelihood is maximised. `floor` constrains every φ to at least 1."""

    additive: bool = True
    reml: bool = True
    floor: bool = True


@inlined
def dot(a: Floats, row_a: int, b: Floats, row_b: int) -> float:
    """The inner product of two rows. Four sums run side by side, in an order that is the same on every machine."""
    length = a.shape[1]
    first = second = third = fourth = 0.0
    for block in range(length >> 2):
        i = 4 * block
        first += a[row_a, i] * b[row_b, i]
        second += a[row_a, i + 1] * b[row_b, i + 1]
        third += a[row_a, i + 2] * b[row_b, i + 2]
        fourth += a[row_a, i + 3] * b[row_b, i + 3]
    for i in range(length & ~3, length):
        first += a[row_a, i] * b[row_b, i]
    return (first + second) + (third + fourth)


@jitable
def orthogonalise(q: Floats, r: Floats, p: int) -> float:
    """Modified Gram-Schmidt on rows 0 to p of `q`, leaving row p unscaled. Returns ln|X'X| of the first p rows."""
    log_determinant = 0.0
    for j in range(p):
        r[j, j] = math.sqrt(dot(q, j, q, j))
        log_determinant += 2 * math.log(r[j, j])
        unit, shrink = q[j], 1 / r[j, j]
        for i in range(len(unit)):
            unit[i] *= shrink
        for k in range(j + 1, p + 1):
            r[j, k] = overlap = dot(q, j, q, k)
            later = q[k]
            for i in range(len(unit)):
                later[i] -= overlap * unit[i]
    return log_determinant


@jitable
def back_substitute(r: Floats, p: int, coefficients: Floats) -> None:
    """The least-squares coefficients after `orthogonalise`."""
    for j in range(p - 1, -1, -1):
        rest = r[j, p]
        for k in range(j + 1, p):
            rest -= r[j, k] * coefficients[k]
        coefficients[j] = rest / r[j, j]


@jitable
def solve(columns: Floats, total: Floats, q: Floats, r: Floats) -> tuple[float, float]:
    """Q and ln|X'WX| of the fit with these total variances."""
    p = len(columns) - 1
    for i in range(len(total)):
        q[p, i] = 1 / math.sqrt(total[i])
    for j in range(p + 1):
        for i in range(len(total)):
            q[j, i] = columns[j, i] * q[p, i]
    log_determinant = orthogonalise(q, r, p)
    return dot(q, p, q, p), log_determinant


@jitable
def leverages(q: Floats, h: Floats) -> None:
    for i in range(len(h)):
        h[i] = 0.0
    for j in range(len(q) - 1):
        for i in range(len(h)):
            h[i] += q[j, i] * q[j, i]


@jitable
def complement(q: Floats, h: Floats, row: int) -> float:
    """1 - h of one row. Near h = 1 it comes from h(1 - h) = the sum of the row's other squared hat values."""
    if h[row] < 0.999:
        return 1 - h[row]
    others = 0.0
    for i in range(len(h)):
        hat = 0.0
        for j in range(len(q) - 1):
            hat += q[j, row] * q[j, i]
        others += hat * hat if i != row else 0.0
    return others / h[row]


@jitable
def sum_of_logs(values: Floats) -> float:
    """Σ ln, with a logarithm only when the running product nears the end of the floating-point range."""
    logs, product = 0.0, 1.0
    for value in values:
        product *= value
        if not 1e-40 < product < 1e40:
            logs += math.log(product)
            product = 1.0
    return logs + math.log(product)


@jitable
def log_likelihood(n: int, p: Any, log_variances: Any, q: Any, log_ratio: Any, reml: bool) -> Any:
    """ML or REML, from Σ ln(total variance), the weighted sum of squares and ln|X'WX| - ln|X'X|. Broadcasts."""
    return -(n * LOG_2PI + log_variances + q + (log_ratio - p * LOG_2PI) * reml) / 2


@jitable
def chosen_columns(columns: Floats, chosen: Flags) -> tuple[Floats, Floats, Floats, float]:
    """The chosen columns with the outcome, work space for `solve`, and their ln|X'X|."""
    p, n = 0, columns.shape[1]
    for flag in chosen:
        p += flag
    subset, q, r = np.empty((p + 1, n)), np.empty((p + 1, n)), np.empty((p + 1, p + 1))
    row = 0
    for j in range(len(columns)):
        if j == len(chosen) or chosen[j]:
            for i in range(n):
                subset[row, i] = q[row, i] = columns[j, i]
            row += 1
    return subset, q, r, orthogonalise(q, r, p)


def take_in(products: Floats, logs: Floats, count: int) -> tuple[Floats, Floats]:
    """Eliminate the first columns of cross-products [models, columns, columns, grid], adding their pivots' logs."""
    for _ in range(count):
        pivot, rest = products[:, 0, 0], products[:, 0, 1:]
        logs = logs + np.log(pivot)
        products = products[:, 1:, 1:] - rest[:, None] * (rest / pivot[:, None])[:, :, None]
    return products, logs
