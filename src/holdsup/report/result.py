"""What every command returns."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from holdsup.destinations import check_destination
from holdsup.errors import InputError, choice
from holdsup.files import write_atomically
from holdsup.report import plots
from holdsup.report.blocks import Block, Paragraph, Plot
from holdsup.report.html import fragment, to_html
from holdsup.report.pdf import to_pdf
from holdsup.report.records import Columns, to_csv, to_json
from holdsup.report.text import to_text

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes

    from holdsup.tables import Usage

__all__ = ["FORMATS", "Columns", "Result", "format_of"]

FORMATS = ("html", "pdf", "docx", "xlsx", "csv", "json", "png", "svg", "txt")


def format_of(path: str | os.PathLike[str]) -> str:
    suffix = Path(path).suffix.lower().removeprefix(".")
    if suffix not in FORMATS:
        raise InputError(f"Cannot tell the format of {path}. End its name in one of .{', .'.join(FORMATS)}.", "output")
    return suffix


class Result(ABC):
    """A finding that prints itself, gives a tidy table, draws its plots and saves its report."""

    @property
    @abstractmethod
    def title(self) -> str:
        """The report's title."""

    @abstractmethod
    def columns(self) -> Columns:
        """The tidy table, unrounded, as lists or arrays by column name."""

    @abstractmethod
    def blocks(self) -> list[Block]:
        """The report: the finding first, then what is behind it. The first plot is the main one."""

    def notes(self) -> list[str]:
        """What a reader of the bare table must also know, such as rows that were left out."""
        return []

    def usages(self) -> Sequence["Usage"]:
        """The account of each table that was read."""
        return ()

    def with_reading(self, blocks: Sequence[Block]) -> list[Block]:
        """The report, with how each table was understood next to the finding and not among the small print."""
        texts = [usage.in_full() for usage in self.usages()]
        lead, *rest = (block for block in blocks if not (isinstance(block, Paragraph) and block.text in texts))
        return [lead, *map(Paragraph, texts), *rest]

    def summary(self) -> str:
        """The finding in words, then the tables behind it."""
        return to_text(self.blocks())

    def to_frame(self) -> "pd.DataFrame":
        """The tidy table as a pandas frame, unrounded."""
        import pandas as pd

        return pd.DataFrame(dict(self.columns()))

    def plots(self) -> dict[str, Plot]:
        """The plots by name, the main one first."""
        return {block.name: block for block in self.blocks() if isinstance(block, Plot)}

    def plot(self, name: str | None = None, ax: "Axes | None" = None) -> "Axes":
        """Draw the main plot, or the one named in `plots()`, on `ax` or on a new figure."""
        return plots.draw(self._plot(name), ax)

    def save(self, path: str | os.PathLike[str], *, plot: str | None = None) -> Path:
        """Write the report (.html, .pdf, .docx, .xlsx, .txt), the table (.csv, .json) or a plot (.png, .svg)."""
        check_destination(path, [usage.origin for usage in self.usages()])
        return write_atomically(path, self.render(format_of(path), plot=plot))

    def render(self, format: str, *, plot: str | None = None) -> bytes:
        """The bytes that `save` writes for this suffix."""
        match choice("format", format, FORMATS):
            case "txt":
                return f"{self.summary()}\n".encode()
            case "csv":
                return to_csv(self.columns()).encode()
            case "json":
                return to_json(self.columns()).encode()
            case "html":
                return to_html(self.title, self.blocks()).encode()
            case "pdf":
                return to_pdf(self.title, self.blocks())
            case "docx":
                from holdsup.report.docx import to_docx

                return to_docx(self.title, self.blocks())
            case "xlsx":
                from holdsup.report.xlsx import to_xlsx

                return to_xlsx(self.title, self.blocks(), self.columns())
            case suffix:
                return plots.image(self._plot(plot), suffix)

    def _plot(self, name: str | None) -> Plot:
        available = self.plots()
        if not available:
            raise InputError("This result has no plot. Save it in another format.", "plot")
        return available[choice("plot", name, available)] if name else next(iter(available.values()))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return fragment([block for block in self.blocks() if not isinstance(block, Plot)])
