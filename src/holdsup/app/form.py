"""A filled-in form: its fields' values, and the field that an error belongs to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from holdsup.app.declaration import Field, Tool, Values
from holdsup.app.kinds import read_number
from holdsup.errors import InputError, choice
from holdsup.examples import example
from holdsup.files import Upload

FURTHER_KEYS = "further_keys"


@dataclass(frozen=True)
class Form:
    """`uploads` holds the files and pasted cells, by the name of their field."""

    tool: Tool
    values: Values
    uploads: Mapping[str, Upload] = field(default_factory=dict)

    @cached_property
    def fields(self) -> list[Field]:
        return self.tool.applying(self.values)

    def given(self, *roles: str) -> dict[str, Any]:
        """The values that the visitor set, so that the library's defaults hold for the rest."""
        found = {each.key: self.value(each) for each in self.fields if each.role in roles}
        return {key: value for key, value in found.items() if value is not None}

    def value(self, each: Field) -> Any:
        text = self.values.get(each.name, "").strip()
        try:
            if each.kind.widget == "table":
                return self._table(each, text)
            if each.kind.widget == "study":
                return self._study(each)
            if each.needed and not text:
                raise InputError("This is needed. Fill it in.")
            return None if text in ("", self.tool.blank(each)) else each.kind.read(text)
        except InputError as error:
            raise InputError(str(error), each.key) from None

    def example(self, each: Field) -> str | None:
        """The shipped example that a table field is set to. It comes from a fixed list, never from a visitor's path."""
        if self.values.get(each.name) != "example":
            return None
        return choice("example", self.values.get(f"{each.name}:example"), each.examples)

    def culprit(self, error: InputError) -> Field | None:
        """The field beside which the message belongs."""
        text, option = str(error), error.option
        named = [each for each in self.fields if option in (each.key, each.key.partition(".")[0])]
        exact = [each for each in named if each.key == option or f"{each.key} " in text]
        tables = [each for each in self.fields if each.kind.widget == "table"]
        opening = [each for each in self.fields if text.startswith(f"{each.key} ")]
        of_upload = [each for each in tables if each.name in self.uploads and self.uploads[each.name].name in text]
        further = [each for each in self.fields if each.key == FURTHER_KEYS and self.values.get(each.name)]
        return next(iter([*exact, *named, *opening, *of_upload, *further, *tables]), None)

    def translation(self, error: InputError) -> str:
        """Where the options that a message names for the command line are on this page."""
        flags = dict.fromkeys(re.findall(r"--[a-z][a-z-]*", str(error)))
        places = {each.flag: f"“{each.label}”" for each in self.fields} | {"--column": "the menu above each column"}
        found = [f"{flag} is {places[flag]}" for flag in flags if flag in places]
        return f"On this page, {' and '.join(found)}." if found else ""

    def _table(self, each: Field, source: str) -> Upload | None:
        if name := self.example(each):
            return Upload(name, example(name).read_bytes())
        if source not in ("upload", "paste"):
            return None
        if each.name not in self.uploads:
            raise InputError("Choose a file." if source == "upload" else "Paste your cells, with their header row.")
        return self.uploads[each.name]

    def _study(self, each: Field) -> list[float]:
        estimate, se, lower, upper = (
            self.values.get(name, "").strip()
            for name in (each.name, *(f"{each.name}:{part}" for part in ("se", "lower", "upper")))
        )
        if not estimate or bool(se) == bool(lower or upper) or bool(lower) != bool(upper):
            raise InputError("Give the estimate with either its standard error or both ends of its interval.")
        return [read_number(text) for text in (estimate, se, lower, upper) if text]
