"""Facts from the theory, which hold for every input."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate
from scipy.special import ndtr, ndtri

from holdsup import InputError, stats
from holdsup.stats.replication.catalogue import DESIGN_RULES
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.student import student_curve, tabulated_z

any_z = st.floats(-9, 9).filter(lambda z: abs(z) > 1e-3)
positive_z = st.floats(0.01, 9)
ratio = st.floats(-9, 9).map(np.exp)
calibration = st.sampled_from(["nominal", "golden", "controlled"])


def decide(rules, z_o, z_r, c):
    return rules.decide(z_o, z_r, ndtr(-z_o), ndtr(-z_r), c)


@given(any_z, any_z, ratio, calibration)
def test_sceptical_p_is_symmetric_in_the_studies_and_in_sign(z_o, z_r, c, calibration):
    p = stats.sceptical_p(z_o, z_r, c, calibration=calibration)
    assert stats.sceptical_p(z_r, z_o, c, calibration=calibration) == p
    assert stats.sceptical_p(-z_o, -z_r, c, calibration=calibration) == p
    assert (p > 0.5) == (z_o * z_r < 0)


@given(positive_z, any_z, st.floats(0.01, 3), ratio, calibration)
def test_a_stronger_replication_never_raises_a_p_value(z_o, z_r, gain, c, calibration):
    both = [z_r, z_r + gain]
    for weaker, stronger in (
        stats.two_trials_p(z_o, both),
        stats.meta_analysis_p(z_o, both, c),
        stats.edgington_p(z_o, both, weights=(1, c)),
        stats.sceptical_p(z_o, both, c, calibration=calibration),
    ):
        assert stronger <= weaker * (1 + 1e-12)


@given(positive_z, positive_z, ratio)
def test_nominal_sceptical_p_is_no_smaller_than_either_studys_p(z_o, z_r, c):
    assert stats.sceptical_p(z_o, z_r, c, calibration="nominal") >= stats.two_trials_p(z_o, z_r) * (1 - 1e-12)


@given(any_z, any_z, ratio, st.floats(-100, 100).map(np.exp))
def test_units_do_not_matter(first, second, se, unit):
    pair, scaled = (first, 1.0, second, se), (first * unit, unit, second * unit, se * unit)
    assert stats.q_test_p(*scaled) == pytest.approx(stats.q_test_p(*pair), rel=1e-9)
    assert stats.equality_bf(*scaled, unit) == pytest.approx(stats.equality_bf(*pair, 1), rel=1e-9)
    assert stats.pooled_estimate(*scaled).se / unit == pytest.approx(stats.pooled_estimate(*pair).se, rel=1e-12)
    interval = np.divide(stats.harmonic_mean_interval(scaled[::2], scaled[1::2]), unit)
    assert interval == pytest.approx(stats.harmonic_mean_interval(pair[::2], pair[1::2]), rel=1e-9)


@given(st.floats(-12, 2).map(np.exp), st.floats(-30, 8).map(np.exp))
def test_null_tail_equals_the_integral_over_the_original(z, c):
    def integrand(log_gap):
        gap = np.exp(log_gap)
        return gap * np.exp(-gap * (z + gap / 2)) * ndtr(-z * np.sqrt(1 + c * z * z / (gap * (gap + 2 * z))))

    area = integrate.quad(integrand, -45, 3, epsabs=0, epsrel=1e-12, limit=300, points=np.arange(-40, 3, 2))[0]
    if area > 1e-250:
        direct = np.log(4 * area / np.sqrt(2 * np.pi)) - z * z / 2
        assert stats.sceptical_log_tail(z, c) == pytest.approx(direct, rel=1e-10, abs=1e-10)


@given(st.floats(-80, 80).map(np.exp), st.sampled_from([1e-6, 0.005, 0.025, 0.2]))
def test_the_controlled_rule_has_a_type_1_error_of_alpha_squared_at_any_variance_ratio(c, alpha):
    assert stats.sceptical_type1_error(alpha, c, calibration="controlled") == pytest.approx(alpha**2, rel=1e-9)


@pytest.mark.parametrize("rule", ["two_trials", "meta_analysis", "edgington", "edgington_weighted", "controlled"])
@pytest.mark.parametrize("alpha", [0.005, 0.025, 0.2])
def test_overall_type_1_error_is_alpha_squared(rule, alpha):
    error = stats.project_power(alpha, [0.01, 1, 7, 1e4], rule=rule, level=alpha, weight=3)
    np.testing.assert_allclose(error, alpha**2, rtol=1e-8)


@pytest.mark.parametrize("rules", [Rules(require_same_sign=False), Rules(0.2, 0.1, 30, 0.1, 0.7, False)])
def test_verdicts_are_the_p_values_against_their_thresholds(rules):
    rng = np.random.default_rng(1)
    (z_o, z_r), c = rng.normal(1.5, 2, (2, 50_000)), np.exp(rng.normal(0, 4, 50_000))
    fixed, overall = {"direction": 1}, rules.level**2
    golden = stats.sceptical_p(z_o, z_r, c, **fixed)
    expected = {
        "two_trials": stats.two_trials_p(z_o, z_r, **fixed) <= rules.level,
        "meta_analysis": stats.meta_analysis_p(z_o, z_r, c, **fixed) < overall,
        "replication_bf": stats.replication_bf(z_o, z_r, c) < rules.bf_threshold,
        "edgington": stats.edgington_p(z_o, z_r, **fixed) <= overall,
        "edgington_weighted": stats.edgington_p(z_o, z_r, weights=(1, rules.weight), **fixed) <= overall,
        **{name: golden <= level for name, level in rules.golden_levels.items()},
        "controlled": stats.sceptical_p(z_o, z_r, c, calibration="controlled", **fixed) <= rules.level,
    }
    np.testing.assert_equal(decide(rules, z_o, z_r, c), expected)


@given(st.floats(-40, 40), st.floats(-40, 0), ratio)
def test_an_estimate_in_the_wrong_direction_never_succeeds(either, wrong, c):
    assert not any(decide(Rules(), np.float64(either), np.float64(wrong), c).values())
    assert not any(decide(Rules(), np.float64(wrong), np.float64(either), c).values())


@pytest.mark.parametrize("same_sign", [True, False])
@pytest.mark.parametrize(("z_o", "c"), [(2.2, 3.0), (4.0, 0.2), (0.4, 30.0)])
def test_power_is_the_share_of_simulated_replications_that_succeed(z_o, c, same_sign):
    rng, reps = np.random.default_rng(2), 200_000
    effect = 0.7 * z_o + rng.normal(0, np.sqrt(1 + 2 * 0.5), reps)
    z_r = effect * np.sqrt(c) + rng.normal(size=reps)
    for rule, success in decide(Rules(require_same_sign=same_sign), np.full(reps, z_o), z_r, c).items():
        if rule in DESIGN_RULES:
            options = {"shrinkage": 0.3, "heterogeneity": 0.5, "require_same_sign": same_sign}
            power = stats.replication_power(z_o, c, rule=rule, **options)
            assert abs(success.mean() - power) <= 4 * np.sqrt(power * (1 - power) / reps), rule


@given(
    st.floats(0.5, 12),
    st.floats(0.55, 0.99),
    st.sampled_from(list(DESIGN_RULES)),
    st.sampled_from(["conditional", "predictive", "empirical-bayes"]),
    st.floats(0, 0.8),
)
def test_size_is_the_first_to_reach_the_power(z_o, power, rule, design_prior, shrinkage):
    options = {"rule": rule, "design_prior": design_prior, "shrinkage": shrinkage, "heterogeneity": 0.3}
    c = stats.replication_size(z_o, power, **options)
    smaller = np.geomspace(1e-9, 0.999, 500) * (1e9 if np.isnan(c) else c)
    assert stats.replication_power(z_o, smaller, **options).max() < power
    if not np.isnan(c):
        assert stats.replication_power(z_o, c, **options) == pytest.approx(power, rel=1e-9)


@given(positive_z, any_z, ratio)
def test_sceptical_bf_is_the_least_level_at_which_the_advocate_wins(z_o, z_r, c):
    g = np.expm1(np.linspace(0, 2 * np.log(max(z_o, 1)), 20_001))
    levels = 0.5 * np.log1p(g) - z_o**2 * g / (2 * (1 + g))
    won = stats.replication_bf(z_o, z_r, c, sceptic_variance=g, log=True) <= levels
    expected = levels[won].min() if won.any() else np.nan
    assert stats.sceptical_bf(z_o, z_r, c, log=True) == pytest.approx(expected, abs=0.01, nan_ok=True)


def test_exact_bayes_factors_approach_the_normal_ones_in_large_studies():
    normal = stats.replication_bf(3, 2.5, 2), stats.sceptical_bf(3, 2.5, 2)
    data = 3, (50_000, 50_000), 2.5, (100_000, 100_000)
    assert (stats.replication_bf_smd(*data), stats.sceptical_bf_smd(*data)) == pytest.approx(normal, rel=1e-3)
    tables = (10_150, 20_000, 9850, 20_000), (20_177, 40_000, 19_823, 40_000)
    exact = stats.replication_bf_log_odds(*tables), stats.sceptical_bf_log_odds(*tables)
    assert exact == pytest.approx(normal, rel=2e-2)


def test_odds_ratio_bayes_factors_do_not_depend_on_which_outcome_is_counted():
    events, others = ((0, 20, 7, 20), (1, 40, 12, 40)), ((20, 20, 13, 20), (39, 40, 28, 40))
    assert stats.sceptical_bf_log_odds(*events) == pytest.approx(stats.sceptical_bf_log_odds(*others), rel=1e-8)
    assert stats.sceptical_bf_log_odds(*events) < 1 / 3
    narrow = stats.replication_bf_log_odds(*events, sceptic_sd=[0, 1e-5])
    assert narrow[1] == pytest.approx(narrow[0], rel=1e-8)


@given(st.floats(-1e4, 1e4), st.sampled_from([1, 2, 4, 29, 212, 1e5]))
def test_the_table_of_equivalent_z_is_exact_enough_to_simulate_with(t, df):
    exact = stats.equivalent_z(t, df)
    tolerance = 1e-9 if abs(exact) < 35 else 0.1
    assert tabulated_z(student_curve(df), t, df) == pytest.approx(exact, abs=tolerance)


def test_the_far_tails_are_not_lost():
    assert stats.edgington_p(60, 60, log=True) == pytest.approx(np.log(2) - 3600 - np.log(2 * np.pi * 3600), abs=1e-3)
    assert stats.sceptical_p(20, 20, 1, calibration="controlled") == pytest.approx(
        np.sqrt(2 * ndtr(-20 * 2**0.5)) / 2, rel=1e-10
    )
    assert -ndtri(stats.two_trials_p(30, 35)) == pytest.approx(30)
    assert stats.two_trials_p_from_p(1e-200, 1e-250) == 1e-200


def test_a_missing_value_spoils_only_its_own_element():
    z_o, c = [3, np.nan, 3, 3], [2, 2, np.nan, -1]
    for values in (
        stats.sceptical_p(z_o, 2.5, c, calibration="controlled"),
        stats.sceptical_p(z_o, 2.5, c),
        stats.sceptical_bf(z_o, 2.5, c),
        stats.replication_bf(z_o, 2.5, c),
        stats.meta_analysis_p(z_o, 2.5, c),
        stats.box_p(z_o, 2.5, c),
        stats.replication_bf_smd(z_o, 20, 2.5, c),
        *(stats.replication_power(z_o, c, rule=rule) for rule in DESIGN_RULES),
    ):
        assert np.isnan(values).tolist() == [False, True, True, True]
    for rule in DESIGN_RULES:
        assert np.isnan(stats.replication_size([3, np.nan], rule=rule)).tolist() == [False, True]


def test_inputs_broadcast_and_scalars_stay_scalars():
    column, row = np.array([[2.5], [3.0]]), np.array([1.0, 2.0, 3.0])
    assert stats.sceptical_bf(column, row, 2).shape == stats.project_power(column / 4, row).shape == (2, 3)
    assert stats.replication_size(column, row / 4, level=[0.01, 0.02, 0.03]).shape == (2, 3)
    assert stats.sceptical_p([], [], [], calibration="controlled").shape == (0,)
    assert isinstance(stats.sceptical_p(2, 2, 1, calibration="controlled"), float)
    assert all(callable(getattr(stats, name)) for name in stats.__all__)


def test_a_wrong_setting_is_named():
    with pytest.raises(InputError, match="Did you mean 'golden'"):
        stats.sceptical_p(2, 2, 1, calibration="gold")
    with pytest.raises(InputError, match="power must be above 0 and below 1"):
        stats.replication_size(3, 80)
