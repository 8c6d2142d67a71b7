import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REFERENCE, command

import holdsup
from holdsup.experiments.plan.plots import panels_of
from holdsup.files import Upload
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.stats.experiments.contrasts import Family, critical_t, many_critical_t, t_test
from holdsup.stats.experiments.winner import find_winners

# Figure 10 of Zocholl et al., for 2 to 10 groups.
PAPER_LIGHTS = {
    6: ["GYRRRRRRR", "GYYYYGGGY", "RYYYGGGGY", "GGGGGGGGG"],
    12: ["GYRRRRRRR", "GYYYYYYYY", "RYYYYYGGY", "GGGGGGGGG"],
    18: ["GYRRRRRRR", "GYYYYYYYY", "RYYYYYYGY", "GGGGGGGGG"],
}


def planned(**options):
    return holdsup.plan(**options).to_frame().set_index(["effect", "design"])


@pytest.fixture(scope="module")
def study():
    return holdsup.reproduce("zocholl2026")


@pytest.mark.parametrize(
    "figure", ["mse", "coverage", "mse_vs_largest", "coverage_vs_largest", "ci_length", "rejection_rate"]
)
def test_the_324_scenarios_agree_with_the_reference(study, figure):
    reference = pd.read_csv(REFERENCE / "experiments/plan.csv")
    both = study.to_frame().merge(reference, on=["groups", "n", "effect", "design", "n1", "n2"], suffixes=("", "_ref"))
    assert len(both) == 324
    # A proportion of exactly 1 has no error of its own, so allow it one repetition.
    error = np.maximum(both[f"{figure}_mcse"], 1 / both.reps) * np.sqrt(1 + both.reps / both.reps_ref)
    gaps = (both[figure] - both[f"{figure}_ref"]) / error
    assert gaps.abs().max() < 4
    assert np.sqrt((gaps**2).mean()) < 1.3


def test_the_lights_are_the_papers(study):
    null = study.to_frame().query("effect == 0")
    letters = null.groupby(["n", "design"], sort=False).light.agg(lambda lights: "".join(x[0].upper() for x in lights))
    assert {n: letters[n].tolist() for n in PAPER_LIGHTS} == PAPER_LIGHTS
    assert list(study.plots()) == [f"figure-{number}" for number in (2, 3, 7, 8, 9, 10)]


def test_the_supplement_adds_weights_and_lights_under_effects(tmp_path):
    result = holdsup.reproduce("zocholl2026", supplement=True, reps=200, max_reps=200, output=tmp_path)
    errors = result.to_frame().query("design == 'bayes' and effect == 0").groupby("weight").mse.mean()
    assert errors[0.25] < errors[0.5] < errors[0.75]
    assert len(list(tmp_path.glob("*.png"))) == 12
    assert (tmp_path / "supplement-lights-effect-2.png").exists()


@given(seed=st.integers(0, 2**32), sizes=st.lists(st.integers(2, 15), min_size=2, max_size=9))
def test_the_winner_has_the_smallest_welch_p(seed, sizes):
    generator, df, family = np.random.default_rng(seed), np.array(sizes) - 1.0, Family.all_pairs(len(sizes))
    means, variances = generator.normal(size=(len(df), 150)), generator.chisquare(df[:, None], (len(df), 150))
    groups = family.members
    p = t_test(family.weights[..., None], means[groups], variances[groups], df[groups, None], welch=True).p
    assert np.array_equal(find_winners(family, means, variances, df), p.argmin(axis=0))


@given(alpha=st.floats(1e-6, 0.5), least=st.floats(1, 200))
def test_interpolated_critical_values_are_exact_enough(alpha, least):
    df = least * np.array([1, 1.3, 2, 50])
    np.testing.assert_allclose(many_critical_t(alpha, df), critical_t(alpha, df), rtol=1e-8)


