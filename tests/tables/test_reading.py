import csv
import io
import sys
import zipfile

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command, text_file

import holdsup
from holdsup import InputError
from holdsup.files import Upload
from holdsup.tables import read_table, sources
from holdsup.tables.groups import read_groups

CLEAN = {
    "Il10-/-": [1.5, 2.25, 3.0],
    "LPS+drug": [4.0, -5.5],
    "G2": [1.0, 7.5],
    "G10": [2.0, 9.0],
    "NA": [3.5, 1.0],
    "Søren": [0.5, 8.0],
}
LONG = [["group", "value"], *([name, value] for name, values in CLEAN.items() for value in values)]
WIDE = [list(CLEAN), *([values[row] if row < len(values) else "" for values in CLEAN.values()] for row in range(3))]


def values_of(source, **options):
    groups = read_groups(source, **options).stages[""]
    return [(name, group.values.tolist()) for name, group in groups.items()]


def saved(rows, separator=",", encoding="utf-8", comma=False, ending="\n", quoting=csv.QUOTE_MINIMAL):
    buffer = io.StringIO()
    cells = [
        [str(cell).replace(".", ",") if comma and isinstance(cell, float) else cell for cell in row] for row in rows
    ]
    csv.writer(buffer, delimiter=separator, lineterminator=ending, quoting=quoting).writerows(cells)
    return Upload("data.csv", buffer.getvalue().encode(encoding))


