"""How much each row matters to a fit, and whether small studies differ from large ones."""

from typing import NamedTuple

import numpy as np

from holdsup.stats.meta.design import DesignMatrix, RedundantColumn, design
from holdsup.stats.meta.inference import Estimates
from holdsup.stats.meta.models.regression import Fit, Model, Unbounded, fit, total_variance
from holdsup.stats.meta.weighted import Floats

LEAST_SPARE = 1e-20  # 1 - h of a row that the model fits exactly whatever its value


class Influence(NamedTuple):
    """Per row. A deleted residual is the row's distance from the fit to the others, and has `deleted_variance`."""

    residual: Floats
    standardised: Floats
    leverage: Floats
    deleted_residual: Floats
    deleted_variance: Floats
    cooks_distance: Floats


def influence(whole: Fit, *, refit: bool = False) -> Influence:
    """Residuals and influence, with the heterogeneity held at its estimate or else refitted without each row."""
    solution = whole.solution
    spare = np.where(solution.spare > LEAST_SPARE, solution.spare, np.nan)
    residual = solution.weighted_residuals * np.sqrt(whole.total)
    standardised = solution.weighted_residuals / spare**0.5
    deleted = np.array([residual / spare, whole.total / spare, standardised**2 * (1 - spare) / spare])
    if refit:
        deleted = np.array([_refitted(whole, row) for row in range(len(spare))]).T
    return Influence(residual, standardised, 1 - solution.spare, *deleted)


def _refitted(whole: Fit, row: int) -> tuple[float, float, float]:
    def others(part: DesignMatrix) -> DesignMatrix:
        return design(np.delete(part.columns[1:], row, axis=1))

    scale = whole.scale.design if whole.scale else None
    if whole.df < 2:
        return np.nan, np.nan, np.nan
    try:
        y, v = np.delete(whole.y, row), np.delete(whole.v, row)
        rest = fit(y, v, others(whole.location), others(scale) if scale else None, whole.model)
    except (RedundantColumn, Unbounded):
        return np.nan, np.nan, np.nan
    means = rest.means(rest.location.rows(whole.location.columns[1:]), "wald")
    heterogeneity = rest.heterogeneity_at((scale or whole.location).columns[1:, [row]])
    own = total_variance(whole.v[[row]], heterogeneity, whole.model.additive)[0]
    moved = whole.means(whole.location.columns, "wald").estimate - means.estimate
    return whole.y[row] - means.estimate[row], own + means.se[row] ** 2, float((moved**2 / whole.total).sum())


def egger(y: Floats, v: Floats, imprecision: DesignMatrix, level: float = 0.95) -> Estimates:
    """The limit at perfect precision and the slope on `imprecision`, by Egger's weighted least squares."""
    return fit(y, v, imprecision, model=Model(additive=False, floor=False)).coefficients("hartung-knapp", level)
