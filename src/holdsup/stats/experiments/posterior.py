"""The posterior of an effect under the robust mixture prior, by adaptive Gauss–Legendre quadrature.

The prior is ω·t(df1, d1, se1) + (1 − ω)·t(3, 0, se1) and the likelihood t(df2, d2, scale2). All work is in units of
se1. A panel maps u to x = origin + reach·u/(1 − bend·u), so that bend = 1 carries u in [0, 1] to infinity.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import ArrayLike
from scipy.special import poch

from holdsup.compiled import inlined, kernel
from holdsup.stats.experiments.contrasts import Floats

SCEPTICAL_DF = 3
# Enough for limits good to 1e-6 standard errors; the error in the mean is far smaller.
SIMULATION_TOLERANCE = 3e-6

_ORDER = 16
_MOST_PANELS = 400
_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_TO_LEGENDRE = legendre.legvander(_NODES, _ORDER - 1) * _WEIGHTS[:, None] * (np.arange(_ORDER) + 0.5)
# From the values at the nodes to the powers of their interpolant's integral from −1.
_TO_INTEGRAL = np.array([legendre.leg2poly(legendre.legint(row, lbnd=-1)) for row in _TO_LEGENDRE])
_ORIGIN, _REACH, _BEND, _FROM, _TO, _MASS, _FIRST, _SECOND, _INFORMED, _ERROR, _PLACE = range(11)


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
    problems = np.stack(columns, axis=-1, dtype=np.float64).reshape(-1, len(columns))
    mean, sd, lower, upper, positive, share, mass = _summaries(problems, alpha, tolerance).reshape(7, *columns[0].shape)
    return Posterior(mean * se1, sd * se1, lower * se1, upper * se1, positive, share, mass * _t_peak(df2) / scale2)


@inlined
def _position(panels: Floats, panel: int, node: float) -> tuple[float, float]:
    """x and dx/dnode, for a node in [−1, 1]."""
    half = 0.5 * (panels[panel, _TO] - panels[panel, _FROM])
    u = panels[panel, _FROM] + half * (node + 1)
    stretch = 1 / (1 - panels[panel, _BEND] * u)
    reach = panels[panel, _REACH]
    return panels[panel, _ORIGIN] + reach * u * stretch, reach * half * stretch * stretch


@inlined
def _step(ahead: float, scale: float) -> float:
    """The widest panel that cannot hide a component whose centre lies this far ahead."""
    return max(3 * scale, 0.7 * ahead, -1.5 * ahead)


@inlined
def _lay_out(panels: Floats, centre1: float, centre2: float, width2: float) -> int:
    """March from 0 each way until every component is behind, and end with a panel that runs to infinity."""
    count = 0
    for side in (-1.0, 1.0):
        one, two, x = side * centre1, side * centre2, 0.0
        while count < _MOST_PANELS:
            is_tail = x >= max(2.5, one + 2.5, two + 2.5 * width2)
            reach = min(_step(-x, 1.0), _step(one - x, 1.0), _step(two - x, width2))
            panels[count, _ORIGIN], panels[count, _REACH], panels[count, _BEND] = side * x, side * reach, is_tail
            panels[count, _FROM], panels[count, _TO] = side < 0, side > 0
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
def _quantile(panels: Floats, values: Floats, count: int, wanted: float, powers: Floats) -> float:
    """Solve within the panel that holds the quantile, on the polynomial through its nodes."""
    panel, before = 0, 0.0
    for candidate in range(count):
        below = 0.0
        for other in range(count):
            below += panels[other, _MASS] if panels[other, _PLACE] < panels[candidate, _PLACE] else 0.0
        if before <= below <= wanted and panels[candidate, _MASS] > 0:
            panel, before = candidate, below
    wanted -= before
    for power in range(len(powers)):
        powers[power] = 0.0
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
    return _position(panels, panel, guess)[0]


@kernel
def _summaries(problems: Floats, alpha: float, tolerance: float) -> Floats:
    results = np.full((7, len(problems)), np.nan)
    panels, values = np.empty((_MOST_PANELS, 11)), np.empty((_MOST_PANELS, _ORDER))
    waiting, powers = np.empty(_MOST_PANELS, dtype=np.intp), np.empty(_ORDER + 1)
    room = _MOST_PANELS * _ORDER
    x, base1, base2, informed, likelihood = (
        np.empty(room), np.empty(room), np.empty(room), np.empty(room), np.empty(room),
    )  # fmt: skip
    sceptical = np.empty(room)
    for problem in range(len(problems)):
        centre1, df1, peak1, peak0 = (
            problems[problem, 0],
            problems[problem, 1],
            problems[problem, 2],
            problems[problem, 3],
        )
        centre2, width2, df2 = problems[problem, 4], problems[problem, 5], problems[problem, 6]
        if not (math.isfinite(centre1 + centre2 + width2) and width2 > 0):
            continue
        narrow1, narrow2 = 1 / df1, 1 / (df2 * width2 * width2)
        count = fresh = _lay_out(panels, centre1, centre2, width2)
        for panel in range(count):
            waiting[panel] = panel
        mass = 0.0
        while fresh and count < _MOST_PANELS:
            size = fresh * _ORDER
            for slot in range(fresh):
                for node in range(_ORDER):
                    x[slot * _ORDER + node], likelihood[slot * _ORDER + node] = _position(
                        panels, waiting[slot], _NODES[node]
                    )
            for index in range(size):
                base1[index] = 1 / math.sqrt(1 + narrow1 * (x[index] - centre1) ** 2)
                base2[index] = 1 / math.sqrt(1 + narrow2 * (x[index] - centre2) ** 2)
            for index in range(size):
                informed[index] = peak1
                sceptical[index] = peak0 / (1 + x[index] * x[index] * (1 / SCEPTICAL_DF)) ** 2
            _raise(base1, int(df1) + 1, informed, size)
            _raise(base2, int(df2) + 1, likelihood, size)

            for slot in range(fresh):
                panel = waiting[slot]
                total = first = second = share = odd = even = 0.0
                for node in range(_ORDER):
                    index = slot * _ORDER + node
                    value = values[panel, node] = (informed[index] + sceptical[index]) * likelihood[index]
                    # Moments are taken about stage 2's estimate, near which the posterior lies.
                    part, offset = value * _WEIGHTS[node], x[index] - centre2
                    total += part
                    first += part * offset
                    second += part * offset * offset
                    share += informed[index] * likelihood[index] * _WEIGHTS[node]
                    odd += value * _TO_LEGENDRE[node, _ORDER - 1]
                    even += value * _TO_LEGENDRE[node, _ORDER - 2]
                panels[panel, _MASS], panels[panel, _FIRST], panels[panel, _SECOND] = total, first, second
                panels[panel, _INFORMED], panels[panel, _ERROR] = share, abs(odd) + abs(even)
                panels[panel, _PLACE] = x[slot * _ORDER]

            mass, fresh = 0.0, 0
            for panel in range(count):
                mass += panels[panel, _MASS]
            for panel in range(count):
                if panels[panel, _ERROR] > tolerance * mass and count < _MOST_PANELS:
                    for column in range(_TO + 1):
                        panels[count, column] = panels[panel, column]
                    panels[panel, _TO] = panels[count, _FROM] = 0.5 * (panels[panel, _FROM] + panels[panel, _TO])
                    waiting[fresh], waiting[fresh + 1] = panel, count
                    fresh += 2
                    count += 1
        if fresh or not mass > 1e-290:
            continue

        first = second = share = positive = 0.0
        for panel in range(count):
            first += panels[panel, _FIRST]
            second += panels[panel, _SECOND]
            share += panels[panel, _INFORMED]
            positive += panels[panel, _MASS] if panels[panel, _PLACE] > 0 else 0.0
        results[0, problem] = centre2 + first / mass
        results[1, problem] = math.sqrt(second / mass - (first / mass) ** 2)
        for end in range(2):
            results[2 + end, problem] = _quantile(panels, values, count, abs(end - alpha / 2) * mass, powers)
        results[4, problem], results[5, problem], results[6, problem] = positive / mass, share / mass, mass
    return results
