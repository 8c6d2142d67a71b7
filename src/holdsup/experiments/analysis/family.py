"""How a family of contrasts is tested, adjusted and searched for its winner."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from holdsup.stats.experiments.adjustments import ADJUSTMENTS, Adjusted, Ratio, Tested
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, TTest
from holdsup.stats.experiments.samples import Sample
from holdsup.stats.experiments.winner import find_winners

TESTS = ("welch", "pooled")
_MOST_TERMS_AT_ONCE = 250_000


class AdjustedWinner(NamedTuple):
    """Each is (repetitions,)."""

    contrast: Indices
    estimate: Floats
    p: Floats


@dataclass(frozen=True, eq=False)
class FamilyAnalysis:
    """The first of `adjustments` decides, and any others are for comparison. `weight` is the mixture's ω.

    `is_simulated` allows interpolated critical values and a coarser quadrature, good to 1e-6 standard errors.
    """

    family: Family
    test: str | None = None
    adjustments: tuple[str, ...] = ("holm",)
    alpha: float = 0.05
    weight: float = 0.5
    is_simulated: bool = False

    @property
    def welch(self) -> bool:
        """Unless a test is named, Dunnett's and Tukey's methods pool the variance and the others use Welch's test."""
        return self.test == "welch" if self.test else not ADJUSTMENTS[self.adjustments[0]].is_joint

    @property
    def label(self) -> str:
        adjustment = ADJUSTMENTS[self.adjustments[0]]
        return "Šidák" if self.welch and adjustment.is_joint else adjustment.label

    def under(self, adjustment: str) -> "FamilyAnalysis":
        return replace(self, adjustments=(adjustment,))

    def test_all(self, sample: Sample) -> TTest:
        """Every contrast, as (contrasts, repetitions)."""
        return sample.test(self.family.weights[..., None], self.family.members[..., None], welch=self.welch)

    def winners(self, sample: Sample) -> Indices:
        """Each repetition's contrast with the smallest unadjusted p."""
        variances, df = sample.variances_of_means(welch=self.welch)
        return find_winners(self.family, sample.mean, variances, df.ravel() if self.welch else None)

    def test_each(self, sample: Sample, contrasts: Indices) -> TTest:
        """One contrast in each repetition."""
        chosen = self.family[contrasts]
        return sample.test(chosen.weights, chosen.members, welch=self.welch)

    def adjust_all(self, sample: Sample) -> tuple[TTest, Adjusted]:
        """Every contrast of a batch of one, as (contrasts,)."""
        test = TTest(*(part[:, 0] for part in self.test_all(sample)))
        # What cannot be tested stays in the family, as a comparison that showed nothing.
        padded = TTest(*np.where(test.se > 0, test, [[0], [1], [1]]))
        tested = Tested(self.family, sample.mean[:, 0], sample.n[:, 0], padded, self.welch)
        return test, ADJUSTMENTS[self.adjustments[0]].of_family(tested, self.alpha)

    def adjust_winners(
        self, sample: Sample, winners: Indices, test: TTest, ratio: Ratio | None
    ) -> Iterator[tuple[str, AdjustedWinner]]:
        """The winner under each adjustment. One that takes the other test has winners of its own."""
        for welch in (self.welch, not self.welch):
            names = [name for name in self.adjustments if self.under(name).welch == welch]
            if not names:
                continue
            analysis = self.under(names[0])
            if welch != self.welch:
                winners = analysis.winners(sample)
                test = analysis.test_each(sample, winners)
            p, t, size, adjusted = test.p, test.t, len(self.family), []
            for rows, ordered in analysis._ordered_p(sample, any(ADJUSTMENTS[name].step_up for name in names)):
                given = p[rows], t[rows], size, None if welch else ratio, ordered
                adjusted.append([ADJUSTMENTS[name].of_smallest(*given) for name in names])
            for name, values in zip(names, np.hstack(adjusted), strict=True):
                yield name, AdjustedWinner(winners, test.estimate, values)

    def _ordered_p(self, sample: Sample, is_needed: bool) -> Iterator[tuple[slice, Floats | None]]:
        """Sorted p-values as (repetitions, contrasts), a few repetitions at a time to bound the memory."""
        reps = sample.mean.shape[1]
        step = max(_MOST_TERMS_AT_ONCE // self.family.members.size, 1) if is_needed else reps
        for first in range(0, reps, step):
            rows = slice(first, first + step)
            yield rows, np.sort(self.test_all(sample.repetitions(rows)).p.T.copy()) if is_needed else None
