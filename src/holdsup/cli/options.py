"""Options that mean the same in every command. Nothing heavy is imported here, so that --help is quick."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from cyclopts import Group, Parameter, Token

from holdsup.errors import InputError

if TYPE_CHECKING:
    from holdsup.report import Result

DataFile = Annotated[str, Parameter(allow_leading_hyphen=True)]


def _comma_separated(kind: Callable[[str], Any]) -> Parameter:
    def convert(_: Any, tokens: Sequence[Token]) -> list[Any]:
        return [kind(part.strip()) for token in tokens for part in token.value.split(",") if part.strip()]

    return Parameter(converter=convert, consume_multiple=True)


# Several values, as "6 12", "6,12" or by repeating the option. A comma in a decimal would be ambiguous.
Integers = Annotated[list[int] | None, _comma_separated(int)]
Words = Annotated[list[str] | None, _comma_separated(str)]
Numbers = Annotated[list[float] | None, Parameter(consume_multiple=True)]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, so that the library's defaults hold for the rest."""
    return {name: value for name, value in options.items() if value is not None}


def assignments(option: str, words: Sequence[str] | None) -> dict[str, str]:
    """NAME=VALUE words as a mapping."""
    for word in words or ():
        if "=" not in word:
            raise InputError(f"--{option} takes NAME=VALUE, but got {word!r}.")
    return {name.strip(): value for name, _, value in (word.partition("=") for word in words or ())}


@Parameter(name="*", group=Group("Reading the file", sort_key=1))
@dataclass(frozen=True, kw_only=True)
class Reading:
    column: list[str] | None = None
    """Your own name for a column, as ROLE=NAME. Repeat it for several."""
    sheet: str | None = None
    """The sheet of a workbook or the table of a Prism file, by name or number."""
    decimal: Literal["point", "comma"] | None = None
    """The decimal mark, where a number such as 1,234 leaves it open."""

    def keywords(self) -> dict[str, Any]:
        return given(columns=assignments("column", self.column) or None, sheet=self.sheet, decimal=self.decimal)


@Parameter(name="*", group=Group("Simulation", sort_key=2))
@dataclass(frozen=True, kw_only=True)
class Running:
    reps: int | None = None
    """Simulated repetitions."""
    seed: int | None = None
    """One seed gives the same digits on any number of workers. Default: 2026."""
    workers: int | None = None
    """Threads. Default: all cores."""
    scheduler: str | None = None
    """The address of a Dask scheduler to run on."""
    checkpoint: Path | None = None
    """A folder in which progress is kept, so that a killed run can resume."""

    def keywords(self) -> dict[str, Any]:
        return given(**asdict(self))


@Parameter(name="*", group=Group("Output", sort_key=3))
@dataclass(frozen=True, kw_only=True)
class Output:
    format: Literal["text", "csv", "json"] = "text"
    """What to print. csv and json are unrounded."""
    output: list[Path] | None = None
    """A file to write: .html .pdf .docx .xlsx .csv .json .png .svg .txt. Repeat it for several."""
    plot: str | None = None
    """Which plot a .png or .svg holds. Default: the main one."""

    def show(self, compute: Callable[[], "Result"], *inputs: object) -> None:
        """Compute a result under a progress bar, print it and save it, though never over one of its `inputs`."""
        from holdsup.report.result import format_of

        for path in self.output or ():
            format_of(path)
            check_destination(path, inputs)
        with progress_bar():
            result = compute()
        # Files come first, so that a closed pipe cannot lose them; the printing happens even if one fails.
        try:
            for path in self.output or ():
                result.save(path, plot=self.plot)
                print(f"Wrote {path}", file=sys.stderr)
        finally:
            sys.stdout.write(result.render("txt" if self.format == "text" else self.format).decode())
        for note in result.notes() if self.format != "text" else ():
            print(note, file=sys.stderr)


def check_destination(path: Path, inputs: Sequence[object]) -> None:
    """Refuse before the work is done, not after."""
    if not path.expanduser().parent.is_dir():
        raise InputError(f"Cannot write {path}: its folder does not exist.")
    if path.exists() and any(Path(str(read)).exists() and path.samefile(str(read)) for read in inputs):
        raise InputError(f"{path} is the input, and would be overwritten. Choose another name.")


@contextmanager
def progress_bar() -> Iterator[None]:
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
