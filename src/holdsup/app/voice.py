"""How the app words options and commands: by the labels on its pages."""

from collections.abc import Mapping, Sequence

from holdsup.app.fields import Field
from holdsup.app.tools import COMPANIONS, PAGES
from holdsup.mentions import Command, Option, Voice

_PLACES = {tool.name: f"{title} › {tool.label}" for title, tools in PAGES.items() for tool in tools}
_PLACES |= {tool.name: f"“{tool.button}”" for tool in COMPANIONS.values()}


class PageVoice(Voice):
    def __init__(self, fields: Sequence[Field]) -> None:
        self._fields = {each.key: each for each in fields}

    def option(self, option: Option) -> str:
        if option.name == "columns":
            roles = option.value if isinstance(option.value, Mapping) else {}
            wanted = ", ".join(_assigned(role, column) for role, column in roles.items())
            return f"the menu above each column ({wanted})" if wanted else "the menu above each column"
        if option.name == "save_scenario":
            return "“Use this scenario”"
        if option.name == "table":
            return f"the download “{option.value}”" if option.value else "the downloads"
        field = self._fields.get(option.name)
        label = field.label if field else option.name.replace("_", " ").capitalize()
        if option.value is None or option.value is True:
            return f"“{label}”"
        value = _typed(option.value)
        return f"“{label}: {field.kind.options.get(value, value) if field else value}”"

    def command(self, command: Command) -> str:
        return _PLACES.get(command.name, f"`holdsup {command.name}`")

    def rewords(self, name: str) -> bool:
        return name in self._fields and self._fields[name].role == "option"


def _assigned(role: str, column: object) -> str:
    if isinstance(column, int):
        return f"column {column} as {role}"
    if column == "NAME":
        return f"one as {role}"
    return f"“{column}” as {role}" if column else f"none as {role}"


def _typed(value: object) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{key} = {_typed(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(str, value))
    return "off" if value is False else str(value)
