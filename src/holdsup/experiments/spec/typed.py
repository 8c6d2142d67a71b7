"""Groups and contrasts as people type them, on the command line or in a form. Nothing heavy is imported here."""

import re
from typing import Any

from holdsup.errors import InputError
from holdsup.mentions import Option

_WEIGHT = re.compile(r"\s*(.+?)\s*=\s*([+-]?[\d.]+)(?:/([1-9]\d*))?\s*(?:,|$)")
_MOST_COUNTS = 1000


def typed_groups(words: list[str] | None) -> list[Any] | None:
    ranges = [re.fullmatch(r"(-?\d{1,18})(?:\.\.(\d{1,18}))?", word) for word in words or ()]
    if words is None or not all(ranges):
        return words
    spans = [range(int(found[1]), int(found[2] or found[1]) + 1)[:_MOST_COUNTS] for found in ranges if found]
    return [count for span in spans for count in span]


def each_group(groups: list[Any] | None, own: dict[str, list[Any]]) -> list[dict[str, Any]]:
    count = len(next(iter(own.values())))
    names = [f"G{number}" for number in range(1, count + 1)] if groups == [count] else groups or []
    if any(len(values) != len(names) for values in own.values()) or not isinstance(names[0], str):
        options = f"{Option('sd')}, {Option('location')} and {Option('sizes')}"
        raise InputError(f"Give {options} one value for each group of {Option('groups')}, in the same order.")
    return [dict(zip(["name", *own], values, strict=True)) for values in zip(names, *own.values(), strict=True)]


def contrast_weights(text: str) -> dict[str, float]:
    terms = list(_WEIGHT.finditer(text))
    try:
        weights = {term[1]: float(term[2]) / int(term[3] or 1) for term in terms}
    except ValueError:
        weights = {}
    if "".join(term[0] for term in terms) != text or len(weights) < max(len(terms), 1):
        raise InputError(f'A contrast takes each group once, as in "A=1, B=-1/2, C=-1/2", but got {text!r}.')
    return weights
