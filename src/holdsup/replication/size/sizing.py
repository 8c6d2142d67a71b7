"""The size of a second study under each rule and design prior, for `size` and `translate`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from holdsup.errors import between
from holdsup.replication.rules.labels import LEADING, further, leading_first, line_style
from holdsup.report import Block, Columns, Plot, Tabular
from holdsup.report.plots import GREY
from holdsup.report.wording import number, percent
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.priors import Belief
from holdsup.stats.replication.regions import DesignRule
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.small_samples import TTests

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Need(NamedTuple):
    relative_size: float
    highest_power: float


@dataclass(frozen=True)
class Sizing:
    """`z` and `se` are the first study's. `n` is the size of a second study that would be exactly as precise.

    With `tests` both studies have t-tests, and `z` has the first one's p-value.
    """

    z: float
    se: float
    beliefs: Mapping[str, Belief]
    leading_prior: str
    rules: Rules
    power: float
    n: float | None
    planned: Mapping[str, DesignRule]
    needs: Mapping[tuple[str, str], Need]
    tests: TTests | None = None

    @classmethod
    def solve(
        cls,
        z: float,
        se: float,
        beliefs: Mapping[str, Belief],
        leading_prior: str,
        rules: Rules,
        power: float,
        n: float | None,
        *,
        alone: bool = False,
        tests: TTests | None = None,
    ) -> "Sizing":
        """`alone` adds the rules beyond those of Huang et al., such as the second study's own significance."""
        between("power", power, 0.3, 0.9999, ends=True)
        names = [*leading_first(rules), *(further(rules) if alone else ())]
        planned = {name: rule for name in names if isinstance(rule := rules.each[name], DesignRule)}
        stacked = Belief(*np.array(list(beliefs.values()), dtype=float).T)
        needs: dict[tuple[str, str], Need] = {}
        with np.errstate(all="ignore"):
            for name, rule in planned.items():
                if tests:
                    found = [tests.need(rule, z, power, belief) for belief in beliefs.values()]
                else:
                    sizes, highest = rule.size(np.float64(z), power, stacked), rule.highest_power(z, stacked)
                    found = list(zip(sizes, highest, strict=True))
                needs |= {(name, prior): Need(*need) for prior, need in zip(beliefs, found, strict=True)}
        return cls(z, se, beliefs, leading_prior, rules, power, n, planned, needs, tests)

    def subjects(self, relative_size: float) -> float:
        """Rounded up, and at least 2 so that the spread can be estimated."""
        known = self.n is not None and not math.isnan(relative_size)
        step = self.tests.counting.step if self.tests else 1
        return step * max(2, math.ceil(relative_size * (self.n or 0) / step * (1 - 1e-12))) if known else math.nan

    def columns(self) -> Columns:
        sizes = np.array([need.relative_size for need in self.needs.values()])
        return {
            "rule": [rule for rule, _ in self.needs],
            "design_prior": [prior for _, prior in self.needs],
            "relative_size": sizes,
            "n": [self.subjects(size) for size in sizes],
            "se": self.se / np.sqrt(np.where(sizes > 0, sizes, np.nan)),
            "power": np.full(len(sizes), self.power),
            "reachable": ~np.isnan(sizes),
            "highest_power": np.array([need.highest_power for need in self.needs.values()]),
        }

    def curves(self) -> Columns:
        sizes = self._curve_sizes()
        return {
            "rule": [rule for rule, _ in self.needs for _ in sizes],
            "design_prior": [prior for _, prior in self.needs for _ in sizes],
            "relative_size": np.tile(sizes, len(self.needs)),
            "n": np.tile(sizes * (self.n or np.nan), len(self.needs)),
            "power": np.concatenate([self._power(rule, prior, sizes) for rule, prior in self.needs]),
        }

    def finding(self, study: str, measure: str, unit: str, assuming: str) -> str:
        """What the two leading rules need. `measure` is what a relative size multiplies, and `unit` follows a count."""

        def under(rule: str) -> str:
            size, highest = self.needs[rule, self.leading_prior]
            if highest == 0:
                return "cannot succeed, as the evidence so far is too weak"
            if math.isnan(size):
                return f"has at most {_below(highest)} at any size"
            return (
                f"needs {number(size)} times the {measure}"
                if self.n is None
                else f"needs n = {self.subjects(size):,}{unit}"
            )

        controlled, edgington = map(under, LEADING)
        if controlled == edgington:
            needs = f"by either leading rule the {study} {controlled}"
        else:
            needs = f"by the controlled sceptical p the {study} {controlled}; by weighted Edgington it {edgington}"
        chance = f"{100 * self.power:g}%"
        article = "an" if chance.startswith("8") else "a"
        return f"For {article} {chance} chance of success, {needs}. That assumes {assuming}."

    def blocks(self, study: str, first: str, unit: str = "") -> list[Block]:
        def cell(need: Need) -> str:
            if math.isnan(need.relative_size):
                return f"none; at most {_below(need.highest_power)}" if need.highest_power else "cannot succeed"
            times = f"×{number(need.relative_size)}"
            return f"{self.subjects(need.relative_size):,} ({times})" if self.n else times

        rules = self.planned.values()
        rows = [[rule.label, *(cell(self.needs[rule.name, prior]) for prior in self.beliefs)] for rule in rules]
        caption = (
            f"{f'Size{unit} of the {study}, and its p' if self.n else 'P'}recision relative to the {first}. "
            "Where no size is enough, the highest power. Do not plan on the meta-analysis or the Bayes factor alone: "
            "one strong study can satisfy them."
        )
        header = ["Rule", *(prior.capitalize().replace("-bayes", " Bayes") for prior in self.beliefs)]
        axis = f"Size{unit} of the {study}" if self.n else f"Precision of the {study} relative to the {first}"
        priors = sorted(self.beliefs, key=lambda prior: prior != self.leading_prior)
        plots = [
            Plot(f"power-{prior}", f"Power under the {prior} design prior.", partial(self._draw, prior, axis), (7.5, 4))
            for prior in priors
        ]
        return [Tabular(header, rows, caption), *plots]

    def _curve_sizes(self) -> Values:
        needed = [self.needs[rule, self.leading_prior].relative_size for rule in (*LEADING, "two_trials")]
        reachable = [size for size in needed if size > 0] or [10.0]
        smallest = max(min(reachable) / 10, self.subjects(0) / self.n if self.n else 0)
        return np.geomspace(smallest, max(max(reachable), smallest) * 10, 120)

    def _power(self, rule: str, prior: str, sizes: Values) -> Values:
        with np.errstate(all="ignore"):
            if self.tests:
                return self.tests.power(self.planned[rule], self.z, sizes, self.beliefs[prior])
            return self.planned[rule].power(np.float64(self.z), sizes, self.beliefs[prior])

    def _draw(self, prior: str, axis: str, ax: "Axes") -> None:
        from matplotlib.ticker import LogLocator

        sizes = self._curve_sizes()
        for name, rule in self.planned.items():
            power = 100 * self._power(name, prior, sizes)
            ax.plot(sizes * (self.n or 1), power, label=rule.label, **line_style(rule))
        ax.axhline(100 * self.power, color=GREY, linewidth=0.7, zorder=0)
        ax.set(xscale="log", xlabel=axis, ylabel="Power (%)", ylim=(-1, 101), title=f"Design prior: {prior}")
        ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if sizes[-1] < 2000 * sizes[0] else (1,)))
        ax.margins(x=0)
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), handlelength=3)


def _below(power: float) -> str:
    """Rounded down, so that it never reads as the target that it misses."""
    return percent(math.floor(1000 * power) / 1000, 1 if power else 0)
