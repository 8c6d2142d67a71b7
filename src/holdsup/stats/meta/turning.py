"""The shrinkage that comes only from turning each pair so that its original is positive."""

from typing import NamedTuple

import numpy as np

from holdsup.stats.meta.models.regression import Fit
from holdsup.stats.meta.weighted import Floats

_MOST_STEPS = 30


class Sides(NamedTuple):
    """Each pair's two estimates and their sampling variances."""

    original: Floats
    variance_o: Floats
    replication: Floats
    variance_r: Floats

    def turning(self, heterogeneity: Floats | float = 0.0) -> Floats:
        """The expected turned difference if both studies estimate the same effect, and share the heterogeneity.

        Their precision-weighted mean m is then independent of their difference, whose variance is v. Given m, the
        turned difference has the mean 2 √v φ(m √v / variance_o).
        """
        variance_o, variance_r = self.variance_o + heterogeneity / 2, self.variance_r + heterogeneity / 2
        v = variance_o + variance_r
        mean = (self.original * variance_r + self.replication * variance_o) / v
        return np.sqrt(2 * v / np.pi) * np.exp(-((mean / variance_o) ** 2) * v / 2)


def beyond_turning(turned: Fit, sides: Sides) -> Fit:
    """The fit of the turned differences, less what turning gives.

    Turning moves the square of what it gives from a difference's variance into its mean, and so hides heterogeneity.
    That part is put back, until the two agree.
    """
    # The hidden part is the same in every row of an additive model, and otherwise in step with the row's variance.
    hidden = 1 / np.mean(1 / turned.total) if turned.model.additive else turned.total
    factor = 1.0
    for _ in range(_MOST_STEPS):
        turning = sides.turning(np.maximum(turned.total + (factor - 1) * hidden - turned.v, 0))
        excess, previous = turned.less(turning), factor
        factor = excess.solution.q / turned.df + float((turning**2 / turned.total).mean())
        if abs(factor - previous) < 1e-6:
            break
    return excess
