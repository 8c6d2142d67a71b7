"""Whether a table without the columns group and value has a column or a row for each group, judged by its cells."""

import re
from collections.abc import Sequence
from itertools import combinations, groupby

import numpy as np

from holdsup.errors import InputError, listing
from holdsup.mentions import Option
from holdsup.tables.cells import bare, is_failed_value, is_missing, is_number, label
from holdsup.tables.groups import labels as naming
from holdsup.tables.groups.measured import Floats
from holdsup.tables.summary_rows import find_summaries, named_as_summaries
from holdsup.tables.table import Table

_REMARKS = re.compile(r"(remark|note|comment)s?|bemerkung(en)?")
_BRACKETED = re.compile(r"[(\[]([^=()\[\]]*)[)\]]\s*$")
_SAMPLE = 2_000
# A table with a column for each group seldom has so many rows with names of their own.
_MANY_ANIMALS = 12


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
    names = [table.names[index] for index in columns]
    if not columns:
        raise _unclear(table, "none of its columns holds numbers", columns)
    if table.stated is None:
        _refuse_numbers_as_header(table, names, table.names[labels[0]] if labels else None)
    for index in labels:
        is_lone = (
            len(labels) == 1 and all(table.labels(index)[:_SAMPLE]) and naming.counts_rows(naming.one_stem(names) or "")
        )
        names_rows = index < columns[0] or naming.counts_rows(table.names[index]) or is_lone
        if names_rows and _are_groups_in_rows(table, index, columns, is_first=index == labels[0]):
            return "rows"
        if not names_rows and _is_factor(table, index):
            raise _unclear(
                table, f"the column {table.heading(index)!r} is not a group's measurements", columns, group=index
            )
    start = Table(table.source, table.names, [cells[:_SAMPLE] for cells in table.columns], table.rows[:_SAMPLE],
                  separator=table.separator, decimal=table.decimal)  # fmt: skip
    values = np.array([start.numbers(index, columns[:20]) for index in columns]).T
    if table.stated is None:
        _refuse_survival_table(table, columns, values)
        _refuse_title_as_header(table, names, values)
        _refuse_other_things_than_groups(table, columns, names, values)
    for index, name, own in zip(columns, names, values.T, strict=True):
        is_unit = naming.names_housing(name) or (naming.counts_rows(name) and not _fractional(own))
        if is_unit or bare(name) in ("group", "value") or naming.is_time_or_dose(name):
            is_group = len(columns) == 2 and bare(name) != "value" and not is_unit
            reason = f"the column {table.heading(index)!r} is not a group's measurements"
            raise _unclear(table, reason, columns, group=index if is_group else None, other=index)
    # Summaries at the foot would hide a column's pattern.
    block = find_summaries(values, np.ones(len(values))) if table.stated is None else None
    animals = values[: block.start] if block else values
    for position, index in enumerate(columns if len(columns) > 1 else ()):
        own, others = animals[:, position], np.delete(animals, position, axis=1)
        if _are_codes(own, others, is_typed=bool(table.stated)):
            raise _unclear(table, f"{table.heading(index)!r} looks like codes of groups", columns, group=index)
        if table.stated is None and _is_numbering(own, others, is_first=position == 0):
            reason = f"{table.heading(index)!r} looks like the numbers of animals, or like times, doses or ages"
            raise _unclear(table, reason, columns, other=index)
    return "wide"


def _is_factor(table: Table, index: int) -> bool:
    """Whether most rows have a label here. Remarks, and the names of summaries, stand in a few."""
    cells = table.labels(index)[:_SAMPLE]
    return not _REMARKS.fullmatch(bare(table.names[index])) and 2 * sum(map(bool, cells)) > len(cells)


