"""How the command line words options and commands."""

import shlex
from collections.abc import Mapping

from holdsup.mentions import Command, Option, Voice
from holdsup.options import Declaration
from holdsup.options.shared import Reading
from holdsup.options.shell import flag_of, words_of


class ShellVoice(Voice):
    def __init__(self, declared: Mapping[str, Declaration] = Reading.declared) -> None:
        self._declared = declared

    def option(self, option: Option) -> str:
        return shlex.join(words_of(flag_of(option.name, self._declared), option.value))

    def command(self, command: Command) -> str:
        return f"`holdsup {command.name}`"

    def rewords(self, name: str) -> bool:
        # A key may have come from the settings file, and an argument has no flag.
        each = self._declared.get(name)
        return each is not None and not each.is_key and not each.is_argument
