"""The result of confirming a selected effect in a second stage."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from holdsup.experiments.analysis.designs import DESIGNS, LABELS, Picked
from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.experiments.as_read import effect_in_words, groups_table
from holdsup.experiments.simulation.critical import coverage_for_data, critical_for_data
from holdsup.mentions import Option
from holdsup.model.contrasts import Contrast
from holdsup.report import Block, Columns, Paragraph, Plot, Tabular
from holdsup.report.plots import BLACK, BLUE, GREY, ORANGE, short
from holdsup.report.tabled import Tabled, by_column
from holdsup.report.wording import interval, number, p_is, percent
from holdsup.stats.experiments.contrasts import Indices, two_sided_p
from holdsup.stats.experiments.posterior import SCEPTICAL_DF, Posterior, StageEvidence, mixture_posterior, t_density
from holdsup.stats.experiments.samples import Sample
from holdsup.tables import Usage
from holdsup.tables.groups import Groups, Measured

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# Its test and its interval hold however the winner was picked.
_WITHOUT_A_PLAN = "replace"


@dataclass(frozen=True, eq=False, repr=False)
class Confirmation(Tabled):
    """The four designs' estimates and tests of one effect, which is `contrasts[repeats]`.

    `repeated` holds that contrast's groups in its own order. `planned` is the design that the user named.
    """

    screened: dict[str, Measured]
    repeated: dict[str, Measured]
    read: Sequence[Groups]
    analysis: FamilyAnalysis
    contrasts: Sequence[Contrast]
    repeats: int
    planned: str | None = None

    @property
    def design(self) -> str:
        """The design whose estimate and test lead."""
        return self.planned or _WITHOUT_A_PLAN

    @property
    def declared(self) -> bool:
        """Whether that design's test declares an effect."""
        return bool(self._rows[self.design]["declared"])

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
        return self.contrasts[self.repeats].name

    @cached_property
    def _picked(self) -> Picked:
        stages = (Sample.single(stage.values()) for stage in (self.screened, self.repeated))
        return Picked(self.analysis, np.array([self.repeats]), *stages)

    @property
    def _sizes(self) -> tuple[Indices, Indices]:
        return self._picked.screened.n[:, 0].astype(np.intp), self._picked.second.n[:, 0].astype(np.intp)

    @cached_property
    def _coverage(self) -> float:
        """Of the leading design's interval, if the effect is what stage 2 found and no other group differs."""
        weights, means = self.contrasts[self.repeats].weights, np.zeros(len(self.screened))
        carriers = list(self.contrasts[self.repeats].carriers)
        sd = np.sqrt(self._picked.first.pooled_variance()[0][0])
        means[carriers] = self._rows["replace"]["estimate"] / sd / sum(weights[group] for group in carriers)
        with np.errstate(all="ignore"):
            return coverage_for_data(self.analysis, self.design, *self._sizes, means)

    @cached_property
    def _evidence(self) -> StageEvidence:
        with np.errstate(all="ignore"):
            return StageEvidence(*(part[0] for part in self._picked.evidence))

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"designs": self._designs}

    def usages(self) -> list[Usage]:
        return [each.usage for each in self.read]

    def _designs(self) -> Columns:
        table = by_column(self._rows.values())
        return {name: values if name == "design" else np.array(values) for name, values in table.items()}

    @cached_property
    def _rows(self) -> dict[str, dict[str, Any]]:
        with np.errstate(all="ignore"):
            return {name: self._row(name) for name in DESIGNS}

    def _row(self, name: str) -> dict[str, Any]:
        design, analysis, picked = DESIGNS[name], self.analysis, self._picked
        found = design.estimate(picked)
        _, estimate, se, df, lower, upper = np.concatenate(found)
        if not se > 0 or not (design.is_staged or picked.first.squares.any()):
            se = lower = upper = math.nan
        row = {"design": name, "estimate": estimate, "lower": lower, "upper": upper, "se": se}
        row["p"] = math.nan if design.is_bayesian else two_sided_p(estimate / se, df)
        row |= dict.fromkeys(["p_positive", "weight_before", "weight_after", "t", "critical_t", "p_adjusted"], math.nan)
        if design.is_bayesian:
            after = self.posterior
            row |= {"p_positive": after.p_positive, "weight_before": self.weight, "weight_after": after.weight}
        else:
            row["t"] = estimate / se
        if design.declared_by == "adjusted p":
            row["p_adjusted"] = analysis.adjust_all(picked.screened)[1].p[self.repeats]
            passes = row["p_adjusted"] <= analysis.alpha and analysis.direction * estimate >= 0
        elif design.declared_by == "calibrated t":
            row["critical_t"] = critical_for_data(analysis, *self._sizes)
            passes = found.strength(analysis.direction)[0] > row["critical_t"]
        else:
            passes = found.excludes_zero(analysis.direction)[0]
        return row | {"declared": bool(passes and se > 0), "planned": name == self.planned}

    def notes(self) -> list[str]:
        return list(dict.fromkeys(note for each in self.read for note in each.notes()))

    def blocks(self) -> list[Block]:
        level, designs = self._level, []
        for name, design in DESIGNS.items():
            row = self._rows[name]
            span = "not computable" if math.isnan(row["lower"]) else interval(row["lower"], row["upper"])
            declared = "yes" if row["declared"] else "no"
            designs.append([design.label, design.remark, number(row["estimate"]), span, declared])
        test = "Welch's" if self.analysis.welch else "pooled-variance"
        method = (
            f"Stage 1 screened {len(self.screened)} groups. The first three rows have {test} intervals; the last has "
            "the posterior mean and the equal-tailed credible interval under the robust mixture prior. "
            "Only the design that was planned may declare an effect: choosing one afterwards inflates the error rate."
        )
        closing: list[Block] = [Paragraph(note, "note") for note in [method, *self.notes()]]
        closing.append(
            Plot(
                "designs",
                "The four designs' estimates and intervals. The blue one leads.",
                self._draw_designs,
                (7.0, 2.2),
            )
        )
        stages = (("1", self.screened), ("2", self.repeated))
        closing.insert(
            0, groups_table({f"{name}, stage {at}": group for at, each in stages for name, group in each.items()})
        )
        side_by_side = Tabular(["Design", "", "Estimate", level, "Declared"], designs, labels=2)
        opening: list[Block] = [Paragraph(self._finding(), "lead"), *map(Paragraph, self._on_the_test()), side_by_side]
        if math.isnan(self.posterior.mean):
            obstacle = [] if DESIGNS[self.design].is_bayesian else [Paragraph(self._obstacle())]
            return self.with_reading([*opening, *obstacle, *closing])

        weights = sorted({0.0, 0.25, 0.5, 0.75, 1.0, self.weight})
        sensitivity = [
            [f"{weight:g}", number(mean), interval(low, high), percent(positive, 1), number(after, 2)]
            for weight, mean, _, low, high, positive, after, _ in zip(weights, *self.posterior_at(weights), strict=True)
        ]
        header = ["ω", "Estimate", level, "Chance above 0", "Weight after"]
        blocks = [
            *opening,
            Tabular(header, sensitivity, "The Bayesian mixture under each ω, the prior weight of stage 1."),
            Plot(
                "posterior",
                "Stage 1's prior, stage 2's likelihood, and the posterior.",
                self._draw_posterior,
                (7.0, 3.6),
            ),
            *closing,
        ]
        return self.with_reading(blocks)

    @property
    def _level(self) -> str:
        return f"{100 * (1 - self.analysis.alpha):g}% interval"

    def _finding(self) -> str:
        design, row, direction = DESIGNS[self.design], self._rows[self.design], self.analysis.direction
        if math.isnan(row["se"]):
            reason = f"{self._effect} cannot be tested by {design.in_sentence}: too few animals, or no variation."
            return self._obstacle() if design.is_bayesian else reason
        if design.is_bayesian:
            chance = max(row["p_positive"], 1 - row["p_positive"])
            test = f"a chance of {'over 99.9%' if chance > 0.999 else percent(chance, 1)} for this sign"
        elif design.declared_by == "calibrated t":
            test = f"t = {direction * row['t'] or abs(row['t']):.2f} where {row['critical_t']:.2f} is needed"
        elif design.declared_by == "adjusted p":
            test = f"adjusted {p_is(row['p_adjusted'])}"
        else:
            is_calibrated = row["p"] <= self.analysis.alpha and row["lower"] < 0 < row["upper"]
            test = "calibrated for these sizes" if is_calibrated else p_is(row["p"])
        found = effect_in_words(
            self.contrasts[self.repeats], list(self.screened), self.read[0].outcome,
            row["estimate"], row["lower"], row["upper"], self._level, test,
        )  # fmt: skip
        kind = "benefit" if direction else "effect"
        verdict = f"{'A' if direction else 'An'} {kind} is declared" if row["declared"] else f"No {kind} is declared"
        return f"{verdict} by {design.in_sentence}: {found}. {self._on_the_stages()}"

    def _on_the_stages(self) -> str:
        first, second = (float(self._rows[name]["estimate"]) for name in ("standard", "replace"))
        if first * second < 0:
            change = "reversed the effect"
        elif abs(second) > 1.5 * abs(first):
            change = "found a larger effect"
        else:
            change = "found a smaller effect" if 1.5 * abs(second) < abs(first) else "found a similar effect"
        return f"Stage 2 {change}: {self._effect} was {number(first)} in stage 1 and {number(second)} in stage 2."

    def _on_the_test(self) -> Iterator[str]:
        if self.planned is None:
            yield (
                "That uses the new animals alone, which is valid however the winner was picked. If you planned another "
                f"design, name it with {Option('design')}."
            )
        if self.design != _WITHOUT_A_PLAN and self._rows[self.design]["se"] > 0 and self._picked.first.squares.any():
            yield (
                f"Picking a winner or shrinking it changes how often an interval holds. If the effect is what stage 2 "
                f"found, this one covers it in {percent(self._coverage)} of simulated experiments of these sizes."
            )
        if DESIGNS[self.design].declared_by == "interval":
            return
        count, control = len(self.contrasts), self.analysis.family.shared_control
        if count > 1:
            against = "" if control is None else f" with {list(self.screened)[control]}"
            wider = "" if control is None else f" If you picked among all pairs, add {Option('comparisons', 'all')}."
            yield (
                f"The test allows for picking among {count:,} comparisons{against}, but the estimate is "
                f"still inflated.{wider}"
            )
        with np.errstate(all="ignore"):
            winner = self.analysis.ranking(self._picked.screened)[0]
        if winner != self.repeats:
            yield f"The plan would have repeated {self.contrasts[winner].name}, which was stronger in stage 1."

    def _obstacle(self) -> str:
        found = self._evidence
        if not found.se1 > 0:
            reason = "the repeated groups show no variation in stage 1"
        elif self._sizes[1].sum() < len(self.repeated) + 2:
            reason = f"stage 2 has fewer than {'four' if len(self.repeated) == 2 else len(self.repeated) + 2} animals"
        elif not found.scale2 > 0:
            reason = "the repeated groups show no variation in stage 2"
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
        table, colours = self.columns(), [BLUE if name == self.design else GREY for name in DESIGNS]
        ax.hlines(list(LABELS.values()), table["lower"], table["upper"], colors=colours, lw=2)
        ax.scatter(table["estimate"], list(LABELS.values()), c=colours, zorder=3)
        ax.axvline(0, color=BLACK, ls="--", lw=0.9)
        ax.set(xlabel=short(self._effect, 70), ylim=(3.5, -0.5))
