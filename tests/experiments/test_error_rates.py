"""Defaults keep their word at real sizes, and `confirm` runs the test that was planned. All data are made up."""

import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import ROOT

import holdsup
from holdsup.stats.experiments.calibration import SD_RATIOS, SLACK, Calibration
from holdsup.stats.experiments.contrasts import Family, t_test
from holdsup.stats.experiments.winner import find_winners

BENCHMARK = runpy.run_path(str(ROOT / "benchmarks/error_rates_experiments.py"))
SMALL_BESIDE_LARGE = [{"name": "control", "n": 12}, *({"name": name, "n": 3} for name in "abcde")]


@pytest.mark.parametrize("part", ["two_groups", "families", "interactions", "cages", "two_stages", "plans"])
def test_tests_hold_their_level_and_intervals_cover(part):
    reps = 3000
    rows = list(BENCHMARK[part](reps, 7))
    assert len(rows) > 10
    # Each limit gets three Monte Carlo errors of this quick run.
    for row in rows:
        errs, limit = (row.rate, 0.063) if row.kind == "rejects" else (1 - row.rate, 0.08)
        assert errs <= limit + 3 * (limit * (1 - limit) / reps) ** 0.5, row


def test_small_groups_beside_a_large_control_and_what_that_costs():
    options = {"groups": SMALL_BESIDE_LARGE, "control": "control", "effect": 3, "reps": 20_000, "max_reps": 20_000}
    plain, default = (holdsup.plan(test=test, **options).columns() for test in ("welch", None))
    assert plain["null_rate"][0] == pytest.approx(0.11, abs=0.01)
    assert default["null_rate"][0] < 0.05
    assert default["power"][4] < plain["power"][4] - 0.1


def test_the_mixture_allows_for_unequal_spreads():
    generator, declared = np.random.default_rng(1), {"calibrated": [], "pooled": []}
    for _ in range(400):
        stages = [{"a": generator.normal(0, 1, 16), "b": generator.normal(0, 3, 6)} for _ in range(2)]
        for test, found in declared.items():
            found.append(holdsup.confirm(*stages, control="a", design="bayes", test=test).declared)
    assert np.mean(declared["calibrated"]) < 0.05 < 0.075 < np.mean(declared["pooled"])


@pytest.mark.parametrize(("sizes", "level"), [((12, 3), 0.05), ((12, 3), 0.005), ((20, 2), 0.05), ((6, 3), 0.01)])
def test_the_calibration_is_tight_at_the_worst_ratio_of_sds(sizes, level):
    (nominal,) = Calibration.of(Family.all_pairs(2), np.array(sizes, float), 0.05).levels(level)
    generator, reps, rates = np.random.default_rng(2), 200_000, []
    large, small = (generator.normal(size=(n, reps)) for n in sizes)
    for ratio in SD_RATIOS:
        rates.append((stats.ttest_ind(large, ratio * small, equal_var=False).pvalue <= nominal).mean())
    assert max(rates) == pytest.approx(SLACK * level, abs=4 * (level / reps) ** 0.5)


@given(seed=st.integers(0, 2**32), sizes=st.lists(st.integers(2, 20), min_size=2, max_size=5))
def test_calibration_only_raises_p_and_agrees_with_its_intervals_in_any_order(seed, sizes):
    generator = np.random.default_rng(seed)
    groups = {f"G{index}": generator.normal(index, 1, n) for index, n in enumerate(sizes)}
    table, plain, turned = (
        holdsup.compare(data, control="G0", adjust="bonferroni", test=test).to_frame().sort_values("b")
        for data, test in ((groups, None), (groups, "welch"), (dict(reversed(groups.items())), None))
    )
    assert table.p.tolist() == plain.p.tolist()
    assert (table.p_adjusted >= plain.p_adjusted).all()
    assert ((table.p_adjusted <= 0.05) == (table.lower * table.upper > 0)).all()
    np.testing.assert_allclose(turned[["p_adjusted", "lower"]], table[["p_adjusted", "lower"]])


@pytest.mark.parametrize(
    ("example", "control"), [("plantgrowth", "ctrl"), ("plantgrowth", None), ("toothgrowth", None)]
)
def test_ordinary_equal_groups_get_welchs_own_figures(example, control):
    default, plain = (holdsup.compare(holdsup.example(example), control=control, test=t) for t in (None, "welch"))
    assert default.render("csv") == plain.render("csv")


@given(seed=st.integers(0, 2**32), sizes=st.lists(st.integers(2, 15), min_size=3, max_size=7))
def test_towards_benefit_the_winner_has_the_smallest_p_of_its_sign(seed, sizes):
    generator, df = np.random.default_rng(seed), np.array(sizes) - 1.0
    family = Family.of([{0: -1, other: 1} for other in range(1, len(df))])
    means, variances = generator.normal(size=(len(df), 150)), generator.chisquare(df[:, None], (len(df), 150))
    groups = family.members
    test = t_test(family.weights[..., None], means[groups], variances[groups], df[groups, None], welch=True)
    expected = np.where(test.t < 0, test.p, 1 + test.t).argmin(axis=0)
    assert np.array_equal(find_winners(family, means, variances, df, -1), expected)


@pytest.mark.parametrize(
    "keys", [{"control": "G1"}, {"comparisons": "all"}, {"control": "G1", "benefit": "higher"}], ids=str
)
def test_confirm_declares_as_often_as_search_promised(keys):
    found = holdsup.search(groups=6, effect=1.4, design="pool", **keys)
    (_, n1, n2, _), generator, reps = found.best.sizes, np.random.default_rng(4), 500

    def declares(effect):
        means = {f"G{number}": effect * (number == 6) for number in range(1, 7)}
        first = {name: generator.normal(mean, 1, n1) for name, mean in means.items()}
        screen = holdsup.compare(first, **keys).to_frame()
        winner = screen.loc[screen.t.idxmax() if "benefit" in keys else screen.p.idxmin()]
        # Stage 2 runs in another season, which shifts all its animals.
        second = {name: generator.normal(means[name] + 5, 1, n2) for name in (winner.a, winner.b)}
        return holdsup.confirm(first, second, design="pool", **keys).declared and (not effect or winner.b == "G6")

    assert np.mean([declares(1.4) for _ in range(reps)]) == pytest.approx(found.best.figure("power"), abs=0.05)
    assert np.mean([declares(0) for _ in range(reps)]) <= 0.063
    stages = [
        {f"G{number}": generator.normal(size=n) for number in groups} for n, groups in ((n1, range(1, 7)), (n2, (1, 6)))
    ]
    critical, error = found.best.evaluation.pool_critical
    assert holdsup.confirm(*stages, **keys).columns()["critical_t"][1] == pytest.approx(critical, abs=5 * error)
