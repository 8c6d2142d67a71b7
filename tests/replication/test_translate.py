import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import ndtr, ndtri
from support import command

import holdsup
from holdsup import InputError, assess, pool, stats, translate

REVIEW, ANIMALS = holdsup.example("made_up_review"), holdsup.example("made_up_animals")


def studies(animals, humans=(), se=0.1, names=("rat", "human")):
    estimates = [*animals, *humans]
    species = [names[0]] * len(animals) + [names[1]] * len(humans)
    return {"species": species, "estimate": estimates, "se": [se] * len(estimates)}


def words(result):
    return " ".join(result.summary().split())


def test_with_the_wald_test_it_is_pool_and_then_assess():
    table = pd.read_csv(REVIEW)
    animal, human = (pool(table[(table.species == "human") == chosen], test="wald") for chosen in (False, True))
    pair = assess(original=(animal.estimate, animal.se), replication=(human.estimate, human.se), benefit="lower")
    ours = translate(REVIEW, benefit="lower", test="wald").to_frame()
    assert len(ours) == 9
    for rule, value, threshold, success in ours.itertuples(index=False):
        score = pair.scores[rule]
        assert (value, threshold, success) == (
            pytest.approx(score.value[0], rel=1e-10),
            score.threshold,
            score.success[0],
        )


@pytest.mark.parametrize(("test", "for_humans"), [(None, "wald"), ("hartung-knapp", "hartung-knapp")])
def test_the_rules_get_the_p_values_of_each_species_test(test, for_humans):
    table = pd.read_csv(REVIEW)
    animal, human = pool(table[table.species != "human"]), pool(table[table.species == "human"], test=for_humans)
    values = translate(REVIEW, benefit="lower", test=test).to_frame().set_index("rule").value
    z = -ndtri(animal.p / 2), -ndtri(human.p / 2)
    assert values["two_trials"] == pytest.approx(max(animal.p, human.p) / 2)
    assert values["golden"] == pytest.approx(stats.sceptical_p(*z, (animal.se / human.se) ** 2))


RATS = [-0.9, -1.1, -0.7, -0.8, -1.0, -0.9]


def test_a_second_equal_trial_keeps_all_nine_rules():
    for trials in (1, 2):
        table = studies(RATS, [-0.4] * trials) | {"se": [0.3] * 6 + [0.08] * trials}
        assert translate(table, benefit="lower").to_frame().success.sum() == 9


@settings(max_examples=40, deadline=None, derandomize=True)
@given(effect=st.floats(0.01, 1.5), se=st.lists(st.floats(0.02, 0.6), min_size=2, max_size=5))
def test_a_trial_that_agrees_never_weakens_the_verdict(effect, se):
    before, after = (
        translate(studies(RATS, [-effect] * len(each)) | {"se": [0.3] * 6 + each}, benefit="lower")
        for each in (se[:-1], se)
    )
    assert after.human.z > before.human.z
    # These two compare the effects' sizes, so a precise small effect can rightly count against them.
    for rule in set(before.scores) - {"meta_analysis", "replication_bf"}:
        assert after.scores[rule].value[0] <= before.scores[rule].value[0] * (1 + 1e-9)


def with_shams(treated, sham):
    """Made up: four rat studies and a trial, whose controls have a mean of 40."""
    return {
        "species": ["rat"] * 4 + ["human"],
        "m_t": [treated + step for step in (0, 1, -1, 2, 0)],
        "m_c": [40] * 5,
        "m_sham": sham if isinstance(sham, list) else [sham] * 5,
        **{f"sd_{arm}": [8, 9, 7, 8.5, 12] for arm in "tc"},
        **{f"n_{arm}": [10, 10, 10, 10, 100] for arm in "tc"},
    }


