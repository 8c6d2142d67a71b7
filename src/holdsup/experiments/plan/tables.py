"""The tables behind a plan's verdict."""

import math
from collections.abc import Callable, Iterator

from holdsup.engine.tally import Estimate
from holdsup.experiments.analysis.designs import LABELS
from holdsup.experiments.plan import describe
from holdsup.experiments.simulation.evaluation import Evaluation, ScenarioRun
from holdsup.report import Block, Tabular
from holdsup.report.wording import ABSENT, number
from holdsup.stats.experiments.adjustments import NAMES


def plain(figure: Estimate) -> str:
    """A figure to the digit that its Monte Carlo error starts at, with that error."""
    if not figure.mcse > 0:
        return number(figure.value)
    decimals = -math.floor(math.log10(figure.mcse))
    if not -4 < decimals < 7:
        return f"{number(figure.value)} ± {number(figure.mcse, 1)}"
    return f"{figure.value:z.{max(decimals, 0)}f} ± {figure.mcse:.{max(decimals, 0)}f}"


def share(figure: Estimate) -> str:
    return ABSENT if math.isnan(figure.value) else f"{100 * figure.value:.1f}% ± {100 * figure.mcse:.1f}"


_ROWS: dict[str, tuple[str, Callable[[Estimate], str]]] = {
    "power": ("Power", share),
    "power_any": ("Any real effect wins", share),
    "best_winner_rate": ("Winner is a true best", share),
    "exaggeration": ("Exaggeration ratio", plain),
    "sign_error_rate": ("Wrong sign, if declared", share),
    "mse": ("Mean squared error", plain),
    "mse_vs_largest": ("… against the largest effect", plain),
    "median_abs_error": ("Median absolute error", plain),
    "bias": ("Bias", plain),
    "coverage": ("Interval covers the truth", share),
    "rejection_rate": ("Interval excludes 0", share),
    "ci_length": ("Interval length", plain),
}


def tables(evaluation: Evaluation) -> Iterator[Block]:
    experiment, settings = evaluation.experiment, evaluation.experiment.design
    for outcome in evaluation.runs:
        yield by_design(evaluation, outcome)
    if settings.adjust:
        yield by_adjustment(evaluation)
    if experiment.null.population.is_normal:
        for scenario in experiment.effects or [experiment.null]:
            has_effect = bool(experiment.effects or settings.effect)
            classical = experiment.classical(scenario, welch=experiment.analysis.welch)
            yield classical.table(experiment.wanted_power, settings.width, has_effect=has_effect)


def by_design(evaluation: Evaluation, outcome: ScenarioRun) -> Tabular:
    designs, is_null = evaluation.designs, outcome is evaluation.null
    rows = []
    if is_null:
        rows.append(["Animals", *(f"{evaluation.experiment.animals(design):,}" for design in designs)])
        rows.append(["Relative error", *(plain(evaluation.light(design).error) for design in designs)])
    for name, (label, show) in _ROWS.items():
        figures = [outcome.figure(design, name) for design in designs]
        if not all(math.isnan(figure.value) for figure in figures) and not (is_null and name == "mse_vs_largest"):
            rows.append([label, *map(show, figures)])
    if is_null:
        rows.append(["False effect declared", *(share(evaluation.null_rate(design)) for design in designs)])
    state = "no true effect" if is_null else describe.effect(evaluation.experiment, outcome.scenario)
    caption = f"With {state}: {outcome.reps:,} repetitions, ± Monte Carlo standard error."
    return Tabular(["", *(LABELS[design] for design in designs)], rows, caption)


def by_adjustment(evaluation: Evaluation) -> Tabular:
    header = ["Adjustment", "Null: rejects", "Null: mean p"]
    for outcome in evaluation.effects:
        header += [f"{outcome.scenario.effect:.3g}: power", f"{outcome.scenario.effect:.3g}: mean p"]
    rows = []
    for name in evaluation.experiment.analysis.adjustments:
        row = [NAMES[name]]
        for outcome in evaluation.runs:
            rate = f"rejection_rate_{name}" if outcome is evaluation.null else f"power_{name}"
            row += [share(outcome.figure("standard", rate)), plain(outcome.figure("standard", f"p_adjusted_{name}"))]
        rows.append(row)
    return Tabular(header, rows, "The standard design's winner under each adjustment, by true effect.")
