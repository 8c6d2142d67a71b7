"""What is planned is what is analysed: simulated experiments, handed to `compare` and `confirm` as made-up data."""

import json
import logging

import numpy as np
import pytest
from scipy import stats

import holdsup
from holdsup.engine.runner import stream
from holdsup.experiments.outcomes import DISTRIBUTIONS, Population
from holdsup.stats.experiments.adjustments import NAMES

REPS = 6
# In the order in which a plan puts them: from the most precise mean to the least.
GROUPS = [{"name": "a", "n": 14}, {"name": "b", "n": 8}, {"name": "c", "n": 7}, {"name": "d", "n": 4, "sd": 2}]
MIXED = [["a", "b"], {"weights": {"a": -1, "c": 0.5, "d": 0.5}}, ["c", "d"]]
FOUR = {"a": [1.0, 1.2, 0.7, 1.1], "b": [2.0, 2.6, 1.9], "c": [0.0, 3, 5, 1, 2], "d": [4.0, 1, 6, 3]}


def simulated(monkeypatch, **options):
    """The experiment, what its simulation reported, and each sample that it drew, with the sample's groups."""
    evaluation = holdsup.plan(groups=GROUPS, effect=1, reps=100, max_reps=100, **options).evaluation
    drawn, draw = [], Population.draw

    def recording(self, generator, groups, n, reps):
        sample, naive = draw(self, generator, groups, n, reps)
        drawn.append((np.broadcast_to(groups, sample.mean.shape), sample))
        return sample, naive

    with monkeypatch.context() as patch:
        patch.setattr(Population, "draw", recording)
        draws = evaluation.effects[0].trial.draw(stream(1), REPS)
    return evaluation.experiment, draws, drawn


def animals(drawn, rep):
    """A table of animals that have exactly this repetition's sizes, means and sums of squares."""
    groups, sample = drawn
    table = {"group": [], "value": []}
    for row, n in enumerate(sample.n[:, 0].astype(int)):
        pattern = stats.zscore(np.arange(n) ** 2) / np.sqrt(n)
        table["group"] += [GROUPS[groups[row, rep]]["name"]] * n
        table["value"] += list(sample.mean[row, rep] + np.sqrt(sample.squares[row, rep]) * pattern)
    return table


@pytest.mark.parametrize("test", [None, "welch", "pooled"])
@pytest.mark.parametrize(
    "options", [{"control": "a"}, {"comparisons": MIXED}, {"control": "a", "benefit": "higher"}], ids=str
)
def test_compare_gives_the_simulations_winner_under_every_adjustment(monkeypatch, test, options):
    _, draws, (drawn, *_) = simulated(monkeypatch, test=test, adjust="all", **options)
    for rep in range(REPS):
        for adjust in NAMES:
            table = holdsup.compare(animals(drawn, rep), adjust=adjust, test=test, **options).columns()
            planned = draws.adjusted[adjust]
            best = planned.contrast[rep]
            if "benefit" in options and table["estimate"].min() < 0:
                # A plan leaves harms untested, which can only raise the winner's adjusted p.
                assert planned.p[rep] >= table["p_adjusted"][best] * (1 - 1e-4)
                continue
            assert table["p_adjusted"][best] == table["p_adjusted"].min()
            assert table["estimate"][best] == pytest.approx(planned.estimate[rep], rel=1e-10)
            # The simulation interpolates the pooled joint distribution in a table.
            is_tabulated = test != "welch" and adjust.startswith(("dunnett", "tukey"))
            assert table["p_adjusted"][best] == pytest.approx(planned.p[rep], rel=1e-4 if is_tabulated else 1e-10)
        single = holdsup.compare(animals(drawn, rep), adjust="none", test=test, **options).columns()
        for column in ("estimate", "se", "df", "lower", "upper"):
            planned = draws.winners["standard"]
            assert single[column][planned.contrast[rep]] == pytest.approx(getattr(planned, column)[rep], abs=1e-8)


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
@pytest.mark.parametrize("test", ["calibrated", "welch", "pooled"])
def test_confirm_gives_the_simulations_four_designs(monkeypatch, test, distribution):
    options = {"test": test, "weight": 0.3, "alpha": 0.1}
    experiment, draws, (alone, first, second) = simulated(monkeypatch, distribution=distribution, **options)

    def check(design, rep, *stages):
        planned = draws.winners[design]
        row = holdsup.confirm(*stages, comparisons="all", **options).to_frame().set_index("design")
        found = row.loc[design, ["estimate", "se", "lower", "upper"]].tolist()
        expected = [part[rep] for part in (planned.estimate, planned.se, planned.lower, planned.upper)]
        np.testing.assert_allclose(found, expected, rtol=0, atol=(1e-5 if design == "bayes" else 1e-8) * expected[1])

    for rep in range(REPS):
        for design in ("pool", "replace", "bayes"):
            check(design, rep, animals(first, rep), animals(second, rep))
        pair = experiment.family.members[:, draws.winners["standard"].contrast[rep]]
        check("standard", rep, animals(alone, rep), {experiment.names[group]: [1, 2, 4] for group in pair})


