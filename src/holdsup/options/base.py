"""A set of declared options, and their values in one call."""

from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from inspect import Parameter, Signature, get_annotations
from typing import Any, ClassVar, Self, dataclass_transform, get_args, get_origin

from holdsup.errors import InputError, UnknownOption, suggestion
from holdsup.options.declaration import Declaration, Interface, Takes, option

_ONE: dict[Any, Takes] = {bool: Takes.SWITCH, int: Takes.INTEGER, float: Takes.NUMBER, str: Takes.TEXT}
_SEVERAL = {Takes.INTEGER: Takes.INTEGERS, Takes.NUMBER: Takes.NUMBERS, Takes.TEXT: Takes.NAMES}
# What a keyword may be before the settings file's checks have made it a list or a table.
_UNCHECKED: dict[Takes | None, Any] = {
    **{takes: kind | None for kind, takes in _ONE.items()},
    Takes.INTEGERS: int | Sequence[int] | None,
    Takes.NUMBERS: float | Sequence[float] | None,
    Takes.NAMES: str | Sequence[str] | None,
}


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(option,))
class Options:
    """Subclasses declare fields by `option`, and inherit those of their bases, as dataclasses do.

    Making real dataclasses of them all would use up much of the time that the command's help may take.
    With `overriding=`, each key of that settings file is an option too, which is None unless it is given.
    """

    declared: ClassVar[dict[str, Declaration]] = {}
    _positional: ClassVar[list[str]]
    _required: ClassVar[set[str]]

    def __init_subclass__(cls, overriding: type["Options"] | None = None) -> None:
        declared = {name: _as_override(each) for name, each in overriding.declared.items()} if overriding else {}
        for base in cls.__bases__:
            declared |= getattr(base, "declared", {})
        for name, annotation in get_annotations(cls).items():
            if isinstance(each := vars(cls).get(name), Declaration):
                declared.pop(name, None)
                declared[name] = replace(each, annotation=annotation, takes=each.takes or _takes(annotation))
        cls.declared = dict(sorted(in_order(declared).items(), key=lambda item: item[1].kw_only))
        cls._positional = [name for name, each in cls.declared.items() if not each.kw_only]
        cls._required = {name for name, each in declared.items() if each.is_required}
        for name, each in declared.items():
            setattr(cls, name, each.default)

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        for name in keywords.keys() - self.declared.keys():
            keywords[self._meant_by(name, keywords)] = keywords.pop(name)
        given = dict(zip(self._positional, arguments, strict=False), **keywords)
        if len(given) < len(arguments) + len(keywords) or not given.keys() >= self._required:
            self.signature().bind(*arguments, **keywords)  # raises Python's usual error, but is too slow for every call
        vars(self).update(given)

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and isinstance(other, Options) and self.keywords() == other.keywords()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{name}={value!r}' for name, value in self.changes().items())})"

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{name} cannot be changed. Use replaced().")

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: Any) -> Any:
        from holdsup.options.checking import checked_type

        return handler.generate_schema(checked_type(source))

    def keywords(self, group: type["Options"] | None = None) -> dict[str, Any]:
        """The values that are not None, to pass on: all of them, or those of one base class."""
        return {name: value for name in (group or self).declared if (value := getattr(self, name)) is not None}

    def changes(self, group: type["Options"] | None = None) -> dict[str, Any]:
        """Of those, the ones that differ from their defaults."""
        defaults = {name: each.default for name, each in self.declared.items()}
        values = self.keywords(group).items()
        return {name: value for name, value in values if defaults[name] is None or value != defaults[name]}

    def replaced(self, **values: Any) -> Self:
        """A copy with other values, which are not checked."""
        other = copy(self)
        vars(other).update(values)
        return other

    @classmethod
    def signature(cls) -> Signature:
        kinds = {True: Parameter.KEYWORD_ONLY, False: Parameter.POSITIONAL_OR_KEYWORD}
        return Signature(
            [
                Parameter(name, kinds[each.kw_only], default=each.default, annotation=each.annotation)
                for name, each in cls.declared.items()
            ]
        )

    @classmethod
    def offered(cls, interface: Interface) -> dict[str, Declaration]:
        """What this interface offers, in the order of the sections. A table's keys come singly, as `table.key`."""
        found = {name: each for name, each in _singly(cls.declared) if interface in each.only}
        return in_order(found)

    @classmethod
    def _meant_by(cls, name: str, keywords: Mapping[str, Any]) -> str:
        for meant, each in cls.declared.items():
            if name == each.synonym and keywords.get(meant) is not None:
                raise InputError(f"{name} is another name for {meant}. Give only one.", meant)
            if name == each.synonym:
                return meant
        raise UnknownOption(f"Unknown option {name!r}. {suggestion(name, cls.declared)}", name)


def in_order(declared: Mapping[str, Declaration]) -> dict[str, Declaration]:
    sections = list(dict.fromkeys(each.section for each in declared.values()))

    def place(name: str) -> tuple[int, int, bool, bool]:
        each = declared[name]
        return each.section.rank, sections.index(each.section), each.kw_only, each.is_key or not each.is_required

    return {name: declared[name] for name in sorted(declared, key=place)}


def _singly(declared: Mapping[str, Declaration]) -> Iterator[tuple[str, Declaration]]:
    for name, each in declared.items():
        if each.table:
            for key, inner in each.table.items():
                yield f"{name}.{key}", replace(inner, section=each.section, is_key=each.is_key)
        else:
            yield name, each


def _as_override(key: Declaration) -> Declaration:
    unset = key.default if key.unset is None else key.unset
    annotation = Mapping[str, Any] | None if key.table else _UNCHECKED.get(key.takes, Any)
    return replace(key, default=None, unset=unset, is_key=True, annotation=annotation)


def _takes(annotation: Any) -> Takes | None:
    """By the first type that the annotation names."""
    inner = get_args(annotation)
    if not inner:
        return _ONE.get(annotation)
    first = _takes(inner[0])
    return first and _SEVERAL[first] if get_origin(annotation) is list else first
