"""A result's table as unrounded CSV and JSON."""

import csv
import io
import json
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

# Equally long lists or arrays, by column name.
Columns: TypeAlias = Mapping[str, Any]

_FORMULA = re.compile(r"(?![+-]?\d+\.?\d*$)\s*[=+\-@]")


def plain_rows(columns: Columns) -> Iterator[tuple[Any, ...]]:
    """Rows of built-in values, with None for NaN."""
    return zip(*map(_plain, columns.values()), strict=True)


def _plain(values: Any) -> list[Any]:
    if isinstance(values, np.ndarray) and values.dtype != object:
        if values.dtype.kind != "f" or not np.isnan(values).any():
            return list(values.tolist())
        values = values.tolist()
    return [None if value != value else value.item() if isinstance(value, np.generic) else value for value in values]


def to_csv(columns: Columns) -> str:
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows(zip(*map(_inert_column, columns.values()), strict=True))
    return buffer.getvalue()


def _inert_column(values: Any) -> list[Any]:
    numeric = isinstance(values, np.ndarray) and values.dtype.kind in "biuf"
    return _plain(values) if numeric else list(map(_inert, _plain(values)))


def _inert(value: Any) -> Any:
    """An apostrophe keeps a spreadsheet from running a label as a formula."""
    return f"'{value}".replace("\r", "\n") if isinstance(value, str) and _FORMULA.match(value) else value


def to_json(columns: Columns) -> str:
    """A list of records, one a line. JSON has no NaN or infinity: the first is null, the second the largest double."""
    encode = json.JSONEncoder(ensure_ascii=False).encode
    largest = {math.inf: np.finfo(float).max.item(), -math.inf: np.finfo(float).min.item()}
    records = (encode(dict(zip(columns, map(largest.get, row, row), strict=True))) for row in plain_rows(columns))
    return "[\n" + ",\n".join(records) + "\n]\n"
