import csv
import io
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REFERENCE, command, unshipped

import holdsup
from holdsup import InputError, assess
from holdsup.files import Upload
from holdsup.replication.assess import project

PAIRS = holdsup.example("made_up_pairs")
HEADER = "study,estimate_o,se_o,estimate_r,se_r\n"


def text(content):
    return Upload("pairs.csv", content.encode())


def one(original, replication, **options):
    return assess(original=original, replication=replication, **options).to_frame().iloc[0]


def words(result):
    return " ".join(result.summary().split())


@pytest.mark.parametrize(
    ("file", "columns"),
    [
        ("combination", {name: name for name in ("p_two_trials", "p_meta", "p_edgington", "p_edgington_weighted")}),
        ("sceptical_p", {f"p_sceptical_{name}": f"p_{name}" for name in ("nominal", "golden", "controlled")}),
        ("bayes_factors", {"bf_sceptical": "bf_sceptical"}),
        ("compatibility", {"p_q": "p_q"}),
    ],
)
def test_the_command_gives_the_reference_values(file, columns, capsys):
    path = REFERENCE / "replication" / f"{file}.csv"
    status, out, _ = command(capsys, "assess", path, "--format", "csv")
    ours, theirs = pd.read_csv(io.StringIO(out)), pd.read_csv(path)
    assert status == 0
    np.testing.assert_allclose(ours[list(columns)], theirs[list(columns.values())], rtol=1e-8, atol=1e-300)


def test_the_replication_projects_run_as_they_are():
    path = unshipped("data/rprojects.csv")
    ours, theirs = assess(path).to_frame(), pd.read_csv(path)
    np.testing.assert_allclose(ours.p_two_trials, theirs[["po1", "pr1"]].max(axis=1), rtol=1e-6)
    from_correlations = assess(theirs[["ro", "no", "rr", "nr"]]).to_frame()
    np.testing.assert_allclose(from_correlations.estimate_r, theirs.fisr, atol=1e-8)
    assert assess(path, by="project").table("rates").to_frame().group.nunique() == 5


def test_every_form_of_input_gives_the_same_answer():
    z, se_o, se_r = 1.959963984540054, 0.2, 0.1
    expected = one((0.6, se_o), (0.3, se_r)).p_sceptical_controlled
    both = {"estimate_o": [0.6], "estimate_r": [0.3]}
    ends = {"lower_o": [0.6 - z * se_o], "upper_o": [0.6 + z * se_o]}
    ratios = {name: np.exp(value) for name, value in (both | ends).items()}
    results = [
        assess(pl.DataFrame(both | {"se_o": [se_o], "se_r": [se_r]})),
        assess(both | {"variance_o": [se_o**2], "variance_r": [se_r**2]}),
        assess(both | ends | {"se_r": [se_r]}),
        assess(ratios | {"se_r": [se_r]}, measure="ratio"),
        assess({"r_o": [np.tanh(0.6)], "n_o": [28], "r_r": [np.tanh(0.3)], "n_r": [103]}),
        assess(both | {"a": [se_o], "b": [se_r]}, columns={"se_o": "a", "se_r": "b"}),
        assess(original=(0.6, 0.6 - se_o, 0.6 + se_o), replication=(0.3, se_r), confidence=0.6826894921370859),
        assess(text("My pairs\n\nestimate_o;se_o;estimate_r;se_r\n0,6;0,2;0,3;0,1\n")),
    ]
    assert [result.to_frame().p_sceptical_controlled[0] for result in results] == pytest.approx([expected] * 8)


def test_a_lone_typographic_minus_is_read_as_utf_8():
    rows = PAIRS.read_text(encoding="utf-8").splitlines(keepends=True)[:7]
    assert assess(text("".join(rows).replace("-0.74", "−0.74", 1))).to_frame().estimate_o[0] == -0.74


def test_an_interval_stands_in_for_a_blank_standard_error():
    rows = "estimate_o,se_o,lower_o,upper_o,estimate_r,se_r\n0.6,0.2,,,0.3,0.1\n0.6,,0.208,0.992,0.3,0.1\n"
    assert assess(text(rows)).to_frame().se_o.tolist() == pytest.approx([0.2, 0.2], rel=1e-4)


def test_odds_ratios_are_not_silently_read_as_differences():
    with pytest.raises(InputError, match="measure='ratio'"):
        one((1.05, 0.8, 1.38), (1.02, 0.85, 1.22))
    assert one((1.05, 0.8, 1.38), (1.02, 0.85, 1.22), measure="ratio").rules_met == 0


def test_a_bad_row_gets_a_reason_and_stops_no_other():
    rows = "a,0.6,0.2,0.3,0.1\nb,0.6,0,0.3,0.1\nc,0.6,0.2,,0.1\nd,not reported,0.2,0.3,0.1\ne,1e200,0.2,0.3,0.1\n"
    result = assess(text(HEADER + rows))
    frame = result.to_frame()
    assert frame.p_sceptical_controlled[0] == one((0.6, 0.2), (0.3, 0.1)).p_sceptical_controlled
    assert frame.filter(regex="^(p|bf|success)_").iloc[1:].isna().all(axis=None)
    assert frame.reason.tolist()[:4] == [
        "",
        "se_o is not above 0",
        "no estimate_r",
        "estimate_o is 'not reported', not a number",
    ]
    assert frame[frame.success_controlled].study.tolist() == ["a"]
    assert "left out 4" in result.notes()[0]
    assert [row["success_controlled"] for row in json.loads(result.render("json"))[:2]] == [True, None]
    assert result.table("rates").to_frame().pairs.eq(1).all()


