"""What a tool declares. Its page, its call of the library and its command line all follow from this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from holdsup.app.fields import Field, Values, filling_rows
from holdsup.app.limits import Limits
from holdsup.files import Upload
from holdsup.options import MAIN
from holdsup.options.shared import CommandOptions
from holdsup.report import Result

Keys: TypeAlias = dict[str, Any]


class Fieldset(NamedTuple):
    title: str
    fields: Sequence[Field]
    folded: bool
    when: tuple[str, str] | None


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

    `label` stands in the menu, and `subject` above the main fields. `limit` holds the keywords to the server's limits,
    and `call` stands in for the function where the command does more than call it.
    """

    name: str
    options: type[CommandOptions]
    label: str
    subject: str
    fields: Sequence[Field]
    roles: Roles | None = None
    settings: SettingsFile | None = None
    remark: str = ""
    button: str = ""
    limit: Callable[[Keys, Limits], None] | None = None
    call: Callable[..., Result] | None = None

    @cached_property
    def sections(self) -> list[Fieldset]:
        found = []
        for section in sorted(dict.fromkeys(each.section for each in self.fields), key=lambda section: section.rank):
            fields = filling_rows([each for each in self.fields if each.section == section])
            when = fields[0].when if all(each.when == fields[0].when for each in fields) else None
            found.append(Fieldset(self.subject if section == MAIN else section.title, fields, section.rank >= 0, when))
        return found

    def applying(self, values: Values) -> list[Field]:
        return [each for each in self.fields if holds(each.when, values) and each.only in ("", self.name)]

    @cached_property
    def start(self) -> Values:
        """The worked example with which the page opens."""
        values = {each.name: each.start or each.blank for each in self.fields}
        for each in self.fields:
            if each.kind.widget == "study":
                values[each.name], values[f"{each.name}:se"] = each.start.split()
            if each.examples:
                example, preset = next(iter(each.examples.items()))
                values |= {f"{each.name}:example": example, **preset}
        return values


def holds(condition: tuple[str, str] | None, values: Values) -> bool:
    return condition is None or values.get(condition[0]) == condition[1]
