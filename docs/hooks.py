"""Fills the manual from the program itself, so that it cannot go out of date.

The tables of options stand in the pages' own text, for those who read the repository. Running this file rewrites them.
"""

import inspect
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import griffe
from rich.console import Console

import holdsup
from holdsup import stats
from holdsup.cli.commands import SUBCOMMANDS
from holdsup.cli.main import build
from holdsup.cli.output import Output
from holdsup.cli.parsing import syntax_of
from holdsup.experiments.plan.options import PlanOptions
from holdsup.options import Declaration, Interface
from holdsup.options.shared import Reading, Resuming
from holdsup.options.shell import flag_of

_TABLE = re.compile(r"(<!-- options of (\w+) -->\n\n)(?:\|.*\n)*")
_SHARED = {"reading": Reading, "running": Resuming, "output": Output}


def on_page_markdown(markdown: str, **_: Any) -> str:
    if "<!-- help -->" in markdown:
        return markdown.replace("<!-- help -->", "\n".join(map(_help, SUBCOMMANDS)))
    entries = (f"::: {getattr(stats, name).__module__}.{name}" for name in stats.__all__)
    return markdown.replace("<!-- stats -->", "\n\n".join(entries)) if "<!-- stats -->" in markdown else markdown


def _help(command: str) -> str:
    text = io.StringIO()
    build([command]).help_print([command], console=Console(file=text, width=80, color_system=None))
    return f"## {command}\n\n```text\n{text.getvalue()}```\n"


class DeclaredSignatures(griffe.Extension):
    """A command's parameters are not in its source text, so they come from the function as Python has it."""

    def on_function_instance(self, *, func: griffe.Function, **_: Any) -> None:
        if not any(decorator.callable_path == "holdsup.options.command" for decorator in func.decorators):
            return
        public = getattr(holdsup, func.name)
        func.docstring.value = public.__doc__
        func.parameters = griffe.Parameters(*map(_parameter, inspect.signature(public).parameters.values()))


def _parameter(parameter: inspect.Parameter) -> griffe.Parameter:
    annotation = parameter.annotation
    text = annotation if isinstance(annotation, str) else inspect.formatannotation(annotation)
    return griffe.Parameter(
        parameter.name,
        annotation=re.sub(r"(\w+\.)+", "", text),
        kind=griffe.ParameterKind[parameter.kind.name.lower()],
        default=None if parameter.default is parameter.empty else repr(parameter.default),
    )


def with_tables(markdown: str) -> str:
    """After `<!-- options of NAME -->` comes the table of a command, a shared set or the design file."""
    return _TABLE.sub(
        lambda found: found[1] + (_keys() if found[2] == "design" else _table(_listed(found[2]))), markdown
    )


def _listed(name: str) -> Mapping[str, Declaration]:
    if name in _SHARED:
        return _SHARED[name].declared
    shared = {key: each for options in _SHARED.values() for key, each in options.declared.items()}
    declared = SUBCOMMANDS[name].declared.items()
    own = {key: each for key, each in declared if key not in shared or each.help != shared[key].help}
    # The page on plan lists what search has in common with it.
    planned = SUBCOMMANDS["plan"].declared if name == "search" else {}
    return {key: each for key, each in own.items() if not each.is_argument and each != planned.get(key)}


def _table(declared: Mapping[str, Declaration]) -> str:
    rows = []
    for name, each in declared.items():
        flag, syntax = flag_of(name, declared), syntax_of(each)
        typed = [f"{flag} {syntax.metavar}".strip()]
        typed += [f"--{each.synonym}"] if each.synonym else []
        typed += [flag.replace("--", "--no-")] if each.default is True else []
        rows.append(_row(typed, each, syntax.advice))
    return "| Option | Default | Meaning |\n|---|---|---|\n" + "".join(rows)


def _keys() -> str:
    keys = [(name, each) for name, each in PlanOptions.offered(Interface.PYTHON).items() if each.is_key]
    return "| Key | Default | Meaning |\n|---|---|---|\n" + "".join(
        _row([name, each.synonym], each) for name, each in keys
    )


def _row(names: list[str], each: Declaration, advice: str = "") -> str:
    default = f"`{each.default_text}`" if each.default_text in each.words else each.default_text
    default = "needed" if each.is_required and not each.is_key else default
    meaning = f"{each.meaning('`')} {advice}".strip()
    return f"| `{'`, `'.join(filter(None, names))}` | {default} | {meaning} |\n".replace("|  |", "| |")


if __name__ == "__main__":
    for page in Path(__file__).parent.rglob("*.md"):
        page.write_text(with_tables(page.read_text("utf-8")), "utf-8")
