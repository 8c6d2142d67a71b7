"""Tables of animals as labs keep them: each gives the right groups, or a question whose answer does."""

import json
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import command, text_file

import holdsup
from holdsup import InputError
from holdsup.tables.groups import read_groups

FILES = Path(__file__).parent / "inputs" / "animals"
WT, KO = [21.3, 19.8, 22.6, 20.4, 23.1], [24.1, 26.0, 23.2, 25.3, 22.4]
DOSES = [[12.1, 12.4, 11.5], [10.7, 10.5, 12.2], [9.1, 7.9, 9.3]]


def values_of(source, **options):
    return {name: group.values.tolist() for name, group in read_groups(source, **options).stages[""].items()}


def sizes_of(source, **options):
    return {name: group.n for name, group in read_groups(source, **options).stages[""].items()}


def long_table(header, rows):
    return text_file("\n".join(",".join(map(str, row)) for row in [header.split(","), *rows]))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("summary-rows.xlsx", {"WT": WT, "KO": KO}),
        ("summary-rows-other-words.csv", {"WT": WT, "KO": KO}),
        (
            "second-header-row.csv",
            {"Sham": [1.2, 1.4, 1.1], "MCAO": [5.1, 5.8, 4.9, 5.5], "MCAO+drug": [3.3, 3.9, 3.1, 3.6, 3]},
        ),
        ("units-row.csv", {"WT": WT[:3], "KO": KO[:3]}),
        ("first-animal-blank.csv", {"PBS": [0.5, 0.8, 0.6, 0.2], "LPS": [2.4, 3.5, 5.4, 1.7]}),
        ("groups-in-rows.csv", {"WT": WT[:4], "KO": KO[:4]}),
        ("group-named-id.pzfx", {"ID": [7.1, 6.8, 7.7, 7.4], "IM": [5.2, 5.9, 5.5, 6.1], "SC": [4.1, 4.6, 3.9, 4.4]}),
        ("tumour-stage.csv", {"WT": WT[:3], "KO": KO[:3]}),
        ("prism-xy.pzfx", {"WT": [5.1, 5.6, 4.9], "KO": [6.8, 7.1, 6.4]}),
        ("prism-row-number.pzfx", {"WT": WT[1:4], "KO": KO[:4]}),
    ],
)
def test_what_the_cells_show_needs_no_option(name, expected):
    assert values_of(FILES / name) == expected


@pytest.mark.parametrize(
    ("name", "answer", "sizes", "estimate"),
    [
        ("thousands-points.csv", "--decimal comma", [4, 4], 447.5),
        ("merged-header.xlsx", "--layout wide", [4, 8], 5.375),
        ("title-above-doses.tsv", "--header-row 2", [3, 3], np.mean(DOSES[1]) - np.mean(DOSES[0])),
        ("dose-and-score.csv", "--column group=Dose --column value=Score", [4, 4], 1.5),
        ("animal-numbers.tsv", "--ignore Tier", [4, 4], -0.3),
        ("repeated-animal.csv", "--cluster mouse", [3, 3], None),
        ("hidden-sheet.xlsx", "--column group=treatment --column value=volume", [5, 5], 5),
    ],
)
def test_a_question_names_the_option_that_gives_the_right_result(capsys, name, answer, sizes, estimate):
    status, _, question = command(capsys, "compare", FILES / name)
    assert status == 2 and answer in question
    _, out, _ = command(capsys, "compare", FILES / name, *shlex.split(answer), "--format", "json")
    first = json.loads(out)[0]
    assert [first["n_a"], first["n_b"]] == sizes
    assert first["estimate"] == pytest.approx(estimate) if estimate else round(first["p"], 2) == 0.18


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("error-cell.xlsx", {}, "row 6, column 'KO': the cell holds '#DIV/0!'"),
        ("booleans.xlsx", {}, "row 10, column 'value': the cell holds 'False'"),
        ("summary-sheet.xlsx", {}, "several sheets: 'Main study', 'BW summary'"),
        ("prism-other-table.pzfx", {}, "several sheets: 'Day 4 titre', 'Pilot age'"),
        ("cage-typo.xlsx", {"columns": {"group": 4, "value": 6}}, "give cluster='cage'"),
        ("cage-typo.xlsx", {"columns": {"group": 4, "value": 6}, "cluster": "cage"}, "row 5.*'v2', but other.*'V2'"),
    ],
)
def test_a_refusal_names_its_cause(name, options, message):
    with pytest.raises(InputError, match=message):
        holdsup.compare(FILES / name, **options)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (FILES / "summaries.csv", (21.4, 1.4, 8, 23.9, 1.6, 8)),
        (FILES / "prism-mean-sd-n.pzfx", (21.4, 1.4, 8, 24.2, 1.5, 8)),
        (text_file(",WT,KO\nMean,21.4,24.2\nS.E.M.,0.5,0.7\nn,9,4"), (21.4, 1.5, 9, 24.2, 1.4, 4)),
    ],
)
def test_summaries_in_any_shape_give_welchs_test(source, expected):
    p = holdsup.compare(source).columns()["p"][0]
    assert p == pytest.approx(stats.ttest_ind_from_stats(*expected, equal_var=False).pvalue)


