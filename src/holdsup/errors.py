"""What goes wrong, in words that users can act on."""

from collections.abc import Collection, Iterable
from difflib import get_close_matches

from holdsup.mentions import named

_MOST_LISTED = 12


class InputError(ValueError):
    """Input that cannot be used. The text says where, what was found and what to do.

    `option` names the keyword at fault, where there is one, so that a form can show the text beside it.
    """

    def __init__(self, message: str, option: str | None = None) -> None:
        super().__init__(message)
        self.option = option


class UnknownOption(InputError, TypeError):
    """A keyword that a command does not have. Python itself would raise a TypeError."""


class Cancelled(Exception):
    """The user stopped a run."""


def listing(names: Iterable[object]) -> str:
    """Quote names for a message, leaving out the end of a long list."""
    names = list(names)
    rest = len(names) - _MOST_LISTED
    quoted = (repr(str(name)[:60]) for name in names[:_MOST_LISTED])
    return ", ".join(quoted) + (f" and {rest:,} more" if rest > 0 else "")


def suggestion(found: str, known: Collection[str]) -> str:
    """A sentence that offers the nearest known name, or else all of them."""
    by_folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(found.casefold(), by_folded, n=1)
    return f"Did you mean {by_folded[nearest[0]]!r}?" if nearest else f"Choose from {listing(known)}."


def choice(option: str, value: object, allowed: Collection[str]) -> str:
    """The allowed word that `value` spells, in any letter case and with - or _."""
    spelled = str(value).strip().casefold().replace("_", "-")
    for word in allowed:
        if word.casefold().replace("_", "-") == spelled:
            return word
    raise InputError(f"{named(option)} cannot be {value!r}. {suggestion(str(value), allowed)}", option)


def between(option: str, value: float, low: float, high: float, *, ends: bool = False) -> float:
    """`value`, if it lies between the bounds; `ends` allows the bounds themselves."""
    if not (low <= value <= high if ends else low < value < high):
        span = f"from {low:,.10g} to {high:,.10g}" if ends else f"above {low:,.10g} and below {high:,.10g}"
        span = span.removesuffix(" and below inf")
        raise InputError(f"{named(option)} must be {span}, but it is {value!r}.", option)
    return value
