"""From a file or frame to a table: its sheet, its header, its roles, and the rows and columns that the user chose."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.files import Upload, load
from holdsup.mentions import Option
from holdsup.tables.cells import as_typed, fold, is_failed_value, is_number, label
from holdsup.tables.choices import Choices
from holdsup.tables.frames import from_frame
from holdsup.tables.grid import HEADER_SEARCH_ROWS, Content, Grid, Rows, check_size
from holdsup.tables.header import Header, header_at, named_header, plain_header
from holdsup.tables.narrowing import narrowed
from holdsup.tables.roles import Wanted
from holdsup.tables.sources import MAX_BYTES, Source, grids_of
from holdsup.tables.table import Table
from holdsup.tables.usage import Omission


def read_table(
    source: Source,
    *layouts: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    required: bool = True,
    **reading: Any,
) -> Table:
    """Read the table whose header holds every role of one of the layouts.

    `aliases` gives a role's other accepted names, and `reading` the keywords of `Choices`. With no layouts, or where
    none is met and `required` is false, the header is the first row of names that has numbers under it.
    """
    choices = Choices(**reading)
    wanted = Wanted.of(layouts, optional, aliases or {}, choices.columns or {})
    if isinstance(source, str | os.PathLike | Upload):
        table = _from_file(load(source, MAX_BYTES), wanted, choices, required)
    elif choices.header_row is not None:
        raise InputError(f"A frame has its own header. Leave out {Option('header_row')}.", "header_row")
    else:
        table = from_frame(source)
    if not len(table):
        raise InputError(f"{table.source} has a header but no rows under it. Check that the data were saved.")
    table = narrowed(table, choices)
    roles, met = wanted.settle(table.source, table.names, required)
    return replace(table, roles=roles, layouts=met, choices=choices, decimal=choices.mark)


def sheet_names(source: str | os.PathLike[str] | Upload) -> list[str]:
    """The sheets of a workbook or the tables of a Prism file; none for text."""
    return [grid.sheet for grid in grids_of(load(source, MAX_BYTES)) if grid.sheet is not None]


def _from_file(file: Upload, wanted: Wanted, choices: Choices, required: bool) -> Table:
    grids = grids_of(file)
    if grids and grids[0].separator is None:
        grids = [_sheet(file.name, grids, wanted, choices)]
    elif grids and choices.sheet is not None:
        raise InputError(f"{file.name} has no sheets. Leave out {Option('sheet')}.", "sheet")
    for grid, header in _headers(grids, wanted, choices):
        if header.names and choices.ignore is None and not any(map(is_number, header.names)):
            wanted.settle(grid.source, header.names, required)  # before a large file is read for nothing
        table = _under_header(grid, grid.content(), header, is_named=wanted.is_named_by(header.names))
        return replace(table, origin=file.origin)
    source = grids[0].source if grids else file.name
    filled = [row for grid in grids if grid.separator != " " for row in grid.head() if any(map(label, row))]
    if not filled:
        raise InputError(f"{source} is empty. Check that the data were saved.")
    if choices.header_row is not None:
        raise InputError(f"{source} has no row {choices.header_row} with names. Choose another.", "header_row")
    if wanted.layouts and required:
        names = list(map(label, max(filled, key=lambda row: sum(bool(label(cell)) for cell in row))))
        wanted.settle(source, names, required)
    raise InputError(
        f"{source} has no row of two or more names with numbers under it. Put a name above each column, or say "
        f"where the names are with {Option('header_row')}.",
        "header_row",
    )


def _sheet(source: str, grids: list[Grid], wanted: Wanted, choices: Choices) -> Grid:
    """The one that the user chose, or else the only visible one with data."""
    if choices.sheet is not None:
        found = [grid for grid in grids if fold(grid.sheet) == fold(choices.sheet)]
        if len(found) > 1:
            numbers = " and ".join(str(grids.index(grid) + 1) for grid in found)
            raise InputError(f"{source} has that title on the sheets {numbers}. Choose one by its number.", "sheet")
        found += [grid for number, grid in enumerate(grids, 1) if str(number) == str(choices.sheet)]
        if not found:
            advice = suggestion(str(choices.sheet), [str(grid.sheet) for grid in grids])
            raise InputError(f"{source} has no sheet {choices.sheet!r}. {advice}", "sheet")
        return found[0]
    visible = [grid for grid in grids if not grid.is_hidden]
    named, others = [], []
    for grid in visible:
        try:
            head = grid.head()
        except InputError:  # its data may still be the ones that the user means
            others.append(grid)
            continue
        counts = [count for row in head if (count := sum(map(is_number, row)))]
        if named_header(head, wanted.is_named_by, range(len(head))):
            named.append(grid)
        elif sum(counts) >= 4 and (len(counts) > 1 or grid.content().stated):
            others.append(grid)
    # The user's own column names single a sheet out.
    found = named if named and any(wanted.assigned.values()) else [grid for grid in visible if grid in named + others]
    found = found or [grid for grid in visible if plain_header(grid.head())]
    if len(found) > 1:
        raise InputError(
            f"{source} has data on several sheets: {listing(grid.sheet for grid in found)}. Choose one with "
            f"{Option('sheet')}.",
            "sheet",
        )
    if not found and len(visible) < len(grids):
        hidden = listing(grid.sheet for grid in grids if grid.is_hidden)
        raise InputError(
            f"{source} has no visible data. Choose a hidden sheet ({hidden}) with {Option('sheet')}.", "sheet"
        )
    return (found or grids)[0]


class _View(NamedTuple):
    """The rows of a grid in which to look for its header. `first` is the first chosen row that has a number."""

    grid: Grid
    rows: Rows
    first: int | None = None

    @classmethod
    def of(cls, grid: Grid, choices: Choices) -> "_View":
        rows = grid.head()
        if choices.rows is None and choices.header_row is None:
            return cls(grid, rows)
        reach = max([choices.first_row, *(choices.header_rows or ())])
        is_split = grid.separator != " " and any(len(row) > 1 for row in rows)
        if len(rows) == HEADER_SEARCH_ROWS and reach + 5 > len(rows) and is_split:
            rows = grid.content().rows[: reach + HEADER_SEARCH_ROWS]
        chosen = np.flatnonzero(choices.wanted_rows(np.arange(1, len(rows) + 1))).tolist()
        return cls(grid, rows, next((at for at in chosen if any(map(is_number, rows[at]))), None))


def _headers(grids: list[Grid], wanted: Wanted, choices: Choices) -> Iterator[tuple[Grid, Header]]:
    """The best first: one that names a layout, under any separator, goes before one that merely heads numbers."""
    if grids and grids[0].separator is None and grids[0].content().stated:
        yield grids[0], Header([0], list(map(label, grids[0].head()[0])), 1)
    views = [_View.of(grid, choices) for grid in grids]
    if (told := choices.header_rows) is not None:
        given = [(view, header_at(view.rows, told)) for view in views if max(told, default=0) < len(view.rows)]
        yield from ((view.grid, header) for view, header in given if wanted.is_named_by(header.names))
        for view, header in given:
            cells = header.names if told else view.rows[header.end]
            if len(cells) > 1 and any(map(label, cells)):
                yield view.grid, header
        return
    for grid, rows, first in views:
        order = range(len(rows)) if first is None else range(first, -1, -1)
        if named := named_header(rows, wanted.is_named_by, order):
            yield grid, named
    for grid, rows, first in views:
        # Any sentence falls apart at its spaces, so those count only where the user has named the columns.
        if (grid.separator != " " or any(wanted.assigned.values())) and (plain := plain_header(rows, first)):
            yield grid, plain


def _under_header(grid: Grid, content: Content, header: Header, *, is_named: bool) -> Table:
    rows, names = content.rows, header.names
    is_filled = (lambda row: "".join(row).strip()) if grid.separator else (lambda row: any(map(label, row)))
    kept = [index for index in range(header.end, len(rows)) if is_filled(rows[index])]
    omissions = [
        Omission("under the header" if header.rows and at > header.rows[0] else "above the table", at + 1, None, row)
        for at, row in enumerate(rows[: header.end])
        if at not in header.rows and is_filled(row)
    ]
    notes = [] if content.stated else _closing_notes(rows, kept)
    omissions += [Omission("text below the table", at + 1, None, rows[at]) for at in notes]
    del kept[len(kept) - len(notes) :]
    body = [rows[index] for index in kept]
    check_size(grid.source, len(body), max([len(names), *map(len, body)]))
    columns: list[Any] = list(zip_longest(*body, fillvalue=""))
    if grid.separator and header.rows:
        _refuse_shifted_cells(grid, names, columns, kept, is_named)
    elif not grid.separator:
        columns = list(map(as_typed, columns))
    columns += [("",) * len(body)] * (len(names) - len(columns))
    numbers = np.array(content.stated.numbers if content.stated else np.array(kept) + 1, dtype=np.int64)
    numbers = numbers[np.array(kept, dtype=np.intp) - 1] if content.stated else numbers
    return Table(
        grid.source,
        (*names, *[""] * (len(columns) - len(names))),
        columns,
        numbers,
        separator=grid.separator,
        header_row=header.rows[-1] + 1 if header.rows and not content.stated else None,
        omissions=omissions,
        hidden=content.hidden,
        copies=content.copies,
        stated=content.stated,
    )


def _closing_notes(rows: Rows, kept: Sequence[int]) -> Sequence[int]:
    """The last rows, if they hold no number and are set apart or are sentences. A lone "dead" may be an animal."""
    start = len(kept)
    while start and not any(map(is_number, rows[kept[start - 1]])) and len(kept) - start < HEADER_SEARCH_ROWS:
        start -= 1
    for at in range(start, len(kept)) if start else ():
        texts = [text for text in map(label, rows[kept[at]]) if text]
        is_apart = kept[at] > kept[at - 1] + 1 and not any(map(is_failed_value, texts))
        if is_apart or len(texts[0].split()) > 2:
            return kept[at:]
    return ()


def _refuse_shifted_cells(
    grid: Grid, names: Sequence[str], columns: Sequence[Sequence[str]], kept: Sequence[int], is_named: bool
) -> None:
    """In a sheet a remark beside the table is harmless; in a text an extra cell may have shifted the others."""
    named = max(index for index, name in enumerate(names) if name) + 1
    for index, extra in enumerate(columns[named:], named):
        is_beyond = index >= len(names) and (is_named or grid.separator == ",")
        for row, cell in enumerate(extra):
            is_split = is_named and grid.separator == "," and is_number(cell) and index == named
            if cell.strip() and (is_split or (is_beyond and not any(map(is_number, names)))):
                cells = [column[row] for column in columns]
                raise InputError(
                    f"{grid.source}, row {kept[row] + 1} has more cells than the header: {listing(cells)}. If a "
                    "decimal comma or a name was split, put it in quotes; otherwise give the column a header, or say "
                    f"where the header is with {Option('header_row')}."
                )
