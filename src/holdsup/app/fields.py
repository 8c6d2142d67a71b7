"""The inputs of a form, and how declared options become them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, TypeAlias

from holdsup.app.kinds import KINDS, Kind, one_of, sources
from holdsup.options import MAIN, Declaration, Interface, Options, Section, Takes

# What the controls of a form hold, by name.
Values: TypeAlias = Mapping[str, str]
# More letters than this do not fit half of the form's width.
_NARROW_LABEL, _NARROW_HELP = 20, 75


@dataclass(frozen=True)
class Field:
    """One input. `key` is the library's keyword or, with dots for its tables, a key of the settings file.

    `role` is "option" for a keyword, "argument" for one that the command takes by position, "key" for a key of the
    settings file, and "switch" for a control that only decides which others apply. A field applies `when` that
    control has that value, and to the tool named by `only`. It opens with `start`, and shows `hint` in grey while it
    is empty. `examples` gives the values that go with each example.
    """

    key: str
    label: str
    help: str
    kind: Kind
    section: Section = MAIN
    default: Any = None
    start: str = ""
    hint: str = ""
    role: str = "option"
    when: tuple[str, str] | None = None
    only: str = ""
    wide: bool = False
    needed: bool = False
    examples: Mapping[str, Values] = field(default_factory=dict)

    @classmethod
    def of(cls, key: str, each: Declaration) -> "Field":
        default = None if each.is_required or each.default in ([], {}) else each.default
        kind, help = KINDS[each.takes], each.help
        hint = (each if default is None else replace(each, unset=None)).default_text
        if each.choices:
            unchosen = {"": "choose…" if each.is_required else "automatic"} if default is None else {}
            kind = one_of({**unchosen, **each.choices})
        elif each.takes is Takes.COLUMN and each.unset:
            kind = replace(kind, options={"": "Automatic"})
        if default is None and isinstance(each.unset, str):
            hint, help = "", f"{help} {kind.options.get('', 'Blank')}: {each.choices.get(each.unset, each.unset)}."
        if each.takes in (Takes.LINES, Takes.CONDITIONS):
            help += " One a line."
        return cls(
            key,
            each.label,
            help,
            kind,
            each.section,
            default,
            start="none" if each.takes is Takes.TABLE else "",
            hint=(each.metavar or "") if kind.widget == "lines" else hint,
            role="argument" if each.is_argument else "option",
            wide=len(help) > _NARROW_HELP or max(map(len, [each.label, *kind.options.values()])) > _NARROW_LABEL,
            needed=each.is_required and bool(each.choices),
        )

    @property
    def name(self) -> str:
        return f"{self.only}-{self.key}" if self.only else self.key

    @property
    def blank(self) -> str:
        """What the control holds when the visitor has not touched it."""
        is_preset = self.kind.widget in ("select", "checkbox") and self.default is not None
        return self.kind.write(self.default) if is_preset else ""

    @property
    def is_narrow(self) -> bool:
        return not self.wide and self.kind.widget in ("text", "select")


def fields_of(options: type[Options], /, **changes: Mapping[str, Any]) -> list[Field]:
    """A field for each option, with the `changes` that are particular to its page. The form is its settings file."""
    offered = options.offered(Interface.APP).items()
    fields = {key: Field.of(key, each) for key, each in offered if each.takes is not Takes.SETTINGS}
    return list((fields | {key: replace(fields[key], **changed) for key, changed in changes.items()}).values())


def table(examples: Mapping[str, Values], also: str = "", **changes: Any) -> dict[str, Any]:
    """The changes that give a table's field its examples. `also` labels a further choice, with which there is none."""
    kind = sources(has_examples=bool(examples), also=also)
    return {"kind": kind, "examples": examples, "start": next(iter(kind.options)), **changes}


def filling_rows(fields: Sequence[Field]) -> list[Field]:
    """Narrow fields stand in pairs. One that would stand alone takes the whole row."""
    filled, alone = [], None
    for each in fields:
        if alone and each.is_narrow:
            filled += [alone, each]
        elif alone:
            filled += [replace(alone, wide=True), each]
        elif not each.is_narrow:
            filled.append(each)
        alone = each if each.is_narrow and not alone else None
    return filled + ([replace(alone, wide=True)] if alone else [])
