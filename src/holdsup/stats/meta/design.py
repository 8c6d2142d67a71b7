"""Designs in a well-conditioned basis, so that a covariate's units and offset never matter."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from holdsup.stats.meta.weighted import Floats

# What is left of a centred unit column after the earlier ones; tables saved with ten digits leave about 1e-10.
_LEAST_NEW = 1e-9


class RedundantColumn(ValueError):
    """Covariate `index` is a constant plus a combination of the covariates `made_of`."""

    def __init__(self, index: int, made_of: list[int]) -> None:
        super().__init__(f"Covariate {index} is redundant.")
        self.index, self.made_of = index, made_of


class DesignMatrix(NamedTuple):
    """An intercept and covariates as orthogonal `columns` [p, n] of mean square 1, the first of them all ones."""

    columns: Floats
    means: Floats
    rotation: Floats

    def rows(self, covariates: Floats) -> Floats:
        """New rows, given as [p - 1, rows], in this basis."""
        return np.vstack([np.ones(covariates.shape[1]), self.rotation.T @ (covariates - self.means[:, None])])

    @property
    def to_original(self) -> Floats:
        """The matrix that turns coefficients in this basis into the intercept and the covariates' slopes."""
        matrix = np.eye(len(self.columns))
        matrix[0, 1:], matrix[1:, 1:] = -self.means @ self.rotation, self.rotation
        return matrix


@lru_cache(maxsize=2)
def intercept_only(n: int) -> DesignMatrix:
    return DesignMatrix(np.ones((1, n)), np.empty(0), np.empty((0, 0)))


def standardised(covariates: Floats) -> tuple[Floats, Floats, Floats]:
    """Covariates [count, n] at mean 0 and mean square 1, with their means and spreads. Constants are refused."""
    n = covariates.shape[1]
    shifted = covariates - covariates[:, :1]
    offsets = shifted.sum(axis=1) / n
    centred = shifted - offsets[:, None]
    spreads, means = np.sqrt((centred * centred).sum(axis=1) / n), offsets + covariates[:, 0]
    constant = spreads <= 1e-14 * np.abs(means)
    if constant.any():
        raise RedundantColumn(int(constant.argmax()), [])
    return centred / spreads[:, None], means, spreads


def design(covariates: Floats) -> DesignMatrix:
    """The design of an intercept and these covariates, given as [count, n] with count < n."""
    count, n = covariates.shape
    if count == 0:
        return intercept_only(n)
    scaled, means, spreads = standardised(covariates)
    q, r = np.linalg.qr(scaled.T)
    redundant = np.abs(r.diagonal()) < _LEAST_NEW * n**0.5
    if redundant.any():
        index = int(redundant.argmax())
        shares = np.linalg.solve(r[:index, :index], r[:index, index])
        raise RedundantColumn(index, np.flatnonzero(np.abs(shares) > 1e-6).tolist())
    columns = np.ones((count + 1, n))
    columns[1:] = q.T * n**0.5
    return DesignMatrix(columns, means, np.linalg.inv(r) * (n**0.5 / spreads[:, None]))


def with_outcome(columns: Floats, y: Floats, v: Floats) -> tuple[Floats, float]:
    """The columns and, last, the outcome less its most precise value, since a common offset costs digits."""
    centre = float(y[v.argmin()])
    return np.concatenate([columns, (y - centre)[None]]), centre
