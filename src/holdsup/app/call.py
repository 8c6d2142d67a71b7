"""A form as a call of the library, and as the command line that makes the same call."""

import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from holdsup.app.declaration import Keys, holds
from holdsup.app.form import Form
from holdsup.app.kinds import write_number
from holdsup.app.limits import Limits
from holdsup.app.preview import Preview
from holdsup.app.settings_form import file_of
from holdsup.files import Upload
from holdsup.report import Result


@dataclass(frozen=True)
class Call:
    """`arguments` are the keywords that the command line takes by position."""

    form: Form
    arguments: Keys
    options: Keys

    @classmethod
    def of(cls, form: Form, shown: Preview, limits: Limits) -> "Call":
        tool, settings = form.tool, form.tool.settings
        arguments, options = form.given("argument"), form.given("option")
        if settings and holds(settings.when, form.values):
            arguments[settings.keyword] = file_of(form, settings)
        if columns := shown.columns():
            options["columns"] = columns
        keywords = arguments | options
        if tool.limit:
            tool.limit(keywords, limits)
        return cls(form, arguments, {key: value for key, value in keywords.items() if key not in arguments})

    def run(self) -> Result:
        tool = self.form.tool
        return (tool.call or tool.function)(**self.arguments, **self.options)

    @property
    def inputs(self) -> list[Upload]:
        """The files that the command reads."""
        return [value for value in (self.arguments | self.options).values() if isinstance(value, Upload)]

    @property
    def command(self) -> str:
        words = ["holdsup", self.form.tool.name, *map(_word, self.arguments.values())]
        for key, value in self.options.items():
            words += _option(key, value)
        return shlex.join(words)


def _option(key: str, value: Any) -> Iterator[str]:
    name = "column" if key == "columns" else key.replace("_", "-")
    if isinstance(value, bool):
        yield f"--{name}" if value else f"--no-{name}"
    elif isinstance(value, dict):
        for inner, given in value.items():
            for each in given if isinstance(given, list) else [given]:
                yield from _option(key, f"{inner}={each}")
    elif isinstance(value, list) and isinstance(value[0], float):
        yield from (f"--{name}", *map(_word, value))
    elif isinstance(value, list):
        for each in value:
            yield from _option(key, each)
    elif isinstance(value, tuple):
        yield from (f"--{name}", *value)
    else:
        word = _word(value)
        yield from [f"--{name}={word}"] if word.startswith("-") else [f"--{name}", word]


def _word(value: Any) -> str:
    if isinstance(value, Upload):
        return f"./{value.name}" if value.name.startswith("-") else value.name
    return value if isinstance(value, str) else write_number(value)
