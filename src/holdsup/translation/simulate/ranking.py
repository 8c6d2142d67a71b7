"""Which rule keeps false success low and has the most power, over a simulated grid."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.replication.rules.scoring import benefit_sign
from holdsup.report import Block, Paragraph, Tabular
from holdsup.report.wording import ABSENT, joined, percent
from holdsup.stats.replication.conventions import Values
from holdsup.translation.simulate.scenario import Scenario

_LOW, _USUAL, _HIGH = "low", "as two trials", "high"
_TIMES_NOMINAL = 2.0
_TIMES_TWO_TRIALS = 1.25
_FEWEST_REPS = 2000


class Standing(NamedTuple):
    """`false` is the worst success where the treatment benefits neither species, animals only, and humans only."""

    false: tuple[float, ...]
    false_success: str
    power: float
    power_mcse: float


@dataclass(frozen=True)
class Ranking:
    """A figure is NaN where the grid has no scenario of its kind."""

    standings: Mapping[str, Standing]
    labels: Mapping[str, str]
    level: float
    reps: int

    @classmethod
    def of(cls, columns: Mapping[str, Values], labels: Mapping[str, str], scenario: Scenario) -> "Ranking":
        sign, level = benefit_sign(scenario.benefit), columns["level"]
        animal, human = sign * columns["mu_animal"] > 0, sign * columns["mu_human"] > 0
        nulls, real = (~animal & ~human, animal & ~human, ~animal & human), animal & human

        def worst(values: Values) -> Values:
            return np.array([values[null].max() if null.any() else np.nan for null in nulls])

        def mean(values: Values) -> float:
            return float(values[real].mean()) if real.any() else np.nan

        low = _TIMES_NOMINAL * worst(np.where(animal | human, level, level**2))
        usual = np.fmax(low, _TIMES_TWO_TRIALS * worst(columns["two_trials"]))
        standings = {}
        for rule in labels:
            share, mcse = columns[rule], columns[f"{rule}_mcse"]
            # Only an excess beyond Monte Carlo error counts.
            least = worst(share - 2 * mcse)
            word = ABSENT if human.all() else _HIGH if any(least > usual) else _USUAL if any(least > low) else _LOW
            standings[rule] = Standing(tuple(worst(share)), word, mean(share), mean(mcse))
        return cls(standings, labels, float(level.max()), int(columns["reps"].max()))

    @property
    def candidates(self) -> list[str]:
        """The rules with low false success or, failing any, with about the two-trials rule's; most powerful first."""
        if np.isnan(self.standings["two_trials"].power) or self.reps < _FEWEST_REPS:
            return []
        low, usual = (
            [rule for rule in self._by_power if self.standings[rule].false_success == word] for word in (_LOW, _USUAL)
        )
        return low or usual

    @property
    def best(self) -> str | None:
        """None if the grid lacks the scenarios or the repetitions to tell."""
        return next(iter(self.candidates), None)

    @property
    def _by_power(self) -> list[str]:
        return sorted(self.standings, key=lambda rule: -np.nan_to_num(self.standings[rule].power))

    def table(self) -> Tabular:
        standings = ((rule, self.standings[rule]) for rule in self._by_power)
        rows = [
            [self.labels[rule], percent(its.power, 1), *map(_small, its.false), its.false_success]
            for rule, its in standings
        ]
        caption = (
            "Success, by whom the treatment truly benefits. Under Both it is the mean power; elsewhere it is false "
            f"success at its worst. Low is at most twice the nominal {_small(self.level**2)} (neither) and "
            f'{_small(self.level)} (one species); "as two trials" is at most 1.25 times that rule\'s.'
        )
        return Tabular(["Rule", "Both", "Neither", "Animals only", "Humans only", "False success"], rows, caption)

    def blocks(self) -> list[Block]:
        return [Paragraph(self._finding(), "lead"), self.table()]

    def _finding(self) -> str:
        if self.reps < _FEWEST_REPS:
            return f"No rule can be recommended from so few repetitions. Run at least {_FEWEST_REPS:,}."
        if self.best is None:
            return (
                "No rule can be recommended from this grid: that needs a scenario with no benefit in humans, and one "
                "with a benefit in both species. If you expected those, check the direction of benefit."
            )
        best = self.standings[self.best]
        close = [rule for rule in self.candidates[1:] if best.power - self.standings[rule].power <= 2 * best.power_mcse]
        found = (
            f"{self.labels[self.best]}: it recognises {percent(best.power, 1)} of the treatments that help both "
            f"species, and passes at most {_small(np.nanmax(best.false))} of those that do not."
            + (f" Within Monte Carlo error of it: {joined([self.labels[rule] for rule in close])}." if close else "")
        )
        if best.false_success == _LOW:
            return f"Of the rules that seldom declare a false translation in these scenarios, the best is {found}"
        return (
            "No rule keeps false success low here: even the two-trials rule passes up to "
            f"{_small(np.nanmax(self.standings['two_trials'].false))} of treatments that do not help both species, as "
            f"variation between studies can pass for a benefit. Of the rules that do about as well, the best is {found}"
        )


def _small(share: float) -> str:
    return ABSENT if np.isnan(share) else f"{100 * share:.3g}%"
