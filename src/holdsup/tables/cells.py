"""What one cell means: a label, a number under either decimal mark, a blank or an exclusion."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import lru_cache
from numbers import Real
from statistics import median
from typing import Any

from holdsup.mentions import Option

_MISSING = frozenset({"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "<na>", "-", "–", "—", "."})
_PLAIN = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?")
_TWO_READINGS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}(?P<group>[.,' ’])\d{3}((?P=group)\d{3})*((?!(?P=group))[.,]\d*)?")
_ACCOUNTING = re.compile(r"\(\d[\d.,]*\)|\d[\d.,]*-")
_FAILED = re.compile(r"[<>≤≥]=?\s*([\d.,]+.*|\w+)|#[A-Z/0]+[!?]")
_MARK_NAMES = {".": "point", ",": "comma"}


class Unreadable(ValueError):
    """A cell that is not a number; the text completes "the cell holds X, which ..."."""

    def __init__(self, problem: str, option: str | None = None) -> None:
        super().__init__(problem)
        self.option = option


def as_typed(values: Sequence[Any]) -> Sequence[Any]:
    """Truth values and a workbook's errors as their text, since Python takes True for 1."""
    odd = {kind for kind in set(map(type, values)) if kind.__name__ in ("bool", "CellError")}
    return [str(getattr(cell, "value", cell)) if type(cell) in odd else cell for cell in values] if odd else values


def label(cell: Any) -> str:
    if isinstance(cell, str):
        return unicodedata.normalize("NFC", cell).strip()
    if cell is None or cell != cell:
        return ""
    # Workbooks store a typed 10 as 10.0.
    return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell)


@lru_cache(maxsize=1024, typed=True)
def fold(name: Any) -> str:
    """A header without the differences that do not matter: case, and spaces or hyphens for underscores."""
    return re.sub(r"[\s_-]+", "_", label(name).casefold())


@lru_cache(maxsize=1024)
def bare(name: str) -> str:
    """Only the letters and digits of a name, so that S.E.M. is sem."""
    return "".join(filter(str.isalnum, _tidy(name).casefold()))


def likeness(name: str) -> str:
    """What two spellings of one label have in common."""
    return "".join(_tidy(name).casefold().split()).rstrip(".")


def look_alikes(names: Iterable[str]) -> list[str]:
    """A note on each label that may be a slip for another. They are never merged: Aa and aa are two genotypes."""
    seen: dict[str, str] = {}
    firsts = ((seen.setdefault(likeness(name), name), name) for name in dict.fromkeys(names))
    return [f"{first!r} and {name!r} look alike, but count as different." for first, name in firsts if first != name]


def _tidy(cell: Any) -> str:
    return unicodedata.normalize("NFKC", cell).replace("−", "-").strip() if isinstance(cell, str) else label(cell)


def is_number(cell: Any) -> bool:
    text = _tidy(cell).strip("* ")
    return bool(_PLAIN.fullmatch(text) or _GROUPED.fullmatch(text) or _ACCOUNTING.fullmatch(text))


def is_starred(cell: Any) -> bool:
    """Whether this is a value that Prism marks as excluded."""
    return isinstance(cell, str) and "*" in cell and (is_number(cell) or cell == "*")


def is_failed_value(cell: Any) -> bool:
    """Whether this stands where a measurement should, as <0.5, >LOD and #DIV/0! do."""
    return bool(_FAILED.fullmatch(_tidy(cell)))


def is_missing(cell: Any) -> bool:
    return _tidy(cell).casefold() in _MISSING


def decimal_mark(cells: Iterable[Any], separator: str | None, *, commas_nearby: bool = False) -> str | None:
    """The mark that these cells show to be decimal, so that 1,234 or 1.234 can be read; None if they do not."""
    shown, open_marks, grouping, whole = set(), set(), set(), False
    for text in {_tidy(cell).strip("* ") for cell in cells if isinstance(cell, str)}:
        if _TWO_READINGS.fullmatch(text):
            open_marks.add(text[-4])
        elif _PLAIN.fullmatch(text):
            shown |= set(text) & {".", ","}
            whole |= text.isdigit() and len(text) == 3
        elif grouped := _GROUPED.fullmatch(text):
            grouping.add(grouped["group"])
            shown |= set(text) & {".", ","} - {grouped["group"]}
    if commas_nearby and not shown:
        shown.add(",")
    marks = shown | (open_marks - grouping)
    if marks == {","}:
        # Semicolons go with decimal commas, unless 987 stands beside 1,234.
        return "," if shown or (separator == ";" and not whole) else None
    if marks <= {"."}:
        return "," if grouping == {"."} and not marks else "."
    return None


def may_be_thousands(cells: Iterable[Any], mark: str, beside: Iterable[Any] = ()) -> bool:
    """Whether 1.020 stands among whole numbers such as 870, and nothing shows the mark to be decimal."""
    doubtful, whole = [], []
    for position, part in enumerate((cells, beside)):
        for cell in part:
            text = _tidy(cell).strip("*+- ")
            if isinstance(cell, str) and _TWO_READINGS.fullmatch(text) and text[-4] == mark:
                doubtful += [float(text.replace(mark, "."))] * (position == 0)
            elif text.isdecimal():
                whole += [float(text)] * (float(text) > 0)
            elif isinstance(cell, str) and mark in text and is_number(text):
                return False
        if not doubtful:
            return False
    return bool(whole) and median(whole) > math.sqrt(1000) * median(doubtful)


def resolution(value: float) -> float:
    """The unit of a number's last digit, as far as a float remembers it.

    >>> resolution(21.44), resolution(870.0)
    (0.01, 1.0)
    """
    exponent = Decimal(f"{value:.10g}").as_tuple().exponent
    return 10.0 ** min(int(exponent), 0)


def number(cell: Any, decimal: str | None) -> float:
    """The cell's value, NaN if it is blank or starred. `decimal` settles only cells that have two readings."""
    value = float(cell) if isinstance(cell, Real) and not isinstance(cell, bool) else _parse(_tidy(cell), decimal)
    if math.isinf(value):
        raise Unreadable("is infinite. Correct it, or leave the cell empty")
    return value


def _parse(text: str, decimal: str | None) -> float:
    if _TWO_READINGS.fullmatch(text):
        mark = text[-4]
        if decimal is None:
            raise Unreadable(
                f"is ambiguous: the {_MARK_NAMES[mark]} may mark decimals or thousands. "
                f"Say which mark is decimal with {Option('decimal', 'point')} or {Option('decimal', 'comma')}",
                "decimal",
            )
        return float(text.replace(mark, "." if mark == decimal else ""))
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    if grouped := _GROUPED.fullmatch(text):
        return float(text.replace(grouped["group"], "").replace(",", "."))
    if text.casefold() in _MISSING or is_starred(text):
        return math.nan
    if _ACCOUNTING.fullmatch(text):
        raise Unreadable("may be a negative number. Write those with a minus in front")
    raise Unreadable("is not a number. Correct it, or leave the cell empty")
