"""How a budget of animals is split between screening and confirming."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from holdsup.report.wording import counted
from holdsup.stats.experiments.contrasts import Family, Indices
from holdsup.stats.experiments.population import Population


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

    is_caged = population.has_clusters and not population.is_blocked
    unit, per_unit = ("cluster", step) if is_caged else ("animal", 1)
    impossible: dict[str, str] = {}
    least_second = min(second.values())
    for stage, size, ruled_out in (
        (2, least_second, ("replace", "bayes") if least_second else ("pool", "replace", "bayes")),
        (1, int(first.min()), ("pool", "replace", "bayes")),
    ):
        if size < 2 * step:
            reason = f"stage {stage} would have {counted(size // per_unit, unit)} a group, and a test needs "
            impossible |= dict.fromkeys(ruled_out, f"{reason}{2 * step // per_unit}")
    if (
        population.is_blocked
        and not impossible
        and any(w * (size - 1) - size // step < 0.5 for w, size in second.items())
    ):
        impossible["bayes"] = "stage 2 would leave no degrees of freedom after blocking"
    return Stages(first, second, impossible)


def with_reserve(n: int, dropout: float) -> int:
    """The animals to start with, so that n are expected to finish."""
    return math.ceil(n / (1 - Fraction(str(dropout))))
