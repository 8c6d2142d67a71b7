"""The z-value with the same one-sided p as a t statistic, which lets z-based rules judge a t-test."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import stdtr

from holdsup.compiled import inlined
from holdsup.stats.replication.conventions import Values, array_function, floats, upper_quantile
from holdsup.stats.replication.numerics import Curve, evaluate, tabulate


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
    z = upper_quantile(stdtr(freedom, -np.abs(statistic)))
    # Where p underflows, z is above 37 and the rough value is within 0.5 % of it.
    z = np.where(np.isinf(z), _rough_z(statistic, freedom), z)
    return np.where(np.isinf(freedom), statistic, np.copysign(z, statistic))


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
