"""The rows of a table that have every value an analysis needs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError
from holdsup.stats.meta.weighted import Flags, Floats
from holdsup.tables import Table, Usage
from holdsup.tables.cells import is_missing, look_alikes
from holdsup.tables.summary_rows import refuse_named_summaries

Codes = NDArray[np.intp]

# Squares and products of numbers within these bounds stay far inside the floating-point range.
LARGEST = 1e30
WITHIN_BOUNDS = f"a number must be within ±{LARGEST:g}"


@dataclass(frozen=True, eq=False)
class Rows:
    """`kept` indexes the table, `values` holds those rows' numbers, and `left_out` says why each other row is gone.

    `used` names the columns that the numbers came from, and `understood` says how they were read.
    """

    table: Table
    kept: Codes
    values: dict[str, Floats]
    left_out: dict[int, str]
    grouped_by: Sequence[str] = ()
    used: Sequence[str | int] = ()
    understood: str = ""

    def __len__(self) -> int:
        return len(self.kept)

    @property
    def usage(self) -> Usage:
        naming = [role for role in ("study", "control_id") if role in self.table.roles]
        understood = [self.understood] if self.understood else []
        return self.table.usage([*self.used, *self.grouped_by, *naming], self.left_out, understood)

    def notes(self) -> list[str]:
        """How the table was read, and labels that may be slips."""
        notes = [self.usage.in_full()]
        for column in self.grouped_by:
            notes += [f"Column {self.table.name(column)!r}: {note}" for note in look_alikes(self.labels(column))]
        return notes

    @cached_property
    def names(self) -> list[str]:
        """What to call each row."""
        role = next((role for role in ("study", "cluster") if role in self.table.roles), None)
        given = self.labels(role) if role else [""] * len(self)
        return [name or f"row {number}" for name, number in zip(given, self.table.rows[self.kept], strict=True)]

    def labels(self, column: str) -> list[str]:
        cells = self.table.labels(column)
        return cells if len(cells) == len(self) else [cells[row] for row in self.kept]

    def require(self, column: str, holds: Flags, rule: str) -> None:
        """Refuse the first row that breaks the rule."""
        if not holds.all():
            row = int(self.kept[holds.argmin()])
            cell = self.table.labels(column)[row][:60]
            raise self.table.error(
                row, column, f"{rule}, but the cell holds {cell!r}. Correct it, or leave it empty to skip this row."
            )

    def subset(self, chosen: Flags) -> "Rows":
        values = {column: values[chosen] for column, values in self.values.items()}
        return replace(self, kept=self.kept[chosen], values=values)


def complete_rows(
    table: Table,
    numbers: Iterable[str],
    labels: Sequence[str] = (),
    unusable: Mapping[int, str] | None = None,
    known: Mapping[str, Floats] | None = None,
    used: Sequence[str | int] = (),
    understood: str = "",
) -> Rows:
    """Leave out each row that lacks one of these numbers or labels, or is `unusable` for the reason given.

    `known` holds further numbers, which the caller has worked out from the `used` columns.
    """
    numbers = list(numbers)
    means = [role for role in numbers if role in ("m_t", "m_c", "m_sham")]
    values = {column: table.numbers(column, means if column in means else ()) for column in numbers}
    absent = {column: np.isnan(cells) for column, cells in values.items()}
    for column in labels:
        cells = table.labels(column)
        # "None" is a usual level, as of a treatment or an anaesthetic.
        blanks = {cell for cell in set(cells) if is_missing(cell) and cell.casefold() != "none"}
        absent[column] = np.array([cell in blanks for cell in cells])
    left_out: dict[int, str] = {}
    for column, flags in absent.items():
        for row in flags.nonzero()[0].tolist():
            left_out.setdefault(row, table.why_missing(row, column))
    left_out = {**(unusable or {}), **left_out} if means else {**left_out, **(unusable or {})}
    rows = Rows(
        table, np.arange(len(table)), {**values, **(known or {})}, left_out, labels, [*numbers, *used], understood
    )
    if len(left_out) == len(table):
        raise InputError(f"No row is complete. {rows.usage} Fill in the empty cells.")
    naming = {table.roles.get("study", 0), *(table.roles[role] for role in labels if role in table.roles)}
    refuse_named_summaries(table, naming, left_out)
    if left_out:
        rows = rows.subset(~np.isin(rows.kept, list(left_out)))
    for column in values:
        rows.require(column, np.abs(rows.values[column]) <= LARGEST, WITHIN_BOUNDS)
    return rows


def encode(keys: Sequence[object]) -> Codes:
    """Equal keys get equal numbers, from 0 in order of first appearance."""
    codes: dict[object, int] = {}
    return np.array([codes.setdefault(key, len(codes)) for key in keys], np.intp)
