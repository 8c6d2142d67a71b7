"""Factors, clusters, dropout, classical sizes and whole applications."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import command

import holdsup
from holdsup.files import Upload
from holdsup.stats.experiments.classical import Classical

TWO_BY_TWO = {"genotype": ["wt", "ko"], "drug": ["no", "yes"]}
THREE_FACTORS = {"dose": ["0", "1", "10"], "sex": ["f", "m"], "age": ["young", "old"]}


def standard(effect=0, **options):
    table = holdsup.plan(effect=effect, **{"reps": 40_000} | options).to_frame().set_index(["effect", "design"])
    return table.loc[effect, "standard"]


def close(row, figure, expected):
    return row[figure] == pytest.approx(expected, abs=4 * row[f"{figure}_mcse"])


def test_simulated_power_is_the_noncentral_t():
    row = standard(1.4, groups=2, n=9, test="pooled")
    assert close(row, "power", stats.nct.sf(stats.t.isf(0.025, 16), 16, 1.4 * 4.5**0.5))
    assert (row.n_for_power, round(row.classical_power, 3)) == (10, 0.796)


@pytest.mark.parametrize(("comparison", "variance"), [({"main": "drug"}, 1 / 6), ("interactions", 4 / 6)])
def test_simulated_power_of_a_factorial_effect_is_the_noncentral_f(comparison, variance):
    row = standard(1.2, factors=TWO_BY_TWO, comparisons=comparison, n=6, test="pooled")
    exact = stats.ncf.sf(stats.f.isf(0.05, 1, 20), 1, 20, 1.2**2 / variance)
    assert close(row, "rejection_rate", exact)
    assert row.classical_power == pytest.approx(exact)


@pytest.mark.parametrize("comparisons", ["main-effects", "interactions", "simple-effects"])
def test_type_one_error_holds_for_contrasts(comparisons):
    options = {"factors": THREE_FACTORS, "comparisons": comparisons, "n": 6, "reps": 40_000}
    row = standard(test="pooled", adjust=["tukey", "holm"], **options)
    assert close(row, "rejection_rate_tukey", 0.05)
    assert 0.03 < row.rejection_rate_holm <= row.rejection_rate_tukey
    welch = holdsup.plan(**options).to_frame()
    assert (welch.null_rate <= 0.05 + 3 * welch.null_rate_mcse).all()


@pytest.mark.parametrize(
    ("comparisons", "count", "last"),
    [
        ("main-effects", 5, "age (old − young)"),
        ({"main": "dose", "against": "0"}, 2, "dose (10 − 0)"),
        ({"main": "sex", "within": {"age": "old"}}, 1, "sex (m − f) within old"),
        ({"simple": "sex"}, 6, "sex (m − f) within 10 / old"),
        ({"interaction": ["dose", "sex", "age"]}, 3, "dose (10 − 1) × sex (m − f) × age (old − young)"),
        (["all", ["0 / f / young", "1 / f / old"]], 66, "10 / m / old − 10 / m / young"),
    ],
)
def test_families_hold_the_contrasts_that_they_name(comparisons, count, last):
    plan = holdsup.plan(factors=THREE_FACTORS, comparisons=comparisons, n=4, effect=2, reps=100, max_reps=100)
    experiment = plan.evaluation.experiment
    assert (len(experiment.comparisons), experiment.comparisons[-1]) == (count, last)
    assert plan.evaluation.effects[0].trial.scoring.truths[-1] == pytest.approx(2)


@pytest.mark.parametrize(
    ("comparisons", "shifted"),
    [
        ("interactions", ("ko / yes",)),
        ({"main": "drug"}, ("wt / yes", "ko / yes")),
        ([["ko / no", "wt / no"]], ("wt / no",)),
    ],
)
def test_an_effect_lies_where_one_would_expect(comparisons, shifted):
    plan = holdsup.plan(factors=TWO_BY_TWO, comparisons=comparisons, n=4, effect=2, reps=100, max_reps=100)
    assert plan.evaluation.experiment.effects[0].shifted == shifted


def test_an_effect_in_a_level_is_a_pure_main_effect(capsys):
    options = {"comparisons": ["main-effects", "interactions"], "effect_in": "genotype=ko", "effect": 1, "n": 5}
    plan = holdsup.plan(factors=TWO_BY_TWO, **options)
    assert plan.evaluation.effects[0].trial.scoring.truths.tolist() == [1, 0, 0]
    words = "--factor genotype=wt,ko --factor drug=no,yes --main genotype --main drug --interaction genotype drug"
    _, out, _ = command(
        capsys, "plan", *words.split(), "--effect-in", "genotype=ko", "--effect", 1, "--n", 5, "--format", "csv"
    )
    assert out.encode() == plan.render("csv")


def test_one_prespecified_contrast_is_always_green():
    weights = {"G1": -1, "G2": 0.33, "G3": 0.33, "G4": 0.33}
    result = holdsup.plan(groups=4, n=4, location=100, distribution="normal", comparisons={"weights": weights})
    assert result.lights["standard"] == "green"
    assert abs(result.columns()["bias"][0]) < 4 * result.columns()["bias_mcse"][0]
    assert holdsup.plan(groups=2, n=3, sd=2.5, distribution="lognormal").lights["standard"] == "green"


def test_one_factor_and_clusters_of_one_give_the_plain_digits():
    plain = holdsup.plan(groups=4, n=6, effect=1).render("csv")
    assert (
        holdsup.plan(factors={"dose": list("abcd")}, comparisons="main-effects", n=6, effect=1).render("csv") == plain
    )
    assert holdsup.plan(groups=4, n=6, effect=1, clusters={"size": 1, "icc": 0.4}).render("csv") == plain


def test_without_correlation_animals_in_cages_are_plain_animals():
    plain = standard(groups=4, n=60, reps=200_000)
    for treatment in ("whole", "within"):
        caged = standard(groups=4, n=60, clusters={"size": 4, "icc": 0, "treatment": treatment})
        assert close(caged, "null_rate_ignoring_clusters", plain.null_rate)
        assert close(standard(groups=2, n=12, clusters={"size": 4, "icc": 0, "treatment": treatment}), "mse", 2 / 12)


@pytest.mark.parametrize(("treatment", "design_effect"), [("whole", 1 + 3 * 0.3), ("within", 1 - 0.3)])
def test_clusters_match_the_design_effect(treatment, design_effect):
    options = {"groups": 2, "n": 200, "test": "pooled", "clusters": {"size": 4, "icc": 0.3, "treatment": treatment}}
    null, effect = standard(**options, reps=10_000), standard(0.25, **options, reps=10_000)
    assert close(null, "mse", 2 / 200 * design_effect)
    assert close(null, "null_rate", 0.05)
    assert close(null, "null_rate_ignoring_clusters", 2 * stats.t.sf(stats.t.isf(0.025, 398) / design_effect**0.5, 398))
    assert close(effect, "rejection_rate", effect.classical_power)


@pytest.mark.parametrize("treatment", ["whole", "within"])
def test_the_lights_yardstick_is_the_true_variance_of_lognormal_clusters(treatment):
    clusters = {"size": 4, "icc": 0.4, "treatment": treatment}
    groups = [{"name": "a", "sd": 0.3}, {"name": "b", "sd": 0.6}]
    null = holdsup.plan(groups=groups, n=8, distribution="lognormal", clusters=clusters, reps=100_000).evaluation.null
    value, mcse = null.figure("standard", "relative_error")
    assert value == pytest.approx(1, abs=4 * mcse)


@pytest.mark.parametrize(
    ("groups", "n", "clusters", "df", "variance"),
    [
        (2, 4, {"size": 2, "treatment": "within"}, 8 - 2 - 3, 0.7 * 2 / 4),
        (3, 6, {"size": 6, "treatment": "within"}, 18 - 3 - 2, 0.7 * 2 / 6),
        (3, 6, {"size": 2, "treatment": "whole"}, 9 - 3, 1.3 * 2 / 6),
    ],
)
def test_few_clusters_leave_the_degrees_of_freedom_of_the_analysis_of_variance(groups, n, clusters, df, variance):
    options = {"groups": groups, "n": n, "clusters": clusters | {"icc": 0.3}, "test": "pooled", "adjust": "tukey"}
    row = standard(1.5, **options)
    assert row.classical_power == pytest.approx(stats.ncf.sf(stats.f.isf(0.05, 1, df), 1, df, 1.5**2 / variance))
    assert close(row, "null_rate", 0.05)
    evaluation = holdsup.plan(reps=100, max_reps=100, **options).evaluation
    (draws,) = evaluation.null.draws
    test = draws.winners["standard"].test
    assert set(test.df) == {df}
    tukey = stats.studentized_range.sf(np.abs(test.t[:5]) * 2**0.5, groups, df)
    np.testing.assert_allclose(draws.adjusted["tukey"].p[:5], tukey, rtol=1e-4)


def test_dropout_calls_for_reserves_in_each_group_and_stage():
    table = holdsup.plan(groups=24, n=9, dropout=0.1).columns()
    assert table["animals_with_reserve"][:2] == [24 * 10, 24 * 9 + 2 * 14]


def test_classical_sizes():
    assert [Classical().n_for_power(effect, 0.8) for effect in (1.4, 10, 0.01, 1e6)] == [10, 2, 156_979, 2]
    assert math.isnan(Classical().n_for_power(0, 0.8))
    assert "cannot be reached" in holdsup.plan(groups=2, n=9, effect=0, details=True).summary()


@given(effect=st.floats(0.05, 5), power=st.floats(0.3, 0.99), comparisons=st.integers(1, 300))
def test_classical_answers_are_the_smallest_that_suffice(effect, power, comparisons):
    test = Classical(comparisons=comparisons)
    n, for_width = test.n_for_power(effect, power), test.n_for_width(effect)
    assert test.power(effect, n) >= power
    assert n == 2 or test.power(effect, n - 1) < power
    assert test.power(test.detectable_effect(n, power), n) == pytest.approx(power)
    assert test.width(for_width) <= effect < test.width(for_width - 1)


def test_an_application_adds_up_its_parts_and_can_be_repeated_from_its_report():
    application = holdsup.plan(holdsup.example("application"))
    counted = application.to_frame().query("chosen and effect == 0")
    assert counted.design.tolist() == ["replace", "bayes", "standard"]
    assert application.animals == counted.animals_with_reserve.sum() > counted.animals.sum()
    assert application.blocks()[-1].text == application.design_file()
    assert holdsup.plan(Upload("again.toml", application.design_file().encode())).render("csv") == application.render(
        "csv"
    )
    assert np.all(counted.light == "green")


def test_a_fault_in_an_application_names_its_part():
    text = b"format = 1\n[[experiment]]\ngroups = 3\nn = 4\n[[experiment]]\ntitle = 'Pilot'\ngroups = 3"
    with pytest.raises(holdsup.InputError, match="Pilot: Give the number of animals"):
        holdsup.plan(Upload("application.toml", text))
