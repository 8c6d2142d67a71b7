from typing import Annotated, Literal

from cyclopts import Group, Parameter

import holdsup
from holdsup.cli.design_options import Analysed, Described
from holdsup.cli.options import DataFile, Integers, Output, Running

_SIZES = Parameter(group=Group("Sizes", sort_key=-1))


def plan(
    file: DataFile | None = None,
    /,
    *,
    n: Annotated[Integers, _SIZES] = None,
    sizes: Annotated[Integers, _SIZES] = None,
    n1: Annotated[int | None, _SIZES] = None,
    n2: Annotated[int | None, _SIZES] = None,
    design: Annotated[Literal["standard", "pool", "replace", "bayes"] | None, _SIZES] = None,
    reference_n: Annotated[int | None, _SIZES] = None,
    max_reps: Annotated[int | None, _SIZES] = None,
    described: Described = Described(),
    analysed: Analysed = Analysed(),
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """How wrong will my best effect be? Simulates an experiment under four designs, with a traffic light.

    Example: holdsup plan --groups 24 --n 9 --effect 1.4

    Parameters
    ----------
    file
        A TOML design file, of one experiment or a whole application. Options override its keys.
    n
        Animals a group in the standard design. Several make a grid.
    sizes
        Each group's own n, in place of --n.
    n1
        Animals a group in stage 1. Default: what the standard design's budget allows.
    n2
        Animals for each of the winner's groups in stage 2. Default: the rest of the budget.
    design
        The design that you will use, for the verdict and the report.
    reference_n
        The group size that the light compares with. Default: n.
    max_reps
        The most repetitions spent on a light near its threshold. Default: 160,000.
    """
    keys = described.keywords(sizes) | analysed.keywords(reference_n) | running.keywords()
    output.show(lambda: holdsup.plan(file, n=n, n1=n1, n2=n2, design=design, max_reps=max_reps, **keys), file)
