"""How the command line words options and commands."""

import shlex
from collections.abc import Mapping

from holdsup.mentions import Command, Option, Voice


class ShellVoice(Voice):
    def option(self, option: Option) -> str:
        flag = "--column" if option.name == "columns" else f"--{option.name.replace('_', '-')}"
        if option.value is None or option.value is True:
            return flag
        if isinstance(option.value, Mapping):
            words = [f"{key}={'' if value is None else value}" for key, value in option.value.items()]
        else:
            words = list(map(str, option.value if isinstance(option.value, list) else [option.value]))
        return " ".join(f"{flag} {shlex.quote(word)}" for word in words)

    def command(self, command: Command) -> str:
        return f"`holdsup {command.name}`"
