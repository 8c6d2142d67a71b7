"""What a command prints and writes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from holdsup.errors import choice
from holdsup.options import Options, Section, option

OUTPUT = Section("Output", 9)
_FORMATS = {"text": "text", "csv": "CSV", "json": "JSON"}


class Output(Options):
    format: str = option(
        "", "What to print. CSV and JSON are unrounded.", default="text", section=OUTPUT, choices=_FORMATS
    )
    output: list[Path] | None = option(
        "", "A file to write: .html .pdf .docx .xlsx .csv .json .png .svg .txt.",
        default=None, section=OUTPUT, metavar="FILE",
    )  # fmt: skip
    table: str | None = option("", "Give this table alone.", default=None, section=OUTPUT, metavar="NAME")
    plot: str | None = option(
        "", "Which plot a .png or .svg holds.", default=None, unset="the main one", section=OUTPUT, metavar="NAME"
    )

    def show(self, compute: Callable[[], Any]) -> None:
        """Compute a result under a progress bar, print it and save it."""
        from holdsup.report.result import format_of

        printed = choice("format", self.format, _FORMATS)
        for path in self.output or ():
            format_of(path)
        with _progress_bar():
            result = compute() if self.table is None else compute().table(self.table)
        # Files come first, so that a closed pipe cannot lose them; the printing happens even if one fails.
        try:
            for path in self.output or ():
                result.save(path, plot=self.plot)
                print(f"Wrote {path}", file=sys.stderr)
        finally:
            sys.stdout.write(result.render("txt" if printed == "text" else printed).decode())
        for note in result.notes() if printed != "text" else ():
            print(note, file=sys.stderr)


@contextmanager
def _progress_bar() -> Iterator[None]:
    """Show the progress of runs in this block on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    from holdsup.engine import Progress, watch

    with Bar(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Working", visible=False)
        with watch(Progress(lambda now: bar.update(task, completed=now.done, total=now.total, visible=True))):
            yield
