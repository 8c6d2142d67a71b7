"""Whether a table without the columns group and value has a column or a row for each group, judged by its cells."""

import re
from collections.abc import Sequence
from itertools import groupby

import numpy as np

from holdsup.errors import InputError, listing
from holdsup.mentions import Option
from holdsup.tables.cells import bare, is_failed_value, is_missing, is_number, label
from holdsup.tables.groups import labels as naming
from holdsup.tables.groups import patterns
from holdsup.tables.groups.measured import Floats
from holdsup.tables.header import unit_in
from holdsup.tables.summary_rows import find_summaries, named_as_summaries
from holdsup.tables.table import Table

_REMARKS = re.compile(r"(remark|note|comment)s?|bemerkung(en)?")
_SUMMARY = re.compile(r"\b(mean|average|sd|sem|stdev|p.?value)\b", re.I)
_SAMPLE = 2_000


def parts_of(table: Table, cluster: int | None, *, is_told: bool) -> tuple[list[int], list[int]]:
    """The columns of measurements, and those of names and remarks."""
    free = [at for at in table.filled() if at not in (cluster, *table.filters, *table.roles.values())]
    is_sure = is_told or bool(table.stated and table.stated.layout)
    labels = [at for at in free if _REMARKS.fullmatch(bare(table.names[at])) or _is_text(table, at)]
    if table.stated and table.stated.layout and table.names[-1] == "row titles":
        labels.append(len(table.names) - 1)
    if len(free) > 2 and not is_sure:
        labels += [at for at in free if _counts_animals(table, at)]
    return [at for at in free if at not in labels], sorted(set(labels) & set(free))


def _is_text(table: Table, index: int) -> bool:
    """A column of values below a limit, or of errors, is one of measurements, whose cells are then named."""
    if isinstance(table.columns[index], np.ndarray):
        return False
    cells = [text for cell in table.columns[index][:_SAMPLE] if not is_missing(cell) and (text := label(cell))]
    return 2 * sum(is_number(text) or is_failed_value(text) for text in cells) < len(cells)


def _counts_animals(table: Table, index: int) -> bool:
    """A header such as Mouse over whole numbers. ID, N and NO also name groups, so theirs must be in order."""
    name = table.names[index]
    if not naming.counts_rows(name) and (name or index):
        return False
    cells = [label(cell) for cell in table.columns[index][:_SAMPLE] if is_number(cell)]
    whole = [int(found[1]) for cell in cells if (found := re.fullmatch(r"(\d{1,18})([.,]0+)?", cell))]
    is_plain = len(bare(name)) > 2 or whole == sorted(set(whole))
    return len(whole) == len(cells) and is_plain


def layout_of(table: Table, cluster: int | None) -> str:
    """The layout, wide or rows, or else the question that settles it."""
    columns, labels = parts_of(table, cluster, is_told=False)
    if table.stated and table.stated.layout == "variables":
        raise _unclear(table, "in a table of multiple variables each column is another variable", columns)
    if table.stated and table.stated.layout:
        return table.stated.layout
    if not columns:
        raise _unclear(table, "none of its columns holds numbers", columns)
    names, is_typed = [table.names[index] for index in columns], table.stated is not None
    if not is_typed:
        _refuse_numbers_as_header(table, names, table.names[labels[0]] if labels else None)
    for index in labels:
        is_lone = len(labels) == 1 and all(table.start(_SAMPLE).labels(index)) and _number_animals(names)
        if index < columns[0] or naming.counts_rows(table.names[index]) or is_lone:
            if _are_groups_in_rows(table, index, columns, is_first=index == labels[0]):
                return "rows"
        elif _is_factor(table, index):
            raise _no_measurements(table, index, columns, is_group=True)
    start = table.start(_SAMPLE)
    values = np.array([start.numbers(index, columns[:20]) for index in columns]).T
    if not is_typed:
        _refuse_other_tables(table, columns, values)
        _refuse_other_things_than_groups(table, columns, values)
    _refuse_a_column_that_is_no_group(table, columns, values)
    return "wide"


def _number_animals(names: Sequence[str]) -> bool:
    return naming.counts_rows(naming.one_stem(names) or "")


