"""Summaries that add up over chunks, so that memory does not grow with the repetitions."""

import math
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Tally: TypeAlias = dict[str, NDArray[Any]]

# Bins for quantiles of positive values: 0.5% wide, from about 1e-7 to 1e7.
_BIN_WIDTH = 0.005
_BINS = 6400


class Estimate(NamedTuple):
    """A simulated figure with its Monte Carlo standard error."""

    value: float
    mcse: float


UNDEFINED = Estimate(math.nan, math.nan)


def add(total: Tally, part: Tally) -> Tally:
    return {name: total[name] + values for name, values in part.items()} if total else part


def moments(values: NDArray[Any]) -> NDArray[np.float64]:
    """Count, sum and sum of squares: what `mean` needs."""
    if values.dtype == np.bool_:
        hits = np.count_nonzero(values)
        return np.array([values.size, hits, hits], dtype=np.float64)
    return np.array([values.size, values.sum(), np.square(values).sum()])


def mean(summed: NDArray[np.float64]) -> Estimate:
    """The mean, or the proportion, from added `moments`."""
    count, total, squares = map(float, summed)
    if count == 0:
        return UNDEFINED
    return Estimate(total / count, math.sqrt(max(squares / count - (total / count) ** 2, 0) / count))


def proportion(hits: NDArray[Any], count: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Proportions and their Monte Carlo errors, NaN where the denominator is 0."""
    with np.errstate(invalid="ignore", divide="ignore"):
        share = hits / count
        return share, np.sqrt(share * (1 - share) / count)


def histogram(positive: NDArray[np.float64]) -> NDArray[np.int64]:
    """Counts on a fixed logarithmic grid: what `quantile` needs. Scale the values to be of order 1."""
    position = np.log(np.clip(positive, 1e-300, 1e300)) / _BIN_WIDTH + _BINS / 2
    return np.bincount(np.clip(position, 0, _BINS - 1).astype(np.intp), minlength=_BINS)


def share_above(counts: NDArray[np.int64], limit: float) -> Estimate:
    """The share of added `histogram`s that lies above a limit."""
    total = float(counts.sum())
    position = math.log(limit) / _BIN_WIDTH + _BINS / 2
    above = total - float(np.interp(position, np.arange(1, _BINS + 1), np.cumsum(counts)))
    return mean(np.array([total, above, above]))


def quantile(counts: NDArray[np.int64], share: float) -> Estimate:
    """A quantile from added `histogram`s. Its error is half the span of one binomial standard error either side."""
    total = int(counts.sum())
    if total == 0:
        return UNDEFINED
    margin = math.sqrt(share * (1 - share) / total)
    cumulative = np.cumsum(counts)
    ranks = np.clip(np.array([share - margin, share, share + margin]) * total, 0.5, total)
    bins = np.searchsorted(cumulative, ranks)
    position = bins + 1 - (cumulative[bins] - ranks) / counts[bins]
    low, middle, high = np.exp((position - _BINS / 2) * _BIN_WIDTH)
    return Estimate(float(middle), float(high - low) / 2)
