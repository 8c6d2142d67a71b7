"""A row for each animal, with its group and its value."""

import math
from collections.abc import Mapping, Sequence
from itertools import groupby

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.tables.cells import is_number, likeness
from holdsup.tables.groups.labels import counted_anew, filled_down
from holdsup.tables.groups.measured import Animals, Floats, Groups, Key, check_count, measured, on_clusters, values_in
from holdsup.tables.groups.summaries import closing_summaries, stage_labels
from holdsup.tables.groups.units import refuse_invented_animals
from holdsup.tables.summary_rows import (
    CERTAIN,
    UNUSUAL,
    chance_of_match,
    doubted,
    named_as_summaries,
    refuse_named_summaries,
)
from holdsup.tables.table import Table

_MOST_ROWS_SEARCHED = 20_000
_MOST_STRAYS = 200


def long_groups(table: Table, by_stage: bool, cluster: int | None) -> Groups:
    group, value = table.index("group"), table.index("value")
    _check_outcome(table, value, cluster)
    values = values_in(table, value)
    others = [index for index in table.filled() if index not in (group, value)]
    left_out = {row: table.why_missing(row, value) for row in np.flatnonzero(np.isnan(values)).tolist()}
    if len(table) <= _MOST_ROWS_SEARCHED:
        left_out |= {} if table.stated else _summaries_under_other_names(table, values)
        if names := counted_anew(table.labels(group), fewest=2):
            table = table.with_labels(group, names, "Each animal's group is its name without the closing number.")
    for column in (group, cluster):
        table = table if column is None else filled_down(table, column, left_out)
    found = _by_group(table, values, by_stage, left_out)
    if not table.stated:
        if closing := closing_summaries(table, found, others, value):
            left_out |= {row: reason for (row, _), reason in closing.items()}
            found = _by_group(table, values, by_stage, left_out)
        refuse_named_summaries(table, [group, *(index for index in others[:1] if index < value)], left_out)
    _refuse_slips(table, found)
    used = [group, value, *([table.index("stage")] if by_stage else []), *([] if cluster is None else [cluster])]
    refuse_invented_animals(table, found, [at for at in others if at not in (*used, *table.filters)], cluster)
    outcome = _outcome(table)
    understood = [f"The outcome is {outcome or table.heading(value)!r}, by {table.heading(group)!r}."]
    usage = table.usage(used, left_out, [*understood, *on_clusters(table, cluster)])
    return Groups.of(measured(table, found, cluster), usage, outcome, cluster)


def _check_outcome(table: Table, value: int, cluster: int | None) -> None:
    if is_number(table.names[value]) and table.header_row and table.choices.header_row is None:
        raise InputError(
            f"{table.source}: the values' header is the number {table.names[value]}. If the table has no header, give "
            f"{Option('header_row', 0)}; if that is its name, {Option('header_row', table.header_row)}.",
            "header_row",
        )
    if cluster == value:
        raise InputError(f"{table.heading(value)!r} is the outcome, so it cannot also name the cages.", "cluster")


def _outcome(table: Table) -> str:
    return table.stated.title if table.stated and table.stated.layout == "long" else table.name("value")


def _by_group(table: Table, values: Floats, by_stage: bool, left_out: Mapping[int, str]) -> dict[Key, Animals]:
    labels = table.labels("group")
    check_count(table, labels)
    rows: dict[Key, list[int]] = {}
    for row, key in enumerate(zip(stage_labels(table, by_stage, left_out), labels, strict=True)):
        if row not in left_out:
            rows.setdefault(key, []).append(row)
    return {key: Animals(at := np.array(chosen), values[at]) for key, chosen in rows.items()}


def _summaries_under_other_names(table: Table, values: Floats) -> dict[int, str]:
    """Rows such as "WT mean" between blocks of groups, which equal a statistic of the block above or of all."""
    labels = table.labels("group")
    runs = [list(rows) for _, rows in groupby(range(len(table)), labels.__getitem__)]
    blocks = [run for run in runs if len(run) > 2 and labels[run[0]]]
    grouped = {labels[run[0]] for run in blocks}
    strays = [row for run in runs for row in run if labels[row] not in grouped and not math.isnan(values[row])]
    is_shuffled = any(len(run) < 3 and labels[run[0]] in grouped for run in runs)
    if not strays or not blocks or len(strays) > _MOST_STRAYS or is_shuffled:
        return {}
    named, matches = named_as_summaries(table, table.filled()), {}
    for row in strays:
        above = [block for block in blocks if block[0] < row]
        found = [
            chance_of_match(values[row], values[rows])
            for rows in ([above[-1], [at for block in above for at in block]] if above else [])
        ]
        if match := next(filter(None, found), None):
            matches[row] = match
    reasons = {row: f"the {name} of the rows above" for row, (name, _) in matches.items()}
    chance = UNUSUAL * math.prod(each for _, each in matches.values())
    # Animals of a small group do not all match, and they do not follow one another with the same statistic.
    is_repeated = any(reasons.get(row + 1) == reason for row, reason in reasons.items())
    if len(matches) < len(strays) or is_repeated or chance > UNUSUAL / 4 or set(matches) <= set(named):
        return {row: reason for row, reason in reasons.items() if row in named}
    if chance >= CERTAIN and table.choices.rows is None:
        cause = f"this equals {reasons[min(reasons)]}, so it may not be an animal"
        raise doubted(table, matches, table.index("value"), cause)
    return reasons if chance < CERTAIN else {}


def _refuse_slips(table: Table, found: Mapping[Key, Animals]) -> None:
    """Aa and aa may be two genotypes, but one CTRL among nine ctrl is a slip. Labels are never merged."""
    commonest: dict[Key, tuple[str, int]] = {}
    for (stage, label), (rows, _) in sorted(found.items(), key=lambda entry: -len(entry[1].rows)):
        if not label:
            others: Sequence[int] = np.setdiff1d(np.arange(len(table)), rows).tolist()
            advice = f"Give each row its group, or leave such rows out with {table.keeping(others)}."
            raise table.error(rows[0], "group", f"the cell is empty, but the row has a value. {advice}")
        usual, count = commonest.setdefault((stage, likeness(label)), (label, len(rows)))
        if 2 * len(rows) <= count and len(rows) <= 2:
            problem = f"the cell holds {label!r}, but {count} other rows have {usual!r}."
            raise table.error(rows[0], "group", f"{problem} Spell them alike, or rename it.")
