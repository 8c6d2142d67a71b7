"""What a tool declares. Its page, its call of the library and its command line all follow from this."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from pydantic import BaseModel

import holdsup
from holdsup.app.kinds import Kind
from holdsup.app.limits import Limits
from holdsup.files import Upload
from holdsup.report import Result

# What the controls of a form hold, by name.
Values: TypeAlias = Mapping[str, str]
Keys: TypeAlias = dict[str, Any]


@dataclass(frozen=True)
class Field:
    """One input. `key` is the library's keyword or, with dots for its tables, a key of the settings file.

    `role` is "option" for a keyword, "argument" for one that the command takes by position, "key" for a key of the
    settings file, and "switch" for a control that only decides which others apply. A field applies `when` that
    control has that value, and to the tool named by `only`. `examples` gives the values that go with each example.
    """

    key: str
    label: str
    help: str
    kind: Kind
    start: str = ""
    hint: str = ""
    role: str = "option"
    when: tuple[str, str] | None = None
    only: str = ""
    wide: bool = False
    needed: bool = False
    examples: Mapping[str, Values] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return f"{self.only}-{self.key}" if self.only else self.key

    @property
    def flag(self) -> str:
        return f"--{self.key.replace('_', '-')}"


@dataclass(frozen=True)
class Section:
    title: str
    fields: Sequence[Field]
    folded: bool = True
    when: tuple[str, str] | None = None


@dataclass(frozen=True)
class Roles:
    """The sets of columns that will do, the other names that they go by, and further columns that may be assigned."""

    layouts: Sequence[Sequence[str]]
    aliases: Mapping[str, Sequence[str]] = field(default_factory=dict)
    optional: Sequence[str] = ()

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*(role for layout in self.layouts for role in layout), *self.optional]))


@dataclass(frozen=True)
class SettingsFile:
    """The TOML file that a form stands for. `pack` turns the form's keys into the file's, and `unpack` back."""

    noun: str
    keyword: str
    model: type[BaseModel]
    check: Callable[[Upload], object]
    examples: Sequence[str]
    pack: Callable[[Keys], Keys] = dict
    unpack: Callable[[Keys], Keys] = dict
    when: tuple[str, str] | None = None

    @property
    def name(self) -> str:
        return f"{self.noun}.toml"


@dataclass(frozen=True, eq=False)
class Tool:
    """A public function with its form. With a `button` it runs when asked, and otherwise as the inputs change.

    `limit` holds the keywords to the server's limits, and `call` stands in for the function where the command does
    more than call it.
    """

    name: str
    label: str
    question: str
    about: str
    sections: Sequence[Section]
    roles: Roles | None = None
    settings: SettingsFile | None = None
    button: str = ""
    limit: Callable[[Keys, Limits], None] | None = None
    call: Callable[..., Result] | None = None

    @property
    def function(self) -> Callable[..., Result]:
        function: Callable[..., Result] = getattr(holdsup, self.name)
        return function

    @cached_property
    def fields(self) -> list[Field]:
        return [each for section in self.sections for each in section.fields]

    def applying(self, values: Values) -> list[Field]:
        return [
            each
            for section in self.sections
            for each in section.fields
            if holds(section.when, values) and holds(each.when, values) and each.only in ("", self.name)
        ]

    def default(self, each: Field) -> Any:
        """The library's own default, or None where it has none or decides later."""
        if each.role != "key" or self.settings is None:
            parameter = self._parameters.get(each.key)
            return None if parameter is None or parameter.default is parameter.empty else parameter.default
        model: Any = self.settings.model
        for key in each.key.split("."):
            if (found := model.model_fields.get(key)) is None:
                return None
            model = next(iter(getattr(found.annotation, "__args__", ())), found.annotation)
        value = None if found.is_required() else found.default
        return next(iter(value), None) if isinstance(value, list | tuple | dict) else value

    def blank(self, each: Field) -> str:
        """What a control holds when the visitor has not touched it."""
        default = self.default(each)
        return each.kind.write(default) if each.kind.widget in ("select", "checkbox") and default is not None else ""

    def hint(self, each: Field) -> str:
        """What an empty box shows in grey."""
        default = self.default(each)
        return each.hint or (
            "" if default is None else f"{default:,}" if isinstance(default, int) else f"{default:.4g}"
        )

    @cached_property
    def start(self) -> Values:
        """The worked example with which the page opens."""
        values = {each.name: each.start or self.blank(each) for each in self.fields}
        for each in self.fields:
            if each.kind.widget == "study":
                values[each.name], values[f"{each.name}:se"] = each.start.split()
            if each.examples:
                example, preset = next(iter(each.examples.items()))
                values |= {f"{each.name}:example": example, **preset}
        return values

    @cached_property
    def _parameters(self) -> Mapping[str, inspect.Parameter]:
        return inspect.signature(self.function).parameters


def holds(condition: tuple[str, str] | None, values: Values) -> bool:
    return condition is None or values.get(condition[0]) == condition[1]
