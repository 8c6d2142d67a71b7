"""Runs experiments on the engine: the null until each light is decided, then the effects."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from holdsup.engine import Runner, Tally, tally
from holdsup.engine.runner import stream
from holdsup.engine.tally import UNDEFINED, Estimate
from holdsup.errors import InputError
from holdsup.experiments.analysis.labels import DESIGNS
from holdsup.experiments.simulation.lights import TrafficLight
from holdsup.experiments.simulation.trial import Draws, SimulatedTrial
from holdsup.experiments.spec.experiment import Experiment, TrueState, true_effects
from holdsup.experiments.spec.stages import split_budget
from holdsup.stats.experiments.contrasts import Family

DEFAULT_MAX_REPS = 160_000
MAX_CORE_HOURS = 24
_REFERENCE_FAMILY = 1000
_MOST_DRAWN = 10_000


@dataclass(frozen=True, eq=False)
class ScenarioRun:
    """The tallies of one experiment in one scenario."""

    scenario: TrueState
    trial: SimulatedTrial
    seed: int
    reps: int = 0
    totals: Tally = field(default_factory=dict)

    def figure(self, design: str, name: str) -> Estimate:
        """A mean, a proportion or, for Cauchy outcomes, a median. NaN where it does not exist."""
        found = self._read(design, name)
        # The pooled design's critical value is simulated too, so its figures are also tallied either side of it.
        swing = (self._read(design, f"{name}+").value - self._read(design, f"{name}-").value) / 2
        return found if math.isnan(swing) else Estimate(found.value, math.hypot(found.mcse, swing))

    def _read(self, design: str, name: str) -> Estimate:
        total = self.totals.get(f"{design}/{name}")
        if total is None:
            return UNDEFINED
        if len(total) == 3:
            return tally.mean(total)
        value, mcse = tally.quantile(total, 0.5)
        if name == "relative_error":
            return Estimate(value**2, 2 * value * mcse)
        unit = 1.0 if name.startswith("exaggeration") else float(self.trial.yardsticks.mean())
        return Estimate(value * unit, mcse * unit)

    def failed(self, design: str) -> int:
        return int(self.totals[f"{design}/failed"][1])

    @cached_property
    def draws(self) -> list[Draws]:
        """The first simulated experiments themselves, drawn again from the same streams."""
        work = self.trial.work(min(self.reps, _MOST_DRAWN))
        return [self.trial.draw(stream(self.seed, work.family, first), size) for first, size in work.chunks()]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`references` maps a number of groups to the standard design's outcome with that many."""

    experiment: Experiment
    null: ScenarioRun
    references: dict[int, ScenarioRun]
    effects: Sequence[ScenarioRun] = ()

    @property
    def designs(self) -> tuple[str, ...]:
        return self.null.trial.designs

    @property
    def failed(self) -> int:
        """Failed repetitions over all scenarios and designs."""
        return sum(outcome.failed(design) for outcome in (self.null, *self.effects) for design in self.designs)

    def light(self, design: str) -> TrafficLight:
        rule = self.experiment.design.light
        error = self.null.figure(design, "relative_error")
        if design == "standard" and len(self.experiment.family) == 1:
            # Without selection the error is known exactly.
            variance = self.null.trial.population.squared_errors(
                self.experiment.family, self.experiment.n.astype(float)
            )
            error = Estimate(float(variance[0] / self.null.trial.yardsticks[0] ** 2), 0.0)
        green, yellow = (
            self.references[groups].figure("standard", "relative_error") if groups > 2 else Estimate(1.0, 0.0)
            for groups in (rule.green_groups, rule.yellow_groups)
        )
        slack = 1 + rule.margin
        return TrafficLight(error, *(Estimate(slack * value, slack * mcse) for value, mcse in (green, yellow)))

    @cached_property
    def pool_critical(self) -> Estimate:
        """The |t| of the pooled data that the winner exceeds in a share α of experiments under the null."""
        strengths = self.null.totals.get("pool/strength")
        return UNDEFINED if strengths is None else tally.quantile(strengths, 1 - self.experiment.design.alpha)

    def null_rate(self, design: str) -> Estimate:
        """How often the test that power uses declares an effect when there is none."""
        alpha = self.experiment.design.alpha
        if design == "pool":  # α by construction, to within the error of its critical value
            return Estimate(alpha, math.sqrt(alpha * (1 - alpha) / self.null.reps))
        return self.null.figure(design, "declared")


