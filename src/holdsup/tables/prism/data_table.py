"""One of Prism's data tables, whichever format held it, as rows under a header."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import zip_longest
from typing import Any, NamedTuple

from holdsup.errors import InputError
from holdsup.tables.cells import label
from holdsup.tables.grid import Content, Rows, Stated, check_size

_SUMMARIES = {"sd_n": "sd", "se_n": "sem", "cv_n": "sd"}


class DataSet(NamedTuple):
    """A column of Prism. `holds` is "values", a key of _SUMMARIES, or another summary that lacks n."""

    title: str
    subcolumns: Sequence[Sequence[Any]]
    holds: str = "values"


class DataTable(NamedTuple):
    """`kind` is column, grouped, xy, survival, nested, multivariable, or one that holds no measurements."""

    title: str
    kind: str
    sets: Sequence[DataSet]
    row_titles: Sequence[Any] = ()
    x: DataSet | None = None


def cell_of(text: str, is_excluded: bool) -> Any:
    """Prism never groups thousands, so either mark is decimal. It shows a star after an excluded value."""
    value: Any = text.strip()
    with suppress(ValueError):
        value = float(value.replace(",", ".")) if value.rstrip(".,")[-1:].isdigit() and "_" not in value else value
    return f"{label(value)}*" if is_excluded and value != "" else value


def content_of(source: str, table: DataTable) -> Content:
    sets = [
        each._replace(title=each.title or f"Column {number}")
        for number, each in enumerate(table.sets, 1)
        if any(cell != "" for cells in each.subcolumns for cell in cells)
    ]
    if not sets:
        return Content([])
    place = f"{source}, table {table.title!r}"
    if table.kind not in ("column", "grouped", "xy", "survival", "nested", "multivariable"):
        raise InputError(f"{place} holds counts or shares ({table.kind}), not measurements. Choose another.", "sheet")
    if any(each.holds not in ("values", *_SUMMARIES) for each in sets):
        raise InputError(
            f"{place} gives means without the number of animals. In Prism, enter the values, or mean, SD and N.",
            "sheet",
        )
    parts = [cells for each in sets for cells in each.subcolumns]
    check_size(place, max(map(len, parts)), len(parts))
    table = table._replace(sets=sets)
    otherwise = _side_by_side if table.kind != "xy" and len(parts) == len(sets) else _row_by_row
    rows, stated = {"survival": _survival, "nested": _nested}.get(table.kind, otherwise)(table)
    return Content(rows, stated=replace(stated, title=table.title))


def _side_by_side(table: DataTable) -> tuple[Rows, Stated]:
    columns = [[each.title, *each.subcolumns[0]] for each in table.sets]
    if any(map(label, table.row_titles)):
        columns.append(["row titles", *table.row_titles])
    rows = list(zip_longest(*columns, fillvalue=""))
    layout = "variables" if table.kind == "multivariable" else "wide"
    return list(rows), Stated(range(1, len(rows)), layout)


def _row_by_row(table: DataTable) -> tuple[Rows, Stated]:
    """The animals run across, and each row is a further group, time or dose."""
    facet, levels = (table.x.title or "X", table.x.subcolumns[0]) if table.x else ("row title", table.row_titles)
    holds = table.sets[0].holds
    records: list[tuple[Any, ...]] = []
    for each in table.sets:
        for row, cells in enumerate(zip_longest(*each.subcolumns, fillvalue="")):
            level = label(_at(levels, row)) or f"row {row + 1}"
            if level.endswith("*") and table.x:  # an excluded X takes its row with it
                cells = tuple(cell_of(label(cell).rstrip("*"), True) for cell in cells)
            if holds == "values":
                records += [(row + 1, each.title, level, cell) for cell in cells if cell != ""]
            elif any(cell != "" for cell in cells):
                mean, spread, n = (_at(cells, at) for at in range(3))
                if each.holds == "cv_n" and isinstance(mean, float) and isinstance(spread, float):
                    spread *= abs(mean) / 100
                records.append((row + 1, each.title, level, mean, spread, n))
    header = ["group", facet, *(["value"] if holds == "values" else ["mean", _SUMMARIES[holds], "n"])]
    return _long(header, records, facet, is_series=table.x is not None)


def _survival(table: DataTable) -> tuple[Rows, Stated]:
    times = table.x.subcolumns[0] if table.x else ()
    records = [
        (row + 1, each.title, f"{label(_at(times, row))}*" if "*" in label(status) else _at(times, row), status)
        for each in table.sets
        for row, status in enumerate(each.subcolumns[0])
        if status != ""
    ]
    return _long(["group", "value", "status"], records)


def _nested(table: DataTable) -> tuple[Rows, Stated]:
    records = [
        (row + 1, each.title, f"{each.title} {number}", cell)
        for each in table.sets
        for number, cells in enumerate(each.subcolumns, 1)
        for row, cell in enumerate(cells)
        if cell != ""
    ]
    return _long(["group", "subcolumn", "value"], records)


def _long(
    header: list[str], records: list[Any], facet: str | None = None, is_series: bool = False
) -> tuple[Rows, Stated]:
    """Each record starts with its row number in Prism."""
    stated = Stated([record[0] for record in records], "long", facet, is_series)
    return [header, *(record[1:] for record in records)], stated


def _at(cells: Sequence[Any], index: int) -> Any:
    return cells[index] if index < len(cells) else ""
