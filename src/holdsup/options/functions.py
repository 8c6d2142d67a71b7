"""A command's public function, with the signature and the docstring that its options give it."""

import re
from collections.abc import Callable
from functools import wraps
from inspect import cleandoc
from textwrap import fill
from typing import Any, ParamSpec, TypeVar

Keywords = ParamSpec("Keywords")
Chosen = TypeVar("Chosen")
Found = TypeVar("Found")
_FIRST_SECTION = re.compile(r"^(?=\w+\n-+$)|\Z", re.MULTILINE)


def command(options: Callable[Keywords, Chosen]) -> Callable[[Callable[[Chosen], Found]], Callable[Keywords, Found]]:
    """Turn a function of one `Options` into a function of their keywords."""
    declaring: Any = options

    def decorate(function: Callable[[Chosen], Found]) -> Callable[Keywords, Found]:
        @wraps(function)
        def public(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Found:
            return function(options(*arguments, **keywords))

        returns = function.__annotations__["return"]
        public.__annotations__ = {name: each.annotation for name, each in declaring.declared.items()}
        public.__annotations__["return"] = returns
        vars(public)["__signature__"] = declaring.signature().replace(return_annotation=returns)
        del vars(public)["__wrapped__"]  # its one parameter would mislead tools that unwrap
        summary, rest = _FIRST_SECTION.split(cleandoc(function.__doc__ or ""), maxsplit=1)
        entries = [
            f"{name}\n{fill(each.described('`'), 100, initial_indent='    ', subsequent_indent='    ')}"
            for name, each in declaring.declared.items()
        ]
        public.__doc__ = "\n".join([summary.strip(), "", "Parameters", "----------", *entries, "", rest])
        return public

    return decorate
