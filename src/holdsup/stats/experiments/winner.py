"""The contrast with the smallest p-value, in each of many experiments."""

import math

import numpy as np

from holdsup.compiled import jitable, kernel
from holdsup.stats.experiments.contrasts import Family, Floats, Indices, t_test

_LANES = 64


def find_winners(family: Family, means: Floats, variances_of_means: Floats, df: Floats | None) -> Indices:
    """Each column is an experiment. `df` holds each group's degrees of freedom for Welch's test; None means pooled."""
    if len(family) == 1:
        return np.zeros(means.shape[1], dtype=np.intp)
    welch_df = np.empty(0) if df is None else df
    found = _contenders(family.members, family.weights, means, variances_of_means, family.widths, welch_df)
    winners, (experiments, contrasts) = found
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


@kernel
def _contenders(
    members: Indices, weights: Floats, means: Floats, variances: Floats, widths: Indices, df: Floats
) -> tuple[Indices, Indices]:
    """The largest |t| of each experiment, and the (experiment, contrast) pairs that might have a smaller Welch p.

    The normal deviate z with the same p as t has (ν − ½)·ln(1 + t²/ν) ≤ z² ≤ ν·ln(1 + t²/ν) (Wallace 1959).
    """
    groups, experiments = means.shape
    winners = np.zeros(experiments, dtype=np.intp)
    rivals = np.empty((2, experiments + _LANES * len(widths)), dtype=np.intp)
    found = 0
    most_df = 0.0
    for contrast in range(len(widths) if len(df) else 0):
        summed = 0.0
        for slot in range(widths[contrast]):
            summed += df[members[slot, contrast]]
        most_df = max(most_df, summed)

    # Experiments go through in blocks, side by side, so that the inner loops use SIMD.
    mean, variance = np.zeros((groups, _LANES)), np.ones((groups, _LANES))
    t2 = np.empty((len(widths), _LANES))
    estimate, spread, best, bar = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    best_df, least_z2, leader = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES, dtype=np.intp)
    for first in range(0, experiments, _LANES):
        lanes = min(_LANES, experiments - first)
        for group in range(groups):
            for lane in range(lanes):
                mean[group, lane], variance[group, lane] = means[group, first + lane], variances[group, first + lane]
        for lane in range(lanes):
            estimate[lane], spread[lane], best[lane], leader[lane] = 0.0, 0.0, -1.0, 0
        for contrast in range(len(widths)):
            for slot in range(widths[contrast]):
                group, weight = members[slot, contrast], weights[slot, contrast]
                for lane in range(lanes):
                    estimate[lane] += weight * mean[group, lane]
                    spread[lane] += weight * weight * variance[group, lane]
            for lane in range(lanes):
                t2[contrast, lane] = estimate[lane] * estimate[lane] / spread[lane]
                estimate[lane], spread[lane] = 0.0, 0.0
            for lane in range(lanes):
                is_ahead = t2[contrast, lane] > best[lane]
                best[lane] = t2[contrast, lane] if is_ahead else best[lane]
                leader[lane] = contrast if is_ahead else leader[lane]
        for lane in range(lanes):
            winners[first + lane] = leader[lane]
        if not len(df):
            continue

        for lane in range(lanes):
            best_df[lane] = _welch_df(members, weights, variance, df, leader[lane], lane)
            least_z2[lane] = (best_df[lane] - 0.5) * math.log1p(best[lane] / best_df[lane])
            bar[lane] = most_df * math.expm1(least_z2[lane] / most_df)
            t2[leader[lane], lane] = -1.0
        if found + _LANES * len(widths) > rivals.shape[1]:
            rivals = np.concatenate((rivals, rivals), axis=1)
        for contrast in range(len(widths)):
            for lane in range(lanes):
                if t2[contrast, lane] > bar[lane]:
                    own_df = _welch_df(members, weights, variance, df, contrast, lane)
                    if own_df > best_df[lane] and own_df * math.log1p(t2[contrast, lane] / own_df) > least_z2[lane]:
                        rivals[0, found], rivals[1, found] = first + lane, contrast
                        found += 1
    return winners, rivals[:, :found]
