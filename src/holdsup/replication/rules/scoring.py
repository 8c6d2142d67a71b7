"""Each rule's value, threshold and verdict, for pairs of findings."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from holdsup.errors import choice
from holdsup.replication.rules.labels import LEADING
from holdsup.report import Tabular
from holdsup.report.wording import number, p_value
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.regions import PairedZ, Rule
from holdsup.stats.replication.rules import Rules


class Score(NamedTuple):
    rule: Rule
    value: Values
    success: Values

    @property
    def threshold(self) -> float:
        return self.rule.threshold


def benefit_sign(benefit: str) -> int:
    return 1 if choice("benefit", benefit, ("lower", "higher")) == "higher" else -1


def scores_of(pairs: PairedZ, rules: Rules, also: Sequence[str] = (), **dfs: Values) -> dict[str, Score]:
    """Under the rules of Huang et al., which are decided as in a simulation, and under those named in `also`.

    `df_o` and `df_r` are those of the t statistics that the z-values stand for.
    """
    chosen = {name: replace(rules.each[name], **dfs) if dfs else rules.each[name] for name in (*rules.names, *also)}
    # Rules that share a column differ only in their thresholds.
    values = {column: rule.value(pairs) for column, rule in {rule.column: rule for rule in chosen.values()}.items()}
    won = rules.decide(pairs.z_o, pairs.z_r, pairs.p_o, pairs.p_r, pairs.c)
    signs = ((pairs.z_o > 0) & (pairs.z_r > 0)) | (not rules.require_same_sign)
    won |= {name: signs & chosen[name].is_met(values[chosen[name].column]) for name in also}
    if dfs:
        won["meta_analysis"] &= chosen["meta_analysis"].is_met(values["p_meta"])
    return {name: Score(rule, values[rule.column], won[name]) for name, rule in chosen.items()}


def by_leading_rules(scores: dict[str, Score]) -> str:
    """By which of the two leading rules the first pair succeeds."""
    controlled, edgington = (bool(scores[rule].success[0]) for rule in LEADING)
    return {
        (True, True): "by both leading rules",
        (True, False): "by the controlled sceptical p, but not by weighted Edgington",
        (False, True): "by weighted Edgington, but not by the controlled sceptical p",
        (False, False): "by either leading rule",
    }[controlled, edgington]


def meets_a_leading_rule(scores: dict[str, Score]) -> bool:
    return any(scores[rule].success[0] for rule in LEADING)


def leading_values(scores: dict[str, Score], rules: Rules) -> str:
    first, second = (f"{p_value(scores[r].value[0])} (needs {scores[r].threshold:.3g} or less)" for r in LEADING)
    return (
        f"The controlled sceptical p is {first} and the weighted Edgington p is {second}. "
        f"It meets {successes(scores, rules)[0]} of the nine rules."
    )


def verdict_table(scores: dict[str, Score], names: list[str], caption: str) -> Tabular:
    """The rules' verdicts on the first pair."""

    def row(name: str) -> list[str]:
        rule, value, success = scores[name]
        verdict = "success" if success[0] else "no (wrong direction)" if rule.is_met(value[0]) else "no"
        shown = p_value(0) if value[0] < 1e-300 else number(value[0])
        return [rule.label, verdict, shown, f"{'≥' if rule.at_least else '≤'} {rule.threshold:.3g}"]

    return Tabular(["Rule", "Verdict", "Value", "Needs"], [row(name) for name in names], caption, labels=2)


def successes(scores: dict[str, Score], rules: Rules) -> Values:
    """How many of the nine rules each pair meets."""
    return np.sum([scores[name].success for name in rules.names], axis=0)
