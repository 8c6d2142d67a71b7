"""How a budget of animals is split between screening and confirming."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from holdsup.experiments.analysis.designs import DESIGNS, Strategy
from holdsup.experiments.outcomes import Population
from holdsup.report.wording import counted
from holdsup.stats.experiments.contrasts import Family, Indices


@dataclass(frozen=True, eq=False)
class Stages:
    """`n2` maps the number of groups that a winner uses to the animals for each of them.

    `impossible` gives the reason for each design that these sizes rule out.
    """

    n1: Indices
    n2: dict[int, int]
    impossible: dict[str, str]

    @property
    def costliest(self) -> tuple[int, int]:
        """The groups and n2 of the second stage that needs the most animals."""
        return max(self.n2.items(), key=lambda stage: (stage[0] * stage[1], stage[0]))

    def animals(self, dropout: float = 0.0) -> int:
        """Both stages, at most, with reserves for this dropout."""
        second = max(groups * with_reserve(n2, dropout) for groups, n2 in self.n2.items())
        return sum(with_reserve(n, dropout) for n in self.n1.tolist()) + second


def split_budget(n: Indices, family: Family, population: Population, n1: int | None, n2: int | None) -> Stages:
    """Sizes that the user did not set spend the standard design's animals, rounded down to whole clusters."""
    step, groups, budget = population.per_cluster, len(n), int(n.sum())
    widths = np.unique(family.widths).tolist()
    if n1 is not None:
        first = np.full(groups, n1)
    elif n2 is not None:
        first = n * max(budget - max(widths) * n2, 0) // budget // step * step
    else:
        first = n * groups // (groups + max(widths)) // step * step
    second = {width: n2 or max(budget - int(first.sum()), 0) // width // step * step for width in widths}
    obstacles = {name: _obstacle(design, population, first, second) for name, design in DESIGNS.items()}
    return Stages(first, second, {name: reason for name, reason in obstacles.items() if reason})


def _obstacle(design: Strategy, population: Population, n1: Indices, n2: dict[int, int]) -> str | None:
    if not design.is_staged:
        return None
    step = population.per_cluster
    unit, per_unit = ("cluster", step) if population.has_clusters and not population.is_blocked else ("animal", 1)
    for stage, size, least in ((1, int(n1.min()), 2), (2, min(n2.values()), design.least_repeated)):
        if size < least * step:
            found = counted(size // per_unit, unit)
            return f"stage {stage} would have {found} a group, and a test needs {2 * step // per_unit}"
    if design.least_df and any(population.pooled_df(np.full(*stage)) < design.least_df for stage in n2.items()):
        return "stage 2 would leave no degrees of freedom after blocking"
    return None


def with_reserve(n: int, dropout: float) -> int:
    """The animals to start with, so that n are expected to finish."""
    return math.ceil(n / (1 - Fraction(str(dropout))))
