"""Several effects per paper: variance between papers and within them, in time linear in the number of effects.

Rows that share a control are first rotated so that their sampling errors are independent. A paper's covariance is then
diagonal plus one outer product, and its likelihood splits into a part within the paper and one for its weighted mean.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from holdsup.stats.meta.design import Design, intercept_only, with_outcome
from holdsup.stats.meta.inference import Estimates, Reference, Test, chi_square, criteria, reference
from holdsup.stats.meta.weighted import Floats, log_likelihood

Codes = NDArray[np.intp]

_GRID_STEP = 0.35  # in ln(variance + the smallest sampling variance)


class SharedControls(NamedTuple):
    """A code for each row's control group, which lies within one paper, and the effects' `loadings`."""

    codes: Codes
    loadings: tuple[Floats, ...]


class _Papers(NamedTuple):
    columns: Floats  # sorted by paper; row 0 is the rotated intercept, the last row the outcome
    v: Floats
    starts: Codes
    paper: Codes

    def split(self, within: float) -> tuple[Floats, Floats, Floats, float]:
        """The cross-products within papers, the papers' weighted means and their variances, and the log-determinant."""
        weights = 1 / (self.v + within)
        sums = np.add.reduceat(self.columns * (self.columns[0] * weights), self.starts, axis=1)
        means = sums / sums[0]
        deviations = self.columns - np.take(means, self.paper, axis=1) * self.columns[0]
        log_determinant = np.log(sums[0]).sum() - np.log(weights).sum()
        return (deviations * weights) @ deviations.T, means, 1 / sums[0], log_determinant


@dataclass(frozen=True, eq=False)
class ThreeLevelFit:
    """`between` and `within` are the two variances. Tests have papers less coefficients as degrees of freedom."""

    location: Design
    between: float
    within: float
    loglik: float
    reml: bool
    papers: int
    centre: float
    cross_products: Floats
    q_test: Test

    @property
    def heterogeneity(self) -> float:
        return self.between + self.within

    def reference(self, test: str) -> Reference:
        df = max(1, self.papers - len(self.location.columns)) if self.papers > 1 else self.q_test.df
        return reference(test, _regress(self.cross_products)[2] / self.q_test.df, df)

    def means(self, rows: Floats, test: str, level: float = 0.95, centred: Floats | bool = True) -> Estimates:
        """The mean outcome at `rows` [p, count], given in the design's basis."""
        coefficients, covariance, _ = _regress(self.cross_products)
        variance = (rows * (covariance @ rows)).sum(axis=0)
        return self.reference(test).estimates(coefficients @ rows + self.centre * centred, variance, level)

    def coefficients(self, test: str, level: float = 0.95) -> Estimates:
        """The intercept and the slopes."""
        return self.means(self.location.to_original.T, test, level, np.arange(len(self.location.columns)) == 0)

    def moderator_test(self, test: str) -> Test:
        """The joint test of all slopes."""
        coefficients, covariance, _ = _regress(self.cross_products)
        return self.reference(test).joint(coefficients[1:], covariance[1:, 1:])

    @property
    def criteria(self) -> dict[str, float]:
        p, n = self.location.columns.shape
        return {name: float(value) for name, value in criteria(self.loglik, n, p, 2, self.reml).items()}


