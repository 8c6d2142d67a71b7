"""The result of `assess`: its tables and its report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtr

from holdsup.mentions import Option
from holdsup.replication.assess import plots as assessment_plots
from holdsup.replication.assess import project
from holdsup.replication.rules import disagreement
from holdsup.replication.rules.labels import LEADING, further, leading_first
from holdsup.replication.rules.scoring import Score, finding, successes, verdict_table
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Plot, Tabular
from holdsup.report.plots import short
from holdsup.report.tabled import Tabled
from holdsup.report.wording import counted, interval, number, p_value, percent
from holdsup.stats.replication.combination import pooled_estimate
from holdsup.stats.replication.conventions import Values, upper_quantile
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.sceptical import box_p
from holdsup.tables import Usage
from holdsup.tables.pairs import Pairs

if TYPE_CHECKING:
    import pandas as pd

_MOST_PAIRS_LISTED = 40


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Tabled):
    """How each replication fares under each rule. `z_o` and `z_r` are positive in the direction tested."""

    pairs: Pairs
    rules: Rules
    direction: int | None
    z_o: Values
    z_r: Values
    variance_ratio: Values
    scores: dict[str, Score]
    by: str | None = None
    groups: list[str] | None = None

    @property
    def title(self) -> str:
        return "Did it replicate?"

    @cached_property
    def scored(self) -> Values:
        return ~np.isnan(self.z_o)

    @cached_property
    def studies(self) -> list[str]:
        """Each pair's label, or else its row."""
        table = self.pairs.table
        names = table.labels("study") if "study" in table.roles else [""] * len(table)
        return [name or f"row {row}" for name, row in zip(names, table.rows.tolist(), strict=True)]

    @cached_property
    def shrinkage(self) -> Values:
        """The share of the original estimate that the replication lost."""
        original = self.pairs.estimate_o
        with np.errstate(over="ignore"):
            return 1 - self.pairs.estimate_r / np.where(original == 0, np.nan, original)

    @cached_property
    def split(self) -> Values:
        """Whether the nine rules disagree about each pair."""
        met = successes(self.scores, self.rules)
        return (met > 0) & (met < len(self.rules.names))

    @cached_property
    def _reasons(self) -> list[disagreement.Reason]:
        names = "original", "replication"
        return disagreement.reasons(self.scores, self.rules, self.z_o, self.z_r, self.variance_ratio, *names)

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"pairs": self._pairs, "rates": self._rates}

    def _pairs(self) -> Columns:
        pairs, estimates = self.pairs, ("estimate_o", "se_o", "estimate_r", "se_r")
        pooled = pooled_estimate(*(getattr(pairs, name) for name in estimates))
        reason = np.full(len(self.z_o), "", dtype=object)
        reason[list(pairs.problems)] = list(pairs.problems.values())

        def known(values: Values) -> Values:
            return np.where(self.scored, values.astype(object), np.nan) if pairs.problems else values

        table = {
            **{name: getattr(pairs, name) for name in estimates},
            "variance_ratio": self.variance_ratio,
            "shrinkage": self.shrinkage,
            "p_o": ndtr(-self.z_o),
            "p_r": ndtr(-self.z_r),
            **{rule.column: self.scores[name].value for name, rule in self.rules.each.items()},
            "p_box": box_p(self.z_o, self.z_r, self.variance_ratio, level=self.rules.level),
            "estimate_meta": pooled.estimate,
            "se_meta": pooled.se,
            **{f"success_{rule}": known(score.success) for rule, score in self.scores.items()},
            "rules_met": known(successes(self.scores, self.rules)),
            "disagreement": disagreement.names_by_pair(self._reasons),
            "reason": reason,
        }
        group = {"group" if self.by in (*table, "study") else self.by: self.groups} if self.by else {}
        return {"study": self.studies, **group, **table}

    def to_frame(self) -> "pd.DataFrame":
        """One row per pair, unrounded. With rows that were not scored, the verdicts are nullable booleans."""
        frame = super().to_frame()
        if not self.pairs.problems:
            return frame
        return frame.astype({f"success_{rule}": "boolean" for rule in self.scores} | {"rules_met": "Int64"})

    def _rates(self) -> Columns:
        """Success rates and median shrinkage, with 95% intervals. The group "all" is the whole project."""
        records: list[tuple[Any, ...]] = []
        for group, rows in project.group_rows(self.groups, self.scored):
            lost, split = project.median(self.shrinkage[rows]), int(self.split[rows].sum())
            for rule, score in self.scores.items():
                hits = int(score.success[rows].sum())
                records.append((group, rule, len(rows), hits, *project.rate(hits, len(rows)), *lost, split))
        names = "group", "rule", "pairs", "successes", "rate", "lower", "upper"
        shrinkage = "shrinkage", "shrinkage_lower", "shrinkage_upper"
        return dict(zip((*names, *shrinkage, "split"), map(list, zip(*records, strict=True)), strict=True))

    def notes(self) -> list[str]:
        return [usage.in_full() for usage in self.usages()]

    def usages(self) -> list[Usage]:
        return [self.pairs.usage(*([self.by] if self.by else []))] if self.pairs.used else []

    def blocks(self) -> list[Block]:
        estimates = partial(assessment_plots.estimates, self.pairs, self.scores, self.scored)
        verdicts = partial(assessment_plots.verdicts, self.studies, self.scores, self.scored, self.rules)
        plots = [
            Plot("estimates", "Replication against original.", estimates, (5.6, 5.8)),
            Plot("rules", "Each pair under each rule.", verdicts, self._grid_size()),
        ]
        lead, *body = self._one_pair() if len(self.z_o) == 1 else self._project()
        typed = [] if self.usages() else [Paragraph(self.pairs.understood)]
        return self.with_reading([lead, *typed, *body, *plots, Paragraph(self._settings(), "note")])

    def _grid_size(self) -> tuple[float, float]:
        return 7.0, 2.2 + min(0.17 * self.scored.sum(), 6.0)

    def _settings(self) -> str:
        level, fixed = self.rules.level, self.direction is not None
        toward = f"of {'higher' if self.direction == 1 else 'lower'} values" if fixed else "of each original"
        signs = (
            "An estimate in the wrong direction is never a success."
            if self.rules.require_same_sign
            else "The rules are as published, so some can succeed with an estimate in the wrong direction."
        )
        scale = f" Estimates are on the {self.pairs.scale} scale." if self.pairs.scale else ""
        return (
            f"P-values are one-sided, in the direction {toward}, at level {level:g}, and treat estimates as normal. "
            f"With no effect in either study, each leading rule succeeds with probability "
            f"{level**2 * (1 if fixed else 2):.3g}. {signs}{scale}"
        )

    def _one_pair(self) -> list[Block]:
        pairs, z = self.pairs, upper_quantile(0.025)
        lead = finding(self.scores, self.rules, "It", "replicate")
        studies = [
            [name, number(y[0]), interval(y[0] - z * se[0], y[0] + z * se[0]), p_value(ndtr(-oriented[0]))]
            for name, y, se, oriented in (
                ("Original", pairs.estimate_o, pairs.se_o, self.z_o),
                ("Replication", pairs.estimate_r, pairs.se_r, self.z_r),
            )
        ]
        why = [*self._size_of_effect(), *(reason.sentence for reason in self._reasons if reason.applies[0])]
        return [
            Paragraph(lead, "lead"),
            Bullets(why),
            Tabular(["Study", "Estimate", "95% interval", "One-sided p"], studies),
            verdict_table(self.scores, leading_first(self.rules), "The nine rules of Huang et al. (2025)."),
            verdict_table(self.scores, further(self.rules), "Other measures. The last two pass any vague replication."),
        ]

    def _size_of_effect(self) -> list[str]:
        lost = self.shrinkage[0]
        if np.isnan(lost):
            return ["The original estimate is exactly 0, so there is no effect to replicate."]
        if lost > 1:
            return ["The replication's estimate has the opposite sign to the original's."]
        harm = ["Both estimates point to harm, not benefit."] if self.z_o[0] < 0 else []
        return [*harm, f"The replication's estimate is {percent(1 - lost)} of the original's."]

    def _project(self) -> list[Block]:
        groups = list(project.group_rows(self.groups, self.scored))
        count, met = int(self.scored.sum()), successes(self.scores, self.rules)[self.scored]
        controlled, edgington = (self._share(rule, groups[0][1]) for rule in LEADING)
        lost = project.median(self.shrinkage)
        change = f"{percent(abs(lost.value))} {'smaller' if lost.value >= 0 else 'larger'} than its original's"
        lead = (
            f"Of {counted(count, 'pair')}, {controlled} replicated by the controlled sceptical p and {edgington} by "
            "weighted Edgington, with 95% intervals."
            + (f" The median replication's estimate is {change}." if lost.value <= 1 else "")
            + (" Most replications have the opposite sign to their original." if lost.value > 1 else "")
            + (f" {counted(len(self.pairs.problems), 'row')} could not be scored." if self.pairs.problems else "")
        )
        unanimous = int((met == len(self.rules.names)).sum())
        agreement = (
            f"All nine rules succeed for {counted(unanimous, 'pair')} and none for {(met == 0).sum():,}; "
            f"they disagree on {self.split.sum():,}."
        )
        order = [*leading_first(self.rules), *further(self.rules)]
        rates = [[self.rules.each[rule].label, self._share(rule, groups[0][1])] for rule in order]
        why = [f"{counted(int(r.applies.sum()), 'pair')}: {r.sentence}" for r in self._reasons if r.applies.any()]
        caption = "The first nine are the rules of Huang et al. (2025). The last two pass any vague replication."
        blocks: list[Block] = [
            Paragraph(lead, "lead"),
            Tabular(["Rule", "Successes (95% interval)"], rates, caption, 2),
        ]
        blocks += [Heading(f"By {self.by}" if self.by else "Shrinkage", 2), self._group_table(groups)]
        blocks += [Heading("Where the rules disagree", 2), Paragraph(agreement), *([Bullets(why)] if why else [])]
        return [*blocks, Heading("Pairs", 2), self._pair_table()]

    def _share(self, rule: str, rows: Values) -> str:
        hits = int(self.scores[rule].success[rows].sum())
        return f"{hits:,} ({_percents(project.rate(hits, len(rows)), ', ')})"

    def _group_table(self, groups: list[tuple[str, Values]]) -> Tabular:
        def row(name: str, rows: Values) -> list[str]:
            shares = (project.rate(int(self.scores[rule].success[rows].sum()), len(rows)) for rule in LEADING)
            spans = (_percents(span, " (", ")") for span in (*shares, project.median(self.shrinkage[rows])))
            return [short(name, 24), f"{len(rows):,}", *spans, f"{self.split[rows].sum():,}"]

        header = ["Group", "Pairs", "Controlled p", "W. Edgington", "Median shrinkage", "Split"]
        caption = (
            "Shrinkage is the share of the original estimate that was lost; above 100% the sign changed. Split counts "
            f"the pairs on which the nine rules disagree. {Option('table', 'rates')} gives every rule for each group."
        )
        return Tabular.first_rows(header, (row(*group) for group in groups), len(groups), caption)

    def _pair_table(self) -> Tabular:
        shown, pairs, met = (
            np.flatnonzero(self.scored)[:_MOST_PAIRS_LISTED],
            self.pairs,
            successes(self.scores, self.rules),
        )
        rows = [
            [
                short(self.studies[row]),
                number(pairs.estimate_o[row]),
                number(pairs.estimate_r[row]),
                *(
                    p_value(self.scores[rule].value[row]) + " *"[int(self.scores[rule].success[row])]
                    for rule in LEADING
                ),
                f"{met[row]} of {len(self.rules.names)}",
            ]
            for row in shown
        ]
        more = f" The first {len(shown)} pairs; CSV and XLSX hold them all." if len(shown) < self.scored.sum() else ""
        header = ["Study", "Original", "Replication", "Controlled p", "W. Edgington p", "Rules met"]
        return Tabular(header, rows, f"A star marks success.{more}")


def _percents(span: project.Span, before: str, after: str = "") -> str:
    ends = "" if np.isnan(span.lower) else f"{before}{100 * span.lower:.0f} to {percent(span.upper)}{after}"
    return percent(span.value) + ends
