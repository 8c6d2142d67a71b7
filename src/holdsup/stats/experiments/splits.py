"""Which pairs can still be truly equal at each step of a step-down test, given that the earlier pairs differ."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from holdsup.stats.experiments.contrasts import Family, Floats, Indices

# The sizes of the blocks of equal means, largest first.
Split: TypeAlias = tuple[int, ...]
Splits: TypeAlias = frozenset[Split]
Keep: TypeAlias = Callable[[Splits], Splits]

MOST_ENUMERATED = 10


def pairs_within(split: Split) -> int:
    return sum(size * (size - 1) // 2 for size in split)


def with_most_pairs(splits: Splits) -> Splits:
    return frozenset([max(splits, key=pairs_within)])


@lru_cache(maxsize=20_000)
def least_even(splits: Splits) -> Splits:
    """Drop each split that another majorises, since its largest |t| tends to be smaller."""
    kept: dict[Split, tuple[int, ...]] = {}
    for split in sorted(splits, reverse=True):
        sums = tuple(accumulate(split))
        if not any(all(map(int.__ge__, other, sums)) for other in kept.values()):
            kept[split] = sums
    return frozenset(kept)


@lru_cache(maxsize=50_000)
def _with_block(splits: Splits, size: int) -> Splits:
    return frozenset(tuple(sorted((*split, size), reverse=True)) for split in splits)


def splits_of_means(means: Floats, pair: Iterable[int], keep: Keep) -> Splits:
    """For all pairs of equal groups: the splits with this pair in one block and no block wider than the pair.

    Only runs of neighbouring means need be tried. `keep` discards the splits that cannot give the maximum.
    """
    pair = list(pair)
    slack = 1e-12 * np.abs(means).max()
    low, high = means[pair].min() - slack, means[pair].max() + slack
    others = np.sort(np.delete(means, pair)).tolist()
    # After each number of means: the splits that do not hold the pair yet, and those that do.
    without: list[Splits] = [frozenset([()])]
    holding: list[Splits] = [frozenset([(2,)])]
    for end, last in enumerate(others, 1):
        starts = [start for start in range(end) if last - others[start] <= high - low]
        without.append(keep(frozenset().union(*(_with_block(without[start], end - start) for start in starts))))
        options = [_with_block(holding[start], end - start) for start in starts]
        inside = (start for start in starts if low <= others[start] and last <= high)
        options += [_with_block(without[start], end - start + 2) for start in inside]
        holding.append(keep(_with_block(without[end], 2).union(*options)))
    return holding[-1]


def enumerated(ordered: Family) -> tuple[NDArray[np.bool_], Indices]:
    """For every split of the groups: which pairs lie within blocks, and the first that does (past the end if none)."""
    _, members = np.unique(ordered.members, return_inverse=True)
    blocks = np.zeros((1, 1), dtype=np.int8)
    for _ in range(members.max()):
        choices = blocks.max(axis=1).astype(np.intp) + 2
        last = np.arange(choices.sum()) - np.repeat(choices.cumsum() - choices, choices)
        blocks = np.column_stack([np.repeat(blocks, choices, axis=0), last.astype(np.int8)])
    within = blocks[:, members[0]] == blocks[:, members[1]]
    return within, np.where(within.any(axis=1), within.argmax(axis=1), len(ordered))


def maximal_subsets(ordered: Family) -> Iterator[list[Indices]]:
    """For each step, the sets of pairs that can be equal together with that step's, and are in no larger such set."""
    within, first = enumerated(ordered)
    for step in range(len(ordered)):
        sets = np.unique(within[first == step], axis=0)
        is_inside = (sets[:, None] <= sets[None]).all(axis=2)
        yield [np.flatnonzero(chosen) for chosen in sets[is_inside.sum(axis=1) == 1]]


def most_true(ordered: Family) -> tuple[Indices, bool]:
    """Shaffer's multiplier at each step, and whether it is exact and not only a bound."""
    steps = np.arange(len(ordered))
    multipliers, is_exact = np.zeros(len(ordered), dtype=np.intp), True
    for part in _connected_parts(ordered):
        groups = len(np.unique(ordered.members[:, part]))
        # The most that can be true once so many of the part's pairs are not: with the next one among them, or freely.
        with_next = freely = np.arange(len(part), -1, -1)
        if len(part) >= groups and groups <= MOST_ENUMERATED:
            within, first = enumerated(ordered[part])
            with_next = np.zeros(len(part) + 1, dtype=np.intp)
            np.maximum.at(with_next, first, within.sum(axis=1))
            freely = np.maximum.accumulate(with_next[::-1])[::-1]
        elif len(part) >= groups:
            is_exact = False
            if ordered[part].is_all_pairs:
                possible = _possible_counts(groups)
                with_next = freely = possible[np.searchsorted(possible, freely, side="right") - 1]
        passed = np.searchsorted(part, steps)
        multipliers += np.where(np.isin(steps, part), with_next[passed], freely[passed])
    return multipliers, is_exact


def _connected_parts(pairs: Family) -> list[Indices]:
    part_of = np.arange(pairs.members.max() + 1)
    for a, b in pairs.members.T:
        part_of[part_of == part_of[b]] = part_of[a]
    parts = part_of[pairs.members[0]]
    return [np.flatnonzero(parts == part) for part in np.unique(parts)]


def _possible_counts(groups: int) -> Indices:
    """The numbers of pairs that can be equal among so many groups, found as the bits of an integer."""
    bits = [1]
    for total in range(1, groups + 1):
        bits.append(0)
        for size in range(1, total + 1):
            bits[total] |= bits[total - size] << pairs_within((size,))
    return np.flatnonzero([digit == "1" for digit in reversed(f"{bits[-1]:b}")])
