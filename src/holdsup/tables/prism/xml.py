"""The data tables of a .pzfx file."""

from xml.etree.ElementTree import Element, ParseError

from holdsup.errors import InputError
from holdsup.files import Upload
from holdsup.tables.prism.data_table import DataSet, DataTable, cell_of

_KINDS = {"OneWay": "column", "TwoWay": "grouped", "MultipleVariables": "multivariable"}
_HOLDS = {"replicates": "values", "SDN": "sd_n", "SEN": "se_n", "CVN": "cv_n"}


def xml_tables(file: Upload) -> list[DataTable]:
    from defusedxml import DefusedXmlException
    from defusedxml.ElementTree import fromstring

    try:
        root = fromstring(file.content)
    except (ParseError, DefusedXmlException) as error:
        raise InputError(f"{file.name} is not a Prism XML file ({error}). In Prism, save it again as .pzfx.") from None
    return [_table(element) for element in root if element.tag.rpartition("}")[2] in ("Table", "HugeTable")]


def _table(table: Element) -> DataTable:
    kind, holds = table.get("ExtTableType") or table.get("TableType", "OneWay"), table.get("YFormat", "replicates")
    sets = [_data_set(column, _HOLDS.get(holds, holds)) for column in table.findall("{*}YColumn")]
    xs = [_data_set(column) for column in table.findall("{*}XColumn[{*}Subcolumn]")]
    titles = [_text(cell) for cell in table.findall("{*}RowTitlesColumn/{*}Subcolumn/{*}d")]
    return DataTable(_text(table.find("{*}Title")), _KINDS.get(kind, kind.lower()), sets, titles, next(iter(xs), None))


def _data_set(column: Element, holds: str = "values") -> DataSet:
    subcolumns = [
        [cell_of(_text(cell), cell.get("Excluded") == "1") for cell in subcolumn.findall("{*}d")]
        for subcolumn in column.findall("{*}Subcolumn")
    ]
    return DataSet(_text(column.find("{*}Title")), subcolumns, holds)


def _text(element: Element | None) -> str:
    return "" if element is None else "".join(element.itertext()).strip()
