"""A column for each group, or a row for each group."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from holdsup.errors import InputError, listing
from holdsup.mentions import Option
from holdsup.tables.cells import is_number, is_starred, label
from holdsup.tables.groups.evidence import parts_of
from holdsup.tables.groups.labels import counts_rows, filled_down, names_animals, one_stem
from holdsup.tables.groups.measured import Animals, Floats, Groups, Key, check_count, measured, on_clusters, values_in
from holdsup.tables.groups.summaries import closing_summaries, stage_labels, summary_columns, summary_rows
from holdsup.tables.summary_rows import refuse_named_summaries
from holdsup.tables.table import Table, twice
from holdsup.tables.usage import Omission

_SAMPLE = 1_000


def column_groups(table: Table, by_stage: bool, cluster: int | None, *, is_told: bool) -> Groups:
    columns, labels = parts_of(table, cluster, is_told=is_told)
    if not columns:
        raise InputError(f"{table.source} has no column of measurements. Check {Option('layout')}.", "layout")
    names = _group_names(table, columns, is_told=is_told, has_row_names=bool(labels))
    check_count(table, names)
    values = _matrix(table, columns)
    if table.stated is None:
        summaries = summary_rows(table, values, columns, labels)
        refuse_named_summaries(table, labels[:1], [*summaries, *np.flatnonzero(np.isnan(values).all(axis=1)).tolist()])
        table, values = table.without(summaries), np.delete(values, list(summaries), axis=0)
    table = table if cluster is None else filled_down(table, cluster)
    stages = np.array(stage_labels(table, by_stage, np.flatnonzero(np.isnan(values).all(axis=1)).tolist()))

    def by_group() -> dict[Key, Animals]:
        found = {}
        for name in dict.fromkeys(names):
            own = values[:, [each == name for each in names]].T
            for stage in dict.fromkeys(stages.tolist()):
                is_there = ~np.isnan(own) & (stages == stage)
                if is_there.any():
                    found[stage, name] = Animals(is_there.nonzero()[1], own[is_there])
        return found

    omissions = [each for at, index in enumerate(columns) for each in _gaps(table, index, values[:, at])]
    if table.stated is None and len(set(names)) == len(names) and np.isnan(values[-1:]).any():
        for (row, (_, name)), reason in closing_summaries(table, by_group(), [], columns[0]).items():
            index = columns[names.index(name)]
            omissions.append(Omission(reason, int(table.rows[row]), table.heading(index), [table.columns[index][row]]))
            values[row, names.index(name)] = np.nan
    understood = [_on_outcome(table, "column"), *on_clusters(table, cluster)]
    if labels and labels[0] < columns[0] and cluster is None and names_animals(table.names[labels[0]]):
        understood.append("The values in one row were not taken as paired.")
    used = [*columns, *([table.index("stage")] if by_stage else []), *([] if cluster is None else [cluster])]
    return _groups(table, by_group(), cluster, used, omissions, understood)


def row_groups(table: Table, by_stage: bool, cluster: int | None, *, is_told: bool) -> Groups:
    if cluster is not None:
        raise InputError("Cage means need a row per animal, with the columns group and value.", "cluster")
    free = [at for at in table.filled() if at not in (*table.filters, *([table.index("stage")] if by_stage else []))]
    naming, columns = _names_and_values(table, free)
    if not columns:
        raise InputError(f"{table.source} has no numbers beside its first column. Check {Option('layout')}.", "layout")
    values = _matrix(table, columns)
    if summaries := ({} if table.stated else summary_columns(table, values, columns)):
        values = values[:, [at not in summaries for at in columns]]
        table, columns = table.without_columns(summaries), [at for at in columns if at not in summaries]
    _refuse_other_columns(table, columns)
    empty = np.flatnonzero(np.isnan(values).all(axis=1)).tolist()
    refuse_named_summaries(table, naming, empty)
    for index in naming[:-1]:
        table = filled_down(table, index)
    names = [" / ".join(filter(None, parts)) for parts in zip(*map(table.labels, naming), strict=True)]
    check_count(table, names)
    found: dict[Key, Animals] = {}
    for row, key in enumerate(zip(stage_labels(table, by_stage, empty), names, strict=True)):
        own = values[row][~np.isnan(values[row])]
        if len(own) and (not key[1] or key in found):
            problem = f"{key[1]!r} has a second row" if key[1] else "the row has values but no name"
            advice = f"Give each group one row, or choose rows as in {table.keeping(range(row))}."
            raise table.error(row, naming[-1], f"{problem}. {advice}", "rows")
        if len(own):
            found[key] = Animals(np.full(len(own), row), own)
    omissions = [Omission("no values", int(table.rows[row]), None, table.cells_in(row)) for row in empty]
    for at, index in enumerate(columns):
        gaps = _gaps(table, index, values[:, at], inner=False)
        omissions += [gap for gap in gaps if gap.row not in table.rows[empty]]
    used = [*naming, *columns, *([table.index("stage")] if by_stage else [])]
    return _groups(table, found, None, used, omissions, [_on_outcome(table, "row")])


def _names_and_values(table: Table, free: Sequence[int]) -> tuple[list[int], list[int]]:
    """In a table with a row for each group. Names stand before the values, and may be numbers such as doses."""
    with_numbers = [at for at in free if any(map(is_number, table.columns[at][:_SAMPLE]))]
    numbered = [at for at in with_numbers if counts_rows(one_stem([table.names[at]]) or "")]
    if len(numbered) > 1 and numbered[0] > free[0]:
        with_numbers = [at for at in with_numbers if at >= numbered[0]]
    texts = [at for at in free if at not in with_numbers and all(table.labels(at))]
    if with_numbers[:1] == free[:1] and len(numbered) > 1 and len(texts) == 1:
        return texts, with_numbers
    columns = [at for at in with_numbers if at != free[0]]
    return [at for at in free if not columns or at < columns[0]], columns


def _refuse_other_columns(table: Table, columns: Sequence[int]) -> None:
    """Beside Mouse 1, Mouse 2 and so on, a column with another kind of name is no further animal."""
    others = [table.heading(at) for at in columns if table.names[at] and one_stem([table.names[at]]) is None]
    if others and 2 * len(others) < len(columns) and all(table.names[at] for at in columns[:2]):
        raise InputError(
            f"{table.source}: the animals' columns are numbered, but not {listing(others)}. If that is no animal, give "
            f"{Option('ignore', others)}; if it is, number it too.",
            "ignore",
        )


def _matrix(table: Table, columns: Sequence[int]) -> Floats:
    """(rows, columns). The groups are in one unit, so each shows how the others' numbers are written."""
    return np.array([values_in(table, index, columns[:20]) for index in columns]).reshape(len(columns), len(table)).T


