"""Zocholl, Solveen and Schmid (2026): 324 scenarios of four designs, and their traffic lights."""

import os
from collections.abc import Iterator
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import cast

from holdsup.experiments.plan.api import plan
from holdsup.experiments.plan.grid import PlanGrid
from holdsup.experiments.plan.plots import Panel, estimates_plot, intervals_plot, panels_of
from holdsup.experiments.plan.rows import plan_rows
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.lights import colour_of
from holdsup.report import Block, Columns, Heading, Paragraph, Result, Tabular
from holdsup.report.tabled import by_column
from holdsup.report.wording import number

GROUPS, SIZES, EFFECTS = range(2, 11), (6, 12, 18), (1, 2)
WEIGHT, OTHER_WEIGHTS = 0.5, (0.25, 0.75)
MARGIN = 0.05


def reproduce(
    *,
    supplement: bool = False,
    reps: int = 10_000,
    max_reps: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> "Zocholl2026":
    def run(weight: float) -> PlanGrid:
        grid = plan(
            groups=GROUPS,
            n=SIZES,
            effect=EFFECTS,
            sd=1,
            comparisons="all",
            test="welch",
            pooling="merged",
            weight=weight,
            light={"yardstick": "own", "green_groups": 2, "yellow_groups": 3, "margin": MARGIN},
            reps=reps,
            max_reps=max_reps,
            seed=seed,
            workers=workers,
            scheduler=scheduler,
            checkpoint=checkpoint and Path(checkpoint) / f"weight-{weight}",
        )
        return cast(PlanGrid, grid)

    return Zocholl2026({weight: run(weight) for weight in (WEIGHT, *OTHER_WEIGHTS * supplement)})


@dataclass(frozen=True, eq=False, repr=False)
class Zocholl2026(Result):
    """The study's grid for each prior weight."""

    grids: dict[float, PlanGrid]

    @property
    def title(self) -> str:
        return "Zocholl, Solveen and Schmid (2026), reproduced"

    def columns(self) -> Columns:
        cells = ((weight, cell) for weight, grid in self.grids.items() for row in grid.cells for cell in row)
        return by_column({"weight": weight, **row} for weight, cell in cells for row in plan_rows(cell))

    def notes(self) -> list[str]:
        return self.grids[WEIGHT].cautions()

    def blocks(self) -> list[Block]:
        grid, example = self.grids[WEIGHT], self._cell(10, 12)
        null = [
            [Panel(f"{k} groups of {n}", self._cell(k, n), self._cell(k, n).null, "standard") for k in (2, 6, 10)]
            for n in SIZES
        ]
        designs = panels_of(example, against_largest=True)
        intervals = [
            [f"{outcome.scenario.effect:g}"]
            + [
                ", ".join(number(outcome.figure(design, name).value) for name in ("coverage_vs_largest", "ci_length"))
                for design in example.designs
            ]
            for outcome in (example.null, *example.effects)
        ]
        figures = {
            2: estimates_plot(null),
            3: intervals_plot(null),
            7: estimates_plot(designs),
            8: intervals_plot(designs),
            9: grid.error_plot(figure="mse_vs_largest"),
            10: grid.lights_plot(),
        }
        return [
            Paragraph(grid.greens(), "lead"),
            grid.lights_table(),
            *grid.figures(),
            Tabular(["Effect", *example.designs], intervals, "Figure 8's coverage and mean length: 10 groups of 12."),
            Paragraph("As in the paper, errors and coverage here are against the largest true effect.", "note"),
            *(replace(p, name=f"figure-{key}", caption=f"Figure {key}. {p.caption}") for key, p in figures.items()),
            *(self._supplement() if len(self.grids) > 1 else ()),
        ]

    def _cell(self, groups: int, n: int) -> Evaluation:
        return self.grids[WEIGHT].cells[SIZES.index(n)][GROUPS.index(groups)]

    def _supplement(self) -> Iterator[Block]:
        for weight in OTHER_WEIGHTS:
            grid = self.grids[weight]
            yield Heading(f"Supplement: ω = {weight}")
            yield grid.lights_table()
            yield grid.error_plot(f"supplement-mse-weight-{weight}", "mse_vs_largest")
            yield grid.lights_plot(f"supplement-lights-weight-{weight}")
        for index, effect in enumerate(EFFECTS):
            rating, grid = partial(self._rating_under_effect, index), self.grids[WEIGHT]
            yield Heading(f"Supplement: lights under an effect of {effect}")
            yield grid.lights_table(rating)
            yield grid.lights_plot(f"supplement-lights-effect-{effect}", rating, f"an effect of {effect}")

    def _rating_under_effect(self, effect: int, cell: Evaluation, design: str) -> tuple[str, bool]:
        """The limits are the standard design's errors with two and three groups, under the same effect."""
        n = int(cell.experiment.n[0])
        two, three = (self._cell(k, n).effects[effect].figure("standard", "mse_vs_largest").value for k in (2, 3))
        error = cell.effects[effect].figure(design, "mse_vs_largest").value
        return colour_of(error, (1 + MARGIN) * two, (1 + MARGIN) * three), False
