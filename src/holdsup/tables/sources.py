"""Text files and workbooks, as rows of cells in which no header has been found yet."""

import csv
import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import islice
from pathlib import PurePath
from typing import Any, TypeAlias

from holdsup.errors import InputError
from holdsup.files import Upload, decode
from holdsup.tables.prism import prism_tables

# A path, "-" for standard input, an Upload, a pandas or polars frame, or a mapping of names to columns.
Source: TypeAlias = Any
Rows: TypeAlias = list[Sequence[Any]]

MAX_BYTES = 100_000_000
MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000
HEADER_SEARCH_ROWS = 200
# The comma comes late because it is also a decimal mark.
SEPARATORS = "\t;,| "
_ODS_TAG = re.compile(rb"<table:(?:covered-)?table(-row|-cell|)(\s[^>]*|)>")
_ODS_REPEATS = re.compile(rb"-repeated\s*=\s*[\"'](\d{1,18})")
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows: a sheet of a workbook, or a text under one separator."""

    source: str
    head: Callable[[], Rows]
    rows: Callable[[], Rows]
    sheet: str | None = None
    separator: str | None = None


def grids_of(file: Upload) -> list[Grid]:
    suffix = PurePath(file.name).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return _workbook_grids(file)
    if suffix == ".pzfx":
        return [_sheet(file, title, rows) for title, rows in prism_tables(file)]
    if suffix in (".prism", ".pzf"):
        raise InputError(f"{file.name}: only Prism's XML format is read. In Prism, save the project as .pzfx.")
    text = decode(file)
    return [
        Grid(file.name, partial(_head, file, text, mark), partial(_body, file, text, mark), separator=mark)
        for mark in SEPARATORS
    ]


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{source} has {rows:,} rows and up to {columns:,} columns, past the limit of {MAX_ROWS:,} rows "
            f"or {MAX_CELLS:,} cells. Keep only the rows and columns that are needed."
        )


def _split(file: Upload, text: str, separator: str, *, strict: bool) -> Iterator[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        yield from reader
    except csv.Error as error:
        raise InputError(
            f"{file.name}, line {reader.line_num}: {error}. Look for a quotation mark that is not closed, or not "
            "at the end of its cell, in or above this line."
        ) from None


def _head(file: Upload, text: str, separator: str) -> Rows:
    # Under the wrong separator quotes fall anywhere, so only the chosen one is held to the rules.
    return list(islice(_split(file, text[:100_000], separator, strict=False), HEADER_SEARCH_ROWS))


def _body(file: Upload, text: str, separator: str) -> Rows:
    lines = max(text.count("\n"), text.count("\r"), 1)
    check_size(file.name, lines, text.count(separator) // lines + 1)
    return list(_split(file, text, separator, strict=True))


def _sheet(file: Upload, title: str, rows: Callable[[], Rows]) -> Grid:
    return Grid(f"{file.name}, sheet {title!r}", lambda: rows()[:HEADER_SEARCH_ROWS], rows, sheet=title)


def _workbook_grids(file: Upload) -> list[Grid]:
    from python_calamine import CalamineError, CalamineWorkbook

    def damaged(error: Exception) -> InputError:
        return InputError(f"{file.name} cannot be opened as a workbook ({error}). Save it again as XLSX or CSV.")

    @cache
    def rows(title: str) -> Rows:
        try:
            sheet = book.get_sheet_by_name(title, load_merged_cells=False)
        except CalamineError as error:
            raise damaged(error) from None
        check_size(file.name, sheet.total_height + 1, sheet.total_width + 1)
        return list(sheet.to_python(skip_empty_area=False))

    stream = io.BytesIO(file.content)
    try:
        if zipfile.is_zipfile(stream):
            _check_unpacked(file.name, zipfile.ZipFile(stream))
        stream.seek(0)
        book = CalamineWorkbook.from_filelike(stream)
    except (CalamineError, zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError) as error:
        raise damaged(error) from None
    return [_sheet(file, title, partial(rows, title)) for title in book.sheet_names]


def _check_unpacked(source: str, archive: zipfile.ZipFile) -> None:
    """A small workbook can stand for a huge one, and the reader would allocate it before we could refuse."""
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{source} unpacks past the limit of {MAX_UNPACKED_BYTES / 1e6:g} MB. Save it as CSV.")
    row = column = width = 0
    for tag in _ODS_TAG.finditer(archive.read("content.xml") if "content.xml" in archive.namelist() else b""):
        repeats = _ODS_REPEATS.search(tag[2])
        count = int(repeats[1]) if repeats else 1
        if not tag[1]:
            row = column = width = 0
        elif tag[1] == b"-row":
            row, column = row + count, 0
        else:
            column += count
            if b"value" in tag[2]:
                width = max(width, column)
                check_size(source, row, width)
