import json
import re

import numpy as np
import pandas as pd
import pytest
from meta_support import EXPECTED, FOLDER, PAIRS, agree, both_sources, records, table, unshipped_records
from scipy.stats import chi2
from support import command, unshipped

from holdsup import InputError, example, explain, pool

PROJECT, BCG = example("made_up_project"), FOLDER / "bcg.csv"


def formula(terms):
    return [f"log({term[4:]})" if term.startswith("log_") else term for term in terms]


def source_of(record):
    return unshipped(PAIRS) if record["data"] == "pairs" else FOLDER / f"{record['data']}.csv"


def first(result):
    return {name: values[0] for name, values in result.columns().items()}


@both_sources
def test_formulas_and_predictions_agree_with_metafor(source):
    checked = [record for record in records("additive", source) if "first_row" in record]
    assert checked
    for record in checked:
        model = explain(source_of(record), location=formula(record["terms"]), test="wald")
        found = model.to_frame()
        assert [term.replace("[", "").replace("]", "") for term in found.term] == [*record["names"], "tau2"]
        agree(found.estimate, [*record["coef"], record["tau2"]], 1e-7)
        agree(found.se, [*record["se"], record["tau2_se"]], 1e-7)
        new, expected = first(model.predict(pd.read_csv(source_of(record))[:1])), record["first_row"]
        ours = [new[key] for key in ("estimate", "se", "prediction_lower", "prediction_upper")]
        agree(ours, [expected["pred"], expected["se"], *expected["pi"]], 1e-7)


@both_sources
def test_multiplicative_predictions_agree_with_lm(source):
    for record in records("multiplicative", source):
        if record["phi"] > 1:
            model = explain(source_of(record), location=formula(record["terms"]), heterogeneity="multiplicative")
            new = first(model.predict(source_of(record)))
            agree([new["prediction_lower"], new["prediction_upper"]], record["first_row_pi"], 1e-9)
            agree(model.slopes.lower, record["ci_low"], 1e-9)


def test_the_overall_test_and_the_reml_aic_on_the_real_pairs():
    expected, data = unshipped_records(), pd.read_csv(unshipped(PAIRS))
    fit, overall = first(explain(data).table("fit")), expected["pairs_overall"]
    np.testing.assert_allclose(
        [fit["overall"], fit["overall_df"], fit["overall_p"]], [overall[key] for key in ("Q", "df", "p")], rtol=1e-9
    )
    aics, columns = expected["reml_rescaling"]["with_xtx"], table("pairs")
    hundredfold = {"estimate": 100 * columns["yi"], "variance": 1e4 * columns["vi"]} | {
        key: data[key] for key in ("se_o", "citations")
    }
    for key, rows, location in (
        ("se_o", data, "se_o"),
        ("se_o_citations", data, "se_o + citations"),
        ("se_o_citations_in_thousands", data.assign(citations=data.citations / 1000), "se_o + citations"),
        ("outcome_times_100_se_o", hundredfold, "se_o"),
        ("outcome_times_100_se_o_citations", hundredfold, "se_o + citations"),
    ):
        assert explain(rows, location=location).aic == pytest.approx(aics[key], abs=1e-6)


def test_pairs_are_oriented_and_compared():
    data = pd.read_csv(PROJECT)
    signs = np.sign(data.estimate_o).replace(0, 1)
    upright = data.assign(estimate_o=data.estimate_o * signs, estimate_r=data.estimate_r * signs)
    model = explain(data, location="estimate_o")
    pd.testing.assert_frame_equal(model.to_frame(), explain(upright, location="estimate_o").to_frame())
    agree(model.predict(data).columns()["estimate"], model.table("rows").columns()["fitted"], 1e-12)
    standardised = (upright.estimate_o - upright.estimate_r) / np.hypot(data.se_o, data.se_r)
    rows = model.table("rows").columns()
    agree(rows["standardised_difference"], standardised, 1e-12)
    agree(rows["p_q"], chi2.sf(standardised**2, 1), 1e-10)


