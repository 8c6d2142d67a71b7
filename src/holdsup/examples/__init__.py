"""Example files that ship with the package. `credits.toml` says where each comes from, or that it is made up."""

import tomllib
from pathlib import Path

from holdsup.errors import choice

_FOLDER = Path(__file__).parent


def catalogue() -> dict[str, str]:
    """Each example's file name, with what it holds and its credit."""
    return tomllib.loads((_FOLDER / "credits.toml").read_text(encoding="utf-8"))


def example(name: str) -> Path:
    """The path of a shipped example.

    Parameters
    ----------
    name : str
        Its file name, with or without the suffix. `holdsup example` lists them with their credits.

    Examples
    --------
    >>> example("plantgrowth").name
    'plantgrowth.csv'
    """
    files = {Path(file).stem: file for file in catalogue()}
    return _FOLDER / files[choice("example", Path(name).stem, files)]
