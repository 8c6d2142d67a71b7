"""Forest and funnel plots."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from holdsup.meta.combined import Combined
from holdsup.report import Plot
from holdsup.report.plots import BLACK, BLUE, COLOURS, GREY, MARKERS, short
from holdsup.report.wording import interval, number
from holdsup.stats.meta.inference import Reference
from holdsup.stats.meta.weighted import Floats

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LINES = 64
MOST_DOTS = 5_000


class ForestPart(NamedTuple):
    """A pooled result under its name, drawn with or without its studies."""

    name: str
    pooled: Combined
    with_studies: bool = True


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]


def spaced(values: Floats, most: int) -> np.ndarray:
    """The indices of at most so many values, evenly spaced in rank, in rising order."""
    return np.argsort(values, kind="stable")[
        np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)
    ]


def forest_plot(sections: Sequence[ForestPart], axis_label: str, *, name: str = "forest") -> Plot:
    """Each section's studies, then its diamond and prediction interval. Of too many studies, a spread is shown."""
    total = sum(len(section.pooled.studies) for section in sections if section.with_studies)
    share = min(1.0, MOST_LINES / max(total, 1))
    counts = [max(1, int(share * len(section.pooled.studies))) * section.with_studies for section in sections]
    coverage = sections[0].pooled.inference.coverage
    caption = f"Pooled estimates (diamonds) with {coverage} confidence intervals; dashes are prediction intervals."
    if share < 1:
        axis_label += f"\n{sum(counts)} of {total:,} studies, evenly spaced by estimate"
    height = 0.9 + 0.17 * (sum(counts) + 1.6 * len(sections))
    return Plot(name, caption, lambda ax: _forest(ax, sections, counts, axis_label), (7.0, max(2.0, height)))


def _forest(ax: "Axes", sections: Sequence[ForestPart], counts: Sequence[int], axis_label: str) -> None:
    lines: list[tuple[float, str, str, bool]] = []
    top = 0.0

    def figures(estimate: float, lower: float, upper: float) -> str:
        return f"{number(estimate)} ({interval(lower, upper)})"

    for index, ((name, pooled, _), count) in enumerate(zip(sections, counts, strict=True)):
        colour = COLOURS[index % len(COLOURS)] if count else BLACK
        shown = np.arange(count) if count == len(pooled.studies) else spaced(pooled.studies.estimate, count)
        estimate, _, lower, upper, _ = (values[shown] for values in pooled.singles)
        places = top + np.arange(count)
        ax.hlines(places, lower, upper, color=colour, linewidth=1)
        sizes = 8 + 40 * pooled.weights[shown] / pooled.weights.max()
        ax.scatter(estimate, places, sizes, colour, marker=MARKERS[(index + 1) % len(MARKERS)], linewidths=0)
        names = (short(pooled.studies.rows.names[row]) for row in shown)
        lines += zip(places, names, map(figures, estimate, lower, upper), [False] * count, strict=True)
        top += count
        ax.plot(pooled.prediction(), [top, top], "--", color=colour, linewidth=1)
        across = [pooled.lower, pooled.estimate, pooled.upper, pooled.estimate]
        ax.fill(across, top + np.array([0, 0.42, 0, -0.42]), facecolor=colour, edgecolor=BLACK, linewidth=0.5, zorder=3)
        lines.append((top, short(name), figures(pooled.estimate, pooled.lower, pooled.upper), True))
        top += 1.6
    ax.axvline(0, color=GREY, linewidth=0.8, zorder=0)
    ax.set(ylim=(top - 0.8, -0.8), xlabel=axis_label)
    for side, column in ((ax, 1), (ax.secondary_yaxis("right"), 2)):
        side.set_yticks([line[0] for line in lines], [str(line[column]) for line in lines], fontsize=7.5)
        side.tick_params(axis="y", length=0)
        side.spines[["left", "right"]].set_visible(False)
        for label, line in zip(side.get_yticklabels(), lines, strict=True):
            label.set_fontweight("bold" if line[3] else "normal")


def funnel_plot(pooled: Combined, axis_label: str) -> Plot:
    depth = "standard error from the groups' sizes" if pooled.studies.is_reweighed else "standard error"

    def draw(ax: "Axes") -> None:
        shown = spaced(pooled.studies.imprecision, MOST_DOTS)
        se = pooled.studies.imprecision[shown]
        depths = np.linspace(0, 1.08 * se.max(), 60)
        critical = Reference(1.0, np.inf).critical(pooled.inference.level)
        margin = critical * np.sqrt(depths**2 + pooled.tau2)
        expected = f"{pooled.inference.coverage} of studies, given τ²"
        ax.fill_betweenx(depths, pooled.estimate - margin, pooled.estimate + margin, color="#e8e8e8", label=expected)
        ax.axvline(pooled.estimate, color=BLACK, linewidth=1, label="Pooled estimate")
        for sign, label in ((1, "Significant beyond these"), (-1, None)):
            ax.plot(sign * critical * depths, depths, ":", color=BLACK, linewidth=1, label=label)
        ax.scatter(pooled.studies.estimate[shown], se, 18, BLUE, alpha=0.8, linewidths=0, zorder=3)
        ax.set(ylim=(depths[-1], 0), xlabel=axis_label, ylabel=capital(depth))
        ax.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)

    return Plot("funnel", f"Each estimate against its {depth}. Without bias the funnel is symmetric.", draw)