@given(
    rows=st.sampled_from([LONG, [[" Group", "VALUE "], *LONG[1:]], WIDE]),
    title=st.sampled_from([[], [["Weights, study 12; week 3"], []], [["Exported", "2027"], ["By", "the lab"]]]),
    gap=st.integers(1, 3),
    separator=st.sampled_from(",;\t"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    comma=st.booleans(),
    ending=st.sampled_from(["\n", "\r\n", "\r"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_way_of_saving_gives_the_clean_result(rows, title, gap, **saving):
    assert values_of(saved([*title, *rows[:gap], ["", ""], *rows[gap:], []], **saving)) == list(CLEAN.items())


@given(
    labels=st.lists(
        st.text(st.characters(categories=["Lu", "Nd", "Sm", "Po"], max_codepoint=0x24F), min_size=1), min_size=1
    ),
    numbers=st.lists(st.floats(-1e9, 1e9), min_size=1),
    separator=st.sampled_from(",;\t"),
)
def test_labels_and_numbers_come_back_as_written(labels, numbers, separator):
    rows = [[f"x{label}", number] for label, number in zip(labels, numbers, strict=False)]
    table = read_table(saved([["group", "value"], *rows], separator), ("group", "value"))
    assert [list(row) for row in zip(table.labels("group"), table.numbers("value"), strict=True)] == rows


@given(content=st.one_of(st.binary(max_size=200), st.text('ab,;\t"\n 12.-*e', max_size=60).map(str.encode)),
       header=st.sampled_from([b"", b"group,value\n", b"a;b\n", b"group,mean,sd,n\n"]),
       suffix=st.sampled_from(["csv", "csv", "csv", "xlsx", "ods", "pzfx"]))  # fmt: skip
def test_any_bytes_give_a_result_or_a_message(content, header, suffix):
    try:
        said = holdsup.compare(Upload(f"data.{suffix}", header + content)).summary()
    except InputError as error:
        said = str(error)
    assert f"data.{suffix}" in said


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
@pytest.mark.parametrize("rows", [LONG, WIDE], ids=["long", "wide"])
def test_workbooks_with_a_title_and_several_sheets(tmp_path, suffix, rows):
    path, blank = tmp_path / f"data.{suffix}", [None] * len(rows[0])
    with pd.ExcelWriter(path) as book:
        pd.DataFrame([["Notes on the study"]]).to_excel(book, sheet_name="Notes", header=False, index=False)
        pd.DataFrame([["Weights", *blank[1:]], blank, *rows]).to_excel(
            book, sheet_name="Week 1", header=False, index=False, startcol=1
        )
    assert values_of(path) == list(CLEAN.items())
    with pd.ExcelWriter(path) as book:
        for name, content in {"Week 1": [rows[0], *rows[2:]], "Week 2": rows}.items():
            pd.DataFrame(content).to_excel(book, sheet_name=name, header=False, index=False)
    assert values_of(path, sheet="week 2") == values_of(path, sheet=2) == list(CLEAN.items())
    with pytest.raises(InputError, match="several sheets: 'Week 1', 'Week 2'"):
        values_of(path)


def test_frames_and_standard_input(monkeypatch):
    for frame in (pd.DataFrame(LONG[1:], columns=LONG[0]), pl.DataFrame(LONG[1:], schema=LONG[0], orient="row"), CLEAN):
        assert values_of(frame) == list(CLEAN.items())
    nullable = pd.DataFrame(
        {"group": pd.Categorical([10, 10, 2, 2]), "value": pd.array([1, None, 3, 4], dtype="Int64")}
    )
    assert values_of(nullable) == values_of(pl.DataFrame({"10": [1, None], "2": [3, 4]}), layout="wide")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved(LONG, "\t").content)))
    assert values_of("-") == list(CLEAN.items())


PRISM = """<?xml version="1.0" encoding="UTF-8"?>
<GraphPadPrismFile xmlns="http://graphpad.com/prism/Prism.htm" PrismXMLVersion="5.00">
<Table ID="Table0" XFormat="none" TableType="{kind}" {format}><Title>Weights</Title>
<RowTitlesColumn><Subcolumn><d>male</d><d>female</d></Subcolumn></RowTitlesColumn>
<YColumn><Title>Il10<sup>-/-</sup></Title>
<Subcolumn><d>1,5</d><d Excluded="1">99</d><d>2</d></Subcolumn>{more}</YColumn>
<YColumn><Title>wt</Title><Subcolumn><d>3</d><d/><d>4</d><d>5</d></Subcolumn></YColumn>
</Table></GraphPadPrismFile>"""


def test_prism_exclusions_are_left_out_and_named():
    from_prism = text_file(PRISM.format(kind="OneWay", format="", more=""), "data.pzfx")
    exported = text_file("Il10-/-\twt\n1.5\t3\n99*\t\n2\t4\n\t5\n")
    for file, row in ((from_prism, 2), (exported, 3)):
        assert values_of(file) == [("Il10-/-", [1.5, 2]), ("wt", [3, 4, 5])]
        assert f"star (Il10-/- row {row}); no value (wt row {row})" in str(read_groups(file).usage)


def test_prism_rows_of_a_grouped_table_stay_apart_and_summaries_need_their_n():
    grouped = PRISM.format(kind="TwoWay", format='YFormat="replicates"', more="<Subcolumn><d>7</d><d>8</d></Subcolumn>")
    assert values_of(text_file(grouped, "data.pzfx"))[:2] == [("Il10-/- / male", [1.5, 7]), ("Il10-/- / female", [8])]
    with pytest.raises(InputError, match="without the number of animals"):
        values_of(text_file(PRISM.format(kind="OneWay", format='YFormat="SD"', more=""), "data.pzfx"))


def test_a_blank_is_an_absent_animal_and_is_reported(capsys, tmp_path):
    (path := tmp_path / "data.csv").write_text("group,value\nA,1\nA,\nA,3\n\nB,NA\nB,4\nB,6*\nB,8\n")
    status, out, error = command(capsys, "compare", path, "--format", "csv")
    assert (status, out.splitlines()[1].split(",")[2]) == (0, "4.0")
    assert "Used 4 rows of data.csv; left out 3: no value (rows 3, 6); excluded with a star (row 8)." in error


@pytest.mark.parametrize(
    ("cells", "separator", "expected"),
    [
        (["1,234", "12,5"], "\t", [1.234, 12.5]),
        (["1,234", "2,345"], ";", [1.234, 2.345]),
        (["1,234", "1,234.5"], "\t", [1234, 1234.5]),
        (["1.234", "1.234,5"], ";", [1234, 1234.5]),
        (["1.234", "2.345"], ";", [1.234, 2.345]),
        (["1\u00a0234,5", "−2", "１２"], ";", [1234.5, -2, 12]),
        (["1,234", "2,345"], "\t", None),
        (["1,234", "987"], ";", None),
        (["1,234", "12.5"], "\t", None),
        (["1.234", "12,5"], ";", None),
    ],
)
def test_a_mark_is_decimal_only_where_the_file_shows_it(cells, separator, expected):
    file = saved([["group", "value"], *(["A", cell] for cell in cells)], separator)
    if expected:
        assert values_of(file) == [("A", expected)]
        return
    with pytest.raises(InputError, match=r"row 2, column 'value': the cell holds '1.234', which is ambiguous"):
        values_of(file)
    assert {values_of(file, decimal=mark)[0][1][0] for mark in ("point", "comma")} == {1.234, 1234}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("group,value\nA,1\nA,2\nTotal,3", "row 4, column 'group': the cell holds 'Total'"),
        ("id,group,value\n1,A,1\n2,A,2\nMean:,A,1.7", "row 4, column 'id'"),
        (",A,B\n,1,2\n,2,4\nmean,1.7,3.6", "row 4"),
        ("A,B\n1,2\n2,4\n6,3\n\n3,3", "row 6.*equals the mean"),
        ("group,value,Value\nA,1,2", "columns 2 .* and 3 .* twice"),
        ("A,B,A\n1,2,3\n2,3,4", "twice"),
        ("group,value\nA,1,5\nA,2,5", "row 2 has more cells than the header"),
        ("group,value\nA,<0.5\nA,2", "row 2, column 'value': the cell holds '<0.5'"),
        ("group,value\nA,1e999\nA,2", "infinite"),
        ("group,value\nA,1\n,2\nB,3", "row 3, column 'group': the cell is empty"),
        ('group,value\nA,1\n"B,2\nB,3', "quotation mark"),
        ("treatment,weight\nA,1\nA,2", "'group': 'treatment', 'value': 'weight'"),
        ("mg,len\n" + "".join(f"{row // 5},{row * 1.7}\n" for row in range(10)), "codes of groups"),
        ("1,2\n3,4\n5,6", "only numbers"),
        ("stage,group,value\n1,A,1\n2,A,2", "several stages"),
        ("group,value\nctrl,1\nCtrl.,2\nctrl,3", "row 3, column 'group': the cell holds 'Ctrl.', but 2 other"),
        ("group,value\n", "no rows"),
        ("\n\n", "empty"),
    ],
)
def test_what_is_ambiguous_names_the_cell_and_the_cause(content, message):
    with pytest.raises(InputError, match=message):
        values_of(text_file(content))


