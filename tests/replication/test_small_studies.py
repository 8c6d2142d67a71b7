"""Where sizes are known, assess and size use t, and keep their word on simulated animals."""

import numpy as np
import pytest
from scipy import stats

from holdsup import InputError, assess, simulate, size, translate

LEADING = ("controlled", "edgington_weighted")
PAIR = {"estimate_o": [-434.5], "se_o": [107.8], "estimate_r": [-250], "se_r": [105]}


def words(result):
    return " ".join(result.summary().split())


def studies(rng, count, n, effect=0.0, sd=1.0):
    """Differences of two groups of n simulated animals, and their standard errors."""
    treated, control = sd * rng.normal(size=(2, n, count))
    se = np.sqrt((treated.var(axis=0, ddof=1) + control.var(axis=0, ddof=1)) / n)
    return effect + treated.mean(axis=0) - control.mean(axis=0), se


def assessed(original, replication, n_o, n_r, **options):
    columns = np.broadcast_arrays(*original, *replication, n_o, n_r)
    return assess(dict(zip([*PAIR, "n_o", "n_r"], columns, strict=True)), n_counts="per-group", **options)


@pytest.mark.parametrize(("counts", "df"), [(None, 10), ("total", 4), ("pairs", 5)])
def test_typed_sizes_give_the_t_tests_p_value_and_interval(counts, df):
    result = assess(original=(3, 1), replication=(2, 1), n_original=6, n_counts=counts)
    row = result.to_frame().iloc[0]
    assert (row.p_o, row.p_r, row.df_o) == pytest.approx((stats.t.sf(3, df), stats.norm.sf(2), df))
    assert f"to {3 + stats.t.isf(0.025, df):.2f})" in words(result)


def test_an_interval_is_not_widened_twice():
    half = stats.t.isf(0.025, 8) * 107.8
    ends = (-434.5, -434.5 - half, -434.5 + half)
    assert assess(original=ends, replication=(-250, 105), n_original=5).pairs.se_o == pytest.approx(107.8)
    assert size(ends, n=5).se == pytest.approx(107.8)
    table = {name: values * 2 for name, values in PAIR.items()} | {"se_o": [107.8, None], "df_o": [8, 8]}
    assert assess(table | {"lower_o": [ends[1]] * 2, "upper_o": [ends[2]] * 2}).pairs.se_o == pytest.approx([107.8] * 2)


def test_a_table_is_asked_what_its_sizes_count_only_if_a_verdict_depends_on_it():
    with pytest.raises(InputError, match=r"row 1, column 'n_o': the verdict depends on whether the sizes count"):
        assess(PAIR | {"n_o": [6], "n_r": [6]})
    assert "'n_o' (per group)" in words(assess(PAIR | {"n_o": [60], "n_r": [60]}))
    assert assess(PAIR | {"n_o": [6], "n_r": [6]}, n_counts="total").to_frame().df_r[0] == 4
    assert assess(PAIR | {"n_total_o": [6], "n_total_r": [6]}).to_frame().df_r[0] == 4
    assert assess(PAIR | {"n_per_group_o": [6], "df_r": [7.5]}).to_frame().loc[0, ["df_o", "df_r"]].tolist() == [
        10,
        7.5,
    ]


def test_a_missing_size_is_said_and_an_impossible_one_spoils_its_row():
    result = assess({name: values * 3 for name, values in PAIR.items()} | {"n_o": [50, None, 1], "n_r": [50] * 3})
    assert result.to_frame().reason.tolist() == ["", "", "n_o is too small for a t-test"]
    assert "for want of a size: 1 study" in words(result)
    worded = assess({name: values * 2 for name, values in PAIR.items()} | {"n_o": ["50", "8/9"]})
    assert worded.to_frame().reason.tolist() == ["", "n_o is '8/9', not a number"]
    with pytest.raises(InputError, match="too few for a t-test"):
        size((3, 1), n=1)


def test_fisher_z_and_the_normal_option_keep_the_normal_digits():
    n = np.array([8, 12, 20])
    fisher = {"estimate_o": [0.9] * 3, "se_o": (n - 3) ** -0.5, "estimate_r": [0.6] * 3, "se_r": (2 * n - 3) ** -0.5}
    assert assess(fisher | {"n_o": n, "n_r": 2 * n}).to_frame().equals(assess(fisher).to_frame())
    assert assess(PAIR | {"n_o": [5], "n_r": [5]}, normal=True).to_frame().equals(assess(PAIR).to_frame())
    assert "needs n = 3." in words(size((-434.5, 107.8), n=5, normal=True))


def test_the_finding_says_at_which_sizes_it_would_fail():
    typed = {"original": (-434.5, 107.8), "replication": (-250, 110)}
    assert "with 5 or fewer per group a leading rule fails" in words(assess(**typed))
    for n, holds in ((5, False), (6, True)):
        scores = assess(**typed, n_original=n, n_replication=n).scores
        assert all(scores[rule].success[0] for rule in LEADING) == holds


def test_ratios_are_told_as_ratios():
    told = words(assess(original=(2.4, 1.3, 4.43), replication=(1.5, 1.1, 2.05), measure="ratio"))
    assert "a ratio of 2.40 (95% interval 1.30 to 4.43) and the replication 1.50 (1.10 to 2.05)" in told
    assert "the original's ratio of 2.40" in words(size((2.4, 1.3, 4.43), measure="ratio"))


