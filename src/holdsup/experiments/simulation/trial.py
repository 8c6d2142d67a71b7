"""Simulated experiments: their animals are drawn here, and analysed as real ones are."""

from dataclasses import dataclass, field, replace

import numpy as np

from holdsup.engine import Tally, Work
from holdsup.experiments.analysis.designs import DESIGNS, Picked, Reported
from holdsup.experiments.analysis.family import AdjustedWinner, FamilyAnalysis
from holdsup.experiments.outcomes import Population
from holdsup.experiments.simulation.scores import Scoring
from holdsup.experiments.spec.stages import Stages
from holdsup.stats.experiments.adjustments import ADJUSTMENTS, Ratio
from holdsup.stats.experiments.contrasts import Floats, Indices
from holdsup.stats.experiments.samples import Sample

_MOST_IN_CHUNK = 5000
_CELLS_IN_CHUNK = 500_000
_NANOSECONDS_IN_CHUNK = 50_000_000


@dataclass
class Draws:
    """`winners` is by design. `adjusted`, by adjustment, and `ignoring_clusters`, a p-value, are for one stage."""

    winners: dict[str, Reported] = field(default_factory=dict)
    adjusted: dict[str, AdjustedWinner] = field(default_factory=dict)
    ignoring_clusters: Floats | None = None


@dataclass(frozen=True, eq=False)
class SimulatedTrial:
    """One experiment in one scenario. `joint_ratio` is tabulated once, for Dunnett's and Tukey's methods.

    `uneven_n2` takes the place of the stages' n2 for winners of that many groups, as real second stages may need.
    """

    population: Population
    analysis: FamilyAnalysis
    n: Indices
    scoring: Scoring
    designs: tuple[str, ...] = ("standard",)
    stages: Stages | None = None
    joint_ratio: Ratio | None = None
    uneven_n2: tuple[int, ...] = ()

    @classmethod
    def for_relative_error(cls, population: Population, analysis: FamilyAnalysis, n: Indices) -> "SimulatedTrial":
        """The standard design, in a population without effects. Nothing but its relative error is tallied."""
        scoring = Scoring.under_null(population, analysis, n.astype(float))
        return cls(population, replace(analysis, is_simulated=True), n, replace(scoring, is_full=False))

    @property
    def cost(self) -> int:
        """Roughly the nanoseconds of one repetition, for the limit on work."""
        steps_up = "standard" in self.designs and any(ADJUSTMENTS[name].step_up for name in self.analysis.adjustments)
        return self._selection_cost + (250 * len(self.analysis.family) if steps_up else 0)

    @property
    def _selection_cost(self) -> int:
        return 2000 + 2 * self.analysis.family.weights.size + 60 * self._cells

    @property
    def _cells(self) -> int:
        """The numbers that one repetition keeps in memory at once."""
        if not self.population.needs_animals:
            return len(self.n)
        return max(int(self.n.sum()), self.stages.animals() if self.stages else 0)

    def work(self, reps: int, start: int = 0, family: int = 0) -> Work:
        """The chunks, and so the random numbers, do not depend on the adjustments."""
        chunk = min(_MOST_IN_CHUNK, _CELLS_IN_CHUNK // self._cells, _NANOSECONDS_IN_CHUNK // self._selection_cost)
        return Work(self, reps, max(chunk, 1), start, family)

    def __call__(self, generator: np.random.Generator, reps: int) -> Tally:
        draws = self.draw(generator, reps)
        with np.errstate(all="ignore"):
            return self.scoring.tally(draws.winners, draws.adjusted, draws.ignoring_clusters)

    def draw(self, generator: np.random.Generator, reps: int) -> Draws:
        # Separate streams keep each design's numbers the same whichever others run.
        one_stage, two_stages = generator.spawn(2)
        staged = [name for name in self.designs if DESIGNS[name].is_staged]
        single = [name for name in self.designs if name not in staged]
        with np.errstate(all="ignore"):
            draws = self._one_stage(one_stage, reps, single) if single else Draws()
            if staged and self.stages:
                draws.winners |= self._two_stages(two_stages, reps, staged, self.stages)
        return draws

    def _screen(self, generator: np.random.Generator, n: Indices, reps: int) -> tuple[Sample, Sample]:
        return self.population.draw(generator, np.arange(len(n))[:, None], n, reps)

    def _one_stage(self, generator: np.random.Generator, reps: int, designs: list[str]) -> Draws:
        analysis, (sample, naive) = self.analysis, self._screen(generator, self.n, reps)
        picked = Picked(analysis, analysis.winners(sample), sample)
        draws = Draws({name: DESIGNS[name].estimate(picked) for name in designs})
        if self.scoring.is_full:
            standard = draws.winners.get("standard") or DESIGNS["standard"].estimate(picked)
            sought = self.scoring.sought
            draws.adjusted |= analysis.adjust_winners(sample, picked.winners, standard.test, self.joint_ratio, sought)
            if self.population.has_clusters:
                won = analysis.winners(naive)
                p = analysis.doubt(naive, analysis.test_each(naive, won), won)
                draws.ignoring_clusters = p * len(analysis.family)
        return draws

    def _two_stages(
        self, generator: np.random.Generator, reps: int, designs: list[str], stages: Stages
    ) -> dict[str, Reported]:
        """Stage 2 is drawn for each width of winner in turn, and the repetitions are then put back in order."""
        family, (screened, _) = self.analysis.family, self._screen(generator, stages.n1, reps)
        winners = self.analysis.winners(screened)
        found = {name: np.empty((len(Reported._fields) - 1, reps)) for name in designs}
        for width, n2 in stages.n2.items():
            rows = np.flatnonzero(family.widths[winners] == width) if len(stages.n2) > 1 else slice(None)
            groups = family.members[:width].take(winners[rows], axis=1)
            sizes = np.full(width, self.uneven_n2 if width == len(self.uneven_n2) else n2)
            repeated, _ = self.population.draw(generator, groups, sizes, groups.shape[1])
            picked = Picked(self.analysis, winners[rows], screened.repetitions(rows), repeated)
            for name in designs:
                _, *figures = DESIGNS[name].estimate(picked)
                found[name][:, rows] = figures
        return {name: Reported(winners, *found[name]) for name in designs}
