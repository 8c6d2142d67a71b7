"""The posterior of an effect under the robust mixture prior, by adaptive Gauss–Legendre quadrature.

The prior is ω·t(df1, d1, se1) + (1 − ω)·t(3, 0, se1) and the likelihood t(df2, d2, scale2). All work is in units of
se1. A panel maps u to x = origin + reach·u/(1 − bend·u), so that bend = 1 carries u in [0, 1] to infinity.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike
from scipy.special import poch

from holdsup.compiled import inlined, kernel
from holdsup.stats.experiments.contrasts import Floats, Indices

SCEPTICAL_DF = 3
# Enough for limits good to 1e-6 standard errors; the error in the mean is far smaller.
SIMULATION_TOLERANCE = 3e-6

_ORDER = 16
_MOST_PANELS = 400
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_TO_LEGENDRE = legendre.legvander(_NODES, _ORDER - 1) * _WEIGHTS[:, None] * (np.arange(_ORDER) + 0.5)
# From the values at the nodes to the powers of their interpolant's integral from −1.
_TO_INTEGRAL = np.array([legendre.leg2poly(legendre.legint(row, lbnd=-1)) for row in _TO_LEGENDRE])
# `informed` and `sceptical` are the heights of the prior's two components at their centres.
_PROBLEM = np.dtype([(name, "f8") for name in ("centre1", "df1", "informed", "sceptical", "centre2", "width2", "df2")])
# A panel covers u from `start` to `end`. `place` is an x inside it, and the rest are its integrals and their error.
_SHAPE, _SUMS = ("origin", "reach", "bend", "start", "end", "place"), ("mass", "first", "second", "informed", "error")
_PANEL = np.dtype([(name, "f8") for name in _SHAPE + _SUMS])


class StageEvidence(NamedTuple):
    """Each stage's estimate, scale and degrees of freedom: the first arguments of `mixture_posterior`."""

    d1: Floats
    se1: Floats
    df1: Floats
    d2: Floats
    scale2: Floats
    df2: Floats


class Posterior(NamedTuple):
    """`weight` is the informative component's share afterwards; `evidence` is the integral of prior × likelihood."""

    mean: Floats
    sd: Floats
    lower: Floats
    upper: Floats
    p_positive: Floats
    weight: Floats
    evidence: Floats


def t_density(x: ArrayLike, df: float, centre: float, scale: float) -> Floats:
    return _t_peak(df) / scale * (1 + ((np.asarray(x) - centre) / scale) ** 2 / df) ** (-(df + 1) / 2)


def _t_peak(df: ArrayLike) -> Floats:
    return poch(np.divide(df, 2), 0.5) / np.sqrt(np.multiply(df, np.pi))


def mixture_posterior(
    d1: ArrayLike,
    se1: ArrayLike,
    df1: ArrayLike,
    d2: ArrayLike,
    scale2: ArrayLike,
    df2: ArrayLike,
    weight: ArrayLike,
    *,
    alpha: float = 0.05,
    tolerance: float = 1e-12,
) -> Posterior:
    """Summaries of the posterior, NaN where it cannot be computed. Inputs broadcast; degrees of freedom are whole."""
    informed, sceptical = np.multiply(weight, _t_peak(df1)), np.subtract(1, weight) * _t_peak(SCEPTICAL_DF)
    centre1, centre2, width2 = np.divide(d1, se1), np.divide(d2, se1), np.divide(scale2, se1)
    columns = np.broadcast_arrays(centre1, df1, informed, sceptical, centre2, width2, df2)
    problems = np.stack(columns, axis=-1, dtype=np.float64).reshape(-1).view(_PROBLEM)
    mean, sd, lower, upper, positive, share, mass = _summaries(problems, alpha, tolerance).reshape(7, *columns[0].shape)
    return Posterior(mean * se1, sd * se1, lower * se1, upper * se1, positive, share, mass * _t_peak(df2) / scale2)


