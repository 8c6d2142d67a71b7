"""Patterns which show that columns of numbers are something else than groups of independent animals.

`own` is one column, (rows,); `others` and `values` are (rows, columns). NaN is a blank.
"""

from itertools import combinations
from statistics import correlation

import numpy as np

from holdsup.tables.groups.measured import Floats

# From this many rows on, a table shows patterns that chance would hardly give.
MANY_ANIMALS = 12


def fractional_share(values: Floats) -> float:
    present = values[~np.isnan(values)]
    return float((present % 1 != 0).mean()) if present.size else 0.0


def _are_fine(values: Floats) -> bool:
    return fractional_share(values) > 0.6


def _are_all_sorted(values: Floats) -> bool:
    return all((np.diff(column[~np.isnan(column)]) >= 0).all() for column in values.T)


def are_codes(own: Floats, others: Floats, *, is_typed: bool) -> bool:
    """A few values that each fill several rows: beside much finer measurements or, in a file, in a designed order."""
    if len(own) < 6 or np.isnan(own).any() or 2 * len(set(own.tolist())) > len(own):
        return False
    levels, counts = np.unique(own, return_counts=True)
    if len(levels) < 2 or counts.min() < 2:
        return False
    finest = max(len(np.unique(column[~np.isnan(column)])) for column in others.T)
    # Small counts and scores also take few values, but neighbouring ones.
    may_be_counts = (
        (np.diff(levels) <= 2).all() and not fractional_share(others) and np.nanmedian(others) < 10 * levels[-1]
    )
    if counts.min() >= 3 and finest > 2.5 * len(levels) and not may_be_counts:
        return True
    if is_typed or finest <= len(levels):
        return False
    if np.ptp(counts) == 0 and (np.diff(levels) != 1).any():
        return True
    are_in_blocks = np.count_nonzero(np.diff(own)) + 1 == len(levels)
    take_turns = (own[len(levels) :] == own[: -len(levels)]).all()
    return bool(are_in_blocks or take_turns) and not _are_all_sorted(others)


def is_numbering(own: Floats, others: Floats, *, is_first: bool) -> bool:
    """Numbers that are whole or in order, where the measurements beside them are not."""
    is_whole = not fractional_share(own)
    if len(own) >= MANY_ANIMALS and is_whole and (own > 0).all() and np.ptp(own) and _are_fine(others):
        return True
    if np.isnan(own).any():
        own = own[: np.isnan(own).argmax() if is_first else 0]
    if len(own) < max(3, len(others) // 2) or len(np.unique(own)) < len(own):
        return False
    steps, rest = np.diff(own), others[~np.isnan(others)]
    is_rising = bool((steps > 0).all())
    is_apart = len(own) > 3 and (not rest.size or own.min() > rest.max() or own.max() < rest.min())
    if is_whole and _are_fine(others):
        return (is_rising and is_first) or bool(is_apart)
    if is_rising and len(own) >= 6 and np.ptp(steps) < 1e-9 * steps[0]:
        return True
    are_like_tags = is_whole and is_apart and own.min() >= 100 and np.ptp(own) < 0.2 * own.min()
    return is_rising and is_first and not _are_all_sorted(others) and bool(len(own) >= 7 or are_like_tags)


def starts_with_doses(values: Floats, *, lacks_a_name: bool) -> bool:
    """Whether the first row rises in whole numbers, far from the values below it."""
    first, rest = values[0], values[1:]
    if len(rest) < 2 or len(first) < 2 or not (np.diff(first) > 0).all() or fractional_share(first):
        return False
    low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
    far = np.count_nonzero((first < 2 * low - high) | (first > 2 * high - low))
    return bool(far > 0 if lacks_a_name else 2 * far >= len(first) and _are_fine(rest))


def times_of_survival(values: Floats) -> int | None:
    """The column of times, if the others hold for each animal a 1 or a 0 under its own group, as Prism exports them."""
    is_there = ~np.isnan(values)
    are_states = (np.isin(values, (0, 1)) | ~is_there).all(axis=0) & is_there.any(axis=0)
    states = is_there[:, are_states]
    is_staggered = (states.sum(axis=1) <= 1).mean() > 0.6 and (states[1:] > states[:-1]).any()
    return int(are_states.argmin()) if 1 < are_states.sum() < values.shape[1] and is_staggered else None


def go_together(values: Floats) -> bool:
    """Whether two columns correlate beyond chance. Sorting does that too, and made-up groups may be exact copies."""
    for first, second in combinations(values.T[:8] if len(values) >= MANY_ANIMALS else (), 2):
        pairs = np.array([first, second])[:, ~np.isnan(first + second)]
        steps = np.diff(pairs)
        if pairs.shape[1] >= MANY_ANIMALS and ((steps > 0).any(axis=1) & (steps < 0).any(axis=1)).all():
            # Ranks, so that one outlying row cannot do it.
            ranks = np.array([np.searchsorted(np.sort(each), each) for each in pairs]).tolist()
            r = abs(correlation(ranks[0], ranks[1]))
            if r < 0.9999 and np.arctanh(r) * np.sqrt(pairs.shape[1] - 3) > 4.2:
                return True
    return False
