"""An option with its value, as words of a command line."""

from collections.abc import Iterator, Mapping
from typing import Any

from holdsup.options.declaration import Declaration
from holdsup.options.shared import Reading


def flag_of(name: str, declared: Mapping[str, Declaration] = Reading.declared) -> str:
    own = declared[name].flag if name in declared else ""
    return f"--{own or name.rpartition('.')[2].replace('_', '-')}"


def words_of(flag: str, value: Any) -> Iterator[str]:
    """
    >>> " ".join(words_of("--where", {"sex": ["f", "m"]}))
    '--where sex=f --where sex=m'
    """
    if value is None or isinstance(value, bool):
        yield flag.replace("--", "--no-", 1) if value is False else flag
    elif isinstance(value, Mapping):
        for name, given in value.items():
            for each in given if isinstance(given, list) else [given]:
                yield from words_of(flag, f"{name}={'' if each is None else each}")
    elif isinstance(value, tuple) or (isinstance(value, list) and all(isinstance(each, float) for each in value)):
        yield from (flag, *map(word_of, value))
    elif isinstance(value, list):
        for each in value:
            yield from words_of(flag, each)
    else:
        word = word_of(value)
        yield from [f"{flag}={word}"] if word.startswith("-") else [flag, word]


def word_of(value: Any) -> str:
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)
