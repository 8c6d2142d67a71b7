"""Plots of one plan: its lights, and what its simulated experiments reported."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from holdsup.experiments.analysis.designs import DESIGNS, LABELS
from holdsup.experiments.simulation.evaluation import Evaluation, ScenarioRun
from holdsup.report import Plot
from holdsup.report.blocks import LIGHT_COLOURS
from holdsup.report.plots import BLACK, BLUE, GREY, ORANGE, SKY, VERMILION, panels
from holdsup.report.wording import number
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.stats.experiments.contrasts import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_INTERVALS_SHOWN = 200


class Panel(NamedTuple):
    """One design in one scenario. `against_largest` scores as Zocholl et al. do."""

    title: str
    evaluation: Evaluation
    outcome: ScenarioRun
    design: str
    against_largest: bool = False

    def winners(self) -> tuple[Floats, Floats, Floats, Floats]:
        """Estimate, lower and upper limit and truth, turned so that a true effect has the scenario's sign."""
        parts = [draws.winners[self.design] for draws in self.outcome.draws]
        contrast, estimate, _, _, lower, upper = map(np.concatenate, zip(*parts, strict=True))
        truths, sign = self.outcome.trial.scoring.truths, np.sign(self.outcome.scenario.effect)
        side = np.where(truths[contrast] * sign < 0, -1, 1)
        truth = np.full(len(side), sign * np.abs(truths).max()) if self.against_largest else side * truths[contrast]
        found = np.array([side * estimate, *np.sort([side * lower, side * upper], axis=0), truth])
        return tuple(found[:, np.isfinite(found).all(axis=0)])


Panels = Sequence[Sequence[Panel]]


def panels_of(evaluation: Evaluation, *, against_largest: bool = False) -> Panels:
    """Scenarios down and designs across."""
    return [
        [
            Panel(f"{LABELS[design]}\neffect {each.scenario.effect:.3g}", evaluation, each, design, against_largest)
            for design in evaluation.designs
        ]
        for each in evaluation.runs
    ]


def plan_plots(evaluation: Evaluation) -> list[Plot]:
    grid = panels_of(evaluation)
    return [lights_plot(evaluation), estimates_plot(grid), intervals_plot(grid), *_test_plots(evaluation)]


def lights_plot(evaluation: Evaluation) -> Plot:
    caption = "Each design's error when no group differs, against the limits for green and yellow."
    return Plot("lights", caption, partial(_draw_lights, evaluation), (7.0, 1.0 + 0.4 * len(evaluation.designs)))


def estimates_plot(grid: Panels, name: str = "estimates") -> Plot:
    caption = "The winner's estimate over simulated experiments. The dashed line is the largest true effect."
    return Plot(name, caption, partial(_draw_estimates, grid), _size(grid, 1.7))


def intervals_plot(grid: Panels, name: str = "intervals") -> Plot:
    caption = (
        f"The winner's interval in {_INTERVALS_SHOWN} evenly ranked experiments, sorted by lower limit. Dark ones, "
        "marked at the edge, miss the true effect."
    )
    return Plot(name, caption, partial(_draw_intervals, grid), _size(grid, 2.2))


def _size(grid: Panels, height: float) -> tuple[float, float]:
    return max(1.95 * len(grid[0]), 4.0), 0.4 + height * len(grid)


def _test_plots(evaluation: Evaluation) -> list[Plot]:
    rows, tests = 1 + len(evaluation.effects), len(evaluation.designs) + len(evaluation.experiment.analysis.adjustments)
    return [
        Plot(
            "p-values",
            "The winner's p-value. Without an effect, an honest one is spread evenly (dashed) or leans to 1.",
            partial(_draw_p_values, evaluation),
            (7.8, 0.4 + 1.7 * rows),
        ),
        Plot(
            "rejection-rates",
            "How often the winner's interval excludes 0 or its adjusted p is significant. The dashed line is α.",
            partial(_draw_rejections, evaluation),
            (min(4.5 + 1.5 * rows, 12), 1.0 + 0.27 * tests),
        ),
    ]


def _draw_lights(evaluation: Evaluation, ax: "Axes") -> None:
    lights = [evaluation.light(design) for design in evaluation.designs]
    errors = [light.error.value for light in lights]
    colours = [LIGHT_COLOURS[light.colour] for light in lights]
    ax.barh([LABELS[design] for design in evaluation.designs], errors, 0.62, color=colours, edgecolor=BLACK, lw=0.5)
    green, yellow = lights[0].green_limit.value, lights[0].yellow_limit.value
    for row, light in enumerate(lights):
        ax.text(max(light.error.value, green, yellow), row, f"  {light.error.value:.2f}  {light.word}", va="center")
    ax.axvline(green, color=BLACK, ls="--", lw=0.9, label=f"green up to {green:.2f}")
    if yellow > green:
        ax.axvline(yellow, color=BLACK, ls=":", lw=1.1, label=f"yellow up to {yellow:.2f}")
    ax.set(xlim=(0, 1.3 * max(*errors, green, yellow)), xlabel="Squared error, relative to one planned comparison")
    ax.invert_yaxis()
    ax.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)