def test_r_names_correlations_and_group_summaries_are_read():
    n = np.array([20, 35, 50, 28])
    r_o, r_r = np.array([0.5, -0.4, 0.3, 0.6]), np.array([0.1, -0.3, -0.1, 0.5])
    named = {
        "fiso": np.arctanh(r_o),
        "se_fiso": (n - 3) ** -0.5,
        "fisr": np.arctanh(r_r),
        "se_fisr": (2 * n - 3) ** -0.5,
    }
    expected = explain(named, location="se_fiso").slopes.estimate
    agree(explain({"ro": r_o, "no": n, "rr": r_r, "nr": 2 * n}, location="se_o").slopes.estimate, expected, 1e-10)
    means = FOLDER / "synthetic_means.csv"
    assert explain(means, measure="md").slopes.lower[0] == pytest.approx(pool(means, measure="md").lower)


def test_terms_give_the_columns_that_one_would_build_by_hand():
    data = pd.read_csv(PROJECT).rename(columns={"n_authors": "authors (all)"})
    blind, size = (data.blinded == "yes") * 1.0, data["authors (all)"]
    by_hand = data.assign(a=np.log(data.citations), b=blind, c=np.log(data.citations) * blind, d=size**2)
    by_hand = by_hand.assign(e=(data.species == "mouse") * 1, f=(data.species == "pig") * 1)
    model = explain(data, location="~ log(citations) * blinded + I(`authors (all)`^2) + factor(species, rat)")
    agree(model.slopes.estimate, explain(by_hand, location="a + b + c + d + e + f").slopes.estimate, 1e-9)
    assert model.columns()["term"][3:7] == [
        "log(citations):blinded[yes]",
        "`authors (all)`^2",
        "species[mouse]",
        "species[pig]",
    ]
    assert explain(data, location="se_o:blinded").columns()["term"][1:3] == ["se_o:blinded[no]", "se_o:blinded[yes]"]


def test_a_formula_is_never_run(tmp_path):
    target = tmp_path / "written"
    for text in (
        f"open('{target}', 'w')",
        f"log(open('{target}', 'w'))",
        f"I(open('{target}', 'w')^2)",
        "{se_o.sum()}",
    ):
        with pytest.raises(InputError):
            explain(PROJECT, location=text)
    assert not target.exists()


def test_predictions_carry_each_rows_own_heterogeneity():
    model = explain(PROJECT, location="se_o", scale="same_strain", test="hartung-knapp", prediction="test")
    new = model.predict({"se_o": [0.3, 0.3], "se_r": [0.2, None], "same_strain": ["no", "yes"]}).to_frame()
    scale = model.to_frame().query("part == 'scale'").estimate.to_numpy()
    agree(new.tau2, np.exp([scale[0], scale.sum()]), 1e-10)
    critical = (new.upper - new.estimate) / new.se
    agree(new.prediction_upper, new.estimate + critical * np.sqrt(new.se**2 + new.tau2), 1e-10)
    agree(new.observed_upper, new.estimate + critical * np.sqrt(new.se**2 + new.tau2 + [0.13, np.nan]), 1e-10)
    with pytest.raises(InputError, match="row 1, column 'same_strain': the model knows the levels 'no', 'yes'"):
        model.predict({"se_o": [0.3], "same_strain": ["maybe"]})
    with pytest.raises(InputError, match="no column 'same_strain'"):
        model.predict({"se_o": [0.3]})


def test_likelihood_ratio_tests_use_ml_for_the_location_and_reml_for_the_scale():
    def loglik(location="se_o * blinded + species", scale="same_strain", **options):
        return explain(PROJECT, location=location, scale=scale, **options).loglik

    model = explain(PROJECT, location="se_o * blinded + species", scale="same_strain", turning="ignore")
    tests = model.table("tests").to_frame()
    assert list(tests.term) == ["se_o:blinded", "species", "all terms", "same_strain"]
    assert list(tests.df) == [1, 2, 5, 1]
    agree(tests.statistic[1], 2 * (loglik(method="ml") - loglik("se_o * blinded", method="ml")), 1e-8)
    agree(tests.p[3], chi2.sf(2 * (loglik() - loglik(scale=None)), 1), 1e-8)


def test_profile_intervals_near_walds_when_rows_are_many():
    rng = np.random.default_rng(1)
    x = rng.normal(size=1500) + 2
    data = {"estimate": x + rng.normal(size=1500) * np.exp(1 + x / 8), "variance": np.ones(1500), "x": x}
    for kind in ("additive", "multiplicative"):
        model = explain(data, location="x", scale="x", heterogeneity=kind)
        wald, profile = model.to_frame(), model.table("profile").to_frame()
        for end in ("lower", "upper"):
            assert (np.abs(profile[end] - wald[end]) < 0.1 * wald.se).all()


