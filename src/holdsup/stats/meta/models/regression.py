"""One fitted model: y ~ N(Xβ, total variance), the total being v + τ² or φv, constant or log-linear in covariates."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri

from holdsup.stats.meta.design import DesignMatrix, intercept_only, with_outcome
from holdsup.stats.meta.inference import Estimates, Reference, Test, chi_square, reference, t_estimates
from holdsup.stats.meta.models.fitted import MetaFit
from holdsup.stats.meta.models.uncertain_scale import UncertainScale
from holdsup.stats.meta.solvers.constant import Solution, best_factor, constant_fits, least_squares, q_root
from holdsup.stats.meta.solvers.reml import reml_batch
from holdsup.stats.meta.solvers.scale import LARGEST_LOG, ScaleFits, scale_fits
from holdsup.stats.meta.solvers.starts import constant_starts, sloped_starts
from holdsup.stats.meta.weighted import Flags, Floats, Likelihood, log_likelihood


class Unbounded(ValueError):
    """Without the floor on φ, this likelihood has no maximum."""


class Model(NamedTuple):
    """How the variance is modelled and estimated. Only constant additive models take methods other than ML and REML."""

    additive: bool = True
    method: str = "reml"
    floor: bool = True

    @property
    def likelihood(self) -> Likelihood:
        return Likelihood(self.additive, self.method == "reml", self.floor)


DEFAULT = Model()


class Scale(NamedTuple):
    """The fitted scale part, in the basis of its design."""

    design: DesignMatrix
    coefficients: Floats
    curvature: Floats


def total_variance(v: Floats, heterogeneity: Floats | float, additive: bool) -> Floats:
    return v + heterogeneity if additive else v * heterogeneity


def from_log(level: Floats) -> Floats:
    return np.exp(np.clip(level, -LARGEST_LOG, LARGEST_LOG))


def fit(
    y: Floats,
    v: Floats,
    location: DesignMatrix | None = None,
    scale: DesignMatrix | None = None,
    model: Model = DEFAULT,
    q_spread: float = 1.0,
    from_dividing: Floats | float = 0.0,
) -> "Fit":
    """Fit one model to finite estimates `y` with variances `v` above 0. There must be more rows than coefficients.

    `from_dividing` is the part of `v` that stands for shared controls. It would hide as much of a constant τ², which is
    therefore estimated without it.
    """
    location = location or intercept_only(len(y))
    v = np.require(v, np.float64, ["C", "W"])
    columns, centre = with_outcome(location.columns, y, v)
    if scale is None or len(scale.columns) == 1:
        hidden = from_dividing if model.additive else 0.0
        constant = _constant(columns, v - hidden, model)
        return Fit(y, v, location, centre, constant, model, columns, None, hidden, q_spread=q_spread)
    best = best_scales(columns, np.ones((1, len(location.columns)), bool), v, scale.columns, model.likelihood)
    if not math.isfinite(best.loglik[0]):
        raise Unbounded
    part = Scale(scale, best.coefficients[0], best.curvature[0])
    return Fit(
        y, v, location, centre, from_log(part.coefficients @ scale.columns), model, columns, part, q_spread=q_spread
    )


def best_scales(
    columns: Floats, chosen: Flags, v: Floats, z: Floats, likelihood: Likelihood, constant: Floats | None = None
) -> ScaleFits:
    """The scale part of each chosen location model. One start is its `constant` fit, so it never does worse."""
    if constant is None:
        constant = constant_fits(columns, chosen, v, likelihood)[0]
    own = constant_starts(constant, v, len(z), likelihood)
    return scale_fits(columns, chosen, v, z, likelihood, own, sloped_starts(columns[-1], v, z, likelihood))


def _constant(columns: Floats, v: Floats, model: Model) -> float:
    """τ² by the model's method, or φ, which is the weighted mean square whichever likelihood is reported."""
    n, p, y = len(v), len(columns) - 1, columns[-1]
    if n == p or model.method == "ee":
        return 0.0 if model.additive else 1.0
    if not model.additive:
        return float(best_factor(n, p, 0.0, least_squares(columns, v).q, 0.0, True, model.floor)[0])
    match model.method:
        case "reml" if p == 1:
            return float(reml_batch(y[None], v[None]).tau2[0])
        case "reml" | "ml":
            return float(constant_fits(columns, np.ones((1, p), bool), v, model.likelihood)[0, 0])
        case "dl":
            equal = least_squares(columns, v)
            return max(0.0, (equal.q - (n - p)) / float((equal.spare / v).sum()))
        case "he":
            plain = least_squares(columns, np.ones(n))
            return max(0.0, (plain.q - float(plain.spare @ v)) / (n - p))
        case "pm":
            return q_root(columns, v, n - p)
        case "sj":
            crude = float(y.var())
            return crude * least_squares(columns, v + crude).q / (n - p)
    raise ValueError(f"Unknown method {model.method!r}.")


