"""The settings of the success rules, as options of `assess`, `size` and `translate`."""

from dataclasses import asdict, dataclass
from typing import Any

from cyclopts import Group, Parameter

from holdsup.cli.options import given


@Parameter(name="*", group=Group("Rules", sort_key=0))
@dataclass(frozen=True, kw_only=True)
class RuleOptions:
    level: float = 0.025
    """One-sided level. The rules that combine the two findings work at its square."""
    bf_threshold: float | None = None
    """A Bayes factor below this is a success. Default: 1/3."""
    edgington_weight: float = 2.0
    """The second study's weight in weighted Edgington."""
    require_same_sign: bool = True
    """An estimate in the wrong direction is never a success. Switch it off for the rules as published."""

    def keywords(self) -> dict[str, Any]:
        return given(**asdict(self))
