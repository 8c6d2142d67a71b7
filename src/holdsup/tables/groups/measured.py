"""What was measured in each group, whichever layout held it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError, listing
from holdsup.mentions import Option
from holdsup.tables.cells import likeness, look_alikes
from holdsup.tables.table import Table
from holdsup.tables.usage import Usage

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
# A stage's label, "" without stages, and a group's.
Key: TypeAlias = tuple[str, str]

MAX_GROUPS = 300
_LARGEST = 1e100


class Measured(NamedTuple):
    """One group. `values` is empty where only summaries were given."""

    n: int
    mean: float
    squares: float
    values: Floats

    @classmethod
    def of(cls, values: Floats) -> "Measured":
        # Ten times 0.3 has a mean of 0.29999999999999993, which must not pass for variation.
        n, low, high = len(values), float(values.min()), float(values.max())
        if high - low <= 1e-14 * max(-low, high):
            return cls(n, float(values[0]), 0.0, values)
        mean = float(values.sum()) / n
        return cls(n, mean, float(np.square(values - mean).sum()) / n * n, values)

    def repeats(self, other: "Measured") -> bool:
        """Whether this group has every value of the other or, without values, all its summaries."""
        if not (len(self.values) and len(other.values)):
            return self[:3] == other[:3]
        return Counter(self.values.tolist()) >= Counter(other.values.tolist())


class Animals(NamedTuple):
    """One group's values, and the row of the table that holds each."""

    rows: Indices
    values: Floats


@dataclass(frozen=True)
class Groups:
    """`stages` maps a stage's label ("" without a stage column) to its groups, in the order given."""

    stages: dict[str, dict[str, Measured]]
    usage: Usage
    outcome: str = "Value"
    unit: str = "animal"

    @classmethod
    def of(cls, found: Mapping[Key, Measured], usage: Usage, outcome: str = "", cluster: object = None) -> "Groups":
        stages: dict[str, dict[str, Measured]] = {}
        for (stage, name), group in found.items():
            stages.setdefault(stage, {})[name] = group
        return cls(stages, usage, outcome or "Value", "animal" if cluster is None else "cluster")

    def notes(self) -> list[str]:
        names = (name for groups in self.stages.values() for name in groups)
        return [self.usage.in_full(), *look_alikes(names)]


def check_count(table: Table, labels: Iterable[str]) -> None:
    if len(groups := dict.fromkeys(filter(None, labels))) > MAX_GROUPS:
        raise InputError(
            f"{table.source} has {len(groups):,} groups ({listing(groups)}), past the limit of {MAX_GROUPS}. "
            "Check the column that names the groups."
        )


def values_in(table: Table, column: str | int, beside: Sequence[int] = ()) -> Floats:
    """A value that is merged over several rows was measured once."""
    values = table.numbers(column, beside)
    if len(huge := np.flatnonzero(np.abs(values) > _LARGEST)):
        raise table.error(huge[0], column, f"{values[huge[0]]:g} is past the limit of {_LARGEST:g}. Check the cell.")
    if table.copies:
        values[np.isin(table.rows, [row for row, at in table.copies if at == table.index(column)])] = np.nan
    return values


def measured(table: Table, found: Mapping[Key, Animals], cluster: int | None) -> dict[Key, Measured]:
    """Each group's animals or, with a column of clusters, their means."""
    if cluster is None:
        return {key: Measured.of(animals.values) for key, animals in found.items()}
    names, groups = np.array(table.labels(cluster), dtype=object), {}
    for key, (rows, values) in found.items():
        # Names need only be distinct within a group, since cages are often numbered anew in each.
        cages, first, codes = np.unique(names[rows], return_index=True, return_inverse=True)
        if cages[0] == "":
            raise table.error(rows[first[0]], cluster, "the cell is empty. Give each animal its cage or litter.")
        usual: dict[str, str] = {}
        for at in np.argsort(-np.bincount(codes), kind="stable"):
            if (other := usual.setdefault(likeness(cages[at]), cages[at])) != cages[at]:
                problem = f"the cell holds {cages[at]!r}, but other rows of {key[1]!r} have {other!r}."
                advice = f"Spell them alike, rename it, or choose another {Option('cluster')}."
                raise table.error(rows[first[at]], cluster, f"{problem} {advice}", "cluster")
        groups[key] = Measured.of(np.bincount(codes, values) / np.bincount(codes))
    return groups


def on_clusters(table: Table, cluster: int | None) -> list[str]:
    return [] if cluster is None else [f"The unit is the mean of each {table.heading(cluster)}, so n counts those."]
