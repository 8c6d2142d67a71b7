"""Single formulas of a plan, each against its textbook form."""

import numpy as np
import pytest
from scipy import stats

import holdsup
from holdsup.engine.runner import stream
from holdsup.experiments.outcomes import Normal

QUICK = {"reps": 100, "max_reps": 100}


def power(effect, variance, df, alpha=0.05):
    return stats.ncf.sf(stats.f.isf(alpha, 1, df), 1, df, effect**2 / variance)


def test_classical_power_takes_satterthwaites_degrees_of_freedom_for_unequal_spreads():
    groups = [{"name": "a"}, {"name": "b", "sd": 3}]
    table = holdsup.plan(groups=groups, n=5, effect=4, **QUICK).to_frame().set_index(["effect", "design"])
    df = (1 / 5 + 9 / 5) ** 2 / ((1 / 5) ** 2 / 4 + (9 / 5) ** 2 / 4)
    assert table.classical_power[4, "standard"] == pytest.approx(power(4, 10 / 5, df))


def test_adjusted_classical_power_divides_alpha_among_the_comparisons():
    table = holdsup.plan(groups=4, n=6, effect=2, test="pooled", **QUICK).to_frame().set_index(["effect", "design"])
    assert table.classical_power_adjusted[2, "standard"] == pytest.approx(power(2, 2 / 6, 20, 0.05 / 6))


@pytest.mark.parametrize("effect", [0.2, -0.2])
def test_power_exaggeration_and_bias_are_those_of_the_drawn_experiments(effect):
    (run,) = holdsup.plan(groups=2, n=4, effect=effect, reps=4000).evaluation.effects
    (draws,) = run.draws
    won = draws.winners["standard"]
    declared, ratio = won.test.p <= 0.05, won.estimate / effect
    assert (ratio[declared] < 0).any()
    expected = {
        "power": np.mean(declared & (ratio > 0)),
        "power_holm": np.mean(declared & (ratio > 0)),
        "exaggeration": np.abs(ratio[declared]).mean(),
        "sign_error_rate": np.mean(ratio[declared] < 0),
        "bias": np.sign(effect) * (won.estimate.mean() - effect),
    }
    assert {name: run.figure("standard", name).value for name in expected} == pytest.approx(expected)


def test_drawn_sums_of_squares_of_caged_animals_have_their_expected_value():
    caged = Normal(np.zeros(2), np.full(2, 2.0), per_cluster=3, icc=0.25)
    _, animals = caged.draw(stream(1), np.arange(2)[:, None], np.full(2, 6), 20_000)
    # Two cages of three: one degree of freedom between them, and four within.
    expected = 4 * (1 * (1 + 2 * 0.25) + 4 * 0.75)
    assert animals.squares.mean() == pytest.approx(expected, abs=4 * stats.sem(animals.squares, axis=None))


@pytest.mark.parametrize(("n2", "is_possible"), [(2, False), (3, True)])
def test_the_mixture_needs_two_degrees_of_freedom_after_blocking(n2, is_possible):
    clusters = {"size": 2, "icc": 0.3, "treatment": "within"}
    lights = holdsup.plan(groups=2, n1=4, n2=n2, clusters=clusters, **QUICK).lights
    assert ("replace" in lights, "bayes" in lights) == (True, is_possible)
