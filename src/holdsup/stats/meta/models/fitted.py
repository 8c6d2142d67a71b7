"""What every meta-analytic fit offers, so that its callers need not know which model they hold."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from holdsup.stats.meta.design import DesignMatrix
from holdsup.stats.meta.inference import Estimates, Reference, Test, criteria
from holdsup.stats.meta.weighted import Floats


@dataclass(frozen=True, eq=False)
class MetaFit(ABC):
    """A fit to estimates `y` with variances `v`, each (rows,). The coefficients are those of `y` less `centre`."""

    title: ClassVar[str] = "Model"

    y: Floats
    v: Floats
    location: DesignMatrix
    centre: float
    heterogeneity: Floats | float
    q_spread: float = field(default=1.0, kw_only=True)  # the variance of Q over that of its χ²

    @abstractmethod
    def reference(self, test: str) -> Reference:
        """The named test's factor on the covariance, and its degrees of freedom."""

    @abstractmethod
    def combinations(self, rows: Floats) -> tuple[Floats, Floats]:
        """The coefficients times `rows` (p, count), and the Wald variances of those products."""

    @abstractmethod
    def slopes_statistic(self) -> float:
        """Wald's χ² for all coefficients but the intercept."""

    @abstractmethod
    def i2(self, tau2: float | None = None) -> float:
        """The percentage of the variance that is heterogeneity, at the fitted τ² or another."""

    @abstractmethod
    def weights(self) -> Floats:
        """Each row's weight in the mean, up to a common factor."""

    @property
    @abstractmethod
    def q_test(self) -> Test:
        """Cochran's test of residual heterogeneity."""

    @property
    @abstractmethod
    def typical_variance(self) -> float:
        """The sampling variance of a typical independent row or cluster."""

    @property
    def units(self) -> int:
        """How many independent rows or clusters there are."""
        return len(self.y)

    @property
    def components(self) -> dict[str, float]:
        """The named parts of τ², outermost first, where it has several. NaN if the data cannot tell them apart."""
        return {}

    def heterogeneity_interval(self, level: float = 0.95) -> tuple[float, float]:
        """NaN for a model that has none."""
        return np.nan, np.nan

    def means(self, rows: Floats, test: str, level: float = 0.95, centred: Floats | bool = True) -> Estimates:
        """The mean outcome at `rows` (p, count), given in the design's basis."""
        estimate, variance = self.combinations(rows)
        return self.reference(test).estimates(estimate + self.centre * centred, variance, level)

    def coefficients(self, test: str, level: float = 0.95) -> Estimates:
        """The intercept and the slopes."""
        return self.means(self.location.to_original.T, test, level, np.arange(len(self.location.columns)) == 0)

    def moderator_test(self, test: str) -> Test:
        """The joint test of all slopes."""
        return self.reference(test).joint(self.slopes_statistic(), len(self.location.columns) - 1)

    def _criteria(self, loglik: float, variance_parameters: int, reml: bool) -> dict[str, float]:
        found = criteria(loglik, len(self.y), len(self.location.columns), variance_parameters, reml)
        return {name: float(value) for name, value in found.items()}
