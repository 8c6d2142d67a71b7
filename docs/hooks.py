"""Fills the reference pages from the program itself, so that they cannot go out of date."""

import io
from typing import Any

from rich.console import Console

from holdsup import stats
from holdsup.cli.main import COMMANDS, build


def on_page_markdown(markdown: str, **_: Any) -> str:
    if "<!-- help -->" in markdown:
        return markdown.replace("<!-- help -->", "\n".join(map(_help, COMMANDS)))
    entries = (f"::: {getattr(stats, name).__module__}.{name}" for name in stats.__all__)
    return markdown.replace("<!-- stats -->", "\n\n".join(entries)) if "<!-- stats -->" in markdown else markdown


def _help(command: str) -> str:
    text = io.StringIO()
    build([command]).help_print([command], console=Console(file=text, width=80, color_system=None))
    return f"## {command}\n\n```text\n{text.getvalue()}```\n"
