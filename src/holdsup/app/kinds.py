"""The kinds of field: how each is shown, how its text becomes a value, and how a value becomes its text again."""

import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from holdsup.errors import InputError, choice
from holdsup.options import Takes

# A comma between digits may be a decimal mark, so only one before a space parts two numbers.
_BETWEEN_NUMBERS = re.compile(r",\s+|,$|[;\s]+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}([, ]\d{3})+")


@dataclass(frozen=True)
class Kind:
    """`offers` names the list that the visitor's table supplies: its columns, terms, groups or sheets."""

    widget: str
    read: Callable[[str], Any] = str
    write: Callable[[Any], str] = str
    options: Mapping[str, str] = field(default_factory=dict)
    offers: str = ""


def read_number(text: str) -> float:
    try:
        value = float(text.replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{text[:40]!r} is not a number. Write it with a decimal point, as in 1.5.")
    return value


def write_number(value: Any) -> str:
    return str(value).removesuffix(".0")


def _read_integer(text: str) -> int:
    digits = re.sub("[, ]", "", text) if _THOUSANDS.fullmatch(text) else text
    if not re.fullmatch(r"0|-?[1-9]\d{0,18}", digits):
        raise InputError(f"{text[:40]!r} is not a whole number. Write it in digits, as in 12.")
    return int(digits)


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def parts(text: str, separator: str | re.Pattern[str] = r"[,\t\n]") -> list[str]:
    return [part.strip() for part in re.split(separator, text) if part.strip()]


def _several(read: Callable[[str], Any], write: Callable[[Any], str], separator: str | re.Pattern[str]) -> Kind:
    return Kind(
        "text",
        lambda text: list(map(read, parts(text, separator))),
        lambda value: ", ".join(map(write, listed(value))),
    )


def read_pair(line: str) -> tuple[str, str]:
    """ "B vs A" is B minus A, which the library writes as (A, B)."""
    names = re.split(r"\s+vs\.?\s+", line)
    if len(names) != 2:
        raise InputError(f"{line[:60]!r} is not a pair. Write two groups as in: drug vs vehicle")
    return names[1], names[0]


def _read_conditions(text: str) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for line in parts(text, "\n"):
        name, sign, value = line.partition("=")
        if not sign:
            raise InputError(f"Write each line with = between its two parts, but one is {line[:60]!r}.")
        values.setdefault(name.strip(), []).append(value.strip())
    return values


def one_of(labels: Mapping[str, str], widget: str = "select") -> Kind:
    """A choice among words, with their labels. The word "" stands for leaving it to the library."""
    words = [word for word in labels if word]
    shown = {word: label[0].upper() + label[1:] for word, label in labels.items()}
    return Kind(widget, lambda text: choice("The choice", text, words), options=shown)


def sources(*, has_examples: bool, also: str) -> Kind:
    """A table from an example, a file or pasted cells. A choice of none comes first, unless there are examples."""
    own, none = {"upload": "Upload", "paste": "Paste"}, {"none": also} if also else {}
    return Kind("table", options={"example": "Example"} | own | none if has_examples else none | own)


NUMBERS = _several(read_number, write_number, _BETWEEN_NUMBERS)
NAMES = _several(str, str, r"[,\t\n]")
KINDS: Mapping[Takes | None, Kind] = {
    Takes.TEXT: Kind("text"),
    Takes.NUMBER: Kind("text", read_number, write_number),
    Takes.INTEGER: Kind("text", _read_integer),
    Takes.SWITCH: Kind("checkbox", lambda text: text == "yes", lambda value: "yes" if value else "no"),
    Takes.NUMBERS: NUMBERS,
    Takes.INTEGERS: _several(_read_integer, str, r"[,;\s]+"),
    Takes.WORDS: NAMES,
    Takes.NAMES: NAMES,
    Takes.LINES: Kind("lines", lambda text: parts(text, "\n"), lambda value: "\n".join(listed(value))),
    Takes.PAIRS: Kind("lines", lambda text: list(map(read_pair, parts(text, "\n")))),
    Takes.ASSIGNMENTS: Kind("lines", lambda text: {name: each[-1] for name, each in _read_conditions(text).items()}),
    Takes.CONDITIONS: Kind("lines", _read_conditions),
    Takes.STUDY: Kind("study"),
    Takes.TERMS: Kind("terms", offers="terms"),
    Takes.COLUMN: Kind("select", options={"": "None"}, offers="columns"),
    Takes.GROUP: Kind("select", options={"": "Not chosen"}, offers="groups"),
    Takes.SHEET: Kind("select", options={"": "Automatic"}, offers="sheets"),
    Takes.TABLE: sources(has_examples=False, also="None"),
}
