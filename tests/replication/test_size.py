import json

import numpy as np
import pandas as pd
import pytest
from support import command

from holdsup import assess, size, stats


def table(*arguments, **options):
    return size(*arguments, **options).to_frame().set_index(["rule", "design_prior"])


def test_the_textbook_case():
    # An original with exactly 80% power needs a replication of its own size.
    found = table((1.959963984540054 + 0.8416212335729143, 1), n=20, normal=True).loc["two_trials", "conditional"]
    assert (found.relative_size, found.n) == (pytest.approx(1), 20)


def test_replications_of_that_size_succeed_in_assess_as_often_as_promised():
    estimate, se, tau, reps = -0.9, 0.2, 0.1, 40_000
    sizes = table((estimate, se), shrinkage=0.3, tau=tau, power=0.75).xs("predictive", level="design_prior")
    rng = np.random.default_rng(4)
    assert sizes.reachable.all()
    for rule, se_r in sizes.se.items():
        replications = rng.normal(0.7 * estimate, np.sqrt(se**2 + 2 * tau**2 + se_r**2), reps)
        pairs = {
            "estimate_o": [estimate] * reps,
            "se_o": [se] * reps,
            "estimate_r": replications,
            "se_r": [se_r] * reps,
        }
        share = assess(pd.DataFrame(pairs)).scores[rule].success.mean()
        assert share == pytest.approx(0.75, abs=4 * np.sqrt(0.75 * 0.25 / reps)), rule


def test_an_unreachable_target_says_so_with_the_highest_power():
    result = size((0.37, 0.2), tau=0.2, power=0.9)
    found = result.to_frame().set_index(["rule", "design_prior"])
    # Even an endless replication has the wrong sign when its own true effect has.
    limit = stats.same_sign_probability(0.37 / 0.2 / 3**0.5, np.inf)
    assert np.isnan(found.relative_size["controlled", "predictive"])
    assert found.highest_power["controlled", "predictive"] == pytest.approx(limit, abs=1e-4)
    assert found.highest_power["two_trials", "conditional"] == 0
    assert (found.reachable == (found.highest_power >= 0.9)).all()
    assert "has at most 85.7% at any size" in " ".join(result.summary().split())


def test_a_target_just_under_a_peak_of_power_is_reached():
    # With much shrinkage a larger replication exposes it, so power rises and then falls.
    options = {"rule": "golden", "design_prior": "conditional", "shrinkage": 0.8}
    sizes = np.geomspace(1e-3, 1e9, 200_000)
    power = stats.replication_power(2.4, sizes, **options)
    assert 0 < power.argmax() < len(sizes) - 1
    assert table((2.4, 1), shrinkage=0.8).highest_power["golden", "conditional"] == pytest.approx(power.max(), rel=1e-7)
    assert stats.replication_size(2.4, power.max() * (1 - 1e-6), **options) < sizes[power.argmax()]


def test_sizes_do_not_depend_on_units_or_sign():
    first, second = table((0.6, 0.2), tau=0.1, n=12), table((-600, 200), tau=100, n=12)
    np.testing.assert_allclose(first[["relative_size", "n"]], second[["relative_size", "n"]], rtol=1e-9)


def test_the_curves_are_the_power_functions():
    result = size((0.6, 0.2), n=12, shrinkage=0.25, normal=True)
    curves = {name: np.array(values) for name, values in result.table("curves").columns().items()}
    chosen = (curves["rule"] == "golden_50") & (curves["design_prior"] == "predictive")
    options = {"rule": "golden", "shrinkage": 0.25, "level": stats.golden_level(0.5)}
    assert curves["power"][chosen] == pytest.approx(stats.replication_power(3, curves["n"][chosen] / 12, **options))
    assert result.render("png").startswith(b"\x89PNG")


def test_the_command_line(capsys):
    _, out, _ = command(
        capsys, "size", "--original", -0.6, 0.2, "--n", 12, "--normal", "--power", 0.9, "--format", "json"
    )
    rows = {(row["rule"], row["design_prior"]): row for row in json.loads(out)}
    assert rows["controlled", "predictive"]["n"] == np.ceil(12 * stats.replication_size(3, 0.9))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("--original 0 1", "no effect to replicate"),
        ("--original 1 -1", "standard error is not above 0"),
        ("--original 1 0.3 --power 80", "power must be"),
        ("--original 1 0.3 --shrinkage 50", "shrinkage must be"),
        ("--original 1 0.3 --tau -1", "tau must be"),
        ("--original 1 0.3 --n 0", "n must be"),
    ],
)
def test_bad_input_is_named(line, message, capsys):
    status, _, err = command(capsys, "size", *line.split())
    assert status == 2 and message in err
