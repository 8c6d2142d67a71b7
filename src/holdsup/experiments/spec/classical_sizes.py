"""The textbook power analysis of an experiment, to stand beside its simulation."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from holdsup.experiments.outcomes import Population
from holdsup.report import Tabular
from holdsup.report.wording import counted, number
from holdsup.stats.experiments.classical import Classical
from holdsup.stats.experiments.contrasts import Family, Floats, Indices


@dataclass(frozen=True)
class ClassicalSizes:
    """For one comparison and equally large groups. Sizes count animals; NaN means that none is enough."""

    comparison: str
    effect: float
    n: int
    per_unit: int
    test: Classical

    @classmethod
    def of(
        cls, population: Population, family: Family, names: Sequence[str], truths: Floats, n: Indices, alpha: float,
        *, welch: bool,
    ) -> "ClassicalSizes":  # fmt: skip
        """For the contrast whose true effect is easiest to see."""
        groups = len(n)
        per_unit = population.per_cluster
        variances = population.squared_errors(family, np.full(groups, float(per_unit)))
        chosen = len(family) - 1 - int(np.argmax((truths**2 / variances).round(12)[::-1]))
        members = family.members[: family.widths[chosen], chosen]
        if welch:
            parts = (family.weights[: len(members), chosen] * population.scale[members]) ** 2
            df_per_unit = df_lost = float(parts.sum() ** 2 / (parts**2).sum())
        else:
            with_one, with_two = (population.pooled_df(np.full(groups, units * per_unit)) for units in (1, 2))
            df_per_unit, df_lost = with_two - with_one, with_two - 2 * with_one
        test = Classical(alpha, len(family), float(variances[chosen]), df_per_unit, df_lost)
        return cls(names[chosen], float(truths[chosen]), int(n[members].min()), per_unit, test)

    def figures(self, power: float, width: float | None, *, adjusted: bool) -> dict[str, float]:
        test = self.test if adjusted else replace(self.test, comparisons=1)
        units = self.n / self.per_unit
        return {
            "n_for_power": test.n_for_power(self.effect, power) * self.per_unit,
            "classical_power": test.power(self.effect, units) if self.effect else math.nan,
            "detectable_effect": test.detectable_effect(units, power),
            "n_for_width": test.n_for_width(width) * self.per_unit if width else math.nan,
        }

    def enough(self, power: float, width: float | None) -> float:
        """The size with which this comparison alone meets the targets, or infinity."""
        test = replace(self.test, comparisons=1)
        sizes = [test.n_for_power(self.effect, power) if self.effect else 0, test.n_for_width(width) if width else 0]
        return math.inf if any(map(math.isnan, sizes)) else max(sizes) * self.per_unit

    def table(self, power: float, width: float | None, *, has_effect: bool) -> Tabular:
        kinds = {"One planned comparison": False}
        if self.test.comparisons > 1:
            kinds[f"Bonferroni for {self.test.comparisons:,}"] = True
        figures = [self.figures(power, width, adjusted=adjusted) for adjusted in kinds.values()]
        goal = f"{100 * power:g}% power"

        def size(n: float) -> str:
            return "cannot be reached" if math.isnan(n) else f"{n:,.0f}"

        questions: list[tuple[bool, str, str, Callable[[float], str]]] = [
            (has_effect, f"Animals a group for {goal} at an effect of {self.effect:.4g}", "n_for_power", size),
            (bool(self.effect), f"Power with {counted(self.n, 'animal')} a group", "classical_power", "{:.3f}".format),
            (True, f"Effect detectable with {self.n} a group and {goal}", "detectable_effect", number),
            (bool(width), f"Animals a group for an interval {width or 0:g} wide", "n_for_width", size),
        ]
        rows = [[text, *(show(each[key]) for each in figures)] for applies, text, key, show in questions if applies]
        return Tabular(["", *kinds], rows, f"Classical sizes for {self.comparison}, from the noncentral t.")
