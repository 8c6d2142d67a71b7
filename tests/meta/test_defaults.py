"""Weights, turning, prediction intervals and the search's p-value, against simulation and dense formulas."""

import numpy as np
import pandas as pd
import pytest
from error_rates_meta import groups, null_table, pairs
from meta_support import FOLDER
from scipy import stats
from support import ROOT, command

from holdsup import example, explain, pool, select
from holdsup.report.wording import p_is
from holdsup.stats.meta import effects, weighting
from holdsup.stats.meta.inference import welch_test
from holdsup.stats.meta.prediction import averaged_margin
from holdsup.stats.meta.turning import expected_turning

UNBIASED = ROOT / "tests" / "meta" / "unbiased-g-pairs.csv"  # made up
PROJECT = example("made_up_project")


def lead(result):
    return result.blocks()[0].text


@pytest.mark.parametrize(
    ("measure", "truth", "n"), [("smd", 1.5, 3), ("smd", 1.0, 8), ("odds-ratio", -1.0, 3), ("risk-ratio", -0.5, 8)]
)
def test_small_studies_are_pooled_without_the_bias_of_their_own_variances(measure, truth, n):
    table = groups(np.random.default_rng(1), measure, np.full(20_000, truth), (n, n))
    fitted, own = (pool(table, measure=measure, weights=weights) for weights in ("fitted", "own"))
    assert abs(fitted.estimate - truth) < 3 * fitted.se
    assert abs(own.estimate - truth) > 8 * own.se


