"""Declared keys as pydantic checks them. This module alone in its package is slow to import."""

from collections.abc import Collection
from functools import cache
from typing import Annotated, Any

from pydantic import (
    AfterValidator,
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    create_model,
)

from holdsup.errors import choice
from holdsup.mentions import Voice, speaking
from holdsup.options.declaration import Declaration, Takes

_LISTS = (Takes.NUMBERS, Takes.INTEGERS, Takes.WORDS, Takes.NAMES, Takes.LINES)


class Settings(BaseModel):
    """A table of a settings file: frozen, finite, and without unknown keys."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)


def one_of(allowed: Collection[str]) -> BeforeValidator:
    """For a key that takes one of these words, or a list of them, in any letter case."""

    def spelled(value: object, info: ValidationInfo) -> object:
        if isinstance(value, list):
            return [spelled(each, info) for each in value]
        with speaking(Voice()):  # a key has one name in every interface
            return choice(info.field_name or "", value, allowed)

    return BeforeValidator(spelled)


@cache
def checked_type(keys: Any) -> Any:
    """A type that checks a table against an `Options` class, and gives an instance of that class."""
    fields = {name: _field(name, each) for name, each in keys.declared.items()}
    model = create_model(keys.__name__, __base__=Settings, **fields)
    return Annotated[model, AfterValidator(lambda checked: keys(**dict(checked)))]


def _field(name: str, each: Declaration) -> Any:
    annotation = each.annotation
    if each.choices and annotation == str | None:
        annotation = Annotated[str, one_of(each.words)] | None
    elif each.choices and annotation in (str, list[str]):
        annotation = Annotated[annotation, one_of(each.words)]
    if each.takes in _LISTS:
        annotation = Annotated[annotation, BeforeValidator(_listed)]
    names = AliasChoices(name, each.synonym) if each.synonym else None
    return annotation, Field(... if each.is_required else each.default, validation_alias=names)


def _listed(value: Any) -> Any:
    return value if value is None or isinstance(value, list) else [value]
