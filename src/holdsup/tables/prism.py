"""GraphPad Prism's .pzfx data tables, as the rows that Prism itself would export."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import zip_longest
from typing import Any
from xml.etree.ElementTree import Element, ParseError

from holdsup.errors import InputError
from holdsup.files import Upload


def prism_tables(file: Upload) -> list[tuple[str, Callable[[], list[Sequence[Any]]]]]:
    """Each data table's title, with a function that gives its rows."""
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        root = fromstring(file.content)
    except (ParseError, DefusedXmlException) as error:
        raise InputError(f"{file.name} is not a Prism XML file ({error}). In Prism, save it again as .pzfx.") from None
    tables = [*root.findall("{*}Table"), *root.findall("{*}HugeTable")]
    return [(_title(table), partial(_rows, file.name, table)) for table in tables]


def _title(element: Element) -> str:
    title = element.find("{*}Title")
    return "" if title is None else "".join(title.itertext()).strip()


def _subcolumns(column: Element) -> list[list[str]]:
    """Cells as text, with Prism's star after each excluded one."""
    return [
        [
            "".join(cell.itertext()).strip() + ("*" if cell.get("Excluded") == "1" else "")
            for cell in subcolumn.findall("{*}d")
        ]
        for subcolumn in column.findall("{*}Subcolumn")
    ]


def _rows(source: str, table: Element) -> list[Sequence[Any]]:
    raw = table.get("YFormat", "replicates") == "replicates"
    if not raw or table.get("TableType", "OneWay") not in ("OneWay", "TwoWay") or table.get("ExtTableType") == "Nested":
        raise InputError(
            f"{source}, table {_title(table)!r} does not hold one value per animal. "
            "Use a Column, Grouped or Multiple variables table of individual values."
        )
    row_titles = [text for column in table.findall("{*}RowTitlesColumn") for text in _subcolumns(column)[0]]
    columns = []
    for number, column in enumerate(table.findall("{*}YColumn"), 1):
        name, parts = _title(column) or f"Column {number}", _subcolumns(column)
        if len(parts) == 1:
            columns.append([name, *parts[0]])
            continue
        # In a grouped table the animals run across, and each row is a further group.
        across = list(zip_longest(*parts, fillvalue=""))
        for row, cells in enumerate(across):
            row_title = row_titles[row] if row < len(row_titles) and row_titles[row] else f"row {row + 1}"
            columns.append([name if len(across) == 1 else f"{name} / {row_title}", *cells])
    return list(zip_longest(*(column for column in columns if any(column[1:])), fillvalue=""))
