"""How a family of contrasts is tested, adjusted and searched for its winner."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from holdsup.stats.experiments.adjustments import ADJUSTMENTS, Adjusted, Ratio, Tested
from holdsup.stats.experiments.calibration import Calibration
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, TTest
from holdsup.stats.experiments.samples import Sample
from holdsup.stats.experiments.winner import find_winners

TESTS = ("calibrated", "welch", "pooled")
DIRECTIONS = {None: 0, "higher": 1, "lower": -1}
_MOST_TERMS_AT_ONCE = 250_000


class AdjustedWinner(NamedTuple):
    """Each is (repetitions,). `finds` says whether a contrast that carries the effect is declared, winner or not."""

    contrast: Indices
    estimate: Floats
    p: Floats
    finds: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class FamilyAnalysis:
    """The first of `adjustments` decides, and any others are for comparison. `weight` is the mixture's ω.

    `direction` is the sign that a winner must have, or 0 for either. `by_stage` blocks pooled stages on the stage.
    `is_simulated` allows interpolated critical values and a coarser quadrature, good to 1e-6 standard errors.
    """

    family: Family
    test: str | None = None
    adjustments: tuple[str, ...] = ("holm",)
    alpha: float = 0.05
    weight: float = 0.5
    direction: int = 0
    by_stage: bool = True
    is_simulated: bool = False
    _calibrations: dict[bytes, Calibration] = field(default_factory=dict, init=False, repr=False)

    @property
    def welch(self) -> bool:
        """Unless a test is named, Dunnett's and Tukey's methods pool the variance and the others use Welch's test."""
        return self.test != "pooled" if self.test else not ADJUSTMENTS[self.adjustments[0]].is_joint

    @property
    def is_calibrated(self) -> bool:
        return self.welch and self.test != "welch"

    def calibration(self, n: Floats | Indices) -> Calibration:
        """Of Welch's p-values, with n units in each group."""
        sizes = n.ravel().astype(np.float64)
        if (key := sizes.tobytes()) not in self._calibrations:
            found = Calibration.of(self.family, sizes, self.alpha) if self.is_calibrated else None
            self._calibrations[key] = found or Calibration.none(self.family)
        return self._calibrations[key]

    @property
    def label(self) -> str:
        adjustment = ADJUSTMENTS[self.adjustments[0]]
        return "Šidák" if self.welch and adjustment.is_joint else adjustment.label

    def under(self, adjustment: str) -> "FamilyAnalysis":
        return self if self.adjustments == (adjustment,) else replace(self, adjustments=(adjustment,))

    def test_all(self, sample: Sample) -> TTest:
        """Every contrast, as (contrasts, repetitions)."""
        return sample.test(self.family.weights[..., None], self.family.members[..., None], welch=self.welch)

    def winners(self, sample: Sample) -> Indices:
        """Each repetition's contrast with the least `doubt`."""
        (variances, df), calibration = sample.variances_of_means(welch=self.welch), self.calibration(sample.n)
        given = sample.mean, variances, df.ravel() if self.welch else None, self.direction
        if len(calibration.curves) < 2:
            return find_winners(self.family, *given)
        # A calibration keeps the order within each kind of contrast, so only the kinds' winners need compete.
        kinds = (np.flatnonzero(calibration.kinds == kind) for kind in range(len(calibration.curves)))
        finalists = np.array([kind[find_winners(self.family[kind], *given)] for kind in kinds])
        doubts = [self.doubt(sample, self.test_each(sample, each), each) for each in finalists]
        return finalists[np.argmin(doubts, axis=0), np.arange(finalists.shape[1])]

    def doubt(self, sample: Sample, test: TTest, contrasts: Indices) -> Floats:
        """What ranks these contrasts: the calibrated p or, for one that points away from benefit, 1 + |t|."""
        p = self.calibration(sample.n).p(test.p, contrasts)
        return np.where(self.direction * test.estimate < 0, 1 + np.abs(test.t), p) if self.direction else p

    def ranking(self, sample: Sample) -> Indices:
        """The contrasts of a batch of one, from the winner down."""
        test = TTest(*(part[:, 0] for part in self.test_all(sample)))
        test = test.only_where(sample.squares[self.family.members, 0].sum(axis=0) > 0)
        return np.lexsort((-np.abs(test.t), self.doubt(sample, test, np.arange(len(self.family)))))

    def test_each(self, sample: Sample, contrasts: Indices) -> TTest:
        """One contrast in each repetition."""
        chosen = self.family[contrasts]
        return sample.test(chosen.weights, chosen.members, welch=self.welch)

    def adjust_all(self, sample: Sample) -> tuple[TTest, Adjusted]:
        """Every contrast of a batch of one, as (contrasts,)."""
        test = TTest(*(part[:, 0] for part in self.test_all(sample)))
        # What cannot be tested stays in the family, as a comparison that showed nothing.
        padded = TTest(*np.where(test.se > 0, test, [[0], [1], [1]]))
        tested = Tested(self.family, sample.mean[:, 0], sample.n[:, 0], padded, self.welch, self.calibration(sample.n))
        return test, ADJUSTMENTS[self.adjustments[0]].of_family(tested, self.alpha)

    def adjust_winners(
        self, sample: Sample, winners: Indices, test: TTest, ratio: Ratio | None, sought: Floats
    ) -> Iterator[tuple[str, AdjustedWinner]]:
        """The winner under each adjustment. One that takes the other test has winners of its own.

        sought : (contrasts,). The true sign of each contrast that carries the effect, and 0 for the others.
        """
        for welch in (self.welch, not self.welch):
            names = [name for name in self.adjustments if self.under(name).welch == welch]
            if not names:
                continue
            analysis, joint = self.under(names[0]), None if welch else ratio
            if welch != self.welch:
                winners = analysis.winners(sample)
                test = analysis.test_each(sample, winners)
            p, t, size = np.minimum(analysis.doubt(sample, test, winners), 1), test.t, len(self.family)
            steps_up, parts = any(ADJUSTMENTS[name].step_up for name in names), []
            for rows in self._portions(np.arange(len(p))) if steps_up else [slice(None)]:
                ordered = np.sort(analysis._all_p(sample.repetitions(rows), 0)[0]) if steps_up else None
                parts.append([ADJUSTMENTS[name].of_smallest(p[rows], t[rows], size, joint, ordered) for name in names])
            for name, adjusted in zip(names, np.hstack(parts), strict=True):
                is_declared = adjusted <= self.alpha
                finds = is_declared & (sought[winners] * test.estimate > 0)
                # Nothing is declared unless the winner is, so few repetitions need the whole family.
                for rows in self._portions(np.flatnonzero(is_declared & ~finds & sought.any())):
                    finds[rows] = analysis._finds(sample.repetitions(rows), name, joint, sought)
                yield name, AdjustedWinner(winners, test.estimate, adjusted, finds)

    def _portions(self, rows: Indices) -> list[Any]:
        """A few repetitions at a time, to bound the memory."""
        step = max(_MOST_TERMS_AT_ONCE // self.family.members.size, 1)
        return [rows[first : first + step] for first in range(0, len(rows), step)]

    def _all_p(self, sample: Sample, least_t: float) -> tuple[Floats, Floats]:
        """p and t, as (repetitions, contrasts). Below `least_t`, p is given as 1, which spares most of the work."""
        test, p = self.test_all(sample), np.ones((len(self.family), sample.mean.shape[1]))
        cells = np.nonzero(np.abs(test.t) >= least_t)
        p[cells] = np.minimum(self.doubt(sample, TTest(*(part[cells] for part in test)), cells[0]), 1)
        return p.T.copy(), test.t.T

    def _finds(self, sample: Sample, adjustment: str, ratio: Ratio | None, sought: Floats) -> NDArray[np.bool_]:
        p, t = self._all_p(sample, -ndtri(self.alpha / 2))
        order = np.argsort(p)
        p, t = (np.take_along_axis(values, order, axis=1) for values in (p, t))
        return np.any((ADJUSTMENTS[adjustment].of_many(p, t, ratio) <= self.alpha) & (sought[order] * t > 0), axis=1)
