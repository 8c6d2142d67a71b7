"""Options and commands as messages name them. Each interface words them its own way.

A mention goes into a text like any value, as in f"Choose one with {Option('sheet')}." It is worded when the text is
made, by the `Voice` of the interface that is at work, so users' own text is never searched or rewritten.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    """`name` is the Python keyword. `value` is what the user should give it, where the message says so."""

    name: str
    value: object = None

    def __str__(self) -> str:
        return _voice.get().option(self)


@dataclass(frozen=True)
class Command:
    name: str

    def __str__(self) -> str:
        return _voice.get().command(self)


class Voice:
    """Python's wording, which the other interfaces override."""

    def option(self, option: Option) -> str:
        return f"`{option.name}`" if option.value is None else f"{option.name}={option.value!r}"

    def command(self, command: Command) -> str:
        return f"holdsup.{command.name}()"

    def rewords(self, name: str) -> bool:
        """Whether this is an option that the interface offers under a name of its own."""
        return False


def named(name: str) -> str:
    """For the checks that serve options and other values alike: an option as it is worded, or else the name."""
    return str(Option(name)) if _voice.get().rewords(name) else name


_voice: ContextVar[Voice] = ContextVar("voice", default=Voice())  # noqa: B039 (a voice has no state)


@contextmanager
def speaking(voice: Voice) -> Iterator[None]:
    token = _voice.set(voice)
    try:
        yield
    finally:
        _voice.reset(token)
