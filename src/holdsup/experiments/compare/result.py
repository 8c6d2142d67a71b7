"""The result of comparing measured groups."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.engine import Runner
from holdsup.errors import listing
from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.experiments.as_read import effect_in_words, groups_table
from holdsup.experiments.outcomes import Normal
from holdsup.experiments.simulation.trial import SimulatedTrial
from holdsup.mentions import Command, Option
from holdsup.model.contrasts import Contrast
from holdsup.report import Block, Columns, Paragraph, Plot, Tabular
from holdsup.report.plots import BLACK, BLUE, GREY, VERMILION, short
from holdsup.report.tabled import Tabled
from holdsup.report.wording import counted, interval, number, p_is, p_value
from holdsup.stats.experiments.adjustments import ADJUSTMENTS, SMALLEST_P, Adjusted
from holdsup.stats.experiments.contrasts import TTest, critical_t
from holdsup.stats.experiments.samples import Sample
from holdsup.stats.meta.effects import Group, hedges_g
from holdsup.tables import Usage
from holdsup.tables.groups import Groups, Measured

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PLOTTED = 40
_SELECTION_REPS = 2500


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Tabled):
    """Contrasts of measured groups. A pair is b − a."""

    read: Groups
    contrasts: Sequence[Contrast]
    analysis: FamilyAnalysis

    @property
    def title(self) -> str:
        return f"Comparison of {len(self.groups)} groups"

    @property
    def groups(self) -> dict[str, Measured]:
        return self.read.stages[""]

    @property
    def adjustment(self) -> str:
        return self.analysis.adjustments[0]

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"comparisons": lambda: self._table}

    def usages(self) -> list[Usage]:
        return [self.read.usage]

    @cached_property
    def _sample(self) -> Sample:
        return Sample.single(self.groups.values())

    @cached_property
    def _tested(self) -> tuple[TTest, Adjusted]:
        with np.errstate(all="ignore"):
            return self.analysis.adjust_all(self._sample)

    @cached_property
    def _table(self) -> Columns:
        (found, adjusted), family, names = self._tested, self.analysis.family, list(self.groups)
        n, means, squares = (values[:, 0] for values in (self._sample.n, self._sample.mean, self._sample.squares))
        tests = found.only_where(squares[family.members].sum(axis=0) > 0)
        is_missing, sizes = np.isnan(tests.se), n[family.members].astype(int)
        # The groups with the lowest and the highest weight, which for a pair are a and b.
        a, b = np.take_along_axis(family.members, np.argsort(family.weights, axis=0)[[0, -1]], axis=0)
        with np.errstate(all="ignore"):
            sds = np.sqrt(squares / np.maximum(n - 1, 1))
            g, g_variance, _ = hedges_g(Group(means[b], sds[b], n[b]), Group(means[a], sds[a], n[a]))
        has_g = ~is_missing & (family.widths == 2)
        reasons = np.where(sizes.min(axis=0) < 2, f"one {self.read.unit}", "no variation")
        return {
            "a": [", ".join([names[at] for at, w in each.weights.items() if w < 0]) for each in self.contrasts],
            "b": [", ".join([names[at] for at, w in each.weights.items() if w > 0]) for each in self.contrasts],
            "estimate": tests.estimate,
            "se": tests.se,
            "lower": tests.estimate - adjusted.critical * tests.se,
            "upper": tests.estimate + adjusted.critical * tests.se,
            "t": tests.t,
            "df": tests.df,
            "p": np.maximum(tests.p, SMALLEST_P),
            "p_adjusted": np.where(is_missing, np.nan, adjusted.p),
            "hedges_g": np.where(has_g, g, np.nan),
            "hedges_g_se": np.where(has_g, np.sqrt(g_variance), np.nan),
            "n_a": sizes.sum(axis=0, where=family.weights < 0),
            "n_b": sizes.sum(axis=0, where=family.weights > 0),
            "test": ["welch" if self.analysis.welch else "pooled"] * len(family),
            "adjust": [self.adjustment] * len(family),
            "note": np.where(is_missing, "not computable: " + reasons, "").tolist(),
            "comparison": [each.name for each in self.contrasts],
        }

    def notes(self) -> list[str]:
        _, adjusted = self._tested
        return [*self.read.notes(), *filter(None, [self._on_calibration(), adjusted.caveat])]

    def _on_calibration(self) -> str:
        if not self.analysis.welch or not replace(self.analysis, test="calibrated").calibration(self._sample.n).curves:
            return ""
        if self.analysis.is_calibrated:
            return (
                "Welch's p is too small at these group sizes, so the adjusted p and the intervals are calibrated to "
                f"keep their level. Go by the adjusted p. {Option('test', 'welch')} gives the plain figures."
            )
        return f"Welch's p is too small at these group sizes. {Option('test', 'calibrated')} corrects it."

    def blocks(self) -> list[Block]:
        table, count = self._table, len(self.contrasts)
        # A long table is cut, so it starts with what matters.
        order = self._by_strength if count > _MOST_PLOTTED else range(count)
        header = ["Comparison", "Estimate", self._level, "p", "Adjusted p", "Hedges' g"]
        caption = "The strongest first." if count > _MOST_PLOTTED else ""
        shown = min(count, _MOST_PLOTTED)
        which = f"{shown} strongest differences" if shown < count else "differences"
        blocks: list[Block] = [
            Paragraph(self._finding(), "lead"),
            groups_table(self.groups),
            *self._on_selection(),
            Tabular.first_rows(header, (self._row(table, index) for index in order), count, caption),
            Paragraph(self._method(), "note"),
            *(Paragraph(note, "note") for note in self.notes()),
            Plot(
                "animals",
                f"Every {self.read.unit}, with each group's mean and its own {self._level}.",
                self._draw_animals,
                (7.0, min(1.0 + 0.36 * len(self.groups), 40.0)),
            ),
            Plot(
                "differences",
                f"The {which} with their intervals. Filled ones are significant after adjustment.",
                self._draw_differences,
                (7.0, 1.0 + 0.24 * shown),
            ),
        ]
        return self.with_reading(blocks)

    @property
    def _level(self) -> str:
        return f"{100 * (1 - self.analysis.alpha):g}% interval"

    @cached_property
    def _by_strength(self) -> list[int]:
        with np.errstate(all="ignore"):
            return list(self.analysis.ranking(self._sample).tolist())

    def _row(self, table: Columns, index: int) -> list[str]:
        span = table["note"][index] or interval(table["lower"][index], table["upper"][index])
        p_values = (p_value(table[column][index]) for column in ("p", "p_adjusted"))
        return [
            table["comparison"][index],
            number(table["estimate"][index]),
            span,
            *p_values,
            number(table["hedges_g"][index], 2),
        ]

    def _finding(self) -> str:
        table, best, count = self._table, self._by_strength[0], len(self.contrasts)
        if table["note"][best]:
            return f"No comparison can be tested ({table['note'][best]})."
        alpha, p, p_adjusted = self.analysis.alpha, table["p"][best], table["p_adjusted"][best]
        label = "adjusted " if count > 1 and self.adjustment != "none" else "calibrated " if p_adjusted > p else ""
        found = effect_in_words(
            self.contrasts[best], list(self.groups), self.read.outcome,
            table["estimate"][best], table["lower"][best], table["upper"][best], self._level,
            label + p_is(p_adjusted),
        )  # fmt: skip
        is_significant, direction = table["p_adjusted"] <= alpha, self.analysis.direction
        is_harm = is_significant & (direction * table["estimate"] < 0)
        kind = "benefit" if direction else "difference"
        verdict = f"A significant {kind}" if is_significant[best] and not is_harm[best] else f"No significant {kind}"
        sentences = [f"{verdict}: {found}."]
        if count > 1:
            after = "without adjustment" if self.adjustment == "none" else f"after {self.analysis.label} adjustment"
            significant = int(is_significant.sum())
            sentences.append(
                f"That is the {'most promising' if direction else 'strongest'} of {count:,} comparisons, of which "
                f"{significant or 'none'} {'is' if significant < 2 else 'are'} significant at {alpha:g} {after}."
            )
        if is_harm.any():
            sentences.append(f"Significant harm: {listing(np.array(table['comparison'])[is_harm].tolist())}.")
        if not is_significant[best]:
            sentences.append("Any effect within that interval remains possible.")
        return " ".join(sentences)

    def _on_selection(self) -> Iterator[Paragraph]:
        best, count = self._by_strength[0], len(self.contrasts)
        if count > 1 and (se := self._table["se"][best]) > 0:
            factor = math.sqrt(self._selection_error)
            yield Paragraph(
                f"Picking the strongest of {count:,} inflates it. If no group truly differed, the winner of this "
                f"design would still be about {number(factor * se, 2)} from 0: {factor:.1f} times the error of a "
                "comparison chosen in advance. The inflation is smaller for a large true effect. To remove it, repeat "
                f"that comparison in new animals and use {Command('confirm')}."
            )

    @cached_property
    def _selection_error(self) -> float:
        """The standard design's relative error, from `plan`'s simulation of these sizes, spreads and contrasts."""
        n = np.maximum(self._sample.n[:, 0], 2).astype(np.intp)
        sds = np.sqrt(self._sample.squares[:, 0] / (n - 1)) if self.analysis.welch else np.ones(len(n))
        population = Normal(np.zeros(len(n)), np.maximum(sds / sds.max(), 1e-6))
        testable = self.analysis.family[np.flatnonzero(self._table["se"] > 0)]
        trial = SimulatedTrial.for_relative_error(population, replace(self.analysis, family=testable), n)
        with Runner() as runner:
            (totals,) = runner.run([trial.work(_SELECTION_REPS)])
        return trial.scoring.figure(totals, "standard", "relative_error").value if len(testable) > 1 else 1.0

    def _method(self) -> str:
        welch, adjustment, count = self.analysis.welch, ADJUSTMENTS[self.adjustment], len(self.contrasts)
        test = "Welch's t-tests" if welch else "t-tests with the variance pooled over all groups"
        method = f"Two-sided {test}; a family of {counted(count, 'comparison')}; {self.analysis.label}."
        if self.adjustment == "none" or count == 1:
            return method
        parent = self.analysis.under(adjustment.parent).label
        method += f" The intervals hold simultaneously ({parent})."
        if adjustment.parent != self.adjustment:
            method += " They are single-step, so one can include 0 although its adjusted p is significant."
        if self.adjustment == "bh":
            method += " Benjamini–Hochberg controls the false discovery rate, not the family-wise error."
        if parent == "Dunnett" and self.analysis.family.shared_control is None:
            method += " These comparisons share no control, so Dunnett's method is applied to the family as it is."
        return method

    def _draw_animals(self, ax: "Axes") -> None:
        for row, group in enumerate(self.groups.values()):
            count = len(group.values)
            # The golden ratio spreads the points evenly, with no random numbers.
            offsets = (np.arange(count) * 0.618 % 1 - 0.5) * 0.42 - 0.1
            look: dict[str, Any] = {"ms": 4 if count < 200 else 1, "alpha": 0.6, "mew": 0, "rasterized": count > 500}
            ax.plot(group.values, row + offsets, "o", color=BLUE, **look)
            margin = 0.0
            if group.n > 1:
                margin = float(critical_t(self.analysis.alpha, group.n - 1)) * math.sqrt(
                    group.squares / (group.n - 1) / group.n
                )
            ax.errorbar(group.mean, row + 0.27, xerr=margin, fmt="D", color=BLACK, ms=3.5, lw=1.2)
        ax.set_yticks(range(len(self.groups)), [f"{short(name)} ({g.n:,})" for name, g in self.groups.items()])
        ax.set(xlabel=short(self.read.outcome, 80), ylabel="Group (n)", ylim=(len(self.groups) - 0.4, -0.6))

    def _draw_differences(self, ax: "Axes") -> None:
        table, shown = self._table, sorted(self._by_strength[:_MOST_PLOTTED])
        for row, index in enumerate(shown):
            is_significant = table["p_adjusted"][index] <= self.analysis.alpha
            colour = VERMILION if is_significant else BLUE
            ax.hlines(row, table["lower"][index], table["upper"][index], color=colour)
            ax.plot(table["estimate"][index], row, "o", color=colour, mfc=colour if is_significant else "white")
        ax.axvline(0, color=GREY, ls="--", lw=0.9)
        sides = [table["comparison"][index].split(" − ", 1) for index in shown]
        ax.set_yticks(range(len(shown)), [" − ".join(short(side, 44 // len(each)) for side in each) for each in sides])
        ax.set(xlabel="Difference", ylim=(len(shown) - 0.4, -0.6))
