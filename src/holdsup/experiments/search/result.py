"""The result of searching for the fewest animals."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from holdsup.errors import InputError
from holdsup.experiments.analysis.designs import DESIGNS, LABELS
from holdsup.experiments.plan import describe, finding
from holdsup.experiments.plan.justification import facts, how_to_repeat, justification
from holdsup.experiments.search.frontier import RIVAL_RATIO, Candidate, Goal
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.verdict import verdict_on
from holdsup.experiments.spec.experiment import Experiment
from holdsup.mentions import Command
from holdsup.report import Block, Columns, Heading, Paragraph, Plot, Result, Tabular
from holdsup.report.blocks import LIGHT_COLOURS
from holdsup.report.plots import BLACK, GREY, MARKERS
from holdsup.report.text import to_text
from holdsup.report.wording import counted, joined, number, percent
from holdsup.tables.settings import to_toml

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_FIGURES = ("power", "ci_length", "coverage", "bias")
_COLUMNS = (
    "design", "n1", "n2", "weight", "animals", "animals_with_reserve", "light", "relative_mse", "null_rate",
    *_FIGURES, "power_mcse", "confirmed", "reference_n", "reps", "seed", "verdict", "power_any",
)  # fmt: skip
_FILL = {"green": "full", "yellow": "bottom", "red": "none"}


@dataclass(frozen=True, eq=False, repr=False)
class SearchResult(Result):
    """`baseline` is the smallest standard design that reaches the goal, whatever its light."""

    experiment: Experiment
    goal: Goal
    tried: Sequence[Candidate] = ()
    best: Candidate | None = None
    baseline: Candidate | None = None
    sensitivity: Mapping[str, Evaluation] = field(default_factory=dict)
    obstacle: str | None = None

    @property
    def title(self) -> str:
        return self.experiment.design.title or f"The fewest animals for {len(self.experiment.n)} groups"

    @property
    def candidates(self) -> list[Candidate]:
        """Those that will do: the confirmed one, then the others from the cheapest."""
        passing = [each for each in self.tried if each.will_do] if self.best else []
        return sorted(passing, key=lambda each: (each is not self.best, each.animals))

    def design_file(self) -> str:
        """The text of a design file for the best design, for `plan`."""
        if self.best is None:
            raise InputError(f"There is no design to save: {self.obstacle}.")
        return to_toml(self.best.evaluation.experiment.design.keys())

    def columns(self) -> Columns:
        rows = [self._row(candidate) for candidate in self.candidates]
        return {name: [row[name] for row in rows] for name in _COLUMNS}

    def notes(self) -> list[str]:
        return [self._unreachable()] if self.best is None else describe.changed_limits(self.experiment)

    def summary(self) -> str:
        return to_text(self.finding())

    def blocks(self) -> list[Block]:
        if self.best is None:
            return self.finding()
        evaluation = self.best.evaluation
        return [
            *self.finding(),
            Heading("Sample-size justification"),
            facts(evaluation.experiment),
            *justification(evaluation),
            *how_to_repeat(evaluation.experiment.design.keys(), self.experiment.design.seed),
        ]

    def finding(self) -> list[Block]:
        """The best design, its rivals, its sensitivity and the plot of all that were tried."""
        caption = "Every design that was tried, by verdict. Full markers are green, half-full yellow and open red."
        plots = [Plot("animals", caption, self._draw, (7.0, 4.4))] if self.tried else []
        if self.best is None:
            return [Paragraph(self._unreachable(), "lead"), *plots]
        best = self.best
        cheapest = {each.sizes.design: each for each in reversed(self.candidates)}
        rivals = [(self._label(each), each.evaluation) for each in sorted(cheapest.values(), key=self.candidates.index)]
        if self.baseline is not None and not self.baseline.will_do:
            rivals.append(("Standard, for comparison", self.baseline.evaluation))
        changed = [("As planned", best.evaluation), *self.sensitivity.items()]
        guards = (
            f"The winner's error is judged against {describe.yardstick(self.experiment)}, as in {Command('plan')}. "
            f"A design must also keep false effects at {self.goal.alpha:g} and cover the "
            f"truth in {percent(self.goal.coverage)} of experiments, and clear each target by two Monte Carlo errors. "
            f"{counted(len(self.tried), 'design')} were tried on common random numbers, and the best was confirmed on "
            f"{best.outcome.reps:,} fresh repetitions. Seed {self.experiment.design.seed}."
        )
        return [
            Paragraph(f"{self._lead(best)} {self._saving(best)}".strip(), "lead"),
            *map(Paragraph, self.notes()),
            Paragraph(self._instructions(best)),
            self._table(
                rivals, f"The smallest of each design that will do, if within {percent(RIVAL_RATIO - 1)} of the best."
            ),
            self._table(changed, "The chosen sizes, if the assumptions are off or the analysis differs."),
            Paragraph(guards, "note"),
            *plots,
        ]

    def _row(self, candidate: Candidate) -> dict[str, Any]:
        evaluation, design = candidate.evaluation, candidate.sizes.design
        settings = evaluation.experiment.design
        return {
            **candidate.sizes._asdict(),
            "weight": candidate.sizes.weight if DESIGNS[design].is_bayesian else math.nan,
            "animals": candidate.animals,
            "animals_with_reserve": evaluation.experiment.animals(design, settings.dropout),
            "light": evaluation.light(design).colour,
            "relative_mse": evaluation.light(design).error.value,
            "null_rate": evaluation.null_rate(design).value,
            **{name: candidate.figure(name) for name in _FIGURES},
            "power_mcse": candidate.outcome.figure(design, "power").mcse,
            "confirmed": candidate is self.best,
            "reference_n": int(evaluation.experiment.reference_n[0]),
            "reps": settings.reps,
            "seed": settings.seed,
            "verdict": verdict_on(evaluation, design).colour,
            "power_any": candidate.figure("power_any"),
        }

    def _lead(self, best: Candidate) -> str:
        evaluation, design, gains = best.evaluation, best.sizes.design, []
        if evaluation.effects:
            effect = describe.effect(evaluation.experiment, evaluation.planned.scenario)
            gains.append(f"the chance of detecting {effect} is {finding.power(evaluation, design)}")
        if self.goal.width:
            gains.append(f"the interval is about {number(best.figure('ci_length'))} long")
        return (
            f"{verdict_on(evaluation, design).colour.capitalize()}: {best.animals:,} animals are the fewest that will "
            f"do, and with {DESIGNS[design].in_sentence} {joined(gains)}."
        )

    def _wanted(self) -> str:
        power, width = self.goal.power, self.goal.width
        targets = {f"{100 * (power or 0):g}% power": power, f"intervals {width or 0:g} long": width}
        return joined([text for text, target in targets.items() if target])

    def _unreachable(self) -> str:
        text = f"The target of {self._wanted()} cannot be reached: {self.obstacle}."
        if self.tried and self.goal.power:
            top = max(self.tried, key=lambda each: each.figure("power"))
            light = verdict_on(top.evaluation, top.sizes.design).colour
            text += f" The most power found was {percent(top.figure('power'))}, with {top.animals:,} animals ({light})."
        return text

    def _saving(self, best: Candidate) -> str:
        if self.baseline is None:
            return "No standard design within the limit reaches that."
        standard, light = self.baseline.animals, verdict_on(self.baseline.evaluation, "standard").colour
        if best.sizes == self.baseline.sizes:
            is_open = self.experiment.design.design is None and len(self.experiment.family) > 1
            return "No two-stage design needs fewer." if is_open else ""
        gap = standard - best.animals
        change = f"saves {counted(gap, 'animal')} ({percent(gap / standard)})" if gap >= 0 else f"costs {-gap:,} more"
        return (
            f"That {change} against the {standard:,} with which the standard design reaches {self._wanted()}, "
            f"{'also with' if light == 'green' else 'but with'} a {light} verdict."
        )

    def _instructions(self, best: Candidate) -> str:
        experiment, design = best.evaluation.experiment, best.sizes.design
        text = f"What to do: {describe.procedure(experiment, design)}."
        if dropout := experiment.design.dropout:
            text += f" With reserves for {percent(dropout)} dropout, that is {experiment.animals(design, dropout):,}."
        if best.sizes.n2:
            text += f" {describe.how_to_confirm(experiment, design)}"
        if not self.goal.power and best.sizes.n2:
            text += " Interval length says nothing about picking the right winner; for that, ask for power too."
        return text

    def _label(self, candidate: Candidate) -> str:
        design, *_, weight = candidate.sizes
        return f"{LABELS[design]}, ω = {weight:g}" if DESIGNS[design].is_bayesian else LABELS[design]

    def _table(self, rows: Sequence[tuple[str, Evaluation]], caption: str) -> Tabular:
        def cells(evaluation: Evaluation) -> list[str]:
            experiment, outcome = evaluation.experiment, evaluation.planned
            design = evaluation.designs[0]
            power, length, coverage, _ = (outcome.figure(design, name).value for name in _FIGURES)
            sizes, light = describe.sizes(experiment, design), verdict_on(evaluation, design).colour
            animals = f"{experiment.animals(design):,}"
            return [sizes, light, animals, percent(power, 1), percent(coverage), number(length)]

        header = ["", "Groups × n", "Verdict", "Animals", "Power", "Coverage", "Length"]
        return Tabular(header, [[label, *cells(evaluation)] for label, evaluation in rows], caption, labels=3)

    def _draw(self, ax: "Axes") -> None:
        measure, target = ("power", self.goal.power) if self.goal.power else ("ci_length", self.goal.width or 0.0)
        landmarks = [each for each in (self.best, self.baseline) if each is not None]
        widest = 1.6 * max((each.animals for each in landmarks), default=math.inf)
        for design, marker in zip(DESIGNS, MARKERS, strict=False):
            ax.plot([], [], marker, color=GREY, label=LABELS[design])
            for colour, fill in _FILL.items():
                shown = [
                    (each.animals, each.figure(measure))
                    for each in self.tried
                    if each.sizes.design == design
                    and verdict_on(each.evaluation, design).colour == colour
                    and each.animals <= widest
                ]
                edge, thickness = (LIGHT_COLOURS[colour], 1) if colour == "red" else (BLACK, 0.5)
                look: dict[str, Any] = {"fillstyle": fill, "mfc": LIGHT_COLOURS[colour], "mec": edge, "mew": thickness}
                ax.plot([x for x, _ in shown], [y for _, y in shown], marker, ms=5.5, **look)
        ax.axhline(target, color=GREY, ls="--", lw=0.9, zorder=0)
        if self.best is not None:
            chosen = f"Chosen: {self.best.animals:,}"
            ax.plot(self.best.animals, self.best.figure(measure), "o", ms=15, mfc="none", mec=BLACK, label=chosen)
        ax.set(xlabel="Animals", ylabel="Power" if self.goal.power else "Interval length")
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=5, columnspacing=0.8, handletextpad=0.3)
