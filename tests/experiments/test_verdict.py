"""The verdict, the power that it rests on, the advice, and their agreement with `search`."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import command

import holdsup
from holdsup.experiments.simulation.lights import COLOURS
from holdsup.files import Upload

TWO_BY_TWO = {
    "factors": {"genotype": ["wt", "ko"], "drug": ["no", "yes"]},
    "comparisons": ["main-effects", "interactions"],
    "effect": 1.5,
}
QUICK = {"reps": 300, "max_reps": 300}


def under_effect(result):
    return result.to_frame().query("effect != 0").set_index("design")


def words(result):
    return " ".join(result.summary().split())


def test_a_hopeless_study_is_red():
    result = holdsup.plan(groups=2, n=3, effect=0.5)
    assert result.verdict == under_effect(result).verdict["standard"] == "red"
    assert words(result).startswith("Red: with 2 groups of 3 (6 animals), the chance of detecting")
    assert "is 5%, short of the wanted 80%" in words(result)
    assert "would need 64 a group" in words(result)


@pytest.mark.parametrize(
    ("options", "colour"),
    [
        ({"n": 18}, "green"),
        ({"n": 15}, "yellow"),
        ({"n": 12}, "red"),
        ({"n": 20, "power": 0.9}, "yellow"),
        ({"n": 18, "width": 1.4}, "green"),
        ({"n": 18, "width": 1.3}, "yellow"),
        ({"n": 18, "width": 1.1}, "red"),
    ],
)
def test_the_verdict_is_the_worst_of_its_checks(options, colour):
    assert holdsup.plan(groups=2, effect=1, **options).verdict == colour


def test_too_many_false_effects_make_a_powerful_design_red():
    groups = [{"name": "a", "n": 60}, {"name": "b", "n": 20, "sd": 3}]
    result = holdsup.plan(groups=groups, effect=4, test="pooled")
    assert (result.verdict, result.lights["standard"]) == ("red", "green")
    assert "would declare a false effect in" in words(result).split(". ")[0]
    assert holdsup.plan(groups=groups, effect=4).verdict == "green"


def test_without_an_effect_the_size_is_not_judged():
    result = holdsup.plan(groups=2, n=3)
    assert result.verdict is None
    assert result.to_frame().verdict.isna().all()
    assert words(result).startswith("The size has not been judged")
    assert words(holdsup.plan(groups=[2, 3], n=4, **QUICK)).startswith("The size has not been judged")


def test_a_design_with_far_too_many_animals_says_so():
    assert "far more animals than it needs" in words(holdsup.plan(groups=2, n=40, effect=1.5))
    assert "far more" not in words(holdsup.plan(groups=2, n=11, effect=1.5))


def test_an_application_opens_with_its_worst_part():
    parts = "".join(f"[[experiment]]\ngroups = 2\nn = {n}\neffect = 1\ndesign = 'standard'\n" for n in (2, 18, 10, 6))
    result = holdsup.plan(Upload("a.toml", f"format = 1\n{parts}[[experiment]]\ngroups = 2\nn = 5".encode()))
    assert result.verdict == "red"
    assert words(result).startswith("Red: this application asks for 82 animals")
    assert "(3 red, 1 green and 1 size not judged)" in words(result)


def test_a_grid_shows_verdicts():
    result = holdsup.plan(groups=2, n=[4, 15, 20], effect=1)
    assert under_effect(result).verdict["standard"].tolist() == ["red", "yellow", "green"]
    assert "the verdict is green for the standard design in 1," in words(result)


def test_plan_and_search_give_one_design_one_colour():
    options = {"groups": 5, "control": "G1", "effect": 1.4}
    found = holdsup.search(design="standard", **options)
    assert found.best.sizes.n1 == 22
    assert holdsup.plan(n=22, **options).verdict == found.columns()["verdict"][0] == "green"
    assert holdsup.plan(n=22, groups=5, control="G1").lights["standard"] == "red"
    assert "reference_n" not in found.design_file()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"light": {"reference_n": 3}}, "one comparison with 3 animals a group, not 17"),
        ({"light": {"yardstick": "own"}}, "one comparison with 6 animals a group, not 17"),
        ({"light": {"green_groups": 9}}, "the green limit is the error of the best of 9 groups, not 2"),
        ({"light": {"margin": 4}}, "400%, not 5%"),
        ({"power": 0.3}, "the wanted power is 30%, not 80%"),
        ({"alpha": 0.3}, "α is 0.3, not 0.05"),
    ],
)
def test_a_changed_limit_stands_right_under_the_verdict(options, said):
    single = holdsup.plan(groups=3, n=6, effect=1, **QUICK, **options)
    whole = holdsup.plan(
        Upload("a.toml", b"format = 1\n[[experiment]]\ngroups = 3\nn = 6"), effect=1, **QUICK, **options
    )
    for result in (single, whole, holdsup.plan(groups=[2, 3], n=6, effect=1, **QUICK, **options)):
        assert said in result.blocks()[1].text
    assert "changed" not in holdsup.plan(groups=3, n=6, effect=1, light={"reference_n": 17}, **QUICK).summary()


def test_power_is_that_of_the_comparison_that_carries_the_effect():
    result = holdsup.plan(n=10, reps=40_000, **TWO_BY_TWO)
    row = under_effect(result).loc["standard"]
    assert (row.power, row.power_any) == pytest.approx((0.53, 0.81), abs=0.012)
    assert (result.verdict, result.recommended) == ("red", "standard")


@pytest.mark.parametrize("adjust", ["holm", "bonferroni", "hochberg", "bh", "dunnett"])
def test_power_is_how_often_compare_declares_that_comparison(adjust):
    generator, names, hits = np.random.default_rng(3), ["wt / no", "wt / yes", "ko / no", "ko / yes"], []
    for _ in range(150 if adjust == "dunnett" else 500):
        groups = {name: generator.normal(1.5 * (name == "ko / yes"), 1, 10) for name in names}
        table = holdsup.compare(groups, comparisons=TWO_BY_TWO["comparisons"], adjust=adjust).columns()
        hits.append(table["p_adjusted"][2] <= 0.05 and table["estimate"][2] > 0)
    planned = under_effect(holdsup.plan(n=10, adjust=adjust, **TWO_BY_TWO)).power["standard"]
    assert np.mean(hits) == pytest.approx(planned, abs=3 * 0.5 / len(hits) ** 0.5)


def test_search_gives_the_interaction_its_power():
    found = holdsup.search(**TWO_BY_TWO)
    again = holdsup.plan(Upload("best.toml", found.design_file().encode()), seed=5)
    assert (again.verdict, again.recommended) == ("green", found.best.sizes.design)
    assert under_effect(again).power[again.recommended] >= 0.8


@settings(max_examples=25)
@given(
    groups=st.integers(2, 12),
    n=st.integers(3, 30),
    effect=st.floats(0.3, 3),
    control=st.sampled_from([None, "G1"]),
    design=st.sampled_from([None, "standard"]),
)
def test_advice_is_never_worse(groups, n, effect, control, design):
    result = holdsup.plan(groups=groups, n=n, effect=effect, control=control, design=design, reps=1000, max_reps=1000)
    now, then = (under_effect(result).loc[name] for name in ("standard", result.recommended))
    assert COLOURS.index(then.verdict) <= COLOURS.index(now.verdict)
    assert then.verdict != now.verdict or then.power >= now.power
    assert ("animals: the power" in words(result)) == (result.recommended != "standard")


@settings(max_examples=25)
@given(
    sizes=st.lists(st.tuples(st.integers(3, 9), st.sampled_from([1, 2])), min_size=2, max_size=5),
    order=st.randoms(use_true_random=False),
    keys=st.sampled_from([{}, {"control": "g0"}, {"control": "g0", "benefit": True}, {"effect_in": "g1"}]),
    distribution=st.sampled_from(["normal", "cauchy"]),
)
def test_no_figure_depends_on_the_effects_sign_or_the_groups_order(sizes, order, keys, distribution):
    def table(groups, sign):
        benefit = {"benefit": "higher" if sign > 0 else "lower"} if "benefit" in keys else {}
        result = holdsup.plan(groups=groups, effect=1.5 * sign, distribution=distribution, **keys | benefit, **QUICK)
        return result.to_frame().drop(columns="effect")

    groups = [{"name": f"g{index}", "n": n, "sd": sd} for index, (n, sd) in enumerate(sizes)]
    pd.testing.assert_frame_equal(table(groups, 1), table(order.sample(groups, len(groups)), -1), rtol=1e-4, atol=1e-6)


def test_the_bias_against_a_control_is_the_same_for_either_sign():
    up, down = (under_effect(holdsup.plan(groups=5, control="G1", n=10, effect=e)).bias["standard"] for e in (1, -1))
    assert up == pytest.approx(down)
    assert up == pytest.approx(0.105, abs=0.015)


def test_a_harmful_compound_cannot_win():
    groups = [{"name": "vehicle"}, {"name": "toxic", "location": -3}, {"name": "good", "location": 1.5}]
    either, higher = (holdsup.plan(groups=groups, n=12, control="vehicle", benefit=b) for b in (None, "higher"))
    for result, winner in ((either, "toxic − vehicle"), (higher, "good − vehicle")):
        won = result.evaluation.effects[0].draws[0].winners["replace"].contrast
        assert result.evaluation.experiment.comparisons[np.bincount(won).argmax()] == winner
    harm = holdsup.plan(groups=5, control="G1", n=10, effect=-2, benefit="higher")
    assert under_effect(harm).power.max() == 0
    assert "the stated effect is a harm" in words(harm)
    assert "harm" in holdsup.search(groups=5, control="G1", effect=-2, benefit="higher").obstacle


def test_compare_leads_with_the_benefit_and_names_the_harm():
    groups = {"vehicle": [5, 6, 7, 5.5], "toxic": [0, 1, 0.5, 0.2], "good": [8, 9, 7.5, 8.8]}
    lead = holdsup.compare(groups, control="vehicle", benefit="higher").blocks()[0].text
    assert lead.startswith("A significant benefit: the mean is 2.45 higher in good than in vehicle")
    assert "Significant harm: 'toxic − vehicle'" in lead


@pytest.mark.parametrize(
    "options",
    [{"comparisons": "control"}, {"benefit": "lower"}, {"benefit": "lower", "control": "a", "comparisons": "all"}],
)
def test_the_first_named_group_is_never_taken_for_the_control(options):
    with pytest.raises(holdsup.InputError, match="control"):
        holdsup.plan(groups=["a", "b", "c"], n=5, **options)


def test_search_names_what_confirm_needs(capsys):
    options = "--groups 4 --effect 2 --design pool --adjust tukey --alpha 0.1 --reps 500"
    text = " ".join(command(capsys, "search", *options.split())[1].split())
    assert "giving --design pool, --test pooled, --alpha 0.1 and --comparisons all." in text


def test_a_simple_plan_fits_one_screen_and_the_rest_comes_on_request(capsys):
    short, full = (
        command(capsys, "plan", "--groups", 24, "--n", 9, "--effect", 1.4, *more)[1] for more in ([], ["--details"])
    )
    assert len(short.splitlines()) <= 24
    assert "Mean squared error" not in short
    assert "Mean squared error" in full
    assert b"Mean squared error" in holdsup.plan(groups=3, n=5, **QUICK).render("html")
