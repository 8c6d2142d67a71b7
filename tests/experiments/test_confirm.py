import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import integrate, stats
from support import REFERENCE, command, reference_rows

import holdsup
from holdsup.stats.experiments.posterior import SIMULATION_TOLERANCE, mixture_posterior, t_density

ROWS = reference_rows("experiments/posterior.csv") + reference_rows("experiments/posterior_edges.csv")
each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: f"{row['data']}-{row['omega']}")
AGREE = REFERENCE / "experiments/two_stage/agree.csv"


@each_row
def test_posterior_from_the_animals_agrees_with_quadrature_and_stan(row):
    path = REFERENCE / f"experiments/two_stage/{row['data']}.csv"
    # The references pool the variance, which the default does only for equal groups.
    test = "pooled" if row["data"] == "unbalanced" else "calibrated"
    found = holdsup.confirm(path, control="control", weight=float(row["omega"]), test=test).posterior._asdict()
    for name in ("mean", "sd", "lower", "upper", "p_positive", "weight"):
        unit = 1 if name in ("p_positive", "weight") else float(row["se1"])
        assert found[name] == pytest.approx(float(row[name]), rel=0, abs=1e-9 * unit)
        if row.get(f"stan_{name}") and name != "p_positive":
            assert found[name] == pytest.approx(float(row[f"stan_{name}"]), abs=4 * float(row[f"stan_{name}_se"]))


@each_row
def test_the_simulations_faster_setting_is_good_to_a_millionth_of_a_standard_error(row):
    inputs = [float(row[name]) for name in ("d1", "se1", "df1", "d2", "scale2", "df2", "omega")]
    found = mixture_posterior(*inputs, tolerance=SIMULATION_TOLERANCE)
    np.testing.assert_allclose(found[:4], [float(row[n]) for n in found._fields[:4]], rtol=0, atol=1e-6 * inputs[1])


@given(
    d1=st.floats(-30, 30),
    d2=st.floats(-30, 30),
    log_scale=st.floats(-3, 3),
    df1=st.sampled_from([2, 5, 18, 200]),
    df2=st.sampled_from([1, 3, 17, 300]),
    weight=st.floats(0, 1),
)
def test_posterior_agrees_with_brute_force_whatever_the_scales(d1, d2, log_scale, df1, df2, weight):
    scale = 10**log_scale
    found = mixture_posterior(d1, 1, df1, d2, scale, df2, weight)
    spread = np.sinh(np.linspace(-14, 14, 30_001))
    x = np.unique([spread, d1 + spread, d2 + scale * spread])
    density = (weight * t_density(x, df1, d1, 1) + (1 - weight) * t_density(x, 3, 0, 1)) * t_density(x, df2, d2, scale)
    below = integrate.cumulative_trapezoid(density, x, initial=0)
    assert found.evidence == pytest.approx(below[-1], rel=1e-5)
    assert found.mean == pytest.approx(np.trapezoid(x * density, x) / below[-1], abs=1e-4 * found.sd)
    np.testing.assert_allclose(np.interp([found.lower, found.upper], x, below / below[-1]), [0.025, 0.975], atol=1e-5)


def test_the_classical_designs_are_welch_tests_of_the_right_animals():
    frame = pd.read_csv(AGREE)
    table = holdsup.confirm(AGREE, control="control", pooling="merged").to_frame().set_index("design")
    for design, stages in {"standard": [1], "pool": [1, 2], "replace": [2]}.items():
        used = frame[frame.stage.isin(stages)]
        test = stats.ttest_ind(*(used.value[used.group == name] for name in ("treated", "control")), equal_var=False)
        np.testing.assert_allclose(table.loc[design, ["lower", "upper"]].astype(float), test.confidence_interval())


def test_naming_the_other_group_as_control_turns_every_sign():
    one, other = (holdsup.confirm(AGREE, control=name).columns() for name in ("control", "treated"))
    np.testing.assert_allclose(one["estimate"], -other["estimate"])
    np.testing.assert_allclose(one["lower"], -other["upper"])


