"""Finding a table's header among titles, and reading it from one row or two."""

import re
from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import Any, NamedTuple

from holdsup.tables.cells import is_failed_value, is_missing, is_number, label
from holdsup.tables.grid import Rows

_UNIT = r"([kcdmµμunpf]?(g|l|m|s|mol|hz|pa|v|j|i?u|cal)|min|sec|h|hrs?|d|days?|weeks?|mmhg|°c|a\.?u\.?|%)\^?[23²³]?"
_UNITS = rf"{_UNIT}(\s*/\s*{_UNIT})*"
_ANNOTATION = re.compile(rf"[(\[].*[^\d.,].*[)\]]|n\s*=\s*\d+|{_UNITS}", re.I)
# (M) and (F) are sexes.
_CLOSING_UNIT = re.compile(rf"[(\[](?![MF][)\]])((?i:{_UNITS}))[)\]]$")
_MOST_FACTS = 12


class Header(NamedTuple):
    """`rows` holds the names, and the data start at `end`; both count from 0."""

    rows: Sequence[int]
    names: list[str]
    end: int


class _Line(NamedTuple):
    """The columns in which a row has numbers, and those in which it has other text."""

    index_: int
    numbers: frozenset[int]
    words: frozenset[int]
    width: int

    @classmethod
    def of(cls, index: int, row: Sequence[Any]) -> "_Line":
        filled = [at for at, cell in enumerate(row) if label(cell)]
        numbers = frozenset(at for at in filled if is_number(row[at]))
        return cls(index, numbers, frozenset(at for at in filled if not is_missing(row[at])) - numbers, len(filled))


def unit_in(name: str) -> str:
    """
    >>> unit_in("Glucose (mg/dl)"), unit_in("KO (old)")
    ('mg/dl', '')
    """
    return found[1] if (found := _CLOSING_UNIT.search(name)) else ""


def header_at(rows: Rows, chosen: Sequence[int]) -> Header:
    """The header in these one or two rows. With none, the data start at the first row that has a number."""
    if not chosen:
        return Header([], [], next((at for at, row in enumerate(rows) if any(map(is_number, row))), 0))
    names = _joined(*(rows[at] for at in chosen)) if len(chosen) == 2 else list(map(label, rows[chosen[0]]))
    end = chosen[-1] + 1
    return Header(chosen, names, end + (end < len(rows) and _annotates(rows[end], names)))


def named_header(rows: Rows, is_wanted: Callable[[Sequence[Any]], bool], order: Sequence[int]) -> Header | None:
    """The first of these rows that holds the wanted names, by itself or with the row above."""
    for at in order:
        names = [name for name in map(label, rows[at]) if name]
        if len(names) < 2:
            continue
        is_enough = is_wanted(rows[at])
        has_twins = len(set(names)) < len(names)
        if at and (has_twins or not is_enough) and not any(map(is_number, names)):
            above = set(map(label, rows[at - 1])) - {""}
            if len(above) > 1 and is_wanted(_joined(rows[at - 1], rows[at])):
                return header_at(rows, [at - 1, at])
        if is_enough:
            return header_at(rows, [at])
    return None


def plain_header(rows: Rows, first_datum: int | None = None) -> Header | None:
    """The first row of two or more names with numbers under it, or the nearest one above `first_datum`."""
    lines = [line for index, row in enumerate(rows) if (line := _Line.of(index, row)).width]
    if first_datum is not None:
        datum = _Line.of(first_datum, rows[first_datum])
        over = [line.index_ for line in lines if line.index_ < first_datum and _names(line, datum)]
        while len(over) > 1 and _annotates(rows[over[-1]], list(map(label, rows[over[-2]]))):
            over.pop()
        if over:
            return _with_row_above(rows, over[-1], datum)
    for position, line in enumerate(lines):
        rest = lines[position + 1 :]
        if rest and _annotates(rows[rest[0].index_], list(map(label, rows[line.index_]))):
            rest = rest[1:]
        # An animal may have a name and no values.
        below = next((each for each in rest if each.numbers or len(each.words) > 1), None)
        if line.width > 1 and below and below.numbers and not _is_title(line, rest[rest.index(below) :]):
            return _with_row_above(rows, line.index_, below)
    return None


def _names(line: _Line, datum: _Line) -> bool:
    return line.width > 1 and bool(line.words & datum.numbers) and len(line.words) > len(line.numbers & datum.numbers)


def _is_title(line: _Line, rest: Sequence[_Line]) -> bool:
    """Whether the real header comes further down, after this line and perhaps some facts such as "Mice, 12"."""
    below, further = rest[0], rest[1] if len(rest) > 1 else rest[0]
    if below.words & further.numbers and (below.width > line.width + 1 or line.numbers):
        return True
    # The corner above the rows' names may be blank.
    if line.numbers and below.width > line.width + 1:
        return True
    for position, each in enumerate(rest[:_MOST_FACTS]):
        if not each.numbers and len(each.words) >= line.width + (not line.numbers):
            return any(later.numbers for later in rest[position + 1 :])
        if len(each.numbers) > 1 or not each.words:
            break
    return False


def _with_row_above(rows: Rows, at: int, below: _Line) -> Header:
    """A row that repeats names, or leaves a column of numbers without one, takes the row above to tell them apart."""
    own = list(map(label, rows[at]))
    if at and not any(map(is_number, rows[at - 1])) and len(set(map(label, rows[at - 1])) - {""}) > 1:
        both = _joined(rows[at - 1], own)
        distinct = [len({names[c] for c in below.numbers if c < len(names)} - {""}) for names in (own, both)]
        if distinct[1] > distinct[0]:
            return header_at(rows, [at - 1, at])
    return header_at(rows, [at])


def _joined(upper: Sequence[Any], lower: Sequence[Any]) -> list[str]:
    """An upper name reaches to the right, as a merged cell does, until the next one or an empty column."""
    names, reaching = [], ""
    for above, own in zip_longest(map(label, upper), map(label, lower), fillvalue=""):
        reaching = above or (reaching if own else "")
        names.append(" / ".join(dict.fromkeys(filter(None, (reaching, own)))))
    return names


def _annotates(row: Sequence[Any], names: Sequence[str]) -> bool:
    """Whether the row gives only units or sizes for the names above it."""
    texts = [(text, name) for text, name in zip_longest(map(label, row), names, fillvalue="") if text]
    if not texts or not all(name for _, name in texts) or sum(map(bool, names)) < 2:
        return False
    are_values = any(is_number(text) or is_missing(text) or is_failed_value(text) for text, _ in texts)
    is_one_unit = len(texts) > 1 and len({text for text, _ in texts}) == 1 < len({name for _, name in texts})
    # M and F, or m2, are more often a sex or an animal than a unit.
    if len(texts) == 1 and (label(row[0]) or texts[0][0].casefold() == "m"):
        return False
    return not are_values and (is_one_unit or all(_ANNOTATION.fullmatch(text) for text, _ in texts))
