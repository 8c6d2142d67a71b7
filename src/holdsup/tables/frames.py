"""Frames and mappings of Python, as tables."""

import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.tables.cells import as_typed, label
from holdsup.tables.grid import Stated, check_size
from holdsup.tables.table import Table

_PANDAS_BLANK = re.compile(r"Unnamed: \d+")
_TYPED = Stated(())


def from_frame(source: Any) -> Table:
    if isinstance(source, Mapping):
        names, columns = list(source), [_mapping_column(values) for values in source.values()]
        length = max(map(len, columns), default=0)
        columns = [cells if len(cells) == length else [*cells, *[None] * (length - len(cells))] for cells in columns]
    elif "pandas" in sys.modules and isinstance(source, sys.modules["pandas"].DataFrame):
        # Going through narwhals would take longer than a small fit.
        names, length = ["" if _PANDAS_BLANK.fullmatch(str(name)) else name for name in source.columns], len(source)
        columns = [
            values
            if (values := series.to_numpy()).dtype.kind in "iuf"
            else series.to_numpy(object, na_value=None).tolist()
            for _, series in source.items()
        ]
    else:
        import narwhals as nw

        try:
            frame = nw.from_native(source, eager_only=True)
        except (TypeError, ValueError) as error:
            raise InputError(f"Cannot read the data: {error}. Pass a path, or a pandas or polars frame.") from None
        names, length = frame.columns, len(frame)
        columns = [_frame_column(series) for series in frame.iter_columns()]
    check_size("the data", length, len(names))
    columns = [cells if isinstance(cells, np.ndarray) else as_typed(cells) for cells in columns]
    # The keys of a mapping were typed as names, and its lists as values.
    stated = _TYPED if isinstance(source, Mapping) else None
    return Table("the data", tuple(map(label, names)), columns, np.arange(1, length + 1), stated=stated)


def _mapping_column(values: Any) -> Any:
    if type(values) is np.ndarray and values.ndim == 1:
        return values if values.dtype.kind in "iuf" else values.tolist()
    return list(values) if np.iterable(values) and not isinstance(values, str) else [values]


def _frame_column(series: Any) -> Any:
    if series.dtype.is_numeric() and (values := series.to_numpy()).dtype.kind in "iuf":
        return values
    return [None if absent else cell for cell, absent in zip(series.to_list(), series.is_null().to_list(), strict=True)]
