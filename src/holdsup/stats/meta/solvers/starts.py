"""Where the search for a location-scale maximum begins.

The additive likelihood often has several maxima, or its supremum where only an outermost row keeps any τ². So besides
the constant model, Newton's method starts on slopes that rise, gently and steeply, towards such rows.
The multiplicative likelihood is concave in the scale for given β, and has a second maximum only with few rows.
"""

import numpy as np

from holdsup.stats.meta.weighted import Floats, Likelihood

_SLOPES = np.array([1.5, 5.0, 25.0])  # per standard deviation
_FEW_ROWS = 50
_MANY_ROWS = 2_000  # past this no single row can outweigh the rest


def constant_starts(heterogeneity: Floats, v: Floats, size: int, likelihood: Likelihood) -> Floats:
    """Coefficients [models, size] that give each model's constant τ² or φ; a τ² of 0 becomes negligibly small."""
    starts = np.zeros((len(heterogeneity), size))
    starts[:, 0] = np.log(np.maximum(heterogeneity, 1e-14 * v.min()) if likelihood.additive else heterogeneity)
    return starts


def sloped_starts(y: Floats, v: Floats, z: Floats, likelihood: Likelihood) -> Floats:
    """Coefficients [starts, size] for an orthogonal scale design `z` whose first row is the intercept."""
    (size, n), covariates = z.shape, z[1:]
    axes = np.vstack([np.eye(size - 1), -np.eye(size - 1)])
    if size == 1 or not (likelihood.additive or (likelihood.floor and n <= _FEW_ROWS)):
        return np.empty((0, size))
    if not likelihood.additive:
        slopes = _SLOPES[0] * axes
        return np.column_stack([-(slopes @ covariates).min(axis=1), slopes])
    flat = np.zeros((1, size))
    flat[0, 0] = np.log(np.median(v) / 4)
    if n > _MANY_ROWS:
        return flat
    if size == 2:
        slopes = np.kron(_SLOPES[:, None], axes)
    elif n <= _FEW_ROWS:
        slopes = np.kron(_SLOPES[:, None], np.vstack([axes, _outlying(y, v, covariates, 16)]))
    else:
        slopes = np.vstack([3 * axes, 8 * _outlying(y, v, covariates, 12)])
    heights = slopes @ covariates
    # The highest row starts with a τ² that would cover any residual.
    intercepts = np.log(v + y.var())[heights.argmax(axis=1)] - heights.max(axis=1)
    return np.vstack([flat, np.column_stack([intercepts, slopes])])


def _outlying(y: Floats, v: Floats, covariates: Floats, count: int) -> Floats:
    """Unit vectors towards the rows that lie furthest out, in their covariates and their estimates together."""
    distances = np.linalg.norm(covariates, axis=0)
    order = np.argsort(-(distances**2) * np.abs(y - np.average(y, weights=1 / v)) / np.sqrt(v), kind="stable")
    order = order[distances[order] > 0]
    distinct = order[np.sort(np.unique(covariates.T[order].round(9), axis=0, return_index=True)[1])[:count]]
    return covariates.T[distinct] / distances[distinct, None]