def test_influence_with_refits_agrees_with_metafor():
    refits = explain(BCG, location="ablat").table("refits").columns()
    agree(refits["deleted_se"] ** 2, EXPECTED["loo"]["tau2_refitted"]["variance"], 1e-7)
    weighted = explain(BCG, location="ablat", heterogeneity="multiplicative")
    # Under a common factor the coefficients do not depend on it, so the closed form is exact.
    agree(*(weighted.table(name).columns()["cooks_distance"] for name in ("rows", "refits")), 1e-9)


@pytest.mark.parametrize("kind", ["additive", "multiplicative"])
def test_a_boundary_is_flagged_and_gets_no_interval(kind):
    spread = np.tile([1.5, 0.01], 8) * np.tile([1, 1, -1, -1], 4)
    model = explain({"estimate": spread, "se": [0.3] * 16, "lab": ["a", "b"] * 8}, scale="lab", heterogeneity=kind)
    scale = model.to_frame().query("part == 'scale'")
    assert model.boundary
    assert scale[["se", "lower", "upper", "p"]].isna().all(axis=None)
    assert "at the boundary" in model.notes()[0]
    assert model.heterogeneity[1] == pytest.approx(0 if kind == "additive" else 1)


def test_an_unbounded_likelihood_is_refused():
    data = table("bcg") | {"odd": np.arange(13) == 0}
    with pytest.raises(InputError, match="no maximum"):
        explain(data, location="odd", scale="odd", heterogeneity="multiplicative", method="ml", floor="after")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"location": "se_o + n_authors + twice"}, "twice is redundant: it follows exactly from n_authors"),
        ({"scale": "always"}, "In the scale, always is redundant"),
        ({"location": "citation"}, "Did you mean 'citations'"),
        ({"location": "log(share_senior)"}, r"row \d+, column 'share_senior': log\(share_senior\) must exist"),
        ({"location": "log(species)"}, "row 1, column 'species'"),
        ({"location": "study"}, "72 coefficients; study alone has 71"),
        ({"location": "se_o +"}, "a sign lacks a column"),
        ({"location": "y ~ se_o"}, "only the covariates"),
        ({"location": "se_o - 1"}, "has an intercept"),
        ({"location": "exp(se_o)"}, "unknown function 'exp'"),
        ({"location": "factor(species, cat)"}, "no level 'cat'"),
        ({"location": "a*b*c*d*e"}, "crosses over 4"),
        ({"scale": "se_o", "method": "dl"}, "Choose reml or ml"),
    ],
)
def test_bad_models_are_refused_by_name(options, message):
    data = pd.read_csv(PROJECT)
    with pytest.raises(InputError, match=message):
        explain(data.assign(twice=2 * data.n_authors + 1, always=0.1), **options)


def test_the_command_prints_predicts_and_draws(capsys, tmp_path):
    words = ("explain", PROJECT, "--location", "se_o + blinded", "--scale", "same_strain")
    status, out, _ = command(capsys, *words, "--output", tmp_path / "report.html")
    assert status == 0
    assert re.match(
        r"Over 72 pairs, shrinkage on replication rises by .* se_o, and falls by .* blinded is yes", out, re.S
    )
    assert (tmp_path / "report.html").read_text().count("<figure") >= 6
    status, out, _ = command(capsys, *words, "--predict", PROJECT, "--format", "json")
    assert (status, len(json.loads(out))) == (0, 72)


def test_pairs_are_read_in_every_form_that_assess_reads():
    frame = pd.read_csv(PROJECT)
    expected = explain(frame, location="se_o").to_frame().estimate
    for side in "or":
        margin = 1.959963984540054 * frame.pop(f"se_{side}")
        frame[f"lower_{side}"], frame[f"upper_{side}"] = (frame[f"estimate_{side}"] + sign * margin for sign in (-1, 1))
    np.testing.assert_allclose(explain(frame, location="se_o").to_frame().estimate, expected)
    effects = frame.filter(regex="^(estimate|lower|upper)_")
    ratios = explain(np.exp(effects), location="se_o", measure="ratio")
    np.testing.assert_allclose(ratios.to_frame().estimate, expected)
    effects.loc[2, "lower_r"] = 99
    assert "left out 1: the estimate is not inside" in explain(effects).notes()[0]
