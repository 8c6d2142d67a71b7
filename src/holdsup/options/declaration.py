"""What is declared about one option."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, Flag, auto
from inspect import Parameter
from typing import Any, NamedTuple

REQUIRED: Any = Parameter.empty


class Interface(Flag):
    PYTHON = auto()
    SHELL = auto()
    APP = auto()
    ALL = PYTHON | SHELL | APP


class Takes(Enum):
    """The kinds of value. `cli/parsing.py` and `app/kinds.py` say how each is typed."""

    TEXT = auto()
    NUMBER = auto()
    INTEGER = auto()
    SWITCH = auto()
    NUMBERS = auto()
    INTEGERS = auto()
    WORDS = auto()  # several, with commas between
    NAMES = auto()  # the same in the app; the command line repeats the option
    LINES = auto()  # several that may hold commas
    PAIRS = auto()
    ASSIGNMENTS = auto()  # NAME=VALUE, each name once
    CONDITIONS = auto()  # NAME=VALUE, into a list for each name
    STUDY = auto()  # an estimate with its standard error or interval
    TERMS = auto()
    COLUMN = auto()
    GROUP = auto()
    SHEET = auto()
    TABLE = auto()  # a file that is read, and so is never written
    SETTINGS = auto()  # likewise
    FOLDER = auto()
    NEW_FILE = auto()  # is checked before the work starts


class Section(NamedTuple):
    """Sections appear by rank, and then in the order of their first options. The app folds all from rank 0 on."""

    title: str
    rank: int = 0


MAIN = Section("Options", -1)


@dataclass(frozen=True)
class Declaration:
    """One option.

    Attributes
    ----------
    label, help
        The app's label and the line under it, which must not open with a name.
        `more` follows the help wherever there is room.
    unset
        What holds if the option is left out, as a value or a phrase, where the default itself does not show that.
    choices
        The words that it takes, with their labels. The word "" labels leaving it out.
    takes
        By default it follows from the annotation.
    metavar, flag, synonym
        How the command line shows its value, its name there if that differs, and a second name for everywhere.
    table
        For a table of a settings file, the declarations of its own keys.
    is_key
        Whether it overrides the key of that name in a settings file.
    """

    label: str
    help: str
    more: str = ""
    default: Any = REQUIRED
    unset: Any = None
    section: Section = MAIN
    choices: Mapping[str, str] = field(default_factory=dict)
    takes: Takes | None = None
    metavar: str | None = None
    flag: str = ""
    synonym: str = ""
    kw_only: bool = True
    only: Interface = Interface.ALL
    table: Mapping[str, "Declaration"] = field(default_factory=dict)
    is_key: bool = False
    annotation: Any = Any

    @property
    def is_required(self) -> bool:
        return self.default is REQUIRED

    @property
    def is_argument(self) -> bool:
        """Whether the command line takes it by position, which several numbers cannot be."""
        return not self.kw_only and self.takes is not Takes.STUDY

    @property
    def words(self) -> list[str]:
        return [word for word in self.choices if word]

    @property
    def default_text(self) -> str:
        """What holds if the option is left out; nothing if that goes without saying."""
        value = self.default if self.unset is None else self.unset
        if isinstance(value, bool):
            return "on" if value else ""
        if isinstance(value, int):
            return f"{value:,}" if value > 9999 else str(value)
        if isinstance(value, float):
            return f"{value:.4g}"
        return value if isinstance(value, str) else ""

    def meaning(self, quote: str = "") -> str:
        """The whole help, with each choice between two `quote`s."""
        choices = ", ".join(f"{quote}{word}{quote}{_gloss(word, self.choices[word])}" for word in self.words)
        # The help reads on from the label, where the app shows one.
        has_label = self.label and Interface.APP in self.only and not (self.is_argument and self.section == MAIN)
        help = f"{self.label}: {self.help[0].lower()}{self.help[1:]}" if has_label else self.help
        return " ".join(filter(None, [help, self.more, choices and f"Choices: {choices}."]))

    def described(self, quote: str = "") -> str:
        """The meaning and the default."""
        default = f"{quote}{self.default_text}{quote}" if self.default_text in self.words else self.default_text
        return f"{self.meaning(quote)} Default: {default}." if default else self.meaning(quote)


def option(label: str, help: str, more: str = "", *, default: Any = REQUIRED, kw_only: bool = True, **rest: Any) -> Any:
    """Declare a field of an `Options` class. Type checkers read `default` and `kw_only`, as in a dataclass."""
    return Declaration(label, help, more, default, kw_only=kw_only, **rest)


def varied(shared: Declaration, **changes: Any) -> Any:
    """A shared option, as one command has it."""
    return replace(shared, **changes)


def _gloss(word: str, label: str) -> str:
    """A choice's label, unless it only spells out the word."""
    opening = r"\W".join(map(re.escape, word.split("-")))
    return "" if re.fullmatch(rf"{opening}(s| \w+)?", label, re.IGNORECASE) else f" ({label})"
