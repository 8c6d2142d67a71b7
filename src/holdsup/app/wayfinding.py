"""The library's texts name options and commands. This says where those are in the app."""

import re
from dataclasses import replace

from holdsup.app.form import Form
from holdsup.app.tools import COMPANIONS, PAGES
from holdsup.options.shell import flag_of
from holdsup.report import Block, Bullets, Paragraph

_NAMED = re.compile(r"(?<![\w-])(?<!holdsup app )--[a-z][a-z-]*|`holdsup [a-z]+`")
_PLACES = (
    {f"`holdsup {tool.name}`": f"{title} › {tool.label}" for title, tools in PAGES.items() for tool in tools}
    | {f"`holdsup {tool.name}`": f"“{tool.button}”" for tool in COMPANIONS.values()}
    | {"--column": "the menu above each column", "--save-scenario": "“Use this scenario”"}
)


def directions(form: Form, message: str) -> str:
    """A sentence to follow an error message, on the options that it names."""
    places = _places(form)
    found = [f"{name} is {places[name]}" for name in dict.fromkeys(_NAMED.findall(message)) if name in places]
    return f"Here, {'; '.join(found)}." if found else ""


def with_labels(form: Form, block: Block) -> Block:
    """A result's advice with the page's own labels for options and commands."""

    def relabelled(text: str) -> str:
        return _NAMED.sub(lambda named: _places(form).get(named[0], named[0]), text)

    if isinstance(block, Bullets):
        return Bullets(list(map(relabelled, block.items)))
    return replace(block, text=relabelled(block.text)) if isinstance(block, Paragraph) else block


def _places(form: Form) -> dict[str, str]:
    return _PLACES | {flag_of(each.key): f"“{each.label}”" for each in form.fields}
