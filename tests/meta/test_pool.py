import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from meta_support import EXPECTED, FOLDER, HARD, agree, both_sources, records, table
from support import command

from holdsup import InputError, example, pool

MEANS, RODENTS = FOLDER / "synthetic_means.csv", example("besson2016_exploration")
ONE_ROW = {"m_t": [5.0], "sd_t": [1.0], "n_t": [8], "m_c": [4.0], "sd_c": [1.0], "n_c": [8]}


def row(result):
    return {name: values[0] for name, values in result.columns().items()}


@pytest.mark.parametrize(
    ("data", "key", "measure"),
    [
        ("synthetic_means", "MD", "md"),
        ("synthetic_means", "MD_pooled_variance", "md-pooled"),
        ("synthetic_means", "SMD", None),
        ("synthetic_means", "ROM", "log-ratio"),
        ("synthetic_means", "NMD_formula_only", "nmd"),
        ("synthetic_means", "MD_control_split", "MD"),
        ("synthetic_means", "SMD_control_split", "SMD"),
        ("synthetic_counts", "OR", None),
        ("synthetic_counts", "RR", "risk-ratio"),
        ("bcg", "OR", "OR"),
        ("synthetic_correlations", "ZCOR", None),
    ],
)
def test_effect_sizes_agree_with_escalc(data, key, measure):
    pooled = pool(FOLDER / f"{data}.csv", measure=measure, shared_controls="split" if "split" in key else "ignore")
    effects, expected = pooled.table("effects").columns(), EXPECTED["effect_sizes"][data][key]
    agree(effects["estimate"], expected["yi"], 1e-10)
    agree(effects["se"] ** 2, expected["vi"], 1e-10)


@both_sources
def test_every_estimator_with_its_intervals_agrees_with_metafor(source):
    for record in (record for record in records("additive", source) if not record["terms"]):
        data = table(record["data"])
        given = {"estimate": data["yi"], "variance": data["vi"], "method": record["method"]}
        wald, knapp = row(pool(**given, test="wald")), row(pool(**given, test="hartung-knapp-unfloored"))
        agree([wald[key] for key in ("estimate", "se", "p")], record["coef"] + record["se"] + record["p"], 1e-7)
        agree([wald[key] for key in ("tau2", "i2", "q")], [record[key] for key in ("tau2", "I2", "QE")], 1e-7)
        ends = {
            "tau2_ci": (wald, "tau2"),
            "I2_ci": (wald, "i2"),
            "pi_z": (wald, "prediction"),
            "pi_hk": (knapp, "prediction"),
            "pi_t_k_minus_2": (row(pool(**given, prediction="hts")), "prediction"),
        }
        for key in ends.keys() & record.keys():
            found, name = ends[key]
            agree([found[f"{name}_lower"], found[f"{name}_upper"]], record[key], 1e-7)


@pytest.mark.parametrize("case", HARD["intercept_only"], ids=lambda case: case["name"])
def test_hard_cases_are_accepted_and_reported(case):
    pooled = pool(estimate=case["estimate"], se=case["se"], test="wald")
    assert abs(pooled.estimate - case["mu"]) <= 1e-6 * case["se_mu"]
    assert "REML, Wald test" in pooled.summary()


def test_the_default_interval_is_never_narrower_than_walds_and_names_itself():
    default, wald = (pool(FOLDER / "synthetic_homogeneous.csv", test=test) for test in (None, "wald"))
    assert default.se == pytest.approx(wald.se)
    assert default.lower < wald.lower
    assert "REML, Hartung–Knapp test" in default.summary()
    assert (row(default)["method"], row(default)["test"]) == ("reml", "hartung-knapp")


def test_shared_controls_in_three_levels_agree_with_metafor():
    (record,) = (record for record in EXPECTED["three_level"] if record["data"] == "synthetic_means")
    found = row(pool(MEANS, measure="md", cluster="study", shared_controls="covariance", test="wald", weights="own"))
    expected = [record["coef"][0], record["se"][0], record["sigma2_between"], record["sigma2_within"]]
    agree([found[key] for key in ("estimate", "se", "tau2_between", "tau2_within")], expected, 1e-5)


def test_three_level_weights_give_the_estimate():
    pooled = pool(RODENTS, cluster="study")
    effects = pooled.table("effects").columns()
    assert effects["weight"] @ effects["estimate"] == pytest.approx(pooled.estimate)


def test_three_levels_say_what_they_cannot_tell_apart():
    data = {"estimate": [0.1, 0.9, 0.4, -0.3], "se": [0.1, 0.2, 0.1, 0.2]}
    for papers, remark in (("abcd", "only the sum"), ("aaaa", "one paper")):
        pooled = pool(data | {"paper": list(papers)})
        assert [pooled.tau2, pooled.lower] == pytest.approx([pool(data).tau2, pool(data).lower], rel=1e-6)
        assert remark in pooled.notes()[-1]


def test_splitting_a_small_control_group_does_not_erase_an_effect():
    split, whole = (
        pool(RODENTS, measure="smd", shared_controls=policy).table("effects").columns()
        for policy in ("split", "ignore")
    )
    two_animals = 47  # against a control of 4 that four arms share
    assert split["estimate"][two_animals] == pytest.approx(-1.27946174133982)
    assert split["se"][two_animals] ** 2 == pytest.approx(whole["se"][two_animals] ** 2 + 3 / 4)


