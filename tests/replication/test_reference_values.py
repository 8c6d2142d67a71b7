"""Every array function against R and 30-digit arithmetic; tests/reference/replication/README.md has the provenance."""

import numpy as np
import pytest
from scipy.special import ndtri
from support import reference_rows

from holdsup import stats

CLOSED_FORM, SOLVED = 1e-10, 1e-8


class Rows:
    """Columns of a reference file as attributes: arrays of numbers, or the one word that these rows share."""

    def __init__(self, rows):
        self.rows = rows

    def __getattr__(self, name):
        try:
            return np.array([float(row[name]) for row in self.rows])
        except ValueError:
            (word,) = {row[name] for row in self.rows}
            return word

    @property
    def pair(self):
        return self.estimate_o, self.se_o, self.estimate_r, self.se_r

    @property
    def z(self):
        return self.estimate_o / self.se_o, self.estimate_r / self.se_r, (self.se_o / self.se_r) ** 2

    @property
    def two_sided(self):
        return self.alternative == "two-sided"


def groups(name, *keys):
    """One test for each combination of the options that cannot be arrays."""
    found = {}
    for row in reference_rows(f"replication/{name}.csv"):
        found.setdefault(" ".join(row[key] for key in keys) or "all", []).append(row)
    return pytest.mark.parametrize("r", [Rows(rows) for rows in found.values()], ids=list(found))


def agree(ours, theirs, tolerance, absolute=1e-300):
    np.testing.assert_allclose(ours, theirs, rtol=tolerance, atol=absolute, equal_nan=True)


@groups("combination")
def test_combination(r):
    z_o, z_r, c = r.z
    agree(stats.two_trials_p(z_o, z_r), r.p_two_trials, CLOSED_FORM)
    agree(stats.pooled_estimate(*r.pair).estimate, r.estimate_meta, CLOSED_FORM, 1e-15)
    agree(stats.pooled_estimate(*r.pair).se, r.se_meta, CLOSED_FORM)
    agree(stats.meta_analysis_p(z_o, z_r, c), r.p_meta, CLOSED_FORM)
    agree(stats.edgington_p(z_o, z_r), r.p_edgington, CLOSED_FORM)
    agree(stats.edgington_p(z_o, z_r, weights=(1, 2)), r.p_edgington_weighted, CLOSED_FORM)
    agree(np.exp(stats.edgington_p(z_o, z_r, weights=(1, 2), log=True)), r.p_edgington_weighted, CLOSED_FORM)


@groups("edgington_weights")
def test_edgington_with_any_weights(r):
    agree(stats.edgington_p_from_p(r.p_o, r.p_r, weights=(r.weight_o, r.weight_r)), r.p, CLOSED_FORM)


@groups("sceptical_p")
@pytest.mark.parametrize("calibration", ["nominal", "golden", "controlled"])
def test_sceptical_p(r, calibration):
    agree(stats.sceptical_z(*r.z), r.z_sceptical, SOLVED)
    agree(stats.sceptical_p(*r.z, calibration=calibration), getattr(r, f"p_{calibration}"), SOLVED)
    both = stats.sceptical_p(*r.z, calibration=calibration, two_sided=True)
    agree(both, getattr(r, f"p_{calibration}_two_sided"), SOLVED)


@groups("sceptical_null_tail")
def test_null_tail(r):
    z = [float(row["z"]) for row in r.rows]
    agree(stats.sceptical_log_tail(z, r.c), r.log_tail, CLOSED_FORM, CLOSED_FORM)


@groups("sceptical_level", "alternative", "type", "level")
@pytest.mark.parametrize("pick", [0, slice(None)], ids=["one level, tabulated", "many levels, solved"])
def test_sceptical_levels(r, pick):
    options = {"calibration": r.type, "two_sided": r.two_sided}
    agree(stats.sceptical_nominal_level(r.level[pick], r.c, **options), r.nominal_level, SOLVED)
    agree(stats.sceptical_type1_error(r.level[pick], r.c, **options), r.type1_error, SOLVED)


@groups("level_limiting_effect", "alternative")
def test_level_for_tolerated_shrinkage(r):
    agree(stats.golden_level(1 - r.d_limit, r.level, two_sided=r.two_sided), r.golden_level, CLOSED_FORM)


@groups("bayes_factors")
def test_bayes_factors(r):
    agree(stats.replication_bf(*r.z, log=True), r.log_bf_replication, SOLVED, SOLVED)
    agree(stats.sceptical_bf(*r.z), r.bf_sceptical, SOLVED)
    agree(stats.sceptical_bf(*r.z, truncate=True), r.bf_sceptical_truncated, SOLVED)


@groups("bf_replication_options", "truncate")
def test_replication_bf_options(r):
    options = {"sceptic_variance": (r.sceptic_sd / r.se_o) ** 2, "shrinkage": r.shrinkage, "truncate": r.truncate[0]}
    agree(stats.replication_bf(*r.z, log=True, **options), r.log_bf, CLOSED_FORM, CLOSED_FORM)


@groups("bf_equality")
def test_equality_bf(r):
    agree(stats.equality_bf(*r.pair, r.tau, log=True), r.log_bf, CLOSED_FORM, CLOSED_FORM)


