"""Options that commands of every kind share."""

import os
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from typing import Any, ClassVar, TypeAlias

from holdsup.options import Interface, Options, Section, Takes, option

DEFAULT_SEED = 2026
# A path, "-" for standard input, an Upload, a pandas or polars frame, or a mapping of names to columns.
Source: TypeAlias = Any

READING = Section("Reading the table", 3)
SIMULATION = Section("Simulation", 4)
# A visitor to the app must not choose the server's paths, threads or schedulers.
NOT_IN_APP = Interface.PYTHON | Interface.SHELL

ALPHA = option("Significance level α", "Two-sided. 0.05 gives 95% intervals.", default=0.05)
POWER = option("Power", "The wanted chance of success.", default=0.8)
SEED = option(
    "Seed", "The same one gives the same digits.", "That holds on any number of workers.", default=DEFAULT_SEED,
    section=SIMULATION,
)  # fmt: skip
CONFIDENCE = option("Interval coverage", "Of the intervals that you give.", default=0.95)


class CommandOptions(Options):
    """The options of one command, and how the command line and the app introduce it."""

    question: ClassVar[str]
    about: ClassVar[str]
    example: ClassVar[str]
    tables: ClassVar[Sequence[str]] = ()
    plots: ClassVar[Sequence[str]] = ()


class Reading(Options):
    """What every reader of a table takes."""

    columns: Mapping[str, str | int | None] | None = option(
        "Columns", "Your own column for a role, by its name or its position from 1.",
        "No name leaves the role without a column.",
        default=None, section=READING, takes=Takes.ASSIGNMENTS, metavar="ROLE=NAME", flag="column", only=NOT_IN_APP,
    )  # fmt: skip
    sheet: str | int | None = option(
        "Sheet", "Of a workbook or Prism file.", "Give its name or number.",
        default=None, section=READING, takes=Takes.SHEET,
    )  # fmt: skip
    decimal: str | None = option(
        "Decimal mark", "Needed if a number such as 1,234 leaves it open.",
        default=None, section=READING, choices={"point": "point", "comma": "comma"},
    )  # fmt: skip
    header_row: str | int | None = option(
        "Header row", "Its number; 3..4 for two rows, or 0 for none.",
        default=None, unset="it is found", section=READING, metavar="ROW",
    )  # fmt: skip
    rows: str | range | Sequence[int] | None = option(
        "Rows to read", "As the spreadsheet numbers them: 2..9 or 2..9,12.",
        default=None, unset="all", section=READING, metavar="ROWS",
    )  # fmt: skip
    ignore: str | int | Sequence[str | int] | None = option(
        "Columns to ignore", "By name, or by position from 1.",
        default=None, section=READING, takes=Takes.LINES, metavar="COLUMN",
    )  # fmt: skip
    where: Mapping[str, Any] | None = option(
        "Only rows where", "Keeps the rows in which a column has that value.",
        "Several values for one column mean any of them.",
        default=None, section=READING, takes=Takes.CONDITIONS, metavar="COLUMN=VALUE",
    )  # fmt: skip


class Computing(Options):
    workers: int | None = option(
        "Workers", "The number of threads.", default=None, unset="all cores", section=SIMULATION, only=NOT_IN_APP
    )
    scheduler: str | Executor | None = option(
        "Scheduler", "The address of a Dask scheduler to run on.", "In Python, also any concurrent.futures.Executor.",
        default=None, section=SIMULATION, metavar="ADDRESS", only=NOT_IN_APP,
    )  # fmt: skip


class Resuming(Computing):
    checkpoint: str | os.PathLike[str] | None = option(
        "Checkpoint", "A folder in which progress is kept, so that a killed run can resume.",
        default=None, section=SIMULATION, takes=Takes.FOLDER, only=NOT_IN_APP,
    )  # fmt: skip
