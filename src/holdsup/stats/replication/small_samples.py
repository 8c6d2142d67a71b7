"""Power and size of a replication when both studies are judged by t-tests."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import stdtr

from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.numerics import find_root
from holdsup.stats.replication.priors import Belief
from holdsup.stats.replication.regions import LARGEST_SIZE, DesignRule
from holdsup.stats.replication.student import Counting, equivalent_t

# Trapezoid nodes for the log ratio of the two studies' sample SDs, in its standard deviations.
_NODES = np.linspace(-10, 10, 51)
_KNOWN = 1e14  # the degrees of freedom of a spread that is taken as known


@dataclass(frozen=True)
class TTests:
    """An original of size `n`, and a replication with its design and its true spread."""

    n: float
    counting: Counting

    @property
    def df(self) -> float:
        return float(self.counting.df(self.n))

    def power(self, rule: DesignRule, z_o: float, c: Values, belief: Belief) -> Values:
        """At each relative size in `c`. A belief with a variance is also as unsure of the spread as the original is.

        In units of the original's standard error, let q be the replication's sample SD over the original's. Then q² is
        F(df_r, df_o), and given q the replication's estimate is the belief's mean plus √(variance + 1/c) times the
        pooled SD times a t on df_o + df_r.
        """
        c = c[:, None]
        df_r, df_spread = self.counting.df(c * self.n), self.df if belief.variance else _KNOWN
        log_q, df = _NODES * np.sqrt(0.5 / df_r + 0.5 / df_spread), df_r + df_spread
        log_pooled = 0.5 * np.log1p(df_r / df * np.expm1(2 * log_q))
        weights, se_r = np.exp(df_r * log_q - df * log_pooled), np.exp(log_q) / np.sqrt(c)
        scale = np.exp(log_pooled) * np.sqrt(belief.variance + 1 / c)

        def beyond(z: Values, mean: float) -> Values:
            return stdtr(df, (mean - equivalent_t(z, df_r) * se_r) / scale)

        below, above = replace(rule, df_o=self.df, df_r=df_r).bounds(np.float64(z_o), se_r**-2)
        chance = beyond(above, belief.mean) + (0 if rule.require_same_sign else beyond(-below, -belief.mean))
        return (weights * chance).sum(axis=1) / weights.sum(axis=1)

    def need(self, rule: DesignRule, z_o: float, power: float, belief: Belief) -> tuple[float, float]:
        """The smallest relative size with this power, or NaN, and the highest power of any size."""

        def surplus(log_c: Values) -> Values:
            return self.power(rule, z_o, np.exp(log_c), belief) - power

        # Most points lie among the sizes that a study can have, where power can peak.
        least = np.log(self.counting.fewest / self.n)
        points = least + (np.log(LARGEST_SIZE) - least) * np.linspace(0, 1, 48) ** 1.5
        heights = surplus(points)
        first, highest = int((heights >= 0).argmax()), float(heights.max() + power)
        if heights[first] < 0:
            return np.nan, highest
        root = find_root(surplus, points[[first - 1]], points[[first]])[0] if first else least
        return float(np.exp(root)), highest
