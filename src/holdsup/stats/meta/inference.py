"""Tests, intervals and information criteria, for any model that gives coefficients and their covariance."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtrc, ndtr, ndtri, stdtr, stdtrit

from holdsup.stats.meta.weighted import Floats


class Estimates(NamedTuple):
    estimate: Floats
    se: Floats
    lower: Floats
    upper: Floats
    p: Floats


class Test(NamedTuple):
    """A χ² test or, where `df2` is finite, an F test."""

    statistic: float
    df: int
    p: float
    df2: float = math.inf


class Reference(NamedTuple):
    """What a test does to Wald's: a factor on the covariance, and degrees of freedom (infinite for the normal)."""

    factor: float
    df: float

    def critical(self, level: float) -> float:
        tail = (1 - level) / 2
        return -float(ndtri(tail) if math.isinf(self.df) else stdtrit(self.df, tail))

    def estimates(self, estimate: Floats, variance: Floats, level: float) -> Estimates:
        """Intervals and two-sided p-values from estimates and their Wald variances."""
        se = np.sqrt(self.factor * variance)
        margin = self.critical(level) * se
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = -np.abs(estimate) / se
        p = 2 * (ndtr(ratio) if math.isinf(self.df) else stdtr(self.df, ratio))
        return Estimates(estimate, se, estimate - margin, estimate + margin, p)

    def prediction(self, means: Estimates, spread: Floats | float, level: float) -> tuple[Floats, Floats]:
        """Where a new value should fall that lies around these means with the variance `spread`."""
        margin = self.critical(level) * np.sqrt(means.se**2 + spread)
        return means.estimate - margin, means.estimate + margin

    def joint(self, wald_statistic: float, count: int) -> Test:
        """The test that so many coefficients are all 0."""
        statistic = wald_statistic / self.factor if self.factor else math.nan
        if math.isinf(self.df):
            return chi_square(statistic, count)
        return Test(statistic / count, count, float(fdtrc(count, self.df, statistic / count)), self.df)


def variance_factor(test: str, kappa: Any) -> Any:
    """What the named test multiplies Wald's variance by, given the residuals' weighted mean square κ. Broadcasts."""
    floored = np.fmax(kappa, 1.0)
    return {"hartung-knapp": floored, "kenward-roger": floored, "hartung-knapp-unfloored": kappa, "wald": 1.0}[test]


def reference(test: str, kappa: float, df: float) -> Reference:
    """The named test, given κ and its degrees of freedom."""
    if test == "wald" or df == 0:
        return Reference(1.0, math.inf)
    return Reference(float(variance_factor(test, kappa)), df)


def chi_square(statistic: float, df: int, spread: float = 1.0) -> Test:
    """`spread` is the statistic's variance over that of χ²(df), whose mean it shares."""
    return Test(statistic, df, float(chdtrc(df / spread, statistic / spread)) if df > 0 else math.nan)


def t_estimates(estimate: Floats, se: Floats, df: Floats | float, level: float) -> Estimates:
    """Intervals and two-sided p-values, each on its own degrees of freedom."""
    margin = -stdtrit(df, (1 - level) / 2) * se
    return Estimates(estimate, se, estimate - margin, estimate + margin, 2 * stdtr(df, -np.abs(estimate) / se))


def welch_test(means: Floats, variances: Floats, dfs: Floats) -> Test:
    """Whether independent means differ, each with an estimated variance on its own degrees of freedom."""
    count, shares = len(means), 1 / variances / (1 / variances).sum()
    unsure = float(((1 - shares) ** 2 / dfs).sum()) / (count**2 - 1)
    squares = float(((means - shares @ means) ** 2 / variances).sum())
    return Reference(1 + 2 * (count - 2) * unsure, 1 / (3 * unsure)).joint(squares, count - 1)


def criteria(loglik: Any, n: int, p: Any, variance_parameters: Any, reml: bool) -> dict[str, Any]:
    """AIC, AICc and BIC of models with p location coefficients. Broadcasts."""
    count, size = p + variance_parameters, n - p * reml
    padded = np.maximum(size, count + 2)
    return {
        "aic": 2 * count - 2 * loglik,
        "aicc": 2 * count * padded / (padded - count - 1) - 2 * loglik,
        "bic": count * np.log(size) - 2 * loglik,
    }


def akaike_weights(scores: Floats) -> Floats:
    weights = np.exp((scores.min() - scores) / 2)
    return weights / weights.sum()
