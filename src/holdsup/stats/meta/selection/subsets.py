"""The sets of terms that a search visits, each as an integer whose bit j says that term j is in."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Masks = NDArray[np.int64]
Needs = Sequence[tuple[int, int]]  # (term, a term that it needs)

_MOST_LINKED = 1 << 22


def subsets(terms: Sequence[int], needs: Needs) -> Masks:
    """Every set of these terms in which each term has those that it needs, neighbours sharing their first terms."""
    masks = np.zeros(1, np.int64)
    for place, term in enumerate(terms):
        masks = np.stack([masks, masks | 1 << term], axis=1).ravel()
        for needy, needed in needs:
            if term in (needy, needed) and {needy, needed} <= set(terms[: place + 1]):
                masks = masks[masks >> needy & 1 <= masks >> needed & 1]
        if len(masks) > _MOST_LINKED:
            raise OverflowError
    return masks


def count_subsets(terms: int, needs: Needs) -> int:
    """How many sets `subsets` would give. Raises OverflowError where terms that need each other give too many."""
    groups = [{term} for term in range(terms)]
    for pair in needs:
        linked = [group for group in groups if not group.isdisjoint(pair)]
        groups = [group for group in groups if group.isdisjoint(pair)] + [set().union(*linked)]
    return math.prod(len(subsets(sorted(group), needs)) if len(group) > 1 else 2 for group in groups)


def column_flags(masks: Masks, always: int, widths: Sequence[int]) -> NDArray[np.bool_]:
    """Flags [models, columns] for a design of `always` columns and then the terms, each `widths` columns wide."""
    flags = np.ones((len(masks), always + sum(widths)), bool)
    flags[:, always:] = masks[:, None] >> np.repeat(np.arange(len(widths)), widths) & 1
    return flags


def column_counts(masks: Masks, always: int, widths: Sequence[int]) -> Masks:
    counts = np.full(len(masks), always)
    for term, width in enumerate(widths):
        counts += (masks >> term & 1) * width
    return counts
