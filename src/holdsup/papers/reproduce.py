"""Do I get the paper's results?"""

import inspect
import os
from importlib import import_module
from pathlib import Path
from typing import Any

from holdsup.errors import InputError, choice
from holdsup.files import write_atomically
from holdsup.report import Result
from holdsup.report.plots import image
from holdsup.report.records import to_csv
from holdsup.report.tabled import Tabled

PAPERS = ("zocholl2026", "huang2025", "heyard2025")


def reproduce(paper: str, *, output: str | os.PathLike[str] | None = None, **options: Any) -> Result:
    """Run a paper's study with the paper's own choices.

    Parameters
    ----------
    paper : {"zocholl2026", "huang2025", "heyard2025"}
    output : path, optional
        A folder for `report.html`, `results.csv`, any further tables, and each figure as PNG.
    **options
        For the two simulation studies `reps`, `seed`, `workers`, `scheduler` and `checkpoint`; for zocholl2026
        `supplement=True`; for heyard2025 `data`, with `columns`, `sheet` and `decimal`.

    Examples
    --------
    >>> len(reproduce("zocholl2026", reps=100, max_reps=100).to_frame())
    324
    """
    paper = choice("paper", paper, PAPERS)
    run = import_module(f"holdsup.papers.{paper}").reproduce
    accepted = [name for name in inspect.signature(run).parameters if name != "reading"]
    accepted += ["columns", "sheet", "decimal"] * ("data" in accepted)
    for option in options:
        if option not in accepted:
            raise InputError(f"{paper} takes no {option}. It takes {', '.join(accepted)}.", option)
    folder = None if output is None else _made(Path(output).expanduser())
    result: Result = run(**options)
    if folder is not None:
        result.save(folder / "report.html")
        tables = result.table_makers() if isinstance(result, Tabled) else {"results": result.columns}
        for name, make in tables.items():
            write_atomically(folder / f"{name}.csv", to_csv(make()).encode())
        for name, plot in result.plots().items():
            write_atomically(folder / f"{name}.png", image(plot, "png"))
    return result


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.", "output") from None
    return folder
