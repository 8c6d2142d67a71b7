"""Runs experiments on the engine: the null until each light is decided, then the effects."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from holdsup.engine import Runner, Tally, Work, tally
from holdsup.engine.runner import stream
from holdsup.engine.tally import UNDEFINED, Estimate
from holdsup.errors import InputError
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.outcomes import Normal
from holdsup.experiments.simulation.critical import calibrating_trials, pool_critical, pool_level
from holdsup.experiments.simulation.lights import TrafficLight
from holdsup.experiments.simulation.scores import Scoring
from holdsup.experiments.simulation.trial import Draws, SimulatedTrial
from holdsup.experiments.spec.experiment import Experiment, TrueState
from holdsup.experiments.spec.keys import DEFAULT_MAX_REPS
from holdsup.mentions import Option
from holdsup.stats.experiments.adjustments import ADJUSTMENTS
from holdsup.stats.experiments.contrasts import Family
from holdsup.stats.experiments.max_t import max_t

# For a checkpoint's settings. Raise it whenever the same input comes to be tallied differently.
METHOD = {"method": 3}
MAX_CORE_HOURS = 24
# The yellow limit hardly changes beyond so many units a group.
_LARGE_REFERENCE = 50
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
        return self.trial.scoring.figure(self.totals, design, name)

    def failed(self, design: str) -> int:
        return round(self.figure(design, "failed").value * self.reps)

    @cached_property
    def draws(self) -> list[Draws]:
        """The first simulated experiments themselves, drawn again from the same streams."""
        work = self.trial.work(min(self.reps, _MOST_DRAWN))
        return [self.trial.draw(stream(self.seed, work.family, first), size) for first, size in work.chunks()]


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`references` maps a number of groups to the standard design's outcome with that many.

    `calibrations` give repeat-and-pool its critical value. They start with the null, if its SDs are equal and normal.
    """

    experiment: Experiment
    null: ScenarioRun
    references: dict[int, ScenarioRun]
    calibrations: Sequence[ScenarioRun] = ()
    effects: Sequence[ScenarioRun] = ()

    @property
    def designs(self) -> tuple[str, ...]:
        return self.null.trial.designs

    @property
    def runs(self) -> tuple[ScenarioRun, ...]:
        return self.null, *self.effects

    @property
    def planned(self) -> ScenarioRun:
        """Under the first effect, if there is one."""
        return self.effects[0] if self.effects else self.null

    @property
    def failed(self) -> int:
        """Failed repetitions over all scenarios and designs."""
        return sum(outcome.failed(design) for outcome in self.runs for design in self.designs)

    def light(self, design: str) -> TrafficLight:
        rule = self.experiment.design.light
        error = self.null.figure(design, "relative_error")
        if design == "standard" and len(self.experiment.family) == 1:
            # Without selection the error is known exactly.
            trial = self.null.trial
            variance = trial.population.squared_errors(self.experiment.family, trial.n.astype(float))
            error = Estimate(float(variance[0] / trial.scoring.yardsticks[0] ** 2), 0.0)
        green, yellow = (
            self.references[groups].figure("standard", "relative_error") if groups > 2 else Estimate(1.0, 0.0)
            for groups in (rule.green_groups, rule.yellow_groups)
        )
        slack = 1 + rule.margin
        return TrafficLight(error, *(Estimate(slack * value, slack * mcse) for value, mcse in (green, yellow)))

    @cached_property
    def pool_critical(self) -> Estimate:
        """What the pooled data's t must exceed."""
        totals = [each.totals for each in self.calibrations]
        return pool_critical(totals, self.experiment.analysis) if totals else UNDEFINED

    def null_rate(self, design: str) -> Estimate:
        """How often the test that power uses declares an effect when there is none."""
        if DESIGNS[design].declared_by != "calibrated t":
            return self.null.figure(design, "declared")
        if list(self.calibrations) == [self.null]:  # the level itself, to within the error of the critical value
            level = pool_level(self.experiment.analysis)
            return Estimate(level, math.sqrt(level * (1 - level) / self.null.reps))
        return tally.share_above(self.null.totals["pool/strength"], self.pool_critical.value)


def evaluate(
    experiments: Sequence[Experiment],
    runner: Runner,
    designs: Collection[str] = DESIGNS,
    *,
    decide: bool = True,
    family: int = 0,
) -> list[Evaluation]:
    """All share random numbers; another `family` gives fresh ones. `decide` adds repetitions near a limit."""
    evaluations = [_not_yet_run(each, designs, runner.seed) for each in experiments]
    _check_work(evaluations)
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


