import csv
import io
import json
import os
import re

import docx
import openpyxl
import pypdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import command

import holdsup
from holdsup.report import Tabular
from holdsup.report.wording import number

NAMES = ["=1+1", "<script>alert(1)</script>", "#a $x^2$ *b* & Søren", "{=2}"]


@pytest.fixture(scope="module")
def comparison():
    return holdsup.compare({name: [1 + index, 2.5, 4 * index] for index, name in enumerate(NAMES)})


@pytest.fixture(scope="module")
def plan():
    groups = [{"name": name, "n": 6 + index} for index, name in enumerate(NAMES)]
    return holdsup.plan(
        groups=groups, effect=1, title=NAMES[2], species=NAMES[1], goal=NAMES[0], reps=500, max_reps=500
    )


def shown(result, format):
    content = io.BytesIO(result.render(format))
    if format == "pdf":
        return " ".join(page.extract_text() for page in pypdf.PdfReader(content).pages)
    if format == "docx":
        document = docx.Document(content)
        cells = [cell.text for table in document.tables for row in table.rows for cell in row.cells]
        return " ".join([*cells, *(paragraph.text for paragraph in document.paragraphs)])
    cells = [cell for sheet in openpyxl.load_workbook(content) for row in sheet.iter_rows() for cell in row]
    assert "f" not in {cell.data_type for cell in cells}
    return " ".join(str(cell.value) for cell in cells)


@pytest.mark.parametrize("format", ["pdf", "docx", "xlsx"])
@pytest.mark.parametrize("which", ["comparison", "plan"])
def test_names_print_as_typed(request, which, format):
    text = "".join(shown(request.getfixturevalue(which), format).split())
    assert all("".join(name.split()) in text for name in NAMES)


def test_html_is_escaped_and_self_contained(comparison, plan):
    for result in (comparison, plan):
        page = result.render("html").decode()
        assert "<script" not in page
        assert "&lt;script&gt;alert(1)" in page
        assert {address[:5] for address in re.findall(r'(?:src|href)="([^"]*)', page)} == {"data:"}
    assert b"<script" not in comparison.render("svg")


def test_a_dollar_sign_in_a_plot_is_not_mathematics(comparison):
    labels = comparison.plot().get_yticklabels()
    assert labels[2].get_text().startswith(NAMES[2])
    assert not labels[2].get_parse_math()


def test_csv_disarms_formulas_and_json_keeps_labels_and_digits(comparison):
    rows = list(csv.DictReader(io.StringIO(comparison.render("csv").decode())))
    records = json.loads(comparison.render("json"))
    assert (rows[0]["a"], records[0]["a"]) == ("'=1+1", "=1+1")
    assert [float(row["p"]) for row in rows] == [record["p"] for record in records] == comparison.to_frame().p.tolist()


def test_control_characters_reach_no_terminal_and_break_no_format():
    result = holdsup.compare({"a\x1b[31m": [1, 2, 4], "b\x07": [2, 3, 9]})
    assert "\x1b" not in result.summary()
    assert all(result.render(format) for format in ("docx", "xlsx", "pdf", "svg"))


def test_a_report_gives_what_is_needed_to_repeat_it(plan):
    text = " ".join(shown(plan, "docx").split())
    for needed in (
        f"holdsup {holdsup.__version__}",
        "seed 2026",
        "ARRIVE 2.0",
        "format = 1",
        "Assumptions",
        "With reserves",
    ):
        assert needed in text


def test_every_plot_draws_on_the_callers_axes(plan):
    from matplotlib.figure import Figure

    grid = holdsup.plan(groups=[2, 3], n=[3, 6], reps=100, max_reps=100)
    for result, name in [(each, name) for each in (plan, grid) for name in each.plots()]:
        figure = Figure()
        left, right = figure.subplots(1, 2)
        assert result.plot(name, ax=right).has_data()
        assert left in figure.axes
        assert not left.has_data()


def test_a_failed_write_leaves_the_old_file_whole(comparison, tmp_path, monkeypatch):
    (path := tmp_path / "result.csv").write_text("old")

    def disk_full(self, content):
        with self.open("wb") as file:
            file.write(content[:10])
        raise OSError(28, os.strerror(28))

    monkeypatch.setattr(type(path), "write_bytes", disk_full)
    with pytest.raises(holdsup.InputError, match="No space left"):
        comparison.save(path)
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])


def test_the_output_never_replaces_the_input(capsys, tmp_path):
    (path := tmp_path / "data.csv").write_bytes(original := holdsup.example("plantgrowth").read_bytes())
    status, _, error = command(capsys, "compare", path, "--output", path)
    assert (status, path.read_bytes()) == (2, original)
    assert "is the input" in error


@given(
    value=st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300), digits=st.integers(1, 5)
)
def test_rounded_numbers_keep_their_significant_digits(value, digits):
    assert float(number(value, digits)) == pytest.approx(value, rel=0.51 * 10 ** (1 - digits), abs=1e-320)


def test_a_table_too_wide_for_a_page_is_continued_and_loses_nothing():
    header = ["study", *(f"standardised_{number}" for number in range(20))]
    parts = list(Tabular(header, [["a", *map(str, range(20))]]).page_wide())
    assert len(parts) > 2
    assert {part.header[0] for part in parts} == {"study"}
    assert [cell for part in parts for cell in part.rows[0][1:]] == list(map(str, range(20)))
