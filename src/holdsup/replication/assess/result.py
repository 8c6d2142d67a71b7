"""The result of `assess`: its tables and its report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy.special import ndtr

from holdsup.mentions import Option
from holdsup.replication import sizes
from holdsup.replication.assess import plots as assessment_plots
from holdsup.replication.assess import project
from holdsup.replication.assess.evidence import largest_failing_size
from holdsup.replication.rules import disagreement, scoring
from holdsup.replication.rules.labels import LEADING, further, leading_first
from holdsup.replication.rules.scoring import Score, successes, verdict_table
from holdsup.report import Block, Bullets, Columns, Heading, Paragraph, Plot, Tabular
from holdsup.report.plots import short
from holdsup.report.tabled import Tabled
from holdsup.report.wording import counted, interval, number, p_value, percent
from holdsup.stats.replication.combination import pooled_estimate
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.sceptical import box_p
from holdsup.stats.replication.student import critical_t
from holdsup.tables import Usage
from holdsup.tables.pairs import Pairs

if TYPE_CHECKING:
    import pandas as pd

_MOST_PAIRS_LISTED = 40
_RETOLD: dict[str, tuple[str, Callable[[Values], Values]]] = {
    "": ("an effect", np.asarray),
    "log ratio": ("a ratio", np.exp),
    "Fisher z": ("a correlation", np.tanh),
}


@dataclass(frozen=True, eq=False, repr=False)
class Assessment(Tabled):
    """How each replication fares under each rule. `z_o` and `z_r` are positive in the direction tested.

    `is_normal` says that the estimates need no t-tests, whatever the studies' sizes.
    """

    pairs: Pairs
    rules: Rules
    direction: int | None
    z_o: Values
    z_r: Values
    variance_ratio: Values
    scores: dict[str, Score]
    by: str | None = None
    groups: list[str] | None = None
    is_normal: bool = False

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

    @property
    def _has_t_tests(self) -> bool:
        return bool(np.isfinite(self.pairs.df_o).any() or np.isfinite(self.pairs.df_r).any())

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
            **({name: getattr(pairs, name) + 0 * self.z_o for name in ("df_o", "df_r")} if self._has_t_tests else {}),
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
        scale = f" The rules work on the {self.pairs.scale} scale." if self.pairs.scale else ""
        tests = "are those of t-tests where sizes are known" if self._has_t_tests else "treat estimates as normal"
        return (
            f"P-values are one-sided, in the direction {toward}, at level {level:g}, and {tests}. "
            f"With no effect in either study, each leading rule succeeds with probability "
            f"{level**2 * (1 if fixed else 2):.3g}. {signs}{scale}"
        )

    def _retold(self, values: Values) -> Values:
        """On the scale that the estimates were given in."""
        with np.errstate(over="ignore"):
            return _RETOLD[self.pairs.scale][1](values)

    def _one_pair(self) -> list[Block]:
        pairs, scores, studies = self.pairs, self.scores, []
        for name, y, se, df, z in (
            ("Original", pairs.estimate_o, pairs.se_o, pairs.df_o, self.z_o),
            ("Replication", pairs.estimate_r, pairs.se_r, pairs.df_r, self.z_r),
        ):
            estimate, lower, upper = self._retold(y + np.array([0, -1, 1]) * critical_t(0.025, df) * se)
            studies.append([name, number(estimate), interval(lower, upper), p_value(ndtr(-z[0]))])
        (_, original, around_o, _), (_, replication, around_r, _) = studies
        verb = "replicated" if scoring.meets_a_leading_rule(scores) else "did not replicate"
        lead = (
            f"It {verb} {scoring.by_leading_rules(scores)}: the original found {_RETOLD[pairs.scale][0]} of {original} "
            f"(95% interval {around_o}) and the replication {replication} ({around_r})."
        )
        why = [scoring.leading_values(scores, self.rules), *(r.sentence for r in self._reasons if r.applies[0])]
        return [
            Paragraph(" ".join([lead, *self._size_of_effect(), *self._doubts()]), "lead"),
            Bullets(why),
            Tabular(["Study", "Estimate", "95% interval", "One-sided p"], studies),
            verdict_table(scores, leading_first(self.rules), "The nine rules of Huang et al. (2025)."),
            verdict_table(scores, further(self.rules), "Other measures. The last two pass any vague replication."),
        ]

    def _size_of_effect(self) -> list[str]:
        lost = self.shrinkage[0]
        if np.isnan(lost):
            return ["The original found no effect at all, so there is none to replicate."]
        if lost > 1:
            return ["The replication's effect has the opposite sign to the original's."]
        harm = ["Both estimates point to harm, not benefit."] if self.z_o[0] < 0 else []
        return [*harm, f"The replication's effect is {percent(1 - lost)} of the original's{self._on_scale}."]

    @property
    def _on_scale(self) -> str:
        return f", on the {self.pairs.scale} scale" if self.pairs.scale else ""

    @cached_property
    def _unsized(self) -> list[Values]:
        """The originals and the replications that may be too small for their z-tests. An interval allows for that."""
        return [
            self.scored & np.isinf(df) & np.logical_not(sizes.is_from_interval(self.pairs, side) | self.is_normal)
            for side, df in (("_o", self.pairs.df_o), ("_r", self.pairs.df_r))
        ]

    def _doubts(self) -> list[str]:
        """What could reverse the verdict on one pair."""
        if not scoring.meets_a_leading_rule(self.scores):
            is_vague = self.z_o[0] > 0 and not self.scores["significance"].success[0]
            if (
                is_vague
                and self.scores["small_telescopes"].success[0]
                and self.scores["prediction_interval"].success[0]
            ):
                return ["That does not refute the original: the replication is too imprecise to rule out its effect."]
            return []
        doubts = [
            f"The {name} is not significant by itself."
            for name, z in (("original", self.z_o), ("replication", self.z_r))
            if ndtr(-z[0]) > self.rules.level
        ]
        is_open = bool(self._unsized[0][0]), bool(self._unsized[1][0])
        if any(is_open) and (most := largest_failing_size(self.pairs, is_open, self.direction, self.rules)):
            give = "n_o and n_r" if self.pairs.used else f"{Option('n_original')} and {Option('n_replication')}"
            doubts.append(
                f"This assumes large studies: with {most} or fewer per group a leading rule fails, so give {give}."
            )
        return doubts

    def _project(self) -> list[Block]:
        groups = list(project.group_rows(self.groups, self.scored))
        count, met = int(self.scored.sum()), successes(self.scores, self.rules)[self.scored]
        controlled, edgington = (self._share(rule, groups[0][1]) for rule in LEADING)
        lost = project.median(self.shrinkage)
        sentences = [
            f"Of {counted(count, 'pair')}, {controlled.replace(', ', ', 95% interval ')} replicated "
            f"by the controlled sceptical p, and {edgington} by weighted Edgington."
        ]
        if lost.value > 1:
            sentences.append("Most replications found an effect in the opposite direction to their original's.")
        elif lost.value <= 1:
            kept = _percents(project.Span(1 - lost.value, 1 - lost.upper, 1 - lost.lower), " (", ")")
            sentences.append(f"The median replication found {kept} of its original's effect{self._on_scale}.")
        if self.pairs.problems:
            sentences.append(f"{counted(len(self.pairs.problems), 'row')} could not be scored.")
        if np.any(self._unsized):
            sentences.append("Studies without a size in n_o or n_r were taken as large, which flatters small ones.")
        lead = " ".join(sentences)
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
                number(self._retold(pairs.estimate_o[row])),
                number(self._retold(pairs.estimate_r[row])),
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