@groups("bf_smd", "type")
def test_exact_bayes_factors_for_mean_differences(r):
    n_o, n_r = ((r.n1_o, r.n2_o), (r.n1_r, r.n2_r)) if r.type == "two-sample" else (r.n1_o, r.n1_r)
    data = r.t_o, n_o, r.t_r, n_r
    agree(stats.replication_bf_smd(*data), r.bf_replication, SOLVED)
    agree(stats.replication_bf_smd(*data, sceptic_sd=r.sceptic_sd), r.bf_sceptic_vs_advocate, SOLVED)
    agree(stats.sceptical_bf_smd(*data), r.bf_sceptical, SOLVED)


@groups("bf_logor")
def test_exact_bayes_factors_for_odds_ratios(r):
    data = (r.events1_o, r.n1_o, r.events0_o, r.n0_o), (r.events1_r, r.n1_r, r.events0_r, r.n0_r)
    agree(stats.replication_bf_log_odds(*data), r.bf_replication, SOLVED)
    agree(stats.replication_bf_log_odds(*data, sceptic_sd=r.sceptic_sd), r.bf_sceptic_vs_advocate, SOLVED)
    agree(stats.sceptical_bf_log_odds(*data), r.bf_sceptical, SOLVED)


@groups("compatibility")
def test_compatibility(r):
    agree(stats.q_test_p(*r.pair), r.p_q, CLOSED_FORM)
    agree(stats.same_sign_probability(r.z[0], r.z[2]), r.p_replicate, CLOSED_FORM)


@groups("prediction_interval", "design_prior")
def test_prediction_interval(r):
    options = {"tau": r.tau, "coverage": r.conf_level, "design_prior": r.design_prior}
    agree(stats.prediction_interval(r.estimate_o, r.se_o, r.se_r, **options), [r.lower, r.mean, r.upper], CLOSED_FORM)


@groups("box_p", "alternative")
def test_box_p(r):
    agree(stats.box_p(*r.z, level=r.level, two_sided=r.two_sided), r.p, CLOSED_FORM)


@groups("intrinsic_credibility", "alternative", "type")
def test_intrinsic_credibility(r):
    options = {"method": r.type, "two_sided": r.two_sided}
    agree(stats.intrinsic_credibility_p(-ndtri(r.p / (1 + r.two_sided)), **options), r.p_intrinsic, CLOSED_FORM)
    agree(stats.intrinsic_credibility_threshold(r.p, **options), r.threshold, CLOSED_FORM)


@groups("small_telescopes")
def test_small_telescopes(r):
    agree(stats.small_telescopes(*r.pair, level=r.level), [r.effect_33, r.p], CLOSED_FORM)


@groups("small_telescopes_t", "type")
def test_small_telescopes_for_t_tests(r):
    n_o, n_r = ((r.n_o, r.n_o), (r.n_r, r.n_r)) if r.type == "two-sample" else (r.n_o, r.n_r)
    agree(stats.small_telescopes_t(n_o, r.t_r, n_r), [r.effect_33, r.p], SOLVED)


@pytest.mark.parametrize("row", reference_rows("replication/harmonic_mean.csv"), ids=lambda row: row["estimates"])
def test_harmonic_mean(row):
    y, se, w = (np.array(row[name].split(";"), dtype=float) for name in ("estimates", "ses", "weights"))
    ours = [
        stats.harmonic_mean_p(y / se, weights=w),
        stats.harmonic_mean_p(y / se, weights=w, two_sided=True),
        *stats.harmonic_mean_interval(y, se, weights=w, coverage=float(row["conf_level"])),
    ]
    agree(ours, [float(row[name]) for name in ("p_greater", "p_two_sided", "lower", "upper")], SOLVED)


def planning(r):
    return {"rule": r.method, "level": r.level[0], "two_sided": r.two_sided}


def prior(r):
    return {"design_prior": r.design_prior, "shrinkage": r.shrinkage, "heterogeneity": r.h}


@groups("power", "method", "level", "alternative", "strict", "design_prior")
def test_power(r):
    agree(stats.replication_power(r.z_o, r.c, either_sign=r.strict[0], **planning(r), **prior(r)), r.power, SOLVED)


@groups("min_relative_effect", "method", "level", "alternative")
def test_minimum_relative_effect(r):
    agree(stats.minimum_relative_effect(r.z_o, r.c, **planning(r)), r.d_min, SOLVED)


@groups("sample_size", "method", "level", "alternative", "design_prior")
def test_sample_size(r):
    agree(stats.replication_size(r.z_o, r.power, **planning(r), **prior(r)), r.c, SOLVED)


@groups("design_edgington", "design_prior")
def test_design_for_edgington(r):
    options = {"weight": r.weight_ratio, "level": r.level, "design_prior": r.design_prior, "shrinkage": r.shrinkage}
    agree(stats.replication_power(r.z_o, r.c, rule="edgington_weighted", **options), r.power_at_c, CLOSED_FORM)
    size = stats.replication_size(r.z_o, r.target_power, rule="edgington_weighted", **options)
    agree(size, r.c_for_target, CLOSED_FORM)


@groups("interim_power", "alternative", "design_prior", "analysis_prior")
def test_interim_power(r):
    priors = {"design_prior": r.design_prior, "analysis_prior": r.analysis_prior, "shrinkage": r.shrinkage}
    ours = stats.interim_power(r.z_o, r.z_i, r.c, r.f, level=r.level, two_sided=r.two_sided, **priors)
    agree(ours, r.power, CLOSED_FORM)


@groups("project_power", "type", "alternative")
def test_project_power(r):
    ours = stats.project_power(r.power_o, r.c, rule=r.type, level=r.level, two_sided=r.two_sided)
    agree(ours, r.project_power, SOLVED)