@pytest.mark.parametrize("benefit", ["lower", "higher"])
@pytest.mark.parametrize("treated", [28, 52])
@pytest.mark.parametrize("sham", [0, 80])
def test_the_normalised_difference_has_the_direction_of_g(benefit, treated, sham):
    table, helps = with_shams(treated, sham), (treated < 40) == (benefit == "lower")
    nmd, g = (translate(table, benefit=benefit, measure=measure) for measure in ("nmd", "smd"))
    assert nmd.human.pooled.estimate == pytest.approx(100 * (treated - 40) / 40)
    assert nmd.to_frame().success.tolist() == g.to_frame().success.tolist() == [helps] * 9
    scenario = holdsup.simulate(table, benefit=benefit, measure="nmd", reps=16).scenario
    assert scenario.benefit == benefit and np.sign(scenario.animal.effect[1]) == np.sign(treated - 40)


def test_deficits_of_both_signs_and_trials_without_a_sham_are_asked_about():
    with pytest.raises(InputError, match=r"row 2, .*above the control's here, but below it in row 1"):
        translate(with_shams(28, [0, 80, 0, 0, 0]), benefit="lower", measure="nmd")
    for run in (translate, holdsup.simulate):
        with pytest.raises(InputError, match=r"row 5, .*human study has no sham mean"):
            run(with_shams(28, [0, 0, 0, 0, None]), benefit="lower", measure="nmd")


def test_a_ratio_of_negative_means_has_the_direction_of_g():
    table = with_shams(28, 0) | {"m_t": [28, 29, 27, 30, -24], "m_c": [40] * 4 + [-16]}
    assert translate(table, benefit="lower", measure="log-ratio").human.pooled.estimate == pytest.approx(
        np.log(16 / 24)
    )


def test_the_effects_lead_and_a_trial_that_is_not_significant_is_no_translation():
    result = translate(studies(RATS, [-0.09]) | {"se": [0.05] * 7}, benefit="lower")
    assert result.scores["controlled"].success[0]
    assert words(result).startswith("The effect is -0.900 in animals (95% interval -1.05 to -0.752; 6 studies) and")
    assert "10% of the animals', and is not significant" in words(result) and "translated" not in words(result)


def test_a_human_row_that_cannot_be_used_stands_beside_the_finding():
    result = translate(studies(RATS, [None]), benefit="lower")
    assert "1 human study could not be used" in result.blocks()[0].text


def test_a_review_of_g_is_simulated_with_a_variance_of_one():
    scenario = holdsup.simulate(REVIEW, benefit="lower", reps=16).scenario
    assert scenario.animal.variance == scenario.human.variance == (1,)


def test_two_harmful_results_are_no_translation():
    harmful = studies([1, 1.1, 0.9, 1], [1])
    assert translate(harmful, benefit="higher").to_frame().success.all()
    result = translate(harmful, benefit="lower")
    assert not result.to_frame().success.any()
    assert result.criteria == {"none": True, "lenient": False, "strict": False}
    published = translate(harmful, benefit="lower", require_same_sign=False).to_frame()
    assert published.rule[published.success].tolist() == ["replication_bf"]


def test_two_heterogeneous_null_studies_seldom_pass_the_strict_criterion():
    estimates = np.random.default_rng(5).normal(0, 0.4, (600, 2))
    passed = {
        test: np.mean(
            [translate(studies(pair, [0]), benefit="lower", test=test).criteria["strict"] for pair in estimates]
        )
        for test in (None, "wald")
    }
    assert passed[None] <= 0.025 and passed["wald"] > 0.09


def test_the_text_says_when_only_the_wald_test_would_succeed():
    assert "The Wald test ignores that" in words(translate(studies([1, 0.5], [0.4]), benefit="higher"))


