"""Problems on which a single start or an absolute tolerance fails, against high-precision answers."""

import numpy as np
import pytest
from meta_support import HARD

from holdsup.stats.meta.design import RedundantColumn, design
from holdsup.stats.meta.models.regression import fit
from holdsup.stats.meta.solvers.constant import constant_fits
from holdsup.stats.meta.weighted import Likelihood


def cases(key):
    return pytest.mark.parametrize("case", HARD[key], ids=lambda case: case["name"])


def arrays(case):
    return np.array(case["estimate"]), np.array(case["se"]) ** 2


@cases("intercept_only")
def test_reml_finds_the_global_maximum(case):
    y, v = arrays(case)
    model = fit(y, v)
    mean = model.coefficients("wald")
    by_regression = constant_fits(model.columns, np.ones((1, 1), bool), v, Likelihood())[0, 0]
    for tau2 in (model.heterogeneity, by_regression):
        assert abs(tau2 - case["tau2"]) <= 1e-6 * (case["tau2"] + v.min())
    assert abs(mean.estimate[0] - case["mu"]) <= 1e-6 * case["se_mu"]
    assert mean.se[0] == pytest.approx(case["se_mu"], rel=1e-6, abs=0)


@cases("moderators")
def test_awkward_covariates_fit_and_redundant_ones_are_named(case):
    covariates = np.array(case["moderators"])
    if "rank_deficient" in case:
        with pytest.raises(RedundantColumn) as refusal:
            design(covariates)
        assert (refusal.value.index, refusal.value.made_of) == (1, [0])
        covariates = covariates[:1]
    model = fit(*arrays(case), design(covariates))
    found = model.coefficients("wald")
    assert model.heterogeneity == pytest.approx(case["tau2"], rel=1e-6, abs=0)
    np.testing.assert_allclose(found.se, case["coef_se"], rtol=1e-6)
    assert np.abs((found.estimate - case["coef"]) / found.se).max() < 1e-6
    assert model.loglik == pytest.approx(case["loglik"], abs=1e-7)


@cases("location_scale")
def test_location_scale_reaches_the_supremum_and_flags_a_boundary(case):
    covariates = np.array([case["scale_moderator"]])
    model = fit(*arrays(case), scale=design(covariates))
    assert model.loglik == pytest.approx(case["loglik"], abs=1e-5)
    assert abs(model.coefficients("wald").estimate[0] - case["mu"]) <= 1e-3 * case["se_mu"]
    assert model.boundary == case["boundary"]
    assert np.isnan(model.scale_coefficients("wald").lower).all() == case["boundary"]
    np.testing.assert_allclose(model.heterogeneity_at(covariates), case["tau2_i"], rtol=1e-4, atol=1e-9)
