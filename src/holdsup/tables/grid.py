"""Rows of cells in which no header has been found yet, and the limits on their size."""

import io
import zipfile
import zlib
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

from holdsup.errors import InputError
from holdsup.files import Upload

Rows: TypeAlias = list[Sequence[Any]]

MAX_UNPACKED_BYTES = 500_000_000
MAX_ROWS = 2_000_000
MAX_CELLS = 20_000_000
HEADER_SEARCH_ROWS = 200
ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, NotImplementedError, RuntimeError, EOFError)


@dataclass(frozen=True)
class Stated:
    """What a format such as Prism's says outright. The first row is then the header.

    `numbers` numbers the other rows. `layout` is "wide", "long" or "variables", if known. In a long table the column
    `facet` splits each group further; with `is_series` it is a time or a dose, so that the parts may or may not be the
    same animals.
    """

    numbers: Sequence[int]
    layout: str | None = None
    facet: str | None = None
    is_series: bool = False
    title: str = ""


@dataclass(frozen=True)
class Content:
    """`hidden` holds row numbers. `copies` holds (row number, column index) of the cells that a merged cell covers."""

    rows: Rows
    hidden: Collection[int] = ()
    copies: Collection[tuple[int, int]] = ()
    stated: Stated | None = None


@dataclass(frozen=True)
class Grid:
    """One way to see a file as rows: a sheet of a workbook, a table of Prism, or a text under one separator."""

    source: str
    head: Callable[[], Rows]
    content: Callable[[], Content]
    sheet: str | None = None
    separator: str | None = None
    is_hidden: bool = False

    @classmethod
    def of_sheet(cls, file: Upload, title: str, content: Callable[[], Content], is_hidden: bool = False) -> "Grid":
        source = f"{file.name}, sheet {title!r}"
        return cls(source, lambda: content().rows[:HEADER_SEARCH_ROWS], content, title, is_hidden=is_hidden)


def check_size(source: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or rows * columns > MAX_CELLS:
        raise InputError(
            f"{source} has {rows:,} rows and up to {columns:,} columns, past the limit of {MAX_ROWS:,} rows "
            f"or {MAX_CELLS:,} cells. Keep only the rows and columns that are needed."
        )


def opened_zip(file: Upload) -> zipfile.ZipFile:
    """A small archive can stand for a huge one, which a reader would allocate before we could refuse."""
    archive = zipfile.ZipFile(io.BytesIO(file.content))
    if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise InputError(f"{file.name} unpacks past the limit of {MAX_UNPACKED_BYTES / 1e6:g} MB. Save it as CSV.")
    return archive