@given(st.floats(0.01, 30), st.floats(0.01, 30), st.floats(0.01, 100), st.sampled_from([1, -1]))
def test_an_opposite_sign_is_never_a_success(z_o, z_r, se_r, sign):
    columns = assess(original=(sign * z_o, 1), replication=(-sign * z_r * se_r, se_r)).columns()
    assert not any(values[0] for name, values in columns.items() if name.startswith("success_"))


def test_the_published_rules_can_pass_an_opposite_sign_with_the_same_values():
    default, published = (one((2, 1), (-1, 0.1), require_same_sign=same) for same in (True, False))
    assert published.success_replication_bf and not default.success_replication_bf
    assert published.bf_replication == default.bf_replication < 1 / 3


def test_two_harmful_results_fail_when_the_direction_is_fixed():
    assert one((0.6, 0.1), (0.6, 0.1)).rules_met == 9
    assert not one((0.6, 0.1), (0.6, 0.1), benefit="lower").filter(like="success_").any()


@pytest.mark.parametrize(
    ("original", "replication", "phrase"),
    [
        ((1, 0.15), (0.1, 0.2), "meta-analysis is carried by the original"),
        ((0.2, 0.3), (0.5, 0.1), "meta-analysis is carried by the replication"),
        ((2.1, 0.5), (0.5, 0.22), "Bayes factor punishes shrinkage"),
        ((2, 1), (2, 1), "too narrowly"),
        ((1, 0.3), (-0.2, 0.3), "opposite sign"),
    ],
)
def test_the_text_explains_a_disagreement(original, replication, phrase):
    assert phrase in words(assess(original=original, replication=replication))


def test_a_pair_has_an_explanation_exactly_when_the_rules_disagree():
    rng = np.random.default_rng(3)
    se_r = np.exp(rng.normal(0, 1.5, 20_000))
    pairs = {"estimate_o": rng.normal(2, 1.5, 20_000), "se_o": np.ones(20_000), "se_r": se_r}
    frame = assess(pd.DataFrame(pairs | {"estimate_r": rng.normal(2, 2, 20_000) * se_r})).to_frame()
    assert (frame.disagreement.ne("") == frame.rules_met.between(1, 8)).all()


def test_rates_by_group_count_the_pairs():
    result = assess(PAIRS, by="field")
    pairs, rates = result.to_frame(), result.table("rates").to_frame().set_index(["group", "rule"])
    for field, rows in pairs.groupby("field"):
        assert rates.rate[field, "golden"] == rows.success_golden.mean()
        assert rates.split[field, "golden"] == rows.rules_met.between(1, 8).sum()
        assert rates.shrinkage[field, "golden"] == pytest.approx(1 - (rows.estimate_r / rows.estimate_o).median())
    assert words(result).startswith(f"Of 24 pairs, {pairs.success_controlled.sum()} ")


@pytest.mark.parametrize("count", [1, 5, 6, 17, 143, 5000])
def test_intervals_agree_with_scipy(count):
    from scipy.stats import binomtest, quantile_test

    wilson = binomtest(count // 3, count).proportion_ci(method="wilson")
    assert project.rate(count // 3, count)[1:] == pytest.approx(wilson)
    values = np.random.default_rng(count).normal(size=count)
    assert project.median(values)[1:] == pytest.approx(tuple(quantile_test(values).confidence_interval()), nan_ok=True)


def test_negative_numbers_are_values_on_the_command_line(capsys):
    _, out, _ = command(capsys, "assess", "--original", -2.1, 0.5, "--replication", -0.5, 0.2, "--format", "csv")
    assert float(next(csv.DictReader(io.StringIO(out)))["estimate_r"]) == -0.5


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Give either a table"),
        ("--original 1 0 --replication 1 1", "original cannot be used: the standard error is not above 0"),
        ("--original 1 --replication 1 1", "original must be an estimate and its standard error"),
        ("--original 1 1 --replication nan 1", "replication must be"),
        ("--original 1 2 3 --replication 1 1", "not inside the interval"),
        ("--original 1 1 --replication 1 1 --level 0.95", "level must be"),
        (f"{PAIRS} --by feild", "Did you mean 'field'"),
        (f"{holdsup.example('plantgrowth')}", "has no column"),
    ],
)
def test_bad_input_is_named(line, message, capsys):
    status, out, err = command(capsys, "assess", *line.split())
    assert (status, out) == (2, "")
    assert message in err


def test_labels_stay_text_in_reports_and_plots():
    result = assess(text(HEADER + "<b>$x^$</b>,0.6,0.2,0.3,0.1\n=1+1,0.5,0.2,0.1,0.1\n"))
    page = result.render("html").decode()
    assert "<b>$x" not in page and "&lt;b&gt;" in page
    assert "'=1+1" in result.render("csv").decode()
    assert b"<svg" in result.render("svg", plot="rules")
