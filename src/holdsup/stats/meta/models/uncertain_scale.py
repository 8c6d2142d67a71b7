"""What it costs the location that its weights come from fitted scale terms (Kenward and Roger 1997).

The allowance takes each row's whole variance as log-linear in the scale terms. So it is finite at the boundary, where
the fit's own information would claim that a τ² of 0 is known exactly.
"""

from typing import NamedTuple

import numpy as np

from holdsup.stats.meta.weighted import Floats


class UncertainScale(NamedTuple):
    """In the basis in which Wald's covariance is the identity: the coefficients' enlarged `covariance` (p, p).

    `moments` (q, p, p) is the derivative of their information, and `scale_covariance` (q, q) that of the scale.
    """

    covariance: Floats
    moments: Floats
    scale_covariance: Floats

    @classmethod
    def of(cls, units: Floats, z: Floats) -> "UncertainScale":
        """From the orthonormal weighted location columns (p, n) and the scale design (q, n)."""
        moments = np.array([(units * row) @ units.T for row in z])
        flat = moments.reshape(len(z), -1)
        information = ((z * (1 - 2 * (units**2).sum(axis=0))) @ z.T + flat @ flat.T) / 2
        # A level with one row, which the location fits exactly, leaves a direction without information.
        bends, directions = np.linalg.eigh(information)
        inverse = (directions / np.maximum(bends, 0.5)) @ directions.T
        lost = (units * (z * (inverse @ z)).sum(axis=0)) @ units.T
        lost -= (moments @ np.tensordot(inverse, moments, 1)).sum(axis=0)
        return cls(np.eye(len(units)) + 2 * lost, moments, inverse)

    def df(self, contrasts: Floats) -> Floats:
        """Satterthwaite's degrees of freedom of each column of `contrasts` (p, count)."""
        slopes = (contrasts * (self.moments @ contrasts)).sum(axis=1)
        return self.variance_df(slopes / (contrasts**2).sum(axis=0))

    def variance_df(self, z: Floats) -> Floats:
        """The degrees of freedom of the fitted variance at each column of `z` (q, count)."""
        return np.maximum(2 / (z * (self.scale_covariance @ z)).sum(axis=0), 1.0)
