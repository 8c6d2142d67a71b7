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
    found = holdsup.confirm(path, control="control", weight=float(row["omega"])).posterior._asdict()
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
    frame, table = pd.read_csv(AGREE), holdsup.confirm(AGREE, control="control").to_frame().set_index("design")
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


def test_the_control_is_never_guessed():
    with pytest.raises(holdsup.InputError, match="Name the control"):
        holdsup.confirm(AGREE)
