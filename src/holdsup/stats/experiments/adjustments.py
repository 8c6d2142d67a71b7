"""The ten multiplicity adjustments: of a whole family in one experiment, or of the smallest p in each of many."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.special import xlog1py

from holdsup.stats.experiments import splits, stepwise
from holdsup.stats.experiments.calibration import Calibration
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, TTest, critical_t
from holdsup.stats.experiments.max_t import AgainstControl, Directions, MaxT, Range, max_t

# The most groups for which each exact search stays within about a second.
_MOST_FOR_SHAFFER, _MOST_FOR_TUKEY, _MOST_FOR_UNEQUAL_TUKEY = 50, 30, 7
_APPROXIMATE = "This family has no exact formula, so adjusted p-values are good to about two digits."
_SIDAK = "With Welch's tests the correlations are unknown, so Šidák's adjustment stands in: a bound for any of them."
SMALLEST_P = float(np.finfo(float).tiny)


@dataclass(frozen=True)
class Tested:
    """One experiment. `means` and `sizes` are (groups,), and `test` is (contrasts,)."""

    family: Family
    means: Floats
    sizes: Floats
    test: TTest
    welch: bool
    calibration: Calibration


class Adjusted(NamedTuple):
    """estimate ± critical · se are simultaneous intervals. `caveat` names a bound or approximation, if one was used."""

    p: Floats
    critical: Floats
    caveat: str


# From the contrasts' order by p, and their joint distribution if it is known, to each step's multiplier and a caveat.
Steps: TypeAlias = Callable[[Tested, Indices, Any], tuple[Iterable[float], str]]
Ratio: TypeAlias = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Adjustment:
    """`parent` is the single-step method that gives the intervals and, unless the method steps up, the smallest p."""

    label: str
    parent: str
    step_down: Steps | None = None
    step_up: Callable[[Floats], Floats] | None = None
    step_up_of_smallest: Callable[[Floats], Floats] | None = None

    @property
    def is_joint(self) -> bool:
        """Whether it rests on the joint distribution of the t statistics, which is known if they share a variance."""
        return self.parent in ("dunnett", "tukey")

    def of_family(self, tested: Tested, alpha: float) -> Adjusted:
        test, size, levels = tested.test, len(tested.family), tested.calibration.levels
        raw = np.maximum(tested.calibration.p(test.p, np.arange(size)), SMALLEST_P)
        if self.parent == "none" or size == 1:
            return Adjusted(raw, critical_t(levels(alpha), test.df), "")
        joint = max_t(tested.family, tested.sizes, float(test.df[0])) if self.is_joint and not tested.welch else None
        if joint is not None:
            critical, caveat = np.full(size, joint.critical(alpha)), "" if joint.is_exact else _APPROXIMATE
        elif self.is_joint:
            critical, caveat = critical_t(levels(float(_sidak(alpha, 1 / size))), test.df), _SIDAK
        else:
            critical, caveat = critical_t(levels(alpha / size), test.df), ""
        order = np.lexsort((-np.abs(test.t), raw))
        p = raw[order]
        if self.step_up is not None:
            adjusted = self.step_up(p)
        elif self.step_down is None:
            adjusted = self._single_step(p, test.t[order], size, None if joint is None else joint.ratio)
        elif self.is_joint and joint is None:
            adjusted = _step_down(p, _sidak(p, np.arange(size, 0, -1.0)) / p)
        else:
            multipliers, caveat = self.step_down(tested, order, joint)
            adjusted = _step_down(p, multipliers)
        return Adjusted(np.clip(adjusted[np.argsort(order)], raw, np.minimum(size * raw, 1)), critical, caveat)

    def of_smallest(self, p: Floats, t: Floats, size: int, ratio: Ratio | None, ordered: Floats | None) -> Floats:
        """What `of_family` gives the smallest p of each experiment.

        p, t : (repetitions,). Those of each experiment's winner.
        ratio : that of the joint distribution, for a joint method with a pooled variance.
        ordered : (repetitions, contrasts). All p-values in rising order, for a method that steps up.
        """
        if self.step_up is None or ordered is None:
            return np.minimum(self._single_step(p, t, size, ratio), 1)
        return self.step_up_of_smallest(ordered) if self.step_up_of_smallest else self.step_up(ordered)[:, 0].copy()

    def of_many(self, p: Floats, t: Floats, ratio: Ratio | None) -> Floats:
        """What `of_family` gives each of many experiments, as (repetitions, contrasts) with p in rising order.

        A method that searches one family at a time gets the bound of Hochberg's or Holm's, or of its single step.
        """
        if self.step_up is not None:
            return stepwise.hochberg(p) if self.step_up_of_smallest else self.step_up(p)
        size = p.shape[-1]
        single = self._single_step(p, t, size, ratio)
        if self.step_down is None:
            return single
        return np.maximum.accumulate(np.minimum(single, p * np.arange(size, 0, -1)), axis=-1)

    def _single_step(self, p: Floats, t: Floats, size: int, ratio: Ratio | None) -> Floats:
        if not self.is_joint:
            return p if self.parent == "none" else p * size
        return _sidak(p, size) if ratio is None else p * ratio(np.abs(t))


def _sidak(p: Floats | float, tests: Floats | float) -> Floats:
    """1 − (1 − p)^tests, with the digits of a tiny p."""
    return -np.expm1(xlog1py(tests, -p))


def _step_down(p: Floats, multipliers: Iterable[float]) -> Floats:
    """The running maximum, which draws no more multipliers once it reaches 1.

    Ties all get the largest of their values, so that neither rounding nor the order of the groups decides.
    """
    adjusted, largest = np.ones(len(p)), 0.0
    for step, multiplier in enumerate(multipliers):
        largest = max(largest, p[step] * multiplier)
        if largest >= 1:
            break
        adjusted[step] = largest
    return adjusted[np.searchsorted(p, p * (1 + 1e-10), side="right") - 1]


def _splits_by_step(tested: Tested, order: Indices, keep: splits.Keep) -> Iterable[splits.Splits]:
    used, pairs = np.unique(tested.family.members[:, order], return_inverse=True)
    return (splits.splits_of_means(tested.means[used], pair, keep) for pair in pairs.T)


def _holm(tested: Tested, order: Indices, joint: None) -> tuple[Iterable[float], str]:
    return range(len(order), 0, -1), ""


def _shaffer(tested: Tested, order: Indices, joint: None) -> tuple[Iterable[float], str]:
    if not tested.family.is_pairs:
        return _holm(tested, order, joint)
    used = np.unique(tested.family.members)
    is_by_means = not tested.welch and tested.family.is_all_pairs and np.ptp(tested.sizes[used]) == 0
    if is_by_means and len(used) <= _MOST_FOR_SHAFFER:
        best = _splits_by_step(tested, order, splits.with_most_pairs)
        return (splits.pairs_within(*found) for found in best), ""
    multipliers, is_exact = splits.most_true(tested.family[order])
    bound = "Shaffer's static multipliers" if tested.family.is_all_pairs else "Holm's multipliers"
    return multipliers, "" if is_exact else f"The exact search is too large here, so {bound} stand in: a safe bound."


def _dunnett(tested: Tested, order: Indices, joint: MaxT) -> tuple[Iterable[float], str]:
    c = np.abs(tested.test.t[order])
    if isinstance(joint, AgainstControl):
        return joint.remaining_ratios(order, c), ""
    directions = joint if isinstance(joint, Directions) else Directions(tested.family, tested.sizes, joint.df)
    return np.minimum(directions.remaining_ratios(order, c), joint.ratio(c)), _APPROXIMATE


def _tukey(tested: Tested, order: Indices, joint: MaxT) -> tuple[Iterable[float], str]:
    c, family = np.abs(tested.test.t[order]), tested.family
    if isinstance(joint, AgainstControl) or not family.is_pairs:
        return _dunnett(tested, order, joint)
    if isinstance(joint, Range) and joint.groups <= _MOST_FOR_TUKEY:
        found = _splits_by_step(tested, order, splits.least_even)
        return (joint.largest_split_ratio(sorted(each), at) for each, at in zip(found, c, strict=True)), ""
    if isinstance(joint, Directions) and len(np.unique(family.members)) <= _MOST_FOR_UNEQUAL_TUKEY:
        steps = zip(splits.maximal_subsets(family[order]), c, strict=True)
        return (joint.largest_subset_ratio([order[s] for s in sets], at) for sets, at in steps), _APPROXIMATE
    ratios, caveat = _dunnett(tested, order, joint)
    bound = "The exact search is too large here, so the unconstrained step-down test stands in: a safe bound."
    return ratios, f"{caveat} {bound}"


ADJUSTMENTS = {
    "none": Adjustment("no adjustment", "none"),
    "bonferroni": Adjustment("Bonferroni", "bonferroni"),
    "holm": Adjustment("Holm", "bonferroni", _holm),
    "hochberg": Adjustment("Hochberg", "bonferroni", step_up=stepwise.hochberg),
    "hommel": Adjustment("Hommel", "bonferroni", None, stepwise.hommel, stepwise.hommel_of_smallest),
    "bh": Adjustment("Benjamini–Hochberg", "bonferroni", step_up=stepwise.benjamini_hochberg),
    "dunnett": Adjustment("Dunnett", "dunnett"),
    "dunnett-step-down": Adjustment("step-down Dunnett", "dunnett", _dunnett),
    "tukey": Adjustment("Tukey", "tukey"),
    "tukey-step-down": Adjustment("step-down Tukey", "tukey", _tukey),
    "shaffer": Adjustment("Shaffer S2", "bonferroni", _shaffer),
}
NAMES = {name: adjustment.label for name, adjustment in ADJUSTMENTS.items()}
