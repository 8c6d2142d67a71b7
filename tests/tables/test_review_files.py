"""Reviews as reviewers keep them: each gives the effects of the clean table, or a question whose answer does."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from support import text_file, unshipped

import holdsup
from holdsup import InputError

FILES = Path(__file__).parent / "inputs" / "reviews"
CLEAN = pd.read_csv(FILES / "clean.csv")


def effects(source, **options):
    table = holdsup.pool(source, **options).table("effects").columns()
    return np.array([table["estimate"], table["se"]])


def differences(table, n_c):
    return [table.m_t - table.m_c, np.sqrt(table.sd_t**2 / table.n_t + table.sd_c**2 / n_c)]


@pytest.mark.parametrize(
    "name",
    ["clean.csv", "sd-or-sem.csv", "spread-type-column.csv", "own-headers.csv", "two-header-rows.xlsx",
     "arms-lettered.csv", "merged-study-cells.xlsx"],
)  # fmt: skip
def test_each_form_gives_the_same_effects_with_the_shared_controls_divided(name):
    arms = CLEAN.groupby("study").study.transform("size")
    # The files give standard errors to four decimals.
    np.testing.assert_allclose(effects(FILES / name, measure="md"), differences(CLEAN, CLEAN.n_c / arms), rtol=1e-4)


def test_shared_controls_are_found_under_headers_of_any_language():
    foreign = CLEAN.set_axis(["Arbeit", "Art", "Dosis", *"uvwxyz"], axis=1)
    columns = dict(zip(["m_t", "sd_t", "n_t", "m_c", "sd_c", "n_c"], range(4, 10), strict=True))
    np.testing.assert_array_equal(effects(foreign, columns=columns), effects(CLEAN))


def test_continued_rows_stay_in_their_paper():
    merged = holdsup.pool(FILES / "merged-study-cells.xlsx", cluster="study")
    assert merged.estimate == holdsup.pool(CLEAN, cluster="study").estimate


@pytest.mark.parametrize("name", ["percent-of-control.csv", "control-already-divided.csv", "divided-below-two.csv"])
def test_other_controls_and_divided_ones_are_used_as_given(name):
    table = pd.read_csv(FILES / name)
    np.testing.assert_allclose(effects(FILES / name, measure="md"), differences(table, table.n_c))
    np.testing.assert_array_equal(effects(FILES / name), effects(FILES / name, shared_controls="ignore"))


def test_the_standard_error_of_a_divided_control_is_that_of_all_its_animals():
    table = pd.read_csv(FILES / "control-already-divided.csv")
    with_sems = table.assign(sem_t=table.sd_t / table.n_t**0.5, sem_c=table.sd_c / np.sqrt([8, 8, 8, 10, 9]))
    np.testing.assert_allclose(effects(with_sems.drop(columns=["sd_t", "sd_c"])), effects(table))


def test_a_column_of_kinds_beside_converted_spreads_raises_a_question():
    converted = CLEAN.assign(reported=["SD", "SEM"] * 7)
    with pytest.raises(InputError, match="give ignore='reported'"):
        effects(converted)
    np.testing.assert_array_equal(effects(converted, ignore="reported"), effects(CLEAN))
    assert (abs(effects(converted, columns={"spread_type": "reported"})[0, 1::2]) < abs(effects(CLEAN)[0, 1::2])).all()


@pytest.mark.parametrize(("name", "estimate"), [("unlogged-ratios.csv", -0.257), ("intervals-only.csv", -0.276)])
def test_ratios_are_pooled_as_logarithms_once_their_scale_is_known(name, estimate):
    with pytest.raises(InputError, match="measure='ratio'"):
        holdsup.pool(FILES / name)
    pooled = holdsup.pool(FILES / name, measure="ratio")
    assert round(pooled.estimate, 3) == estimate
    assert f"the pooled ratio is {np.exp(estimate):.3f}" in " ".join(pooled.summary().split())


def test_intervals_of_differences_need_no_question():
    table = {"estimate": [0.6, -0.1], "lower": [0.2, -0.6], "upper": [1.0, 0.4]}
    np.testing.assert_allclose(effects(table, confidence=0.9)[1], np.array([0.4, 0.5]) / 1.6448536269514722)


def test_odds_ratios_near_one_do_not_replicate():
    typed = {"original": (0.85, 0.74, 0.97), "replication": (1.08, 0.96, 1.21)}
    named = {"data": text_file("OR,se_o,estimate_r,se_r\n0.5,0.25,0.98,0.15"), "columns": {"estimate_o": "OR"}}
    for given in ({"data": FILES / "ratios-with-se.csv"}, typed, named):
        with pytest.raises(InputError, match="measure='ratio'"):
            holdsup.assess(**given)
        assert holdsup.assess(**given, measure="ratio").columns()["rules_met"][0] == 0


def test_revmans_total_is_no_study_and_neither_is_one_without_a_name():
    a, c, n = np.array([5, 7, 6, 5]), np.array([10, 11, 9, 8]), np.array([25, 30, 25, 20])
    expected = np.log(a / (n - a) / (c / (n - c)))
    np.testing.assert_allclose(effects(FILES / "revman-total-row.csv")[0], expected)
    plain = pd.read_csv(FILES / "revman-total-row.csv").iloc[::-1, 4:8]
    np.testing.assert_allclose(effects(plain)[0], expected[::-1])


def test_ratios_beside_their_counts_are_noticed_and_revman_is_known_in_any_letter_case():
    table = pd.read_csv(FILES / "revman-total-row.csv")
    np.testing.assert_array_equal(effects(table.rename(columns=str.upper)), effects(table))
    with pytest.raises(InputError, match="look like ratios"):
        effects(table.iloc[1:, 4:])


def test_one_of_revmans_analyses_is_chosen_and_keeps_its_measure():
    file = text_file(
        "Comparison Number,Outcome Number,Name,Data Type,Effect Measure,Events 1,Mean 1,SD 1,Total 1,Events 2,Mean 2,"
        "SD 2,Total 2\n1,0,Drug,,,,,,,,,,\n1,1,Death,DIC,RR,5,,,25,10,,,25\n1,1,A,,,5,0,0,25,10,0,0,25\n"
        "1,2,Weight,CON,MD,0,,,8,0,,,8\n1,2,A,,,0,30,8,8,0,45,9,8"
    )
    with pytest.raises(InputError, match="2 of RevMan's analyses"):
        effects(file)
    assert [effects(file, where={"Outcome Number": n})[0, 0] for n in (1, 2)] == pytest.approx([np.log(0.5), -15])


def test_arms_are_paired_within_each_study():
    np.testing.assert_allclose(effects(FILES / "row-per-arm.csv", measure="md"), [[-15, -9], np.sqrt([145 / 8, 12.8])])
    renamed = pd.read_csv(FILES / "row-per-arm.csv").replace("control", "Kontrolle")
    with pytest.raises(InputError, match="which is the control"):
        effects(renamed)
    np.testing.assert_array_equal(effects(renamed, control="kontrolle"), effects(FILES / "row-per-arm.csv"))


def test_syrfs_export_pairs_by_outcome_and_sex_and_lists_the_rest():
    file = text_file(
        "StudyId,OutcomeLabel,Sex,IsDiseaseModelControl,IsTreatmentControl,NumberOfAnimals,OutcomeResult,OutcomeError,"
        "ErrorType\nA,gait,F,False,True,4,50,2,SEM\nA,gait,M,False,True,9,60,3,SD\nA,gait,M,False,False,9,40,3,SD\n"
        "A,gait,F,False,False,4,45,2,SEM\nA,gait,F,True,True,4,10,1,SD\nA,grip,F,False,False,4,7,1,SD\n"
    )
    np.testing.assert_allclose(effects(file, measure="md"), [[-20, -5], np.sqrt([2, 8])])
    np.testing.assert_allclose(abs(effects(file, measure="nmd")[0]), [40, 12.5])
    assert holdsup.pool(file).table("left-out").columns()["row"] == [7]


def test_who_is_human_is_certain_or_asked_and_is_stated_with_the_finding():
    mice = holdsup.translate(FILES / "xenograft-mice.csv", benefit="lower")
    assert len(mice.human.pooled.studies) == 1 and not mice.to_frame().set_index("rule").success["controlled"]
    assert "as humans: 'human'" in " ".join(mice.summary().split("Finding")[0].split())
    with pytest.raises(InputError, match="whether 'adults', 'healthy subjects' means"):
        holdsup.translate(FILES / "adults.csv", benefit="lower")
    told = holdsup.translate(
        FILES / "adults.csv", benefit="lower", human_label="adults", animal_label="healthy subjects"
    )
    assert told.review.names(human=True) == ["human", "adults"]


def test_an_assigned_role_is_the_one_used():
    table = {
        "fiso": [0.5],
        "se_fiso": [0.1],
        "fisr": [0.1],
        "se_fisr": [0.1],
        "ro": [0.4],
        "no": [28],
        "ri": [0.3],
        "ni": [103],
    }
    found = holdsup.assess(table, columns={"r_r": "ri", "n_r": "ni"}).columns()
    assert (found["estimate_r"][0], found["se_r"][0]) == pytest.approx((np.arctanh(0.3), 0.1))
    with pytest.raises(InputError, match="no column 'r_o'"):
        holdsup.assess(table, columns={"r_r": "ri", "n_r": "ni", "r_o": None})
    both = CLEAN.assign(estimate=0.1, se=0.2)
    np.testing.assert_array_equal(effects(both, columns={"m_t": "m_t"}), effects(CLEAN))


def test_the_interim_results_of_a_real_project_are_used_when_assigned():
    table = pd.read_csv(unshipped("data/ssrp.csv"))
    found = holdsup.assess(table, columns={"r_r": "ri", "n_r": "ni"}).columns()
    np.testing.assert_allclose(found["estimate_r"], table.fisi)


@pytest.mark.parametrize("term", ["estimate", "copy", "estimate^2"])
def test_the_outcome_cannot_explain_itself(term):
    y = np.random.default_rng(1).normal(size=12)
    with pytest.raises(InputError, match="is the outcome"):
        holdsup.explain({"estimate": y, "se": np.full(12, 0.3), "copy": y.round(3)}, location=term)


def test_a_replications_estimate_cannot_explain_its_shrinkage():
    with pytest.raises(InputError, match="part of the outcome"):
        holdsup.select(holdsup.example("made_up_project"), candidates="estimate_r + blinded")
