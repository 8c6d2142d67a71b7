"""GraphPad Prism's data tables, from .prism and .pzfx files."""

from functools import cache, partial

from holdsup.files import Upload
from holdsup.tables.grid import Grid
from holdsup.tables.prism.archive import archived_tables
from holdsup.tables.prism.data_table import content_of
from holdsup.tables.prism.xml import xml_tables


def prism_grids(file: Upload) -> list[Grid]:
    tables = archived_tables(file) if file.name.lower().endswith(".prism") else xml_tables(file)
    return [Grid.of_sheet(file, table.title, cache(partial(content_of, file.name, table))) for table in tables]
