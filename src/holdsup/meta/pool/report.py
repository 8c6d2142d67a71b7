"""A meta-analysis in words."""

import math
from typing import NamedTuple

import numpy as np

from holdsup.mentions import Option
from holdsup.meta.combined import Combined
from holdsup.meta.data.studies import Studies
from holdsup.meta.forest import ForestPart, capital, forest_plot, funnel_plot
from holdsup.meta.pool.analysis import PoolAnalysis
from holdsup.meta.wording import figures, sentences, stated
from holdsup.report import Block, Bullets, Paragraph, Tabular
from holdsup.report.blocks import MOST_ROWS
from holdsup.report.tabled import tabular
from holdsup.report.wording import counted, interval, intervals, number, p_is, percent
from holdsup.stats.meta.weighted import Floats

_FEW = 10  # studies; with fewer, a test of asymmetry says little
_QUICK_THREE_LEVEL_REFITS = 20


class _Check(NamedTuple):
    """A sentence, which stands beside the finding if it could reverse it."""

    text: str = ""
    could_reverse: bool = False


def blocks(result: PoolAnalysis) -> list[Block]:
    pooled = result.overall
    axis = capital(pooled.studies.measure_name)
    sections = [ForestPart(f"Pooled: {name}", subgroup) for name, subgroup in result.subgroups.items()]
    checks = [_prediction(pooled), _robustness(result), _asymmetry(result)]
    doubts = [_repeated_names(pooled.studies), *(check.text for check in checks if check.could_reverse)]
    findings = [_heterogeneity(pooled), *(check.text for check in checks if not check.could_reverse)]
    return [
        Paragraph(sentences(_finding(result), _subgroups(result), *doubts), "lead"),
        Bullets([finding for finding in findings if finding]),
        _fits(result),
        forest_plot([*sections, ForestPart("Pooled", pooled, not sections)], axis),
        _studies(pooled),
        funnel_plot(pooled, axis),
        *(Paragraph(note, "note") for note in notes(result) if note not in doubts),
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
    elif repeated := _repeated_names(studies):
        found.append(repeated)
    if studies.summaries is None and "control_id" in roles:
        controls = [name for name in studies.rows.labels("control_id") if name]
        if len(set(controls)) < len(controls):
            advice = f"To allow for its shared controls, give {Option('measure')}."
            found.append(f"The table's own estimates were used. {advice}")
    return found


def _repeated_names(studies: Studies) -> str:
    if studies.papers is not None or len(set(studies.rows.names)) == len(studies):
        return ""
    return (
        "Some study names repeat, but the rows were taken as independent. If they come from one paper, the interval "
        f"is too narrow: add {Option('cluster', studies.rows.table.name('study'))}."
    )


def _is_clear(pooled: Combined) -> bool:
    return pooled.p < 1 - pooled.inference.level


def _retold(studies: Studies, *values: float) -> Floats:
    """On the scale that a reader knows, such as the ratio for its logarithm."""
    return studies.kind.retold.convert(np.array(values)) if studies.kind.retold else np.array(values)


def _finding(result: PoolAnalysis) -> str:
    pooled, studies, kind = result.overall, result.overall.studies, result.overall.studies.kind
    source = counted(len(studies), "study", "studies")
    if pooled.is_clustered:
        source = f"{len(studies):,} effects from {counted(result.units, 'paper')}"
    estimate, lower, upper, no_effect = _retold(studies, pooled.estimate, pooled.lower, pooled.upper, 0.0)
    side = "not clearly different from" if not _is_clear(pooled) else "above" if pooled.estimate > 0 else "below"
    claim = f"the effect is {side} {no_effect:g}"
    # A ratio of negative means rises as the treated mean falls.
    if studies.summaries and kind.compares and not (kind.retold and studies.arms and studies.arms[1].mean.min() < 0):
        claim = f"the treated groups' {kind.compares} is {side} the controls'"
    name = kind.retold.name if kind.retold else kind.name
    name = f"difference in standard deviations ({name})" if kind.is_standardised else name
    found = figures(estimate, lower, upper, pooled.p, pooled.inference.coverage)
    return f"Over {source}, {claim}: the pooled {name} is {found}."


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


def _prediction(pooled: Combined) -> _Check:
    lower, upper = pooled.prediction()
    if math.isnan(lower):
        return _Check()
    ends = f"{interval(*_retold(pooled.studies, lower, upper))} ({pooled.inference.coverage} prediction interval)"
    if _is_clear(pooled) and lower < 0 < upper:
        return _Check(f"In a new study the true effect could still go either way, from {ends}.", True)
    return _Check(f"A new study's true effect should lie from {ends}.")


def _subgroups(result: PoolAnalysis) -> str:
    test = result.subgroup_test
    if test is None:
        return "There are too few subgroups or studies to test for a difference." if result.subgroups else ""
    verdict = "differ" if test.p < 1 - result.overall.inference.level else "do not clearly differ"
    return f"The subgroups {verdict}: {stated(test)}."


def _robustness(result: PoolAnalysis) -> _Check:
    pooled, nested = result.overall, result.overall.is_clustered
    if result.units < 3 or len(pooled.studies) > MOST_ROWS or (nested and result.units > _QUICK_THREE_LEVEL_REFITS):
        return _Check()
    estimates = _retold(pooled.studies, *(refit.estimate for _, refit in result.leave_one_out))
    unit, ends = "paper" if nested else "study", interval(estimates.min(), estimates.max())
    deciding = [name for name, refit in result.leave_one_out if _is_clear(refit) != _is_clear(pooled)]
    if not deciding:
        return _Check(f"Without any one {unit} the finding stands, and the estimate lies from {ends}.")
    which = deciding[0] if len(deciding) == 1 else f"{deciding[0]} or any one of {counted(len(deciding) - 1, 'other')}"
    outcome = "no longer clear" if _is_clear(pooled) else "clear"
    return _Check(f"Without {which}, the effect is {outcome}; leaving out one {unit} gives from {ends}.", True)


def _asymmetry(result: PoolAnalysis) -> _Check:
    if result.units < _FEW or not result.egger_tests:
        return _Check()
    name, line = list(result.egger_tests.items())[-1]
    test = f"({name} Egger test, {p_is(line.p[1])})"
    if not line.p[1] < 1 - result.overall.inference.level:
        return _Check(f"Small studies do not clearly differ from large ones {test}.")
    if line.estimate[1] * result.overall.estimate > 0:
        return _Check(
            f"Small studies show larger effects than large ones {test}, so this may be an overestimate.", True
        )
    return _Check(f"Small studies show smaller effects than large ones {test}.", True)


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