def test_repetitions_stay_in_order_when_winners_differ_in_width(monkeypatch):
    experiment, draws, (_, first, *seconds) = simulated(monkeypatch, comparisons=MIXED)
    reported = draws.winners["replace"]
    widths = experiment.family.widths[reported.contrast]
    assert sorted(widths) != list(widths)
    for rep in range(REPS):
        screened = holdsup.compare(animals(first, rep), comparisons=MIXED).columns()
        assert screened["p_adjusted"][reported.contrast[rep]] == screened["p_adjusted"].min()
        second = animals(seconds[widths[rep] - 2], np.sum(widths[:rep] == widths[rep]))
        again = holdsup.compare(second, comparisons=[MIXED[reported.contrast[rep]]]).columns()
        assert again["estimate"][0] == pytest.approx(reported.estimate[rep])


def test_confirm_pools_stage_1_over_all_its_groups_as_compare_does():
    standard = holdsup.confirm(FOUR, {"a": [1, 2], "b": [2, 4]}, control="a", test="pooled").columns()["se"][0]
    variance = sum(np.var(values) * len(values) for values in FOUR.values()) / (16 - 4)
    assert standard == pytest.approx(np.sqrt(variance * (1 / 4 + 1 / 3)))
    assert standard == pytest.approx(holdsup.compare(FOUR, test="pooled").columns()["se"][0])


def test_groups_without_variation_borrow_none_in_confirm_or_compare():
    first = {"a": [1, 1], "b": [2, 2], "c": [1, 5]}
    assert np.isnan(holdsup.confirm(first, {"a": [1, 2], "b": [2, 4]}, control="a", test="pooled").columns()["p"][0])
    assert np.isnan(holdsup.compare(first, test="pooled").columns()["p"][0])


def test_welch_with_dunnett_is_sidaks_adjustment_of_welchs_p():
    p = np.array([stats.ttest_ind(FOUR[name], FOUR["a"], equal_var=False).pvalue for name in "bcd"])
    result = holdsup.compare(FOUR, control="a", test="welch", adjust="dunnett")
    table = result.columns()
    np.testing.assert_allclose(table["p_adjusted"], 1 - (1 - p) ** 3)
    critical = (table["upper"] - table["estimate"]) / table["se"]
    np.testing.assert_allclose(critical, stats.t.isf((1 - 0.95 ** (1 / 3)) / 2, table["df"]))
    assert "Šidák" in result.notes()[-1]
    stepped = holdsup.compare(FOUR, control="a", test="welch", adjust="dunnett-step-down").columns()["p_adjusted"]
    np.testing.assert_allclose(np.sort(stepped), np.maximum.accumulate(1 - (1 - np.sort(p)) ** [3, 2, 1]))