@inlined
def _position(panel: Any, node: float) -> tuple[float, float]:
    """x and dx/dnode, for a node in [−1, 1]."""
    half = 0.5 * (panel.end - panel.start)
    u = panel.start + half * (node + 1)
    stretch = 1 / (1 - panel.bend * u)
    return panel.origin + panel.reach * u * stretch, panel.reach * half * stretch * stretch


@inlined
def _step(ahead: float, scale: float) -> float:
    """The widest panel that cannot hide a component whose centre lies this far ahead."""
    return max(3 * scale, 0.7 * ahead, -1.5 * ahead)


@inlined
def _lay_out(panels: Any, problem: Any) -> int:
    """March from 0 each way until every component is behind, and end with a panel that runs to infinity."""
    count, width2 = 0, problem.width2
    for side in (-1.0, 1.0):
        one, two, x = side * problem.centre1, side * problem.centre2, 0.0
        while count < _MOST_PANELS:
            is_tail = x >= max(2.5, one + 2.5, two + 2.5 * width2)
            reach = min(_step(-x, 1.0), _step(one - x, 1.0), _step(two - x, width2))
            panel = panels[count]
            panel.origin, panel.reach, panel.bend = side * x, side * reach, is_tail
            panel.start, panel.end = side < 0, side > 0
            count += 1
            x += reach
            if is_tail:
                break
    return count


@inlined
def _raise(base: Floats, power: int, product: Floats, size: int) -> None:
    """Multiply `product` by base**power, squaring whole arrays, which SIMD does faster than log and exp."""
    while power:
        if power & 1:
            for index in range(size):
                product[index] *= base[index]
        power >>= 1
        for index in range(size if power else 0):
            base[index] *= base[index]


@inlined
def _quantile(panels: Any, values: Floats, count: int, wanted: float, powers: Floats) -> float:
    """Solve within the panel that holds the quantile, on the polynomial through its nodes."""
    panel, before = 0, 0.0
    for candidate in range(count):
        below = 0.0
        for other in range(count):
            below += panels[other].mass if panels[other].place < panels[candidate].place else 0.0
        if before <= below <= wanted and panels[candidate].mass > 0:
            panel, before = candidate, below
    wanted -= before
    powers[:] = 0.0
    guess, passed = 0.0, 0.0
    for node in range(_ORDER):
        value = values[panel, node]
        guess = _NODES[node] if passed < wanted else guess
        passed += value * _WEIGHTS[node]
        for power in range(len(powers)):
            powers[power] += value * _TO_INTEGRAL[node, power]
    low, high = -1.0, 1.0
    for _ in range(60):
        excess = slope = 0.0
        for power in range(_ORDER, -1, -1):
            slope = slope * guess + excess
            excess = excess * guess + powers[power]
        excess -= wanted
        low, high = (low, guess) if excess > 0 else (guess, high)
        step = excess / slope
        guess = guess - step if low <= guess - step <= high else 0.5 * (low + high)
        if abs(step) < 1e-6:
            break
    x, _ = _position(panels[panel], guess)
    return x


