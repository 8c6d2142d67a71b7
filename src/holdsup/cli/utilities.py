"""The commands that give no result."""

import gc
from pathlib import Path
from typing import Any

from holdsup.cli.subcommand import Subcommand
from holdsup.files import write_new
from holdsup.options import option
from holdsup.options.server import AppOptions, LimitOptions
from holdsup.options.shared import CommandOptions


class ExampleOptions(CommandOptions):
    question = "List the example files, or copy one here."
    about = "Each comes with its credit."
    example = "holdsup example plantgrowth"

    name: str | None = option("", "The example to copy.", default=None, kw_only=False)


def _app(**given: Any) -> None:
    from holdsup.app import Limits, serve

    limits = {name: given.pop(name) for name in LimitOptions.declared if name in given}
    # Other commands end before their garbage matters. A server does not.
    gc.set_threshold(2_000)
    serve(limits=Limits(**limits), **given)


def _example(name: str | None = None) -> None:
    from holdsup import examples

    if name is None:
        print("\n".join(f"{file}\n    {credit}" for file, credit in examples.catalogue().items()))
        return
    original = examples.example(name)
    copy = Path(original.name)
    write_new(copy, original.read_bytes())
    print(f"Wrote {copy}. {examples.catalogue()[original.name]}")


APP = Subcommand("app", AppOptions, call=_app, has_result=False)
EXAMPLE = Subcommand("example", ExampleOptions, call=_example, has_result=False)
