"""Each option is declared once. Python's signature, the command line, the app's field and the manual follow from it.

Nothing here, or in a command's `options.py`, may import NumPy or pydantic, so that the command's help is quick.
"""

from holdsup.options.base import Options
from holdsup.options.declaration import MAIN, Declaration, Interface, Section, Takes, option, varied
from holdsup.options.functions import command

__all__ = ["MAIN", "Declaration", "Interface", "Options", "Section", "Takes", "command", "option", "varied"]
