"""Simulated experiments under the four designs, and the tallies of how their winners fare."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from holdsup.engine import Tally, Work
from holdsup.engine.tally import histogram, moments
from holdsup.experiments.spec.experiment import Experiment
from holdsup.experiments.spec.stages import Stages
from holdsup.stats.experiments.adjustments import POOLED_ONLY, STEP_UP
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, TTest, many_critical_t, t_test
from holdsup.stats.experiments.max_t import max_t
from holdsup.stats.experiments.population import Population
from holdsup.stats.experiments.posterior import SIMULATION_TOLERANCE, mixture_posterior
from holdsup.stats.experiments.samples import Sample
from holdsup.stats.experiments.stepwise import hommel_of_smallest
from holdsup.stats.experiments.two_stage import evidence
from holdsup.stats.experiments.winner import find_winners

_MOST_IN_CHUNK = 5000
_CELLS_IN_CHUNK = 500_000
_NANOSECONDS_IN_CHUNK = 50_000_000


class Winners(NamedTuple):
    """What each simulated experiment reports. `strength` is the estimate's size in standard errors, |t|."""

    contrast: Indices
    estimate: Floats
    lower: Floats
    upper: Floats
    strength: Floats
    df: Floats


class Draws(NamedTuple):
    """`adjusted` holds the standard design's winning p under each adjustment."""

    winners: dict[str, Winners]
    adjusted: dict[str, Floats]
    ignoring_clusters: Floats | None


