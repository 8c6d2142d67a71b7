"""Location-scale likelihoods: ln τ² or ln φ is linear in covariates, fitted by Newton's method from many starts."""

import math
from typing import NamedTuple

import numpy as np

from holdsup.compiled import inlined, jitable, kernel
from holdsup.stats.meta.solvers.steps import SLACK, constrain, newton_step
from holdsup.stats.meta.weighted import (
    Flags,
    Floats,
    Likelihood,
    chosen_columns,
    dot,
    leverages,
    log_likelihood,
    solve,
    sum_of_logs,
)

LARGEST_LOG = 300.0
_RUNAWAY = 30.0  # ln φ this far below the constant model's means that the likelihood has no maximum
_MOST_STEPS = 300
_LEVERAGE, _SHARE, _SCORE, _DIAGONAL, _SCRATCH = range(5)  # the rows of work space for the derivatives


class _Work(NamedTuple):
    columns: Floats
    v: Floats
    log_v: Floats
    z: Floats
    offset: Floats
    q: Floats
    r: Floats
    level: Floats  # ln τ² or ln φ of each row
    extra: Floats  # its exponential
    total: Floats
    log_design: float
    additive: bool
    reml: bool
    floor: bool


class ScaleFits(NamedTuple):
    """Per model: the log-likelihood (infinite if unbounded), the coefficients, and minus the Hessian there."""

    loglik: Floats
    coefficients: Floats
    curvature: Floats


def scale_fits(
    columns: Floats,
    chosen: Flags,
    v: Floats,
    z: Floats,
    likelihood: Likelihood,
    own_starts: Floats,
    common_starts: Floats,
    offset: Floats | None = None,
) -> ScaleFits:
    """Fit each location model in `chosen` with the scale design `z`, from its own start and from the common ones."""
    models, size = len(chosen), len(z)
    fits = ScaleFits(np.empty(models), np.array(own_starts, order="C"), np.zeros((models, size, size)))
    additive, reml, floor = likelihood
    offset = np.zeros(len(v)) if offset is None else offset
    starts = np.ascontiguousarray(common_starts)
    _fit_models(columns, chosen, v, z, offset, additive, reml, floor and not additive, starts, *fits)
    return fits


@kernel
def _fit_models(
    columns: Floats,
    chosen: Flags,
    v: Floats,
    z: Floats,
    offset: Floats,
    additive: bool,
    reml: bool,
    floor: bool,
    starts: Floats,
    logliks: Floats,
    coefficients: Floats,
    curvatures: Floats,
) -> None:
    size, n = z.shape
    alpha, curvature = np.empty(size), np.empty((size, size))
    log_v, level, extra, total = np.empty(n), np.empty(n), np.empty(n), np.empty(n)
    for i in range(n):
        log_v[i] = math.log(v[i])
    for model in range(len(chosen)):
        subset, q, r, log_design = chosen_columns(columns, chosen[model])
        work = _Work(subset, v, log_v, z, offset, q, r, level, extra, total, log_design, additive, reml, floor)
        logliks[model] = -math.inf
        for start in range(-1, len(starts)):
            for a in range(size):
                alpha[a] = coefficients[model, a] if start < 0 else starts[start, a]
            loglik = _climb(work, alpha, curvature)
            if loglik > logliks[model] + 1e-9:
                logliks[model] = loglik
                for a in range(size):
                    coefficients[model, a] = alpha[a]
                    for b in range(size):
                        curvatures[model, a, b] = curvature[a, b]


@jitable
def _evaluate(work: _Work, alpha: Floats) -> float:
    level, total, v, z = work.level, work.total, work.v, work.z
    for i in range(len(v)):
        level[i] = work.offset[i]
    for a in range(len(alpha)):
        slope = alpha[a]
        for i in range(len(v)):
            level[i] += slope * z[a, i]
    for i in range(len(v)):
        work.extra[i] = extra = math.exp(min(max(level[i], -LARGEST_LOG), LARGEST_LOG))
        total[i] = v[i] + extra if work.additive else v[i] * extra
    squares, log_determinant = solve(work.columns, total, work.q, work.r)
    log_ratio = log_determinant - work.log_design
    return log_likelihood(len(v), len(work.q) - 1, sum_of_logs(total), squares, log_ratio, work.reml)


@jitable
def _lowest(values: Floats) -> float:
    lowest = math.inf
    for value in values:
        lowest = min(lowest, value)
    return lowest