def test_welch_with_dunnett_holds_its_level_where_the_pooled_test_does_not():
    groups = [{"name": "control", "n": 40}, *({"name": name, "n": 10, "sd": 3} for name in "abcd")]
    options = {"groups": groups, "control": "control", "adjust": "dunnett", "reps": 40_000, "max_reps": 40_000}
    welch, pooled = (holdsup.plan(test=test, **options).columns()["null_rate"][0] for test in ("welch", "pooled"))
    assert 0.045 < welch < 0.055 < 0.063 < pooled


def test_dunnett_alone_pools_the_variance_in_a_plan_too():
    options = {"groups": GROUPS, "control": "a", "adjust": "dunnett", "reps": 200, "max_reps": 200}
    assert holdsup.plan(**options).render("csv") == holdsup.plan(test="pooled", **options).render("csv")


def test_a_checkpoint_of_the_earlier_dunnett_method_is_recomputed(tmp_path, caplog):
    options = {"groups": 3, "n": 6, "adjust": "dunnett", "reps": 200, "max_reps": 200}
    # Another seed's tallies stand in for the earlier method's, whose settings named no method.
    holdsup.plan(checkpoint=tmp_path, seed=1, **options)
    stored = json.loads((tmp_path / "checkpoint.json").read_text())
    stored["settings"]["seed"] = 2026
    del stored["settings"]["method"]
    (tmp_path / "checkpoint.json").write_text(json.dumps(stored))
    with caplog.at_level(logging.WARNING, "holdsup"):
        for _ in range(2):
            assert holdsup.plan(checkpoint=tmp_path, **options).render("csv") == holdsup.plan(**options).render("csv")
    assert caplog.text.count("starts again") == 1


def test_compare_tests_a_contrast_as_least_squares_does():
    contrast = {"weights": {"c": 0.5, "a": -1, "d": 0.5}, "name": "treated − a"}
    result = holdsup.compare(FOUR, comparisons=[contrast, {"weights": {"b": 2, "a": -2}}], test="pooled")
    wide, pair = result.to_frame().itertuples()
    model = np.repeat(np.eye(4), [len(values) for values in FOUR.values()], axis=0)
    means, (squares,), *_ = np.linalg.lstsq(model, np.concatenate(list(FOUR.values())))
    weights = np.array([-1, 0, 0.5, 0.5])
    se = np.sqrt(squares / 12 * weights @ np.linalg.solve(model.T @ model, weights))
    assert (wide.estimate, wide.se, wide.df) == pytest.approx((weights @ means, se, 12))
    assert (wide.comparison, wide.a, wide.b, wide.n_a, wide.n_b) == ("treated − a", "a", "c, d", 4, 9)
    assert np.isnan(wide.hedges_g)
    assert (pair.a, pair.b, pair.hedges_g) == ("a", "b", holdsup.compare(FOUR).columns()["hedges_g"][0])
    assert "treated − a" in result.summary()


def test_a_lone_animal_outside_a_contrast_does_not_spoil_it():
    groups = {"lone": [1.0], **FOUR}
    found, expected = (holdsup.compare(each, comparisons=MIXED).columns()["p"] for each in (groups, FOUR))
    np.testing.assert_allclose(found, expected, equal_nan=False)


@pytest.mark.parametrize(
    ("comparisons", "message"),
    [
        ({"weights": {"a": 1, "b": 1}}, "add up to 0"),
        ({"weights": {"a": -1, "x": 1}}, "no group 'x'"),
        ({"weights": {"a": -1, "b": "one"}}, "weights cannot be one"),
        ([{"wieghts": {"a": -1, "b": 1}}], "Did you mean 'weights'"),
        ({"main": "drug"}, "as weights of the groups"),
        ("interactions", "as weights of the groups"),
        ([3], "comparisons"),
    ],
)
def test_a_bad_contrast_gets_a_clear_message(comparisons, message):
    with pytest.raises(holdsup.InputError, match=message):
        holdsup.compare(FOUR, comparisons=comparisons)


def test_an_unknown_outcome_is_an_error():
    with pytest.raises(holdsup.InputError, match="distribution cannot be 'gamma'"):
        holdsup.plan(groups=2, n=4, distribution="gamma")