def test_what_was_understood_stands_next_to_the_finding():
    finding, understood, groups, *_ = holdsup.compare(FILES / "filtered-rows.xlsx").blocks()
    assert finding.tone == "lead"
    assert all(part in understood.text for part in ("outcome is 'value'", "sheet 'Sheet1'", "hides", "'2..4,8..10'"))
    assert groups.rows[0] == ["WT", "6", "22.83", "2.85", "19.60 to 26.30"]
    visible = {"WT": [20.1, 21.3, 19.6], "KO": [22.1, 23.3, 21.6]}
    assert values_of(FILES / "filtered-rows.xlsx", rows="2..4,8..10") == visible
    assert values_of(FILES / "filtered-rows.xlsx", where={"SEX": "f"}) == visible


def test_every_row_that_was_left_out_is_available_in_full():
    file = long_table("group,value,note", [["ab"[row % 2], row if row < 6 else "", f"n{row}"] for row in range(30)])
    result = holdsup.compare(file)
    left_out = result.table("left-out").columns()
    assert "and 16 more" in result.summary()
    assert left_out["row"] == ["", *range(8, 32)] and left_out["cells"][-1] == "b |  | n29"


@pytest.mark.parametrize(
    "rows",
    [
        [*(["WT", x] for x in WT), ["WT Ø", 21.44], *(["KO", x] for x in KO), ["KO Ø", 24.2]],
        [*(["WT", x] for x in WT), ["", 21.44], ["", 1.4], *(["KO", x] for x in KO), ["", 24.2], ["", 1.47]],
        [*(["WT", x] for x in [*WT, 21.44, 1.405]), *(["KO", x] for x in [*KO, 24.2, 1.475])],
        [*(["WT", x] for x in WT), *(["KO", x] for x in KO), ["合計", 228.2]],
        [*(["" if at else "WT", x] for at, x in enumerate(WT)), *(["" if at else "KO", x] for at, x in enumerate(KO))],
    ],
    ids=["named", "blank", "unmarked", "total", "labelled once"],
)
def test_summaries_and_blanks_in_a_long_table(rows):
    file = long_table("group,value", rows)
    try:
        found = values_of(file)
    except InputError as question:
        found = values_of(file, rows=str(question).split("rows='")[1].split("'")[0])
    assert found == {"WT": WT, "KO": KO}


