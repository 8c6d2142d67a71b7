"""The opening of a meta-regression's report: the finding, and whatever could reverse it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.meta.data.observations import Observations
from holdsup.meta.explain.analysis import ExplainAnalysis
from holdsup.meta.wording import figures, stated
from holdsup.model.formula import Term, term_name
from holdsup.report.wording import counted, joined, number, p_is
from holdsup.stats.meta.models.diagnostics import influence
from holdsup.stats.meta.models.regression import Fit

_MOST_NAMED = 3
_WEIGHTLESS = 1e8
_NET_OF_TURNING = " This is net of the shrinkage that counting every original as positive gives by itself."


def subject(observations: Observations) -> str:
    if observations.are_pairs:
        return "shrinkage on replication"
    return "the effect" if observations.outcome == "estimate" else f"the effect ({observations.outcome})"


def finding(result: ExplainAnalysis) -> str:
    rows = counted(len(result.fit.y), *result.observations.unit)
    if result.location.terms:
        return f"Over {rows}, {_slopes(result)}"
    return f"Over {rows}, {_shrinkage(result) if result.observations.are_pairs else _mean(result)}"


def on_the_scale(result: ExplainAnalysis, tests: Sequence[Mapping[str, Any]]) -> str:
    """The last of the likelihood-ratio `tests` is that of all scale terms."""
    if not tests or np.isnan(p := tests[-1]["p"]):
        return ""
    verb = "depends" if p < 1 - result.inference.level else "does not clearly depend"
    return f"How much {result.observations.unit[1]} differ {verb} on {_named(result.scale.terms)} ({p_is(p)})."


def deciding_row(result: ExplainAnalysis) -> str:
    """Whether a clear finding survives the loss of its most influential row, at the same heterogeneity."""
    tested, alpha = result.tested, 1 - result.inference.level
    distances = influence(tested).cooks_distance
    if not _p(result, tested) < alpha or np.isnan(distances).any():
        return ""
    row, v = int(distances.argmax()), tested.v.copy()
    v[row] = _WEIGHTLESS * tested.total[row]
    p = _p(result, replace(tested, v=v))
    return "" if p < alpha else f"Without {result.observations.rows.names[row]} it is no longer clear ({p_is(p)})."


def doubts_about(observations: Observations, terms: Sequence[Term]) -> list[str]:
    doubts, original = observations.on_repeats(), observations.derived.get("estimate_o")
    if any(observations.covariates[one.column] is original for term in terms for one in term):
        doubts.append("The original's estimate is part of the shrinkage, so it predicts some even by chance.")
    return doubts


def _p(result: ExplainAnalysis, fitted: Fit) -> float:
    test = result.inference.test
    return fitted.moderator_test(test).p if result.location.terms else float(fitted.coefficients(test).p[0])


def _named(terms: Sequence[Term]) -> str:
    return joined([term_name(term) for term in terms], "or") if len(terms) <= _MOST_NAMED else f"the {len(terms)} terms"


def _figures(result: ExplainAnalysis, index: int, sign: float = 1.0) -> str:
    estimate, _, lower, upper, p = (float(values[index]) for values in result.excess)
    lower, upper = sorted((sign * lower, sign * upper))
    return figures(sign * estimate, lower, upper, p, result.inference.coverage)


def _mean(result: ExplainAnalysis) -> str:
    estimate, is_clear = result.excess.estimate[0], result.excess.p[0] < 1 - result.inference.level
    side = "not clearly different from" if not is_clear else "above" if estimate > 0 else "below"
    return f"the effect is {side} 0: the mean {result.observations.outcome} is {_figures(result, 0)}."


def _shrinkage(result: ExplainAnalysis) -> str:
    seen, excess = result.slopes.estimate[0], result.excess.estimate[0]
    is_clear = result.excess.p[0] < 1 - result.inference.level
    verdict = "shrink" if is_clear and excess > 0 else "grow" if is_clear and seen < 0 else "do not clearly shrink"
    opening = f"effects {verdict} on replication: {result.observations.outcome} is"
    if result.tested is result.fit:
        return f"{opening} {_figures(result, 0)} on average."
    return (
        f"{opening} {number(seen)} on average. Counting every original as positive gives {number(seen - excess)} even "
        f"if nothing shrinks, which leaves {_figures(result, 0)}."
    )


def _slopes(result: ExplainAnalysis) -> str:
    observations, joint, alpha = result.observations, result.moderator_test, 1 - result.inference.level
    beyond = "" if result.tested is result.fit else _NET_OF_TURNING
    contrasts, slopes = result.location.contrasts, result.excess.estimate[1:]

    def change(index: int) -> str:
        verb, sign = ("rises", 1) if slopes[index] > 0 else ("falls", -1)
        return f"{verb} by {_figures(result, index + 1, sign)} {contrasts[index]}"

    if not joint.p < alpha:
        detail = f"{stated(joint)}."
        if len(contrasts) == 1:
            detail = f"the change is {_figures(result, 1)} {contrasts[0]}.{beyond}"
        return f"{subject(observations)} does not clearly depend on {_named(result.location.terms)}: {detail}"
    clear = [index for index in range(len(contrasts)) if result.excess.p[index + 1] < alpha]
    if not 0 < len(clear) <= _MOST_NAMED:
        return f"{subject(observations)} depends on {_named(result.location.terms)}: {stated(joint)}."
    together = f" All terms together: {stated(joint)}." if len(slopes) > 1 else ""
    return f"{subject(observations)} {', and '.join(map(change, clear))}.{beyond}{together}"
