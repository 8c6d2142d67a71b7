"""A table whose header has been found: its columns by role or name, as numbers or labels."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError, suggestion
from holdsup.tables import cells
from holdsup.tables.usage import Usage

# Without these characters, float() reads a cell as a person would.
_NOT_PLAIN = re.compile(r"[^0-9eE.+\- ]")


@dataclass(frozen=True, eq=False)
class Table:
    """Columns are looked up by role, or by header in any letter case. `rows` are row numbers as the user sees them."""

    source: str
    names: tuple[str, ...]
    columns: Sequence[Any] = field(repr=False)
    rows: NDArray[np.int64] = field(repr=False)
    roles: Mapping[str, int] = field(default_factory=dict)
    separator: str | None = None
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, *columns: str) -> bool:
        return all(column in self.roles or self._named(column) for column in columns)

    def index(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        if column in self.roles:
            return self.roles[column]
        found = self._named(column)
        if len(found) > 1:
            raise twice(self.source, self.names, found)
        if not found:
            raise InputError(f"{self.source} has no column {column!r}. {suggestion(column, self.names)}")
        return found[0]

    def name(self, column: str | int) -> str:
        """The header as the user wrote it."""
        return self.names[self.index(column)]

    def labels(self, column: str | int) -> list[str]:
        """Cells as opaque text; a blank is ""."""
        values = self.columns[self.index(column)]
        values = values.tolist() if isinstance(values, np.ndarray) else values
        text = {value: cells.label(value) for value in set(values)}
        return [text[value] for value in values]

    def is_numeric(self, column: str | int) -> bool:
        """Whether most filled cells are numbers. A stray word among them is then an error, not a factor level."""
        values = self.columns[self.index(column)]
        if isinstance(values, np.ndarray):
            return True
        filled = [cell for cell in values[:10_000] if not cells.is_missing(cell)]
        return 2 * sum(map(cells.is_number, filled)) > len(filled)

    def numbers(self, column: str | int) -> NDArray[np.float64]:
        """Cells as numbers, NaN where blank or starred. Anything else is an error that names the cell."""
        values = self.columns[self.index(column)]
        if isinstance(values, np.ndarray) and not np.isinf(values).any():
            return values.astype(np.float64)
        commas = self.decimal == "," or (self.decimal is None and self._has_decimal_commas)
        if self.separator and not commas and not _NOT_PLAIN.search("".join(values)):
            with suppress(ValueError):  # the careful reading below names the cell
                plain = np.array([float(cell or "nan") for cell in values])
                if not np.isinf(plain).any():
                    return plain
        decimal = self.decimal or cells.decimal_mark(values, self.separator, commas_nearby=commas)
        parsed: dict[Any, float] = {}
        for row, cell in enumerate(values):
            if cell not in parsed:
                try:
                    parsed[cell] = cells.number(cell, decimal)
                except cells.Unreadable as problem:
                    raise self.error(row, column, f"the cell holds {str(cell)[:60]!r}, which {problem}.") from None
        return np.array([parsed.get(cell, np.nan) for cell in values], dtype=np.float64)

    def why_missing(self, row: int, column: str | int) -> str:
        """The reason that `numbers` or `labels` has nothing for this row (counted from 0)."""
        starred = cells.is_starred(self.columns[self.index(column)][row])
        return "excluded with a star" if starred else f"no {self.name(column) or 'value'}"

    def error(self, row: int, column: str | int, problem: str) -> InputError:
        """An error about one cell; `row` counts from 0."""
        return InputError(f"{self.source}, row {self.rows[row]}, column {self.name(column)!r}: {problem}")

    def usage(self, left_out: Mapping[int, str] | None = None) -> Usage:
        """The account of rows, given a reason for each row (counted from 0) that was left out."""
        omissions = sorted((int(self.rows[row]), reason) for row, reason in (left_out or {}).items())
        return Usage.of(self.source, len(self) - len(omissions), omissions)

    def _named(self, column: str) -> list[int]:
        exact = [index for index, name in enumerate(self.names) if name == column]
        return exact or [index for index, name in enumerate(self._folded_names) if name == cells.fold(column)]

    @cached_property
    def _folded_names(self) -> list[str]:
        return [cells.fold(name) for name in self.names]

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether some column of numbers shows a decimal comma, which then settles 1,234 in the others."""
        starts = (values[:1000] for values in self.columns if not isinstance(values, np.ndarray))
        with_commas = (start for start in starts if "," in "".join(map(str, start)))
        return any(cells.decimal_mark(start, self.separator) == "," for start in with_commas)


def twice(source: str, names: Sequence[str], found: Sequence[int]) -> InputError:
    first, second = found[:2]
    return InputError(
        f"{source}, header: columns {first + 1} ({names[first]!r}) and {second + 1} ({names[second]!r}) give the "
        "same column twice. Remove or rename one of them."
    )
