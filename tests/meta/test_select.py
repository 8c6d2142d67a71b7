import csv
import io
import threading

import numpy as np
import pandas as pd
import pytest
from meta_support import PAIRS, agree
from support import command, unshipped

from holdsup import InputError, example, explain, select
from holdsup.engine import Progress, watch
from holdsup.errors import Cancelled
from holdsup.papers import heyard2025

PROJECT = example("made_up_project")
CANDIDATES = "blinded + species + log(citations) + n_authors + share_senior"
BITS = heyard2025.CANDIDATES.split(" + ")


def wide(columns, rows=60):
    rng = np.random.default_rng(0)
    data = {f"x{number}": rng.normal(size=rows) for number in range(columns)}
    return {"estimate": rng.normal(size=rows), "se": rng.uniform(0.3, 1, rows), **data}, list(data)


@pytest.mark.parametrize(("kind", "method"), [("additive", "reml"), ("multiplicative", "ml")])
def test_all_4608_aics_of_the_real_pairs_agree_with_metafor_and_lm(kind, method):
    expected = pd.read_csv(unshipped("reference/meta/all_subsets_pairs.csv"), index_col="terms")
    options = {"always": "se_o", "candidates": BITS, "needs": heyard2025.NEEDS, "heterogeneity": kind, "method": method}
    found = select(unshipped(PAIRS), **options).to_frame()
    keys = ["m" + "".join(str(int(term in model.split(" + "))) for term in BITS) for model in found.location]
    assert sorted(keys) == sorted(expected.index)
    np.testing.assert_allclose(found.aic, expected.loc[keys, f"aic_{kind}_{method}"], rtol=0, atol=1e-6)


def test_the_paper_is_reproduced():
    paper = heyard2025.reproduce(unshipped(PAIRS))
    multiplicative, additive = paper.analyses.values()
    mean = additive.models["unadjusted"].slopes
    assert np.round([mean.estimate[0], mean.lower[0], mean.upper[0]], 2).tolist() == [0.21, 0.16, 0.26]
    assert [round(model.heterogeneity, 3) for model in additive.models.values()] == [0.021, 0.017, 0.012]
    assert [round(model.heterogeneity, 3) for model in multiplicative.models.values()] == [2.004, 1.682, 1.212]
    assert [round(one.models["se_o"].slopes.estimate[1], 2) for one in (multiplicative, additive)] == [1.6, 1.11]
    assert (additive.with_scale.location, additive.with_scale.scale) == ("se_o + n_authors_o + share_male_o", "se_o")
    assert multiplicative.with_scale.location == multiplicative.by_aic.location.replace(" + pages", "")
    assert multiplicative.with_scale.scale == "log(citations) + same_language"
    assert (multiplicative.with_scale.count, additive.with_scale.count) == (18_432, 18)


def test_the_papers_report_is_built_from_any_table_with_its_columns():
    data, rng = pd.read_csv(PROJECT), np.random.default_rng(0)
    for column in (term.removeprefix("log(").removesuffix(")") for term in BITS):
        data[column] = rng.uniform(1, 9, len(data))
    paper = heyard2025.reproduce(data)
    assert list(paper.table_makers())[1:] == ["table-1", "table-2", "table-3", "table-4", "table-bic"]
    assert list(paper.plots()) == [f"figure-{name}" for name in (1, 2, 3, "bic", "band", "qq")]
    assert paper.render("html").count(b"<figure") >= 6
    with pytest.raises(InputError, match="Give them with `data`"):
        heyard2025.reproduce()


@pytest.mark.parametrize("kind", ["additive", "multiplicative"])
@pytest.mark.parametrize("method", ["ml", "reml"])
def test_each_score_is_that_of_explain(kind, method):
    options = {"heterogeneity": kind, "method": method}
    found = select(
        PROJECT, always="se_o", candidates="blinded + species", scale_candidates="same_strain + se_o", **options
    )
    assert found.count == 16
    for model in found.to_frame().itertuples():
        alone = explain(PROJECT, location=model.location, scale=model.scale, **options).fit.criteria
        assert [model.aic, model.aicc, model.bic] == pytest.approx(list(alone.values()), abs=1e-7)


@pytest.mark.parametrize("kind", ["additive", "multiplicative"])
@pytest.mark.parametrize("factor", [0.1, 10, 1e6])
def test_the_default_ranking_does_not_depend_on_the_outcomes_units(kind, factor):
    data = pd.read_csv(PROJECT)
    scaled = data.assign(**{name: data[name] * factor for name in ("estimate_o", "se_o", "estimate_r", "se_r")})
    options = {"always": "se_o", "candidates": CANDIDATES, "scale_candidates": "same_strain", "heterogeneity": kind}
    plain, other = (select(rows, **options).to_frame() for rows in (data, scaled))
    assert list(plain.location + plain.scale) == list(other.location + other.scale)
    np.testing.assert_allclose(other.delta, plain.delta, atol=1e-6)


