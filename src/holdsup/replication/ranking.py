"""Which rule keeps false success low and has the most power, over a simulated grid."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from holdsup.replication.labels import label
from holdsup.replication.scenario import Scenario
from holdsup.replication.scoring import benefit_sign
from holdsup.report import Block, Paragraph, Tabular
from holdsup.report.wording import ABSENT, joined, percent
from holdsup.stats.replication.conventions import Values

_LOW, _USUAL, _HIGH = "low", "as two trials", "high"
_TIMES_NOMINAL = 2.0
_TIMES_TWO_TRIALS = 1.25


class Standing(NamedTuple):
    """The worst false success with no benefit in either species and in animals alone, and the mean power."""

    neither: float
    animals_only: float
    power: float
    power_mcse: float
    false_success: str


@dataclass(frozen=True)
class Ranking:
    """A figure is NaN where the grid has no scenario of its kind."""

    standings: Mapping[str, Standing]
    level: float

    @classmethod
    def of(cls, columns: Mapping[str, Values], rules: Sequence[str], scenario: Scenario) -> "Ranking":
        sign, level = benefit_sign(scenario.benefit), columns["level"]
        animal, human = sign * columns["mu_animal"] > 0, sign * columns["mu_human"] > 0
        nulls = ((~animal & ~human, level**2), (animal & ~human, level))

        def worst(values: Values, chosen: Values) -> float:
            return float(values[chosen].max()) if chosen.any() else np.nan

        def mean(values: Values) -> float:
            return float(values[animal & human].mean()) if (animal & human).any() else np.nan

        def within(rule: str, limits: Sequence[float]) -> bool:
            # Only an excess beyond Monte Carlo error counts.
            least = columns[rule] - 2 * columns[f"{rule}_mcse"]
            return not any(worst(least, at) > limit for (at, _), limit in zip(nulls, limits, strict=True))

        low = [_TIMES_NOMINAL * worst(nominal, at) for at, nominal in nulls]
        usual = np.fmax(low, [_TIMES_TWO_TRIALS * worst(columns["two_trials"], at) for at, _ in nulls]).tolist()
        standings = {}
        for rule in rules:
            neither, animals_only = (worst(columns[rule], at) for at, _ in nulls)
            word = ABSENT if human.all() else _LOW if within(rule, low) else _USUAL if within(rule, usual) else _HIGH
            standings[rule] = Standing(neither, animals_only, mean(columns[rule]), mean(columns[f"{rule}_mcse"]), word)
        return cls(standings, float(level.max()))

    @property
    def candidates(self) -> list[str]:
        """The rules with low false success or, failing any, with about the two-trials rule's; most powerful first."""
        if np.isnan(self.standings["two_trials"].power):
            return []
        low, usual = (
            [rule for rule, its in self.standings.items() if its.false_success == word] for word in (_LOW, _USUAL)
        )
        return sorted(low or usual, key=lambda rule: -self.standings[rule].power)

    @property
    def best(self) -> str | None:
        """None if the grid lacks the scenarios to tell."""
        return next(iter(self.candidates), None)

    def blocks(self) -> list[Block]:
        rows = [
            [label(rule), _small(its.neither), _small(its.animals_only), percent(its.power, 1), its.false_success]
            for rule, its in sorted(self.standings.items(), key=lambda item: -np.nan_to_num(item[1].power))
        ]
        header = ["Rule", "False: neither", "False: animals only", "Power", "False success"]
        caption = (
            "False success is the worst over the scenarios in which the treatment benefits neither species, or animals "
            "only. Power is the mean over those in which it benefits both. Low means at most twice the nominal rates "
            f'({_small(self.level**2)} and {_small(self.level)}); "as two trials", at most 1.25 times that rule\'s.'
        )
        return [Paragraph(self._finding(), "lead"), Tabular(header, rows, caption)]

    def _finding(self) -> str:
        if self.best is None:
            return (
                "No rule can be recommended from this grid: that needs a scenario with no benefit in humans, and one "
                "with a benefit in both species. Check `benefit` and the effects' signs if you expected those."
            )
        best, standard = self.standings[self.best], np.fmax(*self.standings["two_trials"][:2])
        close = [
            label(rule)
            for rule in self.candidates[1:]
            if best.power - self.standings[rule].power <= 2 * best.power_mcse
        ]
        found = (
            f"the most powerful is: {label(self.best)}, with {percent(best.power, 1)} power and false success of at "
            f"most {_small(np.fmax(best.neither, best.animals_only))}."
            + (f" Within Monte Carlo error of it: {joined(close)}." if close else "")
        )
        if best.false_success == _LOW:
            return f"Of the rules that keep false success low here, {found}"
        return (
            f"No rule keeps false success low here; even the two-trials rule reaches {_small(standard)}, because a "
            f"study's own deviation can pass for a benefit. Of the rules that do about as well as that, {found}"
        )


def _small(share: float) -> str:
    return ABSENT if np.isnan(share) else f"{100 * share:.3g}%"
