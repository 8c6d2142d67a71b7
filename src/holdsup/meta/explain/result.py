"""The result of `explain`: its figures, tables and predictions."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.meta.data.observations import Observations, read_new_rows
from holdsup.meta.explain import report
from holdsup.meta.explain.covariates import Covariates, Values
from holdsup.meta.inference import Inference
from holdsup.model.formula import Term, is_margin, term_name, written
from holdsup.report import Block, Columns
from holdsup.report.tabled import Sheet, Tabled, by_column
from holdsup.stats.meta.diagnostics import influence
from holdsup.stats.meta.inference import Estimates, Reference, Test, chi_square
from holdsup.stats.meta.profile import location_intervals, scale_intervals
from holdsup.stats.meta.regression import Fit, Unbounded, fit, total_variance
from holdsup.stats.meta.weighted import Floats
from holdsup.tables import Source

MOST_WORK = 2 * 10**9
_ADDITIVE_SCALE_COST = 20  # for its many starts
_FITS_PER_PROFILE = 20


@dataclass(frozen=True, eq=False, repr=False)
class Explanation(Tabled):
    """A fitted meta-regression."""

    observations: Observations
    location: Covariates
    scale: Covariates
    fit: Fit
    inference: Inference

    @property
    def title(self) -> str:
        return "Meta-regression"

    def blocks(self) -> list[Block]:
        return report.blocks(self)

    def notes(self) -> list[str]:
        return [*report.boundary_notes(self), *report.size_notes(self), *self.observations.notes()]

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {
            "coefficients": self._coefficients,
            "fit": self._figures,
            "rows": lambda: self._rows(refit=False),
            "refits": lambda: self._rows(refit=True),
            "tests": self._likelihood_ratios,
            "profile": self._profile,
        }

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
        """The location's intercept and slopes."""
        return self.fit.coefficients(self.inference.test, self.inference.level)

    @cached_property
    def singles(self) -> Estimates:
        """Each row on its own. For a pair, `p` is that of its Q-test."""
        return Reference(1.0, math.inf).estimates(self.fit.y, self.fit.v, self.inference.level)

    @property
    def overall_test(self) -> Test:
        """The test that every row's true outcome is 0: for pairs, that each replication estimates its original."""
        return chi_square(float((self.fit.y**2 / self.fit.v).sum()), len(self.fit.y))

    def predict(self, data: Source = None, **reading: Any) -> Sheet:
        """The expected outcome of new rows, with intervals and each row's own τ² or φ.

        Parameters
        ----------
        data : path, frame or mapping, optional
            The model's covariates, and for an interval on a new estimate its `se` or `variance`, or a pair's `se_o`
            and `se_r`. By default, the fitted rows.
        **reading
            `columns`, `sheet` and `decimal`, as in `explain`.

        Returns
        -------
        Sheet
            `lower` and `upper` bound the mean, and `observed_lower` and `observed_upper` a new estimate. The prediction
            interval is for the true effect in an additive model, and for a new estimate in a multiplicative one.

        Examples
        --------
        >>> import holdsup
        >>> model = holdsup.explain(holdsup.example("made_up_project"), location="se_o")
        >>> print(model.predict({"se_o": [0.2, 0.5]}).columns()["estimate"].round(2))
        [0.2  0.66]
        """
        rows, values, v = self.observations.rows, self.observations.covariates, self.fit.v
        names = {one.column: None for term in (*self.location.terms, *self.scale.terms) for one in term}
        if data is not None:
            rows, values, v = read_new_rows(data, self.observations, names, **reading)
            for part in (self.location, self.scale):
                part.evaluate(values, len(v), rows)
        notes = [str(rows.usage), *report.boundary_notes(self)]
        if not self.fit.model.additive and np.isnan(v).any():
            notes.append("A multiplicative prediction interval needs the new row's standard error.")
        table = {"row": rows.table.rows[rows.kept], **self.predicted(values, v)}
        return Sheet(f"Predictions ({self.inference}, {self.inference.coverage} intervals)", table, notes)

    def predicted(self, values: Values, v: Floats) -> dict[str, Floats]:
        _, test, level = self.inference
        means = self.fit.means(self.fit.location.rows(self.location.evaluate(values, len(v))), test, level)
        heterogeneity = self.fit.heterogeneity_at(self.scale.evaluate(values, len(v)))
        reference, additive = self.fit.reference(test), self.fit.model.additive
        observed = reference.prediction(means, total_variance(v, heterogeneity, additive), level)
        prediction = reference.prediction(means, heterogeneity, level) if additive else observed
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
        return (
            len(self.fit.y)
            * coefficients**2
            * (_ADDITIVE_SCALE_COST if self.fit.scale and self.fit.model.additive else 1)
        )

    def _afford(self, table: str, fits: int) -> None:
        if fits * self.work > MOST_WORK:
            raise InputError(
                f"The table {table!r} takes {fits:,} fits, and for a model of this size the limit is "
                f"{MOST_WORK // self.work:,}. Use fewer terms, or the tables 'coefficients' and 'rows'.",
                "table",
            )

    def _names(self) -> dict[str, list[str]]:
        location = self.location.names
        scale = self.scale.names if self.fit.scale else [self.parameter] * self.fit.variance_parameters
        return {"part": ["location"] * len(location) + ["scale"] * len(scale), "term": location + scale}

    @cached_property
    def _scale_estimates(self) -> Sequence[Any]:
        method, test, level = self.inference
        if self.fit.scale:
            return self.fit.scale_coefficients(test, level)
        if method == "ee":
            return [()] * len(Estimates._fields)
        has_se = self.fit.model.additive and method in ("reml", "ml") and not self.boundary
        se = self.fit.tau2_se if has_se else math.nan
        return [
            [value] for value in (self.heterogeneity, se, *self.fit.heterogeneity_interval(level), self.fit.q_test.p)
        ]

    def _coefficients(self) -> Columns:
        parts = zip(self.slopes, self._scale_estimates, strict=True)
        return self._names() | dict(zip(Estimates._fields, map(np.concatenate, parts), strict=True))

    def _figures(self) -> Columns:
        fitted, constant = self.fit, self.fit.scale is None
        record: dict[str, Any] = {
            "location": written(self.location.terms),
            "scale": written(self.scale.terms),
            "heterogeneity": "additive" if fitted.model.additive else "multiplicative",
            "method": self.inference.method,
            "test": self.inference.test,
            "rows": len(fitted.y),
            self.parameter: self.heterogeneity if constant else math.nan,
            "i2": fitted.i2() if constant else math.nan,
            "r2": fitted.explained if constant and self.location.terms else math.nan,
            "boundary": self.boundary,
            "loglik": self.loglik,
            **fitted.criteria,
        }
        tests = {"q": fitted.q_test}
        tests |= {"moderators": fitted.moderator_test(self.inference.test)} if self.location.terms else {}
        tests |= {"overall": self.overall_test} if self.observations.are_pairs else {}
        for name, test in tests.items():
            record |= {name: test.statistic, f"{name}_df": test.df, f"{name}_p": test.p}
        return by_column([record])

    def _rows(self, *, refit: bool) -> Columns:
        self._afford("refits", len(self.fit.y) * refit)
        rows, found = self.observations.rows, influence(self.fit, refit=refit)
        table = {"study": rows.names, "row": rows.table.rows[rows.kept], "estimate": self.fit.y, "se": self.singles.se}
        if self.observations.are_pairs:
            table |= {"standardised_difference": self.fit.y / self.singles.se, "p_q": self.singles.p}
        return table | {
            "fitted": self.fit.y - found.residual,
            self.parameter: self.fit.heterogeneity_at(self.scale.matrix),
            "residual": found.residual,
            "standardised_residual": found.standardised,
            "deleted_residual": found.deleted_residual,
            "deleted_se": np.sqrt(found.deleted_variance),
            "leverage": found.leverage,
            "cooks_distance": found.cooks_distance,
        }

    def _likelihood_ratios(self) -> Columns:
        if not self.location.terms and not self.scale.terms:
            raise InputError("This model has no terms to test. Give --location or --scale.", "table")
        self._afford("tests", len(self.location.terms) + len(self.scale.terms))
        return by_column(self.likelihood_ratios(self.location) + self.likelihood_ratios(self.scale))

    def likelihood_ratios(self, part: Covariates) -> list[dict[str, Any]]:
        """Tests of each term that no interaction contains, and of all terms. REML cannot compare locations; ML does."""
        model = self.fit.model
        if part is self.location and model.method != "ee":
            model = model._replace(method="ml")

        def loglik(dropped: Sequence[Term]) -> float:
            designs = (one.without(dropped) if one is part else one.design for one in (self.location, self.scale))
            try:
                return fit(self.fit.y, self.fit.v, next(designs), next(designs), model).loglik
            except Unbounded:
                return math.nan

        drops = {term_name(term): [term] for term in part.terms if not any(is_margin(term, t) for t in part.terms)}
        drops |= {"all terms": list(part.terms)} if len(part.terms) > 1 else {}
        whole, records = loglik([]) if drops else math.nan, []
        for name, dropped in drops.items():
            df = sum(width for term, width in zip(part.terms, part.widths, strict=True) if term in dropped)
            test = chi_square(float(np.maximum(2 * (whole - loglik(dropped)), 0)), df)
            records.append(
                {
                    "part": part.part,
                    "term": name,
                    "likelihood": model.method,
                    "statistic": test[0],
                    "df": df,
                    "p": test.p,
                }
            )
        return records

    def _profile(self) -> Columns:
        names, level = self._names(), self.inference.level
        if self.inference.method not in ("reml", "ml"):
            raise InputError("Profile intervals need a likelihood. Choose the method reml or ml.", "method")
        self._afford("profile", _FITS_PER_PROFILE * len(names["term"]))
        lower, upper = np.array(location_intervals(self.fit, level) + scale_intervals(self.fit, level)).T
        return names | {"estimate": self.columns()["estimate"], "lower": lower, "upper": upper}