class TestFaultsOfTheOriginalApp:
    def test_a_chosen_pair_is_tested_against_its_own_contrast(self):
        groups = [{"name": "a"}, {"name": "b", "location": 5}, {"name": "c", "location": 2}]
        row = planned(groups=groups, n=8, comparisons=[["c", "b"]]).loc[3, "standard"]
        assert row.mse == pytest.approx(2 / 8, abs=4 * row.mse_mcse)

    def test_group_10_comes_after_group_2(self):
        experiment = holdsup.plan(groups=11, n=4, effect=1, control="G1", reps=100).evaluation.experiment
        assert experiment.comparisons[:2] + experiment.comparisons[-2:] == [
            "G2 − G1",
            "G3 − G1",
            "G10 − G1",
            "G11 − G1",
        ]
        assert experiment.effects[0].shifted == ("G11",)

    @pytest.mark.parametrize("effect", [3, -3])
    def test_the_bayesian_estimate_has_the_effects_sign(self, effect):
        (draws, *_) = holdsup.plan(groups=2, n=20, effect=effect).evaluation.effects[0].draws
        assert draws.winners["bayes"].estimate.mean() == pytest.approx(effect, abs=0.1)

    def test_the_winner_does_not_depend_on_the_adjustment(self):
        plain, adjusted = (planned(groups=10, n=6, adjust=name) for name in ("none", "all"))
        assert plain.mse.tolist() == adjusted.mse.tolist()

    @given(groups=st.integers(2, 30), n=st.integers(4, 30))
    def test_two_stages_never_get_more_animals(self, groups, n):
        rows = holdsup.plan(groups=groups, n=n, reps=100, max_reps=100).columns()
        assert rows["n1"][1] == n * groups // (groups + 2)
        assert groups * n - 1 <= rows["animals"][1] == groups * rows["n1"][1] + 2 * rows["n2"][1] <= groups * n

    def test_intervals_are_marked_when_they_miss_the_truth_not_when_they_exclude_zero(self):
        result = holdsup.plan(groups=2, n=20, effect=3)
        panel = result.plot("intervals").figure.axes[4]
        marked = len(panel.lines[0].get_xdata()) / len(panel.collections[0].get_segments())
        assert panel.get_title().startswith("Standard\neffect 3")
        assert 0.02 < marked < 0.1

    def test_power_does_not_count_wrong_winners(self):
        row = planned(groups=10, n=6, effect=1e-6).loc[1e-6, "replace"]
        # The shifted group is in 9 of 45 pairs, and half of those declarations have the wrong sign.
        assert row.power == pytest.approx(row.null_rate * 9 / 45 / 2, abs=4 * row.power_mcse)
        assert row.sign_error_rate == pytest.approx(0.5, abs=4 * row.sign_error_rate_mcse)

    def test_every_run_has_a_seed_and_its_errors(self):
        first, again, other = (holdsup.plan(groups=5, n=6, seed=seed) for seed in (None, None, 1))
        assert first.render("json") == again.render("json") != other.render("json")
        assert "Seed 2026" in " ".join(first.summary().split())

    def test_few_repetitions_do_not_let_a_red_design_escape(self):
        assert {holdsup.plan(groups=4, n=6, reps=100, seed=seed).lights["standard"] for seed in range(30)} == {"red"}


def test_monte_carlo_errors_match_the_scatter_between_seeds():
    runs = pd.concat(planned(groups=4, n=8, effect=1, reps=1000, max_reps=1000, seed=s).loc[1] for s in range(120))
    for figure in ("mse", "bias", "power", "exaggeration", "ci_length", "best_winner_rate"):
        ratio = runs.groupby("design")[figure].std() / runs.groupby("design")[f"{figure}_mcse"].mean()
        assert ratio.between(0.75, 1.25).all(), (figure, ratio)


def test_power_uses_tests_that_hold_the_error_rate():
    null = planned(groups=10, n=12, reps=40_000, pooling="merged").loc[0]
    np.testing.assert_allclose(null.rejection_rate, [0.62, 0.28, 0.05, 0.02], atol=0.012)
    assert (null.null_rate <= 0.05 + 3 * null.null_rate_mcse).all()
    evaluation = holdsup.plan(groups=10, n=12, seed=1, pooling="merged").evaluation
    fresh = np.concatenate([np.abs(d.winners["pool"].test.t) for d in evaluation.null.draws])
    assert (fresh > null.critical_t["pool"]).mean() == pytest.approx(0.05, abs=0.008)


