"""Roots and interpolation on arrays. SciPy's root finder takes 0.2 s to import, and at least twice as long to run."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from holdsup.compiled import inlined
from holdsup.stats.replication.conventions import Values

_DEGREE = 7
_SCAN = np.linspace(0, 1, 160)


def in_blocks(function: Callable[..., Values], *arrays: Values, size: int = 8192) -> Values:
    """Apply a function of flat arrays a block at a time, so that its temporaries stay in the cache."""
    together = np.broadcast_arrays(*arrays)
    flat = [array.ravel() for array in together]
    result = np.empty(flat[0].size)
    for start in range(0, result.size, size):
        result[start : start + size] = function(*(array[start : start + size] for array in flat))
    return result.reshape(together[0].shape)


def find_root(function: Callable[..., Values], low: Values, high: Values, *arguments: Values) -> Values:
    """The root of `function(x, *arguments)` in each bracket, or NaN without a change of sign (Chandrupatla 1997).

    All arrays are flat and of one length. Each element stops by itself, so none depends on its neighbours.
    """
    a: Values = low
    b: Values = high
    c: Values
    fc: Values
    fa, fb = function(a, *arguments), function(b, *arguments)
    roots = np.where(fa == 0, a, np.where(fb == 0, b, np.nan))
    rows = np.flatnonzero(np.sign(fa) * np.sign(fb) < 0)
    a, b, fa, fb, *rest = (array[rows] for array in (a, b, fa, fb, *arguments))
    floor = 1e-15 * np.abs(b - a)
    step = np.full(rows.size, 0.5)
    while rows.size:
        x: Values = a + step * (b - a)
        fx = function(x, *rest)
        same_side = (fx > 0) == (fa > 0)
        c, fc = np.where(same_side, a, b), np.where(same_side, fa, fb)
        b, fb = np.where(same_side, b, a), np.where(same_side, fb, fa)
        a, fa = x, fx
        least = (2e-15 * np.abs(a) + floor) / np.abs(b - a)
        along, rise = (a - b) / (c - b), (fa - fb) / (fc - fb)
        quadratic = (fc / (fb - fa) + (c - a) / (b - a) * fb / (fa - fc)) * fa / (fb - fc)
        step = np.where((rise * rise < along) & ((1 - rise) ** 2 < 1 - along), quadratic, 0.5)
        step = np.minimum(np.maximum(step, least), 1 - least)
        going = (least < 0.5) & (np.abs(fa) > 0)
        if not going.all():
            roots[rows] = np.where(np.isnan(fa), np.nan, np.where(np.abs(fa) < np.abs(fb), a, b))
            kept = np.flatnonzero(going)
            rows, a, b, fa, fb, step, floor, *rest = (v[kept] for v in (rows, a, b, fa, fb, step, floor, *rest))
    return roots


def first_root(function: Callable[..., Values], low: Values, high: Values, *arguments: Values) -> Values:
    """Where `function` first rises to 0: -inf if it starts there, NaN if it never does. Arrays as in `find_root`."""
    points, heights = _scan(function, low, high, arguments)
    short = np.flatnonzero(heights.max(axis=1) < 0)
    if short.size:  # a peak can rise above 0 between two points of the scan
        top = heights[short].argmax(axis=1)
        peaks = _peak(function, points[short], heights[short], [argument[short] for argument in arguments])
        points[short, top], heights[short, top] = peaks
    rows, first = np.arange(len(low)), (heights >= 0).argmax(axis=1)
    roots = find_root(function, points[rows, np.maximum(first - 1, 0)], points[rows, first], *arguments)
    return np.where(heights[:, 0] >= 0, -np.inf, roots)


def maximum(function: Callable[..., Values], low: Values, high: Values, *arguments: Values) -> Values:
    """The highest value of `function` between each pair of ends. Arrays as in `find_root`."""
    _, height = _peak(function, *_scan(function, low, high, arguments), arguments)
    return height


def _scan(function: Callable[..., Values], low: Values, high: Values, arguments: Values) -> tuple[Values, Values]:
    """Evenly spaced points between the ends, and the function there, each (problems, points)."""
    points = low[:, None] + (high - low)[:, None] * _SCAN
    return points, function(points, *(argument[:, None] for argument in arguments))


def _peak(function: Callable[..., Values], points: Values, heights: Values, arguments: Values) -> tuple[Values, Values]:
    """The place and height of each scan's top, after two finer scans between its neighbours."""
    rows, top = np.arange(len(points)), heights.argmax(axis=1)
    for _ in range(2):
        low, high = (points[rows, np.clip(top + side, 0, _SCAN.size - 1)] for side in (-1, 1))
        points, heights = _scan(function, low, high, arguments)
        top = heights.argmax(axis=1)
    return points[rows, top], heights[rows, top]


class Curve(NamedTuple):
    """A smooth function as polynomials on pieces of equal width, held constant beyond the ends."""

    start: float
    pieces_per_unit: float
    pieces: int
    coefficients: Values


def tabulate(function: Callable[[Values], Values], start: float, stop: float, width: float) -> Curve:
    """Interpolate a function of flat arrays at the Chebyshev nodes of each piece."""
    pieces = int((stop - start) / width)
    nodes = np.polynomial.chebyshev.chebpts1(_DEGREE + 1) / 2
    x = start + width * (np.arange(pieces)[:, None] + 0.5 + nodes)
    coefficients = np.linalg.solve(np.vander(nodes), function(x.ravel()).reshape(x.shape).T)
    return Curve(float(start), 1 / width, pieces, coefficients.T.ravel())


@inlined
def evaluate(curve: Curve, x: Values) -> Values:
    """The curve at `x`; its first value where `x` is NaN."""
    position = np.fmin(np.fmax((x - curve.start) * curve.pieces_per_unit, 0.0), curve.pieces - 1e-9)
    piece = np.int64(position)
    offset = position - piece - 0.5
    first = piece * (_DEGREE + 1)
    value = curve.coefficients[first]
    for term in range(1, _DEGREE + 1):
        value = value * offset + curve.coefficients[first + term]
    return value
