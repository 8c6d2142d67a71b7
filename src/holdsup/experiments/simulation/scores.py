"""How simulated winners fare against the truth, as tallies named "design/figure" that add up over chunks."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from holdsup.engine import Tally
from holdsup.engine.tally import UNDEFINED, Estimate, histogram, mean, moments, quantile
from holdsup.experiments.analysis.designs import DESIGNS, Reported
from holdsup.experiments.analysis.family import AdjustedWinner, FamilyAnalysis
from holdsup.experiments.outcomes import Population
from holdsup.stats.experiments.contrasts import Floats

_MEDIANS_WITHOUT_A_MEAN = ("relative_error", "median_abs_error", "ci_length", "exaggeration")


@dataclass(frozen=True, eq=False)
class Scoring:
    """The arrays are (contrasts,): the true value, the error if it were chosen in advance, and the true sign of each
    contrast that carries the stated effect.

    `critical` is the calibrated |t|, once the null has given it. Unless `is_full`, only the relative error is tallied.
    """

    truths: Floats
    yardsticks: Floats
    sought: Floats
    alpha: float
    direction: int
    has_mean: bool
    facing: int = 1
    critical: Estimate | None = None
    is_full: bool = True

    @classmethod
    def under_null(cls, population: Population, analysis: FamilyAnalysis, reference_n: Floats) -> "Scoring":
        yardsticks = np.sqrt(population.squared_errors(analysis.family, reference_n))
        none = np.zeros(len(yardsticks))
        return cls(none, yardsticks, none, analysis.alpha, analysis.direction, population.has_mean, population.facing)

    def tally(
        self, winners: Mapping[str, Reported], adjusted: Mapping[str, AdjustedWinner], ignoring_clusters: Floats | None
    ) -> Tally:
        totals: Tally = {}
        for design, every in winners.items():
            is_sound = np.isfinite(every.upper - every.lower)
            kept = slice(None) if is_sound.all() else is_sound
            won, declared_by = Reported._make(values[kept] for values in every), DESIGNS[design].declared_by
            scores = {"failed": moments(~is_sound), **self._accuracy(won)}
            if self.is_full and declared_by == "adjusted p":
                sound = {name: AdjustedWinner._make(part[kept] for part in each) for name, each in adjusted.items()}
                deciding = next(iter(sound.values()))
                scores |= self._by_adjustment(sound) | self._decisions(won, deciding.p <= self.alpha)
                scores |= {"power": moments(deciding.finds)} if self.truths.any() else {}
            elif self.is_full and declared_by == "interval":
                scores |= self._decisions(won, won.excludes_zero(self.direction))
            elif self.is_full:
                scores |= self._calibrated(won)
            totals |= {f"{design}/{name}": score for name, score in scores.items()}
        if ignoring_clusters is not None:
            totals["standard/rate_ignoring_clusters"] = moments(ignoring_clusters <= self.alpha)
        return totals

    def figure(self, totals: Tally, design: str, name: str) -> Estimate:
        """A mean, a proportion or, for outcomes without a mean, a median. NaN where it does not exist."""
        found, low, high = (self._read(totals.get(f"{design}/{name}{side}"), name) for side in ("", "-", "+"))
        swing = (high.value - low.value) / 2
        return found if math.isnan(swing) else Estimate(found.value, math.hypot(found.mcse, swing))

    def _read(self, total: NDArray[Any] | None, name: str) -> Estimate:
        if total is None:
            return UNDEFINED
        if self.has_mean or name not in _MEDIANS_WITHOUT_A_MEAN:
            return mean(total)
        value, mcse = quantile(total, 0.5)
        if name == "relative_error":
            return Estimate(value**2, 2 * value * mcse)
        unit = 1.0 if name == "exaggeration" else float(self.yardsticks.mean())
        return Estimate(value * unit, mcse * unit)

    def _accuracy(self, won: Reported) -> Tally:
        """Of the estimate and its interval, declared or not."""
        truth, largest = self.truths[won.contrast], np.abs(self.truths).max()
        # Each winner is turned so that its true effect is not negative.
        side = np.where(truth == 0, self.facing, np.sign(truth))
        error, length = side * (won.estimate - truth), won.upper - won.lower
        relative = error / self.yardsticks[won.contrast]
        scores = {"relative_error": moments(relative**2) if self.has_mean else histogram(np.abs(relative))}
        if not self.is_full:
            return scores
        if self.has_mean:
            # Beside real effects, a winner without one has no direction in which it could be exaggerated.
            directed = error * (truth != 0) if largest and not self.direction else error
            scores |= {"mse": moments(error**2), "bias": moments(directed), "ci_length": moments(length)}
            scores["mse_vs_largest"] = moments((side * won.estimate - largest) ** 2)
        else:
            unit = self.yardsticks.mean()
            scores |= {"median_abs_error": histogram(np.abs(error) / unit), "ci_length": histogram(length / unit)}
        for name, value in (("coverage", truth), ("coverage_vs_largest", side * largest)):
            scores[name] = moments((won.lower <= value) & (value <= won.upper))
        if largest:
            merits = self.direction * self.truths if self.direction else np.abs(self.truths)
            scores["best_winner_rate"] = moments(merits[won.contrast] >= merits.max() - 1e-9 * largest)
        return scores | {"rejection_rate": moments(won.excludes_zero())}

    def _by_adjustment(self, adjusted: Mapping[str, AdjustedWinner]) -> Tally:
        scores = {}
        for name, (_, _, p, finds) in adjusted.items():
            scores[f"rejection_rate_{name}"], scores[f"p_adjusted_{name}"] = moments(p <= self.alpha), moments(p)
            scores[f"power_{name}"] = moments(finds)
        return scores

    def _calibrated(self, won: Reported) -> Tally:
        """The critical value is simulated too, so the figures are also tallied one standard error either side of it."""
        strength = won.strength(self.direction)
        if self.critical is None:
            return {"strength": histogram(strength)}
        critical, error = self.critical
        scores = self._decisions(won, strength > critical) | self._found(won, strength > critical - error, "-")
        return scores | self._found(won, strength > critical + error, "+")

    def _decisions(self, won: Reported, declared: NDArray[np.bool_]) -> Tally:
        return {"declared": moments(declared), **self._found(won, declared)}

    def _found(self, won: Reported, declared: NDArray[np.bool_], suffix: str = "") -> Tally:
        """How often a real effect is declared with the right sign, and how it then looks."""
        if not self.truths.any():
            return {}
        truth = self.truths[won.contrast]
        real = declared & (truth != 0)
        ratio = won.estimate[real] / truth[real]
        return {
            f"power{suffix}": moments(declared & (self.sought[won.contrast] * won.estimate > 0)),
            f"power_any{suffix}": moments(real & (np.sign(truth) * won.estimate > 0)),
            f"exaggeration{suffix}": moments(np.abs(ratio)) if self.has_mean else histogram(np.abs(ratio)),
            f"sign_error_rate{suffix}": moments(ratio < 0),
        }
