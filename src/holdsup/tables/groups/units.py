"""The question about rows that may not be independent animals, each measured to the end."""

from collections.abc import Mapping, Sequence

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.tables.cells import is_missing
from holdsup.tables.groups.labelled import Labelled
from holdsup.tables.groups.labels import names_housing, names_trait
from holdsup.tables.groups.measured import Animals, Key
from holdsup.tables.table import Table

_MOST_ROWS = 20_000


def refuse_invented_animals(
    table: Table, found: Mapping[Key, Animals], unused: Sequence[int], cluster: int | None
) -> None:
    if not unused or not found:
        return
    columns = _labelled(table, found, [*unused, *([] if cluster is None else [cluster])])
    for index in unused:
        _refuse_censoring(table, index, columns[index])
    if cluster is not None:
        # Only a column that joins whole clusters matters then.
        units = columns.pop(cluster).cells
        first = np.sort(np.unique(units, return_index=True)[1])
        columns = {
            at: each[first]
            for at, each in columns.items()
            if len({*zip(units, each.levels, strict=True)}) == len(first)
        }
    judged = {at: given for at, each in columns.items() if (given := _given(each)) and not names_trait(each.header)}
    times = [at for at, each in judged.items() if each.holds_times()]
    repeats = {
        at: each for at, each in judged.items() if at not in times and (each.joins_rows() or each.pairs_groups())
    }
    if times or repeats:
        raise _question(table, repeats, times)


def _labelled(table: Table, found: Mapping[Key, Animals], columns: Sequence[int]) -> dict[int, Labelled]:
    """For the first animals of each group, which are enough to judge by."""
    most = _MOST_ROWS // len(found)
    rows = np.concatenate([animals.rows[:most] for animals in found.values()])
    values = np.concatenate([animals.values[:most] for animals in found.values()])
    groups = np.repeat(np.arange(len(found)), [len(animals.rows[:most]) for animals in found.values()])
    start = table.start(rows.max() + 1)
    return {at: Labelled(table.names[at], np.array(start.labels(at), object)[rows], groups, values) for at in columns}


def _given(column: Labelled) -> Labelled | None:
    """The rows that have a label. A column with many blanks holds remarks."""
    rows = np.flatnonzero([not is_missing(label) for label in column.labels])
    is_filled = len(rows) >= 0.8 * len(column.labels) or names_housing(column.header)
    return column[rows] if len(rows) and is_filled else None


def _refuse_censoring(table: Table, index: int, column: Labelled) -> None:
    if table.stated and table.stated.layout == "long":
        is_censored = column.header == "status" and "0" in column.names
    else:
        is_censored = column.marks_censoring(table.name("value"))
    if is_censored:
        raise InputError(
            f"{table.source}: {table.heading(index)!r} seems to say which animals were followed to the event, so some "
            "values are lower limits, which a t-test cannot allow for. They need a survival analysis, such as the "
            f"log-rank test. If every value is complete, give {Option('ignore', table.heading(index))}.",
            "ignore",
        )


def _question(table: Table, repeats: Mapping[int, Labelled], times: Sequence[int]) -> InputError:
    ways = []
    if times:
        name = table.heading(times[0])
        cause = f"each group has rows at several values of {name!r}"
        ways.append(f"To compare the groups at one time, give {Option('where', {name: table.labels(times[0])[-1]})}.")
    if repeats:
        index = min(repeats, key=lambda at: not repeats[at].names_units)
        name, column = table.heading(index), repeats[index]
        if column.pairs_groups():
            cause = f"{name!r} has the same entry in several groups"
            ways.append("If these are the same animals or litters, they need a paired analysis, which this is not.")
        else:
            entries, rows = column.cells.max() + 1, len(column.labels)
            cause = f"{name!r} has {entries:,} different entries within the groups for {rows:,} rows"
            ways.append(
                f"If it names animals, cages or litters, give {Option('cluster', name)} to analyse their means."
            )
    ignored = [table.heading(index) for index in (*repeats, *times)]
    return InputError(
        f"{table.source}: {cause}, so the rows may not be independent animals, and counting them as such would "
        f"mislead. {' '.join(ways)} If every row is an animal of its own, give {Option('ignore', ignored)}.",
        "cluster" if repeats else "where",
    )
