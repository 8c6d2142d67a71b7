"""The harmonic mean χ² test, for any number of studies along the last axis."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from holdsup.stats.replication.conventions import (
    Values,
    array_function,
    floats,
    fraction,
    positive,
    upper_quantile,
    where_valid,
)
from holdsup.stats.replication.numerics import find_root


class Interval(NamedTuple):
    lower: Values
    upper: Values


def _harmonic_z(z: Values, weights: Values) -> Values:
    return np.sqrt(weights).sum(axis=-1) / np.sqrt((weights / (z * z)).sum(axis=-1))


@array_function
def harmonic_mean_p(z: ArrayLike, *, weights: ArrayLike = 1.0, two_sided: bool = False) -> Values:
    """The harmonic mean p-value, which is small only when every study is convincing.

    Parameters
    ----------
    z : array_like
        The z-values of n studies along the last axis, positive in the direction tested.
    weights : array_like
        The studies' weights.

    Returns
    -------
    float or ndarray
        NaN unless all z are positive (two-sided: of one sign). Then it is only known to exceed 2⁻ⁿ (2¹⁻ⁿ).

    References
    ----------
    Held (2020), doi:10.1111/rssc.12410.

    Examples
    --------
    >>> print(f"{harmonic_mean_p([2.0, 2.5]):.5f}")
    0.00045
    """
    values, w = np.broadcast_arrays(np.atleast_1d(*floats(z)), positive(weights))
    p = 2 * ndtr(-_harmonic_z(values, w)) * 0.5 ** (values.shape[-1] - two_sided)
    return where_valid((values > 0).all(axis=-1) | (two_sided & (values < 0).all(axis=-1)), p)


@array_function
def harmonic_mean_interval(
    estimates: ArrayLike, ses: ArrayLike, *, weights: ArrayLike = 1.0, coverage: float = 0.95
) -> Interval:
    """The two-sided confidence interval of the harmonic mean test. It holds every study's estimate.

    Returns
    -------
    lower, upper : float or ndarray
        NaN unless `coverage` is above 1 - 2¹⁻ⁿ for n studies.

    Examples
    --------
    >>> print("{:.3f} {:.3f}".format(*harmonic_mean_interval([0.4, 0.3], [0.15, 0.1])))
    0.197 0.532
    """
    together = np.broadcast_arrays(np.atleast_1d(*floats(estimates)), positive(ses), positive(weights))
    *shape, studies = together[0].shape
    y, se, w = (array.reshape(-1, studies) for array in together)
    critical = positive(upper_quantile(np.exp2(studies - 2.0) * (1 - fraction("coverage", coverage))))
    farthest = critical * np.sqrt((w * se * se).sum(axis=-1)) / np.sqrt(w).sum(axis=-1)

    def surplus(distance: Values, gaps: Values, se: Values, w: Values) -> Values:
        return _harmonic_z((gaps + distance[:, None]) / se, w) - critical

    def beyond(edge: Values) -> Values:
        return find_root(surplus, np.zeros(len(y)), 2 * farthest, np.abs(y - edge[:, None]), se, w)

    least, most = y.min(axis=-1), y.max(axis=-1)
    return Interval((least - beyond(least)).reshape(shape), (most + beyond(most)).reshape(shape))
