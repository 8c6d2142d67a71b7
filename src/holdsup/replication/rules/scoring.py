"""Each rule's value, threshold and verdict, for pairs of findings."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from holdsup.errors import choice
from holdsup.replication.rules.labels import LEADING, label
from holdsup.report import Tabular
from holdsup.report.wording import number, p_value
from holdsup.stats.replication.bayes import replication_bf
from holdsup.stats.replication.combination import edgington_p_from_p, meta_analysis_p, two_trials_p_from_p
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.sceptical import sceptical_p


class Score(NamedTuple):
    """Success is a value up to the threshold or, with `at_least`, from it."""

    value: Values
    threshold: float
    success: Values
    at_least: bool = False


def benefit_sign(benefit: str) -> int:
    return 1 if choice("benefit", benefit, ("lower", "higher")) == "higher" else -1


def nine_scores(z_o: Values, z_r: Values, c: Values, rules: Rules) -> dict[str, Score]:
    """From z-values that are positive in the direction tested."""
    p_o, p_r, overall = ndtr(-z_o), ndtr(-z_r), rules.level**2
    golden = sceptical_p(z_o, z_r, c, direction=1)
    measured = {
        "two_trials": (two_trials_p_from_p(p_o, p_r), rules.level),
        "meta_analysis": (meta_analysis_p(z_o, z_r, c, direction=1), overall),
        "replication_bf": (replication_bf(z_o, z_r, c), rules.bf_threshold),
        "edgington": (edgington_p_from_p(p_o, p_r), overall),
        "edgington_weighted": (edgington_p_from_p(p_o, p_r, weights=(1, rules.weight)), overall),
        **{name: (golden, level) for name, level in rules.golden_levels.items()},
        "controlled": (sceptical_p(z_o, z_r, c, calibration="controlled", direction=1), rules.level),
    }
    return {name: Score(*measured[name], won) for name, won in rules.decide(z_o, z_r, p_o, p_r, c).items()}


def finding(scores: dict[str, Score], rules: Rules, subject: str, verb: str) -> str:
    """What the two leading rules say about the first pair. `verb` ends in e, as "replicate" does."""
    controlled, edgington = (scores[rule] for rule in LEADING)
    outcome = {
        (True, True): f"{verb}d by both leading rules",
        (True, False): f"{verb}d by the controlled sceptical p, but not by weighted Edgington",
        (False, True): f"{verb}d by weighted Edgington, but not by the controlled sceptical p",
        (False, False): f"did not {verb} by either leading rule",
    }[bool(controlled.success[0]), bool(edgington.success[0])]
    first, second = (f"{p_value(s.value[0])} (needs {s.threshold:.3g} or less)" for s in (controlled, edgington))
    return (
        f"{subject} {outcome}. The controlled sceptical p is {first} and the weighted Edgington p is {second}. "
        f"It meets {successes(scores, rules)[0]} of the nine rules."
    )


def verdict_table(scores: dict[str, Score], names: list[str], caption: str) -> Tabular:
    """The rules' verdicts on the first pair."""

    def row(name: str) -> list[str]:
        value, threshold, success, at_least = scores[name]
        met = value[0] >= threshold if at_least else value[0] <= threshold
        verdict = "success" if success[0] else "no (wrong direction)" if met else "no"
        shown = p_value(0) if value[0] < 1e-300 else number(value[0])
        return [label(name), verdict, shown, f"{'≥' if at_least else '≤'} {threshold:.3g}"]

    return Tabular(["Rule", "Verdict", "Value", "Needs"], [row(name) for name in names], caption, labels=2)


def successes(scores: dict[str, Score], rules: Rules) -> Values:
    """How many of the nine rules each pair meets."""
    return np.sum([scores[name].success for name in rules.names], axis=0)
