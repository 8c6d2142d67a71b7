"""Nested loop plots (Rücker and Schwarzer 2014): scenarios side by side, over a step legend of their factors."""

import math
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from holdsup.report.plots import GREY, panels, short
from holdsup.report.wording import number
from holdsup.stats.replication.conventions import Values

if TYPE_CHECKING:
    from matplotlib.axes import Axes

HOW_TO_READ = "Each step of a line is one scenario; the grey steps below give its factors, rising in the order listed."
_MOST_PANELS = 4
_FACTOR_INCHES = 0.34


class Factor(NamedTuple):
    title: str
    levels: Sequence[Any]


class Line(NamedTuple):
    """`values` has one axis for each factor."""

    label: str
    values: Values
    style: Mapping[str, Any]


@dataclass(frozen=True)
class LoopLayout:
    """`row` and `column` are the positions of the factors that make the panels. The others loop, slowest first."""

    factors: Sequence[Factor]
    row: int | None
    column: int | None

    @property
    def loops(self) -> list[Factor]:
        return [factor for at, factor in enumerate(self.factors) if at not in (self.row, self.column)]

    @property
    def shape(self) -> tuple[int, int]:
        rows, columns = (1 if at is None else len(self.factors[at].levels) for at in (self.row, self.column))
        return rows, columns

    @property
    def heights(self) -> list[float]:
        """In inches: each row of panels, then the step legend."""
        rows = self.shape[0]
        return [2.1 if rows > 1 else 3.2] * rows + [max(_FACTOR_INCHES * len(self.loops), 0.05)]

    @property
    def size(self) -> tuple[float, float]:
        return max(8.0, 3.7 * self.shape[1]), sum(self.heights) + 1.1

    def by_panel(self, values: Values) -> Values:
        """The values as [row, column, step]."""
        first = [at for at in (self.row, self.column) if at is not None]
        return np.moveaxis(values, first, range(len(first))).reshape(*self.shape, -1)


def arrange(factors: Sequence[Factor], rows: str = "", columns: str = "") -> LoopLayout:
    """Panels for the two titled factors, where each has few levels."""
    fitting = {factor.title: at for at, factor in enumerate(factors) if len(factor.levels) <= _MOST_PANELS}
    return LoopLayout(factors, fitting.get(rows), fitting.get(columns))


def draw(
    layout: LoopLayout,
    lines: Sequence[Line],
    quantity: str,
    references: Mapping[str, float],
    title: str,
    ax: "Axes",
    *,
    from_zero: bool = True,
) -> None:
    rows, columns = layout.shape
    named = bool(layout.loops)
    header, body = panels(ax, 2, 1, height_ratios=[0.6 if named else 0.01, sum(layout.heights)])[:, 0]
    grid = panels(body, rows + 1, columns, height_ratios=layout.heights)
    values = [layout.by_panel(line.values) for line in lines]
    for row, column in np.ndindex(rows, columns):
        panel = grid[row, column]
        if layout.loops:
            _panel(panel, layout, lines, [each[row, column] for each in values], references, from_zero)
            panel.set_ylabel("" if column else quantity)
        else:
            _bars(panel, lines, [each[row, column, 0] for each in values], labelled=not column)
            panel.set_xlabel(quantity if row == rows - 1 else "")
        places = ((layout.row, row), (layout.column, column))
        heading = [
            f"{layout.factors[at].title} {_level(layout.factors[at].levels[i])}" for at, i in places if at is not None
        ]
        panel.set_title(", ".join(heading).capitalize(), fontsize=9)
    for legend in grid[-1]:
        _step_legend(legend, layout.loops)
    header.axis("off")
    header.set_title(title, fontsize=10.5)
    if named:
        across = max(3, math.ceil(len(lines) / (2 if columns > 2 else 3)))
        handles = grid[0, 0].get_lines()[: len(lines)]
        legend = header.legend(
            handles, [short(line.label) for line in lines], loc="center", ncols=across, handlelength=3
        )
        legend.set_in_layout(False)