def _refuse_a_column_that_is_no_group(table: Table, columns: Sequence[int], values: Floats) -> None:
    for index, own in zip(columns, values.T, strict=True):
        name = table.names[index]
        is_unit = naming.names_housing(name) or (naming.counts_rows(name) and not patterns.fractional_share(own))
        if is_unit or bare(name) == "value":
            raise _no_measurements(table, index, columns, is_group=False)
        if bare(name) == "group" or naming.is_time_or_dose(name):
            raise _no_measurements(table, index, columns, is_group=len(columns) == 2)
    # Summaries at the foot would hide a column's pattern.
    block = None if table.stated else find_summaries(values, np.ones(len(values)))
    animals = values[: block.start] if block else values
    for position, index in enumerate(columns if len(columns) > 1 else ()):
        own, others = animals[:, position], np.delete(animals, position, axis=1)
        if patterns.are_codes(own, others, is_typed=bool(table.stated)):
            raise _unclear(table, f"{table.heading(index)!r} looks like codes of groups", columns, group=index)
        if table.stated is None and patterns.is_numbering(own, others, is_first=position == 0):
            reason = f"{table.heading(index)!r} looks like the numbers of animals, or like times, doses or ages"
            raise _unclear(table, reason, columns, other=index)


def _is_factor(table: Table, index: int) -> bool:
    """Whether most rows have a label here. Remarks, and the names of summaries, stand in a few."""
    cells = table.start(_SAMPLE).labels(index)
    return not _REMARKS.fullmatch(bare(table.names[index])) and 2 * sum(map(bool, cells)) > len(cells)


def _are_groups_in_rows(table: Table, index: int, columns: Sequence[int], *, is_first: bool) -> bool:
    """Whether a column of labels names groups, and not animals."""
    header, heads = table.names[index], [table.names[at] for at in columns]
    start = table.start(_SAMPLE)
    cells = start.labels(index)[: min([_SAMPLE, *named_as_summaries(start, [index])])]
    names = [name for name in cells if name]
    is_sparse, is_about_animals = 2 * len(names) <= len(cells), naming.counts_rows(header) or _number_animals(names)
    # A label that is written once above blanks has several rows too.
    if len(set(names)) < len(names) or (is_sparse and len(names) > 1 and cells[0]):
        if not (naming.counts_rows(header) or naming.names_housing(header)):
            raise _no_measurements(table, index, columns, is_group=True)
        raise InputError(
            f"{table.source}: a name under {table.heading(index)!r} has several rows, which cannot all count as "
            f"animals. Give {Option('cluster', table.heading(index))} to analyse each one's mean or, if every "
            f"value is another animal, {Option('layout', 'wide')}.",
            "cluster",
        )
    # A table with a column for each group seldom has so many rows with names of their own.
    are_own_names = len(names) >= patterns.MANY_ANIMALS and naming.one_stem(names) is None
    if are_own_names and is_about_animals and len(columns) > 1:
        raise _unclear(table, "each row is a named animal, so the columns look like its different outcomes", columns)
    if naming.counted_anew(names, fewest=2):
        raise _unclear(table, f"the names under {table.heading(index)!r} seem to hold the groups", columns, group=index)
    if is_about_animals or is_sparse:
        return False
    if is_first and len(names) == len(cells) and _number_animals(heads[:2]):
        return True
    are_tags = 2 * sum(any(map(str.isdigit, name)) or len(name) == 1 for name in names) > len(names)
    are_times = any(map(naming.names_time, [header, *names[:3]]))
    if are_tags and not are_own_names and not are_times and len(names) >= min(len(columns), 4):
        return False
    raise InputError(
        f"{table.source} can be read in two ways. If the groups are its rows ({listing(names[:4])}), give "
        f"{Option('layout', 'rows')}. If they are its columns ({listing(heads[:4])}), give {Option('layout', 'wide')}. "
        f"If it holds means, spreads and sizes, name them as in "
        f"{Option('columns', {'mean': 'NAME', 'sd': 'NAME', 'n': 'NAME'})}.",
        "layout",
    )


def _refuse_numbers_as_header(table: Table, names: Sequence[str], corner: str | None) -> None:
    """`corner` is the cell above the rows' names, if they have any."""
    numbers, filled = [name for name in names if is_number(name)], table.filled()
    is_header = corner is not None and (not corner or naming.counts_rows(corner) or naming.count_from_one(numbers))
    if len(numbers) == len(names) and table.choices.header_row is None and not is_header:
        shape = (
            Option("layout", "rows")
            if len(names) > 1
            else Option("columns", {"group": filled[0] + 1, "value": filled[-1] + 1})
        )
        headless = f"If there is no header, give {Option('header_row', 0)}"
        headless += f" with {shape}." if corner else "."
        named = f"If these are the groups' names, give {Option('layout', 'wide')}." if len(names) > 1 else ""
        raise InputError(
            f"{table.source}: the first row holds only numbers over the values ({listing(numbers)}). "
            f"{' '.join(filter(None, [named, headless]))}",
            "layout",
        )