@dataclass(frozen=True, eq=False)
class SimulatedTrial:
    """One experiment in one scenario. `pool_critical` is the pooled design's critical |t| and its Monte Carlo range.

    Without `adjustments` it only sets a limit of the light, and tallies nothing else.
    """

    designs: tuple[str, ...]
    population: Population
    family: Family
    n: Indices
    stages: Stages
    welch: bool
    alpha: float
    weight: float
    adjustments: tuple[str, ...]
    joint_curve: tuple[Floats, Floats] | None
    truths: Floats
    yardsticks: Floats
    pool_critical: tuple[float, float, float] | None = None

    @classmethod
    def under_null(cls, experiment: Experiment, designs: tuple[str, ...]) -> "SimulatedTrial":
        family, population, design = experiment.family, experiment.null.population, experiment.design
        needs_curve = "standard" in designs and any(name in POOLED_ONLY for name in experiment.adjustments)
        return cls(
            designs=tuple(name for name in designs if name not in experiment.stages.impossible),
            population=population,
            family=family,
            n=experiment.n,
            stages=experiment.stages,
            welch=experiment.welch,
            alpha=design.alpha,
            weight=design.weight,
            adjustments=tuple(experiment.adjustments),
            joint_curve=_joint_curve(family, experiment.n, population) if needs_curve else None,
            truths=np.zeros(len(family)),
            yardsticks=np.sqrt(population.squared_errors(family, experiment.reference_n)),
        )

    @property
    def cost(self) -> int:
        """Roughly the nanoseconds of one repetition, for the limit on work."""
        steps_up = "standard" in self.designs and any(name in STEP_UP for name in self.adjustments)
        return self._selection_cost + 250 * len(self.family) * steps_up

    @property
    def _selection_cost(self) -> int:
        return 2000 + 2 * self.family.weights.size + 60 * self._cells

    @property
    def _cells(self) -> int:
        """The numbers that one repetition keeps in memory at once."""
        return max(int(self.n.sum()), self.stages.animals()) if self.population.needs_animals else len(self.n)

    def work(self, reps: int, start: int = 0, family: int = 0) -> Work:
        """The chunks, and so the random numbers, do not depend on the adjustments."""
        chunk = min(_MOST_IN_CHUNK, _CELLS_IN_CHUNK // self._cells, _NANOSECONDS_IN_CHUNK // self._selection_cost)
        return Work(self, reps, max(chunk, 1), start, family)

    def __call__(self, generator: np.random.Generator, reps: int) -> Tally:
        draws = self.draw(generator, reps)
        with np.errstate(all="ignore"):
            return dict(self._tallies(draws))

    def draw(self, generator: np.random.Generator, reps: int) -> Draws:
        # Separate streams keep each design's numbers the same whichever others run.
        one_stage, two_stages = generator.spawn(2)
        with np.errstate(all="ignore"):
            draws = self._standard(one_stage, reps) if "standard" in self.designs else Draws({}, {}, None)
            if self.designs != ("standard",):
                draws.winners.update(self._two_stages(two_stages, reps))
        return draws

    def _screen(self, generator: np.random.Generator, n: Indices, reps: int) -> tuple[Sample, Sample]:
        return self.population.draw(generator, np.arange(len(n))[:, None], n, reps)

    def _select(self, sample: Sample) -> Indices:
        variances, df = sample.variances_of_means(welch=self.welch)
        return find_winners(self.family, sample.mean, variances, df.ravel() if self.welch else None)

    def _test(self, sample: Sample, winners: Indices, welch: bool) -> TTest:
        members, weights = self.family.members.take(winners, axis=1), self.family.weights.take(winners, axis=1)
        return sample.test_among(members, weights, welch=welch)

    def _reported(self, winners: Indices, test: TTest) -> Winners:
        margin = many_critical_t(self.alpha, test.df) * test.se
        return Winners(winners, test.estimate, test.estimate - margin, test.estimate + margin, np.abs(test.t), test.df)

    def _standard(self, generator: np.random.Generator, reps: int) -> Draws:
        sample, naive = self._screen(generator, self.n, reps)
        winners = self._select(sample)
        test = self._test(sample, winners, self.welch)
        ignoring = None
        if self.population.has_clusters:
            ignoring = self._test(naive, self._select(naive), self.welch).p * len(self.family)
        return Draws({"standard": self._reported(winners, test)}, self._adjusted(sample, winners, test), ignoring)

    def _adjusted(self, sample: Sample, winners: Indices, test: TTest) -> dict[str, Floats]:
        """For the smallest p, each step-down method equals its single-step parent."""
        if not self.adjustments:
            return {}
        p = test.p
        adjusted = {name: p if name == "none" else p * len(self.family) for name in self.adjustments}
        if self.joint_curve is not None:
            pooled = self._test(sample, winners, welch=False)
            joint = pooled.p * np.interp(np.abs(pooled.t), *self.joint_curve)
            adjusted |= {name: joint for name in self.adjustments if name in POOLED_ONLY}
        if stepping_up := [name for name in self.adjustments if name in STEP_UP]:
            smallest = [[_of_smallest(name, p) for name in stepping_up] for p in self._all_p_values(sample)]
            adjusted |= zip(stepping_up, np.hstack(smallest), strict=True)
        return {name: np.minimum(values, 1) for name, values in adjusted.items()}

    def _all_p_values(self, sample: Sample) -> Iterator[Floats]:
        """Each experiment's sorted p-values, a few experiments at a time to bound the memory."""
        variances, df = sample.variances_of_means(welch=self.welch)
        members, weights = self.family.members, self.family.weights[..., None]
        df, step = df[members] if self.welch else df, max(_CELLS_IN_CHUNK // (2 * members.size), 1)
        for first in range(0, sample.mean.shape[1], step):
            some = members, slice(first, first + step)
            tests = t_test(weights, sample.mean[some], variances[some], df, welch=self.welch)
            yield np.sort(np.ascontiguousarray(tests.p.T))

    def _two_stages(self, generator: np.random.Generator, reps: int) -> dict[str, Winners]:
        screened, _ = self._screen(generator, self.stages.n1, reps)
        winners = self._select(screened)
        parts = []
        for width, n2 in self.stages.n2.items():
            experiments = np.flatnonzero(self.family.widths[winners] == width)
            won = winners[experiments]
            groups, weights = (
                self.family.members[:width].take(won, axis=1),
                self.family.weights[:width].take(won, axis=1),
            )
            second, _ = self.population.draw(generator, groups, np.full(width, n2), len(won))
            parts.append(dict(self._confirmed(won, weights, screened.of(groups, experiments), second)))
        return {name: Winners(*map(np.concatenate, zip(*(p[name] for p in parts), strict=True))) for name in parts[0]}

    def _confirmed(self, won: Indices, weights: Floats, first: Sample, second: Sample) -> Iterator[tuple[str, Winners]]:
        if "pool" in self.designs:
            yield "pool", self._reported(won, first.joined(second).test(weights, welch=self.welch))
        if "replace" in self.designs:
            yield "replace", self._reported(won, second.test(weights, welch=self.welch))
        if "bayes" in self.designs:
            both = evidence(first, second, weights)
            after = mixture_posterior(*both, self.weight, alpha=self.alpha, tolerance=SIMULATION_TOLERANCE)
            yield "bayes", Winners(won, after.mean, after.lower, after.upper, np.abs(after.mean) / after.sd, both.df2)

    def _tallies(self, draws: Draws) -> Iterator[tuple[str, NDArray[Any]]]:
        for design, winners in draws.winners.items():
            is_sound = np.isfinite(winners.upper - winners.lower)
            yield f"{design}/failed", moments(~is_sound)
            kept = slice(None) if is_sound.all() else is_sound
            winners = Winners._make(values[kept] for values in winners)
            adjusted = {name: p[kept] for name, p in draws.adjusted.items()} if design == "standard" else {}
            yield from ((f"{design}/{name}", tally) for name, tally in self._scores(design, winners, adjusted))
        if draws.ignoring_clusters is not None:
            yield "standard/rate_ignoring_clusters", moments(draws.ignoring_clusters <= self.alpha)

    def _scores(self, design: str, winners: Winners, adjusted: dict[str, Floats]) -> Iterator[tuple[str, NDArray[Any]]]:
        truth, largest = self.truths[winners.contrast], np.abs(self.truths).max()
        # Turn each winner so that its true effect is not negative.
        side = np.where(truth < 0, -1.0, 1.0)
        estimate, error = side * winners.estimate, side * (winners.estimate - truth)
        excludes_zero = (winners.lower > 0) | (winners.upper < 0)
        yardstick = self.yardsticks[winners.contrast]
        is_cauchy = self.population.distribution == "cauchy"

        yield "relative_error", histogram(np.abs(error) / yardstick) if is_cauchy else moments((error / yardstick) ** 2)
        if not self.adjustments:
            return
        if is_cauchy:
            unit = self.yardsticks.mean()
            yield "median_abs_error", histogram(np.abs(error) / unit)
            yield "ci_length", histogram((winners.upper - winners.lower) / unit)
        else:
            yield "mse", moments(error**2)
            yield "mse_vs_largest", moments((estimate - largest) ** 2)
            yield "bias", moments(error)
            yield "ci_length", moments(winners.upper - winners.lower)
        yield "coverage", moments((winners.lower <= truth) & (truth <= winners.upper))
        yield "coverage_vs_largest", moments((winners.lower <= side * largest) & (side * largest <= winners.upper))
        yield "rejection_rate", moments(excludes_zero)

        is_right = (truth != 0) & (estimate > 0)
        for name, p in adjusted.items():
            yield f"rejection_rate_{name}", moments(p <= self.alpha)
            yield f"p_adjusted_{name}", moments(p)
            yield f"power_{name}", moments(is_right & (p <= self.alpha))
        declared = adjusted[self.adjustments[0]] <= self.alpha if adjusted else excludes_zero
        verdicts = {"": declared}
        if design == "pool":
            if self.pool_critical is None:
                yield "strength", histogram(winners.strength)
                return
            verdicts = {key: winners.strength > at for key, at in zip(("-", "", "+"), self.pool_critical, strict=True)}
        yield "declared", moments(verdicts[""])
        if not largest:
            return
        yield "best_winner_rate", moments(np.abs(truth) >= largest * (1 - 1e-9))
        for key, declared in verdicts.items():
            real = declared & (truth != 0)
            ratio = np.abs(estimate[real] / truth[real])
            yield f"power{key}", moments(declared & is_right)
            yield f"exaggeration{key}", histogram(ratio) if is_cauchy else moments(ratio)
            yield f"sign_error_rate{key}", moments(estimate[real] < 0)


def _of_smallest(adjustment: str, ordered: Floats) -> Floats:
    return hommel_of_smallest(ordered) if adjustment == "hommel" else STEP_UP[adjustment](ordered)[:, 0].copy()


def _joint_curve(family: Family, n: Indices, population: Population) -> tuple[Floats, Floats]:
    """Dunnett's or Tukey's p over the unadjusted p, tabulated once against |t|."""
    clusters = n / population.per_cluster
    df = n.sum() - len(n) - (clusters[0] - 1) if population.is_blocked else clusters.sum() - len(n)
    c = np.sinh(np.linspace(0, 5, 500))
    return c, np.clip(max_t(family, clusters, float(df)).ratio(c), 1, len(family))
