"""Heyard and Held (2025): meta-regression to explain shrinkage and heterogeneity in replication projects."""

import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.errors import InputError
from holdsup.files import load
from holdsup.mentions import Option
from holdsup.meta.explain.api import explain
from holdsup.meta.explain.result import Explanation
from holdsup.meta.select.api import select
from holdsup.meta.select.report import draw_sizes
from holdsup.meta.select.result import Selection
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Plot, Tabular
from holdsup.report.plots import panels
from holdsup.report.tabled import Tabled, by_column, tabular
from holdsup.report.wording import interval, intervals, number, percent
from holdsup.tables import Source
from holdsup.tables.sources import MAX_BYTES

if TYPE_CHECKING:
    from matplotlib.axes import Axes

CANDIDATES = (
    "n_authors_o + share_male_o + n_authors_r + share_male_r + pages + log(citations) + log(author_citations_o) + "
    "log(author_citations_r) + discipline + seniority_o + same_language + same_country + same_subjects"
)
NEEDS = {"share_male_o": "n_authors_o", "share_male_r": "n_authors_r"}
# The likelihood that ranks models, and the test of the location models: those of lm and gamlss, and of metafor.
CHOICES = {"multiplicative": ("ml", "hartung-knapp"), "additive": ("reml", "wald")}
BAND = "The fit along se_o. Predictions are of a new estimate on the left, and of a true difference on the right."
DIFFERENCES = (
    "The text says REML throughout, but its multiplicative models are those that ML chooses, so ML is used for them.",
    "The text names the replication team's seniority as a candidate, but its 4,608 models leave it out, as here.",
    "The text's heterogeneity of 1.29 for pairs in different languages is √φ. Scale coefficients here are for ln φ, "
    "and so twice those of gamlss.",
    "The text gives the slopes of the share of male authors with the two models swapped.",
    "The text's additive winner by BIC is not first under the REML BIC. Both likelihoods' winners are listed.",
)


@dataclass(frozen=True)
class Reanalysis:
    """The paper's steps under one kind of heterogeneity. `models` are those of its table 1."""

    models: Mapping[str, Explanation]
    by_aic: Selection
    by_bic: Mapping[str, Selection]
    with_scale: Selection
    final: Explanation


def reproduce(data: Source = None, *, workers: int | None = None, **reading: Any) -> "Heyard2025":
    """Run the paper's analyses, with its own choices of likelihood, test and floor.

    Parameters
    ----------
    data : path or frame
        The 87 pairs with their covariates, which do not ship with holdsup. The page on `select` lists the columns.
    workers : int, optional
        Threads for the searches.
    **reading
        `columns`, `sheet` and `decimal`, as in `explain`.
    """
    if data is None:
        raise InputError(
            f"The data of Heyard and Held do not ship with holdsup. Give them with {Option('data')}; the manual's page "
            "on select lists the columns and their public sources.",
            "data",
        )
    if isinstance(data, str | os.PathLike):
        data = load(data, MAX_BYTES)
    return Heyard2025({kind: _analyse(data, kind, workers, reading) for kind in CHOICES})


def _analyse(data: Source, kind: str, workers: int | None, reading: Mapping[str, Any]) -> Reanalysis:
    method, test = CHOICES[kind]
    common: dict[str, Any] = {"heterogeneity": kind, "floor": "after", "test": test, **reading}
    common |= {"turning": "ignore", "weights": "own"}

    def search(candidates: str, method: str = method, **options: Any) -> Selection:
        needs = {term: other for term, other in NEEDS.items() if term in candidates}
        return select(
            data, always="se_o", candidates=candidates, needs=needs, method=method, workers=workers, **common, **options
        )

    by_aic = search(CANDIDATES)
    if not by_aic.observations.are_pairs:
        raise InputError("The table must hold pairs: estimate_o, se_o, estimate_r and se_r.", "data")
    by_bic = {
        likelihood: search(CANDIDATES, likelihood, criterion="bic") for likelihood in dict.fromkeys([method, "ml"])
    }
    with_scale = search(by_aic.location, scale_candidates=by_aic.location)
    models = {
        "unadjusted": explain(data, **common),
        "se_o": explain(data, location="se_o", **common),
        "selected": by_aic.best,
    }
    common["test"] = "wald"
    final = explain(data, location=with_scale.location, scale=with_scale.scale, method=method, **common)
    return Reanalysis(models, by_aic, by_bic, with_scale, final)


