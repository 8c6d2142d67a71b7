"""The result of confirming a selected effect in a second stage."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.experiments.analysis.designs import DESIGNS, LABELS, Picked
from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.experiments.as_read import groups_table
from holdsup.report import Block, Columns, Paragraph, Plot, Tabular
from holdsup.report.plots import BLACK, BLUE, GREY, ORANGE, short
from holdsup.report.tabled import Tabled, by_column
from holdsup.report.wording import interval, number, percent
from holdsup.stats.experiments.contrasts import two_sided_p
from holdsup.stats.experiments.posterior import SCEPTICAL_DF, Posterior, StageEvidence, mixture_posterior, t_density
from holdsup.stats.experiments.samples import Sample
from holdsup.tables import Usage
from holdsup.tables.groups import Groups, Measured

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@dataclass(frozen=True, eq=False, repr=False)
class Confirmation(Tabled):
    """The four designs' estimates of one effect. `repeated` holds the control first."""

    screened: dict[str, Measured]
    repeated: dict[str, Measured]
    read: Sequence[Groups]
    analysis: FamilyAnalysis

    @property
    def weight(self) -> float:
        return self.analysis.weight

    @property
    def title(self) -> str:
        return f"{self._effect} after two stages"

    @cached_property
    def posterior(self) -> Posterior:
        """Mean, SD, limits, chance of a positive effect, and the weight of stage 1 afterwards."""
        with np.errstate(all="ignore"):
            return Posterior(*(part[0] for part in self._picked.posterior))

    def posterior_at(self, weight: ArrayLike) -> Posterior:
        """The posterior under other prior weights."""
        with np.errstate(all="ignore"):
            return mixture_posterior(*self._evidence, weight, alpha=self.analysis.alpha)

    @property
    def _effect(self) -> str:
        return " − ".join(reversed(self.repeated))

    @cached_property
    def _picked(self) -> Picked:
        stages = (Sample.single(stage.values()) for stage in (self.screened, self.repeated))
        return Picked(self.analysis, np.zeros(1, dtype=np.intp), *stages)

    @cached_property
    def _evidence(self) -> StageEvidence:
        with np.errstate(all="ignore"):
            return StageEvidence(*(part[0] for part in self._picked.evidence))

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"designs": self._designs}

    def usages(self) -> list[Usage]:
        return [each.usage for each in self.read]

    def _designs(self) -> Columns:
        table = by_column(map(self._row, DESIGNS))
        return {name: values if name == "design" else np.array(values) for name, values in table.items()}

    def _row(self, name: str) -> dict[str, Any]:
        design = DESIGNS[name]
        with np.errstate(all="ignore"):
            found = design.estimate(self._picked)
        _, estimate, se, df, lower, upper = np.concatenate(found)
        if not se > 0 or not (design.is_staged or self._picked.first.squares.any()):
            se = lower = upper = math.nan
        row = {"design": name, "estimate": estimate, "lower": lower, "upper": upper, "se": se}
        if not design.is_bayesian:
            return row | {"p": two_sided_p(estimate / se, df)}
        after = self.posterior
        return row | {"p_positive": after.p_positive, "weight_before": self.weight, "weight_after": after.weight}

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for each in self.read for note in each.notes()))

    def blocks(self) -> list[Block]:
        level, designs = f"{100 * (1 - self.analysis.alpha):g}% interval", []
        for name, design in DESIGNS.items():
            row = self._row(name)
            span = "not computable" if math.isnan(row["lower"]) else interval(row["lower"], row["upper"])
            designs.append([design.label, design.remark, number(row["estimate"]), span])
        test = "Welch's" if self.analysis.welch else "pooled-variance"
        method = (
            f"Stage 1 screened {len(self.screened)} groups. The first three rows have {test} intervals; the last has "
            "the posterior mean and the equal-tailed credible interval under the robust mixture prior."
        )
        closing: list[Block] = [Paragraph(note, "note") for note in [method, *self.notes()]]
        closing.append(Plot("designs", "The four designs' estimates and intervals.", self._draw_designs, (7.0, 2.2)))
        stages = (("1", self.screened), ("2", self.repeated))
        closing.insert(
            0, groups_table({f"{name}, stage {at}": group for at, each in stages for name, group in each.items()})
        )
        side_by_side = Tabular(["Design", "", "Estimate", level], designs, labels=2)
        if math.isnan(self.posterior.mean):
            return self.with_reading([Paragraph(self._obstacle(), "lead"), side_by_side, *closing])

        weights = sorted({0.0, 0.25, 0.5, 0.75, 1.0, self.weight})
        sensitivity = [
            [f"{weight:g}", number(mean), interval(low, high), percent(positive, 1), number(after, 2)]
            for weight, mean, _, low, high, positive, after, _ in zip(weights, *self.posterior_at(weights), strict=True)
        ]
        header = ["ω", "Estimate", level, "Chance above 0", "Weight after"]
        blocks = [
            Paragraph(self._finding(level), "lead"),
            Paragraph(self._on_weight()),
            side_by_side,
            Tabular(header, sensitivity, "Sensitivity to ω, the prior weight of stage 1."),
            Plot(
                "posterior",
                "Stage 1's prior, stage 2's likelihood, and the posterior.",
                self._draw_posterior,
                (7.0, 3.6),
            ),
            *closing,
        ]
        return self.with_reading(blocks)

    def _finding(self, level: str) -> str:
        after = self.posterior
        side, chance = ("above", after.p_positive) if after.mean >= 0 else ("below", 1 - after.p_positive)
        return (
            f"After both stages, {self._effect} is {number(float(after.mean))} ({level} "
            f"{interval(float(after.lower), float(after.upper))}). The chance that it has this sign, {side} 0, is "
            f"{'over 99.9%' if chance > 0.999 else percent(float(chance), 1)}."
        )

    def _on_weight(self) -> str:
        found, after = self._evidence, float(self.posterior.weight)
        stages = f"Stage 1 found {number(float(found.d1))} and stage 2 found {number(float(found.d2))}."
        if self.weight in (0, 1):
            return f"{stages} A weight of {self.weight:g} for stage 1 cannot change, whatever stage 2 shows."
        verdict = (
            "bears stage 1 out, so its weight rises"
            if after > self.weight
            else "fits no effect better than stage 1's, whose weight falls"
        )
        return f"{stages} Stage 2 {verdict} from {self.weight:g} to {number(after, 2)}."

    def _obstacle(self) -> str:
        found = self._evidence
        if not found.se1 > 0:
            reason = "the two groups show no variation in stage 1"
        elif found.df2 < 1:
            reason = "stage 2 has fewer than four animals"
        elif not found.scale2 > 0:
            reason = "the two groups show no variation in stage 2"
        else:
            reason = "the stages are too far apart for this weight; use one below 1"
        return f"The robust mixture estimate of {self._effect} is not computable: {reason}."

    def _draw_posterior(self, ax: "Axes") -> None:
        d1, se1, df1, d2, scale2, df2 = map(float, self._evidence)
        after = self.posterior
        components = ((0.0, se1), (d1, se1), (d2, scale2))
        x = np.unique([np.linspace(centre - 4 * scale, centre + 4 * scale, 300) for centre, scale in components])
        prior = self.weight * t_density(x, df1, d1, se1) + (1 - self.weight) * t_density(x, SCEPTICAL_DF, 0, se1)
        likelihood = t_density(x, df2, d2, scale2)
        posterior = prior * likelihood / after.evidence
        ax.plot(x, prior, color=ORANGE, ls="--", label=f"Prior (ω = {self.weight:g})")
        ax.plot(x, likelihood, color=BLACK, ls=":", label="Likelihood of stage 2")
        ax.plot(x, posterior, color=BLUE, label="Posterior")
        inside = (after.lower <= x) & (x <= after.upper)
        ax.fill_between(x[inside], posterior[inside], color=BLUE, alpha=0.15, lw=0, label="Credible interval")
        ax.axvline(0, color=GREY, lw=0.6)
        ax.set(xlabel=short(self._effect, 70), ylabel="Density", ylim=(0, None))
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=4)

    def _draw_designs(self, ax: "Axes") -> None:
        table, colours = self.columns(), [GREY, GREY, GREY, BLUE]
        ax.hlines(list(LABELS.values()), table["lower"], table["upper"], colors=colours, lw=2)
        ax.scatter(table["estimate"], list(LABELS.values()), c=colours, zorder=3)
        ax.axvline(0, color=BLACK, ls="--", lw=0.9)
        ax.set(xlabel=short(self._effect, 70), ylim=(3.5, -0.5))