def test_weights_importance_and_sizes_follow_from_the_table():
    found = select(PROJECT, always="se_o", candidates=CANDIDATES, needs={"share_senior": "n_authors"}, criterion="bic")
    models = found.to_frame()
    assert len(models) == 24
    assert models.bic.is_monotonic_increasing
    agree(models.weight, np.exp(-models.bic / 2) / np.exp(-models.bic / 2).sum(), 1e-10)
    for term in found.table("importance").to_frame().itertuples():
        agree(term.importance, models.weight[models.location.str.contains(term.term, regex=False)].sum(), 1e-10)
    agree(found.by_size["bic"], models.groupby(models.location.str.count(r"\+")).bic.min(), 1e-12)
    assert found.best.inference.method == "reml"
    assert "too narrow" in found.summary()
    assert list(
        select(PROJECT, always="se_o", candidates=CANDIDATES, criterion="bic", keep=1).columns()["location"]
    ) == [found.location]


def test_an_interaction_needs_its_parts():
    found = select(PROJECT, candidates="se_o * blinded").columns()["location"]
    assert set(found) == {"", "se_o", "blinded", "se_o + blinded", "se_o + blinded + se_o:blinded"}


def test_leave_one_out_scores_the_deleted_residuals():
    for model in select(PROJECT, candidates="se_o + species", criterion="loo").to_frame().itertuples():
        rows = explain(PROJECT, location=model.location, method="ml").table("rows").to_frame()
        deviance = np.log(2 * np.pi * rows.deleted_se**2) + (rows.deleted_residual / rows.deleted_se) ** 2
        assert model.loo == pytest.approx(deviance.sum(), abs=1e-6)


def test_incomplete_rows_are_dropped_once_for_all_models():
    data = pd.read_csv(PROJECT)
    data.loc[:2, "citations"], data.loc[5, "species"] = np.nan, None
    found = select(data, candidates="log(citations) + species")
    assert "left out 4: no citations (rows 1, 2, 3); no species (row 6)." in " ".join(found.notes())
    empty = found.to_frame().query("location == ''").aic.item()
    assert empty == pytest.approx(explain(data.dropna(), method="ml").aic)


def test_nearly_collinear_candidates_are_fitted_one_by_one():
    data, _ = wide(3)
    data["x2"] = data["x0"] + 1e-6 * data["x2"]
    found = select(data, candidates="x0 + x1 + x2")
    assert found.search.sweep is None
    for model in found.to_frame().itertuples():
        assert model.aic == pytest.approx(explain(data, location=model.location, method="ml").aic, abs=1e-7)


def test_progress_is_reported_a_search_can_be_stopped_and_workers_do_not_matter():
    data, names = wide(13)
    with watch(Progress()) as watcher:
        found = select(data, candidates=names, workers=1)
    assert watcher.done == watcher.total == 8192
    np.testing.assert_array_equal(found.scores, select(data, candidates=names, workers=3).scores)
    stop = threading.Event()
    with watch(Progress(lambda now: now.done and stop.set(), stop)) as watcher, pytest.raises(Cancelled):
        select(data, candidates=names)
    assert watcher.done < watcher.total


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"candidates": wide(30)[1]}, "1,073,741,824 models, past the limit of 4,194,304"),
        ({"candidates": wide(10)[1], "scale_candidates": wide(10)[1]}, "1,048,576 models, but with 60 rows"),
        ({"candidates": "x0 + x1", "max_models": 3}, "4 models, past the limit of 3"),
        ({"always": "x0"}, "nothing to choose"),
        ({"candidates": "x0", "needs": {"x0": "x1"}}, "x0 needs x1, which is not among its terms"),
        ({"candidates": "x0", "needs": {"x9": "x0"}}, "not in the search"),
        ({"always": "x0", "candidates": "x1", "needs": {"x0": "x1"}}, "Add it to `always`"),
        ({"candidates": "x0 + rare", "criterion": "loo"}, "Leaving out row 1 "),
        ({"candidates": "x0", "method": "dl"}, "method cannot be 'dl'"),
    ],
)
def test_impossible_searches_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        select(wide(30)[0] | {"rare": np.arange(60) == 0}, **options)


def test_the_command_lists_models_and_draws(capsys, tmp_path):
    words = ("--always", "se_o", "--candidates", CANDIDATES, "--needs", "share_senior=n_authors", "--format", "csv")
    status, out, err = command(capsys, "select", PROJECT, *words, "--output", tmp_path / "report.html")
    models = list(csv.DictReader(io.StringIO(out)))
    assert (status, len(models), list(models[0])[:4]) == (0, 24, ["rank", "location", "scale", "aic"])
    assert "too narrow" in err
    assert (tmp_path / "report.html").read_text().count("<figure") >= 2
