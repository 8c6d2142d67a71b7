"""Declared options as a function that cyclopts can parse for and describe."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from cyclopts import Group, Parameter, Token

from holdsup.errors import InputError
from holdsup.options import Declaration, Takes
from holdsup.options.shell import flag_of


def _comma_separated(kind: Callable[[str], Any]) -> Parameter:
    def convert(_: Any, tokens: Sequence[Token]) -> list[Any]:
        return [kind(part.strip()) for token in tokens for part in token.value.split(",") if part.strip()]

    return Parameter(converter=convert, consume_multiple=True)


class Syntax(NamedTuple):
    type: Any
    metavar: str
    advice: str = ""
    parameter: Parameter = Parameter()


_ARGUMENTS = Group("Input", sort_key=-1)
_REPEAT = "Repeat it for several."
_SPACED = Parameter(consume_multiple=True)  # a comma in a decimal would be ambiguous
_SYNTAX = {
    Takes.TEXT: Syntax(str, "TEXT"),
    Takes.NUMBER: Syntax(float, "NUMBER"),
    Takes.INTEGER: Syntax(int, "N"),
    Takes.SWITCH: Syntax(bool, ""),
    Takes.NUMBERS: Syntax(list[float], "NUMBER...", parameter=_SPACED),
    Takes.INTEGERS: Syntax(list[int], "N...", parameter=_comma_separated(int)),
    Takes.WORDS: Syntax(list[str], "WORD...", parameter=_comma_separated(str)),
    Takes.NAMES: Syntax(list[str], "NAME", _REPEAT),
    Takes.LINES: Syntax(list[str], "TEXT", _REPEAT),
    Takes.PAIRS: Syntax(list[tuple[str, str]], "A B", _REPEAT),
    Takes.ASSIGNMENTS: Syntax(list[str], "NAME=VALUE", _REPEAT),
    Takes.CONDITIONS: Syntax(list[str], "NAME=VALUE", _REPEAT),
    Takes.STUDY: Syntax(list[float], "NUMBER...", "Give ESTIMATE SE, or ESTIMATE LOWER UPPER.", _SPACED),
    Takes.TERMS: Syntax(str, "TERMS"),
    Takes.COLUMN: Syntax(str, "COLUMN"),
    Takes.GROUP: Syntax(str, "GROUP"),
    Takes.SHEET: Syntax(str, "SHEET"),
    Takes.TABLE: Syntax(str, "FILE", "CSV, TSV, XLSX, ODS, Prism, or - for standard input."),
    Takes.SETTINGS: Syntax(str, "FILE"),
    Takes.FOLDER: Syntax(Path, "FOLDER"),
    Takes.NEW_FILE: Syntax(Path, "FILE"),
}


def syntax_of(each: Declaration) -> Syntax:
    syntax = _SYNTAX[each.takes] if each.takes else Syntax(each.annotation, "", _REPEAT)
    is_one_choice = each.choices and each.takes is Takes.TEXT
    return syntax._replace(metavar=each.metavar or ("CHOICE" if is_one_choice else syntax.metavar))


def parsed(declared: Mapping[str, Declaration], run: Callable[[dict[str, Any]], None]) -> Callable[..., None]:
    """`run` gets the options that were given, by name, so that the library's defaults hold for the rest."""
    names = {name.replace(".", "__"): name for name in declared}
    groups = {each.section: Group(each.section.title, sort_key=at) for at, each in enumerate(declared.values())}
    parameters = [
        _parameter(identifier, name, declared, groups[declared[name].section]) for identifier, name in names.items()
    ]
    signature = inspect.Signature(sorted(parameters, key=lambda parameter: parameter.kind))

    def function(*arguments: Any, **keywords: Any) -> None:
        given = {names[key]: value for key, value in signature.bind(*arguments, **keywords).arguments.items()}
        run({name: _value(name, declared, value) for name, value in given.items() if value is not None})

    vars(function)["__signature__"] = signature
    function.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return function


def _parameter(identifier: str, name: str, declared: Mapping[str, Declaration], group: Group) -> inspect.Parameter:
    each = declared[name]
    syntax = syntax_of(each)
    is_on = each.default is True or each.unset is True
    described = Parameter(
        name=None
        if each.is_argument
        else list(filter(None, [flag_of(name, declared), each.synonym and f"--{each.synonym}"])),
        help=f"{each.described()} {syntax.advice}",
        metavar=syntax.metavar or None,
        group=_ARGUMENTS if each.is_argument else group,
        negative=None if is_on else (),
        show_default=False,
    )
    kind = inspect.Parameter.POSITIONAL_ONLY if each.is_argument else inspect.Parameter.KEYWORD_ONLY
    # The keys that a table of a settings file needs may all be left out, or come from the file.
    default = inspect.Parameter.empty if each.is_required and not each.is_key else None
    return inspect.Parameter(
        identifier, kind, default=default, annotation=Annotated[syntax.type | None, syntax.parameter, described]
    )


def _value(name: str, declared: Mapping[str, Declaration], given: Any) -> Any:
    each = declared[name]
    if each.takes not in (Takes.ASSIGNMENTS, Takes.CONDITIONS):
        return given
    values: dict[str, list[str]] = {}
    for word in given:
        key, sign, value = word.partition("=")
        if not sign:
            raise InputError(f"{flag_of(name, declared)} takes {each.metavar}, but got {word!r}.", name)
        values.setdefault(key.strip(), []).append(value)
    if each.takes is Takes.CONDITIONS:
        return values
    for key, found in values.items():
        if len(set(found)) > 1:
            raise InputError(f"{flag_of(name, declared)} gives {key!r} twice. Give it once.", name)
    return {key: found[0] for key, found in values.items()}
