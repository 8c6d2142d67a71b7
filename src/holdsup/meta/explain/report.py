"""A meta-regression in words."""

import numpy as np

from holdsup.meta.explain.analysis import ExplainAnalysis
from holdsup.meta.explain.finding import deciding_row, doubts_about, finding, on_the_scale
from holdsup.meta.explain.plots import band_plots, ordered_plot, qq_plot, standardised_plot
from holdsup.meta.wording import sentences, stated
from holdsup.report import Block, Bullets, Paragraph, Tabular
from holdsup.report.tabled import by_column, tabular
from holdsup.report.wording import counted, interval, intervals, number, percent
from holdsup.stats.meta.models.diagnostics import influence

_QUICK_WORK = 10**7
_ROWS_PER_SCALE_COEFFICIENT = 15


def blocks(result: ExplainAnalysis) -> list[Block]:
    findings = [_heterogeneity(result), _prediction(result), _disagreement(result), _influence(result)]
    is_quick = 0 < len(result.scale.terms) * result.work <= _QUICK_WORK
    scale_tests = result.likelihood_ratios(result.scale) if is_quick else []
    doubts = doubts_about(result.observations, result.location.terms)
    lead = sentences(finding(result), on_the_scale(result, scale_tests), deciding_row(result), *doubts)
    report: list[Block] = [Paragraph(lead, "lead"), Bullets([text for text in findings if text])]
    report.append(coefficient_table(result))
    if scale_tests:
        report.append(tabular(by_column(scale_tests), "Likelihood-ratio tests."))
    bands = band_plots(result)
    report += [*bands[:1], ordered_plot(result)]
    if result.observations.are_pairs:
        report.append(standardised_plot(result))
    return [
        *report,
        *bands[1:],
        qq_plot(result),
        *(Paragraph(note, "note") for note in notes(result) if note not in doubts),
    ]


def notes(result: ExplainAnalysis) -> list[str]:
    return [*boundary_notes(result), *size_notes(result), *result.observations.notes()]


def symbol(additive: bool) -> str:
    return "τ²" if additive else "φ"


def coefficient_table(result: ExplainAnalysis) -> Tabular:
    table, fitted = result.coefficient_table(), result.fit
    shown = {key: table[key] for key in ("part", "term", "estimate", "se")}
    shown |= {f"{result.inference.coverage} CI": intervals(table["lower"], table["upper"])}
    shown |= {key: table[key] for key in ("turning", "p") if key in table}
    kind = "Additive" if fitted.model.additive else "Multiplicative"
    caption = f"{kind} heterogeneity; {result.inference}; AIC {result.aic:.2f}."
    if "turning" in table:
        caption += " Turning is what turning the pairs gives by itself, and p tests the estimate against that."
    if fitted.scale:
        caption += f" Scale coefficients are for ln {symbol(fitted.model.additive)}."
    elif fitted.variance_parameters:
        caption += f" {symbol(fitted.model.additive)} has a Q-profile interval and Cochran's test."
    return tabular(shown, caption)


def boundary_notes(result: ExplainAnalysis) -> list[str]:
    fitted = result.fit
    if not fitted.model.additive and not fitted.model.floor and (below := np.sum(fitted.total < fitted.v)):
        return [f"φ was fitted freely and is shown as 1 in the {counted(int(below), 'row')} where it fell below that."]
    if not result.boundary:
        return []
    if fitted.scale is None:
        edge = "τ² is 0" if fitted.model.additive else "φ is 1"
        return [f"The fit is at the boundary: {edge}, which may only mean that the rows are too few to show more."]
    if fitted.model.additive:
        zeros = counted(int(np.sum(result.heterogeneity == 0)), "row")
        return [
            f"The fit is at the boundary: τ² goes to 0 in {zeros}, so the scale coefficients are infinite and "
            "have no intervals."
        ]
    floored = counted(int(np.sum(np.asarray(result.heterogeneity) < 1 + 1e-7)), "row")
    return [f"The fit is at the boundary: φ is held at 1 in {floored}, so the scale coefficients have no intervals."]


def size_notes(result: ExplainAnalysis) -> list[str]:
    fitted = result.fit
    is_few = fitted.scale and fitted.df < _ROWS_PER_SCALE_COEFFICIENT * fitted.variance_parameters
    if is_few and result.inference.test != "kenward-roger":
        return ["With so few rows for the scale terms, this test's intervals for the location are too narrow."]
    return []


def _heterogeneity(result: ExplainAnalysis) -> str:
    fitted, name = result.fit, symbol(result.fit.model.additive)
    if fitted.scale:
        values = result.heterogeneity
        return f"Heterogeneity: {name} runs from {interval(np.min(values), np.max(values))} over the rows."
    value, i2 = number(float(result.heterogeneity)), percent(fitted.i2() / 100)
    text = f"{name} = {value}; I² = {i2}; {stated(fitted.q_test, 'Q')}."
    if not result.location.terms:
        return f"Heterogeneity: {text}"
    if (share := fitted.explained) >= 0:
        text += f" The terms explain {percent(share / 100)} of the total."
    return f"Heterogeneity left: {text}"


def _prediction(result: ExplainAnalysis) -> str:
    if result.location.terms or result.scale.terms or not result.fit.model.additive or result.inference.method == "ee":
        return ""
    new = result.predicted({}, np.ones(1))
    ends = interval(new["prediction_lower"][0], new["prediction_upper"][0])
    subject = "pair's true difference" if result.observations.are_pairs else "study's true effect"
    return f"A new {subject} should lie from {ends} ({result.inference.coverage} prediction interval)."


def _disagreement(result: ExplainAnalysis) -> str:
    if not result.observations.are_pairs:
        return ""
    alpha, y = 1 - result.inference.level, result.fit.y
    return (
        f"The original is the larger in {percent(float(np.mean(y > 0)))} of pairs, and in "
        f"{np.sum(result.singles.p < alpha):,} the two differ at p < {alpha:.3g} (Q-test). "
        f"Over all pairs, {stated(result.overall_test)}."
    )


def _influence(result: ExplainAnalysis) -> str:
    rows = influence(result.fit)
    names, exact = result.observations.rows.names, np.isnan(rows.cooks_distance)
    if exact.any():
        return f"{names[int(exact.argmax())]} alone decides a coefficient, as the only row of its kind."
    row = int(rows.cooks_distance.argmax())
    return (
        f"The most influential {result.observations.unit[0]} is {names[row]} (Cook's distance "
        f"{number(rows.cooks_distance[row], 2)}, standardised residual {number(rows.standardised[row], 2)})."
    )