@pytest.mark.parametrize(
    ("content", "options"),
    [
        ("WT,21.3,19.8,22.6\nKO,24.1,26,23.2", {"layout": "rows"}),
        (",Rep 1,Rep 2,Rep 3,Ø,s\nWT,21.3,19.8,22.6,21.233,1.401\nKO,24.1,26,23.2,24.433,1.429", {}),
        (
            "WT,21.3\nWT,19.8\nWT,22.6\nKO,24.1\nKO,26\nKO,23.2",
            {"header_row": 0, "columns": {"group": 1, "value": "#2"}},
        ),
        (
            ",g\nWT-1,21.3\nWT-2,19.8\nWT-3,22.6\nKO-1,24.1\nKO-2,26\nKO-3,23.2",
            {"columns": {"group": 1, "value": "g"}, "header_row": 1},
        ),
        ("Year,2027\nMice,6\n\nWT,KO\n21.3,24.1\n19.8,26\n22.6,23.2\n\nWeights in grams.", {}),
        ("a,b\n1.5,2.5\n2.5,4.5\n\nWT,KO\n21.3,24.1\n19.8,26\n22.6,23.2", {"rows": "6.."}),
        ("WT,KO,,WT,KO\n21.3,24.1,,1.5,2.5\n19.8,26,,1.1,2.2\n22.6,23.2,,1.2,2.9", {"ignore": "4..5"}),
    ],
)
def test_other_shapes_give_the_same_groups_and_no_others_unasked(content, options):
    assert values_of(text_file(content), **options) == {"WT": WT[:3], "KO": KO[:3]}
    if options:
        with pytest.raises(InputError):
            values_of(text_file(content))


def test_two_header_rows_name_the_groups_together():
    file = text_file("Male,,Female,\nWT,KO,WT,KO\n1.5,2.5,3.5,4.5\n1.1,2.2,3.3,4.4")
    assert list(values_of(file)) == ["Male / WT", "Male / KO", "Female / WT", "Female / KO"]
    assert values_of(file, header_row="1..2") == values_of(file)


@pytest.mark.parametrize("suffix", ["xlsx", "ods"])
def test_a_merged_label_holds_for_its_rows_but_a_merged_value_counts_once(tmp_path, suffix):
    index = pd.MultiIndex.from_tuples([("WT", 1.5, 1), ("WT", 1.5, 2), ("WT", 2.5, 3), ("KO", 4.5, 4), ("KO", 5.5, 5)])
    frame = pd.DataFrame({"weight": WT}, index.set_names(["group", "value", "id"]))
    frame.to_excel(path := tmp_path / f"merged.{suffix}")
    assert values_of(path) == {"WT": [1.5, 2.5], "KO": [4.5, 5.5]}


def test_thousands_are_judged_across_the_groups():
    file = text_file("WT;KO\n870;1.350\n940;1.480\n910;1.290")
    with pytest.raises(InputError, match="ambiguous"):
        values_of(file)
    assert values_of(file, decimal="comma")["KO"] == [1350, 1480, 1290]
    assert values_of(text_file("WT;KO\n2;1.350\n0.875;1.480"))["KO"] == [1.35, 1.48]


def measured_again(labels):
    noise = np.random.default_rng(5).normal(size=(2, 3, 5))
    return [
        [labels(group, unit), "ab"[group], round(10 + noise[group, unit, 0] + 0.2 * noise[group, unit, at], 2)]
        for group in range(2)
        for unit in range(3)
        for at in range(1, 5)
    ]


@pytest.mark.parametrize("header", ["mouse", "Käfig", "笼", "x"])
@pytest.mark.parametrize(
    "labels",
    [
        lambda group, unit: 3 * group + unit + 101,
        lambda group, unit: "ABCDEF"[3 * group + unit],
        lambda _, unit: unit + 1,
    ],
    ids=["numbers", "letters", "numbered anew"],
)
def test_animals_or_cages_that_repeat_are_noticed_under_any_header(header, labels):
    file = long_table(f"{header},group,value", measured_again(labels))
    with pytest.raises(InputError, match=f"cluster='{header}'"):
        sizes_of(file)
    assert sizes_of(file, cluster=header) == {"a": 3, "b": 3}
    assert sizes_of(file, ignore=header) == {"a": 12, "b": 12}


def test_a_growth_curve_is_not_more_animals():
    rows = [[f"m{mouse}", day, "ab"[mouse % 2], 50 + day * (mouse + 3)] for mouse in range(8) for day in (0, 7, 14)]
    with pytest.raises(InputError, match=r"where=\{'day': '14'\}.*cluster='tag'"):
        sizes_of(long_table("tag,day,group,value", rows))
    assert sizes_of(long_table("tag,day,group,value", rows), where={"day": 14.0}) == {"a": 4, "b": 4}
    with pytest.raises(InputError, match="several values of 'day'"):
        sizes_of(long_table("day,group,value", [row[1:] for row in rows]))


