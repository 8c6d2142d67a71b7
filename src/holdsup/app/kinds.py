"""The kinds of field: how each is shown, how its text becomes a value, and how a value becomes its text again."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from holdsup.errors import InputError, choice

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


def one_of(options: Mapping[str, str] | Iterable[str], widget: str = "select") -> Kind:
    """A choice among words, with their labels. The word "" stands for leaving it to the library."""
    labels = options if isinstance(options, Mapping) else {word: word.replace("-", " ") for word in options}
    words = [word for word in labels if word]
    shown = {word: label[0].upper() + label[1:] for word, label in labels.items()}
    return Kind(widget, lambda text: choice("The choice", text, words), options=shown)


TEXT = Kind("text")
NUMBER = Kind("text", read_number, write_number)
INTEGER = Kind("text", _read_integer)
NUMBERS = _several(read_number, write_number, _BETWEEN_NUMBERS)
INTEGERS = _several(_read_integer, str, r"[,;\s]+")
NAMES = _several(str, str, r"[,\t\n]")
TICK = Kind("checkbox", lambda text: text == "yes", lambda value: "yes" if value else "no")
STUDY = Kind("study")
TERMS = Kind("terms", offers="terms")
COLUMN = Kind("select", options={"": "None"}, offers="columns")
GROUP = Kind("select", options={"": "Not chosen"}, offers="groups")
SHEET = Kind("select", options={"": "Automatic"}, offers="sheets")