@dataclass(frozen=True, eq=False)
class Fit(MetaFit):
    """Independent rows. `heterogeneity` is τ² or φ: one number, or one per row when there is a `scale` part."""

    model: Model
    columns: Floats
    scale: Scale | None = None
    from_dividing: Floats | float = 0.0

    @property
    def df(self) -> int:
        return len(self.y) - len(self.location.columns)

    @cached_property
    def total(self) -> Floats:
        return total_variance(self.v, self.heterogeneity, self.model.additive)

    @cached_property
    def undivided(self) -> Floats:
        return self.v - self.from_dividing

    @cached_property
    def solution(self) -> Solution:
        return least_squares(self.columns, self.total)

    @cached_property
    def equal_effects(self) -> Solution:
        return least_squares(self.columns, self.undivided)

    @cached_property
    def root_covariance(self) -> Floats:
        """L with LL' the Wald covariance of the coefficients, in the design's basis."""
        r = self.solution.r
        return 1 / r if len(r) == 1 else np.asarray(np.linalg.inv(r), float)

    def reference(self, test: str) -> Reference:
        return reference(test, self.solution.q / self.df if self.df else math.nan, self.df)

    def combinations(self, rows: Floats) -> tuple[Floats, Floats]:
        return self.solution.coefficients @ rows, ((self.root_covariance.T @ rows) ** 2).sum(axis=0)

    def slopes_statistic(self) -> float:
        explained = self.solution.r[1:, 1:] @ self.solution.coefficients[1:]
        return float(explained @ explained)

    @cached_property
    def uncertain_scale(self) -> UncertainScale:
        assert self.scale is not None
        units = self.root_covariance.T @ self.location.columns / np.sqrt(self.total)
        return UncertainScale.of(units, self.scale.design.columns)

    def means(self, rows: Floats, test: str, level: float = 0.95, centred: Floats | bool = True) -> Estimates:
        if test != "kenward-roger" or self.scale is None:
            return super().means(rows, test, level, centred)
        contrasts, allowance = self.root_covariance.T @ rows, self.uncertain_scale
        variance = self.reference(test).factor * (contrasts * (allowance.covariance @ contrasts)).sum(axis=0)
        estimate = self.solution.coefficients @ rows + self.centre * centred
        return t_estimates(estimate, np.sqrt(variance), np.minimum(allowance.df(contrasts), self.df), level)

    def moderator_test(self, test: str) -> Test:
        if test != "kenward-roger" or self.scale is None:
            return super().moderator_test(test)
        # Since r is triangular, the slopes are 0 when all but the first of these are.
        slopes, allowance = (self.solution.r @ self.solution.coefficients)[1:], self.uncertain_scale
        statistic = float(slopes @ np.linalg.solve(allowance.covariance[1:, 1:], slopes))
        df = 1 / np.mean(1 / allowance.df(np.eye(len(slopes) + 1)[:, 1:]))
        return Reference(self.reference(test).factor, min(float(df), self.df)).joint(statistic, len(slopes))

    def less(self, expected: Floats) -> "Fit":
        """The fit of y less these values, with the same variances."""
        columns, centre = with_outcome(self.location.columns, self.y - expected, self.v)
        return replace(self, y=self.y - expected, centre=centre, columns=columns)

    def weights(self) -> Floats:
        return 1 / self.total

    @property
    def q_test(self) -> Test:
        return chi_square(self.equal_effects.q, self.df, self.q_spread)

    @cached_property
    def loglik(self) -> float:
        """The REML log-likelihood for that method, and otherwise the ordinary one."""
        n, p, reml = len(self.y), len(self.location.columns), self.model.method == "reml"
        factor = not self.model.additive and self.scale is None
        solution, total = (self.equal_effects, self.v) if factor else (self.solution, self.total)
        parts = (n, p, np.log(total).sum(), solution.q, solution.log_determinant - p * math.log(n), reml)
        return float(best_factor(*parts, self.model.floor)[1] if factor else log_likelihood(*parts))

    @property
    def variance_parameters(self) -> int:
        return len(self.scale.coefficients) if self.scale else int(self.model.method != "ee")

    @property
    def criteria(self) -> dict[str, float]:
        return self._criteria(self.loglik, self.variance_parameters, self.model.method == "reml")

    @cached_property
    def boundary(self) -> bool:
        """Whether the variance parameters lie on the edge of their range or at infinity, where Wald's theory fails."""
        if not self.model.additive:
            return self.model.floor and bool(np.min(self.heterogeneity) < 1 + 1e-7)
        if self.scale is None:
            return self.heterogeneity == 0 and self.model.method != "ee"
        informative = self.scale.design.columns * (self.heterogeneity / self.total)
        return bool(np.linalg.eigvalsh(informative @ informative.T)[0] < 1e-9)

    def scale_coefficients(self, test: str, level: float = 0.95) -> Estimates:
        """The coefficients of ln τ² or ln φ. At a boundary they have no interval, and at infinity no value."""
        assert self.scale is not None
        back = self.scale.design.to_original
        estimate, variance = back @ self.scale.coefficients, np.full(len(back), np.nan)
        bends, directions = np.linalg.eigh(self.scale.curvature)
        if self.boundary and self.model.additive:
            estimate = variance
        elif not self.boundary and bends[0] > 1e-12 * bends[-1]:
            variance = ((back @ directions) ** 2 / bends).sum(axis=1)
        if test != "kenward-roger":
            return reference(test, 1.0, len(self.y) - len(back)).estimates(estimate, variance, level)
        # The logarithm of a variance is skewed where it rests on few rows, so count the rows that carry each one.
        shares = (back @ self.scale.design.columns) ** 2
        df = np.clip(shares.sum(axis=1) ** 2 / (shares**2).sum(axis=1), 1, self.df)
        return t_estimates(estimate, np.sqrt(variance), df, level)

    def heterogeneity_at(self, covariates: Floats) -> Floats:
        """τ², or φ floored at 1, at the scale covariates [q - 1, rows]."""
        values = np.full(covariates.shape[1], self.heterogeneity if self.scale is None else np.nan)
        if self.scale is not None:
            values = from_log(self.scale.coefficients @ self.scale.design.rows(covariates))
        if not self.model.additive:
            return np.maximum(values, 1.0)
        return np.where(values < 1e-8 * self.v.min(), 0.0, values) if self.boundary else values

    @cached_property
    def typical_variance(self) -> float:
        return self.df / float((self.equal_effects.spare / self.undivided).sum()) if self.df else math.nan

    def i2(self, tau2: float | None = None) -> float:
        if tau2 is None and (self.model.method == "ee" or not self.model.additive):
            return 100 * (1 - 1 / max(1.0, self.h2)) if self.df else math.nan
        tau2 = float(self.heterogeneity) if tau2 is None else tau2
        return 100 * tau2 / (tau2 + self.typical_variance)

    @property
    def h2(self) -> float:
        if self.model.method == "ee" or not self.model.additive:
            return self.equal_effects.q / self.df if self.df else math.nan
        return 1 + float(self.heterogeneity) / self.typical_variance

    @property
    def explained(self) -> float:
        """R²: the percentage of the constant τ², or of φ's excess over 1, that the covariates account for."""
        least = 0.0 if self.model.additive else 1.0
        before = float(fit(self.y, self.undivided, model=self.model).heterogeneity) - least
        return float(np.clip(100 * (1 - (self.heterogeneity - least) / before), 0, 100)) if before > 0 else math.nan

    @property
    def tau2_se(self) -> float:
        """The standard error of a constant τ² by ML or REML, from the expected information."""
        weights = self.total.min() / self.total
        trace = weights @ weights
        if self.model.method == "reml":
            q = self.root_covariance.T @ self.location.columns / np.sqrt(self.total)
            trace = weights**2 @ (2 * self.solution.spare - 1) + (((q * weights) @ q.T) ** 2).sum()
        # Where one row dominates, the trace is rounding noise.
        return float(self.total.min() * math.sqrt(2 / trace)) if trace > 1e-12 else math.nan

    def heterogeneity_interval(self, level: float = 0.95) -> tuple[float, float]:
        """The Q-profile interval of a constant τ² or φ. It stays valid when the estimate is at its boundary."""
        if self.df == 0 or self.model.method == "ee":
            return math.nan, math.nan
        targets = self.q_spread * chdtri(self.df / self.q_spread, [(1 - level) / 2, (1 + level) / 2])
        if self.model.additive:
            lower, upper = (q_root(self.columns, self.undivided, target) for target in targets)
        else:
            lower, upper = np.maximum(1.0, self.equal_effects.q / targets)
        return float(lower), float(upper)
