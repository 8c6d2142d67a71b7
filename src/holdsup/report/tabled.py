"""A result that has more tables than its main one."""

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from textwrap import shorten

from holdsup.errors import choice
from holdsup.report.blocks import Block, Paragraph, Tabular
from holdsup.report.records import Columns
from holdsup.report.result import Result
from holdsup.report.wording import number, p_value
from holdsup.tables import Usage
from holdsup.tables.cells import label


class Tabled(Result):
    @abstractmethod
    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        """What builds each table, the main one first."""

    def columns(self) -> Columns:
        return next(iter(self.table_makers().values()))()

    def tables(self) -> Mapping[str, Callable[[], Columns]]:
        """The result's own tables and, if it read a file, what was left out of that."""
        usages = self.usages()
        return {**self.table_makers(), **({"left-out": partial(_left_out, usages)} if usages else {})}

    def table(self, name: str | None) -> Result:
        """Another of this result's tables, to print, save or turn into a frame. None gives the result itself."""
        if name is None:
            return self
        tables = self.tables()
        name = choice("table", name, tables)
        return Sheet(f"{self.title}: {name}", tables[name](), self.notes(), self.usages())


def _left_out(usages: Sequence[Usage]) -> Columns:
    """A row of the file has no column here, and a column no row."""
    omissions = [(usage.source, each) for usage in usages for each in usage.omissions]
    return {
        "source": [source for source, _ in omissions],
        "reason": [each.reason for _, each in omissions],
        "column": [each.column or "" for _, each in omissions],
        "row": [each.row or "" for _, each in omissions],
        "cells": [" | ".join(map(label, each.cells)).rstrip(" |") for _, each in omissions],
    }


@dataclass(frozen=True, eq=False, repr=False)
class Sheet(Result):
    """One table on its own."""

    name: str
    content: Columns
    remarks: Sequence[str] = ()
    read: Sequence[Usage] = ()

    @property
    def title(self) -> str:
        return self.name

    def columns(self) -> Columns:
        return self.content

    def notes(self) -> list[str]:
        return list(self.remarks)

    def usages(self) -> Sequence[Usage]:
        return self.read

    def blocks(self) -> list[Block]:
        return [tabular(self.content, f"{self.name}."), *(Paragraph(note, "note") for note in self.remarks)]


def by_column(records: Iterable[Mapping[str, object]]) -> Columns:
    """A figure that a record lacks is NaN."""
    records = list(records)
    names = dict.fromkeys(name for record in records for name in record)
    return {name: [record.get(name, math.nan) for record in records] for name in names}


def tabular(columns: Columns, caption: str = "") -> Tabular:
    """Columns rounded for reading, with the leading columns of text aligned left."""
    texts = [len(values) > 0 and isinstance(values[0], str) for values in columns.values()]
    rows = (list(map(_cell, columns, row)) for row in zip(*columns.values(), strict=True))
    total = len(next(iter(columns.values())))
    return Tabular.first_rows(list(columns), rows, total, caption, [*texts, False].index(False))


def _cell(column: str, value: object) -> str:
    if not isinstance(value, float):
        return shorten(str(value), 200, placeholder=" …") if column == "cells" else str(value)
    if column in ("aic", "aicc", "bic", "loo", "loglik", "delta"):
        return f"{value:.2f}"
    return p_value(value) if column == "p" or column.startswith("p_") or column.endswith("_p") else number(value)
