"""What one column of labels shows about the rows: which belong together, and which were followed to the end."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import fdtrc

from holdsup.tables.cells import bare
from holdsup.tables.groups import labels as naming
from holdsup.tables.groups.measured import Floats, Indices

_CENSORING = re.compile(r"censor|event|status|dead|death|died|alive")
_CENSORED = {"censored", "alive", "survived"}
_FLAGS = ({"0", "1"}, {"1", "2"}, {"true", "false"}, {"yes", "no"}, {"y", "n"})
_DURATION = re.compile(r"surviv|latency|lifespan", re.I)


@dataclass(frozen=True, eq=False)
class Labelled:
    """A column that is not in the analysis. Each array has one entry for each row that is.

    A level is one of the column's labels, and a cell is a level within one group.
    """

    header: str
    labels: np.ndarray
    groups: Indices
    values: Floats

    def __getitem__(self, rows: Indices) -> "Labelled":
        return Labelled(self.header, self.labels[rows], self.groups[rows], self.values[rows])

    @cached_property
    def levels(self) -> Indices:
        return np.unique(self.labels, return_inverse=True)[1]

    @cached_property
    def cells(self) -> Indices:
        return np.unique(self.groups * _count(self.levels) + self.levels, return_inverse=True)[1]

    @cached_property
    def names(self) -> list[str]:
        return list(dict.fromkeys(self.labels.tolist()))

    @property
    def rows_in_a_cell(self) -> float:
        return len(self.labels) / _count(self.cells)

    @property
    def is_nested(self) -> bool:
        """Whether nearly every level belongs to one group."""
        return _count(self.groups) > 1 and _count(self.cells) <= 1.2 * len(self.names)

    @property
    def is_crossed(self) -> bool:
        """Whether nearly every level is in every group."""
        return len(self.names) > 1 and _count(self.cells) >= 0.8 * len(self.names) * _count(self.groups)

    @property
    def are_tags(self) -> bool:
        """Whether the labels are like m1 or C57-03."""
        return all(any(map(str.isdigit, name)) and any(map(str.isalpha, name)) for name in self.names)

    @property
    def names_units(self) -> bool:
        return naming.names_animals(self.header) or naming.names_housing(self.header)

    def holds_times(self) -> bool:
        return naming.names_time(self.header) and self.is_crossed and self.rows_in_a_cell >= 2

    def joins_rows(self) -> bool:
        """Whether labels repeat within the groups as those of animals or cages would."""
        if self.rows_in_a_cell == 1:
            return False
        if self.names_units:
            return len(self.names) > 1 or naming.names_animals(self.header)
        if self.is_nested:
            return len(self.names) > _count(self.groups) and (self.rows_in_a_cell >= 1.5 or self.are_tags)
        if naming.names_batch(self.header) or self.rows_in_a_cell < 1.5 or not _are_numbered(self.names):
            return False
        # They are numbered anew in each group. A factor looks the same, but its levels act alike in every group.
        are_in_blocks = np.count_nonzero(np.diff(self.cells)) + 1 == _count(self.cells)
        if are_in_blocks and (len(self.names) > 2 or self.are_tags) and not naming.counts_rows(self.header):
            return True
        return self.is_crossed and self._p_of(interaction=True) < 0.001

    def pairs_groups(self) -> bool:
        """Whether the same animals or litters stand once in each of several groups."""
        if self.rows_in_a_cell > 1 or len(self.names) == len(self.labels):
            return False
        if self.names_units and not naming.only_counts(self.header):
            return True
        if naming.counts_rows(self.header):
            return self.is_crossed and self._p_of(interaction=False) < 0.001
        return self.are_tags and len(self.labels) >= 1.5 * len(self.names)

    def marks_censoring(self, outcome: str) -> bool:
        states = {name.casefold() for name in self.names}
        if len(states) != 2 or self.values.min() < 0 or naming.names_trait(self.header):
            return False
        is_duration = bool(_DURATION.search(outcome)) or naming.names_time(outcome)
        is_named = bool(_CENSORING.search(bare(self.header))) and (states in _FLAGS or "" in states or is_duration)
        if is_named or states & _CENSORED:
            return is_duration or bare(outcome) == "value" or "censor" in bare(self.header) + "".join(states)
        if _count(self.cells) == _count(self.groups):
            return False
        # The animals that outlive a study all have its last day, and they make up most of one state.
        is_last = self.values == self.values.max()
        is_alike = self.levels == self.levels[is_last][0]
        is_cut_off = is_last.sum() > 1 and is_alike[is_last].all() and 2 * is_last.sum() >= is_alike.sum()
        return bool(is_cut_off or (is_duration and states == {"0", "1"}))

    def _p_of(self, *, interaction: bool) -> float:
        """By a two-way analysis of variance: of the levels' differences, or of their interaction with the groups."""
        rows, groups = len(self.values), _count(self.groups)
        additive = in_groups = _centred(self.values, self.groups)
        for _ in range(10):
            additive = _centred(_centred(additive, self.levels), self.groups)
        models = [
            (in_groups, rows - groups),
            (additive, rows - groups - len(self.names) + 1),
            (_centred(self.values, self.cells), rows - _count(self.cells)),
        ]
        (smaller, smaller_df), (larger, df) = models[1:] if interaction else models[:2]
        explained, left = float(smaller @ smaller - larger @ larger), float(larger @ larger)
        if smaller_df <= df or df < 1 or explained <= 1e-12 * (in_groups @ in_groups):
            return 1.0
        return float(fdtrc(smaller_df - df, df, explained / (smaller_df - df) / max(left / df, 1e-300)))


def _count(codes: Indices) -> int:
    return int(codes.max()) + 1


def _centred(values: Floats, codes: Indices) -> Floats:
    return values - (np.bincount(codes, values) / np.maximum(np.bincount(codes), 1))[codes]


def _are_numbered(names: Sequence[str]) -> bool:
    are_letters = len(names) > 2 and all(len(name) == 1 for name in names)
    return are_letters or (naming.stems(names) is not None and not any("." in name or "," in name for name in names))