def _refuse_other_tables(table: Table, columns: Sequence[int], values: Floats) -> None:
    """A survival table, a table under a title that was taken for its header, or several tables side by side."""
    if (times := patterns.times_of_survival(values)) is not None:
        raise InputError(
            f"{table.source} looks like a survival table: times under {table.heading(columns[times])!r}, and under "
            "each group a 1 for an event or a 0 for none. That needs a survival analysis, such as the log-rank test. "
            f"If each column is a group's measurements after all, give {Option('layout', 'wide')}.",
            "layout",
        )
    is_guessed = table.header_row and table.choices.header_row is None
    if is_guessed and patterns.starts_with_doses(values, lacks_a_name=not all(table.names[at] for at in columns)):
        raise InputError(
            f"{table.source}: row {table.rows[0]} ({listing(map(label, values[0].tolist()))}) looks like the groups' "
            f"names, under a title. If it is, give {Option('header_row', int(table.rows[0]))}. If those are "
            f"measurements, give {Option('header_row', table.header_row)}.",
            "header_row",
        )
    empty_before = {index: index - position for position, index in enumerate(table.filled())}
    blocks = [list(run) for _, run in groupby(columns, empty_before.get)]
    if sum(len(block) > 1 for block in blocks) > 1 and table.choices.ignore is None:
        raise InputError(
            f"{table.source} seems to hold {len(blocks)} tables side by side. Keep one, as in "
            f"{Option('ignore', f'{blocks[1][0] + 1}..{len(table.names)}')}, or give {Option('layout', 'wide')} if "
            "every column is a group.",
            "ignore",
        )


def _refuse_other_things_than_groups(table: Table, columns: Sequence[int], values: Floats) -> None:
    names = [table.names[index] for index in columns]
    if len(set(filter(None, map(unit_in, names)))) > 1:
        reason = "its columns have different units, so they look like different outcomes"
    elif len(names) > 1 and 2 * sum(map(naming.names_time, names)) > len(names):
        reason = "its columns look like times, at which the same animals may have been measured"
    elif naming.counted_anew(names, fewest=3) or _number_animals(names):
        reason = "its columns look like single animals or replicates"
    elif sum(bool(_SUMMARY.search(name)) for name in names) > 1:
        reason = "its columns look like summaries, for which the columns group, mean, sd and n are needed"
    elif len(names) > 3 and patterns.fractional_share(values) and find_summaries(values[:200].T, np.ones(len(names))):
        reason = "its last columns summarise each row, so the rows look like the groups"
    elif patterns.go_together(values):
        reason = "the values in each row go together, so they look like one animal's outcomes or repeated measurements"
    else:
        return
    raise _unclear(table, reason, columns)


def _no_measurements(table: Table, index: int, columns: Sequence[int], *, is_group: bool) -> InputError:
    reason = f"the column {table.heading(index)!r} is not a group's measurements"
    return _unclear(table, reason, columns, index if is_group else None, index if index in columns else None)


def _repeats(table: Table, index: int) -> bool:
    cells = [text for text in map(label, table.columns[index][:_SAMPLE]) if text]
    return 1 < len(set(cells)) < len(cells)


def _unclear(
    table: Table, reason: str, columns: Sequence[int], group: int | None = None, other: int | None = None
) -> InputError:
    """`group` is the column that may name the groups, and `other` one that may hold no measurements."""
    outcomes = [table.heading(index) for index in columns if index not in (group, other)]
    if group is not None and sum(not table.is_numeric(at) and _repeats(table, at) for at in table.filled()) > 1:
        group = None
    roles = {
        "group": table.heading("group") if table.has("group") else "NAME" if group is None else table.heading(group),
        "value": outcomes[0] if len(outcomes) == 1 else "NAME",
    }
    ways = [f"If each row is an animal, name its group and its value with {Option('columns', roles)}."]
    if other is not None and len(outcomes) > 1:
        ways.insert(0, f"If the other columns are the groups, give {Option('ignore', table.heading(other))}.")
    if len(columns) > 1:
        ways.append(f"If each column of numbers is a group after all, give {Option('layout', 'wide')}.")
    if len(table.filled()) <= len(columns) + 1 and group is None and other is None:
        ways.append(f"If each row is a group, give {Option('layout', 'rows')}.")
    return InputError(
        f"{table.source} has no columns 'group' and 'value', and may not have a column for each group either: "
        f"{reason}. Its header holds {listing(filter(None, table.names))}. {' '.join(ways)}",
        "columns",
    )
