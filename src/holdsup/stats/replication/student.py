"""The z-value with the same one-sided p as a t statistic, which lets z-based rules judge a t-test."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, stdtr, stdtrit

from holdsup.compiled import inlined
from holdsup.stats.replication.conventions import Values, array_function, floats, upper_quantile
from holdsup.stats.replication.numerics import Curve, evaluate, tabulate


class Counting(NamedTuple):
    """What a study's size counts. There are `per_unit` subjects for each unit of it, in so many `groups`."""

    words: str
    per_unit: int
    groups: int

    def df(self, n: Values) -> Values:
        return self.per_unit * n - self.groups

    @property
    def step(self) -> int:
        """By which a size grows when each group gains a subject."""
        return self.groups // self.per_unit

    @property
    def fewest(self) -> int:
        return 2 * self.step


COUNTINGS = {
    "per-group": Counting("per group", 2, 2),
    "total": Counting("in two groups together", 1, 2),
    "pairs": Counting("pairs or single subjects", 1, 1),
}


def critical_t(tail: float, df: Values) -> Values:
    """The t with this upper tail; the normal's where `df` is infinite."""
    distinct, which = np.unique(df, return_inverse=True)
    return np.where(np.isinf(distinct), upper_quantile(tail), -stdtrit(distinct, tail))[which].reshape(np.shape(df))


@inlined
def _rough_z(t: Values, df: Values) -> Values:
    return np.sqrt(df * np.log1p(t * t / df))


@array_function
def equivalent_z(t: ArrayLike, df: ArrayLike) -> Values:
    """The z-value that has the same one-sided p-value as `t` on `df` degrees of freedom.

    Examples
    --------
    >>> print(f"{equivalent_z(12.706, 1):.3f}")
    1.960
    """
    statistic, freedom = floats(t, df)
    if np.isinf(freedom).all():
        return statistic + np.zeros_like(freedom)
    z = upper_quantile(stdtr(freedom, -np.abs(statistic)))
    # Where p underflows, z is above 37 and the rough value is within 0.5 % of it.
    z = np.where(np.isinf(z), _rough_z(statistic, freedom), z)
    return np.where(np.isinf(freedom), statistic, np.copysign(z, statistic))


@array_function
def equivalent_t(z: Values, df: Values) -> Values:
    """The inverse of `equivalent_z`."""
    t = np.where(np.abs(z) < 30, stdtrit(df, ndtr(-np.abs(z))), np.inf)
    return np.copysign(np.where(np.isfinite(t), t, np.sqrt(df * np.expm1(z * z / df))), z)


@lru_cache(maxsize=256)
def student_curve(df: float) -> Curve:
    """What `equivalent_z` adds to a rough closed form. Simulations read this, at a tenth of the cost of a t tail."""

    def correction(rough: Values) -> Values:
        return equivalent_z(np.sqrt(df * np.expm1(rough * rough / df)), df) - rough

    return tabulate(correction, 0, min(36.0, np.sqrt(300 * df)), 0.25)


@inlined
def tabulated_z(curve: Curve, t: Values, df: float) -> Values:
    rough = _rough_z(t, df)
    return np.copysign(rough + evaluate(curve, rough), t)
