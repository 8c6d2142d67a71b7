"""Heterogeneity that is the same in every row: τ² by likelihood or as a root of Q, and the factor φ."""

import math
from typing import Any, NamedTuple

import numpy as np

from holdsup.compiled import jitable, kernel
from holdsup.stats.meta.solvers.scan import falling_root, global_maximum
from holdsup.stats.meta.weighted import (
    Flags,
    Floats,
    Likelihood,
    back_substitute,
    chosen_columns,
    complement,
    leverages,
    log_likelihood,
    solve,
    sum_of_logs,
)


class _Problem(NamedTuple):
    """One model, with work space: `q` and `r` for `solve`, and each row's `total` variance and leverage `h`."""

    columns: Floats
    v: Floats
    q: Floats
    r: Floats
    total: Floats
    h: Floats
    log_design: float  # ln|X'X|
    reml: bool


class Solution(NamedTuple):
    """Weighted least squares at given total variances. `spare` is 1 minus each leverage; `r'r` is X'WX."""

    coefficients: Floats
    r: Floats
    weighted_residuals: Floats
    spare: Floats
    q: float
    log_determinant: float


def least_squares(columns: Floats, total: Floats) -> Solution:
    p, n = len(columns) - 1, len(total)
    q, r, coefficients, spare = np.empty((p + 1, n)), np.zeros((p + 1, p + 1)), np.empty(p), np.empty(n)
    squares, log_determinant = _least_squares(columns, total, q, r, coefficients, spare)
    return Solution(coefficients, r[:p, :p], q[p], spare, squares, log_determinant)


@kernel
def _least_squares(
    columns: Floats, total: Floats, q: Floats, r: Floats, coefficients: Floats, spare: Floats
) -> tuple[float, float]:
    result = solve(columns, total, q, r)
    back_substitute(r, len(coefficients), coefficients)
    h = np.empty(len(total))
    leverages(q, h)
    for i in range(len(h)):
        spare[i] = complement(q, h, i)
    return result


def q_root(columns: Floats, v: Floats, target: float) -> float:
    """The τ² at which the weighted sum of squares falls to `target`, or 0 if it starts below."""

    def excess(tau2: float, _: None) -> float:
        # The reciprocal of Q is nearly linear in τ².
        return 1 - target / least_squares(columns, v + tau2).q

    if least_squares(columns, v).q <= target:
        return 0.0
    upper = least_squares(columns, np.ones(len(v))).q / target * (1 + 1e-9)
    return falling_root(excess, None, 0.0, upper, excess(0.0, None), excess(upper, None))


def best_factor(n: int, p: Any, log_variances: Any, q: Any, log_ratio: Any, reml: bool, floor: bool) -> tuple[Any, Any]:
    """The most likely φ and its log-likelihood, from the fit at φ = 1. Broadcasts."""
    phi = np.maximum(q / (n - p * reml), 1.0 if floor else 1e-200)
    log_phi = np.log(phi)
    return phi, log_likelihood(n, p, log_variances + n * log_phi, q / phi, log_ratio - p * log_phi, reml)


def constant_fits(columns: Floats, chosen: Flags, v: Floats, likelihood: Likelihood) -> Floats:
    """The most likely τ² or φ, and the log-likelihood, of each model [models, columns] in `chosen`."""
    additive, reml, floor = likelihood
    fits = np.empty((4, len(chosen)))
    _constant_fits(columns, chosen, v, additive, reml, fits)
    tau2, log_variances, squares, log_ratio = fits
    parts = len(v), chosen.sum(axis=1), log_variances, squares, log_ratio, reml
    return np.array([tau2, log_likelihood(*parts)] if additive else best_factor(*parts, floor))


@kernel
def _constant_fits(columns: Floats, chosen: Flags, v: Floats, additive: bool, reml: bool, fits: Floats) -> None:
    smallest, largest = math.inf, 0.0
    for variance in v:
        smallest, largest = min(smallest, variance), max(largest, variance)
    for model in range(len(chosen)):
        subset, q, r, log_design = chosen_columns(columns, chosen[model])
        problem = _Problem(subset, v, q, r, np.empty(len(v)), np.empty(len(v)), log_design, reml)
        tau2 = 0.0
        if additive:
            unweighted = 0.0
            for residual in q[-1]:
                unweighted += residual * residual
            upper = max(largest, 2 * unweighted / (len(v) - len(subset) + 1))
            tau2 = global_maximum(_score, _loglik, problem, smallest, upper)
        fits[0, model] = tau2
        fits[1, model], fits[2, model], fits[3, model] = _likelihood_parts(tau2, problem)


@jitable
def _solve_at(tau2: float, problem: _Problem) -> tuple[float, float]:
    for i in range(len(problem.v)):
        problem.total[i] = problem.v[i] + tau2
    return solve(problem.columns, problem.total, problem.q, problem.r)


@jitable
def _likelihood_parts(tau2: float, problem: _Problem) -> tuple[float, float, float]:
    squares, log_determinant = _solve_at(tau2, problem)
    return sum_of_logs(problem.total), squares, log_determinant - problem.log_design


@jitable
def _loglik(tau2: float, problem: _Problem) -> float:
    log_variances, squares, log_ratio = _likelihood_parts(tau2, problem)
    return log_likelihood(len(problem.v), len(problem.columns) - 1, log_variances, squares, log_ratio, problem.reml)


@jitable
def _score(tau2: float, problem: _Problem) -> float:
    """u'u / tr T - 1, which has the score's sign."""
    _solve_at(tau2, problem)
    q, total, h, reml = problem.q, problem.total, problem.h, problem.reml
    if reml:
        leverages(q, h)
    squares = trace = 0.0
    for i in range(len(total)):
        weight = 1 / total[i]
        squares += weight * q[-1, i] ** 2
        trace += weight * (1.0 if not reml else 1 - h[i] if h[i] < 0.5 else complement(q, h, i))
    return squares / trace - 1


@kernel
def held_out_deviances(columns: Floats, chosen: Flags, totals: Floats, deviances: Floats) -> None:
    """-2 ln of each row's predictive density from the other rows, per model, at the total variances [models, n]."""
    h = np.empty(columns.shape[1])
    for model in range(len(chosen)):
        subset, q, r, _ = chosen_columns(columns, chosen[model])
        solve(subset, totals[model], q, r)
        leverages(q, h)
        for i in range(len(h)):
            spare = complement(q, h, i)
            deviances[model, i] = math.log(2 * math.pi * totals[model, i] / spare) + q[-1, i] ** 2 / spare