def _draw_estimates(grid: Panels, ax: "Axes") -> None:
    estimates = [[panel.winners()[0] for panel in row] for row in grid]
    tail = 0.001 if grid[0][0].outcome.trial.population.has_mean else 0.05
    low, high = np.quantile(np.concatenate([e for row in estimates for e in row]), [tail, 1 - tail])
    edges = np.linspace(low, high, 61)
    axes = panels(ax, len(grid), len(grid[0]), sharex=True, sharey=True)
    for (row, column), cell in np.ndenumerate(axes):
        panel, values = grid[row][column], estimates[row][column]
        cell.stairs(np.histogram(values, edges)[0] / len(values) / np.diff(edges), edges, fill=True, color=SKY)
        largest = np.sign(panel.outcome.scenario.effect) * np.abs(panel.outcome.trial.scoring.truths).max()
        cell.axvline(largest, color=BLACK, ls="--", lw=0.9)
        cell.set(title=panel.title, xlabel="Estimate", ylabel="Density")
        cell.label_outer()


def _draw_intervals(grid: Panels, ax: "Axes") -> None:
    axes = panels(ax, len(grid), len(grid[0]), sharex=True, sharey=True)
    ends = []
    for (row, column), cell in np.ndenumerate(axes):
        panel = grid[row][column]
        _, lower, upper, truth = panel.winners()
        ranks = (np.arange(_INTERVALS_SHOWN) + 0.5) / _INTERVALS_SHOWN
        shown = np.argsort(lower)[(ranks * len(lower)).astype(int)]
        lower, upper, truth = lower[shown], upper[shown], truth[shown]
        misses = (lower > truth) | (upper < truth)
        cell.hlines(100 * ranks, lower, upper, colors=np.where(misses, VERMILION, "#b5d9ee").tolist(), lw=0.6)
        edge = cell.get_yaxis_transform()
        cell.plot(np.ones(misses.sum()), 100 * ranks[misses], "_", color=BLACK, ms=7, mew=0.6, transform=edge)
        for value in np.unique(truth.round(12)):
            cell.axvline(value, color=BLACK, ls="--", lw=0.9)
        coverage = panel.outcome.figure(panel.design, "coverage_vs_largest" if panel.against_largest else "coverage")
        length = panel.outcome.figure(panel.design, "ci_length")
        cell.set_title(f"{panel.title}\ncovers {coverage.value:.0%}, length {number(length.value)}", fontsize=8.5)
        cell.set(xlabel="Interval", ylabel="Experiments (%)", ylim=(0, 100))
        cell.label_outer()
        ends += [lower, upper]
    tail = 0.001 if grid[0][0].outcome.trial.population.has_mean else 0.05
    low, high = np.quantile(ends, [tail, 1 - tail])
    axes[0, 0].set_xlim(low - 0.05 * (high - low), high + 0.1 * (high - low))


def _draw_p_values(evaluation: Evaluation, ax: "Axes") -> None:
    adjustment = evaluation.experiment.analysis.adjustments[0]
    titles = {design: LABELS[design] for design in evaluation.designs if not DESIGNS[design].is_bayesian}
    titles = {"standard": "Standard", adjustment: f"Standard, {evaluation.experiment.analysis.label}"} | titles
    outcomes = evaluation.runs
    axes = panels(ax, len(outcomes), len(titles), sharex=True, sharey=True)
    for outcome, row in zip(outcomes, axes, strict=True):
        for (key, title), cell in zip(titles.items(), row, strict=True):
            tests = (d.winners[key].test if key in d.winners else d.adjusted[key] for d in outcome.draws)
            p = np.concatenate([test.p for test in tests])
            counts, edges = np.histogram(p, 20, (0, 1))
            cell.stairs(100 * counts / len(p), edges, fill=True, color=SKY)
            cell.axhline(5, color=BLACK, ls="--", lw=0.9)
            cell.set(title=f"{title}\neffect {outcome.scenario.effect:.3g}", xlabel="p", ylabel="Experiments (%)")
            cell.label_outer()


def _draw_rejections(evaluation: Evaluation, ax: "Axes") -> None:
    tests = {LABELS[design]: (design, "rejection_rate") for design in evaluation.designs}
    adjustments = [name for name in evaluation.experiment.analysis.adjustments if name != "none"]
    tests |= {f"Standard, {NAMES[name]}": ("standard", f"rejection_rate_{name}") for name in adjustments}
    outcomes = evaluation.runs
    axes = panels(ax, 1, len(outcomes), sharey=True)[0]
    for outcome, cell in zip(outcomes, axes, strict=True):
        rates = [100 * outcome.figure(*test).value for test in tests.values()]
        bars = cell.barh(list(tests), rates, 0.65, color=ORANGE if outcome is evaluation.null else BLUE)
        cell.bar_label(bars, fmt="%.1f", padding=5, fontsize=8)
        cell.axvline(100 * evaluation.experiment.design.alpha, color=GREY, ls="--", lw=0.9)
        cell.set(title=f"Effect {outcome.scenario.effect:.3g}", xlabel="Experiments (%)", xlim=(0, 122))
        cell.set_xticks([0, 50, 100])
    axes[0].invert_yaxis()