def _not_yet_run(experiment: Experiment, designs: Collection[str], seed: int) -> Evaluation:
    population, analysis, n, ratio = experiment.null.population, experiment.analysis, experiment.n, None
    possible = tuple(name for name in designs if name not in experiment.stages.impossible)
    is_joint = any(ADJUSTMENTS[name].is_joint and not analysis.under(name).welch for name in analysis.adjustments)
    if is_joint and not all(DESIGNS[name].is_staged for name in possible):
        ratio = max_t(analysis.family, n / population.per_cluster, population.pooled_df(n)).tabulated_ratio()
    scoring = Scoring.under_null(population, analysis, experiment.reference_n)
    trial = SimulatedTrial(population, analysis, n, scoring, possible, experiment.stages, ratio)
    null, calibrations = ScenarioRun(experiment.null, trial, seed), []
    if "pool" in possible:
        calibrations = [replace(null, trial=each) for each in calibrating_trials(trial)]
        if type(population) is Normal and not np.ptp(population.scale):
            calibrations[0] = null
    return Evaluation(experiment, null, dict(_references(experiment, trial)), calibrations)


def _check_work(evaluations: Sequence[Evaluation]) -> None:
    costs = (e.null.trial.cost * e.experiment.design.reps * (1 + len(e.experiment.effects)) for e in evaluations)
    if (hours := sum(costs) / 3.6e12) > MAX_CORE_HOURS:
        work = f"This is about {hours:,.0f} core-hours of work, past the limit of {MAX_CORE_HOURS}."
        raise InputError(f"{work} Lower {Option('reps')}.", "reps")


def _references(experiment: Experiment, trial: SimulatedTrial) -> Iterator[tuple[int, ScenarioRun]]:
    """The standard design with all pairs of a few groups, at the experiment's typical n and spread."""
    rule, step = experiment.design.light, trial.population.per_cluster
    for groups in sorted({rule.green_groups, rule.yellow_groups} - {2}):
        typical = min(np.median(experiment.reference_n), max(np.median(experiment.n), _LARGE_REFERENCE * step))
        n = np.full(groups, max(round(float(typical) / step), 2) * step)
        scale = np.full(groups, np.median(trial.population.scale))
        population = replace(trial.population, location=np.zeros(groups), scale=scale, facing=1)
        analysis = replace(trial.analysis, family=Family.all_pairs(groups), direction=0)
        small = SimulatedTrial.for_relative_error(population, analysis, n)
        yield groups, ScenarioRun(experiment.null, small, experiment.design.seed)


def _extended(evaluations: Sequence[Evaluation], reps: Sequence[int], runner: Runner, family: int) -> list[Evaluation]:
    works: dict[ScenarioRun, Work] = {}
    for each, more in zip(evaluations, reps, strict=True):
        works |= {run: run.trial.work(more, run.reps, family) for run in (each.null, *each.calibrations)}
        works |= {run: run.trial.work(more, run.reps, _REFERENCE_FAMILY + family) for run in each.references.values()}
    grown = {
        run: replace(run, reps=run.reps + work.reps, totals=tally.add(run.totals, totals))
        for (run, work), totals in zip(works.items(), runner.run(list(works.values())), strict=True)
    }
    return [
        Evaluation(
            each.experiment,
            grown[each.null],
            {groups: grown[run] for groups, run in each.references.items()},
            [grown[run] for run in each.calibrations],
        )
        for each in evaluations
    ]


def _further_reps(evaluation: Evaluation) -> int:
    """Double the repetitions while a light is undecided, up to the limit."""
    limit, done = evaluation.experiment.design.max_reps or DEFAULT_MAX_REPS, evaluation.null.reps
    is_open = any(evaluation.light(design).is_borderline for design in evaluation.designs)
    return max(min(done, limit - done), 0) if is_open else 0


def _before_effect(evaluation: Evaluation, scenario: TrueState) -> ScenarioRun:
    null, experiment = evaluation.null.trial, evaluation.experiment
    scoring = replace(
        null.scoring,
        truths=experiment.truths(scenario),
        sought=experiment.sought(scenario),
        facing=scenario.population.facing,
        critical=evaluation.pool_critical,
    )
    trial = replace(null, population=scenario.population, scoring=scoring)
    return ScenarioRun(scenario, trial, evaluation.null.seed, evaluation.experiment.design.reps)