def test_standard_errors_of_the_mean_give_the_same_as_standard_deviations():
    data = pd.read_csv(MEANS)
    with_sem = data.assign(sem_t=data.sd_t / data.n_t**0.5, sem_c=data.sd_c / data.n_c**0.5)
    assert pool(with_sem.drop(columns=["sd_t", "sd_c"])).estimate == pytest.approx(pool(data).estimate)
    assert pool(with_sem).estimate == pool(data).estimate
    with pytest.raises(InputError, match="both 'sd_t' and this, and they disagree"):
        pool(with_sem.assign(sem_t=data.sd_t))


def test_subgroups_are_pooled_apart_and_compared_as_by_meta_regression():
    data = pd.read_csv(RODENTS)
    pooled = pool(data, by="species", cluster="study", test="wald", weights="own")
    assert pooled.columns()["fit"] == ["all", "mice", "rats"]
    alone = pool(data[data.species == "rats"], cluster="study", test="wald", weights="own")
    assert pooled.columns()["estimate"][2] == pytest.approx(alone.estimate)
    (record,) = (record for record in EXPECTED["three_level"] if record["terms"] == ["species"])
    agree(pooled.subgroup_test.p, record["p"][1], 1e-5)


@pytest.mark.parametrize(("cluster", "column"), [(None, "comparison"), ("study", "study")])
def test_leaving_one_out_equals_pooling_the_rest(cluster, column):
    data = pd.read_csv(RODENTS)
    without = pool(data, cluster=cluster).table("leave-one-out").to_frame()
    rest = pool(data[data[column] != data[column].unique()[3]], cluster=cluster)
    assert len(without) == data[column].nunique()
    assert [without.estimate[3], without.lower[3]] == pytest.approx([rest.estimate, rest.lower], rel=1e-6)


def test_eggers_test_of_hedges_g_uses_the_group_sizes():
    data = pd.read_csv(RODENTS)
    slope = np.polyfit((1 / data.n_t + 1 / data.n_c) ** 0.5, data.yi, 1, w=data.vi**-0.5)[0]
    assert row(pool(data, measure="smd", shared_controls="ignore", weights="own").table("egger"))[
        "slope"
    ] == pytest.approx(slope)


def test_frames_arrays_and_files_agree_and_incomplete_rows_are_counted():
    data = table("bcg")
    from_arrays = pool(estimate=data["yi"], se=data["vi"] ** 0.5).estimate
    for source in (FOLDER / "bcg.csv", pd.DataFrame(data), pl.DataFrame(data)):
        assert pool(source).estimate == pytest.approx(from_arrays)
    gappy = pool(estimate=[*data["yi"], None], variance=[*data["vi"], 1])
    assert gappy.estimate == pytest.approx(from_arrays)
    assert "left out 1: no estimate (row 14)" in gappy.notes()[0]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"estimate": [1, 2], "se": [1, 1], "variance": [1, 1]}, "Both se and variance"),
        ({"data": {"yi": [1, 2], "sei": [1, 1], "vi": [1, 1]}}, "both 'sei' and 'vi'"),
        ({"estimate": [1, 2], "se": [1]}, "one length"),
        ({"estimate": [1, 2]}, "together with se or variance"),
        ({"estimate": [1, 2], "se": [1, 0]}, "row 2, column 'se': a standard error must be above 0"),
        ({"estimate": [1, 1e200], "se": [1, 1]}, "row 2, column 'estimate'"),
        ({"estimate": [None], "se": [1]}, "No row is complete"),
        ({"data": ONE_ROW | {"n_t": [1]}}, "at least 2 animals"),
        ({"data": ONE_ROW | {"sd_t": [0], "sd_c": [0]}}, "variance above 0"),
        ({"data": ONE_ROW | {"m_t": [-1]}, "measure": "log-ratio"}, "one sign"),
        ({"data": ONE_ROW | {"m_sham": [4]}, "measure": "nmd"}, "sham mean must differ"),
        ({"data": {"events_t": [9], "n_t": [8], "events_c": [1], "n_c": [8]}}, "more events than animals"),
        ({"data": {"r": [1], "n": [30]}}, "between -1 and 1"),
        ({"data": MEANS, "shared_controls": "covariance"}, "papers with `cluster`"),
        ({"data": MEANS, "cluster": "study", "method": "dl"}, "reml or ml"),
        ({"data": MEANS, "method": "remll"}, "Did you mean 'reml'"),
        ({"data": MEANS, "alpha": 0.95}, "alpha must be"),
        ({"data": MEANS, "by": "specie"}, "no column 'specie'"),
    ],
)
def test_bad_input_says_where_and_what(arguments, message):
    with pytest.raises(InputError, match=message):
        pool(**arguments)


def test_doubtful_rows_are_remarked_on():
    assert "within 2 standard errors" in " ".join(pool(ONE_ROW | {"m_sham": [3.9]}, measure="nmd").notes())
    assert "neither group has an event" in " ".join(pool(FOLDER / "synthetic_counts.csv").notes())
    slipped = pool({"estimate": [1, 2, 3], "se": [1, 1, 1], "species": ["mice", "Mice.", "rats"]}, by="species")
    assert "'mice' and 'Mice.' look alike" in " ".join(slipped.notes())
    assert "cluster='study'" in " ".join(pool(RODENTS).notes())


def test_the_command_prints_and_draws(capsys, tmp_path):
    status, out, _ = command(capsys, "pool", FOLDER / "bcg.csv", "--test", "wald", "--format", "json")
    assert (status, round(json.loads(out)[0]["estimate"], 4)) == (0, -0.7145)
    status, out, _ = command(capsys, "pool", MEANS, "--by", "study", "--output", tmp_path / "report.html")
    assert status == 0
    assert out.startswith("Over 8 studies, the treated groups' mean is below the controls'")
    assert (tmp_path / "report.html").read_text().count("<figure") >= 2
