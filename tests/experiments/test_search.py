import pytest
from support import command

import holdsup
from holdsup.files import Upload


def under_another_seed(found):
    table = holdsup.plan(Upload("best.toml", found.design_file().encode()), seed=99, reps=60_000).to_frame()
    rows = table[table.design == found.best.sizes.design]
    return rows.iloc[0], rows.iloc[-1]


@pytest.mark.parametrize(
    "options",
    [
        {"groups": 24, "effect": 1.4},
        {"groups": 5, "effect": 0.4, "power": 0.9, "control": "G1"},
        {"groups": 4, "effect": 1.5, "design": "bayes", "vary_weight": True, "clusters": {"size": 3, "icc": 0.2}},
        {"factors": {"a": ["0", "1"], "b": ["0", "1", "2"]}, "comparisons": "main-effects", "effect": 1},
    ],
    ids=["24 groups", "small effect", "cages", "factorial"],
)
def test_the_design_found_meets_its_targets_under_another_seed(options):
    found = holdsup.search(**options)
    null, effect = under_another_seed(found)
    assert null.light == "green"
    assert null.null_rate <= 0.05 + 3 * null.null_rate_mcse
    assert effect.power >= options.get("power", 0.8)
    assert effect.coverage >= 0.9
    table = found.to_frame()
    assert table.animals.is_monotonic_increasing
    assert table.animals[0] == null.animals


def test_no_cheaper_design_clearly_meets_the_targets():
    found = holdsup.search(groups=6, effect=1.4)
    reference = {"reference_n": 10}
    for n1 in range(2, found.best.animals // 6):
        n2 = (found.best.animals - 1 - 6 * n1) // 2
        table = holdsup.plan(groups=6, effect=1.4, n1=n1, n2=n2, light=reference).to_frame().set_index("design")
        null, effect = table[table.effect == 0], table[table.effect > 0]
        assert not ((null.relative_mse < 1) & (effect.power > 0.82) & (effect.coverage > 0.91)).any()
    assert f"saves {found.baseline.animals - found.best.animals} animals" in " ".join(found.summary().split())


def test_a_wanted_interval_length():
    found = holdsup.search(groups=4, width=1.2)
    null, _ = under_another_seed(found)
    assert (null.light, null.ci_length <= 1.2) == ("green", True)
    assert found.columns()["reference_n"][0] == null.reference_n == 23


def test_sensitivity_moves_power_the_right_way():
    found = holdsup.search(groups=6, effect=1.4)
    power = {name: e.effects[0].figure(e.designs[0], "power").value for name, e in found.sensitivity.items()}
    assert power["SD × 1.25"] < found.best.figure("power") < power["SD × 0.8"]
    assert power["Effect × 0.8"] == pytest.approx(power["SD × 1.25"])
    assert power["Bayesian mixture, ω = 0.25"] < power["Bayesian mixture, ω = 0.75"]


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"effect": 0}, "the effect is 0"),
        ({"effect": 0.001}, "even one comparison"),
        ({"effect": 1, "max_animals": 60}, "The most power found"),
        ({"effect": 1, "distribution": "cauchy"}, "Cauchy"),
    ],
)
def test_an_unreachable_target_says_so(options, reason):
    found = holdsup.search(groups=6, **options)
    text = " ".join(found.summary().split())
    assert "cannot be reached" in text
    assert reason in text
    assert found.to_frame().empty
    assert reason.encode() in found.render("html")


def test_shrinking_everything_to_zero_is_not_allowed(capsys):
    status, _, error = command(capsys, "search", "--groups", 24, "--effect", 1.4, "--weight", 0)
    assert status == 2
    assert "0.25 to 0.75" in error
