"""The contrast with the smallest p-value, in each of many experiments."""

import math

import numpy as np

from holdsup.compiled import inlined, jitable, kernel
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, t_test

# Experiments go through in blocks of so many, side by side, so that the inner loops use SIMD.
_LANES = 64


def find_winners(
    family: Family, means: Floats, variances_of_means: Floats, df: Floats | None, direction: int = 0
) -> Indices:
    """From (groups, repetitions) to (repetitions,). `df` is (groups,) for Welch's test, and None if pooled.

    With a `direction` of 1 or −1, only contrasts of that sign can win. If there is none, the nearest t does.
    """
    if len(family) == 1:
        return np.zeros(means.shape[1], dtype=np.intp)
    weights, welch_df = family.weights * (direction or 1), np.empty(0) if df is None else df
    winners, experiments, contrasts = _contenders(
        family.members, weights, family.widths, means, variances_of_means, welch_df, direction != 0
    )
    if df is None or not len(experiments):
        return winners
    # The bounds left these experiments open, so their p-values decide.
    contested = np.unique(experiments)
    experiments, contrasts = np.r_[contested, experiments], np.r_[winners[contested], contrasts]
    groups = family.members[:, contrasts]
    cells = groups, experiments
    p = t_test(family.weights[:, contrasts], means[cells], variances_of_means[cells], df[groups], welch=True).p
    order = np.lexsort((p, experiments))
    winners[contested] = contrasts[order[np.searchsorted(experiments[order], contested)]]
    return winners


@jitable
def _welch_df(members: Indices, weights: Floats, variances: Floats, df: Floats, contrast: int, lane: int) -> float:
    total = squares = 0.0
    for slot in range(len(members)):
        group = members[slot, contrast]
        part = weights[slot, contrast] ** 2 * variances[group, lane]
        total += part
        squares += part * part / df[group]
    return total * total / squares


@inlined
def _squared_t(
    members: Indices, weights: Floats, widths: Indices, mean: Floats, variance: Floats, is_signed: bool, t2: Floats
) -> None:
    """Fill `t2`, (contrasts, lanes), from `mean` and `variance`, (groups, lanes). If signed, it keeps t's sign."""
    estimate, spread, lanes = np.zeros(_LANES), np.zeros(_LANES), mean.shape[1]
    for contrast in range(len(widths)):
        for slot in range(widths[contrast]):
            group, weight = members[slot, contrast], weights[slot, contrast]
            for lane in range(lanes):
                estimate[lane] += weight * mean[group, lane]
                spread[lane] += weight * weight * variance[group, lane]
        for lane in range(lanes):
            t2[contrast, lane] = estimate[lane] * (abs(estimate[lane]) if is_signed else estimate[lane]) / spread[lane]
            estimate[lane], spread[lane] = 0.0, 0.0


@inlined
def _leaders(t2: Floats, lanes: int) -> tuple[Indices, Floats]:
    """Each lane's contrast with the largest t², and that t²."""
    leader, best = np.zeros(lanes, dtype=np.intp), np.full(lanes, -np.inf)
    for contrast in range(len(t2)):
        for lane in range(lanes):
            is_ahead = t2[contrast, lane] > best[lane]
            best[lane] = t2[contrast, lane] if is_ahead else best[lane]
            leader[lane] = contrast if is_ahead else leader[lane]
    return leader, best


@kernel
def _contenders(
    members: Indices, weights: Floats, widths: Indices, means: Floats, variances: Floats, df: Floats, is_signed: bool
) -> tuple[Indices, Indices, Indices]:
    """Each experiment's largest |t|; then the experiments and contrasts of rivals that might have a smaller Welch p.

    The normal deviate z with the same p as t has (ν − ½)·ln(1 + t²/ν) ≤ z² ≤ ν·ln(1 + t²/ν) (Wallace 1959). A rival
    has more degrees of freedom than the leader, and an upper bound above the leader's lower one.
    """
    experiments, contrasts = means.shape[1], len(widths)
    winners, t2 = np.zeros(experiments, dtype=np.intp), np.empty((contrasts, _LANES))
    rivals, found = np.empty((2, experiments + _LANES * contrasts), dtype=np.intp), 0
    most_df = np.sort(df)[-len(members) :].sum()
    leader_df, least_z2, least_t2 = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    for first in range(0, experiments, _LANES):
        lanes = min(_LANES, experiments - first)
        variance = variances[:, first : first + lanes].copy()
        _squared_t(members, weights, widths, means[:, first : first + lanes].copy(), variance, is_signed, t2)
        leader, best = _leaders(t2, lanes)
        winners[first : first + lanes] = leader
        if not len(df):
            continue
        for lane in range(lanes):
            leader_df[lane] = _welch_df(members, weights, variance, df, leader[lane], lane)
            least_z2[lane] = (leader_df[lane] - 0.5) * math.log1p(max(best[lane], 0.0) / leader_df[lane])
            # Below this t², no degrees of freedom would make a rival, which spares most of the logarithms.
            least_t2[lane] = most_df * math.expm1(least_z2[lane] / most_df)
            t2[leader[lane], lane] = -1.0
        if found + _LANES * contrasts > rivals.shape[1]:
            rivals = np.concatenate((rivals, rivals), axis=1)
        for contrast in range(contrasts):
            for lane in range(lanes):
                if t2[contrast, lane] > least_t2[lane]:
                    own_df = _welch_df(members, weights, variance, df, contrast, lane)
                    if own_df > leader_df[lane] and own_df * math.log1p(t2[contrast, lane] / own_df) > least_z2[lane]:
                        rivals[0, found], rivals[1, found] = first + lane, contrast
                        found += 1
    return winners, rivals[0, :found], rivals[1, :found]
