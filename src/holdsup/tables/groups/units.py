"""Columns which show that the rows are not independent animals, each measured to the end."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.tables.cells import bare, is_missing
from holdsup.tables.groups import labels as naming
from holdsup.tables.groups.measured import Animals, Floats, Indices, Key
from holdsup.tables.table import Table

_MOST_ROWS = 20_000
_CENSORING = re.compile(r"censor|event|status|dead|death|died|alive")
_TWO_STATES = ({"0", "1"}, {"1", "2"}, {"true", "false"}, {"yes", "no"}, {"y", "n"})
_DURATION = re.compile(r"surviv|latency|lifespan", re.I)


class _Column(NamedTuple):
    """A column that is not in the analysis, with one entry for each row that is."""

    header: str
    labels: Sequence[str]
    levels: Indices
    groups: Indices
    values: Floats

    @property
    def cells(self) -> Indices:
        """Each row's combination of group and level."""
        return np.unique(self.groups * (self.levels.max() + 1) + self.levels, return_inverse=True)[1]


def refuse_invented_animals(
    table: Table, found: Mapping[Key, Animals], unused: Sequence[int], cluster: int | None
) -> None:
    if not unused or not found:
        return
    most = _MOST_ROWS // len(found)
    rows, values = (np.concatenate([part[:most] for part in parts]) for parts in zip(*found.values(), strict=True))
    groups = np.repeat(np.arange(len(found)), [min(len(animals.rows), most) for animals in found.values()])
    start = Table(table.source, table.names, [cells[: rows.max() + 1] for cells in table.columns], table.rows)
    units = np.arange(len(rows))
    if cluster is not None:
        units = _Column("", (), _codes(np.array(start.labels(cluster), object)[rows]), groups, values).cells
    _, first = np.unique(units, return_index=True)
    first.sort()
    suspects: list[tuple[int, int, str]] = []
    times = []
    for index in unused:
        labels = np.array(start.labels(index), object)[rows]
        column = _Column(table.names[index], labels.tolist(), _codes(labels), groups, values)
        if _is_censoring(column, table.name("value"), is_stated=bool(table.stated and table.stated.layout == "long")):
            raise InputError(
                f"{table.source}: {table.heading(index)!r} seems to say which animals were followed to the event, so "
                "some values are lower limits, which a t-test cannot allow for. They need a survival analysis, "
                "such as the log-rank test. If every value is complete, give "
                f"{Option('ignore', table.heading(index))}.",
                "ignore",
            )
        if naming.names_trait(table.names[index]):
            continue
        # Within clusters, only a column that joins whole clusters matters.
        if len(np.unique(units * len(rows) + column.levels)) > len(first):
            continue
        given = first[[not is_missing(label) for label in labels[first]]]
        if len(given) < 0.8 * len(first) and not naming.names_housing(column.header):
            continue
        column = _Column(column.header, labels[given].tolist(), _codes(labels[given]), groups[given], values[given])
        if len(given) and naming.names_time(column.header) and _is_crossed(column):
            times.append(index)
        elif len(given) and (reason := _repetition(column)):
            is_named = naming.names_animals(column.header) or naming.names_housing(column.header)
            suspects.append((not is_named, index, reason))
    if suspects or times:
        raise _question(table, sorted(suspects), times)


def _codes(labels: np.ndarray) -> Indices:
    return np.unique(labels, return_inverse=True)[1]


def _is_censoring(column: _Column, outcome: str, *, is_stated: bool) -> bool:
    states = {label.casefold() for label in column.labels}
    if is_stated:
        return column.header == "status" and "0" in states
    if len(states) != 2 or column.values.min() < 0:
        return False
    is_duration = bool(_DURATION.search(outcome)) or naming.names_time(outcome)
    is_flag = states in _TWO_STATES or "" in states
    is_named = _CENSORING.search(bare(column.header)) and (is_flag or is_duration)
    if is_named or any(re.fullmatch("censored|alive|survived", state) for state in states):
        return is_duration or bare(outcome) == "value" or "censor" in bare(column.header) + "".join(states)
    # Animals that outlive a study all have its last day, and one state.
    last = column.values == column.values.max()
    state = column.levels == column.levels[last][0]
    is_cut_off = last.sum() > 1 and state[last].all() and 2 * last.sum() >= state.sum()
    is_crossed = column.cells.max() > column.groups.max()
    return bool(
        is_crossed and not naming.names_trait(column.header) and (is_cut_off or (is_duration and states == {"0", "1"}))
    )


