"""Several effects per paper: variance between papers and within them, in time linear in the number of effects.

Rows that share a control are first rotated so that their sampling errors are independent. A paper's covariance is then
diagonal plus one outer product, and its likelihood splits into a part within the paper and one for its weighted mean.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from holdsup.stats.meta.design import DesignMatrix, intercept_only, with_outcome
from holdsup.stats.meta.inference import Reference, Test, chi_square, reference
from holdsup.stats.meta.models.fitted import MetaFit
from holdsup.stats.meta.models.regression import Fit, Model, fit
from holdsup.stats.meta.weighted import Floats, log_likelihood, take_in

Codes = NDArray[np.intp]

_GRID_STEP = 0.35  # in ln(variance + the smallest sampling variance)
_BLOCK = 20_000  # rows × trial variances held at once


class SharedControls(NamedTuple):
    """A code for each row's control group, which lies within one paper, and the effects' `loadings`."""

    codes: Codes
    loadings: tuple[Floats, ...]


class _Regression(NamedTuple):
    coefficients: Floats
    covariance: Floats
    squares: float  # of the weighted residuals

    @classmethod
    def of(cls, products: Floats) -> "_Regression":
        """From weighted cross-products (p + 1, p + 1) with the outcome last."""
        covariance = np.asarray(np.linalg.inv(products[:-1, :-1]), float)
        coefficients = covariance @ products[:-1, -1]
        return cls(coefficients, covariance, max(0.0, float(products[-1, -1] - coefficients @ products[:-1, -1])))


@dataclass(frozen=True, eq=False)
class ThreeLevelFit(MetaFit):
    """`between` and `within` are the two variances. Tests have papers less coefficients as degrees of freedom."""

    title = "Three-level model"

    between: float
    within: float
    loglik: float
    reml: bool
    paper: Codes
    regression: _Regression
    equal_effects: _Regression

    @property
    def units(self) -> int:
        return int(self.paper.max()) + 1

    @property
    def components(self) -> dict[str, float]:
        parts = {"between": self.between, "within": self.within}
        return parts if self.units > 1 else dict.fromkeys(parts, math.nan)

    @property
    def q_test(self) -> Test:
        return chi_square(self.equal_effects.squares, len(self.y) - len(self.location.columns), self.q_spread)

    @property
    def criteria(self) -> dict[str, float]:
        return self._criteria(self.loglik, 2, self.reml)

    def reference(self, test: str) -> Reference:
        df = max(1, self.units - len(self.location.columns)) if self.units > 1 else self.q_test.df
        return reference(test, self.regression.squares / self.q_test.df, df)

    def combinations(self, rows: Floats) -> tuple[Floats, Floats]:
        return self.regression.coefficients @ rows, (rows * (self.regression.covariance @ rows)).sum(axis=0)

    def slopes_statistic(self) -> float:
        slopes = self.regression.coefficients[1:]
        return float(slopes @ np.linalg.solve(self.regression.covariance[1:, 1:], slopes))

    @cached_property
    def _as_independent(self) -> Fit:
        return fit(self.y, self.v, self.location, model=Model(method="ee"))

    @property
    def typical_variance(self) -> float:
        return self._as_independent.typical_variance * (self.units / len(self.y) if self.units > 1 else 1)

    def i2(self, tau2: float | None = None) -> float:
        return self._as_independent.i2(float(self.heterogeneity) if tau2 is None else tau2)

    def weights(self) -> Floats:
        """These leave aside any covariance from shared controls."""
        alone = 1 / (self.v + self.within)
        return alone / (1 + self.between * np.bincount(self.paper, alone)[self.paper])


def fit_three_level(
    y: Floats,
    v: Floats,
    paper: Codes,
    location: DesignMatrix | None = None,
    shared: SharedControls | None = None,
    *,
    reml: bool = True,
    q_spread: float = 1.0,
) -> ThreeLevelFit:
    """Fit by REML or ML. `paper` codes the rows' papers, some with several rows. One paper leaves `between` at 0."""
    location = location or intercept_only(len(y))
    columns, centre = with_outcome(location.columns, y, v)
    columns, rotated_v = (columns, v) if shared is None else _independent(columns, v, shared)
    paper = np.unique(paper, return_inverse=True)[1]
    surface = _Surface(columns, rotated_v, paper, np.ptp(y), reml)
    position = _zoom(surface.profile, 1, surface.reach)
    (loglik,), (between,), (products,) = surface.best_between(position)
    between, within = float(between), surface.variance(position).item()
    regressions = _Regression.of(products), _Regression.of((columns / rotated_v) @ columns.T)
    parts = between, within, loglik, reml, paper
    return ThreeLevelFit(y, v, location, centre, between + within, *parts, *regressions, q_spread=q_spread)


class _Surface:
    """The log-likelihood over the two variances. Each is given by a position, from 0 to `reach` on a log scale.

    `columns` is (p + 1, rows), sorted by paper: the rotated intercept first and the outcome last.
    """

    def __init__(self, columns: Floats, v: Floats, paper: Codes, outcome_range: float, reml: bool) -> None:
        order = np.argsort(paper, kind="stable")
        self.columns, self.v, self.paper, self.reml = np.take(columns, order, axis=1), v[order], paper[order], reml
        self.starts = np.unique(self.paper, return_index=True)[1]
        self.smallest = v.min() / np.bincount(paper).max()
        self.reach = math.log1p((v.max() + 10 * outcome_range**2) / self.smallest)

    def variance(self, positions: Floats) -> Floats:
        return self.smallest * np.expm1(positions)

    def profile(self, within: Floats) -> Floats:
        """The best log-likelihood at each position (1, trials) of the variance within papers."""
        blocks = np.array_split(within[0], min(within.size, 1 + within.size * len(self.v) // _BLOCK))
        return np.concatenate([self.best_between(block)[0] for block in blocks])[None]

    def best_between(self, within: Floats) -> tuple[Floats, Floats, Floats]:
        """Per position (trials,) within papers: the best log-likelihood, its variance between, its cross-products."""
        intercept, p, n = self.columns[0], len(self.columns) - 1, len(self.v)
        weights = 1 / (self.v + self.variance(within)[:, None, None])  # (trials, 1, rows)
        sums = np.add.reduceat(self.columns * (intercept * weights), self.starts, axis=2)  # (trials, p + 1, papers)
        precisions = sums[:, :1]
        means = sums / precisions
        deviations = self.columns - np.take(means, self.paper, axis=2) * intercept
        inside = (deviations * weights) @ deviations.mT  # (trials, p + 1, p + 1)
        log_inside = np.log(precisions).sum(axis=2) - np.log(weights).sum(axis=2)
        outer = (means[:, :, None] * means[:, None]).reshape(len(within), -1, len(self.starts)).mT

        def at(between: Floats) -> tuple[Floats, Floats]:
            """Add the papers' means to the part inside them, at the positions (trials, points)."""
            totals = 1 / precisions + self.variance(between)[..., None]
            products = inside[:, None] + ((1 / totals) @ outer).reshape(*between.shape, p + 1, p + 1)
            squares, log_determinant = take_in(np.moveaxis(products, 1, -1), np.zeros(between.shape), p)
            log_variances, log_ratio = log_inside + np.log(totals).sum(axis=2), log_determinant - p * math.log(n)
            return log_likelihood(n, p, log_variances, squares[:, 0, 0], log_ratio, self.reml), products

        best = np.zeros(len(within))
        if len(self.starts) > 1:
            best = _zoom(lambda between: at(between)[0], len(within), self.reach)
        loglik, products = at(best[:, None])
        return loglik[:, 0], self.variance(best), products[:, 0]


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
