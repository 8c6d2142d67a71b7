"""The account of a table: how it was understood, what was used, and why the rest was not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from holdsup.errors import listing
from holdsup.mentions import Option

_MOST_PLACES = 8


class Omission(NamedTuple):
    """A row (without `column`), a column (without `row`) or one cell that was left out, and what it holds."""

    reason: str
    row: int | None
    column: str | None
    cells: Sequence[Any]


@dataclass(frozen=True)
class Usage:
    """`used` counts rows or values, as `unit` says. `understood` holds sentences on how the table was read."""

    source: str
    used: int
    omissions: Sequence[Omission] = ()
    unit: str = "row"
    understood: Sequence[str] = ()
    origin: str | None = None

    def __str__(self) -> str:
        used = f"Used {self.used:,} {self.unit}{'s' * (self.used != 1)} of {self.source}"
        parts = _by_reason([each for each in self.omissions if each.row is not None])
        columns = _by_reason([each for each in self.omissions if each.row is None])
        if parts:
            reasons = "; ".join(f"{reason} ({_places(places)})" for reason, places in parts.items())
            sentences = [f"{used}; left out {sum(map(len, parts.values())):,}: {reasons}."]
        else:
            sentences = [f"{used}." if columns else f"{used}; none left out."]
        sentences += [
            f"Column{'s' * (len(places) > 1)} {reason}: {listing(each.column for each in places)}."
            for reason, places in columns.items()
        ]
        if any(len(places) > _MOST_PLACES for places in parts.values()):
            sentences.append(f"{Option('table', 'left-out')} lists them all.")
        return " ".join(sentences)

    def in_full(self) -> str:
        return " ".join([*self.understood, str(self)])


def _by_reason(omissions: Sequence[Omission]) -> dict[str, list[Omission]]:
    found: dict[str, list[Omission]] = {}
    for omission in omissions:
        found.setdefault(omission.reason, []).append(omission)
    return found


def _places(places: Sequence[Omission]) -> str:
    shown, rest = places[:_MOST_PLACES], len(places) - _MOST_PLACES
    more = f" and {rest:,} more" if rest > 0 else ""
    if shown[0].column is None:
        return f"row{'s' * (len(places) > 1)} {', '.join(str(each.row) for each in shown)}{more}"
    return ", ".join(f"{each.column} row {each.row}" for each in shown) + more
