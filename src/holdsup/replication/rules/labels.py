"""In which order the rules are reported, and how they are drawn."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

from holdsup.report import plots
from holdsup.stats.replication.regions import Rule
from holdsup.stats.replication.rules import Rules

# The two that Huang et al. (2025) found to behave most consistently.
LEADING = ("controlled", "edgington_weighted")


def leading_first(rules: Rules) -> list[str]:
    return [*LEADING, *(name for name in rules.names if name not in LEADING)]


def further(rules: Rules) -> list[str]:
    """The rules that are not among Huang et al.'s. Those that pass any vague replication come last."""
    each, decided = rules.each, rules.names
    return sorted((name for name in each if name not in decided), key=lambda name: each[name].at_least)


def line_style(rule: Rule) -> dict[str, Any]:
    """The leading two are bold."""
    dash, width = (0, rule.dash) if rule.dash else "-", 1.7 if rule.name in LEADING else 1.1
    return {"color": getattr(plots, rule.colour.upper()), "linestyle": dash, "linewidth": width}


def own_line_styles(names: Sequence[str]) -> dict[str, dict[str, Any]]:
    """For a user's own rules."""
    coloured = zip(names, cycle((plots.GREY, *plots.COLOURS)))
    return {
        name: {"color": colour, "linestyle": (0, (5, 1, 1, 1, 1, 1)), "linewidth": 1.1} for name, colour in coloured
    }
