"""A table, kept to the rows and columns that the user chose."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.mentions import Option
from holdsup.tables.cells import Unreadable, is_number, label, number
from holdsup.tables.choices import Choices, columns_at, listed, no_column
from holdsup.tables.table import Table, twice


def narrowed(table: Table, choices: Choices) -> Table:
    if choices.rows is not None:
        # Prism's rows come once for each group, so they are not in order.
        numbers, places = np.unique(table.rows, return_inverse=True)
        wanted = choices.wanted_rows(numbers)[places]
        if not wanted.any():
            raise InputError(
                f"{table.source} has its data in rows {numbers[0]} to {numbers[-1]}, and {Option('rows')} chose none "
                "of them. Rows are numbered as in the file, with the header.",
                "rows",
            )
        table = table.without(dict.fromkeys(np.flatnonzero(~wanted).tolist(), "not among the chosen rows"))
    for column, values in (choices.where or {}).items():
        table = _where(table, column, listed(values), choices.mark)
    if choices.ignore is not None and (ignored := choices.ignored(table.source, table.names)):
        table = table.without_columns(dict.fromkeys(sorted(ignored), "ignored"))
    return table


def _where(table: Table, column: Any, values: list[Any], mark: str | None) -> Table:
    """Labels match exactly or, failing that, in another letter case or as the same number."""
    found = columns_at(column, table.names)
    if not found:
        raise no_column(table.source, column, table.names, "where")
    if len(found) > 1:
        raise twice(table.source, table.names, found)
    cells, name = table.labels(found[0]), table.heading(found[0])
    known, chosen = dict.fromkeys(cells), set()
    for value in map(label, values or [""]):
        alike = [cell for cell in known if _plainly(cell, mark) == _plainly(value, mark)]
        if value in known and not is_number(value):
            alike = [value]
        if not alike:
            advice = suggestion(value, known)
            raise InputError(f"{table.source}: no row that is left has {value!r} under {name!r}. {advice}", "where")
        chosen.update(alike)
    reason = f"{name} is not {listing(sorted(chosen))}"
    kept = table.without({row: reason for row, cell in enumerate(cells) if cell not in chosen})
    return replace(kept, filters=(*table.filters, found[0]))


def _plainly(text: str, mark: str | None) -> str | float:
    with suppress(Unreadable):
        return number(text, mark or ".") if is_number(text) and "*" not in text else text.casefold()
    return text
