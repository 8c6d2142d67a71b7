"""The result of comparing measured groups."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from holdsup.experiments.analysis.observed import sample_of
from holdsup.report import Block, Columns, Paragraph, Plot, Result, Tabular
from holdsup.report.plots import BLACK, BLUE, GREY, VERMILION, short
from holdsup.report.wording import counted, interval, number, p_is, p_value
from holdsup.stats.experiments.adjustments import NAMES, POOLED_ONLY, SMALLEST_P, Adjusted
from holdsup.stats.experiments.contrasts import Family, TTest, critical_t
from holdsup.stats.meta.effects import Group, hedges_g
from holdsup.tables.groups import Groups, Measured

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_PLOTTED = 40
_SELECTION_REPS = 2500


@dataclass(frozen=True, eq=False, repr=False)
class Comparisons(Result):
    """Differences between groups, each as b − a."""

    read: Groups
    family: Family
    tests: TTest
    adjusted: Adjusted
    adjustment: str
    welch: bool
    alpha: float

    @property
    def title(self) -> str:
        return f"Comparison of {len(self.groups)} groups"

    @property
    def groups(self) -> dict[str, Measured]:
        return self.read.stages[""]

    def columns(self) -> Columns:
        return self._table

    @cached_property
    def _table(self) -> Columns:
        tests, names, sample = self.tests, list(self.groups), sample_of(self.groups.values())
        n, means, squares = (values[self.family.members, 0] for values in (sample.n, sample.mean, sample.squares))
        is_missing = np.isnan(tests.se)
        with np.errstate(all="ignore"):
            sds = np.sqrt(squares / np.maximum(n - 1, 1))
            g, g_variance, _ = hedges_g(Group(means[1], sds[1], n[1]), Group(means[0], sds[0], n[0]))
        reasons = np.where(n.min(axis=0) < 2, f"not computable: one {self.read.unit}", "not computable: no variation")
        return {
            "a": [names[group] for group in self.family.members[0]],
            "b": [names[group] for group in self.family.members[1]],
            "estimate": tests.estimate,
            "se": tests.se,
            "lower": tests.estimate - self.adjusted.critical * tests.se,
            "upper": tests.estimate + self.adjusted.critical * tests.se,
            "t": tests.t,
            "df": tests.df,
            "p": np.maximum(tests.p, SMALLEST_P),
            "p_adjusted": np.where(is_missing, np.nan, self.adjusted.p),
            "hedges_g": np.where(is_missing, np.nan, g),
            "hedges_g_se": np.where(is_missing, np.nan, np.sqrt(g_variance)),
            "n_a": n[0].astype(int),
            "n_b": n[1].astype(int),
            "test": ["welch" if self.welch else "pooled"] * len(self.family),
            "adjust": [self.adjustment] * len(self.family),
            "note": np.where(is_missing, reasons, "").tolist(),
        }

    def notes(self) -> list[str]:
        return [*self.read.notes(), *filter(None, [self.adjusted.caveat])]

    def blocks(self) -> list[Block]:
        table, count = self._table, len(self.family)
        # A long table is cut, so it starts with what matters.
        order = self._by_strength if count > _MOST_PLOTTED else range(count)
        header = ["Comparison", "Estimate", f"{100 * (1 - self.alpha):g}% interval", "p", "Adjusted p", "Hedges' g"]
        caption = "Smallest p first." if count > _MOST_PLOTTED else ""
        groups = [
            [name, f"{g.n:,}", number(g.mean, 4), number(math.sqrt(g.squares / (g.n - 1)) if g.n > 1 else math.nan)]
            for name, g in self.groups.items()
        ]
        shown = min(count, _MOST_PLOTTED)
        return [
            Paragraph(self._finding(), "lead"),
            *self._on_selection(),
            Tabular.first_rows(header, (self._row(table, index) for index in order), count, caption),
            Tabular(["Group", "n", "Mean", "SD"], groups),
            Paragraph(self._method(), "note"),
            *(Paragraph(note, "note") for note in self.notes()),
            Plot(
                "animals",
                f"Every {self.read.unit}, with each group's mean and its own {100 * (1 - self.alpha):g}% interval.",
                self._draw_animals,
                (7.0, min(1.0 + 0.36 * len(self.groups), 40.0)),
            ),
            Plot(
                "differences",
                f"The {f'{shown} strongest ' * (shown < count)}differences with their intervals. Filled ones are "
                "significant after adjustment.",
                self._draw_differences,
                (7.0, 1.0 + 0.24 * shown),
            ),
        ]

    @cached_property
    def _by_strength(self) -> list[int]:
        return list(np.lexsort((-np.abs(self.tests.t), self._table["p"])).tolist())

    def _name(self, index: int) -> str:
        return f"{self._table['b'][index]} − {self._table['a'][index]}"

    def _row(self, table: Columns, index: int) -> list[str]:
        span = table["note"][index] or interval(table["lower"][index], table["upper"][index])
        p_values = (p_value(table[column][index]) for column in ("p", "p_adjusted"))
        return [
            self._name(index),
            number(table["estimate"][index]),
            span,
            *p_values,
            number(table["hedges_g"][index], 2),
        ]

    def _finding(self) -> str:
        table, best, count = self._table, self._by_strength[0], len(self.family)
        if table["note"][best]:
            return f"No comparison can be tested ({table['note'][best]})."
        estimate = (
            f"{self._name(best)}: {number(table['estimate'][best])} ({100 * (1 - self.alpha):g}% interval "
            f"{interval(table['lower'][best], table['upper'][best])}"
        )
        if count == 1:
            return f"{estimate}, {p_is(table['p'][best])})."
        significant = int((table["p_adjusted"] <= self.alpha).sum())
        after = "without adjustment" if self.adjustment == "none" else f"after {NAMES[self.adjustment]} adjustment"
        return (
            f"{significant or 'None'} of {count:,} comparisons {'is' if significant < 2 else 'are'} significant at "
            f"{self.alpha:g} {after}. The strongest is {estimate}, adjusted {p_is(table['p_adjusted'][best])})."
        )

    def _on_selection(self) -> Iterator[Paragraph]:
        se = self.tests.se[self._by_strength[0]]
        if len(self.family) > 1 and se > 0:
            factor = math.sqrt(self._selection_error)
            yield Paragraph(
                f"Picking the strongest of {len(self.family):,} inflates it. If no group truly differed, the winner of "
                f"this design would still be about {number(factor * se, 2)} from 0: {factor:.1f} times the error of a "
                "comparison chosen in advance. The inflation is smaller for a large true effect. To remove it, repeat "
                "those two groups and use `holdsup confirm`."
            )

    @cached_property
    def _selection_error(self) -> float:
        """The standard design's relative error, from `plan`'s simulation of these sizes, spreads and pairs."""
        from holdsup.engine import Runner
        from holdsup.experiments.simulation.evaluation import evaluate
        from holdsup.experiments.spec.design_file import MAX_N, DesignSpec
        from holdsup.experiments.spec.experiment import resolve

        sds = np.sqrt([group.squares / max(group.n - 1, 1) if self.welch else 1 for group in self.groups.values()])
        groups = [
            {"name": str(index), "n": min(max(group.n, 2), MAX_N), "sd": max(sd / sds.max(), 1e-6)}
            for index, (group, sd) in enumerate(zip(self.groups.values(), sds, strict=True))
        ]
        pairs = self.family.members.T[self.tests.se > 0].astype(str).tolist()
        keys = {
            "groups": groups,
            "comparisons": pairs,
            "test": "welch" if self.welch else "pooled",
            "reps": _SELECTION_REPS,
        }
        with Runner() as runner:
            (found,) = evaluate([resolve(DesignSpec.model_validate(keys))], runner, ("standard",), decide=False)
        return found.light("standard").error.value

    def _method(self) -> str:
        test = "Welch's t-tests" if self.welch else "t-tests with the variance pooled over all groups"
        method = f"Two-sided {test}; a family of {counted(len(self.family), 'comparison')}; {NAMES[self.adjustment]}."
        if self.adjustment == "none" or len(self.family) == 1:
            return method
        parent = self.adjustment.removesuffix("-step-down") if self.adjustment in POOLED_ONLY else "bonferroni"
        method += f" The intervals hold simultaneously ({NAMES[parent]})."
        if parent != self.adjustment:
            method += " They are single-step, so one can include 0 although its adjusted p is significant."
        if self.adjustment == "bh":
            method += " Benjamini–Hochberg controls the false discovery rate, not the family-wise error."
        if parent == "dunnett" and self.family.shared_control is None:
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
                margin = float(critical_t(self.alpha, group.n - 1)) * math.sqrt(group.squares / (group.n - 1) / group.n)
            ax.errorbar(group.mean, row + 0.27, xerr=margin, fmt="D", color=BLACK, ms=3.5, lw=1.2)
        ax.set_yticks(range(len(self.groups)), [f"{short(name)} ({g.n:,})" for name, g in self.groups.items()])
        ax.set(xlabel=short(self.read.outcome, 80), ylabel="Group (n)", ylim=(len(self.groups) - 0.4, -0.6))

    def _draw_differences(self, ax: "Axes") -> None:
        table, shown = self._table, sorted(self._by_strength[:_MOST_PLOTTED])
        for row, index in enumerate(shown):
            is_significant = table["p_adjusted"][index] <= self.alpha
            colour = VERMILION if is_significant else BLUE
            ax.hlines(row, table["lower"][index], table["upper"][index], color=colour)
            ax.plot(table["estimate"][index], row, "o", color=colour, mfc=colour if is_significant else "white")
        ax.axvline(0, color=GREY, ls="--", lw=0.9)
        ax.set_yticks(range(len(shown)), [f"{short(table['b'][i], 22)} − {short(table['a'][i], 22)}" for i in shown])
        ax.set(xlabel="Difference", ylim=(len(shown) - 0.4, -0.6))
