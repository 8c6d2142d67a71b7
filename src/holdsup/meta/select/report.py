"""A model search in words and plots."""

from typing import TYPE_CHECKING

import numpy as np

from holdsup.mentions import Option
from holdsup.meta.explain.finding import doubts_about, subject
from holdsup.meta.explain.report import boundary_notes, coefficient_table, symbol
from holdsup.meta.forest import capital
from holdsup.meta.select.analysis import SelectAnalysis
from holdsup.meta.wording import sentences
from holdsup.report import Block, Columns, Paragraph, Plot, Tabular
from holdsup.report.plots import BLUE, VERMILION, panels, short
from holdsup.report.tabled import tabular
from holdsup.report.wording import counted, p_is, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SHOWN = 10


def blocks(result: SelectAnalysis) -> list[Block]:
    weights = "Akaike weights" if result.criterion in ("aic", "aicc") else "weights"
    doubts = doubts_about(result.observations, result.locations.terms)
    return [
        Paragraph(sentences(_finding(result), *doubts), "lead"),
        _models(result, result.ranking(_SHOWN), ["rank"], "The best models."),
        tabular(result.importance(), f"Importance: the summed {weights} of the models that hold a term."),
        size_plot(result),
        _models(result, result.by_size, ["terms", result.best.parameter], "The best model of each size."),
        _importance_plot(result),
        Paragraph("The best model, refitted. Its p-values do not allow for the search:"),
        coefficient_table(result.best),
        *(Paragraph(note, "note") for note in [*boundary_notes(result.best), *notes(result)] if note not in doubts),
    ]


def notes(result: SelectAnalysis) -> list[str]:
    found = ["Intervals after selection are too narrow, and p-values too small: the same data chose the terms."]
    if result.model.method == "reml" and result.locations.free and result.criterion != "loo":
        found.append("A ranking of locations by REML changes with the outcome's units; one by ML does not.")
    if unbounded := int(np.isinf(result.scores).sum()):
        found.append(f"Left out {counted(unbounded, 'model')} whose likelihood has no maximum without the floor on φ.")
    if result.count > result.keep:
        found.append(f"The table of models lists the best {result.keep:,}; {Option('keep')} changes that.")
    return [*found, *result.observations.notes()]


def _finding(result: SelectAnalysis) -> str:
    observations, best = result.observations, result.best
    asked = [subject(observations)] if result.locations.free else []
    asked += ["the heterogeneity"] if result.scales.free else []
    count = len(result.locations.free) + len(result.scales.free)
    is_clear = result.p < 1 - result.inference.level
    if count > 1:
        claim = (
            f"at least one of the {count} candidates is" if is_clear else f"none of the {count} candidates is clearly"
        )
    else:
        claim = "the candidate is" if is_clear else "the candidate is not clearly"
    rows = counted(len(result.search.y), *observations.unit)
    text = f"Over {rows}, {claim} related to {' or '.join(asked)} ({p_is(result.p)} for the whole search)."
    parts = [f"has {result.location}" if result.location else "has no terms"]
    if result.scales.terms:
        parts.append(f"heterogeneity that depends on {result.scale}" if result.scale else "constant heterogeneity")
    has_candidates = len(best.location.terms) + len(best.scale.terms) > len(
        result.locations.fixed + result.scales.fixed
    )
    doubt = ", but chance alone could have picked it" if has_candidates and not is_clear else ""
    rivals = int(np.sum(result.scores <= result.scores.min() + 2)) - 1
    close = f"{counted(rivals, 'other')} {'fits' if rivals == 1 else 'fit'}" if rivals else "no other fits"
    return (
        f"{text} The best of {counted(result.count, 'model')} by {result.criterion_name} "
        f"({result.model.method.upper()}) {' and '.join(parts)}{doubt}. It carries "
        f"{percent(result.weights.max(), 1)} of the weight, and {close} about as well (within 2 points)."
    )


def _models(result: SelectAnalysis, table: Columns, first: list[str], caption: str) -> Tabular:
    """Long formulas come last, so that the figures stay side by side."""
    shown = {key: table[key] for key in (*first, result.criterion, "delta", "weight")}
    parts = [name for name, part in (("location", result.locations), ("scale", result.scales)) if part.free]
    figures = tabular(shown, caption)
    formulas = zip(*([formula or "(none)" for formula in table[part]] for part in parts), strict=True)
    rows = [[*row, *names] for row, names in zip(figures.rows, formulas, strict=True)]
    return Tabular([*figures.header, *parts], rows, caption, len(shown) + len(parts))


def size_plot(result: SelectAnalysis) -> Plot:
    def draw(ax: "Axes") -> None:
        draw_sizes(result, *panels(ax, 1, 2)[0])

    caption = f"The {result.criterion_name} and the heterogeneity left in the best model of each size."
    return Plot("sizes", caption, draw, (7.0, 3.0))


def draw_sizes(result: SelectAnalysis, first: "Axes", second: "Axes") -> None:
    table = result.by_size
    best = int(np.argmin(table[result.criterion]))
    left = f"{'Mean residual' if result.scales.terms else 'Residual'} {symbol(result.model.additive)}"
    for ax, key, label in (
        (first, result.criterion, capital(result.criterion_name)),
        (second, result.best.parameter, left),
    ):
        ax.plot(table["terms"], table[key], "o-", color=BLUE, markersize=4, linewidth=1)
        ax.plot(table["terms"][best], table[key][best], "D", color=VERMILION, markersize=8, label="Best model")
        ax.set(xlabel="Number of terms", ylabel=label)
        ax.locator_params(axis="x", integer=True)
    first.legend()


def _importance_plot(result: SelectAnalysis) -> Plot:
    table = result.importance()
    names = [short(term) for term in table["term"]]
    if len(set(table["part"])) > 1:
        names = [f"{name} ({part})" for name, part in zip(names, table["part"], strict=True)]

    def draw(ax: "Axes") -> None:
        ax.barh(range(len(names)), table["importance"], color=BLUE, height=0.6)
        ax.set_yticks(range(len(names)), names)
        ax.set(xlim=(0, 1), ylim=(len(names) - 0.5, -0.5), xlabel="Summed weight of the models that hold the term")

    return Plot("importance", "Each candidate's importance.", draw, (7.0, 1.0 + 0.22 * len(names)))
