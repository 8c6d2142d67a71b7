"""Users' files and frames, into checked columns."""

from holdsup.tables.reading import read_table, sheet_names
from holdsup.tables.sources import Source
from holdsup.tables.table import Table
from holdsup.tables.usage import Usage

__all__ = ["Source", "Table", "Usage", "read_table", "sheet_names"]
