import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import REFERENCE, reference_rows

import holdsup
from holdsup.stats.experiments import splits, stepwise
from holdsup.stats.experiments.adjustments import ADJUSTMENTS, NAMES
from holdsup.stats.experiments.contrasts import Family
from holdsup.stats.experiments.max_t import Directions, Range, max_t

FAMILIES = {
    key: list(rows)
    for key, rows in itertools.groupby(reference_rows("experiments/adjusted.csv"), lambda r: (r["data"], r["family"]))
}
each_family = pytest.mark.parametrize("key", FAMILIES, ids="-".join)


def compared(key, **options):
    pairs = [(row["a"], row["b"]) for row in FAMILIES[key]]
    return holdsup.compare(REFERENCE / f"experiments/groups/{key[0]}.csv", comparisons=pairs, **options).columns()


def expected(key, column):
    return np.array([float(row[column] or "nan") for row in FAMILIES[key]])


@each_family
def test_t_tests_agree_with_r(key):
    pooled, welch = compared(key, test="pooled"), compared(key)
    for column in ("estimate", "se", "t", "df", "p"):
        np.testing.assert_allclose(pooled[column], expected(key, column), rtol=1e-9)
    for column in ("df", "p"):
        np.testing.assert_allclose(welch[column], expected(key, f"welch_{column}"), rtol=1e-9)


@each_family
@pytest.mark.parametrize("column", ["bonferroni", "holm", "hochberg", "hommel", "bh", "shaffer_exact"])
def test_adjustments_of_p_values_agree_with_r(key, column):
    found = compared(key, test="pooled", adjust=column.removesuffix("_exact"))["p_adjusted"]
    np.testing.assert_allclose(found, expected(key, column), rtol=1e-9)


@each_family
@pytest.mark.parametrize("column", ["single_step", "step_down"])
def test_dunnett_and_tukey_agree_with_multcomp_and_quadrature(key, column):
    method = ("dunnett" if key[1] == "control" else "tukey") + "-step-down" * (column == "step_down")
    found = compared(key, adjust=method)["p_adjusted"]
    peer, exact, size = expected(key, column), expected(key, f"{column}_exact"), np.abs(expected(key, "t"))
    assert np.isfinite(peer).all() or np.isfinite(exact).all()
    if np.isfinite(peer).all():
        np.testing.assert_allclose(found, peer, rtol=0, atol=expected(key, "tolerance")[0])
    if np.isfinite(exact).all():
        np.testing.assert_allclose(found, [exact[size == own].max() for own in size], rtol=0, atol=1e-8)


@pytest.mark.parametrize("row", reference_rows("experiments/critical.csv"), ids=lambda row: row["data"] + row["family"])
def test_simultaneous_intervals_use_the_reference_critical_value(row):
    table = compared((row["data"], row["family"]), adjust="dunnett" if row["family"] == "control" else "tukey")
    critical = (table["upper"] - table["estimate"]) / table["se"]
    np.testing.assert_allclose(critical, float(row["critical_95"]), rtol=0, atol=1e-6)


@pytest.mark.parametrize(("groups", "df"), [(3, 1), (3, 4), (10, 30), (100, 2900), (300, 600)])
def test_tukey_tail_agrees_with_scipy(groups, df):
    c = np.array([0.5, 2, 3.5, 5])
    np.testing.assert_allclose(Range(groups, df).tail(c), stats.studentized_range.sf(c * 2**0.5, groups, df), atol=1e-7)


def test_directions_agree_with_quadrature_far_into_the_tail():
    c = np.array([2, 3, 4, 6, 9, 15])
    found = Directions(Family.all_pairs(24), np.full(24, 9.0), 192).tail(c)
    np.testing.assert_allclose(found, Range(24, 192).tail(c), rtol=0.01)


def test_dunnett_holds_for_a_tiny_control():
    family, sizes = Family.of([{0: -1, other: 1} for other in (1, 2, 3)]), np.array([2.0, 200, 100, 50])
    c = np.array([1, 2, 3.0])
    np.testing.assert_allclose(max_t(family, sizes, 348).tail(c), Directions(family, sizes, 348).tail(c), atol=2e-4)


samples = st.builds(
    lambda seed, sizes, spread: {
        f"G{index}": np.random.default_rng([seed, index]).normal(spread * index % 2.7, 1 + index % 2, size)
        for index, size in enumerate(sizes)
    },
    st.integers(0, 2**32),
    st.one_of(st.lists(st.integers(2, 8), min_size=2, max_size=4), st.lists(st.just(5), min_size=3, max_size=8)),
    st.floats(0, 3),
)


@given(groups=samples, adjust=st.sampled_from(list(NAMES)), control=st.sampled_from([None, "G0"]))
def test_adjusted_p_lies_between_raw_and_bonferroni_and_keeps_the_order(groups, adjust, control):
    test = None if ADJUSTMENTS[adjust].is_joint else "welch"
    table = holdsup.compare(groups, adjust=adjust, control=control, test=test, layout="wide").columns()
    p, adjusted = table["p"], table["p_adjusted"]
    assert np.all((p <= adjusted) & (adjusted <= np.minimum(len(p) * p, 1)) & (adjusted > 0))
    assert np.all(np.diff(adjusted[np.argsort(p)]) >= -1e-12)