@pytest.mark.parametrize(("options", "exact"), [({}, "tukey"), ({"control": "G1"}, "dunnett")])
def test_all_adjustments_run_together(options, exact):
    row = planned(groups=5, n=8, test="pooled", adjust="all", reps=40_000, **options).loc[0, "standard"]
    rate = {name: row[f"rejection_rate_{name.replace('-', '_')}"] for name in NAMES}
    assert rate[exact] == pytest.approx(0.05, abs=0.0035)
    assert rate["bonferroni"] == rate["holm"] == rate["shaffer"] <= rate["hochberg"] <= rate["hommel"] <= rate["bh"]
    assert rate["bonferroni"] < rate[exact] == rate[f"{exact}-step-down"] < rate["none"]
    assert row.p_adjusted_none < row[f"p_adjusted_{exact}"] < row.p_adjusted_bonferroni


def test_a_light_near_its_limit_gets_more_repetitions_and_then_says_borderline():
    # Replace has an error of 11/10 here, so this margin puts the limit exactly on it.
    result = holdsup.plan(groups=4, n=11, n1=5, n2=10, light={"margin": 0.1}, max_reps=40_000)
    row = result.to_frame().set_index("design").loc["replace"]
    assert (row.reps, row.borderline) == (40_000, True)
    assert "BORDERLINE" in result.summary()
    assert holdsup.plan(groups=24, n=9).columns()["reps"][0] == 10_000


def test_by_its_own_yardstick_the_light_is_the_same_whatever_the_effect():
    with_effect = planned(groups=6, n=8, effect=5, light={"yardstick": "own"})
    assert with_effect.loc[0].light.tolist() == planned(groups=6, n=8).light.tolist()
    assert with_effect.loc[5].light.isna().all()


def test_the_lights_reference_is_a_setting():
    assert holdsup.plan(groups=5, n=8, light={"green_groups": 5, "yellow_groups": 6}).lights["standard"] == "green"
    assert holdsup.plan(groups=5, n=32, light={"reference_n": 8}).lights["standard"] == "green"


@given(sd=st.sampled_from([1e-8, 0.3, 1e9]), offset=st.floats(-50, 50))
def test_results_follow_the_outcomes_units(sd, offset):
    options = {"groups": 3, "n": 6, "reps": 200, "max_reps": 200}
    one, other = planned(effect=1, **options), planned(effect=sd, sd=sd, location=offset * sd, **options)
    np.testing.assert_allclose(other.mse, one.mse * sd**2, rtol=1e-6)
    np.testing.assert_allclose(other.power, one.power)


def test_an_impossible_design_leaves_the_possible_one():
    result = holdsup.plan(groups=2, n=3)
    assert result.lights == {"standard": "green"}
    assert "stage 1 would have 1 animal a group" in result.notes()[0]
    assert b"stage 1 would have" in result.render("html")
    assert list(holdsup.plan(groups=3, n1=4, n2=1).lights) == ["standard", "pool"]


def test_two_hundred_groups_of_their_own():
    groups = [{"name": f"line {index}", "n": 3 + index % 4, "sd": 1 + index % 3} for index in range(200)]
    result = holdsup.plan(groups=groups, reps=200, max_reps=200)
    assert result.lights["standard"] == "red"
    assert max(result.columns()["animals"]) == 900


def test_failed_repetitions_are_counted_and_shown(monkeypatch):
    from holdsup.experiments.analysis import designs

    real = designs.mixture_posterior

    def failing(d1, *others, **options):
        return real(np.where(np.arange(len(d1)) % 100 == 0, np.nan, d1), *others, **options)

    monkeypatch.setattr(designs, "mixture_posterior", failing)
    result = holdsup.plan(groups=24, n=9)
    assert result.columns()["failed"] == [0, 0, 0, 100]
    assert np.isfinite(result.columns()["mse"]).all()
    assert "100 simulated analyses failed" in result.summary()


