"""Given the original, which replication results succeed under a rule, and how likely they are."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

from holdsup.stats.replication.combination import edgington_budget
from holdsup.stats.replication.conventions import Values, upper_quantile, where_valid
from holdsup.stats.replication.numerics import find_root, in_blocks
from holdsup.stats.replication.priors import Belief
from holdsup.stats.replication.sceptical import critical_z

RULES = (
    "significance",
    "two_trials",
    "meta_analysis",
    "replication_bf",
    "edgington",
    "edgington_weighted",
    "nominal",
    "golden",
    "controlled",
)
LARGEST_SIZE = 1e10
_SCANNED = ("meta_analysis", "replication_bf", "controlled")
_SCAN = np.linspace(0, 1, 160)


@dataclass(frozen=True)
class Region:
    """One rule with its settings. `alpha` is one-sided, and every z_o is oriented."""

    rule: str
    alpha: Values
    weight: Values = 2.0
    bf_threshold: Values = 1 / 3
    require_same_sign: bool = True

    def terms(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        """v and q of a rule that succeeds when z_r ≥ √(v² + q·c). v is infinite where it cannot succeed."""
        zero = np.zeros(np.broadcast(z_o, c).shape) * z_o
        z_alpha = upper_quantile(self.alpha) + zero
        if self.rule == "significance":
            return z_alpha, zero
        if self.rule == "two_trials":
            return np.where(z_o < z_alpha, np.inf, z_alpha), zero
        if self.rule.startswith("edgington"):
            weight = self.weight if self.rule == "edgington_weighted" else 1.0
            left = (edgington_budget(self.alpha, weight) - ndtr(-z_o)) / weight
            return upper_quantile(np.clip(left, 0, 0.5 if self.require_same_sign else 1)) + zero, zero
        critical = critical_z(self.alpha, c, self.rule)
        hopeless = z_o <= critical
        return np.where(hopeless, np.inf, critical + zero), np.where(hopeless, 0, critical**4 / (z_o**2 - critical**2))

    def bounds(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        """The replication succeeds when its z is below the first bound or above the second."""
        below = -np.inf
        if self.rule == "meta_analysis":
            above = (upper_quantile(self.alpha**2) * np.sqrt(1 + c) - z_o) / np.sqrt(c)
        elif self.rule == "replication_bf":
            # The log Bayes factor is a downward parabola in z_r.
            half = np.sqrt((1 + c) * (z_o**2 + np.log1p(c) - 2 * np.log(self.bf_threshold)))
            below, above = (-z_o - half) / np.sqrt(c), (half - z_o) / np.sqrt(c)
        else:
            v, q = self.terms(z_o, c)
            above = np.where(q > 0, np.sqrt(v * v + q * c), v)
        if self.require_same_sign and self.rule != "significance":
            return -np.inf, np.where(z_o <= 0, np.inf, np.maximum(above, 0))
        return below, above

    def power(self, z_o: Values, c: Values, belief: Belief, *, either_sign: bool = False) -> Values:
        below, above = self.bounds(z_o, c)
        mean, sd = belief.mean * np.sqrt(c), np.sqrt(1 + c * belief.variance)
        return ndtr((mean - above) / sd) + ndtr(((np.maximum(below, -above) if either_sign else below) - mean) / sd)

    def size(self, z_o: Values, power: Values, belief: Belief) -> Values:
        """The smallest relative size with this power; NaN if there is none."""
        if self.rule in _SCANNED:
            return self._search(z_o, power, belief, peak=False)
        (v, q), (m, spread), u = self.terms(z_o, 1.0), belief, -upper_quantile(power)
        # With y = √(spread + 1/c) the power equation is a quadratic, here in a form with no pole at u = v.
        constant = m * m + v * v * spread - q
        discriminant = np.sqrt(v * v * m * m + (v * v - u * u) * (v * v * spread - q))
        roots = [constant / (m * u + sign * discriminant) for sign in (1, -1)]
        y = np.fmax(*(where_valid((y > np.sqrt(spread)) & (m - u * y >= 0) & np.isfinite(y), y) for y in roots))
        return np.where(u <= -v, 0.0, 1 / (y * y - spread))

    def highest_power(self, z_o: Values, belief: Belief) -> Values:
        """Over all relative sizes up to `LARGEST_SIZE`."""
        return self._search(z_o, 1.0, belief, peak=True)

    def _search(self, z_o: Values, target: Values, belief: Belief, *, peak: bool) -> Values:
        """Power need not rise with size, so scan ln c for the first crossing before refining it."""

        def surplus(
            log_c: Values, z_o: Values, target: Values, mean: Values, variance: Values, *rest: Values
        ) -> Values:
            # One level for all lets the controlled rule read its table.
            alpha = self.alpha if np.ndim(self.alpha) == 0 else rest[0]
            region = replace(self, alpha=alpha, weight=rest[1], bf_threshold=rest[2])
            return region.power(z_o, np.exp(log_c), Belief(mean, variance)) - target

        def block(*data: Values) -> Values:
            columns, rows = [column[:, None] for column in data], np.arange(data[0].size)
            start = -14 - 2 * np.log(np.maximum(np.maximum(columns[0], columns[2]), 1))
            grid = start + (np.log(LARGEST_SIZE) - start) * _SCAN
            values = surplus(grid, *columns)
            # A peak can rise above the target between two points of the scan.
            best = values.argmax(axis=1)
            if peak or (values[rows, best] < 0).any():
                around, heights, top = grid, values, best
                for _ in range(2):
                    low, high = (around[rows, np.clip(top + side, 0, _SCAN.size - 1), None] for side in (-1, 1))
                    around = low + (high - low) * _SCAN
                    heights = surplus(around, *columns)
                    top = heights.argmax(axis=1)
                if peak:
                    return heights[rows, top] + data[1]
                short = np.flatnonzero(values[rows, best] < 0)
                grid[short, best[short]], values[short, best[short]] = (
                    around[short, top[short]],
                    heights[short, top[short]],
                )
            first = (values >= 0).argmax(axis=1)
            log_c = find_root(surplus, grid[rows, np.maximum(first - 1, 0)], grid[rows, first], *data)
            return np.where(values[:, 0] >= 0, 0.0, np.exp(log_c))

        return in_blocks(block, z_o, target, *belief, self.alpha, self.weight, self.bf_threshold, size=256)
