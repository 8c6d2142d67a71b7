"""The four designs: how each estimates the winning contrast, how it declares it, and what it is called."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, TTest, critical_t, many_critical_t
from holdsup.stats.experiments.posterior import SIMULATION_TOLERANCE, Posterior, StageEvidence, mixture_posterior
from holdsup.stats.experiments.samples import Sample

Value = TypeVar("Value")


class _cached(cached_property[Value]):
    """Without Python 3.11's lock, which all instances share and which would make the threads take turns."""

    def __get__(self, instance: Any, owner: Any = None) -> Value:  # type: ignore[override]
        return vars(instance).setdefault(self.attrname, self.func(instance))


class Reported(NamedTuple):
    """What a design reports. Each is (repetitions,), and `contrast` is the winner's place in the family."""

    contrast: Indices
    estimate: Floats
    se: Floats
    df: Floats
    lower: Floats
    upper: Floats

    @property
    def test(self) -> TTest:
        return TTest(self.estimate, self.se, self.df)

    def excludes_zero(self, direction: int = 0) -> NDArray[np.bool_]:
        """On the side of benefit, if there is one."""
        return ((self.lower > 0) & (direction >= 0)) | ((self.upper < 0) & (direction <= 0))

    def strength(self, direction: int) -> Floats:
        """What a calibrated test compares with its critical value."""
        return direction * self.test.t if direction else np.abs(self.test.t)


@dataclass(frozen=True, eq=False)
class Picked:
    """The animals behind each repetition's winner. `screened` has all groups, and `repeated` only the winner's.

    Where there is a second stage, all the winners use equally many groups.
    """

    analysis: FamilyAnalysis
    winners: Indices
    screened: Sample
    repeated: Sample | None = None

    @_cached
    def contrasts(self) -> Family:
        won, width = self.analysis.family[self.winners], len(self.second.n)
        return Family(won.members[:width], won.weights[:width])

    @property
    def second(self) -> Sample:
        assert self.repeated is not None
        return self.repeated

    @_cached
    def first(self) -> Sample:
        """The winner's groups in stage 1."""
        return self.screened.of(self.contrasts.members)

    @_cached
    def evidence(self) -> StageEvidence:
        prior, data = map(self._for_mixture, (self.first, self.second))
        # A flat prior on σ, and not on its log, costs the likelihood one degree of freedom.
        return StageEvidence(*prior, data.estimate, data.se * np.sqrt(data.df / (data.df - 1)), data.df - 1)

    def _for_mixture(self, stage: Sample) -> TTest:
        """A pooled variance gives the right standard error, whatever the spreads, only if the groups weigh alike."""
        weights = self.contrasts.weights
        pooled, parts = stage.test(weights, welch=False), weights**2 / stage.n
        is_balanced = np.ptp(parts, axis=0) <= 1e-9 * parts[0]
        # A lone animal has no variance of its own.
        if not self.analysis.welch or is_balanced.all() or stage.n.min() < 2:
            return pooled
        estimate, se, df = stage.test(weights, welch=True)
        return TTest(*np.where(is_balanced, pooled, [estimate, se, np.maximum(np.floor(df + 1e-9), 2)]))

    @_cached
    def posterior(self) -> Posterior:
        precision = {"tolerance": SIMULATION_TOLERANCE} if self.analysis.is_simulated else {}
        return mixture_posterior(*self.evidence, self.analysis.weight, alpha=self.analysis.alpha, **precision)

    def reported(self, test: TTest, levels: Floats | None = None) -> Reported:
        """`levels` holds each repetition's own α, where Welch's test is calibrated."""
        critical = many_critical_t if self.analysis.is_simulated else critical_t
        margin = critical(self.analysis.alpha, test.df) * test.se
        if levels is not None and (own := np.flatnonzero(levels < self.analysis.alpha)).size:
            for level in np.unique(levels[own]).tolist():
                rows = levels == level
                margin[rows] = critical(level, test.df[rows]) * test.se[rows]
        return Reported(self.winners, *test, test.estimate - margin, test.estimate + margin)


def _standard(data: Picked) -> Reported:
    levels = data.analysis.calibration(data.screened.n).levels(data.analysis.alpha)
    return data.reported(data.analysis.test_each(data.screened, data.winners), levels[data.winners])


def _pool(data: Picked) -> Reported:
    weights, welch = data.contrasts.weights, data.analysis.welch
    if data.analysis.by_stage:
        return data.reported(data.first.test_by_stage(data.second, weights, welch=welch))
    return data.reported(data.first.joined(data.second).test(weights, welch=welch))


def _replace(data: Picked) -> Reported:
    analysis, weights = data.analysis, data.contrasts.weights
    distinct, index = np.unique(data.winners, return_inverse=True)
    levels = np.full(len(distinct), analysis.alpha)
    # Each winner is now a single comparison, and for that a pair of equal groups needs no calibration.
    if np.ptp(data.second.n) or len(weights) > 2:
        for at, own in enumerate(analysis.family.weights[: len(weights), distinct].T):
            alone = replace(analysis, family=Family.of([dict(enumerate(own))]))
            (levels[at],) = alone.calibration(data.second.n).levels(analysis.alpha)
    return data.reported(data.second.test(weights, welch=analysis.welch), levels[index])


def _mixture(data: Picked) -> Reported:
    after = data.posterior
    return Reported(data.winners, after.mean, after.sd, data.evidence.df2, after.lower, after.upper)


@dataclass(frozen=True)
class Strategy:
    """`least_repeated` is the fewest units a group that stage 2 needs, and `least_df` its degrees of freedom.

    A winner is declared by its adjusted p, by a critical |t| calibrated under the null, or by its interval.
    `test` and `ending` are templates that describe the declaration and the analysis after stage 2.
    """

    label: str
    in_sentence: str
    remark: str
    estimate: Callable[[Picked], Reported]
    declared_by: Literal["adjusted p", "calibrated t", "interval"]
    test: str
    ending: str = ""
    least_repeated: int = 0
    least_df: int = 0
    is_bayesian: bool = False

    @property
    def is_staged(self) -> bool:
        return self.least_repeated > 0


DESIGNS = {
    "standard": Strategy(
        "Standard", "the standard design", "stage 1 alone; inflated by selection",
        _standard, "adjusted p", "{adjusted} ≤ {alpha:g}",
    ),
    "pool": Strategy(
        "Repeat and pool", "repeat-and-pool", "both stages; still inflated",
        _pool, "calibrated t", "{t} above {critical:.2f} in the pooled data, a critical value simulated under the null",
        "analyse both stages' animals together", least_repeated=1,
    ),
    "replace": Strategy(
        "Repeat and replace", "repeat-and-replace", "stage 2 alone; unbiased but noisy",
        _replace, "interval", "p ≤ {alpha:g} in stage 2",
        "estimate the effect from the new animals alone", least_repeated=2,
    ),
    "bayes": Strategy(
        "Bayesian mixture", "the Bayesian two-stage design", "both stages; shrunk towards 0",
        _mixture, "interval", "a {level} credible interval that excludes 0",
        "combine the stages by a robust mixture prior (weight {weight:g})", least_repeated=2, least_df=2,
        is_bayesian=True,
    ),
}  # fmt: skip
LABELS = {name: design.label for name, design in DESIGNS.items()}
