"""The array layer against metafor, lm, gamlss and nlme."""

import numpy as np
import pytest
from meta_support import EXPECTED, agree, agree_estimates, both_sources, design_of, records, table

from holdsup import pool
from holdsup.stats.meta import effects
from holdsup.stats.meta.models.diagnostics import influence
from holdsup.stats.meta.models.regression import Model, fit
from holdsup.stats.meta.models.three_level import SharedControls, fit_three_level


def fitted(record, **model):
    data = table(record["data"])
    location, scale = design_of(data, record["terms"]), design_of(data, record.get("scale_terms", []))
    return fit(
        data["yi"], data["vi"], location, scale, Model(**{"method": record.get("method", "REML").lower()} | model)
    )


def groups(data):
    return (effects.Group(*(data[f"{part}_{arm}"] for part in ("m", "sd", "n"))) for arm in "tc")


@both_sources
def test_additive_models_agree_with_metafor(source):
    for record in records("additive", source):
        model = fitted(record)
        agree_estimates(model.coefficients("wald"), record, 1e-7)
        agree_estimates(model.coefficients("hartung-knapp-unfloored"), record.get("hk", {}), 1e-7)
        interval = model.heterogeneity_interval()
        ours = model.criteria | {
            "tau2": model.heterogeneity,
            "QE": model.q_test.statistic,
            "QE_p": model.q_test.p,
            "I2": model.i2(),
            "H2": model.h2,
            "loglik": model.loglik,
            "tau2_se": model.tau2_se,
            "tau2_ci": interval,
            "I2_ci": [model.i2(end) for end in interval],
        }
        if record["terms"]:
            wald, knapp = model.moderator_test("wald"), model.moderator_test("hartung-knapp-unfloored")
            ours |= {"QM": wald.statistic, "QM_p": wald.p, "hk_F": knapp.statistic, "hk_F_p": knapp.p}
            ours["R2"] = model.explained
        for key in ours.keys() & record.keys():
            agree(ours[key], record[key], 1e-7)


@both_sources
def test_egger_tests_agree_with_metafor(source):
    checked = [record for record in records("additive", source) if "egger_classical" in record]
    assert checked
    for record in checked:
        data = table(record["data"])
        found = pool(estimate=data["yi"], variance=data["vi"], test="wald").egger_tests
        for line, key in ((found["classical"], "egger_classical"), (found["additive"], "egger_additive")):
            agree([*line.estimate, line.p[1]], [record[key][name] for name in ("limit", "slope", "p")], 1e-7)


@both_sources
def test_multiplicative_models_agree_with_lm(source):
    for record in records("multiplicative", source):
        reml, ml = (fitted(record, additive=False, floor=False, method=method) for method in ("reml", "ml"))
        agree_estimates(reml.coefficients("hartung-knapp"), record, 1e-9)
        agree([reml.heterogeneity, ml.heterogeneity], record["phi"], 1e-9)
        agree(reml.loglik, record["loglik_reml_without_xtx"] + record["half_logdet_xtx"], 1e-9)
        agree(
            [ml.loglik, ml.criteria["aic"], ml.criteria["bic"]],
            [record[f"{key}_ml"] for key in ("loglik", "aic", "bic")],
            1e-9,
        )
        deleted = influence(reml).deleted_residual
        agree(deleted[:5], record["loo_residuals_first5"], 1e-9)
        agree((deleted**2 / reml.v).sum(), record["loo_weighted_press"], 1e-9)


def test_a_floored_factor_gives_the_equal_effects_fit():
    record = {"data": "synthetic_homogeneous", "terms": []}
    floored, equal = fitted(record, additive=False, method="ml"), fitted(record, method="ee")
    assert floored.heterogeneity == 1
    assert floored.boundary
    agree(floored.coefficients("hartung-knapp").se, equal.coefficients("wald").se, 1e-12)
    agree(floored.criteria["aic"], equal.criteria["aic"] + 2, 1e-12)


@both_sources
@pytest.mark.parametrize("kind", ["additive", "multiplicative"])
def test_location_scale_models_agree_with_metafor_gamlss_and_nlme(source, kind):
    for record in records(f"location_scale_{kind}", source):
        model = fitted(record, additive=kind == "additive", floor=False)
        for part, prefix in ((model.coefficients("wald"), ""), (model.scale_coefficients("wald"), "scale_")):
            assert np.abs((part.estimate - record[f"{prefix}coef"]) / part.se).max() < 1e-4
            if f"{prefix}se" in record:
                agree(part.se, record[f"{prefix}se"], 1e-4)
        loglik = (
            record["loglik"] if "loglik" in record else record["loglik_reml_without_xtx"] + record["half_logdet_xtx"]
        )
        assert model.loglik == pytest.approx(loglik, abs=1e-7)
        for name in model.criteria.keys() & record.keys():
            assert model.criteria[name] == pytest.approx(record[name], abs=1e-7)


@pytest.mark.parametrize("record", EXPECTED["three_level"], ids=lambda record: record["data"])
def test_three_level_models_agree_with_metafor(record):
    data, shared = table(record["data"]), None
    papers = np.unique(data[record["cluster"]], return_inverse=True)[1]
    if record["sampling_covariance"] == "shared control":
        data["yi"], data["vi"], loadings = effects.mean_difference(*groups(data))
        shared = SharedControls(papers, loadings)
    location = design_of(data, record["terms"])
    model = fit_three_level(data["yi"], data["vi"], papers, location, shared, reml=record["method"] == "REML")
    agree_estimates(model.coefficients("wald"), record, 1e-5)
    agree([model.between, model.within], [record["sigma2_between"], record["sigma2_within"]], 1e-5)
    agree(model.q_test.statistic, record["QE"], 1e-9)
    for name, value in (model.criteria | {"loglik": model.loglik}).items():
        assert value == pytest.approx(record[name], abs=1e-7)


@pytest.mark.parametrize(("refit", "key"), [(False, "tau2_held"), (True, "tau2_refitted")])
def test_deleted_residuals_agree_with_refits_by_metafor(refit, key):
    rows = influence(fitted(EXPECTED["loo"]), refit=refit)
    agree(rows.deleted_residual, EXPECTED["loo"][key]["residual"], 1e-7)
    agree(rows.deleted_variance, EXPECTED["loo"][key]["variance"], 1e-7)