@inlined
def _integrate(panels: Any, waiting: Indices, problem: Any, values: Floats, scratch: Floats) -> None:
    """Fill in the sums of the waiting panels, and their `values`: prior × likelihood × dx/dnode at each node."""
    x, base1, base2 = scratch[0], scratch[1], scratch[2]
    informed, sceptical, likelihood = scratch[3], scratch[4], scratch[5]
    size, centre1, centre2 = len(waiting) * _ORDER, problem.centre1, problem.centre2
    narrow1, narrow2 = 1 / problem.df1, 1 / (problem.df2 * problem.width2 * problem.width2)
    for slot, which in enumerate(waiting):
        for node in range(_ORDER):
            x[slot * _ORDER + node], likelihood[slot * _ORDER + node] = _position(panels[which], _NODES[node])
    for index in range(size):
        base1[index] = 1 / math.sqrt(1 + narrow1 * (x[index] - centre1) ** 2)
        base2[index] = 1 / math.sqrt(1 + narrow2 * (x[index] - centre2) ** 2)
    peak1, peak0 = problem.informed, problem.sceptical
    for index in range(size):
        informed[index], sceptical[index] = peak1, peak0 / (1 + x[index] * x[index] * (1 / SCEPTICAL_DF)) ** 2
    _raise(base1, int(problem.df1) + 1, informed, size)
    _raise(base2, int(problem.df2) + 1, likelihood, size)

    for slot, which in enumerate(waiting):
        mass = first = second = share = odd = even = 0.0
        for node in range(_ORDER):
            index = slot * _ORDER + node
            value = values[which, node] = (informed[index] + sceptical[index]) * likelihood[index]
            # Moments are taken about stage 2's estimate, near which the posterior lies.
            part, offset = value * _WEIGHTS[node], x[index] - centre2
            mass, first, second = mass + part, first + part * offset, second + part * offset * offset
            share += informed[index] * likelihood[index] * _WEIGHTS[node]
            # The last two Legendre coefficients show what the nodes fail to resolve.
            odd, even = odd + value * _TO_LEGENDRE[node, _ORDER - 1], even + value * _TO_LEGENDRE[node, _ORDER - 2]
        panel = panels[which]
        panel.mass, panel.first, panel.second, panel.informed = mass, first, second, share
        panel.error, panel.place = abs(odd) + abs(even), x[slot * _ORDER]


@inlined
def _halve(panels: Any, count: int, tolerance: float, waiting: Indices) -> tuple[int, int]:
    """Halve each panel whose error is too large. Gives the new numbers of panels and of those waiting."""
    mass, fresh = 0.0, 0
    for which in range(count):
        mass += panels[which].mass
    for which in range(count):
        if panels[which].error > tolerance * mass and count < _MOST_PANELS:
            panels[count] = panels[which]
            panels[which].end = panels[count].start = 0.5 * (panels[which].start + panels[which].end)
            waiting[fresh], waiting[fresh + 1] = which, count
            count, fresh = count + 1, fresh + 2
    return count, fresh


@kernel
def _summaries(problems: Any, alpha: float, tolerance: float) -> Floats:
    """The fields of `Posterior` as (7, problems), in units of se1. NaN where the panels run out or mass underflows."""
    results = np.full((7, len(problems)), np.nan)
    panels, values = np.empty(_MOST_PANELS, dtype=_PANEL), np.empty((_MOST_PANELS, _ORDER))
    waiting, powers, scratch = np.arange(_MOST_PANELS), np.empty(_ORDER + 1), np.empty((6, _MOST_PANELS * _ORDER))
    for index, problem in enumerate(problems):
        if not (math.isfinite(problem.centre1 + problem.centre2 + problem.width2) and problem.width2 > 0):
            continue
        count = fresh = _lay_out(panels, problem)
        for which in range(count):
            waiting[which] = which
        while fresh and count < _MOST_PANELS:
            _integrate(panels, waiting[:fresh], problem, values, scratch)
            count, fresh = _halve(panels, count, tolerance, waiting)
        mass = first = second = share = positive = 0.0
        for panel in panels[:count]:
            mass, first, second = mass + panel.mass, first + panel.first, second + panel.second
            share, positive = share + panel.informed, positive + (panel.mass if panel.place > 0 else 0.0)
        if not fresh and mass > 1e-290:
            mean, sd = problem.centre2 + first / mass, math.sqrt(second / mass - (first / mass) ** 2)
            lower = _quantile(panels, values, count, alpha / 2 * mass, powers)
            upper = _quantile(panels, values, count, (1 - alpha / 2) * mass, powers)
            results[:, index] = mean, sd, lower, upper, positive / mass, share / mass, mass
    return results