@jitable
def _climb(work: _Work, alpha: Floats, curvature: Floats) -> float:
    """Move `alpha` up to a maximum, or until a limit at infinity is within 1e-10. Returns the log-likelihood."""
    size, n = work.z.shape
    gradient, step, trial, factor = np.empty(size), np.empty(size), np.empty(size), np.empty((size, size + 1))
    rows, scaled_z, moments = np.empty((_SCRATCH + 1, n)), np.empty((size, n)), np.empty((size, len(work.q) ** 2))
    loglik = _evaluate(work, alpha)
    first_lowest = _lowest(work.level)
    for _ in range(_MOST_STEPS):
        _derivatives(work, rows, scaled_z, moments, gradient, curvature)
        newton_step(curvature, gradient, factor, step)
        outside = work.floor and _lowest(work.level) < -100 * SLACK
        if work.floor and not constrain(work.z, work.level, factor, step):
            return -math.inf if outside else loglik
        gain = 0.0
        for a in range(size):
            gain += gradient[a] * step[a]
        length = 1.0 if outside else _safe_length(work, step, rows[_SCRATCH])
        while True:
            for a in range(size):
                trial[a] = alpha[a] + length * step[a]
            reached = _evaluate(work, trial)
            if outside or reached >= loglik + 1e-4 * length * gain - 1e-13 * (n + abs(loglik)):
                break
            length /= 3
            if not length * gain > 1e-12:
                return loglik
        for a in range(size):
            alpha[a] = trial[a]
        loglik = reached
        if not (work.additive or work.floor) and _lowest(work.level) < first_lowest - _RUNAWAY:
            return math.inf
        if gain < 1e-10 and not outside:
            break
    return loglik


@jitable
def _safe_length(work: _Work, step: Floats, change: Floats) -> float:
    """The part of the step that moves no log-variance by over 4. A τ² far below its row's variance may move further."""
    for i in range(len(change)):
        change[i] = 0.0
    for a in range(len(step)):
        slope = step[a]
        for i in range(len(change)):
            change[i] += slope * work.z[a, i]
    length = 1.0
    for i in range(len(change)):
        if length * abs(change[i]) > 4:
            headroom = max(0.0, work.log_v[i] - work.level[i]) if work.additive else 0.0
            length = min(length, (4 + headroom) / abs(change[i]))
    return length


@jitable
def _derivatives(
    work: _Work, rows: Floats, scaled_z: Floats, moments: Floats, gradient: Floats, curvature: Floats
) -> None:
    """Fill in the score (size,) and minus the Hessian (size, size) at the point last evaluated, with no n × n matrix.

    A row has the weighted residual e, the leverage h (0 for ML), and the share s of its variance that the scale moves.
    Its score is g = s(e² - 1 + h)/2, so gradient = Σ gz and curvature = Σ (s²(e² - ½ + h) - g) zz' - moments moments'.
    """
    z, residuals = work.z, work.q[-1]
    size, n = z.shape
    leverages(work.q if work.reml else work.q[-1:], rows[_LEVERAGE])
    for i in range(n):
        share = work.extra[i] / work.total[i] if work.additive else 1.0
        square, leverage = residuals[i] ** 2, rows[_LEVERAGE, i]
        rows[_SHARE, i], rows[_SCORE, i] = share, share * (square - 1 + leverage) / 2
        rows[_DIAGONAL, i] = share**2 * (square - 0.5 + leverage) - rows[_SCORE, i]
    count = _hat_moments(work, rows, scaled_z, moments)
    for a in range(size):
        gradient[a] = dot(z, a, rows, _SCORE)
        for i in range(n):
            rows[_SCRATCH, i] = z[a, i] * rows[_DIAGONAL, i]
        for b in range(a, size):
            value = dot(z, b, rows, _SCRATCH)
            for k in range(count):
                value -= moments[a, k] * moments[b, k]
            curvature[a, b] = curvature[b, a] = value


@inlined
def _hat_moments(work: _Work, rows: Floats, scaled_z: Floats, moments: Floats) -> int:
    """The hat matrix's part: Σ szqe for each orthonormal column q and, for REML, Σ szqq' too. Returns how many."""
    q, p, (size, n) = work.q, len(work.q) - 1, work.z.shape
    for a in range(size):
        for i in range(n):
            scaled_z[a, i] = work.z[a, i] * rows[_SHARE, i]
    count = 0
    for j in range(p):
        for k in range(j if work.reml else p, p + 1):
            # Each pair of columns counts ½, and two different ones make two pairs.
            weight = math.sqrt(0.5) if k == j else 1.0
            for i in range(n):
                rows[_SCRATCH, i] = q[j, i] * q[k, i]
            for a in range(size):
                moments[a, count] = weight * dot(scaled_z, a, rows, _SCRATCH)
            count += 1
    return count
