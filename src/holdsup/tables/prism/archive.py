"""The data tables of a .prism file: a zip archive with a CSV for each table, and JSON for each of its data sets."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from typing import Any

from holdsup.errors import InputError
from holdsup.files import Upload, decode
from holdsup.tables.grid import ZIP_FAULTS, check_size, opened_zip
from holdsup.tables.prism.data_table import DataSet, DataTable, cell_of

_HOLDS = {"y_single": "values", "y_replicates": "values", "text": "values"}
_SUBCOLUMNS = {"y_sd": 2, "y_se": 2, "y_cv": 2, "y_single": 1, "text": 1}


def archived_tables(file: Upload) -> list[DataTable]:
    try:
        archive = opened_zip(file)
        sheets = _json(archive, "document.json").get("sheets", {}).get("data", [])
        return [_table(file, archive, _json(archive, f"data/sheets/{uid}/sheet.json")) for uid in sheets]
    except InputError:
        raise
    except (*ZIP_FAULTS, ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
        raise InputError(
            f"{file.name} cannot be opened as a Prism project ({error}). In Prism, save it again, or as .pzfx."
        ) from None


def _json(archive: zipfile.ZipFile, name: str) -> Any:
    return json.loads(archive.read(name))


def _table(file: Upload, archive: zipfile.ZipFile, sheet: Any) -> DataTable:
    table = sheet["table"]
    content = archive.read(f"data/tables/{table['uid']}/data.csv")
    rows = list(csv.reader(io.StringIO(decode(Upload(file.name, content)) if content else "", newline="")))
    check_size(file.name, len(rows), max(map(len, rows), default=0))
    columns = zip_longest(*rows, fillvalue="")

    def next_set(uid: str | None, width: int | None = None) -> DataSet:
        """The CSV holds the row titles, X and the data sets side by side. A set that was never used has no JSON."""
        described = _json(archive, f"data/sets/{uid}.json") if uid else {}
        parts = list(_subcolumns(described))
        cells = islice(columns, width or max((span.stop for span, _ in parts), default=1))
        subcolumns = [
            _cells(texts, next((part for span, part in parts if at in span), {})) for at, texts in enumerate(cells)
        ]
        # A table that shows CVs stores SDs, and only the set's own format says so.
        holds = described.get("format", "y_single")
        return DataSet(_title(described), subcolumns, _HOLDS.get(holds, holds.removeprefix("y_")))

    titles = next_set(table["rowTitlesDataSet"], 1).subcolumns if table.get("rowTitlesDataSet") else []
    x = next_set(table["xDataSet"]) if table.get("xDataSet") else None
    shape = table.get("dataFormat", "y_single")
    width = table.get("replicatesCount", 1) if shape == "y_replicates" else _SUBCOLUMNS.get(shape, 3)
    sets = [next_set(uid, width) for uid in table.get("dataSets", [])]
    if any(map(any, columns)):
        raise ValueError(f"the table {_title(sheet)!r} has more columns than it describes")
    return DataTable(_title(sheet), table["format"], sets, next(iter(titles), ()), x if x and x.subcolumns else None)


def _subcolumns(described: Any) -> Iterator[tuple[range, Any]]:
    for at, part in enumerate(described.get("replicates", ())):
        yield range(at, at + 1), part
    for each in described.get("replicate ranges", ()):
        for span in _spans(each["range"]):
            yield span, each["replicate"]


def _cells(texts: Sequence[str], described: Any) -> list[Any]:
    """A cell's own attributes replace those that its subcolumn has in common."""
    excluded = ["EXCLUDED" in described.get("commonAttributes", ())] * len(texts)
    for each in described.get("cellAttributes", ()):
        for span in _spans(each["rows"]):
            for row in range(len(texts))[span.start : span.stop]:
                excluded[row] = "EXCLUDED" in each.get("attributes", ())
    return list(map(cell_of, texts, excluded))


def _spans(text: object) -> Iterator[range]:
    for part in str(text).split(","):
        first, _, last = part.partition("~")
        yield range(int(first), int(last or first) + 1)


def _title(described: Any) -> str:
    """A title with formatting is an object that holds its text."""
    title = described.get("title", "")
    return " ".join((title.get("string", "") if isinstance(title, dict) else title).split())
