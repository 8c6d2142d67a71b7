"""Do I get the paper's results?"""

import inspect
from importlib import import_module
from pathlib import Path

from holdsup.destinations import check_destination
from holdsup.errors import InputError, choice
from holdsup.files import write_atomically
from holdsup.mentions import Option
from holdsup.options import command
from holdsup.options.shared import Reading
from holdsup.papers.options import PAPERS, ReproduceOptions
from holdsup.report import Result
from holdsup.report.plots import image
from holdsup.report.records import to_csv
from holdsup.report.tabled import Tabled


@command(ReproduceOptions)
def reproduce(options: ReproduceOptions) -> Result:
    """Run a paper's study with the paper's own choices.

    Examples
    --------
    >>> len(reproduce("zocholl2026", reps=100, max_reps=100).to_frame())
    324
    """
    paper = choice("paper", options.paper, PAPERS)
    run = import_module(f"holdsup.papers.{paper}").reproduce
    accepted = [name for name in inspect.signature(run).parameters if name != "reading"]
    if "data" in accepted:
        accepted += Reading.declared
    given = {name: value for name, value in options.changes().items() if name not in ("paper", "output")}
    for name in given:
        if name not in accepted:
            others = ", ".join(str(Option(other)) for other in accepted)
            raise InputError(f"{paper} takes no {Option(name)}. It takes {others}.", name)
    if options.output is None:
        return run(**given)
    folder = _made(Path(options.output).expanduser())
    check_destination(folder / "report.html", [options.data])
    result: Result = run(**given)
    tables = result.table_makers() if isinstance(result, Tabled) else {"results": result.columns}
    files = {"report.html": result.render("html")}
    files |= {f"{name}.csv": to_csv(make()).encode() for name, make in tables.items()}
    files |= {f"{name}.png": image(plot, "png") for name, plot in result.plots().items()}
    # The names are known only now. Nothing is written unless all can be.
    for name in files:
        check_destination(folder / name, [options.data])
    for name, content in files.items():
        write_atomically(folder / name, content)
    return result


def _made(folder: Path) -> Path:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot make the folder {folder}: {error.strerror}.", "output") from None
    return folder
