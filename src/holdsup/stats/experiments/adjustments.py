"""The ten multiplicity adjustments, for one experiment's family of contrasts."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.stats.experiments import splits, stepwise
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, critical_t
from holdsup.stats.experiments.max_t import AgainstControl, Directions, MaxT, Range, max_t

NAMES = {
    "none": "no adjustment",
    "bonferroni": "Bonferroni",
    "holm": "Holm",
    "hochberg": "Hochberg",
    "hommel": "Hommel",
    "bh": "Benjamini–Hochberg",
    "dunnett": "Dunnett",
    "dunnett-step-down": "step-down Dunnett",
    "tukey": "Tukey",
    "tukey-step-down": "step-down Tukey",
    "shaffer": "Shaffer S2",
}
# These rest on the joint distribution of t statistics that share one pooled variance.
POOLED_ONLY = ("dunnett", "dunnett-step-down", "tukey", "tukey-step-down")
STEP_UP = {"hochberg": stepwise.hochberg, "hommel": stepwise.hommel, "bh": stepwise.benjamini_hochberg}

# The most groups for which each exact search stays within about a second.
_MOST_FOR_SHAFFER, _MOST_FOR_TUKEY, _MOST_FOR_UNEQUAL_TUKEY = 50, 30, 7
_APPROXIMATE = "This family has no exact formula, so adjusted p-values are good to about two digits."
SMALLEST_P = float(np.finfo(float).tiny)


@dataclass(frozen=True)
class Tested:
    """A family's tests. `pooled_df` is None for Welch's, whose order need not be that of the differences."""

    family: Family
    means: Floats
    sizes: Floats
    t: Floats
    p: Floats
    df: Floats
    pooled_df: float | None


class Adjusted(NamedTuple):
    """estimate ± critical · se are simultaneous intervals. `caveat` names a bound or approximation, if one was used."""

    p: Floats
    critical: Floats
    caveat: str


def adjust(method: str, tested: Tested, alpha: float) -> Adjusted:
    size, raw = len(tested.family), np.maximum(tested.p, SMALLEST_P)
    if method == "none" or size == 1:
        return Adjusted(raw, critical_t(alpha, tested.df), "")
    order = np.lexsort((-np.abs(tested.t), raw))
    p, caveat = raw[order], ""
    if method in POOLED_ONLY:
        assert tested.pooled_df is not None
        joint = max_t(tested.family, tested.sizes, tested.pooled_df)
        critical = np.full(size, joint.critical(alpha))
        ratios, caveat = _joint_ratios(method, tested, joint, order)
        adjusted = _step_down(p, ratios) if method.endswith("step-down") else p * np.fromiter(ratios, float)
    else:
        critical = critical_t(alpha / size, tested.df)
        if method in STEP_UP:
            adjusted = STEP_UP[method](p)
        elif method == "shaffer" and tested.family.is_pairs:
            multipliers, caveat = _shaffer_multipliers(tested, order)
            adjusted = _step_down(p, multipliers)
        else:
            adjusted = p * size if method == "bonferroni" else _step_down(p, range(size, 0, -1))
    return Adjusted(np.clip(adjusted[np.argsort(order)], raw, np.minimum(size * raw, 1)), critical, caveat)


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


def _shaffer_multipliers(tested: Tested, order: Indices) -> tuple[Iterable[float], str]:
    used = np.unique(tested.family.members)
    is_by_means = tested.pooled_df is not None and tested.family.is_all_pairs and np.ptp(tested.sizes[used]) == 0
    if is_by_means and len(used) <= _MOST_FOR_SHAFFER:
        best = _splits_by_step(tested, order, splits.with_most_pairs)
        return (splits.pairs_within(*found) for found in best), ""
    multipliers, is_exact = splits.most_true(tested.family[order])
    bound = "Shaffer's static multipliers" if tested.family.is_all_pairs else "Holm's multipliers"
    return multipliers, "" if is_exact else f"The exact search is too large here, so {bound} stand in: a safe bound."


def _joint_ratios(method: str, tested: Tested, joint: MaxT, order: Indices) -> tuple[Iterable[float], str]:
    c, family = np.abs(tested.t[order]), tested.family
    if not method.endswith("step-down"):
        return joint.ratio(c), "" if joint.is_exact else _APPROXIMATE
    if isinstance(joint, AgainstControl):
        return joint.remaining_ratios(order, c), ""
    if method == "tukey-step-down" and isinstance(joint, Range) and joint.groups <= _MOST_FOR_TUKEY:
        found = _splits_by_step(tested, order, splits.least_even)
        return (joint.largest_split_ratio(sorted(each), at) for each, at in zip(found, c, strict=True)), ""

    directions = joint if isinstance(joint, Directions) else Directions(family, tested.sizes, joint.df)
    caveat = _APPROXIMATE
    if method == "tukey-step-down" and family.is_pairs:
        if len(np.unique(family.members)) <= _MOST_FOR_UNEQUAL_TUKEY:
            steps = zip(splits.maximal_subsets(family[order]), c, strict=True)
            return (directions.largest_subset_ratio([order[s] for s in sets], at) for sets, at in steps), caveat
        caveat += " The exact search is too large here, so the unconstrained step-down test stands in: a safe bound."
    return np.minimum(directions.remaining_ratios(order, c), joint.ratio(c)), caveat