def _are_groups_in_rows(table: Table, index: int, columns: Sequence[int], *, is_first: bool) -> bool:
    """Whether a column before the numbers names groups, and not animals."""
    header, named = table.names[index], named_as_summaries(table, [index])
    cells = table.labels(index)[: min([_SAMPLE, *named])]
    names = [name for name in cells if name]
    heads = [table.names[at] for at in columns]
    stem = naming.one_stem([name for name in heads if re.search(r"\d\W*$", name)])
    are_animals_across = stem is not None and naming.counts_rows(stem) and naming.one_stem(heads[:2]) is not None
    is_about_animals = naming.counts_rows(header) or naming.counts_rows(naming.one_stem(names) or "")
    if len(set(names)) < len(names) or (2 * len(names) <= len(cells) and cells[:1] != [""] and len(names) > 1):
        if naming.counts_rows(header) or naming.names_housing(header):
            raise InputError(
                f"{table.source}: a name under {table.heading(index)!r} has several rows, which cannot all count as "
                f"animals. Give {Option('cluster', table.heading(index))} to analyse each one's mean or, if every "
                f"value is another animal, {Option('layout', 'wide')}.",
                "cluster",
            )
        raise _unclear(
            table, f"the column {table.heading(index)!r} is not a group's measurements", columns, group=index
        )
    if len(names) >= _MANY_ANIMALS and len(columns) > 1 and naming.one_stem(names) is None and is_about_animals:
        raise _unclear(table, "each row is a named animal, so the columns look like its different outcomes", columns)
    if naming.counted_anew(names, fewest=2):
        raise _unclear(table, f"the names under {table.heading(index)!r} seem to hold the groups", columns, group=index)
    if are_animals_across and not is_about_animals and is_first and len(names) == len(cells):
        return True
    with_digits = sum(any(map(str.isdigit, name)) or len(name) == 1 for name in names)
    is_serial = 2 * with_digits > len(names) and (len(names) < _MANY_ANIMALS or naming.one_stem(names) is not None)
    is_serial = is_serial and not any(map(naming.names_time, [header, *names[:3]]))
    if is_about_animals or 2 * len(names) <= len(cells) or (is_serial and len(names) >= min(len(columns), 4)):
        return False
    raise InputError(
        f"{table.source} can be read in two ways. If the groups are its rows ({listing(names[:4])}), give "
        f"{Option('layout', 'rows')}. If they are its columns ({listing(heads[:4])}), give {Option('layout', 'wide')}. "
        f"If it holds means, spreads and sizes, name them as in "
        f"{Option('columns', {'mean': 'NAME', 'sd': 'NAME', 'n': 'NAME'})}.",
        "layout",
    )


