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
    size, n = z.shape
    if size == 1 or not (likelihood.additive or (likelihood.floor and n <= _FEW_ROWS)):
        return np.empty((0, size))
    if not likelihood.additive:
        slopes = _SLOPES[0] * _directions(z[1:], 0)
        return np.column_stack([-(slopes @ z[1:]).min(axis=1), slopes])
    flat = np.zeros((1, size))
    flat[0, 0] = np.log(np.median(v) / 4)
    if n > _MANY_ROWS:
        return flat
    directions = _directions(z[1:], 16 if n <= _FEW_ROWS else 4)
    heights = directions @ z[1:]
    peaks = np.log(v + y.var())[heights.argmax(axis=1)]
    intercepts = peaks[:, None] - heights.max(axis=1)[:, None] * _SLOPES
    slopes = directions[:, None, :] * _SLOPES[:, None]
    return np.vstack([flat, np.column_stack([intercepts.ravel(), slopes.reshape(-1, size - 1)])])


def _directions(covariates: Floats, rows: int) -> Floats:
    """Unit vectors both ways along each axis and, with several covariates, towards the outermost rows."""
    axes = np.eye(len(covariates))
    if len(covariates) == 1:
        return np.vstack([axes, -axes])
    points = np.unique(covariates.T.round(9), axis=0)
    distances = np.linalg.norm(points, axis=1)
    outermost = [row for row in np.argsort(-distances)[:rows] if distances[row] > 0]
    return np.vstack([axes, -axes, points[outermost] / distances[outermost, None]])
