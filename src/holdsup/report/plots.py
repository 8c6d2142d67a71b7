"""One look for every plot: colour-blind safe and fit to print."""

import io
import threading
import warnings
from typing import TYPE_CHECKING, Any

from holdsup.report.blocks import Plot
from holdsup.report.wording import printable

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Okabe and Ito's palette. Pair it with markers or dashes, so that colour is never the only signal.
BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK = (
    "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#222222",
)  # fmt: skip
GREY = "#8a8a8a"
COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)
MARKERS = ("o", "s", "^", "D", "v", "P", "X")
DASHES = ("-", "--", "-.", ":")

_STYLE: Any = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlesize": 9.5,
    "font.size": 9,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "svg.hashsalt": "holdsup",
    # A dollar sign in a user's label is not mathematics.
    "text.parse_math": False,
}
# matplotlib's settings are global, and the web app draws from several threads.
_lock = threading.RLock()


def panels(ax: "Axes", rows: int, columns: int, *, sharex: Any = False, sharey: Any = False, **grid: Any) -> Any:
    """Replace `ax` by a two-dimensional array of axes."""
    spec = ax.get_subplotspec() or ax.figure.add_gridspec(1, 1)[0]
    ax.remove()
    return spec.subgridspec(rows, columns, **grid).subplots(sharex=sharex, sharey=sharey, squeeze=False)


def short(label: str, most: int = 32) -> str:
    """A user's label, cut in the middle so that it cannot crowd out the plot."""
    text = printable(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-(most // 2) + 1 :]}"


def draw(plot: Plot, ax: "Axes | None" = None) -> "Axes":
    """Draw on the caller's axes, or on a new pyplot figure. Of several panels, the first is returned."""
    import matplotlib
    from matplotlib.ticker import FuncFormatter, LogFormatterSciNotation, NullFormatter

    with _lock, matplotlib.rc_context(_STYLE):
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.figure(figsize=plot.size, layout="constrained").add_subplot()
        figure = ax.figure
        others = [other for other in figure.axes if other is not ax]
        plot.draw(ax)
        drawn = [panel for panel in figure.axes if panel not in others]
        for axis in (axis for panel in drawn for axis in (panel.xaxis, panel.yaxis)):
            # The usual labels of a log axis are written as mathematics, which is switched off.
            if isinstance(axis.get_major_formatter(), LogFormatterSciNotation):
                axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            if isinstance(axis.get_minor_formatter(), LogFormatterSciNotation):
                axis.set_minor_formatter(NullFormatter())
        return drawn[0]


def image(plot: Plot, suffix: str, dpi: int = 170) -> bytes:
    """The plot as "png" or "svg"."""
    import matplotlib
    from matplotlib.figure import Figure

    buffer = io.BytesIO()
    with _lock, matplotlib.rc_context(_STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        figure = Figure(figsize=plot.size, layout="constrained")
        draw(plot, figure.add_subplot())
        figure.savefig(buffer, format=suffix, dpi=dpi, metadata={"Date": None} if suffix == "svg" else None)
    return buffer.getvalue()
