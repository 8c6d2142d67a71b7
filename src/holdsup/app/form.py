"""A filled-in form: its fields' values, and the field that an error belongs to."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from holdsup.app.declaration import Tool
from holdsup.app.fields import Field, Values
from holdsup.app.kinds import Kind, read_number
from holdsup.errors import InputError, choice
from holdsup.examples import example
from holdsup.files import Upload
from holdsup.options import Section
from holdsup.options.shared import Reading

FURTHER_KEYS = "further_keys"


def further_keys(noun: str, example: str, when: tuple[str, str] | None = None) -> Field:
    help = f"Any other key of a {noun} file, as TOML. What a loaded file holds beyond this form is kept here."
    section = Section("Further keys", 9)
    return Field(FURTHER_KEYS, section.title, help, Kind("lines"), section, hint=example, role="switch", when=when)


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
        return {key: value for key, value in found.items() if value is not None and value != []}

    def reading(self) -> dict[str, Any]:
        """Of those, the keywords that every reader of a table takes."""
        found = {each.key: self.value(each) for each in self.fields if each.key in Reading.declared}
        return {key: value for key, value in found.items() if value}

    def value(self, each: Field) -> Any:
        text = self.values.get(each.name, "").strip()
        try:
            if each.kind.widget == "table":
                return self._table(each, text)
            if each.kind.widget == "study":
                return self._study(each)
            if each.needed and not text:
                raise InputError("This is needed. Fill it in.")
            return None if text in ("", each.blank) else each.kind.read(text)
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
        named = [each for each in self.fields if option in (each.key, *each.key.split("."))]
        exact = [each for each in named if each.key == option or f"{each.key} " in text]
        tables = [each for each in self.fields if each.kind.widget == "table"]
        opening = [each for each in self.fields if text.startswith(f"{each.key} ")]
        of_upload = [each for each in tables if each.name in self.uploads and self.uploads[each.name].name in text]
        further = [each for each in self.fields if each.key == FURTHER_KEYS and self.values.get(each.name)]
        return next(iter([*self._naming(text), *exact, *named, *opening, *of_upload, *further, *tables]), None)

    def _naming(self, message: str) -> list[Field]:
        """The lists and formulas that hold the name which a message says is unknown."""
        unknown = re.search(r"(?:^comparisons: there is no group|has no column) '(.+?)'\. ", message)
        texts = [each for each in self.fields if each.kind.widget in ("lines", "terms")]
        word = unknown and rf"(?<!\w){re.escape(unknown[1])}(?!\w)"
        return [each for each in texts if word and re.search(word, self.values.get(each.name, ""))]

    def _table(self, each: Field, source: str) -> Upload | None:
        if name := self.example(each):
            return Upload(name, example(name).read_bytes())
        if source not in ("upload", "paste"):
            return None
        if each.name not in self.uploads:
            raise InputError("Choose a file." if source == "upload" else "Paste your cells, with their header row.")
        file = self.uploads[each.name]
        # The command reads both tables from one folder.
        is_twin = each.name != "data" and "data" in self.uploads and self.uploads["data"].name == file.name
        return replace(file, name=f"{each.name}-{file.name}") if is_twin else file

    def _study(self, each: Field) -> list[float]:
        estimate, se, lower, upper = (
            self.values.get(name, "").strip()
            for name in (each.name, *(f"{each.name}:{part}" for part in ("se", "lower", "upper")))
        )
        if not estimate or bool(se) == bool(lower or upper) or bool(lower) != bool(upper):
            raise InputError("Give the estimate with either its standard error or both ends of its interval.")
        return [read_number(text) for text in (estimate, se, lower, upper) if text]