def test_plots_show_the_very_experiments_that_were_tallied():
    evaluation = holdsup.plan(groups=24, n=9).evaluation
    estimates = panels_of(evaluation)[0][3].winners()[0]
    assert (estimates**2).mean() == pytest.approx(evaluation.null.figure("bayes", "mse").value, rel=1e-12)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--groups 4 --n 6 --sd -1", "sd cannot be -1"),
        ("--groups 4 --n 6 --sd nan", "sd cannot be nan"),
        ("--groups a,b --n 6 --sd 1 0", "sd cannot be 0"),
        ("--groups a,b,c --n 6 --sd 1 2", "one value for each group"),
        ("--groups 4 --n 6 --control G9", "no group 'G9'"),
        ("--groups 4 --n 6 --pair G1 G1", "paired with itself"),
        ("--groups a,a --n 6", "named twice"),
        ("--groups 100000 --n 6", "300"),
        ("--groups 1 --n 6", "groups cannot be 1"),
        ("--groups 4 --n 1", "n cannot be 1"),
        ("--groups 4 --n 10000000", "100000"),
        ("--groups 4", "--n 9"),
        ("--n 4", "--groups 10"),
        ("--groups 300 --n 6 --reps 1000000000", "core-hours"),
        ("--groups 2..300 --n 4,5", "limit of 400"),
        ("--groups 4 --n 6 --adjust tuckey", "Did you mean 'tukey'"),
        ("--groups 4 --n 6 --weight 2", "weight cannot be 2"),
        ("--groups 4 --n 6 --effect 1 --control G1 --effect-in G1", "control"),
        ("--groups 4 --n 6 --distribution lognormal --sd 30", "natural log"),
        ("--groups 4 --n 7 --cluster-size 3 --icc 0.1", "such as 9"),
        ("--groups 4 --n 6 --cluster-size 3", "icc is missing"),
        ("--groups 4 --n 6 --contrast G1=1,G2=1", "add up to 0"),
        ("--groups 2 --n 3 --design bayes", "not possible"),
        ("--groups 4 --n 6 --output plan.doc", ".docx"),
        ("missing.toml", "Cannot read"),
    ],
)
def test_bad_input_gets_one_clear_message(capsys, words, message):
    status, out, error = command(capsys, "plan", *words.split())
    assert (status, out) == (2, "")
    assert message in error


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("groups = 3", "format = 1"),
        ("format = 2", "Update holdsup"),
        ("format = 1\ngroups = 3\nefect = 1", "unknown key 'efect'. Did you mean 'effect'"),
        ("format = 1\n[[groups]]\nname = 'a'\nlocaton = 1", "Did you mean 'location'"),
        ("format = 1\ngroups = 3\nn = 4\nsd = 1,5", "line 4"),
        ("format = 1\ngroups = 3\nn = true", "n cannot be True"),
    ],
)
def test_a_bad_design_file_names_the_cause(text, message):
    with pytest.raises(holdsup.InputError, match=message):
        holdsup.plan(Upload("design.toml", text.encode()))


def test_options_python_and_the_saved_design_file_give_the_same_digits(capsys):
    words = "--groups wt,ko,het --sizes 6 8 7 --sd 1 2 1 --effect -1.5 --pair wt ko --contrast wt=-1,ko=1/2,het=1/2"
    _, out, _ = command(capsys, "plan", *words.split(), "--seed", 5, "--format", "json")
    result = holdsup.plan(
        groups=[{"name": "wt", "n": 6}, {"name": "ko", "n": 8, "sd": 2}, {"name": "het", "n": 7}],
        effect=-1.5,
        comparisons=[("wt", "ko"), {"weights": {"wt": -1, "ko": 0.5, "het": 0.5}}],
        seed=5,
    )
    again = holdsup.plan(Upload("design.toml", result.design_file().encode()))
    assert json.loads(out) == json.loads(result.render("json")) == json.loads(again.render("json"))
