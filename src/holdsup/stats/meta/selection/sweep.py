"""The likelihoods of very many location models, at a cost per model that does not grow with rows or terms.

The weighted cross-products of all columns are formed once for each τ² on a grid. Taking a term into a model is one
elimination step on them, shared by all models that begin alike. In u = ln(1 + τ²/min v) a log-likelihood is analytic
within π of the real axis, so a polynomial through thirteen grid points gives its peak to about 1e-10.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.polynomial.polynomial import polyder, polyval, polyvander

from holdsup.stats.meta.selection.subsets import Masks, column_counts
from holdsup.stats.meta.solvers.constant import best_factor, least_squares
from holdsup.stats.meta.weighted import Floats, Likelihood, log_likelihood, take_in

_STEP = 0.16
_HALF = 6  # grid points on each side of a peak
_WORST_CONDITION = 1e7


@dataclass(frozen=True, eq=False)
class Sweep:
    """`products` is [columns, columns, grid]; the grid's last point has equal weights and gives ln|X'X|."""

    products: Floats
    log_variances: Floats
    n: int
    smallest: float
    always: int
    widths: Sequence[int]
    likelihood: Likelihood

    def fits(self, masks: Masks) -> Floats:
        """τ² or φ, and the log-likelihood, of each set of terms."""
        squares, log_determinants = self._eliminate(masks)
        p, (additive, reml, floor) = column_counts(masks, self.always, self.widths)[:, None], self.likelihood
        log_ratio = log_determinants[:, :-1] - log_determinants[:, -1:]
        parts = self.n, p, self.log_variances, squares[:, :-1], log_ratio, reml
        if not additive:
            return np.array(best_factor(*parts, floor))[..., 0]
        position, height = _peaks(log_likelihood(*parts))
        return np.array([self.smallest * np.expm1(position * _STEP), height])

    def _eliminate(self, masks: Masks) -> tuple[Floats, Floats]:
        """The residual sum of squares and ln|X'WX| as [models, grid]."""
        products, logs = take_in(self.products[None], np.zeros((1, self.products.shape[-1])), self.always)
        node = np.zeros(len(masks), np.intp)  # each model's row in `products`
        for term, width in enumerate(self.widths):
            branches, node = np.unique(node + (masks >> term & 1) * len(logs), return_inverse=True)
            without, including = branches[branches < len(logs)], branches[branches >= len(logs)] - len(logs)
            taken, taken_logs = take_in(products[including], logs[including], width)
            products = np.concatenate([products[without, width:, width:], taken])
            logs = np.concatenate([logs[without], taken_logs])
        return products[node, 0, 0], logs[node]


def sweep(columns: Floats, v: Floats, always: int, widths: Sequence[int], likelihood: Likelihood) -> Sweep | None:
    """Prepare a search, or give None where the columns are too near to collinear for cross-products."""
    n, smallest = len(v), float(v.min())
    if likelihood.additive:
        unweighted = least_squares(columns[[*range(always), -1]], np.ones(n)).q
        upper = max(v.max(), 2 * unweighted / (n - len(columns) + 1))
        positions = np.arange(-_HALF, math.log1p(upper / smallest) / _STEP + _HALF + 2)
    products, log_variances = [], []
    for lift in smallest * np.exp(positions * _STEP) if likelihood.additive else [smallest]:
        total = v - smallest + lift
        products.append((columns / total) @ columns.T)
        log_variances.append(np.log(total).sum())
    spreads = np.sqrt(products[0].diagonal())
    if not spreads.all() or np.linalg.cond(products[0] / np.outer(spreads, spreads)) > _WORST_CONDITION:
        return None
    stacked = np.stack([*products, columns @ columns.T], axis=-1)
    return Sweep(stacked, np.array(log_variances), n, smallest, always, widths, likelihood)


@cache
def _interpolator() -> Floats:
    return np.linalg.inv(polyvander(np.arange(-_HALF, _HALF + 1) / _HALF, 2 * _HALF)) / (
        float(_HALF) ** np.arange(2 * _HALF + 1)[:, None]
    )


def _peaks(logliks: Floats) -> tuple[Floats, Floats]:
    """The position, in steps from τ² = 0, and the height of each row's highest maximum."""
    inner = logliks[:, _HALF:-_HALF]
    tops = inner >= logliks[:, _HALF + 1 : 1 - _HALF]
    tops[:, 1:] &= inner[:, 1:] >= inner[:, :-1]
    model, place = np.nonzero(tops)
    windows = np.lib.stride_tricks.sliding_window_view(logliks, 2 * _HALF + 1, axis=1)[model, place]
    polynomial = np.einsum("ij,mj->im", _interpolator(), windows - windows[:, [_HALF]], order="C")
    slope, bend = polyder(polynomial), polyder(polynomial, 2)
    offset, least = np.zeros(len(model)), np.where(place == 0, 0.0, -1.0)
    for _ in range(4):
        curvature = np.maximum(np.abs(polyval(offset, bend, tensor=False)), 1e-100)
        offset = np.clip(offset + polyval(offset, slope, tensor=False) / curvature, least, 1.0)
    heights = windows[:, _HALF] + np.maximum(polyval(offset, polynomial, tensor=False), 0.0)
    order = np.lexsort((-heights, model))
    best = order[np.searchsorted(model, np.arange(len(logliks)))]
    return (place + offset)[best], heights[best]
