"""Families of contrasts, and the t-test of a contrast."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import NDArray
from scipy.special import stdtr, stdtrit

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Family:
    """`members` and `weights` are (terms, contrasts). A short contrast is padded with its first group at weight 0."""

    members: Indices
    weights: Floats

    @classmethod
    def of(cls, contrasts: Sequence[Mapping[int, float]]) -> "Family":
        members = np.zeros((max(map(len, contrasts)), len(contrasts)), dtype=np.intp)
        weights = np.zeros(members.shape)
        for index, contrast in enumerate(contrasts):
            members[: len(contrast), index] = list(contrast)
            weights[: len(contrast), index] = list(contrast.values())
        return cls(np.where(weights == 0, members[0], members), weights)

    @classmethod
    def all_pairs(cls, groups: int) -> "Family":
        members = np.array(np.triu_indices(groups, 1), dtype=np.intp)
        return cls(members, np.repeat([[-1.0], [1.0]], members.shape[1], axis=1))

    def __len__(self) -> int:
        return self.members.shape[1]

    def __getitem__(self, chosen: Indices) -> "Family":
        return Family(self.members.take(chosen, axis=1), self.weights.take(chosen, axis=1))

    @cached_property
    def widths(self) -> Indices:
        """How many groups each contrast uses."""
        return np.count_nonzero(self.weights, axis=0)

    @cached_property
    def is_pairs(self) -> bool:
        return len(self.members) == 2

    @cached_property
    def is_all_pairs(self) -> bool:
        """Whether it compares every two of the groups that it uses."""
        used = len(np.unique(self.members))
        return self.is_pairs and np.unique(np.sort(self.members, axis=0), axis=1).shape[1] == len(self) == (
            used * (used - 1) // 2
        )

    @cached_property
    def shared_control(self) -> int | None:
        """The group that every pair holds, if there is one."""
        counts = np.bincount(self.members.ravel())
        is_star = self.is_pairs and counts.max() == len(self) and np.count_nonzero(counts) == len(self) + 1
        return int(counts.argmax()) if is_star else None

    def values(self, means: Floats) -> Floats:
        return (self.weights * means[self.members]).sum(axis=0)


class TTest(NamedTuple):
    estimate: Floats
    se: Floats
    df: Floats

    @property
    def t(self) -> Floats:
        return self.estimate / self.se

    @property
    def p(self) -> Floats:
        return two_sided_p(self.t, self.df)

    def only_where(self, varies: NDArray[np.bool_]) -> "TTest":
        """Without a test where the groups that are compared show no variation of their own."""
        se, df = np.where(varies & (self.se > 0), [self.se, self.df], np.nan)
        return TTest(self.estimate, se, df)


def t_test(weights: Floats, means: Floats, variances_of_means: Floats, df: Floats, *, welch: bool) -> TTest:
    """Test Σ weight · mean over the first axis. `df` is each group's for Welch's test, and else the pooled one."""
    parts = weights**2 * variances_of_means
    variance = parts.sum(axis=0)
    if welch:
        df = 1 / ((parts / variance) ** 2 / df).sum(axis=0)
    return TTest((weights * means).sum(axis=0), np.sqrt(variance), df if welch else np.full(variance.shape, df))


def two_sided_p(t: Floats, df: Floats | float) -> Floats:
    return 2 * stdtr(df, -np.abs(t))


def critical_t(alpha: Floats | float, df: Floats | float) -> Floats:
    return -stdtrit(df, alpha / 2)


def many_critical_t(alpha: float, df: Floats) -> Floats:
    """`critical_t` to about 1e-10, many times faster, for a simulation's worth of Welch degrees of freedom."""
    return np.exp(_log_critical_t(alpha, 2 ** int(np.log2(np.fmin.reduce(df, initial=64)) + 1e-9))(1 / df))


@lru_cache(maxsize=64)
def _log_critical_t(alpha: float, least_df: int) -> Chebyshev:
    curve = Chebyshev.interpolate(lambda inverse: np.log(critical_t(alpha, 1 / inverse)), 40, [0, 1 / least_df])
    return curve.trim(1e-11)