@dataclass(frozen=True, eq=False, repr=False)
class Heyard2025(Tabled):
    """The paper's tables and figures, under multiplicative and additive heterogeneity."""

    analyses: Mapping[str, Reanalysis]

    @property
    def title(self) -> str:
        return "Heyard and Held (2025), reproduced"

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        """The main table is tables 1 and 4 together."""
        multiplicative, additive = self.analyses.values()
        return {
            "results": partial(self._coefficients, lambda each: {**each.models, "location-scale": each.final}),
            "table-1": partial(self._coefficients, lambda each: each.models),
            "table-2": partial(multiplicative.with_scale.ranking, 10),
            "table-3": partial(additive.with_scale.ranking, 10),
            "table-4": partial(self._coefficients, lambda each: {"location-scale": each.final}),
            "table-bic": self._bic_winners,
        }

    def notes(self) -> list[str]:
        return self.analyses["additive"].by_aic.notes()

    def blocks(self) -> list[Block]:
        tables = {name: make() for name, make in self.table_makers().items()}
        plain = self.analyses["additive"].models["unadjusted"]
        lead = (
            f"The analyses of Heyard and Held (2025), doi:10.1371/journal.pone.0327799, on {len(plain.fit.y):,} pairs. "
            "As in the paper, additive models are ranked by REML and get Wald intervals, and φ is floored only after "
            "fitting. holdsup's defaults are ML, Hartung–Knapp and a constrained fit, and its p-values allow for the "
            "shrinkage that turning pairs gives."
        )
        first = zip(("1", "2"), (plain.plots()[name] for name in ("differences", "standardised")), strict=True)
        return [
            Paragraph(lead, "lead"),
            self._comparison(),
            *(replace(plot, name=f"figure-{n}", caption=f"Figure {n}. {plot.caption}") for n, plot in first),
            _estimates(tables["table-1"], "Table 1. Location models."),
            self._sizes("figure-3", "Figure 3. The best model of each size, by AIC.", lambda one: one.by_aic),
            _ticks(
                self.analyses["multiplicative"].with_scale, "Table 2. The best multiplicative location-scale models"
            ),
            _ticks(self.analyses["additive"].with_scale, "Table 3. The best additive location-scale models"),
            _estimates(tables["table-4"], "Table 4. The final location-scale models."),
            Heading("Appendix", 2),
            tabular(tables["table-bic"], "The location models that BIC chooses."),
            self._sizes(
                "figure-bic", "The best model of each size, by BIC.", lambda one: next(iter(one.by_bic.values()))
            ),
            self._pair("band", BAND, lambda one: one.models["se_o"]),
            self._pair("qq", "Standardised residuals of the final models.", lambda one: one.final),
            Heading("Where the paper's text differs from its numbers", 2),
            Bullets(DIFFERENCES),
            *(Paragraph(note, "note") for note in self.notes()),
        ]

    def _coefficients(self, models: Callable[[Reanalysis], Mapping[str, Explanation]]) -> Columns:
        return by_column(
            [
                {"heterogeneity": kind, "model": name, **dict(zip(table, row, strict=True))}
                for kind, analysis in self.analyses.items()
                for name, table in ((name, model.columns()) for name, model in models(analysis).items())
                for row in zip(*table.values(), strict=True)
            ]
        )

    def _bic_winners(self) -> Columns:
        return by_column(
            [
                {
                    "heterogeneity": kind,
                    "method": method,
                    "location": search.location,
                    "bic": float(search.scores.min()),
                }
                for kind, analysis in self.analyses.items()
                for method, search in analysis.by_bic.items()
            ]
        )

    def _comparison(self) -> Tabular:
        multiplicative, additive = self.analyses.values()
        plain = additive.models["unadjusted"]
        new, (mean, _, lower, upper, _) = plain.predict().columns(), (values[0] for values in plain.slopes)

        def left(analysis: Reanalysis, digits: int) -> str:
            return ", ".join(number(float(model.heterogeneity), digits) for model in analysis.models.values())

        def both(figure: Callable[[Reanalysis], str]) -> str:
            return "; ".join(map(figure, self.analyses.values()))

        rows = [
            ["Negative differences", "14.9%", percent(float(np.mean(plain.fit.y < 0)), 1)],
            ["Mean difference", "0.21 (0.16 to 0.26)", f"{number(mean, 2)} ({interval(lower, upper, 2)})"],
            [
                "Prediction interval",
                "-0.08 to 0.5",
                interval(new["prediction_lower"][0], new["prediction_upper"][0], 2),
            ],
            ["φ: unadjusted, se_o, selected", "2.004, 1.682, 1.212", left(multiplicative, 4)],
            ["τ²: unadjusted, se_o, selected", "0.021, 0.017, 0.012", left(additive, 2)],
            ["Slope of se_o under φ; τ²", "1.6; 1.11", both(lambda one: number(one.models["se_o"].slopes.estimate[1]))],
            ["Terms added under φ; τ²", "7; 2", both(lambda one: str(len(one.by_aic.best.location.terms) - 1))],
            ["Scale terms for φ", "language, citations", multiplicative.with_scale.scale],
            ["Scale terms for τ²", "original's standard error", additive.with_scale.scale],
        ]
        return Tabular(["Quantity", "The paper", "Here"], rows, "Figures from the paper's text.", 3)

    def _sizes(self, name: str, caption: str, search: Callable[[Reanalysis], Selection]) -> Plot:
        def draw(ax: "Axes") -> None:
            for column, (kind, analysis) in zip(panels(ax, 2, 2).T, self.analyses.items(), strict=True):
                draw_sizes(search(analysis), *column)
                column[0].set_title(f"{kind.capitalize()} ({search(analysis).model.method.upper()})")

        return Plot(name, caption, draw, (7.0, 5.2))

    def _pair(self, plot: str, caption: str, model: Callable[[Reanalysis], Explanation]) -> Plot:
        def draw(ax: "Axes") -> None:
            for panel, (kind, analysis) in zip(panels(ax, 1, 2, sharey=True)[0], self.analyses.items(), strict=True):
                model(analysis).plot(plot, panel)
                panel.set_title(kind.capitalize())
                if panel.get_legend():
                    panel.legend(loc="upper left")

        return Plot(f"figure-{plot}", caption, draw, (7.0, 3.6))


def _estimates(table: Columns, caption: str) -> Tabular:
    shown = {key: table[key] for key in ("heterogeneity", "model", "part", "term", "estimate")}
    return tabular(shown | {"95% CI": intervals(table["lower"], table["upper"])}, caption)


def _ticks(search: Selection, caption: str) -> Tabular:
    best = search.ranking(10)
    rows = [
        [part, term, *("x" if term in formula.split(" + ") else "–" for formula in best[part])]
        for part in ("location", "scale")
        for term in search.locations.names
    ]
    rows.append(["", "AIC", *(f"{aic:.1f}" for aic in best["aic"])])
    return Tabular(["part", "term", *map(str, best["rank"])], rows, f"{caption}, of {search.count:,}.", 2)
