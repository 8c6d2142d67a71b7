"""Workbooks as grids, with what their cells alone do not show: hidden sheets, hidden rows and merged cells."""

import io
import re
import zipfile
from functools import cache, partial
from typing import Any, NamedTuple

from holdsup.errors import InputError
from holdsup.files import Upload
from holdsup.tables.grid import ZIP_FAULTS, Content, Grid, check_size, opened_zip

_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^>]*|)>")
_ODS_REPEATS = re.compile(rb"-repeated\s*=\s*[\"'](\d{1,18})")
_ODS_SPAN = re.compile(rb"number-rows-spanned\s*=\s*[\"'](\d{1,9})")
_ODS_HIDDEN = re.compile(rb"visibility\s*=\s*[\"'](filter|collapse)")
_XLSX_HIDDEN_ROW = re.compile(rb"<(?:\w+:)?row\s[^>]*?\bhidden=\"(?:1|true)\"[^>]*>")
_XLSX_ROW_NUMBER = re.compile(rb"\sr=\"(\d{1,9})\"")


class _Looks(NamedTuple):
    """Rows that are hidden, numbered from 1, and merged cells as (first row, last row, column), counted from 0."""

    hidden: list[range]
    merged: list[tuple[int, int, int]]


def workbook_grids(file: Upload) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    def damaged(error: Exception) -> InputError:
        return InputError(f"{file.name} cannot be opened as a workbook ({error}). Save it again as XLSX or CSV.")

    @cache
    def content(position: int) -> Content:
        try:
            sheet = book.get_sheet_by_index(position, load_merged_cells=not ods)
            check_size(file.name, sheet.total_height + 1, sheet.total_width + 1)
            if ods:
                looks = ods[position]
            else:
                merged = [(top, bottom, left) for (top, left), (bottom, _) in sheet.merged_cell_ranges]
                looks = _Looks(_xlsx_hidden_rows(archive, position) if archive else [], merged)
        except (CalamineError, *ZIP_FAULTS) as error:
            raise damaged(error) from None
        return _as_shown(sheet.to_python(skip_empty_area=False, preserve_errors=True), looks)

    try:
        archive = opened_zip(file) if zipfile.is_zipfile(io.BytesIO(file.content)) else None
        is_ods = archive and "content.xml" in archive.namelist()
        ods = _ods_looks(file.name, archive.read("content.xml")) if archive and is_ods else []
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
    except (CalamineError, *ZIP_FAULTS) as error:
        raise damaged(error) from None
    return [
        Grid.of_sheet(file, sheet.name, partial(content, position), sheet.visible != SheetVisibleEnum.Visible)
        for position, sheet in enumerate(book.sheets_metadata)
    ]


def _as_shown(rows: list[Any], looks: _Looks) -> Content:
    """A cell that is merged down a column holds in each row that has anything else."""
    copies = set()
    for top, bottom, column in looks.merged:
        for row in range(top + 1, min(bottom + 1, len(rows))):
            if column < len(rows[row]) and rows[top][column] != "" and any(cell != "" for cell in rows[row]):
                rows[row][column] = rows[top][column]
                copies.add((row + 1, column))
    return Content(rows, {row for span in looks.hidden for row in span[: len(rows)]}, copies)


def _xlsx_hidden_rows(archive: zipfile.ZipFile, position: int) -> list[range]:
    """The workbook reader does not tell these."""
    from defusedxml.ElementTree import fromstring

    if not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return []
    sheet = fromstring(archive.read("xl/workbook.xml")).findall("{*}sheets/{*}sheet")[position]
    link = next(value for key, value in sheet.attrib.items() if key.endswith("}id"))
    targets = {each.get("Id"): each.get("Target") for each in fromstring(archive.read("xl/_rels/workbook.xml.rels"))}
    part = targets[link][1:] if targets[link].startswith("/") else f"xl/{targets[link]}"
    xml = archive.read(part) if part in archive.namelist() else b""
    tags = _XLSX_HIDDEN_ROW.findall(xml) if b'hidden="1"' in xml or b'hidden="true"' in xml else []
    return [range(int(found[1]), int(found[1]) + 1) for found in map(_XLSX_ROW_NUMBER.search, tags) if found]


def _ods_looks(source: str, xml: bytes) -> list[_Looks]:
    """For each sheet. This also refuses cells that are repeated past the limit, before the reader allocates them."""
    sheets: list[_Looks] = []
    row = column = width = 0
    for tag in _ODS_TAG.finditer(xml):
        repeats = _ODS_REPEATS.search(tag[2])
        count = int(repeats[1]) if repeats else 1
        if not tag[1] or not sheets:
            sheets.append(_Looks([], []))
            row = column = width = 0
        elif tag[1] == b"-row":
            if _ODS_HIDDEN.search(tag[2]):
                sheets[-1].hidden.append(range(row + 1, row + count + 1))
            row, column = row + count, 0
        else:
            if span := _ODS_SPAN.search(tag[2]):
                sheets[-1].merged.append((row - 1, row + int(span[1]) - 2, column))
            column += count
            if b"value" in tag[2]:
                width = max(width, column)
                check_size(source, row, width)
    return sheets
