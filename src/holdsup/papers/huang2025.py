"""Huang, Pawel, Wever, Ineichen and Heyard (2025): replication success metrics in animal-to-human translation."""

import os
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.engine import DEFAULT_SEED
from holdsup.examples import example
from holdsup.report import Block, Code, Columns, Heading, Paragraph, Plot, Result, Tabular
from holdsup.report.wording import counted, percent
from holdsup.stats.replication.translation import CRITERIA
from holdsup.translation.simulate.api import simulate
from holdsup.translation.simulate.result import Simulation

REPS = 400_000
INFERRED = (
    "The paper does not print its within-study variances. The human one, 132.5, follows from its 107 per group. The "
    "animal one, 90, is inferred from the axes of its figures, which fit about 88 to 95."
)
# Each figure's animals per group, and whether it shows the meta-analysis and the Bayes factor.
_FIGURES = {"2": (10, False), "A1": (10, True), "A2": (20, True), "A3": (20, False)}
_NO_HETEROGENEITY = {"tau2_animal": 0, "tau2_human": 0}
# What the paper's text says, and the column and scenarios that it speaks of.
_STATEMENTS: list[tuple[str, str, str, dict[str, float]]] = [
    ("Human power, small effect, no heterogeneity", "80%", "significant_human", {"mu_human": -4.44, "tau2_human": 0}),
    (
        "Two trials: large animal, small human effect",
        "80%",
        "two_trials",
        {"mu_animal": -24.37, "mu_human": -4.44, **_NO_HETEROGENEITY},
    ),
    (
        "Two trials: no effects, no heterogeneity",
        "α² = 0.0625%",
        "two_trials",
        {"mu_animal": 0, "mu_human": 0, **_NO_HETEROGENEITY},
    ),
    ("Meta-analysis: no effects, any heterogeneity", "up to 40%", "meta_analysis", {"mu_animal": 0, "mu_human": 0}),
]


def reproduce(
    *,
    reps: int = REPS,
    seed: int = DEFAULT_SEED,
    workers: int | None = None,
    scheduler: str | Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
) -> "Huang2025":
    """Run the paper's 648 scenarios with the rules and the Wald test as published.

    Parameters
    ----------
    reps : int
        Repetitions of each scenario; the paper has 400,000.
    seed, workers, scheduler, checkpoint
        As in `simulate`.
    """
    return Huang2025(
        simulate(
            example("huang2025"), reps=reps, seed=seed, workers=workers, scheduler=scheduler, checkpoint=checkpoint
        )
    )


@dataclass(frozen=True, eq=False, repr=False)
class Huang2025(Result):
    """The paper's table of proportions and its figures."""

    simulation: Simulation

    @property
    def title(self) -> str:
        return "Huang et al. (2025), reproduced"

    def columns(self) -> Columns:
        return self.simulation.columns()

    def notes(self) -> list[str]:
        return [INFERRED, *self.simulation.notes()]

    def blocks(self) -> list[Block]:
        run = self.simulation
        lead = (
            f"The {run.scenario.count} scenarios of Huang et al. (2025), doi:10.1101/2025.11.07.25339757, with "
            f"{counted(run.reps, 'repetition')} each. {INFERRED}"
        )
        published = (
            "As in the paper, the pooled animal studies get a Wald test and no rule is given an extra condition on "
            "signs. holdsup's defaults are Hartung-Knapp, and no success for an estimate in the wrong direction."
        )
        first = [
            _numbered(run.significance_plot({"1 − β": 0.8}), "1a"),
            _numbered(run.estimates_plot(), "1b"),
        ]
        figures = [self._figure(number, criterion) for criterion in CRITERIA for number in _FIGURES]
        return [
            Paragraph(lead, "lead"),
            Paragraph(published),
            self._comparison(),
            run.ranking.table(),
            figures[0],
            *first,
            *figures[1:],
            Heading("Scenario", 2),
            Code(run.scenario.to_toml()),
            Paragraph(" ".join(run.notes()), "note"),
        ]

    def _figure(self, number: str, criterion: str) -> Plot:
        n, all_rules = _FIGURES[number]
        apart = () if all_rules else ("meta_analysis", "replication_bf")
        plot = self.simulation.rules_plot(
            criterion,
            rules=[rule for rule in self.simulation.rule_names if rule not in apart],
            only={"n_animal": n},
            references={"1 − β": 0.8, "(1 − β)²": 0.64},
        )
        return _numbered(plot, number, "" if criterion == "none" else f"-{criterion}")

    def _comparison(self) -> Tabular:
        columns, rows = self.columns(), []
        for subject, printed, column, where in _STATEMENTS:
            chosen = np.all([columns[name] == value for name, value in {**where, "criterion": "none"}.items()], axis=0)
            ends = columns[column][chosen].min(), columns[column][chosen].max()
            here = dict.fromkeys(percent(end, 3 if end < 0.01 else 1) for end in ends)
            rows.append([subject, printed, " to ".join(here)])
        return Tabular(["Quantity", "The paper", "Here"], rows, "Figures from the paper's text, under no criterion.")


def _numbered(plot: Plot, number: str, suffix: str = "") -> Plot:
    def draw(ax: Any) -> None:
        figure = ax.figure
        plot.draw(ax)
        figure.supxlabel(
            "Within-study variances are inferred: 90 (animals), 132.5 (humans).", fontsize=7.5, color="0.3"
        )

    caption = f"Figure {number.replace('A', 'A.')}. {plot.caption}"
    return replace(plot, name=f"figure-{number}{suffix}", caption=caption, draw=draw)
