"""How a user writes the comparisons that are wanted, in a design file or in Python."""

from typing import Annotated

from holdsup.options import Options, option
from holdsup.options.limits import Within

Magnitude = Annotated[float, Within(ge=-1e30, le=1e30)]
Name = Annotated[str, Within(min_length=1, max_length=200)]
Word = Annotated[str, Within(strict=True)]
Pair = Annotated[list[str], Within(min_length=2, max_length=2)]


class Comparison(Options):
    """One of `main`, `interaction`, `simple` and `weights`."""

    main: str | None = option("", "A factor whose main effects are compared.", default=None)
    interaction: Annotated[list[str], Within(min_length=2)] | None = option(
        "", "Factors whose interactions are compared.", default=None
    )
    simple: str | None = option(
        "", "A factor whose levels are compared within each combination of the others.", default=None
    )
    weights: dict[str, Magnitude] | None = option("", "The groups' weights in a contrast.", default=None)
    within: dict[str, str] | None = option(
        "", "Keeps main, interaction and simple effects to this level of another factor.", default=None
    )
    against: str | None = option("", "The level of the first factor that the others are compared with.", default=None)
    name: Name | None = option("", "What the contrast is called.", default=None)
