"""Location-scale likelihoods: ln τ² or ln φ is linear in covariates, fitted by Newton's method from many starts."""

import math
from typing import NamedTuple

import numpy as np

from holdsup.compiled import jitable, kernel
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
    rows, moments = np.empty((size + 5, n)), np.empty((size, len(work.q) ** 2))
    loglik = _evaluate(work, alpha)
    first_lowest = _lowest(work.level)
    for _ in range(_MOST_STEPS):
        _derivatives(work, rows, moments, gradient, curvature)
        newton_step(curvature, gradient, factor, step)
        outside = work.floor and _lowest(work.level) < -100 * SLACK
        if work.floor and not constrain(work.z, work.level, factor, step):
            return -math.inf if outside else loglik
        gain = 0.0
        for a in range(size):
            gain += gradient[a] * step[a]
        length = 1.0 if outside else _safe_length(work, step, rows[0])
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
def _derivatives(work: _Work, rows: Floats, moments: Floats, gradient: Floats, curvature: Floats) -> None:
    """The score and minus the Hessian at the point last evaluated, with no n × n matrix."""
    q, z = work.q, work.z
    p, (size, n) = len(q) - 1, z.shape
    h, share, pull, diagonal, product = size, size + 1, size + 2, size + 3, size + 4  # after one row per coefficient
    leverages(q if work.reml else q[:1], rows[h])
    for i in range(n):
        rows[share, i] = work.extra[i] / work.total[i] if work.additive else 1.0
        square = q[p, i] ** 2
        rows[pull, i] = rows[share, i] * (square - 1 + rows[h, i]) / 2
        rows[diagonal, i] = rows[share, i] ** 2 * (square - 0.5 + rows[h, i]) - rows[pull, i]
    for a in range(size):
        gradient[a] = dot(z, a, rows, pull)
        for i in range(n):
            rows[a, i] = z[a, i] * rows[share, i]
    # The hat matrix enters through inner products of these moments.
    used = 0
    for j in range(p):
        for k in range(j if work.reml else p, p + 1):
            weight = math.sqrt(0.5) if k == j else 1.0
            for i in range(n):
                rows[product, i] = q[j, i] * q[k, i]
            for a in range(size):
                moments[a, used] = weight * dot(rows, a, rows, product)
            used += 1
    for a in range(size):
        for i in range(n):
            rows[product, i] = z[a, i] * rows[diagonal, i]
        for b in range(a, size):
            value = dot(z, b, rows, product)
            for k in range(used):
                value -= moments[a, k] * moments[b, k]
            curvature[a, b] = curvature[b, a] = value
