"""The result of `translate`: its tables and its report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from holdsup.mentions import Option
from holdsup.meta.forest import ForestPart, forest_plot
from holdsup.replication.rules import disagreement, scoring
from holdsup.replication.rules.labels import LEADING, leading_first
from holdsup.replication.rules.scoring import Score, scores_of, verdict_table
from holdsup.replication.size.sizing import Sizing
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Plot, Tabular
from holdsup.report.plots import short
from holdsup.report.tabled import Tabled
from holdsup.report.wording import ABSENT, counted, interval, joined, number, p_is, p_value, percent
from holdsup.stats.replication.regions import PairedZ
from holdsup.stats.replication.rules import Rules
from holdsup.tables import Usage
from holdsup.translation.species import Finding, Review

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_SPECIES = 12
_CRITERIA = {"none": "always", "lenient": "the estimate is beneficial", "strict": "it is also significant"}


class HumanTrial(NamedTuple):
    """The human trial that the animal finding calls for, and what was assumed."""

    shrinkage: float
    tau: float
    sizing: Sizing


@dataclass(frozen=True, eq=False, repr=False)
class Translation(Tabled):
    """The pooled animal finding, with the human one and the rules' verdicts or else with a plan for a trial."""

    review: Review
    sign: int
    rules: Rules
    animal: Finding
    human: Finding | None = None
    trial: HumanTrial | None = None

    @property
    def title(self) -> str:
        return "Did it translate?" if self.human else "Go on to humans?"

    @property
    def criteria(self) -> dict[str, bool]:
        """Whether the animal finding goes on to humans under each continuation criterion."""
        return {"none": True, "lenient": self.animal.z > 0, "strict": bool(ndtr(-self.animal.z) <= self.rules.level)}

    @cached_property
    def scores(self) -> dict[str, Score]:
        """Without human studies the values are NaN."""
        return scores_of(_pair(self.animal, self.human), self.rules)

    @cached_property
    def _by_species(self) -> dict[str, Finding]:
        """Each animal species apart, where there are several but not too many."""
        review, names = self.review, self.review.names(human=False)
        # Two equal studies of a species must not stop the whole report.
        inference = self.animal.pooled.inference
        inference = inference._replace(test=inference.test.removesuffix("-unfloored"))
        return {
            name: Finding.of(review.studies.subset(review.species == name), inference, self.sign)
            for name in (names if 1 < len(names) <= _MOST_SPECIES else ())
        }

    def _findings(self) -> list[tuple[str, Finding]]:
        return [("animals", self.animal), *([("humans", self.human)] if self.human else []), *self._by_species.items()]

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        tables = {"rules": self._rule_columns, "findings": self._finding_columns, "criteria": self._criterion_columns}
        return tables | ({"size": self.trial.sizing.columns} if self.trial else {})

    def _rule_columns(self) -> Columns:
        scores = self.scores.values()
        columns: dict[str, Any] = {
            "rule": list(self.scores),
            "value": [score.value[0] for score in scores],
            "threshold": [score.threshold for score in scores],
            "success": [bool(score.success[0]) if self.human else np.nan for score in scores],
        }
        if self.trial:
            sizes = self.trial.sizing.columns()
            keys = list(zip(sizes["rule"], sizes["design_prior"], strict=True))
            rows = [keys.index((rule, self.trial.sizing.leading_prior)) for rule in self.scores]
            columns |= {
                name: [sizes[name][row] for row in rows] for name in ("relative_size", "n", "se", "highest_power")
            }
        return columns

    def _finding_columns(self) -> Columns:
        names, findings = zip(*self._findings(), strict=True)
        return {
            "finding": list(names),
            "studies": [len(each.pooled.studies) for each in findings],
            **{
                name: [getattr(each.pooled, name) for each in findings]
                for name in ("estimate", "se", "lower", "upper", "tau2")
            },
            "z": [each.z for each in findings],
            "p_one_sided": [ndtr(-each.z) for each in findings],
        }

    def _criterion_columns(self) -> Columns:
        return {"criterion": list(self.criteria), "go_on": list(self.criteria.values())}

    def notes(self) -> list[str]:
        return [*self.review.notes(), self.review.who_is_who()]

    def usages(self) -> list[Usage]:
        return [self.review.studies.rows.usage]

    def blocks(self) -> list[Block]:
        opening, closing = self._verdicts(self.human) if self.human else self._advice()
        criteria = [[name, _CRITERIA[name], "yes" if met else "no"] for name, met in self.criteria.items()]
        signs = "A harmful estimate is never a success." if self.rules.require_same_sign else "Rules as published."
        tests = str(self.animal.pooled.inference)
        if self.human and self.human.pooled.inference != self.animal.pooled.inference:
            tests += " for the animals; the human trials are judged as they stand, by the Wald test"
        settings = (
            f"{tests}. P-values are one-sided, for {'higher' if self.sign > 0 else 'lower'} "
            f"values, at level {self.rules.level:g}. Rules on z-values use the z with the same p-value. {signs}"
        )
        return [
            *opening,
            Paragraph(self.review.who_is_who()),
            *(Paragraph(usage.in_full()) for usage in self.usages()),
            self._finding_table(),
            self._forest(),
            Tabular(["Criterion", "Go on to humans if", "Go on?"], criteria, "The animal finding by itself.", labels=3),
            *closing,
            *(Paragraph(note, "note") for note in (settings, *self.review.studies.notes()[1:])),
        ]

    def _effects(self) -> str:
        """The pooled effects with their intervals, on the scale that a reader knows."""
        kind, coverage = self.review.studies.kind, f"{self.animal.pooled.inference.coverage} interval "

        def told(found: Finding, where: str, label: str, noun: str, plural: str) -> str:
            pooled = found.pooled
            figures = np.array([pooled.estimate, pooled.lower, pooled.upper])
            estimate, lower, upper = kind.retold.convert(figures) if kind.retold else figures
            count = counted(pooled.model.units, *(("paper", "papers") if pooled.is_clustered else (noun, plural)))
            return f"{number(estimate)} in {where} ({label}{interval(lower, upper)}; {count})"

        effects = [told(self.animal, "animals", coverage, "study", "studies")]
        effects += [told(self.human, "humans", "", "trial", "trials")] if self.human else []
        name = kind.retold.name if kind.retold else "effect" if kind.name == "estimate" else kind.name
        subject = name if kind.is_standardised else f"The {name}"
        return f"{subject} is {joined(effects)}, where {'higher' if self.sign > 0 else 'lower'} is better."

    def _verdict(self, human: Finding) -> str:
        """A rule can be met on the animals' strength, so only a significant human benefit is called a translation."""
        by, is_met = scoring.by_leading_rules(self.scores), scoring.meets_a_leading_rule(self.scores)
        p = f"one-sided {p_is(ndtr(-human.z))}"
        is_significant = ndtr(-human.z) <= self.rules.level
        if human.z <= 0:
            is_harm = ndtr(human.z) <= self.rules.level
            found = "The human trials show significant harm" if is_harm else "The human estimate shows no benefit"
        elif self.animal.z <= 0:
            found = f"The human benefit is {'' if is_significant else 'not '}significant ({p})"
        else:
            share = percent(human.pooled.estimate / self.animal.pooled.estimate)
            kind = self.review.studies.kind
            found = (
                f"The human benefit is {share} of the animals'{f' as a {kind.name}' if kind.retold else ''}, and is "
                f"{'' if is_significant else 'not '}significant ({p})"
            )
        if self.animal.z <= 0:
            found += "; the animal estimate shows no benefit"
        elif not self.criteria["strict"]:
            found += "; the animal benefit is not significant by itself"
        if not is_met:
            return f"{found}. The animal finding did not translate {by}."
        if is_significant:
            return f"{found}. The animal finding translated {by}."
        return f"{found}. A benefit in humans is not established, though the animals' strength makes it a success {by}."

    def _cautions(self) -> list[str]:
        """What could reverse the finding."""
        cautions = self.review.cautions()
        if self.human and len(self.human.pooled.studies) > 1 and self.human.pooled.q_test.p < 0.05:
            cautions.append("The human trials differ by more than chance, so another could find something else.")
        return cautions

    def _verdicts(self, human: Finding) -> tuple[list[Block], list[Block]]:
        why = [scoring.leading_values(self.scores, self.rules)]
        pair = _pair(self.animal, human)
        reasons = disagreement.reasons(
            self.scores, self.rules, pair.z_o, pair.z_r, pair.c, "animal finding", "human finding"
        )
        why += [reason.sentence for reason in reasons if reason.applies[0]]
        wald = scores_of(_pair(self._by_wald(self.animal), self._by_wald(human)), self.rules)
        if any(wald[rule].success[0] and not self.scores[rule].success[0] for rule in LEADING):
            why.append(
                "So few studies say little about how much studies vary. The Wald test ignores that, and more rules "
                "would succeed with it, but it also passes too many treatments that do nothing."
            )
        lead = Paragraph(" ".join([self._effects(), self._verdict(human), *self._cautions()]), "lead")
        table = verdict_table(self.scores, leading_first(self.rules), "The nine rules of Huang et al. (2025).")
        return [lead, Bullets(why)], [table]

    def _by_wald(self, found: Finding) -> Finding:
        return Finding.of(found.pooled.studies, found.pooled.inference._replace(test="wald"), self.sign)

    def _advice(self) -> tuple[list[Block], list[Block]]:
        p, effects = f"one-sided {p_is(ndtr(-self.animal.z))}", " ".join([self._effects(), *self._cautions()])
        if self.trial is None:
            advice = f"Do not go on to humans on this evidence: the animal studies show no benefit ({p})."
            return [Paragraph(f"{advice} {effects}", "lead")], []
        advice = (
            f"The animal studies support going on to humans: they show a significant benefit ({p})."
            if self.criteria["strict"]
            else f"The animal studies point to a benefit but are not significant ({p}), so only the lenient criterion "
            "goes on to humans."
        )
        shrinkage, tau, sizing = self.trial
        assumed = (
            f"Assumed: {percent(shrinkage)} shrinkage, for a human {self.review.studies.measure_name} of "
            f"{number((1 - shrinkage) * self.animal.pooled.estimate)}, and "
            + (f"a standard deviation of {tau:g} between trials." if tau else "no variation between human trials.")
            + " The conditional prior takes that effect for the truth; the predictive one allows for its uncertainty."
            + " Sizes are for a z-test; a t-test needs about one more per group."
            + ("" if sizing.n else f" For sizes per group, give {Option('human_sd')} (1 for standardised estimates).")
        )
        kept = f"that {percent(1 - shrinkage)} of the animal effect carries over, and allows for its uncertainty"
        needs = sizing.finding("trial", "animal finding's precision", " per group", kept)
        certain = [sizing.subjects(sizing.needs[rule, "conditional"].relative_size) for rule in LEADING]
        if not np.isnan(certain).any():
            needs += f" If the shrunk effect were certain, {certain[0]:,} and {certain[1]:,} per group would do."
        plan = [
            Heading("The human trial", 2),
            Paragraph(assumed),
            *sizing.blocks("human trial", "animal finding", " per group"),
        ]
        return [Paragraph(f"{advice} {effects} {needs}", "lead")], plan

    def _finding_table(self) -> Tabular:
        def row(index: int, name: str, found: Finding) -> list[str]:
            pooled, count = found.pooled, len(found.pooled.studies)
            name = name.capitalize() if index <= bool(self.human) else f"Only {short(name)}"
            figures = number(pooled.estimate), interval(pooled.lower, pooled.upper), p_value(ndtr(-found.z))
            return [name, f"{count:,}", *figures, number(pooled.tau2) if count > 1 else ABSENT]

        header = ["Finding", "Studies", "Estimate", f"{self.animal.pooled.inference.coverage} interval", "p", "τ²"]
        rows = [row(index, *named) for index, named in enumerate(self._findings())]
        return Tabular(header, rows, f"Pooled findings: {self.review.studies.measure_name}.")

    def _forest(self) -> Plot:
        species = [ForestPart(f"Pooled: {name}", found.pooled) for name, found in self._by_species.items()]
        main = [ForestPart("All animals", self.animal.pooled, with_studies=not species)]
        main += [ForestPart("Humans", self.human.pooled)] if self.human else []
        measure = self.review.studies.measure_name
        axis = f"{measure[0].upper()}{measure[1:]} ({'higher' if self.sign > 0 else 'lower'} is better)"
        plot = forest_plot([*species, *main], axis)

        def draw(ax: "Axes") -> None:
            plot.draw(ax)
            # The intervals of a species with two studies would squeeze everything else.
            singles = [section.pooled.singles for section in main]
            low, high = min(0, *(s.lower.min() for s in singles)), max(0, *(s.upper.max() for s in singles))
            left, right = ax.get_xlim()
            ax.set_xlim(max(left, low - 0.3 * (high - low)), min(right, high + 0.3 * (high - low)))

        return replace(plot, caption=f"Studies by species. {plot.caption} Very wide ones run off the axis.", draw=draw)


def _pair(animal: Finding, human: Finding | None) -> PairedZ:
    z, se = (human.z, human.pooled.se) if human else (np.nan, np.nan)
    return PairedZ.of(np.array([animal.z]), np.array([z]), np.array([(animal.pooled.se / se) ** 2]))
