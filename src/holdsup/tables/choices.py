"""What the user says about a table: where it is, and which of its rows and columns count."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError, choice, suggestion
from holdsup.mentions import Option
from holdsup.tables.cells import fold, label

# A header, or a position counted from 1.
Column: TypeAlias = str | int

_SPAN = re.compile(r"\s*#?(\d{1,9})\s*(?:(\.\.|[-–:])\s*(\d{1,9})?)?\s*")
_NO_END = 10**10


@dataclass(frozen=True)
class Choices:
    """The reading keywords that every command shares. Rows are numbered as the user's own program shows them."""

    columns: Mapping[str, Column | None] | None = None
    sheet: str | int | None = None
    decimal: str | None = None
    header_row: int | str | Sequence[int] | None = None
    rows: str | Iterable[int] | None = None
    ignore: Column | Sequence[Column] | None = None
    where: Mapping[Any, Any] | None = None

    @property
    def mark(self) -> str | None:
        return self.decimal and {"point": ".", "comma": ","}[choice("decimal", self.decimal, ("point", "comma"))]

    @property
    def header_rows(self) -> list[int] | None:
        """Counted from 0. The list is empty where the user says that there is no header."""
        if self.header_row is None:
            return None
        numbers = [number for span in _spans("header_row", self.header_row) for number in span[:3]]
        if numbers == [0]:
            return []
        if 0 in numbers or numbers not in ([numbers[0]], [numbers[0], numbers[0] + 1]):
            raise InputError(
                f"{Option('header_row')} takes one row, two rows in a row such as 3..4, or 0 for no header, but it is "
                f"{self.header_row!r}.",
                "header_row",
            )
        return [number - 1 for number in numbers]

    @property
    def first_row(self) -> int:
        return 0 if self.rows is None else min(span.start for span in _spans("rows", self.rows))

    def wanted_rows(self, numbers: NDArray[np.int64]) -> NDArray[np.bool_]:
        wanted = np.full(len(numbers), self.rows is None)
        for span in () if self.rows is None else _spans("rows", self.rows):
            wanted[np.searchsorted(numbers, span.start) : np.searchsorted(numbers, span.stop)] = True
        return wanted

    def ignored(self, source: str, names: Sequence[str]) -> set[int]:
        """Counted from 0. A name stands for every column that has it, and 4..6 for three columns."""
        found: set[int] = set()
        for column in listed(self.ignore):
            if not (named := columns_at(column, names)) and _SPAN.fullmatch(str(column)):
                named = [at - 1 for at in _spans("ignore", column)[0][: len(names)] if 0 < at <= len(names)]
            if not named:
                raise no_column(source, column, names, "ignore")
            found.update(named)
        return found


def listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def columns_at(column: Column, names: Sequence[str]) -> list[int]:
    """The columns with this header or, if none has it, the one at this position."""
    text = label(column)
    if not isinstance(column, Integral):
        exact = [index for index, name in enumerate(names) if name == text]
        if found := exact or [index for index, name in enumerate(names) if name and fold(name) == fold(text)]:
            return found
    position = re.fullmatch(r"#?(\d{1,9})", text)
    return [int(position[1]) - 1] if position and 0 < int(position[1]) <= len(names) else []


def no_column(source: str, column: Column, names: Sequence[str], option: str | None) -> InputError:
    return InputError(
        f"{source} has no column {column!r}. {suggestion(str(column), list(filter(None, names)))}", option
    )


def span_text(numbers: Iterable[int]) -> str:
    """Row or column numbers as the user would type them.

    >>> span_text([2, 3, 4, 7, 9, 10])
    '2..4,7,9..10'
    """
    runs: list[list[int]] = []
    for number in numbers:
        if runs and number <= runs[-1][1] + 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return ",".join(f"{first}..{last}" if last > first else str(first) for first, last in runs)


def _spans(option: str, given: Any) -> list[range]:
    if isinstance(given, range) and given.step == 1 and given:
        return [given]
    spans = []
    for part in [part for each in listed(given) for part in label(each).split(",")] or [""]:
        found = _SPAN.fullmatch(part)
        span = found and range(int(found[1]), int(found[3] or (_NO_END if found[2] else found[1])) + 1)
        if not span:
            raise InputError(f"{Option(option)} takes numbers such as 2..9 or 2..9,12, but it is {given!r}.", option)
        spans.append(span)
    return spans