def evaluate(
    experiments: Sequence[Experiment],
    runner: Runner,
    designs: tuple[str, ...] = DESIGNS,
    *,
    decide: bool = True,
    family: int = 0,
) -> list[Evaluation]:
    """All share random numbers; another `family` gives fresh ones. `decide` adds repetitions near a limit."""
    nulls = [ScenarioRun(each.null, SimulatedTrial.under_null(each, designs), runner.seed) for each in experiments]
    _check_work(experiments, nulls)
    evaluations = [
        Evaluation(each, null, dict(_references(each, null.trial)))
        for each, null in zip(experiments, nulls, strict=True)
    ]
    wanted = {index: each.design.reps for index, each in enumerate(experiments)}
    while wanted:
        more = _extended([evaluations[index] for index in wanted], list(wanted.values()), runner, family)
        for index, evaluation in zip(wanted, more, strict=True):
            evaluations[index] = evaluation
        wanted = {index: reps for index in wanted if decide and (reps := _further_reps(evaluations[index]))}

    effects = [[_before_effect(each, scenario) for scenario in each.experiment.effects] for each in evaluations]
    totals = iter(runner.run([o.trial.work(o.reps, family=family) for outcomes in effects for o in outcomes]))
    return [
        replace(each, effects=[replace(outcome, totals=next(totals)) for outcome in outcomes])
        for each, outcomes in zip(evaluations, effects, strict=True)
    ]


def _check_work(experiments: Sequence[Experiment], nulls: Sequence[ScenarioRun]) -> None:
    costs = (n.trial.cost * e.design.reps * (1 + len(e.effects)) for e, n in zip(experiments, nulls, strict=True))
    if (hours := sum(costs) / 3.6e12) > MAX_CORE_HOURS:
        raise InputError(
            f"This is about {hours:,.0f} core-hours of work, past the limit of {MAX_CORE_HOURS}. Lower --reps.",
            "reps",
        )


def _references(experiment: Experiment, trial: SimulatedTrial) -> Iterator[tuple[int, ScenarioRun]]:
    """The standard design with all pairs of a few groups, at the experiment's typical n and spread."""
    rule, step = experiment.design.light, trial.population.per_cluster
    for groups in sorted({rule.green_groups, rule.yellow_groups} - {2}):
        n = np.full(groups, max(round(float(np.median(experiment.reference_n)) / step), 2) * step)
        scale = np.full(groups, np.median(trial.population.scale))
        population, pairs = replace(trial.population, location=np.zeros(groups), scale=scale), Family.all_pairs(groups)
        small = replace(
            trial,
            designs=("standard",),
            population=population,
            family=pairs,
            n=n,
            stages=split_budget(n, pairs, population, None, None),
            adjustments=(),
            joint_curve=None,
            truths=np.zeros(len(pairs)),
            yardsticks=np.sqrt(population.squared_errors(pairs, n.astype(float))),
        )
        yield groups, ScenarioRun(experiment.null, small, experiment.design.seed)


def _extended(evaluations: Sequence[Evaluation], reps: Sequence[int], runner: Runner, family: int) -> list[Evaluation]:
    works = []
    for each, more in zip(evaluations, reps, strict=True):
        works.append(each.null.trial.work(more, each.null.reps, family))
        works += [r.trial.work(more, r.reps, _REFERENCE_FAMILY + family) for r in each.references.values()]
    totals = iter(runner.run(works))

    def grown(outcome: ScenarioRun, more: int) -> ScenarioRun:
        return replace(outcome, reps=outcome.reps + more, totals=tally.add(outcome.totals, next(totals)))

    return [
        Evaluation(each.experiment, grown(each.null, more), {k: grown(r, more) for k, r in each.references.items()})
        for each, more in zip(evaluations, reps, strict=True)
    ]


def _further_reps(evaluation: Evaluation) -> int:
    """Double the repetitions while a light is undecided, up to the limit."""
    limit, done = evaluation.experiment.design.max_reps or DEFAULT_MAX_REPS, evaluation.null.reps
    is_open = any(evaluation.light(design).is_borderline for design in evaluation.designs)
    return max(min(done, limit - done), 0) if is_open else 0


def _before_effect(evaluation: Evaluation, scenario: TrueState) -> ScenarioRun:
    critical, margin = evaluation.pool_critical
    trial = replace(
        evaluation.null.trial,
        population=scenario.population,
        truths=true_effects(evaluation.experiment.family, scenario.population),
        pool_critical=(critical - margin, critical, critical + margin),
    )
    return ScenarioRun(scenario, trial, evaluation.null.seed, evaluation.experiment.design.reps)
