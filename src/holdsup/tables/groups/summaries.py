"""Means, SDs and the like that stand among the animals."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.tables.groups.measured import Animals, Floats, Key
from holdsup.tables.summary_rows import CERTAIN, UNUSUAL, doubted, find_summaries, named_as_summaries, oddness_of
from holdsup.tables.table import Table

_MOST_ROWS_SEARCHED = 20_000


def stage_labels(table: Table, by_stage: bool, unused: Collection[int] = ()) -> list[str]:
    labels = table.labels("stage") if by_stage else [""] * len(table)
    for row in (row for row, label in enumerate(labels) if not label and row not in unused) if by_stage else ():
        raise table.error(row, "stage", "the cell is empty. Give each row its stage, 1 or 2.")
    return labels


def summary_rows(table: Table, values: Floats, columns: Sequence[int], labels: Sequence[int]) -> dict[int, str]:
    """The rows of a table with a column for each group that summarise those above, with any test results under them.

    values : (rows, groups), from these `columns`. `labels` are the columns of names and remarks.
    """
    rows = np.flatnonzero(~np.isnan(values).all(axis=1))
    found = find_summaries(values[rows], oddness_of(table, labels, rows.tolist()))
    if found is None:
        return {}
    block, below = rows[found.rows].tolist(), rows[found.rows.stop :].tolist()
    named = named_as_summaries(table, labels)
    are_remarks = all(row in named or (np.isnan(values[row]).any() and _has_text(table, row, labels)) for row in below)
    reasons = {row: f"the {name} of the rows above" for row, name in zip(block, found.statistics, strict=True)}
    if found.chance < CERTAIN and (are_remarks or table.choices.rows is not None):
        return reasons | (dict.fromkeys(below, "below the summaries") if are_remarks else {})
    if table.choices.rows is not None:
        return {}
    cause = f"this row equals the {found.statistics[0]} of those above, so it may not be an animal"
    if below:
        cause += ", and the rows below it may be summaries too, or another table"
    raise doubted(table, range(block[0], len(table)), columns[0], cause)


def _has_text(table: Table, row: int, labels: Sequence[int]) -> bool:
    return any(isinstance(cell := table.columns[at][row], str) and cell.strip() for at in labels)


def closing_summaries(
    table: Table, found: Mapping[Key, Animals], labels: Sequence[int], column: int
) -> dict[tuple[int, Key], str]:
    """The last values of every group, by (row, group), where they summarise its others, whichever rows they are in."""
    depth = max((len(animals.rows) for animals in found.values()), default=0)
    if not 0 < depth * len(found) <= _MOST_ROWS_SEARCHED:
        return {}
    values, oddness = np.full((depth, len(found)), np.nan), np.ones(depth)
    for at, (rows, own) in enumerate(found.values()):
        values[depth - len(own) :, at] = own
        oddness[depth - len(own) :] = np.minimum(oddness[depth - len(own) :], oddness_of(table, labels, rows.tolist()))
    block = find_summaries(values, oddness)
    if block is None or block.rows.stop < depth:
        return {}
    reasons = {
        (row, key): f"the {name} of the values above"
        for key, animals in found.items()
        for row, name in zip(animals.rows[::-1].tolist(), block.statistics[::-1], strict=False)
    }
    if block.chance < CERTAIN:
        return reasons
    if table.choices.rows is None:
        cause = f"each group ends in the {block.statistics[0]} of its other values, which may not be an animal"
        raise doubted(table, {row for row, _ in reasons}, column, cause)
    return {}


def summary_columns(table: Table, values: Floats, columns: Sequence[int]) -> dict[int, str]:
    """The columns that summarise those to their left. values : (rows, columns)."""
    oddness = np.array(
        [1.0 if at == 0 or columns[at] == columns[at - 1] + 1 else UNUSUAL for at in range(len(columns))]
    )
    found = find_summaries(values[:200].T, oddness)
    if found is None:
        return {}
    if found.chance < CERTAIN and found.rows.stop == len(columns):
        return {
            columns[at]: f"with the {name} of each row" for at, name in zip(found.rows, found.statistics, strict=True)
        }
    rest = [table.heading(index) for index in columns[found.start :]]
    raise InputError(
        f"{table.source}: the column {rest[0]!r} equals the {found.statistics[0]} of those to its left, so it may not "
        f"hold animals. Leave out what is no measurement, as in {Option('ignore', rest[:12])}.",
        "ignore",
    )