@pytest.mark.parametrize(("measure", "equal"), [("md", False), ("md-pooled", True)])
def test_a_single_study_gets_its_t_test(measure, equal):
    from scipy.stats import ttest_ind_from_stats

    summaries = {"m_t": 12, "sd_t": 2, "n_t": 5, "m_c": 9, "sd_c": 3, "n_c": 7}
    table = {name: [value] for name, value in summaries.items()} | {"species": ["rat"]}
    found = translate(table, benefit="higher", measure=measure).table("findings").to_frame()
    expected = ttest_ind_from_stats(*summaries.values(), equal_var=equal, alternative="greater")
    assert found.p_one_sided[0] == pytest.approx(expected.pvalue)


def test_a_trial_of_the_advised_size_has_the_power():
    result = translate(ANIMALS, benefit="lower", measure="md", human_sd=12, shrinkage=0.6, power=0.9)
    n = result.table("size").to_frame().set_index(["rule", "design_prior"]).n["two_trials", "conditional"]
    effect = 0.4 * abs(result.animal.pooled.estimate)
    assert ndtr(effect / (12 * np.sqrt(2 / np.array([n - 1, n]))) + ndtri(0.025)).tolist() == pytest.approx(
        [0.9] * 2, abs=0.003
    )
    assert n == np.ceil(2 * (12 * (ndtri(0.975) + ndtri(0.9)) / effect) ** 2)
    assert words(result).startswith("The animal studies support going on")


def test_no_trial_is_surer_than_the_animal_studies_are_of_the_sign():
    result = translate(studies([0.5, 0.1, 0.4]), benefit="higher", shrinkage=0, power=0.99)
    frame = result.to_frame().set_index("rule")
    assert frame.highest_power["controlled"] == pytest.approx(ndtr(result.animal.z), abs=1e-4)
    assert frame.success.isna().all()
    assert "only the lenient criterion" in words(result) and "`human_sd`" in words(result)


def test_no_trial_is_planned_without_a_benefit():
    result = translate(ANIMALS, benefit="higher")
    assert words(result).startswith("Do not go on") and result.trial is None


@pytest.mark.parametrize(
    ("name", "is_human"),
    [
        *((name, True) for name in ("Human", "HUMANS", "Homo sapiens", "human (RCT)", "patients")),
        *(
            (name, False)
            for name in ("non-human primate", "nonhuman primate", "humanized mouse", "German shepherd dog")
        ),
    ],
)
def test_humans_are_told_from_animals(name, is_human):
    assert (translate(studies([1, 1.2], [0.5], names=("rat", name)), benefit="higher").human is not None) == is_human


def test_other_names_for_humans_can_be_given_and_a_misspelling_is_caught():
    named = translate(studies([1, 1.2], [0.5], names=("rat", "Phase II")), benefit="higher", human_label="phase ii")
    assert named.human.pooled.estimate == 0.5
    with pytest.raises(InputError, match=r"row 3, column 'species': it is not plain whether 'Humna'"):
        translate(studies([1, 1.2], [0.5], names=("rat", "Humna")), benefit="higher")
    with pytest.raises(InputError, match="no animal studies"):
        translate(studies([], [0.5]), benefit="higher")


def test_the_forest_plot_is_by_species():
    from matplotlib.figure import Figure

    ax = translate(REVIEW, benefit="lower").plot(ax=Figure().add_subplot())
    pooled = [label.get_text() for label in ax.get_yticklabels() if not label.get_text().startswith("made-up")]
    assert pooled == ["Pooled: rat", "Pooled: mouse", "All animals", "Humans"]


def test_the_command_line(capsys):
    status, out, err = command(capsys, "translate", REVIEW, "--benefit", "lower", "--format", "csv")
    pd.testing.assert_frame_equal(pd.read_csv(io.StringIO(out)), translate(REVIEW, benefit="lower").to_frame())
    assert status == 0 and "Taken as animals: 'rat', 'mouse'" in err
    assert command(capsys, "translate", REVIEW)[0] == 2
    assert "'species'" in command(capsys, "translate", holdsup.example("made_up_pairs"), "--benefit", "lower")[2]
