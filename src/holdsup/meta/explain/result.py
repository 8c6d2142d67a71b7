"""The result of `explain`: its tables and predictions."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.data.observations import read_new_rows
from holdsup.meta.explain import report
from holdsup.meta.explain.analysis import ExplainAnalysis
from holdsup.model.formula import written
from holdsup.report import Block, Columns
from holdsup.report.tabled import Sheet, Tabled, by_column
from holdsup.stats.meta.models.diagnostics import influence
from holdsup.stats.meta.models.profile import location_intervals, scale_intervals
from holdsup.tables import Source, Usage

MOST_WORK = 2 * 10**9
_FITS_PER_PROFILE = 20


class Explanation(ExplainAnalysis, Tabled):
    """A fitted meta-regression."""

    @property
    def title(self) -> str:
        return "Meta-regression"

    def blocks(self) -> list[Block]:
        return self.with_reading(report.blocks(self))

    def notes(self) -> list[str]:
        return report.notes(self)

    def usages(self) -> list[Usage]:
        return [self.observations.rows.usage]

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {
            "coefficients": self.coefficient_table,
            "fit": self._figures,
            "rows": lambda: self._rows(refit=False),
            "refits": lambda: self._rows(refit=True),
            "tests": self._likelihood_ratios,
            "profile": self._profile,
        }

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
        rows, values, v = self.observations.rows, self.observations.covariates, self.observations.v
        names = {one.column: None for term in (*self.location.terms, *self.scale.terms) for one in term}
        if data is not None:
            rows, values, v = read_new_rows(data, self.observations, names, **reading)
            for part in (self.location, self.scale):
                part.evaluate(values, len(v), rows)
        notes = [rows.usage.in_full(), *report.boundary_notes(self)]
        if not self.fit.model.additive and np.isnan(v).any():
            notes.append("A multiplicative prediction interval needs the new row's standard error.")
        table = {"row": rows.table.rows[rows.kept], **self.predicted(values, v)}
        return Sheet(
            f"Predictions ({self.inference}, {self.inference.coverage} intervals)",
            table,
            notes,
            [rows.usage, *self.usages()],
        )

    def _afford(self, table: str, fits: int) -> None:
        if fits * self.work > MOST_WORK:
            raise InputError(
                f"The table {table!r} takes {fits:,} fits, and for a model of this size the limit is "
                f"{MOST_WORK // self.work:,}. Use fewer terms, or the tables 'coefficients' and 'rows'.",
                "table",
            )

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
        tests |= {"moderators": self.moderator_test} if self.location.terms else {}
        tests |= {"overall": self.overall_test} if self.observations.are_pairs else {}
        for name, test in tests.items():
            record |= {name: test.statistic, f"{name}_df": test.df, f"{name}_p": test.p}
        return by_column([record])

    def _rows(self, *, refit: bool) -> Columns:
        if refit:
            self._afford("refits", len(self.fit.y))
        rows, found = self.observations.rows, influence(self.fit, refit=refit)
        table = {
            "study": rows.names,
            "row": rows.table.rows[rows.kept],
            "estimate": self.singles.estimate,
            "se": self.singles.se,
        }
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
            raise InputError(
                f"This model has no terms to test. Give {Option('location')} or {Option('scale')}.", "table"
            )
        self._afford("tests", len(self.location.terms) + len(self.scale.terms))
        return by_column(self.likelihood_ratios(self.location) + self.likelihood_ratios(self.scale))

    def _profile(self) -> Columns:
        names, level = self.term_names(), self.inference.level
        if self.inference.method not in ("reml", "ml"):
            raise InputError("Profile intervals need a likelihood. Choose the method reml or ml.", "method")
        self._afford("profile", _FITS_PER_PROFILE * len(names["term"]))
        lower, upper = np.array(location_intervals(self.fit, level) + scale_intervals(self.fit, level)).T
        return names | {"estimate": self.columns()["estimate"], "lower": lower, "upper": upper}
