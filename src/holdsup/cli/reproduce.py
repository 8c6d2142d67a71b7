import sys
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

import holdsup
from holdsup.cli.options import Output, Reading, Running, given


def reproduce(
    paper: Literal["zocholl2026", "huang2025", "heyard2025"],
    /,
    *,
    output: Path | None = None,
    data: str | None = None,
    supplement: Annotated[bool, Parameter(negative=())] = False,
    format: Literal["text", "csv", "json"] = "text",
    reading: Reading = Reading(),
    running: Running = Running(),
) -> None:
    """Do I get the paper's results? Runs a paper's study with its own choices.

    Example: holdsup reproduce zocholl2026 --reps 1000

    Parameters
    ----------
    paper
        The paper.
    output
        A folder for the report, the tables and the figures.
    data
        For heyard2025: the file of study pairs, which does not ship with holdsup.
    supplement
        For zocholl2026: also ω = 0.25 and 0.75, and the lights under effects 1 and 2.
    format
        What to print. csv and json are unrounded.
    """
    options = given(data=data, supplement=supplement or None) | reading.keywords() | running.keywords()
    Output(format=format).show(lambda: holdsup.reproduce(paper, output=output, **options))
    if output:
        print(f"Wrote the report, tables and figures to {output}", file=sys.stderr)