@pytest.mark.parametrize("cell", ["(0.7)", "0.7-"])
def test_negatives_in_accounting_style_are_refused_and_not_dropped(cell):
    with pytest.raises(InputError, match=r"row 3.*may be a negative number"):
        holdsup.assess(text_file(f"estimate_o,se_o,estimate_r,se_r\n1,0.2,0.5,0.1\n1,0.2,{cell},0.1"))


def test_own_column_names_identifiers_and_labels_that_look_like_summaries():
    file = text_file("Mouse,Strain,Weight (g)\n1,SD,1\n2,SD,2\n3,Wistar,3\n")
    assert values_of(file, columns={"group": "strain", "value": "weight (G)"}) == [("SD", [1, 2]), ("Wistar", [3])]
    assert values_of(text_file("Mouse,control,treatment,Notes\n1,5,6,thin\n2,7,9")) == [
        ("control", [5, 7]),
        ("treatment", [6, 9]),
    ]
    assert "'Ctrl' and 'ctrl' look alike" in holdsup.compare({"Ctrl": [1, 2], "ctrl": [2, 4]}).summary()


def test_files_past_the_limits_are_refused(tmp_path):
    with (path := tmp_path / "huge.csv").open("wb") as file:
        file.truncate(50 * sources.MAX_BYTES)
    with pytest.raises(InputError, match="limit of 100 MB"):
        values_of(path)
    with pytest.raises(InputError, match="limit of 2,000,000 rows"):
        values_of(text_file("group,value\n" + "A,1\n" * 2_000_001))
    with pytest.raises(InputError, match="limit of 300"):
        values_of(text_file("group,value\n" + "".join(f"mouse {row},1\n" for row in range(301))))
    with pytest.raises(InputError, match="20,000,000 cells"):
        values_of(text_file("group,value\n" + "A,1\n" * 5000 + "," * 5000 + "1"))


def test_a_workbook_with_one_far_cell_is_refused(tmp_path):
    import xlsxwriter

    with xlsxwriter.Workbook(path := tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["group", "value"])
        sheet.write(1_048_575, 16_383, 1)
    assert zipfile.is_zipfile(path)
    with pytest.raises(InputError, match="limit"):
        values_of(path)


def test_a_small_ods_file_that_repeats_its_cells_is_refused(tmp_path):
    row = (
        '<table:table-row table:number-rows-repeated="1000000"><table:table-cell office:value-type="float" '
        'office:value="1" table:number-columns-repeated="90"/></table:table-row>'
    )
    with zipfile.ZipFile(path := tmp_path / "small.ods", "w") as archive:
        archive.writestr("content.xml", f"<table:table>{row}</table:table>")
    with pytest.raises(InputError, match="1,000,000 rows and up to 90 columns"):
        values_of(path)


def test_many_rows_are_read_whole():
    values = np.random.default_rng(0).normal(size=200_000).round(5)
    file = saved(
        [["group", "value"], *(["ab"[row % 2], value] for row, value in enumerate(values.tolist()))], ";", comma=True
    )
    assert values_of(file) == [("a", values[::2].tolist()), ("b", values[1::2].tolist())]
