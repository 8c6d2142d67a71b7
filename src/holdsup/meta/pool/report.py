"""A meta-analysis in words."""

import math

import numpy as np

from holdsup.mentions import Option
from holdsup.meta.combined import Combined
from holdsup.meta.forest import ForestPart, capital, forest_plot, funnel_plot
from holdsup.meta.pool.analysis import PoolAnalysis
from holdsup.meta.wording import stated
from holdsup.report import Block, Bullets, Paragraph, Tabular
from holdsup.report.blocks import MOST_ROWS
from holdsup.report.tabled import tabular
from holdsup.report.wording import counted, interval, intervals, number, p_is, percent

_FEW = 10  # studies; with fewer, a test of asymmetry says little
_QUICK_THREE_LEVEL_REFITS = 20


def blocks(result: PoolAnalysis) -> list[Block]:
    pooled = result.overall
    axis = capital(pooled.studies.measure_name)
    sections = [ForestPart(f"Pooled: {name}", subgroup) for name, subgroup in result.subgroups.items()]
    findings = [
        _heterogeneity(pooled),
        _prediction(result),
        _subgroups(result),
        _robustness(result),
        _asymmetry(result),
    ]
    return [
        Paragraph(_finding(result), "lead"),
        Bullets([finding for finding in findings if finding]),
        _fits(result),
        forest_plot([*sections, ForestPart("Pooled", pooled, not sections)], axis, hts=result.hts),
        _studies(pooled),
        funnel_plot(pooled, axis),
        *(Paragraph(note, "note") for note in notes(result)),
    ]


def notes(result: PoolAnalysis) -> list[str]:
    studies, clustered = result.overall.studies, result.overall.is_clustered
    found = studies.notes()
    roles = studies.rows.table.roles
    if len(studies) == 1:
        found.append("With one study there is nothing to pool: the interval is its own, and τ² is unknown.")
    elif clustered and result.units == 1:
        found.append("All effects come from one paper, so the variance between papers is unknown and is not included.")
    elif studies.papers is not None and not clustered:
        found.append("Every paper has one effect, so only the sum of the two variances is known: it is τ².")
    elif studies.papers is None and len(set(studies.rows.names)) < len(studies):
        found.append(
            "Some study names repeat, but the rows were taken as independent. If they come from one paper, add "
            f"{Option('cluster', studies.rows.table.name('study'))}."
        )
    if studies.summaries is None and "control_id" in roles:
        controls = [name for name in studies.rows.labels("control_id") if name]
        if len(set(controls)) < len(controls):
            advice = f"To allow for its shared controls, give {Option('measure')}."
            found.append(f"The table's own estimates were used. {advice}")
    return found


def _finding(result: PoolAnalysis) -> str:
    pooled, studies = result.overall, result.overall.studies
    source = counted(len(studies), "study", "studies")
    if pooled.is_clustered:
        source = f"{len(studies):,} effects from {counted(result.units, 'paper')}"
    side = "above 0" if pooled.lower > 0 else "below 0" if pooled.upper < 0 else "compatible with 0"
    ends = np.array([pooled.estimate, pooled.lower, pooled.upper])
    text = (
        f"Over {source}, the pooled {studies.measure_name} is {side}: {number(ends[0])} "
        f"({pooled.inference.coverage} CI {interval(*ends[1:])}, {p_is(pooled.p)})."
    )
    if retold := studies.kind.retold:
        ends = retold.convert(ends)
        text += f" The {retold.name} is {number(ends[0])} ({interval(*ends[1:])})."
    return text


def _heterogeneity(pooled: Combined) -> str:
    if len(pooled.studies) == 1:
        return ""
    parts, spread = pooled.model.components, f"τ² = {number(pooled.tau2)}"
    if parts and pooled.model.units > 1:
        spread += f" ({number(parts['between'])} between papers and {number(parts['within'])} within)"
    elif pooled.inference.method == "ee":
        spread = "τ² is assumed to be 0"
    elif not math.isnan(pooled.tau2_interval[0]):
        spread += f" (Q-profile interval {interval(*pooled.tau2_interval)})"
    return f"Heterogeneity: {spread}; I² = {percent(pooled.i2 / 100)}; {stated(pooled.q_test, 'Q')}."


def _prediction(result: PoolAnalysis) -> str:
    lower, upper = result.overall.prediction(hts=result.hts)
    if math.isnan(lower):
        return ""
    coverage = result.overall.inference.coverage
    return f"A new study's true effect should lie from {interval(lower, upper)} ({coverage} prediction interval)."


def _subgroups(result: PoolAnalysis) -> str:
    test = result.subgroup_test
    if test is None:
        return "There are too few subgroups or studies to test for a difference." if result.subgroups else ""
    verdict = "differ" if test.p < 1 - result.overall.inference.level else "do not clearly differ"
    return f"The subgroups {verdict}: {stated(test)}, with one τ² for all."


def _robustness(result: PoolAnalysis) -> str:
    pooled, nested = result.overall, result.overall.is_clustered
    if result.units < 3 or len(pooled.studies) > MOST_ROWS or (nested and result.units > _QUICK_THREE_LEVEL_REFITS):
        return ""
    estimates = [refit.estimate for _, refit in result.leave_one_out]
    alpha = 1 - pooled.inference.level
    changed = sum((refit.p < alpha) != (pooled.p < alpha) for _, refit in result.leave_one_out)
    verdict = f"{changed} of the {len(estimates)} refits change" if changed else "no refit changes"
    return (
        f"Without any one {'paper' if nested else 'study'} the estimate lies from "
        f"{interval(min(estimates), max(estimates))}; {verdict} whether the interval holds 0."
    )


def _asymmetry(result: PoolAnalysis) -> str:
    if result.units < _FEW or not result.egger_tests:
        return ""
    name, line = next(iter(result.egger_tests.items()))
    verdict = "differ" if line.p[1] < 1 - result.overall.inference.level else "do not clearly differ"
    return f"Small studies {verdict} from large ones ({name} Egger test, {p_is(line.p[1])})."


def _fits(result: PoolAnalysis) -> Tabular:
    fits, inference = result.fit_table(), result.overall.inference
    shown = {key: fits[key] for key in ("fit", "studies", "estimate", "se")}
    shown |= {f"{inference.coverage} CI": intervals(fits["lower"], fits["upper"]), "p": fits["p"], "τ²": fits["tau2"]}
    model = result.overall.model.title
    named = inference if len(result.overall.studies) > 1 else inference._replace(test="wald")
    return tabular(shown | {"I²": [percent(i2 / 100) for i2 in fits["i2"]]}, f"{model}: {named}.")


def _studies(pooled: Combined) -> Tabular:
    rows = (
        [name, number(estimate), number(se), interval(lower, upper), percent(weight, 1)]
        for name, estimate, se, lower, upper, _, weight in zip(
            pooled.studies.rows.names, *pooled.singles, pooled.weights, strict=True
        )
    )
    header = ["study", pooled.studies.measure_name, "se", f"{pooled.inference.coverage} CI", "weight"]
    if len(pooled.studies) <= MOST_ROWS:
        return Tabular(header, list(rows))
    caption = f"The first 20 of {len(pooled.studies):,} studies; the table 'effects' holds them all."
    return Tabular(header, [next(rows) for _ in range(20)], caption)
