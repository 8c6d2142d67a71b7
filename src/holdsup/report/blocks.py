"""The parts of a report. Their text is plain: no format reads markup in it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LIGHT_COLOURS = {"green": "#009e73", "yellow": "#f0e442", "red": "#d55e00", "none": "#dddddd"}
MOST_ROWS = 300


@dataclass(frozen=True)
class Heading:
    text: str
    level: Literal[1, 2] = 1


@dataclass(frozen=True)
class Paragraph:
    """`lead` is the finding, and `note` the small print."""

    text: str
    tone: Literal["lead", "plain", "note"] = "plain"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Tabular:
    """Cells that are already formatted. The first `labels` columns align left, and the others right."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    caption: str = ""
    labels: int = 1

    @classmethod
    def first_rows(
        cls, header: Sequence[str], rows: Iterable[Sequence[str]], total: int, caption: str = "", labels: int = 1
    ) -> "Tabular":
        """The start of a table that may be too long to read. Pass a generator, and only that much is formatted."""
        if total > MOST_ROWS:
            caption = f"{caption} First {MOST_ROWS} of {total:,} rows; CSV, JSON and XLSX hold them all.".strip()
        return cls(header, list(islice(rows, MOST_ROWS)), caption, labels)


@dataclass(frozen=True)
class Light:
    """`colour` is a key of LIGHT_COLOURS; `word` says the same in text."""

    label: str
    colour: str
    word: str
    detail: str


@dataclass(frozen=True)
class Lights:
    items: Sequence[Light]


@dataclass(frozen=True)
class Plot:
    """`draw` runs only when a format shows the plot. `size` is in inches."""

    name: str
    caption: str
    draw: Callable[["Axes"], object]
    size: tuple[float, float] = (7.0, 4.2)


Block: TypeAlias = Heading | Paragraph | Bullets | Code | Tabular | Lights | Plot
