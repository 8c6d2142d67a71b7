"""A form as a call of the library, and as the command line that makes the same call."""

import shlex
from dataclasses import dataclass
from typing import Any

import holdsup
from holdsup.app.declaration import Keys, holds
from holdsup.app.form import Form
from holdsup.app.limits import Limits
from holdsup.app.preview import Preview
from holdsup.app.settings_form import file_of
from holdsup.files import Upload
from holdsup.options.shell import flag_of, words_of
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
        return (tool.call or getattr(holdsup, tool.name))(**self.arguments, **self.options)

    @property
    def inputs(self) -> list[Upload]:
        """The files that the command reads."""
        return [value for value in (self.arguments | self.options).values() if isinstance(value, Upload)]

    @property
    def command(self) -> str:
        tool = self.form.tool
        words = ["holdsup", tool.name, *map(_named, self.arguments.values())]
        for key, value in self.options.items():
            words += words_of(flag_of(key, tool.options.declared), _named(value))
        return shlex.join(words)


def _named(value: Any) -> Any:
    if isinstance(value, Upload):
        return f"./{value.name}" if value.name.startswith("-") else value.name
    return value
