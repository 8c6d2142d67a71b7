"""Classical power and group sizes of the two-sided t-test, with Bonferroni's correction for several comparisons."""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from math import inf, isnan, nan, sqrt

from scipy.special import ncfdtr

from holdsup.stats.experiments.contrasts import critical_t

MOST_UNITS = 10**9


@dataclass(frozen=True)
class Classical:
    """One contrast with n units a group: its variance is `variance`/n, on `df_per_unit`·n − `df_lost` degrees of
    freedom. The defaults are two groups with SD 1. A size that cannot be reached is NaN.

    Examples
    --------
    >>> Classical().n_for_power(1.4, 0.8), round(Classical().power(1.4, 9), 3)
    (10, 0.796)
    """

    alpha: float = 0.05
    comparisons: int = 1
    variance: float = 2.0
    df_per_unit: float = 2.0
    df_lost: float = 2.0

    def power(self, effect: float, n: float) -> float:
        df, critical = self._test(n)
        noncentrality = effect**2 * n / self.variance
        missed = float(ncfdtr(1, df, noncentrality, critical**2))
        # SciPy gives up only where the chance of a miss underflows.
        return 1.0 if isnan(missed) and noncentrality > critical**2 else 1 - missed

    def width(self, n: float) -> float:
        """The whole length of the interval, when the sample's SD equals the true one."""
        return 2 * self._test(n)[1] * sqrt(self.variance / n)

    def n_for_power(self, effect: float, power: float) -> float:
        return _smallest(lambda n: self.power(effect, n) >= power) if effect else nan

    def n_for_width(self, width: float) -> float:
        return _smallest(lambda n: self.width(n) <= width)

    def detectable_effect(self, n: float, power: float) -> float:
        """By bisection, since importing SciPy's root finders takes longer than a whole plan."""
        low, high = 0.0, inf
        for _ in range(200):
            effect = 2 * low + self.width(n) if high == inf else (low + high) / 2
            low, high = (low, effect) if self.power(effect, n) >= power else (effect, high)
            if high - low < 1e-10 * effect:
                break
        return high

    def _test(self, n: float) -> tuple[float, float]:
        df = self.df_per_unit * n - self.df_lost
        return df, float(critical_t(self.alpha / self.comparisons, df))


def _smallest(is_enough: Callable[[int], bool]) -> float:
    enough = 2
    while not is_enough(enough):
        if enough > MOST_UNITS:
            return nan
        enough *= 2
    return bisect_left(range(enough), True, lo=enough // 2 + 1, key=is_enough)
