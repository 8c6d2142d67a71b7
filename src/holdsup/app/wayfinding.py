"""The library's texts name options and commands. This says where those are in the app."""

import re

from holdsup.app.form import Form
from holdsup.app.tools import COMPANIONS, PAGES

_PLACES = (
    {f"holdsup {tool.name}": f"the page {title} › {tool.label}" for title, tools in PAGES.items() for tool in tools}
    | {f"holdsup {tool.name}": f"the button “{tool.button}”" for tool in COMPANIONS.values()}
    | {"--column": "the menu above each column", "--write-scenario": "“Use this scenario”"}
)


def directions(form: Form, text: str) -> str:
    """A sentence on the options and commands in the text, or none."""
    places = _PLACES | {each.flag: f"“{each.label}”" for each in form.fields}
    named = dict.fromkeys(re.findall(r"(?<!holdsup app )--[a-z][a-z-]*|(?<=`)holdsup [a-z]+(?=`)", text))
    found = [f"{name} is {places[name]}" for name in named if name in places]
    return f"Here, {'; '.join(found)}." if found else ""
