"""Finding the table in a file or frame: its sheet, its separator and its header row."""

import os
import re
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, zip_longest
from typing import Any

import numpy as np

from holdsup.errors import InputError, choice, listing, suggestion
from holdsup.files import Upload, load
from holdsup.tables.cells import fold, is_number, label
from holdsup.tables.sources import MAX_BYTES, Grid, Rows, Source, check_size, grids_of
from holdsup.tables.table import Table, twice

_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|means?|average|avg|mittelwert)\W*(\(.*\))?", re.I)
# These also name strains and subgroups (SD rats), so they count only where they stand once.
_PERHAPS_SUMMARY = re.compile(r"(sd|sem|st\.? ?dev|median|overall|pooled)\W*", re.I)


@dataclass(frozen=True)
class _Wanted:
    layouts: Sequence[Sequence[str]]
    aliases: Mapping[str, Sequence[str]]
    assigned: Mapping[str, str]

    def found_in(self, header: Sequence[Any]) -> dict[str, list[int]]:
        """The columns that could play each role."""
        places: dict[str, list[int]] = {}
        for index, cell in enumerate(header):
            places.setdefault(fold(cell), []).append(index)
        taken = {fold(name) for name in self.assigned.values()}
        found = {role: places[fold(name)] for role, name in self.assigned.items() if fold(name) in places}
        for role, aliases in self.aliases.items():
            # A role's own name goes before its aliases.
            for name in () if role in self.assigned else map(fold, (role, *aliases)):
                if name in places and name not in taken:
                    found[role] = places[name]
                    break
        return found

    def is_met(self, header: Sequence[Any], found: Mapping[str, list[int]] | None = None) -> bool:
        roles = set(self.found_in(header) if found is None else found)
        return any(map(roles.issuperset, self.layouts))

    def roles_in(self, source: str, names: Sequence[str], required: bool) -> dict[str, int]:
        """Each role's column, or an error that says what the header lacks or has twice."""
        found = self.found_in(names)
        for role, name in self.assigned.items():
            if role not in found:
                raise InputError(f"{source} has no column {name!r}. {suggestion(name, names)}", "columns")
        if self.layouts and required and not self.is_met(names, found):
            raise _lacking(source, names, self)
        for indices in found.values():
            if len(indices) > 1:
                raise twice(source, names, indices)
        return {role: indices[0] for role, indices in found.items()}


def read_table(
    source: Source,
    *layouts: Sequence[str],
    optional: Sequence[str] = (),
    aliases: Mapping[str, Sequence[str]] | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
    required: bool = True,
) -> Table:
    """Read the table whose header holds every role of one of the layouts.

    `aliases` gives a role's other accepted names, and `columns` the user's own. With no layouts, or where none is
    met and `required` is false, the header is the first full row that has numbers under it.
    """
    roles = dict.fromkeys([*(role for layout in layouts for role in layout), *optional, *(aliases or {})])
    assigned = {choice("column", role, roles): name for role, name in (columns or {}).items()}
    wanted = _Wanted(layouts, {role: (aliases or {}).get(role, ()) for role in roles}, assigned)
    if isinstance(source, str | os.PathLike | Upload):
        table = _from_file(load(source, MAX_BYTES), wanted, sheet, required)
    else:
        table = _from_frame(source)
        table = replace(table, roles=wanted.roles_in(table.source, table.names, required))

    if not len(table):
        raise InputError(f"{table.source} has a header but no rows under it. Check that the data were saved.")
    mark = decimal and {"point": ".", "comma": ","}[choice("decimal", decimal, ("point", "comma"))]
    table = replace(table, decimal=mark) if mark else table
    _refuse_summary_rows(table)
    return table


def sheet_names(source: str | os.PathLike[str] | Upload) -> list[str]:
    """The sheets of a workbook or the tables of a Prism file; none for text."""
    return [grid.sheet for grid in grids_of(load(source, MAX_BYTES)) if grid.sheet is not None]


def _lacking(source: str, names: Sequence[str], wanted: _Wanted) -> InputError:
    found = wanted.found_in(names)
    nearest = min(wanted.layouts, key=lambda layout: sum(role not in found for role in layout) / len(layout))
    missing = [role for role in nearest if role not in found]
    needs = " or ".join(f"[{', '.join(layout)}]" for layout in wanted.layouts[:4])
    return InputError(
        f"{source} has no column {listing(missing)}; its header holds {listing(filter(None, names))}. "
        f"It needs the columns {needs}. Rename yours, or assign them as in --column {missing[0]}=NAME.",
        "columns",
    )


def _from_file(file: Upload, wanted: _Wanted, sheet: str | int | None, required: bool) -> Table:
    grids = _chosen(grids_of(file), sheet, file.name)
    heads, refusals = [], []
    for grid in grids:
        try:
            heads.append((grid, grid.head()))
        except InputError as refusal:  # another sheet may still hold the table
            refusals.append(refusal)
    named = [(grid, next((i for i, row in enumerate(head) if wanted.is_met(row)), None)) for grid, head in heads]
    plain = ((grid, _plain_header(head)) for grid, head in heads if grid.separator != " ")
    places = [(grid, row) for grid, row in named if row is not None]
    places = places or [(grid, row) for grid, row in plain if row is not None]
    if len(places) > 1 and places[0][0].sheet is not None:
        sheets = listing(grid.sheet for grid, _ in places)
        raise InputError(f"{file.name} has data on several sheets: {sheets}. Choose one with --sheet.", "sheet")
    if places:
        grid, header_row = places[0]
        names = [label(cell) for cell in grid.head()[header_row]]
        # Before the rest of a large file is read for nothing.
        roles = wanted.roles_in(grid.source, names, required)
        return replace(_under_header(grid, header_row), roles=roles)
    if refusals:
        raise refusals[0]
    filled = [row for grid, head in heads if grid.separator != " " for row in head if any(map(label, row))]
    if not filled:
        raise InputError(f"{file.name} is empty. Check that the data were saved.")
    if wanted.layouts:
        raise _lacking(file.name, [label(cell) for cell in max(filled, key=len)], wanted)
    raise InputError(f"{file.name} has no header row with numbers under it. Put a name above each column.")


