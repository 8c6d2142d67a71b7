"""The result of planning a grid of group counts and sizes."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from holdsup.experiments.analysis.designs import DESIGNS, LABELS
from holdsup.experiments.plan import describe, finding
from holdsup.experiments.plan.rows import plan_rows
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.verdict import verdict_on
from holdsup.mentions import Option
from holdsup.report import Block, Columns, Paragraph, Plot, Result, Tabular
from holdsup.report.blocks import LIGHT_COLOURS
from holdsup.report.plots import COLOURS, DASHES, MARKERS, panels
from holdsup.report.tabled import by_column
from holdsup.report.wording import ABSENT, joined

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# A cell's colour, and whether it is borderline.
Rating = Callable[[Evaluation, str], tuple[str, bool]]


def _null_rating(cell: Evaluation, design: str) -> tuple[str, bool]:
    light = cell.light(design)
    return light.colour, light.is_borderline


def _verdict_rating(cell: Evaluation, design: str) -> tuple[str, bool]:
    colour = verdict_on(cell, design).colour
    return colour, finding.word(cell, design) != colour


@dataclass(frozen=True, eq=False, repr=False)
class PlanGrid(Result):
    """`cells` has a row for each n and a column for each number of groups."""

    cells: Sequence[Sequence[Evaluation]]

    @property
    def title(self) -> str:
        return self.cells[0][0].experiment.design.title or "Traffic lights by number of groups and animals"

    def columns(self) -> Columns:
        return by_column(row for cell in self._every for row in plan_rows(cell))

    def notes(self) -> list[str]:
        return self._changed_limits() + self.cautions()

    def cautions(self) -> list[str]:
        return [
            f"{describe.sizes(cell.experiment, 'standard')}: {note}"
            for cell in self._every
            for note in finding.cautions(cell)
        ]

    def blocks(self) -> list[Block]:
        first = self._every[0]
        if not verdict_on(first, "standard").judges_size:
            lead = f"The size has not been judged, since no {Option('effect')} is given. {self.greens()}"
            verdicts, plot = self.lights_table(_verdict_rating), self.lights_plot(rating=_verdict_rating)
        else:
            state = f"an effect of {first.planned.scenario.effect:g}" if first.effects else "the wanted length"
            lead = self.greens(_verdict_rating, f"with {state}, the verdict")
            verdicts = self.lights_table(_verdict_rating, "Verdicts")
            plot = self.lights_plot("lights", _verdict_rating, state, "Verdicts")
        limits = map(Paragraph, self._changed_limits())
        return [Paragraph(lead, "lead"), *limits, verdicts, *self.figures(), plot, self.error_plot()]

    def greens(self, rating: Rating = _null_rating, subject: str = "the light") -> str:
        green = Counter(name for cell in self._every for name in cell.designs if rating(cell, name)[0] == "green")
        greens = [f"{design.in_sentence} in {green[name]}" for name, design in DESIGNS.items()]
        return f"Of these {len(self._every)} experiments, {subject} is green for {joined(greens)}."

    def figures(self) -> list[Block]:
        """The power at each effect, and the small print."""
        first, settings = self._every[0], self._every[0].experiment.design
        tables = [
            self._table(f"Power at an effect of {run.scenario.effect:g}, by number of groups.", partial(_power, index))
            for index, run in enumerate(first.effects)
        ]
        small_print = (
            f"The outcome is {describe.outcome(first.experiment)}. At least {settings.reps:,} repetitions each; "
            f"seed {settings.seed}. Two-stage designs spend the same animals as the standard one."
        )
        return [*tables, *(Paragraph(note, "note") for note in [*self.cautions(), small_print])]

    @property
    def _every(self) -> list[Evaluation]:
        return [cell for cells in self.cells for cell in cells]

    def _changed_limits(self) -> list[str]:
        return list(dict.fromkeys(text for cell in self._every for text in describe.changed_limits(cell.experiment)))

    def lights_table(self, rating: Rating = _null_rating, what: str = "Lights") -> Tabular:
        caption = f"{what}, by number of groups. A ? marks a borderline one."
        return self._table(caption, lambda cell, design: _marked(*rating(cell, design)))

    def lights_plot(
        self,
        name: str = "lights",
        rating: Rating = _null_rating,
        state: str = "no true effect",
        what: str = "Traffic lights",
    ) -> Plot:
        rows, columns = len(self.cells), len(self.cells[0])
        size = min(2.2 + 0.72 * columns, 14.0), min(1.7 + 0.7 * rows, 14.0)
        caption = f"{what} with {state}: G green, Y yellow, R red, ? borderline, {ABSENT} not possible."
        return Plot(name, caption, partial(self._draw_lights, rating), (max(size[0], 5.0), size[1]))

    def error_plot(self, name: str = "mse", figure: str = "mse") -> Plot:
        first = self.cells[0][0]
        figure = figure if first.experiment.null.population.has_mean else "median_abs_error"
        size = min(max(2.6 * len(self.cells), 5.5), 16.0), 0.8 + 2.1 * (1 + len(first.effects))
        return Plot(name, "The winner's error by number of groups.", partial(self._draw_errors, figure), size)

    def _table(self, caption: str, text: Callable[[Evaluation, str], str]) -> Tabular:
        rows = [
            [f"{LABELS[design]}, n = {describe.span(cells[0].experiment.n)}"]
            + [text(cell, design) if design in cell.designs else ABSENT for cell in cells]
            for design in DESIGNS
            for cells in self.cells
        ]
        return Tabular(["Design", *(str(len(cell.experiment.n)) for cell in self.cells[0])], rows, caption)

    def _draw_lights(self, rating: Rating, ax: "Axes") -> None:
        for design, panel in zip(DESIGNS, panels(ax, 2, 2, sharex=True, sharey=True).flat, strict=True):
            for row, cells in enumerate(self.cells):
                ratings = [rating(cell, design) if design in cell.designs else ("none", False) for cell in cells]
                colours = [LIGHT_COLOURS[colour] for colour, _ in ratings]
                panel.bar(range(len(cells)), 0.92, 0.92, bottom=row - 0.46, color=colours)
                for column, (colour, is_borderline) in enumerate(ratings):
                    letter = ABSENT if colour == "none" else _marked(colour[0].upper(), is_borderline)
                    panel.text(column, row, letter, ha="center", va="center", weight="bold")
            panel.set_xticks(range(len(self.cells[0])), [str(len(cell.experiment.n)) for cell in self.cells[0]])
            panel.set_yticks(range(len(self.cells)), [describe.span(cells[0].experiment.n) for cells in self.cells])
            panel.set(title=LABELS[design], xlabel="Groups", ylabel="n a group")
            panel.margins(0.01)
            panel.spines[:].set_visible(False)
            panel.tick_params(length=0)
            panel.label_outer()

    def _draw_errors(self, figure: str, ax: "Axes") -> None:
        axes = panels(ax, 1 + len(self.cells[0][0].effects), len(self.cells), sharex=True, sharey=True)
        for (row, column), panel in np.ndenumerate(axes):
            cells = self.cells[column]
            outcomes = [cell.runs[row] for cell in cells]
            for index, design in enumerate(DESIGNS):
                errors = [outcome.figure(design, figure).value for outcome in outcomes]
                look = {"color": COLOURS[index], "marker": MARKERS[index], "ls": DASHES[index], "ms": 3.5, "lw": 1.2}
                panel.plot([len(cell.experiment.n) for cell in cells], errors, label=LABELS[design], **look)
            title = f"n = {describe.span(cells[0].experiment.n)}, effect {outcomes[0].scenario.effect:g}"
            label = "Mean squared error" if figure.startswith("mse") else "Median absolute error"
            panel.set(title=title, xlabel="Groups", ylabel=label)
            panel.xaxis.get_major_locator().set_params(integer=True)
            panel.label_outer()
        axes[0, 0].set_ylim(bottom=0)
        place = "outside upper center" if axes[0, 0].figure.get_constrained_layout() else "upper center"
        axes[0, 0].figure.legend(*axes[0, 0].get_legend_handles_labels(), loc=place, ncols=4, columnspacing=1)


def _marked(text: str, is_borderline: bool) -> str:
    return f"{text}?" if is_borderline else text


def _power(effect: int, cell: Evaluation, design: str) -> str:
    return finding.power(cell, design, cell.effects[effect])
