"""Groups that are given by their mean, their spread and their size."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.tables.groups.measured import Groups, Key, Measured, check_count, values_in
from holdsup.tables.groups.summaries import stage_labels
from holdsup.tables.roles import Wanted
from holdsup.tables.summary_rows import refuse_named_summaries
from holdsup.tables.table import Table
from holdsup.tables.usage import Omission


def summarised_groups(table: Table, by_stage: bool) -> Groups:
    layout = table.layouts[0]
    spread = "sd" if "sd" in layout else "sem"
    check_count(table, table.labels("group"))
    means, spreads, sizes = (values_in(table, column) for column in ("mean", spread, "n"))
    left_out = {row: table.why_missing(row, "mean") for row in np.flatnonzero(np.isnan(means + 0 * sizes)).tolist()}
    left_out = {row: why for row, why in left_out.items() if "star" in why or np.isnan([means[row], sizes[row]]).all()}
    if len(table) > 2 and sizes[-1] == np.nansum(sizes[:-1]) and sizes[-1] > 0:
        overall = np.nansum(means[:-1] * sizes[:-1]) / sizes[-1]
        if abs(overall - means[-1]) <= 0.01 * np.ptp(np.nan_to_num(means, nan=overall)) and table.choices.rows is None:
            left_out[len(table) - 1] = "the total of the rows above"
    refuse_named_summaries(table, [table.index("group")], left_out)
    found: dict[Key, Measured] = {}
    for row, key in enumerate(zip(stage_labels(table, by_stage, left_out), table.labels("group"), strict=True)):
        if row in left_out:
            continue
        checks = {
            "group": (key[1] and key not in found, "each group needs a name, once in a stage"),
            "mean": (np.isfinite(means[row]), "a mean is needed"),
            spread: (spreads[row] >= 0, "a spread of 0 or more is needed"),
            "n": (1 <= sizes[row] <= 1e9 and sizes[row] % 1 == 0, "n must be a whole number from 1 to a billion"),
        }
        for column, (is_fine, need) in checks.items():
            if not is_fine:
                problem = f"{need}, but the cell holds {table.labels(column)[row]!r}."
                raise table.error(row, column, f"{problem} Correct it, or choose rows with {Option('where')}.")
        variance = spreads[row] ** 2 * (sizes[row] if spread == "sem" else 1)
        found[key] = Measured(int(sizes[row]), means[row], variance * (sizes[row] - 1), np.empty(0))
    kind = "standard deviations" if spread == "sd" else "standard errors"
    understood = [f"The groups are given by their summaries, with {kind} from {table.heading(spread)!r}."]
    usage = table.usage([*layout, *(["stage"] if by_stage else [])], left_out, understood)
    return Groups.of(found, usage, table.stated.title if table.stated else "")


def turned(table: Table, aliases: Mapping[str, Sequence[str]]) -> Table:
    """A table whose only rows are Mean, SD and n, with a row for each group instead. Any other stays as it is."""
    filled = table.filled() if len(table) < 6 else []
    if len(filled) < 3:
        return table
    names = table.labels(filled[0])
    found = Wanted.of([], ["mean"], aliases, {}).found_in(names)
    if "mean" not in found or len(found) < len(names):
        return table
    spread = "sd" if "sd" in found else "sem"
    if not {spread, "n"} <= set(found):
        raise InputError(f"{table.source} has summaries, but not each group's mean, SD (or SEM) and n. Add the rest.")
    values = np.array([values_in(table, index) for index in filled[1:]]).T
    rows = {role: found[role][0] for role in ("mean", spread, "n")}
    unused = [row for row in range(len(table)) if row not in rows.values()]
    return replace(
        table,
        names=("group", *(names[row] for row in rows.values())),
        columns=[[table.names[index] for index in filled[1:]], *(values[row] for row in rows.values())],
        rows=np.full(len(filled) - 1, table.rows[0]),
        roles={role: at for at, role in enumerate(("group", *rows))},
        layouts=[("group", *rows)],
        omissions=[*table.omissions, *(Omission("not used", table.rows[r], None, table.cells_in(r)) for r in unused)],
        copies=(),
    )