def fit_three_level(
    y: Floats,
    v: Floats,
    paper: Codes,
    location: Design | None = None,
    shared: SharedControls | None = None,
    *,
    reml: bool = True,
) -> ThreeLevelFit:
    """Fit by REML or ML. `paper` codes the rows' papers, some with several rows. One paper leaves `between` at 0."""
    location = location or intercept_only(len(y))
    p, n = location.columns.shape
    columns, centre = with_outcome(location.columns, y, v)
    if shared is not None:
        columns, v = _independent(columns, v, shared)
    order = np.argsort(paper, kind="stable")
    _, starts, codes = np.unique(paper[order], return_index=True, return_inverse=True)
    papers = _Papers(np.take(columns, order, axis=1), v[order], starts, codes)
    smallest = v.min() / np.bincount(codes).max()
    reach = math.log1p((v.max() + 10 * np.ptp(y) ** 2) / smallest)

    def variance(position: Floats | float) -> Floats:
        return smallest * np.expm1(position)

    def best_between(within: float) -> tuple[float, float, Floats]:
        inside, means, variances, log_determinant = papers.split(within)
        outer = (means[:, None] * means).reshape(-1, len(variances)).T

        def cross_products(totals: Floats) -> Floats:
            return inside + ((1 / totals) @ outer).reshape(-1, p + 1, p + 1)

        def loglik(positions: Floats) -> Floats:
            totals = variances + variance(positions)[:, None]
            products = cross_products(totals)
            diagonal = np.linalg.cholesky(products[:, :p, :p]).diagonal(axis1=1, axis2=2)
            log_ratio = 2 * np.log(diagonal).sum(axis=1) - p * math.log(n)
            fitted = np.linalg.solve(products[:, :p, :p], products[:, :p, p:])[..., 0]
            squares = products[:, p, p] - (fitted * products[:, p, :p]).sum(axis=1)
            return log_likelihood(n, p, log_determinant + np.log(totals).sum(axis=1), squares, log_ratio, reml)

        position = _zoom(loglik, reach) if len(starts) > 1 else 0.0
        between = float(variance(position))
        return float(loglik(np.array([position]))[0]), between, cross_products(variances + between)[0]

    within = float(variance(_zoom(lambda at: np.array([best_between(each)[0] for each in variance(at)]), reach)))
    loglik, between, products = best_between(within)
    q_test = chi_square(_regress((columns / v) @ columns.T)[2], n - p)
    return ThreeLevelFit(location, between, within, loglik, reml, len(starts), centre, products, q_test)


def _regress(products: Floats) -> tuple[Floats, Floats, float]:
    """Coefficients, their covariance and the residual sum of squares, from cross-products with the outcome last."""
    covariance = np.asarray(np.linalg.inv(products[:-1, :-1]), float)
    coefficients = covariance @ products[:-1, -1]
    return coefficients, covariance, max(0.0, float(products[-1, -1] - coefficients @ products[:-1, -1]))


def _zoom(curve: Callable[[Floats], Floats], reach: float) -> float:
    """The maximum on [0, reach]: a grid, finer grids around its best point, and last a parabola."""
    points = np.arange(0, reach + 3 * _GRID_STEP, _GRID_STEP)
    for _ in range(6):
        heights = curve(points)
        middle = min(max(int(heights.argmax()), 1), len(points) - 2)
        low, high = points[middle - 1], points[middle + 1]
        points = np.linspace(low, high, 9)
    before, at, after = heights[middle - 1 : middle + 2]
    bend = 2 * at - before - after
    offset = (after - before) / (2 * bend) if bend > 0 else (1.0 if after > before else -1.0)
    return float(np.interp(offset, (-1, 1), (low, high)))


def _independent(columns: Floats, v: Floats, shared: SharedControls) -> tuple[Floats, Floats]:
    """Rotate the rows of each control group onto the eigenvectors of their sampling covariance."""
    columns, variances = columns.copy(), v.copy()
    order = np.argsort(shared.codes, kind="stable")
    _, starts, sizes = np.unique(shared.codes[order], return_index=True, return_counts=True)
    for size in np.unique(sizes[sizes > 1]):
        rows = order[starts[sizes == size][:, None] + np.arange(size)]
        loadings = np.stack([loading[rows] for loading in shared.loadings], axis=-1)
        covariance = loadings @ loadings.transpose(0, 2, 1)
        covariance[:, np.arange(size), np.arange(size)] = v[rows]
        variances[rows], vectors = np.linalg.eigh(covariance)
        columns[:, rows] = np.einsum("cgi,gij->cgj", columns[:, rows], vectors)
    return columns, variances
