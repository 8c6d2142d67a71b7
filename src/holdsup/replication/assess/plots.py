"""Plots of an assessment: replication against original, and pairs by rules."""

from typing import TYPE_CHECKING

import numpy as np

from holdsup.replication.rules.labels import LEADING, leading_first
from holdsup.replication.rules.scoring import Score
from holdsup.report.plots import BLUE, GREY, ORANGE, VERMILION, short
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.student import critical_t
from holdsup.tables.pairs import Pairs

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS = 5000
_MOST_DETAILED = 40


def estimates(pairs: Pairs, scores: dict[str, Score], scored: Values, ax: "Axes") -> None:
    rows = np.flatnonzero(scored)
    every = -(-len(rows) // _MOST_POINTS)
    met = np.sum([scores[rule].success[rows] for rule in LEADING], axis=0)
    half_o, half_r = critical_t(0.025, pairs.df_o) * pairs.se_o, critical_t(0.025, pairs.df_r) * pairs.se_r
    for count, words, colour, marker in (
        (2, "both leading rules", BLUE, "o"),
        (1, "one", ORANGE, "s"),
        (0, "neither", VERMILION, "x"),
    ):
        chosen = rows[met == count]
        name, chosen = f"{words} ({len(chosen):,})", chosen[::every]
        x, y = pairs.estimate_o[chosen], pairs.estimate_r[chosen]
        if len(rows) <= _MOST_DETAILED:
            ax.errorbar(x, y, half_r[chosen], half_o[chosen], fmt="none", ecolor=colour, lw=0.7, alpha=0.45)
        ax.plot(x, y, marker, color=colour, markersize=5 if len(rows) < 500 else 2, label=name)
    low, high = min(0, ax.get_xlim()[0], ax.get_ylim()[0]), max(0, ax.get_xlim()[1], ax.get_ylim()[1])
    low, high = low - 0.03 * (high - low), high + 0.03 * (high - low)
    ax.plot([low, high], [low, high], "--", color=GREY, linewidth=0.9, zorder=0, label="no shrinkage")
    for line in (ax.axhline, ax.axvline):
        line(0, color=GREY, linewidth=0.6, zorder=0)
    scale = f" ({pairs.scale})" if pairs.scale else ""
    thinned = f"; one pair in {every:,} is drawn" if every > 1 else ""
    detail = ", with 95% intervals" if len(rows) <= _MOST_DETAILED else thinned
    ax.set(xlim=(low, high), ylim=(low, high), title=f"Replication against original{detail}")
    ax.set(xlabel=f"Original estimate{scale}", ylabel=f"Replication estimate{scale}")
    ax.legend(loc="upper center", bbox_to_anchor=(0.5, -0.1), ncols=4, columnspacing=1, handletextpad=0.3)


def verdicts(studies: list[str], scores: dict[str, Score], scored: Values, rules: Rules, ax: "Axes") -> None:
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    names, rows = leading_first(rules), np.flatnonzero(scored)
    won = np.array([scores[name].success[rows] for name in names]).T
    # Sorted by rules met and then by pattern, so that pairs with the same verdicts lie together.
    key = -(won.sum(axis=1) * 2 ** len(names) + won @ 2 ** np.arange(len(names))[::-1])
    if len(rows) <= _MOST_DETAILED:
        shown, edges = np.argsort(key, kind="stable"), np.arange(len(rows) + 1)
        ax.set_yticks(edges[:-1] + 0.5, [short(studies[row]) for row in rows[shown]], fontsize=8)
        ax.hlines(edges, 0, len(names), "white", linewidth=1.2)
        ax.tick_params(length=0)
    else:
        _, shown, counts = np.unique(key, return_index=True, return_counts=True)
        edges = np.concatenate([[0], counts.cumsum()])
        ax.set_ylabel("Pairs, sorted by the number of rules met")
    colours = ["#e3e3e3", BLUE]
    ax.pcolormesh(np.arange(len(names) + 1), edges, won[shown], cmap=ListedColormap(colours), vmin=0, vmax=1)
    ax.vlines(range(1, len(names)), 0, len(rows), "white", linewidth=2)
    labels = [scores[name].rule.label for name in names]
    ax.set_xticks(np.arange(len(names)) + 0.5, labels, rotation=35, ha="right", rotation_mode="anchor")
    ax.set_ylim(len(rows), 0)
    ax.spines[:].set_visible(False)
    handles = [Patch(color=colours[1], label="success"), Patch(color=colours[0], label="no success")]
    ax.legend(handles=handles, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2)
