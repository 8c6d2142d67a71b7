"""G(c), the chance that the largest |t| of a family exceeds c when no contrast is real. No random numbers are used.

G is found as p(c) times a ratio between 1 and the size of the family, which keeps its digits far into the tail.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cache, cached_property, partial, reduce

import numpy as np
from numpy.polynomial import chebyshev, legendre
from numpy.typing import NDArray
from scipy.special import chdtri, erfcx, fdtrc, ndtr, ndtri

from holdsup.stats.experiments.contrasts import Family, Floats, Indices, critical_t, two_sided_p

# With the variance known, the log of the ratio is a Chebyshev series on [0, _REACH], and flat beyond.
_REACH = 12.0
_TERMS = 100
_BINS = 1024


class MaxT(ABC):
    is_exact = True

    def __init__(self, size: int, df: float) -> None:
        self.size, self.df = size, df

    @abstractmethod
    def ratio(self, c: Floats) -> Floats:
        """G(c) / p(c) for the whole family."""

    def tail(self, c: Floats) -> Floats:
        return np.minimum(two_sided_p(c, self.df) * np.clip(self.ratio(c), 1, self.size), 1)

    def tabulated_ratio(self) -> Callable[[Floats], Floats]:
        """`ratio`, interpolated: fast enough for a simulation, and small enough to send to other machines."""
        c = np.sinh(np.linspace(0, 5, 500))
        return partial(np.interp, xp=c, fp=np.clip(self.ratio(c), 1, self.size))  # type: ignore[return-value]

    def critical(self, alpha: float) -> float:
        """The c with G(c) = alpha, by interpolating c between the unadjusted and Bonferroni values."""
        levels = alpha / self.size ** (0.5 + 0.5 * chebyshev.chebpts2(18))
        c = critical_t(levels, self.df)
        gaps = np.log(levels * np.clip(self.ratio(c), 1, self.size) / alpha)
        near = np.argsort(np.abs(gaps))[:8]
        if np.ptp(gaps[near]) < 1e-9:
            return float(c[near[0]])
        return float(chebyshev.Chebyshev.fit(gaps[near], c[near], 7)(0))


def max_t(family: Family, sizes: Floats, df: float) -> MaxT:
    """The distribution for groups of these sizes: by quadrature where it has a product form."""
    if family.shared_control is not None:
        return AgainstControl(family, sizes, df)
    used = np.unique(family.members)
    if family.is_all_pairs and np.ptp(sizes[used]) == 0:
        return Range(len(used), df)
    return Directions(family, sizes, df)


@cache
def _grid() -> tuple[Floats, Floats]:
    """Where a known-variance tail is evaluated, and the matrix that turns values there into a series."""
    nodes = chebyshev.chebpts1(_TERMS)
    to_series = chebyshev.chebvander(nodes, _TERMS - 1).T * 2 / _TERMS
    to_series[0] /= 2
    return (nodes + 1) * _REACH / 2, to_series


@cache
def _legendre_rule() -> tuple[Floats, Floats]:
    return legendre.leggauss(64)


def _series(tails: Floats) -> Floats:
    """Terms along the first axis, from known-variance tails along the last."""
    x, to_series = _grid()
    return to_series @ np.log(tails / (2 * ndtr(-x))).T


def _evaluate(series: Floats, x: Floats) -> Floats:
    return np.exp(chebyshev.chebval(2 * x / _REACH - 1, series, tensor=False))


def _studentise(c: Floats, df: float, known_variance_ratio: Callable[[Floats], Floats]) -> Floats:
    """Average the ratio over the estimated SD, as it is distributed when one |t| exceeds c. Nodes come first."""
    nodes, weights = _legendre_rule()
    high, low = np.sqrt(chdtri(df, np.array([1e-16, 1 - 1e-16])) / df)
    u = (low + (nodes + 1) * (high - low) / 2)[:, None]
    x = u / np.hypot(1 / np.clip(c, 1e-100, None), df**-0.5)
    weights = weights[:, None] * np.exp((df - 1) * np.log(u) - df * (u**2 - 1) / 2) * erfcx(x / np.sqrt(2))
    return (weights * known_variance_ratio(np.minimum(x, _REACH))).sum(axis=-2) / weights.sum(axis=0)


class AgainstControl(MaxT):
    """Dunnett's distribution, for any group sizes: given the control's mean, the comparisons are independent."""

    def __init__(self, family: Family, sizes: Floats, df: float) -> None:
        super().__init__(len(family), df)
        control = family.shared_control
        relative, self._kinds = np.unique(sizes[family.members.sum(axis=0) - control], return_inverse=True)
        slopes = np.sqrt(relative / sizes[control])
        step = max(0.15 / max(slopes.max(), 1), 0.005)
        z = np.arange(step / 2, _REACH + 6, step)
        self._z_weights = 2 * step * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        shift, bound = slopes[:, None, None] * z, np.hypot(1, slopes)[:, None, None] * _grid()[0][:, None]
        self._log_inside = np.log1p(-np.minimum(ndtr(shift - bound) + ndtr(-shift - bound), 1 - 1e-16))

    def _series_of(self, counts: Indices) -> Floats:
        return _series(-np.expm1(np.einsum("...k,kxz->...xz", counts, self._log_inside)) @ self._z_weights)

    @cached_property
    def _whole(self) -> Floats:
        return self._series_of(np.bincount(self._kinds))

    def ratio(self, c: Floats) -> Floats:
        return _studentise(c, self.df, lambda x: _evaluate(self._whole, x))

    def remaining_ratios(self, order: Indices, c: Floats) -> Floats:
        """For each j, the ratio at c[j] of the contrasts order[j:]."""
        counts = np.eye(len(self._log_inside), dtype=np.intp)[self._kinds[order]][::-1].cumsum(axis=0)[::-1]
        series = self._series_of(counts)
        return _studentise(c, self.df, lambda x: _evaluate(series, x))


class Range(MaxT):
    """Tukey's distribution, for all pairs of equally large groups."""

    def __init__(self, groups: int, df: float) -> None:
        super().__init__(groups * (groups - 1) // 2, df)
        self.groups = groups
        step = 0.125
        z = np.arange(-8, _REACH + 3, step)
        self._below, self._z_weights = ndtr(z), step * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        self._log_within = np.log1p(-np.minimum(ndtr(z - np.sqrt(2) * _grid()[0][:, None]) / self._below, 1 - 1e-16))
        self._whole = self._series_of(groups)

    def _series_of(self, block: int) -> Floats:
        largest_here = block * self._z_weights * self._below ** (block - 1)
        return _series(-np.expm1((block - 1) * self._log_within) @ largest_here)

    @cached_property
    def _blocks(self) -> Floats:
        return np.stack([self._series_of(block) for block in range(2, self.groups + 1)])

    def ratio(self, c: Floats) -> Floats:
        return _studentise(c, self.df, lambda x: _evaluate(self._whole, x))

    def largest_split_ratio(self, splits: Sequence[Sequence[int]], c: float) -> float:
        """The largest ratio at c among the pairs within blocks, over splits given by their block sizes."""
        counts = np.array([np.bincount(split, minlength=self.groups + 1)[2:] for split in splits])

        def known_variance_ratio(x: Floats) -> Floats:
            single = 2 * ndtr(-x[:, 0])
            polynomials = np.cos(np.outer(np.arange(_TERMS), np.arccos(2 * x[:, 0] / _REACH - 1)))
            log_inside = np.log1p(-np.minimum(single * np.exp(self._blocks @ polynomials), 1 - 1e-16))
            return (-np.expm1(counts @ log_inside) / single)[..., None]

        return float(_studentise(np.array([c]), self.df, known_variance_ratio).max())


class Directions(MaxT):
    """Any family. The data's radius is integrated exactly, and their direction over a fixed, even set of points.

    The same points' estimate of a single contrast's tail, which is known, corrects most of their error.
    """

    is_exact = False

    def __init__(self, family: Family, sizes: Floats, df: float) -> None:
        super().__init__(len(family), df)
        weights = family.weights / np.sqrt(sizes[family.members])
        weights /= np.linalg.norm(weights, axis=0)
        contrasts = np.zeros((len(family), len(sizes)))
        np.add.at(contrasts, (np.arange(len(family)), family.members), weights)
        basis = _basis(contrasts.T @ contrasts)
        self._rank = len(basis)
        self._members, self._weights = family.members.T, (weights.T * (_BINS - 0.01)).astype(np.float32)
        directions = _directions(self._rank, int(np.clip(2**22 // len(family), 2**15, 2**18)))
        self._points = (basis.T @ directions).astype(np.float32)

    @cached_property
    def _levels(self) -> list[NDArray[np.uint16]]:
        return [self._level(index) for index in range(self.size)]

    def _level(self, index: int) -> NDArray[np.uint16]:
        """The bin of each point's cosine with one contrast."""
        parts = zip(self._members[index], self._weights[index], strict=True)
        return np.abs(reduce(np.add, (weight * self._points[group] for group, weight in parts))).astype(np.uint16)

    def _remaining(self, order: Indices) -> tuple[Floats, Floats]:
        """For each j, the histograms of the largest and of all cosines among order[j:]."""
        largest, single = np.empty((2, len(order), _BINS))
        running = np.zeros(self._points.shape[1], dtype=np.uint16)
        for step in reversed(range(len(order))):
            level = self._level(order[step])
            largest[step], single[step] = _histogram(np.maximum(running, level, out=running)), _histogram(level)
        return largest, single[::-1].cumsum(axis=0)[::-1]

    @cached_property
    def _whole(self) -> tuple[Floats, Floats]:
        running, single = np.zeros(self._points.shape[1], dtype=np.uint16), np.zeros(_BINS)
        for index in range(self.size):
            level = self._level(index)
            np.maximum(running, level, out=running)
            single += _histogram(level)
        return _histogram(running), single

    @cached_property
    def _radius_tail(self) -> tuple[Floats, Floats]:
        """The log chance that the studentised radius exceeds a length, on a grid of log lengths."""
        log_lengths = np.sinh(np.linspace(-3, 4, 4000))
        return log_lengths, np.log(np.maximum(fdtrc(self._rank, self.df, np.exp(2 * log_lengths) / self._rank), 1e-305))

    def _ratio(self, c: Floats, largest: Floats, single: Floats, size: Floats | int) -> Floats:
        log_cosines = np.log((np.arange(_BINS) + 0.5) / _BINS)
        tails = np.interp(np.log(np.maximum(c, 1e-9))[:, None] - log_cosines, *self._radius_tail)
        np.exp(tails, out=tails)
        union, total = np.vecdot(tails, largest), np.vecdot(tails, single)
        union, total = union / self._points.shape[1], total / (size * self._points.shape[1])
        p = np.maximum(two_sided_p(c, self.df), 1e-300)
        # Near 1 the union's own error is the smaller, so the correction fades out there.
        ratio = union / p * (p / total) ** (1 - union)
        # Where the tail underflows, Bonferroni's bound is as good as exact.
        return np.where(total > 1e-280, ratio, size)

    def ratio(self, c: Floats) -> Floats:
        return self._ratio(c, *self._whole, self.size)

    def remaining_ratios(self, order: Indices, c: Floats) -> Floats:
        """For each j, the ratio at c[j] of the contrasts order[j:]."""
        return self._ratio(c, *self._remaining(order), np.arange(len(order), 0, -1.0))

    def largest_subset_ratio(self, subsets: Sequence[Indices], c: float) -> float:
        """The largest ratio at c among these subsets of the family."""
        largest = [_histogram(np.maximum.reduce([self._levels[index] for index in subset])) for subset in subsets]
        single = [self._single[subset].sum(axis=0) for subset in subsets]
        sizes = np.array([float(len(subset)) for subset in subsets])
        return float(self._ratio(np.array([c]), np.array(largest), np.array(single), sizes).max())

    @cached_property
    def _single(self) -> Floats:
        return np.array([_histogram(level) for level in self._levels])


def _histogram(levels: NDArray[np.uint16]) -> Floats:
    return np.bincount(levels, minlength=_BINS).astype(np.float64)


def _basis(rows: Floats) -> Floats:
    """An orthonormal basis of the rows, by Gram–Schmidt, since the basis from an SVD differs between machines."""
    basis, negligible = [], 1e-9 * np.abs(rows).max()
    while (lengths := np.linalg.norm(rows, axis=1)).max() > negligible:
        first = np.argmax(lengths > 0.37 * lengths.max())
        basis.append(rows[first] / lengths[first])
        rows = rows - np.outer(rows @ basis[-1], basis[-1])
    return np.array(basis)


def _directions(dimensions: int, count: int) -> Floats:
    """Unit vectors spread evenly over the sphere, from Richtmyer's sequence."""
    primes = [n for n in range(2, 8 * dimensions + 4) if all(n % d for d in range(2, int(n**0.5) + 1))][:dimensions]
    uniform = np.outer(np.sqrt(primes), np.arange(count) + 0.5)
    normal = ndtri(uniform - np.floor(uniform))
    return normal / np.linalg.norm(normal, axis=0)