@pytest.mark.parametrize("options", [{}, {"cluster": "lab"}, {"cluster": "lab", "shared_controls": "covariance"}])
def test_subgroups_and_shared_controls_are_unbiased_too(options):
    kind = np.arange(3_000) // 1_500
    table = groups(np.random.default_rng(2), "smd", 0.5 + kind, (6, 10), shared=3)
    pooled = pool(table | {"kind": kind, "lab": table["control_id"] // 30}, by="kind", **options)
    for subgroup, truth in zip(pooled.subgroups.values(), (0.5, 1.5), strict=True):
        assert abs(subgroup.estimate - truth) < 3 * subgroup.se


def test_divided_controls_hide_no_heterogeneity():
    rng = np.random.default_rng(8)
    table = groups(rng, "smd", 1 + 0.4 * rng.normal(size=6_000), (8, 12), shared=3)
    assert pool(table).tau2 == pytest.approx(0.16, rel=0.15)
    assert pool(table, weights="own").tau2 < 0.05
    assert pool(table).se > 1.15 * pool(table, shared_controls="ignore").se


def test_welchs_test_of_subgroups_agrees_with_r():
    samples = [[1, 2, 4], [3, 9, 1, 6], [8, 20, 4, 11, 7]]
    found = welch_test(*np.array([(np.mean(one), stats.sem(one) ** 2, len(one) - 1) for one in samples]).T)
    assert (found.statistic, found.p) == pytest.approx((3.520159958397, 0.101102113606), rel=1e-10)  # oneway.test


def test_the_variance_of_g_is_that_of_a_noncentral_t():
    sizes = weighting.GroupSizes(np.array([4.0]), np.array([7.0]), np.ones(1))
    one = effects.hedges_g(effects.Group(1.0, 1.0, sizes.treated), effects.Group(0.0, 1.0, sizes.control)).estimate
    expected = stats.nct.var(9, 1.3 / sizes.se) * (one * sizes.se) ** 2
    assert weighting.hedges_g_at(one, 1.3, sizes).variance == pytest.approx(expected, rel=1e-10)


def test_counts_that_agree_give_mantel_and_haenszels_risk_ratio():
    a, n_t, c, n_c = np.array([[2, 3, 1, 4, 0], [8, 10, 6, 12, 5], [5, 6, 3, 7, 2], [8, 10, 6, 12, 5]])
    pooled = pool({"events_t": a, "n_t": n_t, "events_c": c, "n_c": n_c}, measure="risk-ratio")
    assert np.exp(pooled.estimate) == pytest.approx((a * n_c / (n_t + n_c)).sum() / (c * n_t / (n_t + n_c)).sum())


@pytest.mark.parametrize("measure", ["odds-ratio", "risk-ratio"])
@pytest.mark.parametrize(("treated", "control"), [([0, 0, 0], [5, 6, 4]), ([0, 0, 0], [0, 0, 0]), ([6] * 3, [6] * 3)])
def test_a_group_without_any_events_gives_a_finite_result(measure, treated, control):
    pooled = pool({"events_t": treated, "n_t": [6] * 3, "events_c": control, "n_c": [6] * 3}, measure=measure)
    own = pooled.table("effects").columns()["estimate"]
    assert np.isfinite([pooled.lower, pooled.upper]).all()
    assert pooled.lower < own.mean() < pooled.upper
    assert own.min() - 1e-6 <= pooled.estimate <= own.max() + 1e-6


def test_large_trials_keep_their_own_variances():
    default, own = (pool(FOLDER / "bcg.csv", measure="risk-ratio", weights=weights) for weights in ("fitted", "own"))
    assert (default.estimate, default.se) == (own.estimate, own.se)


def test_ready_made_g_is_recognised_by_its_variances_and_nothing_else_is():
    table = groups(np.random.default_rng(3), "smd", np.ones(40), (4, 12))
    computed = pool(table)
    ready = {key: computed.table("effects").columns()[key] for key in ("estimate", "se")}
    sizes = {key: table[key] for key in ("n_t", "n_c")}
    assert pool(ready | sizes).estimate == pytest.approx(computed.estimate)
    assert "'n_t'" not in pool(ready | sizes).summary(), "the sizes were used, so they are not listed as left out"
    assert pool(pd.DataFrame(ready | sizes).round(2)).estimate == pytest.approx(computed.estimate, abs=0.005)
    assert pool(ready, measure="smd").estimate == pytest.approx(computed.estimate, abs=0.01)
    own = pool(table, weights="own").estimate
    assert pool(ready).estimate == pool(ready | sizes, measure="difference").estimate == pytest.approx(own)
    differences = pool(table, measure="md").table("effects").columns()
    for other in ({key: differences[key] for key in ready} | sizes, {"estimate": [2, 4, 0], "se": [1, 1, 1]}):
        assert pool(other).overall.studies.measure is None


@pytest.mark.parametrize("options", [("--measure", "smd"), ()])
def test_unbiased_pairs_of_g_have_no_slope_on_their_standard_error(capsys, options):
    status, out, _ = command(capsys, "explain", UNBIASED, "--location", "se_o", *options)
    assert status == 0
    assert out.startswith("Over 97 pairs, shrinkage on replication does not clearly depend on se_o")


def test_the_own_standard_error_of_g_is_still_there_on_request():
    assert explain(UNBIASED, location="se_o", weights="own", turning="ignore").slopes.p[1] == pytest.approx(78e-5, 0.01)
    model = explain(UNBIASED, location="se_o")
    assert model.observations.covariates["se_o"] == pytest.approx(np.sqrt(2 / pd.read_csv(UNBIASED).n_o))
    assert model.predict(UNBIASED).columns()["estimate"] == pytest.approx(model.table("rows").columns()["fitted"])


def test_a_funnel_of_g_has_the_standard_error_of_the_sizes():
    table = groups(np.random.default_rng(4), "smd", np.ones(12), (4, 12))
    heights = pool(table).plot("funnel").collections[-1].get_offsets()[:, 1]
    np.testing.assert_allclose(heights, np.sort(np.sqrt(1 / table["n_t"] + 1 / table["n_c"])))


def test_what_turning_gives_is_the_mean_turned_difference_of_equal_effects():
    original, replication = 0.2 + np.random.default_rng(5).normal(size=(2, 400_000)) * [[0.5], [0.3]]
    left = np.sign(original) * (original - replication) - expected_turning(original, 0.25, replication, 0.09, 0)
    assert abs(left.mean()) < 3 * stats.sem(left)


def test_shrinkage_is_claimed_only_beyond_turning():
    rng = np.random.default_rng(6)
    null, selected = pairs(rng, 40, 0.1, 0), pairs(rng, 40, 0.1, 0, selected=True)
    assert "effects shrink" in lead(explain(null, turning="ignore"))
    assert "effects do not clearly shrink" in lead(explain(null))
    assert "effects shrink" in lead(explain(selected))
    allowed, ignored = (explain(null, turning=turning).to_frame() for turning in ("allow", "ignore"))
    pd.testing.assert_frame_equal(allowed.drop(columns=["p", "turning"]), ignored.drop(columns="p"))


@pytest.mark.parametrize("df", [2, 9])
def test_without_sampling_error_the_prediction_interval_is_students(df):
    margin = averaged_margin(np.array([0.2]), 2.0, 1e-12, df, 0.95)
    assert margin == pytest.approx(stats.t.isf(0.025, df) * 2.2**0.5, rel=1e-4)


def test_the_earlier_prediction_interval_is_still_there():
    pooled = pool(FOLDER / "bcg.csv", prediction="test")
    margin = stats.t.isf(0.025, 12) * np.sqrt(pooled.se**2 + pooled.tau2)
    assert pooled.overall.prediction() == pytest.approx((pooled.estimate - margin, pooled.estimate + margin))


def test_the_allowance_for_scale_terms_agrees_with_dense_matrices():
    data = pd.read_csv(FOLDER / "bangertdrowns2004.csv")
    model = explain(data, location="ni100 + college", scale="ni100")
    x, z = (np.column_stack([np.ones(48), data[names]]) for names in (["ni100", "college"], ["ni100"]))
    w = 1 / model.fit.total
    c = np.linalg.inv(x.T * w @ x)
    projection = np.diag(w) - (x.T * w).T @ c @ (x.T * w)
    inverse = np.linalg.inv((z.T / w) @ projection**2 @ (z.T / w).T / 2)
    p = [x.T * w * column @ x for column in z.T]
    lost = sum(inverse[a, b] * (x.T * w * z[:, a] * z[:, b] @ x - p[a] @ c @ p[b]) for a in (0, 1) for b in (0, 1))
    se = np.sqrt(np.diag(c + 2 * c @ lost @ c) * max(1, model.fit.solution.q / 45))
    slopes = np.array([np.diag(c @ part @ c) for part in p])
    df = np.minimum(2 * np.diag(c) ** 2 / np.diag(slopes.T @ inverse @ slopes), 45)
    np.testing.assert_allclose(model.slopes.upper - model.slopes.estimate, stats.t.isf(0.025, df) * se, rtol=1e-8)


def test_a_search_leads_with_one_p_value_that_allows_for_its_candidates():
    table = null_table(np.random.default_rng(7), 60, 1, 12)
    table["estimate"] += 0.4 * table["x1"]
    alone, among = (select(table, candidates=names) for names in ("x1", [f"x{index}" for index in range(12)]))
    plain = explain(table, location="x1").slopes.p[1]
    assert alone.p == pytest.approx(plain, abs=0.006)
    assert 3 * alone.p < among.p
    assert among.p == select(table, candidates=[f"x{index}" for index in range(12)], criterion="bic").p
    assert f"{p_is(among.p)} for the whole search" in lead(among).split(". ")[0]
    assert among.table("search").columns() == {"models": [4_096], "p": [among.p]}


def test_a_search_finds_a_term_of_the_scale():
    assert select(PROJECT, always="se_o + blinded", scale_candidates="same_strain + species").p < 0.05


def test_what_could_reverse_a_finding_stands_beside_it():
    fragile = {"estimate": [0.5, 0.45, 0.6, 0.4], "se": [0.1, 0.3, 0.3, 0.3], "study": ["Ames", "b", "c", "d"]}
    assert "Without Ames" in lead(pool(fragile))
    assert "could still go either way" in lead(pool(FOLDER / "bcg.csv"))
    assert "add cluster='study'" in lead(pool(example("besson2016_exploration"))).replace("`", "")
    assert "predicts some even by chance" in lead(explain(PROJECT, location="estimate_o"))
    assert "the p-values are too small" in lead(explain(fragile | {"paper": list("aabb")}))
    assert "too small" not in lead(explain(fragile | {"paper": list("abcd")}))
    se = np.linspace(0.1, 0.6, 12)
    assert "may be an overestimate" in lead(pool(estimate=0.2 + 3 * se, se=se))
    x, y = np.r_[np.linspace(0, 1, 9), 6], np.r_[np.tile([0.1, -0.1, 0], 3), 3]
    assert "Without row 10 it is no longer clear" in lead(explain({"yi": y, "sei": [0.2] * 10, "x": x}, location="x"))
