import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Group, Parameter

import holdsup
from holdsup.cli.design_options import Analysed, Described
from holdsup.cli.options import DataFile, Output, Running, check_destination, given
from holdsup.files import write_new

if TYPE_CHECKING:
    from holdsup.report import Result

_SEARCH = Parameter(group=Group("The search", sort_key=-1), negative=())


def search(
    file: DataFile | None = None,
    /,
    *,
    design: Annotated[Literal["standard", "pool", "replace", "bayes"] | None, _SEARCH] = None,
    vary_weight: Annotated[bool, _SEARCH] = False,
    max_animals: Annotated[int | None, _SEARCH] = None,
    part: Annotated[int | None, _SEARCH] = None,
    save_design: Annotated[Path | None, _SEARCH] = None,
    described: Described = Described(),
    analysed: Analysed = Analysed(),
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """What is the fewest animals that will do? Finds the smallest design that is green and reaches your target.

    Example: holdsup search --groups 6 --effect 1.4 --power 0.8

    Parameters
    ----------
    file
        A TOML design file. Options override its keys, and its sizes are ignored.
    design
        Search only this design.
    vary_weight
        Also try ω = 0.25, 0.5 and 0.75 for the Bayesian design.
    max_animals
        Give up beyond this many. Default: 20,000.
    part
        Which sub-experiment of an application file, counted from 1.
    save_design
        A new file in which to save the best design, for holdsup plan.
    """
    keys = described.keywords() | analysed.keywords() | running.keywords() | given(max_animals=max_animals)
    if save_design:
        check_destination(save_design, [file])

    def compute() -> "Result":
        found = holdsup.search(file, design=design, vary_weight=vary_weight, part=part, **keys)
        if save_design and found.best:
            write_new(save_design, found.design_file().encode())
            print(f"Wrote {save_design}", file=sys.stderr)
        return found

    output.show(compute, file)