def _is_crossed(column: _Column) -> bool:
    """Whether the same few levels recur in every group, each in several rows."""
    cells, levels = column.cells.max() + 1, column.levels.max() + 1
    return bool(levels > 1 and cells >= 0.8 * levels * (column.groups.max() + 1) and len(column.levels) >= 2 * cells)


def _repetition(column: _Column) -> str | None:
    """How the column's labels repeat, if they do so as those of animals or cages would."""
    count, groups, levels, cells = (
        len(column.levels),
        column.groups.max() + 1,
        column.levels.max() + 1,
        column.cells.max() + 1,
    )
    is_unit = naming.names_animals(column.header) or naming.names_housing(column.header)
    names = list(dict.fromkeys(column.labels))
    are_serial = naming.stems(names) is not None and not any("." in name or "," in name for name in names)
    are_tags = all(any(map(str.isdigit, name)) and any(map(str.isalpha, name)) for name in names)
    is_nested = cells <= 1.2 * levels and groups > 1
    if cells < count:
        within = f"has {cells:,} different entries within the groups for {count:,} rows"
        if is_unit and (levels > 1 or naming.names_animals(column.header)):
            return within
        if is_nested and levels > groups and (count >= 1.5 * cells or are_tags):
            return within
        if is_nested or naming.names_batch(column.header) or count < 1.5 * cells:
            return None
        # Cages or animals that are numbered anew in each group.
        in_runs = np.count_nonzero(np.diff(column.cells)) + 1 == cells
        if (are_serial and levels > 2 and in_runs) or (_is_crossed(column) and _p_values(column)[1] < 1e-3):
            return None if naming.counts_rows(column.header) and _p_values(column)[1] > 0.01 else within
        return None
    if levels < count and (is_unit or not is_nested):
        is_counting = naming.count_from_one(names)
        is_paired = cells >= 0.8 * levels * groups and _p_values(column)[0] < 0.01
        if (is_unit and (not is_counting or is_paired)) or (
            are_tags and count >= 1.5 * levels and not naming.counts_rows(column.header)
        ):
            return "has the same entry in several groups"
    return None


def _p_values(column: _Column) -> tuple[float, float]:
    """Of the levels' differences and of their interaction with the groups, by a two-way analysis of variance."""

    def centred(values: Floats, codes: Indices) -> Floats:
        return values - (np.bincount(codes, values) / np.maximum(np.bincount(codes), 1))[codes]

    in_groups = centred(column.values, column.groups)
    additive = in_groups
    for _ in range(10):
        additive = centred(centred(additive, column.levels), column.groups)
    squares = [float(part @ part) for part in (in_groups, additive, centred(column.values, column.cells))]
    count, groups = len(column.values), column.groups.max() + 1
    df = [count - groups, count - groups - column.levels.max(), count - column.cells.max() - 1]

    def p(wide: int) -> float:
        gained, left = df[wide] - df[wide + 1], df[wide + 1]
        if gained < 1 or left < 1 or squares[wide] <= 1e-12 * squares[0]:
            return 1.0
        return float(fdtrc(gained, left, max(squares[wide] / max(squares[wide + 1], 1e-300) - 1, 0) * left / gained))

    return p(0), p(1)


def _question(table: Table, suspects: Sequence[tuple[int, int, str]], times: Sequence[int]) -> InputError:
    ways = []
    if times:
        name = table.heading(times[0])
        cause = f"each group has rows at several values of {name!r}"
        ways.append(f"To compare the groups at one time, give {Option('where', {name: table.labels(times[0])[-1]})}.")
    if suspects:
        _, index, reason = suspects[0]
        name = table.heading(index)
        cause = f"{name!r} {reason}"
        if "several groups" in reason:
            ways.append("If these are the same animals or litters, they need a paired analysis, which this is not.")
        else:
            ways.append(
                f"If it names animals, cages or litters, give {Option('cluster', name)} to analyse their means."
            )
    ignored = [table.heading(index) for index in (*(each[1] for each in suspects), *times)]
    return InputError(
        f"{table.source}: {cause}, so the rows may not be independent animals, and counting them as such would "
        f"mislead. {' '.join(ways)} If every row is an animal of its own, give {Option('ignore', ignored)}.",
        "cluster" if suspects else "where",
    )