def _chosen(grids: list[Grid], sheet: str | int | None, source: str) -> list[Grid]:
    titles = [grid.sheet for grid in grids if grid.sheet is not None]
    if sheet is None:
        return grids
    if not titles:
        raise InputError(f"{source} has no sheets. Leave out --sheet.", "sheet")
    by_title = [grid for grid in grids if fold(grid.sheet) == fold(sheet)]
    by_number = [grid for number, grid in enumerate(grids, 1) if str(number) == str(sheet)]
    if not by_title and not by_number:
        raise InputError(f"{source} has no sheet {sheet!r}. {suggestion(str(sheet), titles)}", "sheet")
    return by_title or by_number


def _plain_header(head: Rows) -> int | None:
    filled = [(index, row, sum(bool(label(cell)) for cell in row)) for index, row in enumerate(head)]
    filled = [entry for entry in filled if entry[2]]
    for (index, row, width), (_, below, width_below) in pairwise(filled):
        names_below = sum(not is_number(cell) and bool(label(cell)) for cell in below)
        is_title = any(map(is_number, row)) and names_below >= max(width, 2)
        # The corner above row names may be blank.
        if width >= max(2, width_below - 1) and any(map(is_number, below)) and not is_title:
            return index
    return None


def _under_header(grid: Grid, header_row: int) -> Table:
    rows = grid.rows()
    names = [label(cell) for cell in rows[header_row]]
    is_filled = (lambda row: "".join(row).strip()) if grid.separator else (lambda row: any(map(label, row)))
    kept = [index for index in range(header_row + 1, len(rows)) if is_filled(rows[index])]
    body = [rows[index] for index in kept]
    check_size(grid.source, len(body), max([len(names), *map(len, body)]))
    columns = list(zip_longest(*body, fillvalue=""))
    columns += [("",) * len(body)] * (len(names) - len(columns))
    named = max(index for index, name in enumerate(names) if name) + 1
    # In a sheet a remark beside the table is harmless; in a text an extra cell has shifted the others.
    for extra in columns[named if grid.separator == "," else len(names) :] if grid.separator else ():
        row = next((index for index, cell in enumerate(extra) if cell.strip()), None)
        if row is not None:
            raise InputError(
                f"{grid.source}, row {kept[row] + 1} has more cells than the header: {listing(body[row])}. If a "
                "decimal comma or a name was split, put it in quotes; otherwise give the column a header."
            )
    numbers = np.array(kept, dtype=np.int64) + 1
    return Table(grid.source, tuple(names[:named]), columns[:named], numbers, separator=grid.separator)


def _from_frame(source: Any) -> Table:
    if isinstance(source, Mapping):
        names, columns = list(source), [_mapping_column(values) for values in source.values()]
        length = max(map(len, columns), default=0)
        columns = [cells if len(cells) == length else [*cells, *[None] * (length - len(cells))] for cells in columns]
    elif "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        # Going through narwhals would take longer than a small fit.
        names, length = list(source.columns), len(source)
        columns = [
            values
            if (values := series.to_numpy()).dtype.kind in "iuf"
            else series.to_numpy(object, na_value=None).tolist()
            for _, series in source.items()
        ]
    else:
        import narwhals as nw

        try:
            frame = nw.from_native(source, eager_only=True)
        except (TypeError, ValueError) as error:
            raise InputError(f"Cannot read the data: {error}. Pass a path, or a pandas or polars frame.") from None
        names, length = frame.columns, len(frame)
        columns = [_frame_column(series) for series in frame.iter_columns()]
    check_size("the data", length, len(names))
    return Table("the data", tuple(map(label, names)), columns, np.arange(1, length + 1))


def _mapping_column(values: Any) -> Any:
    if type(values) is np.ndarray and values.ndim == 1:
        return values if values.dtype.kind in "iuf" else values.tolist()
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def _frame_column(series: Any) -> Any:
    if series.dtype.is_numeric() and (values := series.to_numpy()).dtype.kind in "iuf":
        return values
    return [None if absent else cell for cell, absent in zip(series.to_list(), series.is_null().to_list(), strict=True)]


def _refuse_summary_rows(table: Table) -> None:
    for index in sorted({0, *table.roles.values()}):
        values = table.columns[index]
        if isinstance(values, np.ndarray):
            continue
        for cell, count in Counter(values).items():
            text = cell.strip() if isinstance(cell, str) else ""
            if text[:1].isalpha() and (_SUMMARY.fullmatch(text) or (count == 1 and _PERHAPS_SUMMARY.fullmatch(text))):
                raise table.error(
                    values.index(cell),
                    index,
                    f"the cell holds {text!r}, so the row looks like a summary of the others, not like data. "
                    "Delete the row or, if it is data, rename it.",
                )
