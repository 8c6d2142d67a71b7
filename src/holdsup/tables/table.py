"""A table whose header has been found: its columns by role or name, as numbers or labels."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.tables import cells
from holdsup.tables.choices import Choices, columns_at, no_column, span_text
from holdsup.tables.grid import Stated
from holdsup.tables.usage import Omission, Usage

# Without these characters, float() reads a cell as a person would.
_NOT_PLAIN = re.compile(r"[^0-9eE.+\- ]")
_SAMPLE = 1000
_NO_CHOICES = Choices()


@dataclass(frozen=True, eq=False)
class Table:
    """Columns are looked up by role, by header in any letter case, or by index.

    `rows` and `header_row` are numbered as the user sees them; elsewhere a row counts from 0. `layouts` are the sets
    of roles that the table meets, the best first. `omissions` holds whatever has been left out so far, `remarks` what
    was inferred, and `filters` the columns that chose the rows. `hidden`, `copies` and `stated` are as in `Content`.
    `joined_rows` counts rows of the file whose cells now stand in other rows.
    """

    source: str
    names: tuple[str, ...]
    columns: Sequence[Any] = field(repr=False)
    rows: NDArray[np.int64] = field(repr=False)
    roles: Mapping[str, int] = field(default_factory=dict)
    layouts: Sequence[tuple[str, ...]] = ()
    choices: Choices = _NO_CHOICES
    separator: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    omissions: Sequence[Omission] = field(default=(), repr=False)
    remarks: Sequence[str] = ()
    filters: Sequence[int] = ()
    hidden: Collection[int] = ()
    copies: Collection[tuple[int, int]] = ()
    stated: Stated | None = None
    origin: str | None = None
    joined_rows: int = 0

    def __len__(self) -> int:
        return len(self.rows)

    def has(self, *columns: str) -> bool:
        return all(column in self.roles or columns_at(column, self.names) for column in columns)

    def is_assigned(self, role: str) -> bool:
        return any(cells.fold(each) == role and name for each, name in (self.choices.columns or {}).items())

    def index(self, column: str | int) -> int:
        if isinstance(column, int):
            return column
        if column in self.roles:
            return self.roles[column]
        found = columns_at(column, self.names)
        if len(found) > 1:
            raise twice(self.source, self.names, found)
        if not found:
            raise no_column(self.source, column, self.names, None)
        return found[0]

    def name(self, column: str | int) -> str:
        """The header as the user wrote it."""
        return self.names[self.index(column)]

    def heading(self, column: str | int) -> str:
        """What the user can call the column: its header or, without one of its own, its position."""
        name = self.name(column)
        return name if name and self.names.count(name) == 1 else f"#{self.index(column) + 1}"

    def filled(self) -> list[int]:
        """The columns that hold anything."""
        return [index for index, values in enumerate(self.columns) if any(map(cells.label, values))]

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

    def numbers(self, column: str | int, beside: Iterable[str | int] = ()) -> NDArray[np.float64]:
        """Cells as numbers, NaN where blank or starred. Anything else is an error that names the cell.

        `beside` names columns in the same unit, whose numbers also show what 1.350 means.
        """
        values = self.columns[self.index(column)]
        if isinstance(values, np.ndarray) and not np.isinf(values).any():
            return values.astype(np.float64)
        commas = self.decimal == "," or (self.decimal is None and self._has_decimal_commas)
        peers = (cell for other in beside for cell in self.columns[self.index(other)][:_SAMPLE])
        if self.separator and not commas and not _NOT_PLAIN.search(text := "".join(values)):
            # A point among whole numbers can stand anywhere, so then the start of the column does not tell.
            is_mixed = 0 < text.count(".") < len(values)
            if self.decimal or not cells.may_be_thousands(values if is_mixed else values[:_SAMPLE], ".", peers):
                with suppress(ValueError):  # the careful reading below names the cell
                    plain = np.array([float(cell or "nan") for cell in values])
                    if not np.isinf(plain).any():
                        return plain
        decimal = self.decimal or cells.decimal_mark(values, self.separator, commas_nearby=commas)
        peers = (cell for other in beside for cell in self.columns[self.index(other)][:_SAMPLE])
        if decimal and not self.decimal and cells.may_be_thousands(values, decimal, peers):
            decimal = None
        parsed: dict[Any, float] = {}
        for row, cell in enumerate(values):
            if cell not in parsed:
                try:
                    parsed[cell] = cells.number(cell, decimal)
                except cells.Unreadable as problem:
                    raise self._unreadable(row, column, problem) from None
        return np.array([parsed.get(cell, np.nan) for cell in values], dtype=np.float64)

    def why_missing(self, row: int, column: str | int) -> str:
        """The reason that `numbers` or `labels` has nothing for this row."""
        starred = cells.is_starred(self.columns[self.index(column)][row])
        return "excluded with a star" if starred else f"no {self.name(column) or 'value'}"

    def error(self, row: int, column: str | int, problem: str, option: str | None = None) -> InputError:
        """An error about one cell."""
        return InputError(f"{self.source}, row {self.rows[row]}, column {self.heading(column)!r}: {problem}", option)

    def keeping(self, rows: Iterable[int]) -> Option:
        """The option that keeps these rows and no others. It spans the empty rows between them."""
        kept = set(rows)
        others = {int(number) for row, number in enumerate(self.rows) if row not in kept}
        others |= {each.row for each in self.omissions if each.row and each.column is None}
        numbers = self.rows[sorted(kept)]
        span = range(numbers.min(), numbers.max() + 1) if kept else ()
        return Option("rows", span_text(number for number in span if number not in others) or None)

    def start(self, count: int) -> "Table":
        """The first rows, to judge a long table by."""
        if count >= len(self):
            return self
        return replace(self, columns=[values[:count] for values in self.columns], rows=self.rows[:count])

    def cells_in(self, row: int) -> list[Any]:
        return [values[row] for values in self.columns]

    def with_labels(self, column: str | int, labels: Sequence[str], remark: str) -> "Table":
        columns = list(self.columns)
        columns[self.index(column)] = labels
        return replace(self, columns=columns, remarks=[*self.remarks, remark])

    def without(self, reasons: Mapping[int, str]) -> "Table":
        """The table without these rows, each on record with its reason."""
        if not reasons:
            return self
        kept = [row for row in range(len(self)) if row not in reasons]
        columns = [each[kept] if isinstance(each, np.ndarray) else [each[row] for row in kept] for each in self.columns]
        return replace(self, columns=columns, rows=self.rows[kept], omissions=[*self.omissions, *self._gone(reasons)])

    def without_columns(self, reasons: Mapping[int, str]) -> "Table":
        """The table with these columns emptied and on record. The others keep their positions."""
        gone = [Omission(reason, None, self.heading(at), self.columns[at]) for at, reason in reasons.items()]
        return replace(
            self,
            names=tuple("" if at in reasons else name for at, name in enumerate(self.names)),
            columns=[("",) * len(self) if at in reasons else values for at, values in enumerate(self.columns)],
            roles={role: at for role, at in self.roles.items() if at not in reasons},
            omissions=[*self.omissions, *gone],
        )

    def usage(
        self, used: Iterable[str | int], left_out: Mapping[int, str] | None = None, understood: Sequence[str] = ()
    ) -> Usage:
        """The account, given the columns that were used and a reason for each further row that was not."""
        left_out, read = left_out or {}, {*map(self.index, used), *self.filters}
        omissions = [*self.omissions, *self._gone(left_out)]
        omissions += [
            Omission("not used", None, self.heading(i), self.columns[i]) for i in self.filled() if i not in read
        ]
        omissions.sort(key=lambda each: each.row or 0)
        remarks = [*understood, *self.remarks, *self._on_hidden_rows(left_out)]
        return Usage(
            self.source, len(self) + self.joined_rows - len(left_out), omissions, understood=remarks, origin=self.origin
        )

    def _gone(self, reasons: Mapping[int, str]) -> list[Omission]:
        return [Omission(reason, int(self.rows[row]), None, self.cells_in(row)) for row, reason in reasons.items()]

    def _on_hidden_rows(self, left_out: Collection[int]) -> list[str]:
        used = [row for row in range(len(self)) if row not in left_out] if self.hidden else []
        shown = [row for row in used if self.rows[row] not in self.hidden]
        if len(shown) == len(used):
            return []
        hidden = span_text(int(self.rows[row]) for row in used if self.rows[row] in self.hidden)
        return [
            f"Rows that the sheet hides, as a filter does, were used too ({hidden[:60]}). For the visible rows alone, "
            f"give {self.keeping(shown) if len(hidden) <= 60 else Option('where')}."
        ]

    def _unreadable(self, row: int, column: str | int, problem: cells.Unreadable) -> InputError:
        cell, texts = str(self.columns[self.index(column)][row])[:60], self.cells_in(row)
        is_text = not any(map(cells.is_number, texts)) and not cells.is_failed_value(cell)
        is_apart = row > 0 and self.rows[row] > self.rows[row - 1] + 1
        is_header = sum(cells.label(text) == name != "" for text, name in zip(texts, self.names, strict=True)) > 1
        if row and (is_header or (is_text and is_apart)):
            problem_text = f"the cell holds {cell!r}, so another table seems to start here. Choose one table's rows"
            return self.error(row, column, f"{problem_text}, as in {self.keeping(range(row))}.", "rows")
        return self.error(row, column, f"the cell holds {cell!r}, which {problem}.", problem.option)

    @cached_property
    def _has_decimal_commas(self) -> bool:
        """Whether some column of numbers shows a decimal comma, which then settles 1,234 in the others."""
        starts = (values[:_SAMPLE] for values in self.columns if not isinstance(values, np.ndarray))
        with_commas = (start for start in starts if "," in "".join(map(str, start)))
        return any(cells.decimal_mark(start, self.separator) == "," for start in with_commas)


def twice(source: str, names: Sequence[str], found: Sequence[int], role: str | None = None) -> InputError:
    first, second = found[:2]
    advice = f"{Option('columns', {role: first + 1})} or " if role else ""
    return InputError(
        f"{source}, header: columns {first + 1} ({names[first]!r}) and {second + 1} ({names[second]!r}) give the "
        f"same column twice. Rename one, or choose by position with {advice}{Option('ignore', second + 1)}.",
        "columns",
    )
