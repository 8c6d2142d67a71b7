"""One p-value for a whole search: does any candidate matter, allowing for all of them having been tried?

Each candidate is tested alone and all are tested together, on the residuals of the model that has none of them. The
smallest of those p-values is compared with the smallest that pure noise gives. The cost grows with the number of
candidates, and not with the number of models.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import fdtrc

from holdsup.stats.meta.models.regression import Fit
from holdsup.stats.meta.selection.search import Part
from holdsup.stats.meta.weighted import Floats

DRAWS = 1_999
_MOST_SIMULATED_ROWS = 2_000  # past this the F tests hold, and Bonferroni's bound is used


def search_p(null: Fit, location: Part, scale: Part) -> float:
    """`null` is the fit with the fixed terms only. Scale terms are tested on the squared residuals."""
    n, root = len(null.y), np.sqrt(null.total)
    fixed = _basis(null.location.columns / root)
    residuals = null.solution.weighted_residuals[None]
    if n <= _MOST_SIMULATED_ROWS:
        noise = np.random.default_rng(0).standard_normal((DRAWS, n))
        residuals = np.vstack([residuals, noise - noise @ fixed.T @ fixed])
    # As in the Hartung–Knapp test, rows that agree better than chance allows do not count as more precise.
    least = np.zeros(len(residuals))
    least[0] = (null.v / null.total).mean() if null.model.additive or null.model.floor else 0.0
    tests = _f_tests(residuals, fixed, _candidates(location, 1 / root), least)
    if scale.widths:
        squares = residuals**2 / np.maximum(null.solution.spare, 1e-10)
        # How much of each row's variance a scale term can move.
        moved = (null.heterogeneity + 1e-6 * null.v.min()) / null.total if null.model.additive else np.ones(n)
        held = _basis(np.vstack([np.ones(n), scale.covariates[: scale.fixed]]) * moved)
        squares -= squares.mean(axis=1, keepdims=True)
        tests += _f_tests(squares - squares @ held.T @ held, held, _candidates(scale, moved), 0 * least)
    smallest = np.min(tests, axis=0)
    bonferroni = min(1.0, len(tests) * smallest[0])
    as_small = int((smallest <= smallest[0]).sum())
    # Beyond the reach of the draws the bound says more, but only the location's F tests hold that far out.
    if len(smallest) == 1 or (as_small == 1 and not scale.widths):
        return float(min(bonferroni, 1 / len(smallest)))
    return as_small / len(smallest)


def _candidates(part: Part, weights: Floats) -> list[Floats]:
    """The weighted columns of each candidate, and then of all together."""
    free = part.covariates[part.fixed :]
    free = (free - free.mean(axis=1, keepdims=True)) * weights
    each = np.split(free, np.cumsum(part.widths)[:-1]) if part.widths else []
    return [*each, free] if len(each) > 1 else each


def _f_tests(residuals: Floats, fixed: Floats, candidates: Sequence[Floats], least: Floats) -> list[Floats]:
    """Per candidate, the p-value of each row of `residuals` (draws, n), with the error variance at least `least`."""
    total, tests = (residuals**2).sum(axis=1), []
    for columns in candidates:
        explained = ((residuals @ _basis(np.vstack([fixed, columns]))[len(fixed) :].T) ** 2).sum(axis=1)
        df = residuals.shape[1] - len(fixed) - len(columns)
        error = np.maximum((total - explained) / df, np.maximum(least, 1e-100))
        tests.append(fdtrc(len(columns), df, explained / len(columns) / error))
    return tests


def _basis(columns: Floats) -> Floats:
    return np.linalg.qr(columns.T)[0].T