def _refuse_survival_table(table: Table, columns: Sequence[int], values: Floats) -> None:
    """As Prism exports it: a column of times, and for each animal a 1 or a 0 under its own group."""
    is_there = ~np.isnan(values)
    are_states = (np.isin(values, (0, 1)) | ~is_there).all(axis=0) & is_there.any(axis=0)
    states = is_there[:, are_states]
    is_staggered = (states.sum(axis=1) <= 1).mean() > 0.6 and (states[1:] > states[:-1]).any()
    if 1 < are_states.sum() < len(columns) and is_staggered:
        times = table.heading(columns[int(are_states.argmin())])
        raise InputError(
            f"{table.source} looks like a survival table: times under {times!r}, "
            "and under each group a 1 for an event or a 0 for none. That needs a survival analysis, such as the "
            f"log-rank test. If each column is a group's measurements after all, give {Option('layout', 'wide')}.",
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


def _refuse_title_as_header(table: Table, names: Sequence[str], values: Floats) -> None:
    first, rest = values[0], values[1:]
    is_guessed = table.header_row and table.choices.header_row is None
    if is_guessed and len(rest) > 1 and len(first) > 1 and (np.diff(first) > 0).all() and not (first % 1).any():
        low, high = np.fmin.reduce(rest), np.fmax.reduce(rest)
        is_far = (first < 2 * low - high) | (first > 2 * high - low)
        if is_far.any() and (not all(names) or (_fractional(rest) > 0.6 and 2 * is_far.sum() >= len(first))):
            raise InputError(
                f"{table.source}: row {table.rows[0]} ({listing(map(label, first.tolist()))}) looks like the groups' "
                f"names, under a title. If it is, give {Option('header_row', int(table.rows[0]))}. If those are "
                f"measurements, give {Option('header_row', table.header_row)}.",
                "header_row",
            )


def _refuse_other_things_than_groups(
    table: Table, columns: Sequence[int], names: Sequence[str], values: Floats
) -> None:
    """Columns may also be separate tables, other outcomes, or the same animals at other times."""
    filled = set(table.filled())
    blocks = [list(run) for _, run in groupby(columns, lambda at: at - sum(other < at for other in filled))]
    if sum(len(block) > 1 for block in blocks) > 1 and table.choices.ignore is None:
        others = f"{blocks[1][0] + 1}..{len(table.names)}"
        raise InputError(
            f"{table.source} seems to hold {len(blocks)} tables side by side. Keep one, as in "
            f"{Option('ignore', others)}, or give {Option('layout', 'wide')} if every column is a group.",
            "ignore",
        )
    units = {
        bare(found[1]) for found in map(_BRACKETED.search, names) if found and not any(map(str.isdigit, found[1][:1]))
    }
    reason = None
    if len(units) > 1 and all(len(unit) < 6 and (unit.islower() or not unit) for unit in units):
        reason = "its columns have different units, so they look like different outcomes"
    elif len(names) > 1 and sum(naming.names_time(name) for name in names) * 2 > len(names):
        reason = "its columns look like times, at which the same animals may have been measured"
    elif naming.counted_anew(names, fewest=3) or naming.counts_rows(naming.one_stem(names) or ""):
        reason = "its columns look like single animals or replicates"
    elif sum(bool(re.search(r"\b(mean|average|sd|sem|stdev|p.?value)\b", name, re.I)) for name in names) > 1:
        reason = "its columns look like summaries, for which the columns group, mean, sd and n are needed"
    elif len(columns) > 3 and _fractional(values) and find_summaries(values[:200].T, np.ones(len(columns))):
        reason = "its last columns summarise each row, so the rows look like the groups"
    elif _go_together(values):
        reason = "the values in each row go together, so they look like one animal's outcomes or repeated measurements"
    if reason:
        raise _unclear(table, reason, columns)


def _go_together(values: Floats) -> bool:
    """Whether two columns correlate beyond chance. Sorting does that too, and made-up groups may be exact copies."""
    for first, second in combinations(values.T[:8], 2):
        pairs = np.array([first, second])[:, ~np.isnan(first + second)]
        steps = np.diff(pairs)
        if pairs.shape[1] >= _MANY_ANIMALS and ((steps > 0).any(axis=1) & (steps < 0).any(axis=1)).all():
            # Ranks, so that one outlying row cannot do it.
            ranks = [np.searchsorted(np.sort(each), each) for each in pairs]
            r = abs(np.corrcoef(ranks)[0, 1])
            if r < 0.9999 and np.arctanh(r) * np.sqrt(pairs.shape[1] - 3) > 4.2:
                return True
    return False


def _are_codes(own: Floats, others: Floats, *, is_typed: bool) -> bool:
    """A few values that each fill several rows: in blocks, equally often, or beside much finer measurements."""
    if len(own) < 6 or np.isnan(own).any() or 2 * len(set(own.tolist())) > len(own):
        return False
    levels, counts = np.unique(own, return_counts=True)
    if len(levels) < 2 or counts.min() < 2:
        return False
    finest = max(len(np.unique(column[~np.isnan(column)])) for column in others.T)
    # Small counts and scores also take few values, but neighbouring ones.
    may_be_counts = (np.diff(levels) <= 2).all() and not _fractional(others) and np.nanmedian(others) < 10 * levels[-1]
    if counts.min() >= 3 and finest > 2.5 * len(levels) and not may_be_counts:
        return True
    runs = np.count_nonzero(np.diff(own)) + 1
    is_sorted_too = all((np.diff(column[~np.isnan(column)]) >= 0).all() for column in others.T)
    is_cycle = (own[len(levels) :] == own[: -len(levels)]).all()
    is_designed = np.ptp(counts) == 0 and (np.diff(levels) != 1).any()
    has_pattern = runs == len(levels) or is_cycle or is_designed
    return not is_typed and bool(has_pattern and finest > len(levels) and (not is_sorted_too or is_designed))


def _is_numbering(own: Floats, others: Floats, *, is_first: bool) -> bool:
    """Distinct numbers that are in order or are whole, where the measurements beside them are not."""
    if (
        len(own) >= _MANY_ANIMALS
        and (own > 0).all()
        and not (own % 1).any()
        and np.ptp(own)
        and _fractional(others) > 0.6
    ):
        return True
    if np.isnan(own).any():
        own = own[: np.isnan(own).argmax()] if is_first else own[:0]
    steps = np.diff(own)
    if len(own) < max(3, len(others) // 2) or len(np.unique(own)) < len(own):
        return False
    rest = others[~np.isnan(others)]
    is_whole, is_rising = not (own % 1).any(), bool((steps > 0).all())
    is_apart = not rest.size or own.min() > rest.max() or own.max() < rest.min()
    if is_whole and _fractional(rest) > 0.6:
        return (is_rising and is_first) or (is_apart and len(own) > 3)
    are_all_sorted = all((np.diff(column[~np.isnan(column)]) >= 0).all() for column in others.T)
    if is_rising and np.ptp(steps) < 1e-9 * steps[0] and len(own) >= 6:
        return True
    is_narrow = is_whole and is_apart and own.min() >= 100 and np.ptp(own) < 0.2 * own.min()
    return is_rising and is_first and not are_all_sorted and (len(own) >= 7 or (is_narrow and len(own) > 3))


def _repeats(table: Table, index: int) -> bool:
    cells = [text for text in map(label, table.columns[index][:_SAMPLE]) if text]
    return 1 < len(set(cells)) < len(cells)


def _fractional(values: Floats) -> float:
    present = values[~np.isnan(values)]
    return float((present % 1 != 0).mean()) if present.size else 0.0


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
