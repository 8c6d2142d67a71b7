"""What a two-stage test needs from simulation, for plans and real data alike: above all repeat-and-pool's critical t.

That depends on the sizes and the comparisons alone.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from holdsup.engine import Runner, Tally
from holdsup.engine.tally import Estimate, quantile
from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.experiments.outcomes import Normal
from holdsup.experiments.simulation.scores import Scoring
from holdsup.experiments.simulation.trial import SimulatedTrial
from holdsup.experiments.spec.stages import Stages
from holdsup.stats.experiments.calibration import SD_RATIOS, SLACK
from holdsup.stats.experiments.contrasts import Family, Floats, Indices

_CRITICAL_REPS, _COVERAGE_REPS = 40_000, 4000
# Equal groups without a control strain the test only up to so many units each.
_SMALL_GROUP = 5


def calibrating_trials(trial: SimulatedTrial) -> list[SimulatedTrial]:
    """The same experiment with normal outcomes and no effect: with equal SDs, then with those that strain it most."""
    assert trial.stages is not None
    n, family, given = trial.stages.n1, trial.analysis.family, trial.population
    steady = [np.ones(len(n), dtype=bool)]
    if trial.analysis.is_calibrated:
        control = family.shared_control if len(family) > 1 else None
        first, n2 = np.arange(len(n)) == (family.members[0, 0] if control is None else control), trial.uneven_n2 or (0,)
        if family.shared_control is not None or n.min() <= _SMALL_GROUP * given.per_cluster or np.ptp(n2):
            steady.append(first if n2[0] == max(n2) else ~first)
        steady.append(n == n.max())
    scales = {each.tobytes(): np.where(each, 1.0, SD_RATIOS[-1]) for each in steady}
    clusters = given.per_cluster, given.icc, given.is_blocked
    return [
        replace(trial, population=Normal(np.zeros(len(n)), scale, *clusters, given.facing), designs=("pool",))
        for scale in scales.values()
    ]


def pool_level(analysis: FamilyAnalysis) -> float:
    """Towards benefit, a two-sided test errs half as often."""
    return analysis.alpha / 2 if analysis.direction else analysis.alpha


def pool_critical(totals: Sequence[Tally], analysis: FamilyAnalysis) -> Estimate:
    """From the tallies of `calibrating_trials`, in their order."""
    level = pool_level(analysis)
    equal, *strained = (each["pool/strength"] for each in totals)
    return max([quantile(equal, 1 - level), *(quantile(each, 1 - SLACK * level) for each in strained)])


def critical_for_data(analysis: FamilyAnalysis, n1: Indices, n2: Indices) -> float:
    """For these sizes of all groups in stage 1 and of the winner's in stage 2. The groups' order plays no part."""
    family = analysis.family
    order = np.lexsort((n1, np.bincount(family.members.ravel(), minlength=len(n1))))
    if len(family) == len(n1) * (len(n1) - 1) // 2 > 1 and family.is_pairs and not analysis.direction:
        family, n2 = Family.all_pairs(len(n1)), np.sort(n2)
    else:
        family = Family(np.argsort(order)[family.members], family.weights * (analysis.direction or 1))
    arrays = (family.members.ravel(), family.weights.ravel(), np.maximum(n1[order], 2), n2)
    settings = analysis.test, analysis.alpha, abs(analysis.direction), analysis.by_stage
    return _simulated(*(tuple(each.tolist()) for each in arrays), len(family), *settings)


@lru_cache(maxsize=64)
def _simulated(
    members: tuple[int, ...], weights: tuple[float, ...], n1: tuple[int, ...], n2: tuple[int, ...], contrasts: int,
    test: str | None, alpha: float, direction: int, by_stage: bool,
) -> float:  # fmt: skip
    family, n = Family(np.reshape(members, (-1, contrasts)), np.reshape(weights, (-1, contrasts))), np.array(n1)
    analysis = FamilyAnalysis(family, test, alpha=alpha, direction=direction, by_stage=by_stage)
    trials = calibrating_trials(_like_the_data(analysis, "pool", n, n2, np.zeros(len(n))))
    with Runner() as runner:
        return pool_critical(runner.run([trial.work(_CRITICAL_REPS) for trial in trials]), analysis).value


def coverage_for_data(analysis: FamilyAnalysis, design: str, n1: Indices, n2: Indices, means: Floats) -> float:
    """How often the design's interval covers its winner's true value, at these sizes and true means (in SDs)."""
    trial = _like_the_data(analysis, design, np.maximum(n1, 2), tuple(n2.tolist()), means)
    with Runner() as runner:
        (totals,) = runner.run([trial.work(_COVERAGE_REPS)])
    return trial.scoring.figure(totals, design, "coverage").value


def _like_the_data(
    analysis: FamilyAnalysis, design: str, n1: Indices, n2: tuple[int, ...], means: Floats
) -> SimulatedTrial:
    family, population = analysis.family, Normal(means, np.ones(len(n1)))
    # A winner of another width would have shared the same animals.
    stages = Stages(n1, {width: max(sum(n2) // width, 1) for width in np.unique(family.widths).tolist()}, {})
    scoring = replace(Scoring.under_null(population, analysis, n1.astype(float)), truths=family.values(means))
    return SimulatedTrial(population, replace(analysis, is_simulated=True), n1, scoring, (design,), stages, None, n2)