def _on_outcome(table: Table, line: str) -> str:
    outcome = f" The outcome is {table.stated.title!r}." if table.stated and table.stated.title else ""
    return f"Each {line} is a group, and each value another animal.{outcome}"


def _groups(
    table: Table,
    found: Mapping[Key, Animals],
    cluster: int | None,
    used: Sequence[int | str],
    omissions: Sequence[Omission],
    understood: Sequence[str],
) -> Groups:
    usage = replace(table, omissions=[*table.omissions, *omissions]).usage(used, understood=understood)
    usage = replace(usage, used=sum(len(animals.rows) for animals in found.values()), unit="value")
    return Groups.of(measured(table, found, cluster), usage, table.stated.title if table.stated else "", cluster)


def _group_names(table: Table, columns: Sequence[int], *, is_told: bool, has_row_names: bool) -> list[str]:
    """On the user's word, a name reaches over the unnamed columns to its right, as a merged cell does."""
    names: list[str] = []
    for position, index in enumerate(columns):
        name = table.names[index] or (f"Column {index + 1}" if table.choices.header_rows == [] else "")
        is_beside = position > 0 and columns[position - 1] == index - 1
        if not name and not (is_beside and is_told):
            ours = f"If they are more animals of {names[-1]!r}, give {Option('layout', 'wide')}" if is_beside else ""
            ours += f", with {Option('rows')} if each row is another outcome" if ours and has_row_names else ""
            ours += ". " if ours else ""
            raise InputError(
                f"{table.source}: column {index + 1} has values but no header of its own. {ours}If they are no "
                f"measurements, give {Option('ignore', index + 1)}. If the names are in another row, give "
                f"{Option('header_row')}.",
                "layout",
            )
        if name in names:
            raise twice(table.source, table.names, [at for at, each in enumerate(table.names) if each == name])
        names.append(name or names[-1])
    return names


def _gaps(table: Table, index: int, values: Floats, *, inner: bool = True) -> Iterator[Omission]:
    """The cells without a value. Blanks under a shorter group's last value are no omissions."""
    last, cells = np.flatnonzero(~np.isnan(values)).max(initial=-1) if inner else -1, table.columns[index]
    for row in np.flatnonzero(np.isnan(values)).tolist():
        if row < last or label(cells[row]):
            reason = "excluded with a star" if is_starred(cells[row]) else "no value"
            yield Omission(reason, int(table.rows[row]), table.heading(index), [cells[row]])
