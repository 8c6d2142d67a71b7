"""The human trial's size and the rules' levels, against formulas in the studies' own units. All data are made up."""

import numpy as np
import pytest
from scipy import stats

from holdsup import assess, simulate, translate


def sizes(result):
    return result.table("size").to_frame().set_index(["rule", "design_prior"])


def test_variation_between_human_trials_adds_its_square_to_the_predicted_variance():
    animals = {"species": ["rat"] * 3, "estimate": [1.0, 1.2, 0.9], "se": [0.15, 0.2, 0.2]}
    result = translate(animals, benefit="higher", test="wald", shrinkage=0.2, human_tau=0.3, power=0.9)
    se, animal = sizes(result).se["two_trials", "predictive"], result.animal.pooled
    trial_estimate = stats.norm(0.8 * animal.estimate, np.sqrt(se**2 + animal.se**2 + 0.3**2))
    assert trial_estimate.sf(stats.norm.isf(0.025) * se) == pytest.approx(0.9, rel=1e-9)


def test_a_trial_is_just_large_enough_for_the_variance_of_hedges_g():
    groups = {"m_t": [14, 13.5], "sd_t": [1, 1], "n_t": [4, 4], "m_c": [10, 10], "sd_c": [1, 1], "n_c": [4, 4]}
    groups["species"] = ["rat"] * 2
    result = translate(groups, benefit="higher", test="wald", weights="own", shrinkage=0, power=0.9999)
    n, se = sizes(result).loc[("two_trials", "predictive"), ["n", "se"]]

    def variance(n_t, n_c):
        return 1 / n_t + 1 / n_c + result.animal.pooled.estimate**2 / (2 * (n_t + n_c))

    assert n > 20
    assert variance(n, n) <= se**2 < variance(n - 1, n - 1)


@pytest.mark.parametrize(("share", "inside"), [(0.99, True), (1.01, False)])
def test_the_prediction_interval_of_assess_is_two_sided(share, inside):
    gap = share * stats.norm.isf(0.025) * np.hypot(0.2, 0.1)
    found = assess(original=(1.0, 0.2), replication=(1.0 - gap, 0.1)).columns()
    assert found["success_prediction_interval"][0] == inside


def test_a_single_tiny_study_in_either_species_has_the_exact_level_of_its_t_test():
    null, reps = {"effect": 0, "variance": 1, "n": 2}, 200_000
    row = simulate(benefit="higher", animal=null | {"studies": 1}, human=null, reps=reps).to_frame().iloc[0]
    margin = 4 * np.sqrt(0.025 * 0.975 / reps)
    assert [row.significant_animal, row.significant_human] == pytest.approx([0.025, 0.025], abs=margin)
