"""Each kind of file, as grids of cells."""

import csv
import io
from collections.abc import Iterator
from functools import cache, partial
from itertools import islice
from pathlib import PurePath
from typing import Any, TypeAlias

from holdsup.errors import InputError
from holdsup.files import Upload, decode
from holdsup.tables.grid import HEADER_SEARCH_ROWS, Content, Grid, Rows, check_size
from holdsup.tables.prism import prism_grids
from holdsup.tables.workbooks import workbook_grids

# A path, "-" for standard input, an Upload, a pandas or polars frame, or a mapping of names to columns.
Source: TypeAlias = Any

MAX_BYTES = 100_000_000
# The comma comes late because it is also a decimal mark.
SEPARATORS = "\t;,| "
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")


def grids_of(file: Upload) -> list[Grid]:
    suffix = PurePath(file.name).suffix.lower()
    if suffix in WORKBOOK_SUFFIXES:
        return workbook_grids(file)
    if suffix in (".pzfx", ".prism"):
        return prism_grids(file)
    if suffix == ".pzf":
        raise InputError(f"{file.name} is in Prism's old binary format. In Prism, save it as .prism or .pzfx.")
    text = decode(file)
    return [
        Grid(file.name, cache(partial(_head, file, text, mark)), partial(_body, file, text, mark), separator=mark)
        for mark in SEPARATORS
    ]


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


def _body(file: Upload, text: str, separator: str) -> Content:
    lines = max(text.count("\n"), text.count("\r"), 1)
    check_size(file.name, lines, text.count(separator) // lines + 1)
    return Content(list(_split(file, text, separator, strict=True)))