def side_by_side(
    parts: Sequence[tuple[LoopLayout, Sequence[Line], str]], quantity: str, references: Mapping[str, float], ax: "Axes"
) -> None:
    """Two plots of one panel each, with factors of their own and one scale of percentages."""
    tallest = max((layout for layout, _, _ in parts), key=lambda layout: len(layout.loops))
    grid = panels(ax, 2, 2, height_ratios=tallest.heights, width_ratios=[5, 3])
    for (layout, lines, title), (panel, legend) in zip(parts, grid.T, strict=True):
        _panel(panel, layout, lines, [line.values.ravel() for line in lines], references, True, top=100)
        panel.set(title=title, ylabel=quantity)
        _step_legend(legend, layout.loops, len(tallest.loops))


def _panel(
    ax: "Axes",
    layout: LoopLayout,
    lines: Sequence[Line],
    values: Sequence[Values],
    references: Mapping[str, float],
    from_zero: bool,
    top: float | None = None,
) -> None:
    steps = len(values[0])
    for line, heights in zip(lines, values, strict=True):
        # Both ends of each step, so that a scenario beside a missing one is still drawn.
        ax.plot(np.repeat(np.arange(steps + 1), 2)[1:-1], np.repeat(heights, 2), **line.style)
    if from_zero:
        top = top or max(float(np.nan_to_num(values).max()), 0.1)
        ax.set_ylim(-0.02 * top, 1.04 * top)
    if layout.loops:
        blocks = len(layout.loops[0].levels)
        for block in range(1, blocks if blocks <= 20 else 0, 2):
            ax.axvspan(block * steps / blocks, (block + 1) * steps / blocks, color="0.955", linewidth=0, zorder=0)
    ax.set(xlim=(0, steps), xticks=[])
    low, high = ax.get_ylim()
    labelled: list[float] = []
    # The highest first: where two would overlap, the lower one is as good as zero.
    for name, height in sorted(references.items(), key=lambda item: -item[1]):
        if low <= height <= high and all(abs(height - other) > 0.06 * (high - low) for other in labelled):
            labelled.append(height)
            ax.axhline(height, color=GREY, linewidth=0.7, linestyle=(0, (1, 2)), zorder=1)
            ax.annotate(name, (steps, height), (3, 0), textcoords="offset points", va="center", fontsize=8, color="0.3")


def _bars(ax: "Axes", lines: Sequence[Line], values: Sequence[float], *, labelled: bool) -> None:
    """With nothing to loop over, a panel is one scenario."""
    bars = ax.barh(range(len(lines)), np.nan_to_num(values), 0.7, color=[line.style["color"] for line in lines])
    ax.bar_label(bars, [number(value) for value in values], padding=3, fontsize=7.5)
    ax.set_yticks(range(len(lines)), [short(line.label) if labelled else "" for line in lines], fontsize=8)
    ax.margins(x=0.18)
    ax.invert_yaxis()


def _step_legend(ax: "Axes", loops: Sequence[Factor], slots: int | None = None) -> None:
    shape = [len(factor.levels) for factor in loops]
    steps = math.prod(shape)
    for slot, (factor, index) in enumerate(zip(loops, np.indices(shape).reshape(len(shape), steps), strict=True)):
        ax.stairs(-slot - 0.95 + 0.42 * index / index.max(), np.arange(steps + 1), baseline=None, color="0.35", lw=0.8)
        levels = textwrap.shorten(", ".join(map(_level, factor.levels)), 40, placeholder=" …")
        ax.text(0, -slot - 0.46, f"{factor.title}: {levels}", fontsize=7.5, va="bottom", in_layout=False)
    ax.set(xlim=(0, steps), ylim=(-(slots or len(loops) or 1), 0))
    ax.axis("off")


def _level(value: Any) -> str:
    return f"{value:.4g}".replace("-", "−") if isinstance(value, float) else str(value).lower()
