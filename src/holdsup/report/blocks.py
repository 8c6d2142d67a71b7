"""The parts of a report. Their text is plain: no format reads markup in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LIGHT_COLOURS = {"green": "#009e73", "yellow": "#f0e442", "red": "#d55e00", "none": "#dddddd"}
MOST_ROWS = 300
_PAGE_CHARACTERS = 125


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

    def narrowest(self) -> list[int]:
        """Each column's least width in characters. Headers and labels can wrap between words; figures should not."""
        return [
            min(max(map(len, ["x", *head.split(), *(" ".join(cells).split() if at < self.labels else cells)])), 28)
            for at, (head, *cells) in enumerate(zip(self.header, *self.rows, strict=True))
        ]

    def page_wide(self) -> Iterator["Tabular"]:
        """The table in as many parts as a printed page needs, each with the first column."""
        widths = [3 + width for width in self.narrowest()]
        parts = [[0]]
        for column in range(1, len(widths)):
            if sum(widths[each] for each in [*parts[-1], column]) > _PAGE_CHARACTERS:
                parts.append([0])
            parts[-1].append(column)
        for part in parts:
            header, *rows = ([row[column] for column in part] for row in (self.header, *self.rows))
            caption = self.caption if part is parts[0] else "Continued."
            yield Tabular(header, rows, caption, sum(column < self.labels for column in part))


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