def test_two_files_and_summaries_give_the_result_of_one_file(capsys):
    frame, whole = pd.read_csv(AGREE), holdsup.confirm(AGREE, control="control").columns()["upper"]
    first, second = (frame[frame.stage == stage].drop(columns="stage") for stage in (1, 2))
    wide = {name: values.tolist() for name, values in second.groupby("group").value}
    np.testing.assert_allclose(holdsup.confirm(first, wide, control="control").columns()["upper"], whole)
    summaries = frame.groupby(["stage", "group"]).value.agg(["mean", "std", "size"]).reset_index()
    words = [word for row in summaries.itertuples(index=False) for word in ("--summary", *row)]
    _, out, _ = command(capsys, "confirm", *words, "--control", "control", "--format", "csv")
    np.testing.assert_allclose([float(line.split(",")[3]) for line in out.splitlines()[1:]], whole)


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [([2, 2, 3, 3], [1, 2, 3, 5], "variation in stage 1"), ([1, 2, 3, 5], [2, 2, 3, 3], "variation in stage 2"),
     ([1, 2, 3, 5], [1, 2, 3], "fewer than four"), ([1, None, 3], [1, 2, 3, 5], "variation in stage 1")],
)  # fmt: skip
def test_data_without_a_posterior_say_why(first, second, reason):
    result = holdsup.confirm(*({"a": stage[:2], "b": stage[2:]} for stage in (first, second)), control="a")
    assert reason in " ".join(result.summary().split())
    assert np.isnan(result.columns()["estimate"][3])
    assert result.render("svg").startswith(b"<?xml")


def test_the_comparisons_may_come_before_the_file(capsys):
    status, out, _ = command(capsys, "confirm", "--comparisons", "all", AGREE)
    assert status == 0
    assert "higher in treated than in control" in " ".join(out.split())


def test_the_control_is_never_guessed():
    with pytest.raises(holdsup.InputError, match="Name the control"):
        holdsup.confirm(AGREE)


def summaries(first, second):
    return {
        "stage": [1, 1, 2, 2],
        "group": ["sham", "drug"] * 2,
        "mean": [0, first, 0, second],
        "sd": [1] * 4,
        "n": [8] * 4,
    }


@pytest.mark.parametrize(
    ("second", "said"),
    [
        (4, "found a larger effect"),
        (-2, "reversed the effect"),
        (0.1, "found a smaller effect"),
        (2.2, "found a similar effect"),
    ],
)
def test_what_stage_2_did_stands_beside_the_finding(second, said):
    result = holdsup.confirm(summaries(2, second), control="sham", design="bayes")
    assert f"Stage 2 {said}" in result.blocks()[0].text
    assert "fits no effect" not in result.summary()


def test_the_planned_design_leads_and_without_one_the_new_animals_do():
    unplanned, pooled = (holdsup.confirm(summaries(2, 0.8), control="sham", design=design) for design in (None, "pool"))
    assert unplanned.summary().startswith(
        "No effect is declared by repeat-and-replace: the mean is 0.800 higher in drug"
    )
    assert pooled.summary().startswith("An effect is declared by repeat-and-pool: the mean is 1.40 higher in drug")
    assert (unplanned.declared, pooled.declared) == (False, True)
    assert pooled.columns()["planned"].tolist() == [False, True, False, False]
    assert not holdsup.confirm(summaries(2, 2), control="sham", benefit="lower").columns()["declared"].any()


def test_pooling_blocks_on_stage_as_least_squares_does():
    frame = pd.read_csv(REFERENCE / "experiments/two_stage/unbalanced.csv")
    shifted = frame.assign(value=frame.value + 100 * frame.stage)
    for test in ("calibrated", "pooled"):
        one, other = (holdsup.confirm(each, control="control", test=test).to_frame() for each in (frame, shifted))
        pd.testing.assert_frame_equal(one, other)
    model = np.column_stack([frame.group == "treated", frame.stage == 1, frame.stage == 2]).astype(float)
    assert one.estimate[1] == pytest.approx(np.linalg.lstsq(model, frame.value)[0][0])
    within = (frame.value - frame.groupby(["stage", "group"]).value.transform("mean")) ** 2
    assert one.se[1] == pytest.approx(np.sqrt(within.sum() / (len(frame) - 4) * np.linalg.inv(model.T @ model)[0, 0]))


def test_a_factorial_winner_is_confirmed_by_name_or_by_weights():
    generator, means = np.random.default_rng(1), {"wt / no": 0, "ko / yes": 0, "ko / no": 4, "wt / yes": 4}
    stages = [{name: generator.normal(mean, 1, 6) for name, mean in means.items()} for _ in range(2)]
    named = holdsup.confirm(*stages, comparisons="main-effects,interactions", design="pool")
    weights = {name: 1 if mean == 0 else -1 for name, mean in means.items()}
    own = holdsup.confirm(*stages, comparisons={"weights": weights}, design="pool")
    assert named.declared
    assert "(ko − wt) × factor 2 (yes − no)" in named.title
    np.testing.assert_allclose(named.columns()["estimate"], own.columns()["estimate"])
    assert named.columns()["estimate"][2] == pytest.approx(
        sum(w * stages[1][name].mean() for name, w in weights.items())
    )
    assert named.columns()["critical_t"][1] > own.columns()["critical_t"][1]
    assert "covers it in 9" in " ".join(named.summary().split())
    with pytest.raises(holdsup.InputError, match="the groups of one comparison"):
        holdsup.confirm(*stages, control="wt / no")
