"""Which rows of a table were used, and why the others were not."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

_MOST_PLACES = 8


@dataclass(frozen=True)
class Usage:
    """`left_out` maps each reason to the places that it applies to, such as row numbers of the file."""

    source: str
    used: int
    left_out: Mapping[str, Sequence[object]] = field(default_factory=dict)
    unit: str = "row"

    @classmethod
    def of(cls, source: str, used: int, omissions: Iterable[tuple[object, str]], unit: str = "row") -> "Usage":
        """From (place, reason) pairs."""
        left_out: dict[str, list[object]] = {}
        for place, reason in omissions:
            left_out.setdefault(reason, []).append(place)
        return cls(source, used, left_out, unit)

    def __str__(self) -> str:
        used = f"Used {self.used:,} {self.unit}{'s' * (self.used != 1)} of {self.source}"
        if not self.left_out:
            return f"{used}; none left out."
        reasons = "; ".join(f"{reason} ({self._places(places)})" for reason, places in self.left_out.items())
        return f"{used}; left out {sum(map(len, self.left_out.values())):,}: {reasons}."

    def _places(self, places: Sequence[object]) -> str:
        rest = len(places) - _MOST_PLACES
        shown = ", ".join(map(str, places[:_MOST_PLACES])) + (f" and {rest:,} more" if rest > 0 else "")
        return f"row{'s' * (len(places) > 1)} {shown}" if self.unit == "row" else shown