@pytest.mark.parametrize(
    ("file", "message", "answer"),
    [
        (
            long_table("group,value,状态", zip("aaaabbbb", [12, 19, 25, 60, 41, 60, 60, 33], "11101001", strict=True)),
            "followed to the event",
            {"ignore": "状态"},
        ),
        (
            long_table("group,value,died", zip("aaaabbbb", [12, 19, 25, 31, 41, 52, 60, 33], "10111011", strict=True)),
            "followed to the event",
            {"ignore": 3},
        ),
        (long_table("group,value", zip("aaaabbbb", "01001110", strict=True)), "0 or 1", {"outcome": "continuous"}),
        (
            long_table(
                "mouse,group,value", zip(["x7", "x9", "y2", "y5"] * 2, "aaaabbbb", WT[:4] + KO[:4], strict=True)
            ),
            "paired analysis",
            {"ignore": "mouse"},
        ),
        (
            long_table("stage,group,value", zip("12121212", "aaaabbbb", WT[:4] + KO[:4], strict=True)),
            "several stages",
            {"columns": {"stage": None}},
        ),
    ],
)
def test_what_a_t_test_cannot_take_raises_a_question(file, message, answer):
    with pytest.raises(InputError, match=message):
        sizes_of(file)
    assert sizes_of(file, **answer) == {"a": 4, "b": 4}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("t,WT,KO\n12,1,\n19,1,\n30,0,\n22,,1\n30,,0\n30,,0", "survival table"),
        ("Mouse,Day 0,Day 7\nm1,1.5,2.5\nm2,1.1,2.2", "look like times"),
        ("Mouse,weight (g),glucose (mM)\nm1,21.5,7.5\nm2,19.1,8.2", "different units"),
        ("Mouse,WT,KO\nm1,1.5,2.5\nm1,1.4,2.6\nm2,1.1,2.2\nm2,1.2,2.1", "several rows"),
        (",Mouse 1,Mouse 2\nWT,#DIV/0!,2.5\nKO,1.1,2.2", "#DIV/0!"),
        (",Rep 1,Rep 2,Rep 3,p\nWT,1.5,2.5,3.1,0.04\nKO,1.1,2.2,3.6,0.2", "ignore=\\['p'\\]"),
        (",a,b,c\nWT,1.5,2.5,3.1\nKO,1.1,2.2,3.6", "two ways"),
    ],
)
def test_columns_that_may_not_be_groups_raise_a_question(content, message):
    with pytest.raises(InputError, match=message):
        values_of(text_file(content))


def test_columns_that_go_together_are_one_animals_values():
    size, noise = np.random.default_rng(3).normal(size=(2, 20))
    file = long_table("girth,volume", zip((10 + size).round(2), (30 + 5 * size + noise).round(2), strict=True))
    with pytest.raises(InputError, match="go together"):
        sizes_of(file)
    assert sizes_of(file, layout="wide") == {"girth": 20, "volume": 20}


def test_the_same_animals_cannot_be_both_stages():
    first = {"WT": WT[:4], "KO": KO[:4]}
    for second in (first, {"WT": WT, "KO": KO}):
        with pytest.raises(InputError, match="would count twice"):
            holdsup.confirm(first, second, control="WT")


def test_the_keys_of_a_mapping_are_names():
    table = holdsup.compare({"0": [1, 2, 3], "10": [4, 6, 8]}).columns()
    assert (table["a"], table["b"], table["estimate"][0]) == (["0"], ["10"], 4)


def test_saving_never_replaces_the_input_or_a_read_only_file(tmp_path):
    (data := tmp_path / "in.csv").write_text(content := "a,b\n1.5,2.5\n1.1,2.9\n")
    (link := tmp_path / "link.csv").symlink_to(data)
    (locked := tmp_path / "locked.csv").write_text("kept")
    locked.chmod(0o444)
    result = holdsup.compare(data)
    for target, message in ((data, "is the input"), (link, "is the input"), (locked, "read-only")):
        for each in (result, result.table("left-out")):
            with pytest.raises(InputError, match=message):
                each.save(target)
    assert (data.read_text(), locked.read_text()) == (content, "kept")
