"""What the rules are called in reports, and how they are drawn."""

import itertools
from typing import Any

from holdsup.report.plots import BLACK, BLUE, COLOURS, GREEN, GREY, ORANGE, PURPLE, SKY, VERMILION
from holdsup.stats.replication.rules import Rules

# The two that Huang et al. (2025) found to behave most consistently.
LEADING = ("controlled", "edgington_weighted")

_LABELS = {
    "two_trials": "Two-trials rule",
    "meta_analysis": "Meta-analysis",
    "replication_bf": "Replication Bayes factor",
    "edgington": "Edgington",
    "edgington_weighted": "Weighted Edgington",
    "golden": "Golden sceptical p",
    "controlled": "Controlled sceptical p",
    "nominal": "Nominal sceptical p",
    "significance": "Replication significant",
    "sceptical_bf": "Sceptical Bayes factor",
    "harmonic_mean": "Harmonic mean",
    "prediction_interval": "Within prediction interval",
    "small_telescopes": "Small telescopes, not refuted",
}


def label(rule: str) -> str:
    """A user's own rule keeps its name."""
    kind, _, share = rule.partition("_")
    return f"Golden, {share}% shrinkage" if kind == "golden" and share.isdigit() else _LABELS.get(rule, rule)


def leading_first(rules: Rules) -> list[str]:
    return [*LEADING, *(name for name in rules.names if name not in LEADING)]


_LINES: dict[str, tuple[str, Any]] = {
    "controlled": (BLUE, "-"),
    "edgington_weighted": (VERMILION, "-"),
    "two_trials": (BLACK, (0, (4, 1.5))),
    "meta_analysis": (PURPLE, (0, (6, 1.5, 1, 1.5))),
    "replication_bf": (SKY, (0, (2, 1))),
    "edgington": (ORANGE, (0, (1, 1))),
    "golden": (GREEN, "-"),
    "nominal": (GREY, (0, (4, 1.5))),
    "significance": (GREY, (0, (1, 1))),
}


def line_styles(rules: list[str]) -> dict[str, dict[str, Any]]:
    """A colour and a dash for each rule. The golden rules share a colour, and the leading two are bold."""
    relaxed, own = iter([(0, (4, 1.5)), (0, (1, 1))]), itertools.cycle((GREY, *COLOURS))
    styles = {}
    for rule in rules:
        if rule in _LINES:
            colour, dash = _LINES[rule]
        else:
            colour, dash = (GREEN, next(relaxed)) if label(rule) != rule else (next(own), (0, (5, 1, 1, 1, 1, 1)))
        styles[rule] = {"color": colour, "linestyle": dash, "linewidth": 1.7 if rule in LEADING else 1.1}
    return styles