def test_three_animals_a_group_keep_the_rules_levels():
    rng, count = np.random.default_rng(1), 150_000
    (y_o, se_o), (y_r, se_r) = studies(rng, count, 3), studies(rng, count, 3)
    # Only two positive estimates can succeed, so each folded pair stands for four.
    scores, expected = assessed((abs(y_o), se_o), (abs(y_r), se_r), 3, 3).scores, 4 * 0.025**2 * count
    for rule in (*LEADING, "two_trials", "meta_analysis"):
        assert abs(scores[rule].success.sum() - expected) < 4 * np.sqrt(expected)
    apart = assessed((y_o[:20_000], se_o[:20_000]), (y_r[:20_000], se_r[:20_000]), 3, 3).scores["prediction_interval"]
    assert 0.94 < np.mean(apart.value >= 0.05) < 0.965


@pytest.mark.parametrize("prior", ["conditional", "predictive"])
@pytest.mark.parametrize("same_sign", [True, False])
def test_the_advised_size_is_the_smallest_with_the_promised_power(prior, same_sign):
    rng, count = np.random.default_rng(2), 20_000
    sizing = size((-434.5, 107.8), n=5, require_same_sign=same_sign).sizing
    se = 107.8 * (np.sqrt(8 / rng.chisquare(8, count)) if prior == "predictive" else 1)
    effect = -434.5 + (se * rng.normal(size=count) if prior == "predictive" else 0)
    for n in (2, 3, 4, 5, 6):
        replications = studies(rng, count, n, effect, se * np.sqrt(5 / 2))
        scores = assessed((-434.5, 107.8), replications, 5, n, require_same_sign=same_sign).scores
        for name, rule in sizing.planned.items():
            promised = sizing.tests.power(rule, sizing.z, np.array([n / 5]), sizing.beliefs[prior])[0]
            assert scores[name].success.mean() == pytest.approx(promised, abs=4 * 0.5 / np.sqrt(count)), (name, n)
            if name in LEADING:
                assert (promised >= 0.8) == (n >= sizing.subjects(sizing.needs[name, prior].relative_size))


def test_a_small_original_needs_five_a_group_however_it_is_counted():
    assert "needs n = 5 per group" in words(size((-434.5, 107.8), n=5))
    assert "needs n = 10 in two groups together" in words(size((-434.5, 107.8), n=10, n_counts="total"))


def test_large_studies_need_what_the_normal_theory_says():
    by_t, by_z = (size((0.5, 0.2), n=1e6, tau=0.05, normal=normal).to_frame() for normal in (False, True))
    np.testing.assert_allclose(by_t.relative_size, by_z.relative_size, rtol=1e-3)
    np.testing.assert_allclose(by_t.highest_power, by_z.highest_power, atol=2e-3)


def test_a_single_g_is_no_surer_than_welchs_test():
    summaries = {"m_t": 12, "sd_t": 3, "n_t": 5, "m_c": 9, "sd_c": 1, "n_c": 12}
    table = {name: [value] for name, value in summaries.items()} | {"species": ["rat"]}
    found = translate(table, benefit="higher").animal.pooled
    assert found.p == pytest.approx(stats.ttest_ind_from_stats(*summaries.values(), equal_var=False).pvalue)
    assert found.lower < 0 < translate(table, benefit="higher", test="wald").animal.pooled.lower


def test_two_small_human_trials_have_a_t_test_on_all_their_patients():
    summaries = {"m_t": 12, "sd_t": 3, "n_t": 5, "m_c": 9, "sd_c": 3, "n_c": 5}
    table = {name: [value] * 3 for name, value in summaries.items()} | {"species": ["rat", "human", "human"]}
    found = translate(table, benefit="higher", measure="md").human.pooled
    assert found.p == pytest.approx(2 * stats.t.sf(3 / np.sqrt(9 / 5), 16))


@pytest.mark.parametrize("measure", ["smd", "md", "log-ratio"])
@pytest.mark.parametrize("n", [3, 8, 29, 30, 200])
def test_each_further_equal_trial_strengthens_the_human_finding(measure, n):
    def z(trials):
        summaries = {"m_t": 12, "sd_t": 3, "n_t": n, "m_c": 9, "sd_c": 2, "n_c": n + 2}
        table = {name: [value] * (1 + trials) for name, value in summaries.items()}
        table |= {"species": ["rat"] + ["human"] * trials, "study": list("abcd")[: 1 + trials]}
        return translate(table, benefit="higher", measure=measure).human.z

    assert z(1) < z(2) < z(3)


def test_a_small_simulated_trial_keeps_the_controlled_rules_level():
    def rate(**more):
        animal, human = {"effect": 0, "variance": 1, "n": 5, "studies": 1}, {"effect": 0, "variance": 1, "n": 5}
        return simulate(benefit="higher", animal=animal, human=human | more, reps=500_000).to_frame().controlled[0]

    mcse = 0.025 / np.sqrt(500_000)
    assert abs(rate() - 0.025**2) < 4 * mcse < rate(statistic="t") - 0.025**2
