"""The figures that the tables and the report of `explain` both draw on."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from holdsup.meta.data.observations import Observations
from holdsup.meta.explain.covariates import Covariates, Values
from holdsup.meta.inference import Inference
from holdsup.model.formula import Term, is_margin, term_name
from holdsup.report import Columns
from holdsup.stats.meta.inference import Estimates, Reference, Test, chi_square, t_estimates
from holdsup.stats.meta.models.regression import Fit, Unbounded, fit
from holdsup.stats.meta.turning import beyond_turning
from holdsup.stats.meta.weighted import Floats

_ADDITIVE_SCALE_COST = 20  # for its many starts


@dataclass(frozen=True, eq=False, repr=False)
class ExplainAnalysis:
    observations: Observations
    location: Covariates
    scale: Covariates
    fit: Fit
    inference: Inference

    @property
    def parameter(self) -> str:
        return "tau2" if self.fit.model.additive else "phi"

    @property
    def heterogeneity(self) -> float | Floats:
        """τ², or φ floored at 1: one number, or one per row in a model with scale terms."""
        values = self.fit.heterogeneity_at(self.scale.matrix)
        return values if self.fit.scale else float(values[0])

    @property
    def boundary(self) -> bool:
        return self.fit.boundary

    @property
    def loglik(self) -> float:
        return self.fit.loglik

    @property
    def aic(self) -> float:
        return self.fit.criteria["aic"]

    @cached_property
    def slopes(self) -> Estimates:
        """The location's intercept and slopes. For pairs, `p` is that of their excess over what turning gives."""
        found = self.fit.coefficients(self.inference.test, self.inference.level)
        return found if self.tested is self.fit else found._replace(p=self.excess.p)

    @cached_property
    def tested(self) -> Fit:
        """The fit that tests are made on: for pairs, that of the shrinkage beyond what turning them gives."""
        return beyond_turning(self.fit, self.observations.sides) if self.observations.sides else self.fit

    @cached_property
    def excess(self) -> Estimates:
        return self.tested.coefficients(self.inference.test, self.inference.level)

    @property
    def moderator_test(self) -> Test:
        return self.tested.moderator_test(self.inference.test)

    @cached_property
    def singles(self) -> Estimates:
        """Each row on its own. For a pair, `p` is that of its Q-test."""
        return Reference(1.0, math.inf).estimates(self.observations.y, self.observations.v, self.inference.level)

    @property
    def overall_test(self) -> Test:
        """The test that every row's true outcome is 0: for pairs, that each replication estimates its original."""
        return chi_square(float((self.fit.y**2 / self.fit.v).sum()), len(self.fit.y), self.fit.q_spread)

    def predicted(self, values: Values, v: Floats) -> dict[str, Floats]:
        fitted, (_, test, level, _) = self.fit, self.inference
        rows, covariates = (
            fitted.location.rows(self.location.evaluate(values, len(v))),
            self.scale.evaluate(values, len(v)),
        )
        means, heterogeneity = fitted.means(rows, test, level), fitted.heterogeneity_at(covariates)
        df = None
        if fitted.scale and test == "kenward-roger":
            df = fitted.uncertain_scale.variance_df(fitted.scale.design.rows(covariates))
        if fitted.model.additive:
            observed, prediction = (self.inference.predicted(fitted, rows, heterogeneity, own, df) for own in (v, 0.0))
        else:
            reference = fitted.reference(test)
            spread = np.sqrt(means.se**2 + v * heterogeneity)
            prediction = observed = t_estimates(means.estimate, spread, reference.df if df is None else df, level)[2:4]
        return {
            **{key: getattr(means, key) for key in ("estimate", "se", "lower", "upper")},
            self.parameter: heterogeneity,
            "prediction_lower": prediction[0],
            "prediction_upper": prediction[1],
            "observed_lower": observed[0],
            "observed_upper": observed[1],
        }

    @property
    def work(self) -> int:
        """What one fit costs: rows × coefficients², and more for an additive model with scale terms."""
        coefficients = len(self.fit.location.columns) + self.fit.variance_parameters
        starts = _ADDITIVE_SCALE_COST if self.fit.scale and self.fit.model.additive else 1
        return len(self.fit.y) * coefficients**2 * starts

    def term_names(self) -> dict[str, list[str]]:
        location = self.location.names
        scale = self.scale.names if self.fit.scale else [self.parameter] * self.fit.variance_parameters
        return {"part": ["location"] * len(location) + ["scale"] * len(scale), "term": location + scale}

    @cached_property
    def _scale_estimates(self) -> Sequence[Any]:
        method, test, level, _ = self.inference
        if self.fit.scale:
            return self.fit.scale_coefficients(test, level)
        if method == "ee":
            return [()] * len(Estimates._fields)
        has_se = self.fit.model.additive and method in ("reml", "ml") and not self.boundary
        se = self.fit.tau2_se if has_se else math.nan
        return [
            [value] for value in (self.heterogeneity, se, *self.fit.heterogeneity_interval(level), self.fit.q_test.p)
        ]

    def coefficient_table(self) -> Columns:
        parts = zip(self.slopes, self._scale_estimates, strict=True)
        table = self.term_names() | dict(zip(Estimates._fields, map(np.concatenate, parts), strict=True))
        if self.tested is self.fit:
            return table
        turning = np.full(len(table["term"]), np.nan)
        turning[: len(self.slopes.estimate)] = self.slopes.estimate - self.excess.estimate
        return table | {"turning": turning}

    def likelihood_ratios(self, part: Covariates) -> list[dict[str, Any]]:
        """Tests of each term that no interaction contains, and of all terms. REML cannot compare locations; ML does."""
        model, y = self.fit.model, (self.tested if part is self.location else self.fit).y
        if part is self.location and model.method != "ee":
            model = model._replace(method="ml")

        def loglik(dropped: Sequence[Term]) -> float:
            designs = (one.without(dropped) if one is part else one.design for one in (self.location, self.scale))
            try:
                return fit(y, self.fit.v, next(designs), next(designs), model).loglik
            except Unbounded:
                return math.nan

        drops = {term_name(term): [term] for term in part.terms if not any(is_margin(term, t) for t in part.terms)}
        drops |= {"all terms": list(part.terms)} if len(part.terms) > 1 else {}
        whole, records = loglik([]) if drops else math.nan, []
        for name, dropped in drops.items():
            df = sum(width for term, width in zip(part.terms, part.widths, strict=True) if term in dropped)
            test = chi_square(float(np.maximum(2 * (whole - loglik(dropped)), 0)), df)
            record = {"part": part.part, "term": name, "likelihood": model.method}
            records.append(record | {"statistic": test.statistic, "df": df, "p": test.p})
        return records
