"""Finding the smallest sizes at which each design meets the goal, on common random numbers."""

import heapq
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import NamedTuple

from holdsup.engine import Runner
from holdsup.experiments.simulation.evaluation import Evaluation, ScenarioRun, evaluate
from holdsup.experiments.simulation.verdict import least_coverage
from holdsup.experiments.spec.experiment import Experiment

# A design that needs more than this many times the best one's animals is not pursued.
RIVAL_RATIO = 1.3
# A candidate must clear each target by this many Monte Carlo standard errors, so that luck cannot pass it.
_CLEARANCE = 2.0
_CONFIRMING_FACTOR = 4
_MOST_CONFIRMATIONS = 25
_FRESH_NUMBERS = 1


class Sizes(NamedTuple):
    """n1 is n, and n2 is 0, for the standard design."""

    design: str
    n1: int
    n2: int
    weight: float


@dataclass(frozen=True)
class Goal:
    power: float | None
    width: float | None
    alpha: float

    @property
    def coverage(self) -> float:
        return least_coverage(self.alpha)


@dataclass(frozen=True, eq=False)
class Candidate:
    sizes: Sizes
    evaluation: Evaluation
    goal: Goal

    @property
    def animals(self) -> int:
        return self.evaluation.experiment.animals(self.sizes.design)

    @property
    def outcome(self) -> ScenarioRun:
        """Under the effect, if there is one."""
        return self.evaluation.planned

    def figure(self, name: str, clearance: float = 0.0) -> float:
        value, mcse = self.outcome.figure(self.sizes.design, name)
        return value + clearance * mcse

    @property
    def reaches_goal(self) -> bool:
        is_powerful = self.goal.power is None or self.figure("power", -_CLEARANCE) >= self.goal.power
        return is_powerful and (self.goal.width is None or self.figure("ci_length", _CLEARANCE) <= self.goal.width)

    @property
    def will_do(self) -> bool:
        """Green and at the goal, and not by shrinking everything to 0 or by declaring too freely."""
        light, false_rate = self.evaluation.light(self.sizes.design), self.evaluation.null_rate(self.sizes.design)
        return (
            self.reaches_goal
            and light.error.value + _CLEARANCE * light.error.mcse <= light.green_limit.value
            and self.figure("coverage", -_CLEARANCE) >= self.goal.coverage
            # An exact test sits at α itself, so only a clear excess counts against it.
            and false_rate.value - 3 * false_rate.mcse <= self.goal.alpha
        )


@dataclass
class Frontier:
    """Sizes are searched in whole clusters. `tried` keeps every candidate."""

    experiment: Experiment
    goal: Goal
    runner: Runner
    most_animals: int
    tried: dict[Sizes, Candidate] = field(default_factory=dict)

    @property
    def _step(self) -> int:
        return self.experiment.null.population.per_cluster

    def candidate(self, sizes: Sizes) -> Candidate | None:
        """None if the design is not possible at these sizes."""
        if sizes not in self.tried:
            experiment = self.experiment.resized(*sizes)
            if sizes.design in experiment.stages.impossible:
                return None
            (evaluation,) = evaluate([experiment], self.runner, (sizes.design,), decide=False)
            self.tried[sizes] = Candidate(sizes, evaluation, self.goal)
        return self.tried[sizes]

    def smallest_standard(self, is_enough: Callable[[Candidate], bool]) -> Candidate | None:
        def sizes(units: int) -> Sizes:
            return Sizes("standard", units * self._step, 0, self.experiment.design.weight)

        most = self.most_animals // (len(self.experiment.n) * self._step)
        return self._smallest(sizes, is_enough, int(self.experiment.reference_n[0]) // self._step, most)

    def scan(self, design: str, weight: float, largest_n1: int, budget: int) -> None:
        """Lower n1 while a larger n2 can still make up for it, then look closer around the best."""
        groups, width, step = len(self.experiment.n), int(self.experiment.family.widths.max()), self._step
        best: Candidate | None = None

        def improves(n1: int) -> bool:
            nonlocal best
            room = (budget if best is None else best.animals - 1) - groups * n1 * step
            start = best.sizes.n2 if best else int(self.experiment.reference_n[0])
            found = self._smallest(
                lambda n2: Sizes(design, n1 * step, n2 * step, weight),
                lambda candidate: candidate.will_do,
                start // step,
                room // (width * step),
            )
            best = found or best
            return found is not None

        top = max(largest_n1 // step, 2)
        stride, setbacks = max(top // 10, 1), 0
        for n1 in [*range(top, 2, -stride), 2]:
            setbacks = 0 if improves(n1) or best is None else setbacks + 1
            if setbacks == 2:
                break
        while best is not None and stride > 1:
            stride = (stride + 1) // 2
            for n1 in (best.sizes.n1 // step - stride, best.sizes.n1 // step + stride):
                if n1 >= 2:
                    improves(n1)

    def confirmed(self, designs: Sequence[str]) -> Candidate | None:
        """The cheapest that holds on fresh random numbers. One that fails comes back a size larger."""
        # Among equally cheap ones, one stage is simpler than two, and then the better interval wins.
        waiting = [
            (each.animals, (sizes.n2 > 0, -each.figure("coverage")), sizes)
            for sizes, each in self.tried.items()
            if sizes.design in designs and each.will_do
        ]
        heapq.heapify(waiting)
        for _ in range(_MOST_CONFIRMATIONS):
            if not waiting:
                break
            _, rank, sizes = heapq.heappop(waiting)
            experiment = self.experiment.resized(*sizes)
            settings = experiment.design.replaced(reps=_CONFIRMING_FACTOR * experiment.design.reps)
            longer = replace(experiment, design=settings)
            (fresh,) = evaluate([longer], self.runner, (sizes.design,), decide=False, family=_FRESH_NUMBERS)
            self.tried[sizes] = Candidate(sizes, fresh, self.goal)
            if self.tried[sizes].will_do:
                return self.tried[sizes]
            larger = sizes._replace(n2=sizes.n2 + self._step) if sizes.n2 else sizes._replace(n1=sizes.n1 + self._step)
            if (animals := self.experiment.resized(*larger).animals(sizes.design)) <= self.most_animals:
                heapq.heappush(waiting, (animals, rank, larger))
        return None

    def _smallest(
        self, sizes: Callable[[int], Sizes], is_enough: Callable[[Candidate], bool], start: int, most: int
    ) -> Candidate | None:
        """The fewest units from 2 to `most` that are enough, by widening steps from `start` and then bisection."""

        @cache
        def passes(units: int) -> bool:
            candidate = self.candidate(sizes(units))
            return candidate is not None and is_enough(candidate)

        if most < 2:
            return None
        high = min(max(start, 2), most)
        low, leap = high - 1, max(high // 16, 1)
        while not passes(high):
            if high == most or not passes(most):
                return None
            low, high, leap = high, min(high + leap, most), 2 * leap
        while low >= 2 and passes(low):
            high, low, leap = low, max(low - leap, 1), 2 * leap
        return self.tried[sizes(bisect_left(range(high), True, lo=low + 1, key=passes))]
