"""Adjustments that need nothing but the p-values. These lie in rising order along the last axis."""

from collections.abc import Callable

import numpy as np

from holdsup.stats.experiments.contrasts import Floats, Indices


def _ranks(p: Floats) -> Indices:
    return np.arange(1, p.shape[-1] + 1)


def _step_up(raw: Floats) -> Floats:
    return np.minimum.accumulate(raw[..., ::-1], axis=-1)[..., ::-1]


def hochberg(p: Floats) -> Floats:
    return _step_up(p * _ranks(p)[::-1])


def benjamini_hochberg(p: Floats) -> Floats:
    return _step_up(p * (p.shape[-1] / _ranks(p)))


def hommel(p: Floats) -> Floats:
    """For one family."""
    simes = np.array([_simes_of_largest(p[-size:], np.array(size)) for size in _ranks(p)])
    return _hommel(p, len(p), lambda sizes: simes[sizes - 1])


def hommel_of_smallest(p: Floats) -> Floats:
    """For the first p-value of each of many families."""
    return _hommel(p[..., 0], p.shape[-1], lambda sizes: _simes_of_largest(p, sizes))


def _simes_of_largest(p: Floats, sizes: Indices) -> Floats:
    rank_within = _ranks(p) - (p.shape[-1] - sizes[..., None])
    return sizes * np.min(p / np.maximum(rank_within, 1), axis=-1, where=rank_within > 0, initial=1)


def _hommel(p: Floats, family_size: int, simes: Callable[[Indices], Floats]) -> Floats:
    """The largest min(u·p, Simes' p of the u largest) over u. One rises with u and the other falls, so bisect."""
    low, high = np.ones(p.shape, dtype=np.intp), np.full(p.shape, family_size)
    largest = p
    for _ in range(family_size.bit_length()):
        size = np.clip((low + high) // 2, 1, family_size)
        own, others = size * p, simes(size)
        largest = np.maximum(largest, np.minimum(own, others))
        low, high = np.where(own < others, size + 1, low), np.where(own < others, high, size - 1)
    return largest