@given(means=st.lists(st.floats(-3, 3), min_size=3, max_size=7, unique_by=lambda mean: round(mean, 3)))
def test_runs_of_means_give_shaffers_multiplier_as_complete_enumeration_does(means):
    means = np.array(means) + 1e-5 * np.sqrt(np.arange(2, len(means) + 2))
    family = Family.all_pairs(len(means))
    ordered = family[np.argsort(-np.abs(family.values(means)))]
    by_runs = [
        splits.pairs_within(*splits.splits_of_means(means, p, splits.with_most_pairs)) for p in ordered.members.T
    ]
    assert by_runs == splits.most_true(ordered)[0].tolist()


@given(p=st.lists(st.floats(1e-6, 1), min_size=1, max_size=7))
def test_hommel_is_the_closed_simes_test(p):
    p = np.sort(p)
    sets = [s for size in range(1, len(p) + 1) for s in itertools.combinations(range(len(p)), size)]
    closed = [
        max(min(len(s) * p[j] / rank for rank, j in enumerate(s, 1)) for s in sets if i in s) for i in range(len(p))
    ]
    np.testing.assert_allclose(stepwise.hommel(p), closed)
    np.testing.assert_allclose(stepwise.hommel_of_smallest(p[None]), closed[0])


def test_a_search_too_large_names_its_bound():
    groups = {f"G{size}": np.random.default_rng(size).normal(size / 3, 1, size) for size in range(3, 15)}
    shaffer, holm = (holdsup.compare(groups, adjust=name) for name in ("shaffer", "holm"))
    assert "static multipliers" in " ".join(shaffer.notes())
    assert np.all(shaffer.columns()["p_adjusted"] <= holm.columns()["p_adjusted"])
    assert "unconstrained" in " ".join(holdsup.compare(groups, adjust="tukey-step-down").notes())


@pytest.mark.parametrize("adjust", NAMES)
def test_two_constant_groups_leave_the_other_comparisons_intact(adjust):
    result = holdsup.compare({"A": [2, 2, 2], "B": [2, 2, 2], "C": [3, 5, 8]}, adjust=adjust)
    table = result.columns()
    assert np.isnan(table["p_adjusted"]).tolist() == [True, False, False]
    assert "not computable" in result.summary()
    if not ADJUSTMENTS[adjust].is_joint:
        assert table["p"][1] == pytest.approx(stats.ttest_1samp([3, 5, 8], 2).pvalue)


@pytest.mark.parametrize("adjust", ["holm", "tukey"])
def test_rounding_is_not_variation(adjust):
    result = holdsup.compare({"low": [0.3] * 10, "high": [0.6] * 9 + [0.2 + 0.4]}, adjust=adjust)
    assert result.columns()["note"] == ["not computable: no variation"]
    assert np.isnan(result.columns()["hedges_g"][0])
    assert "no variation" in result.summary()


@pytest.mark.parametrize("adjust", NAMES)
def test_adjusted_p_is_never_zero(adjust):
    noise = np.random.default_rng(0).normal(size=200)
    table = holdsup.compare({"A": noise, "B": noise + 1e4, "C": noise[1:] - 1e4}, adjust=adjust).columns()
    assert np.all((table["p_adjusted"] > 0) & (table["p_adjusted"] < 1e-300))


def test_the_same_call_gives_the_same_digits_and_leaves_global_random_state_alone():
    before = np.random.get_state()[1].copy()  # noqa: NPY002
    first, second = (holdsup.compare(REFERENCE / "experiments/groups/chickwts.csv", adjust="tukey") for _ in range(2))
    assert (first.render("json"), first.summary()) == (second.render("json"), second.summary())
    assert np.array_equal(before, np.random.get_state()[1])  # noqa: NPY002


def test_the_inflation_by_selection_is_that_of_plan():
    text = " ".join(holdsup.compare(REFERENCE / "experiments/groups/many.csv", test="pooled").summary().split())
    relative = holdsup.plan(groups=24, n=9, test="pooled").columns()["relative_mse"][0]
    assert f"{relative**0.5:.1f} times the error" in text


def test_the_effect_is_the_other_group_minus_the_named_control():
    groups = {"drug": [5, 6, 8], "sham": [1, 2, 4], "other": [0, 1, 3]}
    table = holdsup.compare(groups, control="sham").columns()
    assert (table["a"], table["b"]) == (["sham"] * 2, ["drug", "other"])
    np.testing.assert_allclose(table["estimate"], [4, -1])
    with pytest.raises(holdsup.InputError, match="Name the control"):
        holdsup.compare(groups, comparisons="control")
    with pytest.raises(holdsup.InputError, match="Did you mean 'sham'"):
        holdsup.compare(groups, control="Sham")


def test_treated_cages_are_analysed_by_their_means():
    animals = {
        "group": list("aaaaabbbbb"),
        "Cage": [1, 1, 2, 2, 3, 1, 1, 1, 2, 3],
        "value": [1, 3, 4, 6, 3, 5, 6, 10, 9, 12],
    }
    by_cage = holdsup.compare(animals, cluster="cage").columns()
    assert by_cage["p"][0] == pytest.approx(stats.ttest_ind([2, 5, 3], [7, 9, 12], equal_var=False).pvalue)
    with pytest.raises(holdsup.InputError, match="give cluster='Cage'"):
        holdsup.compare(animals)
    with pytest.raises(holdsup.InputError, match="'cage' is not a group's"):
        holdsup.compare({"cage": [1, 2], "a": [3, 5], "b": [4, 8]})
