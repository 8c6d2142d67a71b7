"""How a user writes the comparisons that are wanted, in a design file or in Python."""

from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StrictStr

from holdsup.tables.settings import Settings, validated

Magnitude = Annotated[float, Field(ge=-1e30, le=1e30)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


def listed(value: Any) -> Any:
    return value if isinstance(value, list) else [value]


class Comparison(Settings):
    """One of `main`, `interaction`, `simple` and `weights`."""

    main: str | None = None
    interaction: list[str] | None = Field(None, min_length=2)
    simple: str | None = None
    weights: dict[str, Magnitude] | None = None
    within: dict[str, str] | None = None
    against: str | None = None
    name: Name | None = None


Pair = Annotated[list[str], Field(min_length=2, max_length=2)]
WantedComparisons = Annotated[list[Pair | Comparison | StrictStr], BeforeValidator(listed)]


def checked(keys: Any) -> Comparison:
    return validated(Comparison, keys, "comparisons")
