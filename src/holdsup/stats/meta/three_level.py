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
from holdsup.stats.meta.sweep import take_in
from holdsup.stats.meta.weighted import Floats, log_likelihood

Codes = NDArray[np.intp]

_GRID_STEP = 0.35  # in ln(variance + the smallest sampling variance)
_BLOCK = 20_000  # rows × trial variances held at once


class SharedControls(NamedTuple):
    """A code for each row's control group, which lies within one paper, and the effects' `loadings`."""

    codes: Codes
    loadings: tuple[Floats, ...]


class _Papers(NamedTuple):
    columns: Floats  # sorted by paper; row 0 is the rotated intercept, the last row the outcome
    v: Floats
    starts: Codes
    paper: Codes

    def split(self, within: Floats) -> tuple[Floats, Floats, Floats, Floats]:
        """Per variance: cross-products within papers, the papers' means and their variances, and a log-determinant."""
        weights = 1 / (self.v + within[:, None, None])
        sums = np.add.reduceat(self.columns * (self.columns[0] * weights), self.starts, axis=2)
        means = sums / sums[:, :1]
        deviations = self.columns - np.take(means, self.paper, axis=2) * self.columns[0]
        log_determinant = np.log(sums[:, :1]).sum(axis=2) - np.log(weights).sum(axis=2)
        return (deviations * weights) @ deviations.mT, means, 1 / sums[:, :1], log_determinant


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
        slopes = coefficients[1:]
        return self.reference(test).joint(float(slopes @ np.linalg.solve(covariance[1:, 1:], slopes)), len(slopes))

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

    def best_between(positions: Floats) -> tuple[Floats, Floats, Floats]:
        """For each variance within papers: the best log-likelihood, the variance between, and the cross-products."""
        inside, means, variances, log_determinant = papers.split(smallest * np.expm1(positions))
        outer = (means[:, :, None] * means[:, None]).reshape(len(positions), -1, len(starts)).mT

        def at(between: Floats) -> tuple[Floats, Floats]:
            totals = variances + smallest * np.expm1(between)[..., None]
            products = inside[:, None] + ((1 / totals) @ outer).reshape(*between.shape, p + 1, p + 1)
            rest, logs = take_in(np.moveaxis(products, 1, -1), np.zeros(between.shape), p)
            log_variances = log_determinant + np.log(totals).sum(axis=2)
            return log_likelihood(n, p, log_variances, rest[:, 0, 0], logs - p * math.log(n), reml), products

        best = _zoom(lambda between: at(between)[0], len(positions), reach) * (len(starts) > 1)
        loglik, products = at(best[:, None])
        return loglik[:, 0], smallest * np.expm1(best), products[:, 0]

    def profile(positions: Floats) -> Floats:
        blocks = np.array_split(positions[0], min(positions.size, 1 + positions.size * n // _BLOCK))
        return np.concatenate([best_between(block)[0] for block in blocks])[None]

    position = _zoom(profile, 1, reach)
    within = float(smallest * np.expm1(position[0]))
    loglik, between, products = (values[0] for values in best_between(position))
    q_test = chi_square(_regress((columns / v) @ columns.T)[2], n - p)
    return ThreeLevelFit(location, float(between), within, float(loglik), reml, len(starts), centre, products, q_test)


def _regress(products: Floats) -> tuple[Floats, Floats, float]:
    """Coefficients, their covariance and the residual sum of squares, from cross-products with the outcome last."""
    covariance = np.asarray(np.linalg.inv(products[:-1, :-1]), float)
    coefficients = covariance @ products[:-1, -1]
    return coefficients, covariance, max(0.0, float(products[-1, -1] - coefficients @ products[:-1, -1]))


def _zoom(curves: Callable[[Floats], Floats], count: int, reach: float) -> Floats:
    """The maxima of so many curves on [0, reach]: a grid, finer grids around its best point, and last a parabola."""
    step, each = _GRID_STEP, np.arange(count)
    points = np.tile(np.arange(0, reach + 3 * step, step), (count, 1))
    for _ in range(6):
        heights = curves(points)
        middle = heights.argmax(axis=1).clip(1, points.shape[1] - 2)
        centres, step = points[each, middle], step / 4
        points = np.maximum(centres[:, None] + step * np.arange(-4, 5), 0)
    before, at, after = (heights[each, middle + side] for side in (-1, 0, 1))
    bend = np.maximum(2 * at - before - after, 1e-100)
    positions = centres + 4 * step * np.clip((after - before) / (2 * bend), -1, 1)
    return np.where(positions < 1e-12, 0.0, positions)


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
