"""Facts from the theory, and slow independent calculations of what has no peer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from meta_support import design_of, table
from scipy.optimize import minimize, minimize_scalar
from scipy.stats import chi2, norm

from holdsup.meta.options import METHODS
from holdsup.stats.meta import effects
from holdsup.stats.meta.design import design
from holdsup.stats.meta.models.profile import location_intervals, scale_intervals
from holdsup.stats.meta.models.regression import Model, fit
from holdsup.stats.meta.models.three_level import SharedControls, fit_three_level
from holdsup.stats.meta.selection.search import ModelSearch, Part
from holdsup.stats.meta.selection.subsets import count_subsets, subsets
from holdsup.stats.meta.solvers.constant import constant_fits
from holdsup.stats.meta.solvers.reml import reml_batch
from holdsup.stats.meta.weighted import Likelihood

seeds = st.integers(0, 2**32)
units = st.sampled_from([1e-8, 1e-3, 7.0, 1e8])
models = st.builds(Model, st.booleans(), st.sampled_from(["ml", "reml"]), st.just(True))


def problem(seed, n, covariates=0, spread=1.5):
    rng = np.random.default_rng(seed)
    v, x = np.exp(spread * rng.normal(size=n)), rng.normal(size=(covariates, n))
    return rng.normal(size=n) * np.sqrt(v + rng.exponential()), v, x


def dense_loglik(y, covariance, x, reml):
    """The textbook formula, with n × n matrices."""
    x = np.vstack([np.ones(len(y)), x]).T
    weights = np.linalg.inv(covariance)
    information = x.T @ weights @ x
    residual = y - x @ np.linalg.solve(information, x.T @ weights @ y)
    deviance = np.linalg.slogdet(2 * np.pi * covariance)[1] + residual @ weights @ residual
    return -(deviance + reml * (np.linalg.slogdet(information)[1] - np.linalg.slogdet(2 * np.pi * x.T @ x)[1])) / 2


@pytest.mark.parametrize("k", [2, 3, 5, 30])
@pytest.mark.parametrize("spread", [0.3, 1.0, 3.0])
def test_no_tau2_on_a_dense_grid_beats_the_batch_fit(k, spread):
    rng = np.random.default_rng(k)
    v = np.exp(spread * rng.normal(size=(1500, k)))
    y = rng.normal(size=v.shape) * np.sqrt(v + rng.exponential(size=(1500, 1)))

    def loglik(tau2):
        w = 1 / (v + tau2)
        mean = (w * y).sum(1, keepdims=True) / w.sum(1, keepdims=True)
        return (np.log(w).sum(1) - np.log(w.sum(1)) - (w * (y - mean) ** 2).sum(1)) / 2

    on_grid = np.max([loglik(tau2) for tau2 in [0, *np.geomspace(1e-4, 1e4, 200)]], axis=0)
    assert (loglik(reml_batch(y, v).tau2[:, None]) >= on_grid - 1e-9).all()


@given(seeds, st.integers(4, 12), st.integers(0, 2), units, st.sampled_from(list(METHODS)))
def test_every_estimator_follows_the_units_and_ignores_an_offset_and_the_order(seed, n, count, unit, method):
    y, v, x = problem(seed, n, count)
    plain = fit(y, v, design(x), model=Model(method=method))
    moved = fit((y[::-1] + 100) * unit, v[::-1] * unit**2, design(x[:, ::-1] / unit), model=Model(method=method))
    assert moved.heterogeneity / unit**2 == pytest.approx(plain.heterogeneity, rel=1e-8, abs=1e-10)
    np.testing.assert_allclose(moved.coefficients("wald").p[1:], plain.coefficients("wald").p[1:], rtol=1e-6)


@given(seeds, st.integers(7, 30), st.integers(1, 3), models, units)
def test_a_scale_part_never_lowers_the_likelihood_in_any_units(seed, n, count, model, unit):
    y, v, z = problem(seed, n, count)
    y, v, location = y * unit, v * unit**2, design(z[:1])
    scaled = fit(y, v, location, design(z), model)
    assert scaled.loglik >= fit(y, v, location, model=model).loglik - 1e-9
    assert model.additive or scaled.heterogeneity.min() >= 1 - 1e-8


@pytest.mark.parametrize("seed", range(8))
def test_the_floor_on_phi_agrees_with_a_general_constrained_optimiser(seed):
    y, v, z = problem(seed, 30, 2, spread=0.5)
    v, rows, reml = 1.5 * v, np.vstack([np.ones(30), z]).T, bool(seed % 2)
    best = minimize(
        lambda gamma: -dense_loglik(y, np.diag(v * np.exp(rows @ gamma)), z[:1], reml),
        [0.5, 0, 0],
        method="SLSQP",
        constraints={"type": "ineq", "fun": lambda gamma: rows @ gamma},
        options={"ftol": 1e-12},
    )
    ours = fit(y, v, design(z[:1]), design(z), Model(False, "reml" if reml else "ml"))
    assert ours.loglik == pytest.approx(-best.fun, abs=1e-7)
    assert ours.boundary == ((rows @ best.x).min() < 1e-6)


def test_profile_intervals_end_where_the_likelihood_has_fallen_by_the_critical_amount():
    data = table("bangertdrowns2004")
    y, v, x, size = data["yi"], data["vi"], data["ni100"], design_of(data, ["ni100"])
    drop = chi2.ppf(0.95, 1) / 2

    def highest(loglik):
        return -minimize_scalar(lambda level: -loglik(level), bounds=(-9, 2), options={"xatol": 1e-9}).fun

    scaled, constant = fit(y, v, size, size), fit(y, v, size, model=Model(method="ml"))
    for slope in scale_intervals(scaled)[1]:
        top = highest(lambda level, slope=slope: dense_loglik(y, np.diag(v + np.exp(level + slope * x)), x, True))
        assert top == pytest.approx(scaled.loglik - drop, abs=1e-7)
    for tau2 in scale_intervals(constant)[0]:
        assert dense_loglik(y, np.diag(v + tau2), x, False) == pytest.approx(constant.loglik - drop, abs=1e-7)
    for slope in location_intervals(constant)[1]:
        assert fit(y - slope * x, v, model=Model(method="ml")).loglik == pytest.approx(constant.loglik - drop, abs=1e-7)


@pytest.mark.parametrize("seed", range(6))
def test_three_levels_with_shared_controls_agree_with_dense_matrices(seed):
    rng = np.random.default_rng(seed)
    papers = np.repeat(np.arange(6), [1, 2, 3, 4, 2, 1])
    treated = effects.Group(rng.normal(size=13) + seed % 3 * rng.normal(size=6)[papers], np.ones(13), np.full(13, 8.0))
    total = 8.0 * np.bincount(papers)[papers] + 10
    y, v, loadings = effects.hedges_g(treated, effects.Group(np.zeros(13), np.ones(13), np.full(13, 10.0)), total=total)
    same = papers[:, None] == papers
    sampling = same * (1 / 10 + np.outer(y, y) / (2 * total)) + np.eye(13) / 8

    def deviance(variances):
        return -dense_loglik(y, sampling + variances[0] * same + variances[1] * np.eye(13), np.empty((0, 13)), True)

    best = min(minimize(deviance, start, bounds=[(0, None)] * 2, tol=1e-13).fun for start in ([0, 1], [1, 0], [1, 1]))
    ours = fit_three_level(y, v, papers, shared=SharedControls(papers, loadings))
    assert ours.loglik == pytest.approx(-best, abs=1e-7)
    assert ours.loglik == pytest.approx(-deviance([ours.between, ours.within]), abs=1e-10)


@given(seeds, st.integers(9, 40), st.booleans(), st.booleans(), units)
def test_the_shared_elimination_equals_fitting_each_model(seed, n, additive, reml, unit):
    y, v, x = problem(seed, n, 6)
    likelihood, masks = Likelihood(additive, reml), subsets(range(4), [(1, 0)])
    search = ModelSearch(y * unit, v * unit**2, Part(x, 1, [1, 2, 1, 1]), Part(x[:0], 0, []), likelihood)
    heterogeneity, loglik = search.sweep.fits(masks)
    each = constant_fits(search.columns, search.location.flags(masks), search.v, likelihood)
    np.testing.assert_allclose(loglik, each[1], rtol=0, atol=1e-7)
    np.testing.assert_allclose(heterogeneity, each[0], rtol=1e-5, atol=1e-6 * search.v.min() * additive)


@pytest.mark.parametrize("additive", [True, False])
def test_leave_one_out_with_scale_terms_equals_refitting_without_each_row(additive):
    y, v, x = problem(3, 25, 1, spread=0.4)
    v, model = v / 5, Model(additive, "ml")
    search = ModelSearch(y, v, Part(x, 1, []), Part(x, 0, [1]), model.likelihood, leave_one_out=True)
    expected = 0
    for row in range(25):
        others = design(np.delete(x, row, axis=1))
        rest = fit(np.delete(y, row), np.delete(v, row), others, others, model)
        mean, extra = rest.means(others.rows(x[:, [row]]), "wald"), rest.heterogeneity_at(x[:, [row]])
        variance = mean.se**2 + (v[row] + extra if additive else v[row] * extra)
        expected -= 2 * norm.logpdf(y[row], mean.estimate, variance**0.5)[0]
    assert search.scores(np.zeros(1, np.int64), np.ones(1, np.int64))[1, 0, 0] == pytest.approx(expected, abs=1e-6)


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), max_size=6))
def test_subsets_are_those_that_meet_every_need(needs):
    expected = [mask for mask in range(128) if all(mask >> needed & 1 for term, needed in needs if mask >> term & 1)]
    assert sorted(subsets(range(7), needs)) == expected
    assert count_subsets(7, needs) == len(expected)
