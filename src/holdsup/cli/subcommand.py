"""A command of the library as a command line."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import holdsup
from holdsup.cli.output import Output
from holdsup.destinations import check_destination
from holdsup.options import Declaration, Interface, Takes
from holdsup.options.base import in_order
from holdsup.options.shared import CommandOptions, Reading


@dataclass(frozen=True)
class Subcommand:
    """`own` holds options that only the command line has, or has differently. `call` stands in for the function."""

    name: str
    options: type[CommandOptions]
    own: Mapping[str, Declaration] = field(default_factory=dict)
    call: Callable[..., object] | None = None
    without: Sequence[str] = ()
    has_result: bool = True

    @property
    def help(self) -> str:
        return f"{self.options.question} {self.options.about}\n\nExample: {self.options.example}"

    @cached_property
    def declared(self) -> dict[str, Declaration]:
        offered = {**self.options.offered(Interface.SHELL), **self.own, **self._output}
        return in_order({name: each for name, each in offered.items() if name not in self.without})

    def run(self, given: dict[str, Any]) -> None:
        call = self.call or getattr(holdsup, self.name)
        if not self.has_result:
            call(**given)
            return
        files = {name: value for name, value in given.items() if self.declared[name].takes is Takes.NEW_FILE}
        inputs = [value for name, value in given.items() if self.declared[name].takes in (Takes.TABLE, Takes.SETTINGS)]
        output = Output(**{name: given.pop(name) for name in self._output if name in given})
        for path in (*files.values(), *(output.output or ())):
            check_destination(path, inputs)
        output.show(partial(call, **given))

    @cached_property
    def _output(self) -> dict[str, Declaration]:
        if not self.has_result:
            return {}
        offered = {name: each for name, each in Output.declared.items() if name not in self.options.declared}
        tables = [*self.options.tables, *(["left-out"] if issubclass(self.options, Reading) else [])]
        for name, names in (("table", tables), ("plot", self.options.plots)):
            offered[name] = replace(offered[name], more=f"Choices: {', '.join(names)}." if names else "")
        return {name: each for name, each in offered.items() if tables or name != "table"}
