"""The tidy table of a plan: one row per scenario and design."""

from collections.abc import Iterator
from typing import Any

from holdsup.engine.tally import UNDEFINED
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.simulation.evaluation import Evaluation, ScenarioRun
from holdsup.experiments.simulation.verdict import verdict_on

_FIGURES = (
    "mse", "mse_vs_largest", "bias", "coverage", "coverage_vs_largest", "ci_length", "rejection_rate",
    "best_winner_rate", "power", "power_any", "exaggeration", "sign_error_rate",
)  # fmt: skip


def plan_rows(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    for outcome in evaluation.runs:
        for design in evaluation.designs:
            yield _row(evaluation, outcome, design)


def _row(evaluation: Evaluation, outcome: ScenarioRun, design: str) -> dict[str, Any]:
    experiment, settings = evaluation.experiment, evaluation.experiment.design
    population, is_standard = outcome.scenario.population, not DESIGNS[design].is_staged
    light = evaluation.light(design) if outcome is evaluation.null else None
    verdict = verdict_on(evaluation, design, outcome)
    is_judged = verdict.judges_size and (outcome is evaluation.planned or not light)

    figures = {"relative_mse": light.error if light else UNDEFINED}
    names = _FIGURES if population.has_mean else (*_FIGURES, "median_abs_error")
    figures |= {name: outcome.figure(design, name) for name in names}
    figures["null_rate"] = evaluation.null_rate(design)
    if is_standard and population.has_clusters:
        figures["null_rate_ignoring_clusters"] = evaluation.null.figure(design, "rate_ignoring_clusters")
    for adjustment in experiment.analysis.adjustments if is_standard else ():
        for name in ("rejection_rate", "power", "p_adjusted"):
            figure = outcome.figure(design, f"{name}_{adjustment}")
            figures[f"{name}_{adjustment.replace('-', '_')}"] = UNDEFINED if light and name == "power" else figure

    row: dict[str, Any] = {
        "groups": len(experiment.n),
        "n": int(experiment.n.min()),
        "scenario": outcome.scenario.name,
        "effect": outcome.scenario.effect,
        "design": design,
        "n1": int((experiment.n if is_standard else experiment.stages.n1).min()),
        "n2": 0 if is_standard else experiment.stages.costliest[1],
        "animals": experiment.animals(design),
        "animals_with_reserve": experiment.animals(design, settings.dropout),
        "verdict": verdict.colour if is_judged else None,
        "light": light and light.colour,
        "borderline": light and light.is_borderline,
    }
    for name, (value, mcse) in figures.items():
        row |= {name: value, f"{name}_mcse": mcse}
    if light:
        row |= {"green_limit": light.green_limit.value, "yellow_limit": light.yellow_limit.value}
        row["reference_n"] = int(experiment.reference_n.min())
    if DESIGNS[design].declared_by == "calibrated t":
        row["critical_t"] = evaluation.pool_critical.value
    if is_standard and population.is_normal:
        classical = experiment.classical(outcome.scenario, welch=experiment.analysis.welch)
        for suffix, adjusted in (("", False), ("_adjusted", True)):
            sizes = classical.figures(experiment.wanted_power, settings.width, adjusted=adjusted)
            row |= {name + suffix: value for name, value in sizes.items()}
    return row | {"reps": outcome.reps, "failed": outcome.failed(design), "seed": settings.seed}
