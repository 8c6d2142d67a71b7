"""Model formulas, such as "se_o + log(citations) + field * blinded". They are parsed here, and never run as code."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple, TypeAlias

import numpy as np

from holdsup.errors import InputError, suggestion
from holdsup.stats.meta.weighted import Floats

Formula: TypeAlias = str | Sequence[str] | None

FUNCTIONS: dict[str, Callable[[Floats], Floats]] = {
    "log": np.log,
    "log2": np.log2,
    "log10": np.log10,
    "log1p": np.log1p,
    "sqrt": np.sqrt,
    "abs": np.abs,
}
MOST_TERMS = 200
_LONGEST = 5_000
_MOST_CROSSED = 4

_NAME = r"`[^`]+`|[^`(),^]+"
_VARIABLE = re.compile(
    rf"(?:(?P<function>\w+) ?\( ?(?P<inner>{_NAME})(?: ?, ?(?P<baseline>{_NAME}))? ?\)|(?P<bare>{_NAME}))"
    r"(?: ?\^ ?(?P<power>-?\d(?:\.\d+)?))?"
)
_HELP = "Join columns with +, cross them with : or *, and put a name that holds such signs between backticks."


class Variable(NamedTuple):
    """A column, perhaps under a function and a power. The function "factor" takes its values as levels."""

    column: str
    function: str = ""
    power: float = 1.0
    baseline: str | None = None

    def __str__(self) -> str:
        inner = ", ".join(_quoted(name) for name in (self.column, self.baseline) if name is not None)
        return (f"{self.function}({inner})" if self.function else inner) + f"^{self.power:g}" * (self.power != 1)


Term: TypeAlias = tuple[Variable, ...]


def term_name(term: Term) -> str:
    return ":".join(map(str, term))


def written(terms: Iterable[Term]) -> str:
    return " + ".join(map(term_name, terms))


def is_margin(part: Term, whole: Term) -> bool:
    return set(part) < set(whole)


def distinct(terms: Iterable[Term]) -> tuple[Term, ...]:
    """Each term once, as first written; a:b and b:a are one."""
    found: dict[frozenset[Variable], Term] = {}
    for term in terms:
        found.setdefault(frozenset(term), term)
    return tuple(found.values())


def parse(formula: Formula, option: str) -> tuple[Term, ...]:
    """The terms besides the intercept, which every model has. `option` names the formula in messages."""
    text = formula if isinstance(formula, str) else " + ".join(map(str, formula or ()))
    if len(text) > _LONGEST:
        raise InputError(f"{option} has {len(text):,} characters, past the limit of {_LONGEST:,}. Shorten it.", option)
    return _parse(text, option)


@lru_cache(maxsize=256)
def _parse(text: str, option: str) -> tuple[Term, ...]:
    text = " ".join(text.split()).removeprefix("~").strip()
    if "~" in re.sub("`[^`]*`", "", text):
        raise InputError(f"{option} is {text!r}. Give only the covariates, without an outcome and ~.", option)
    terms: list[Term] = []
    for summand in _split(text.replace("**", "^"), "+") if text else ():
        if summand == "0" or re.search(r"(^| )- ?1$", summand):
            raise InputError(f"{option} is {text!r}, but every model has an intercept. Leave out the 0 or -1.", option)
        if summand == "1":
            continue
        crossed = [[_variable(part, text, option) for part in _split(side, ":")] for side in _split(summand, "*")]
        if sum(map(len, crossed)) > _MOST_CROSSED:
            raise InputError(f"{option} crosses over {_MOST_CROSSED} columns in {summand!r}. Cross fewer.", option)
        for size in range(1, len(crossed) + 1):
            terms += (
                tuple(dict.fromkeys(one for side in sides for one in side)) for sides in combinations(crossed, size)
            )
    if len(distinct(terms)) > MOST_TERMS:
        raise InputError(f"{option} has more than the limit of {MOST_TERMS} terms. Use fewer.", option)
    return distinct(terms)


def _split(text: str, sign: str) -> list[str]:
    """At each sign that is not between backticks."""
    parts, start = [], 0
    for found in re.finditer(rf"`[^`]*`|{re.escape(sign)}", text):
        if found[0] == sign:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def _variable(part: str, text: str, option: str) -> Variable:
    if part.startswith("I(") and part.endswith(")") and "^" in part:  # as R writes a power
        part = part[2:-1].strip()
    found = _VARIABLE.fullmatch(part)
    if found is None:
        problem = f"{part[:60]!r} is not a column or a function of one" if part else "a sign lacks a column beside it"
        raise InputError(f"{option} is {text[:200]!r}, in which {problem}. {_HELP}", option)
    function = {"C": "factor", "ln": "log", None: ""}.get(found["function"], found["function"])
    if function and function not in (known := [*FUNCTIONS, "factor"]):
        advice = suggestion(function, known)
        raise InputError(f"{option} has the unknown function {function!r}. {advice} If it is a name: `{part}`.", option)
    if found["power"] if function == "factor" else found["baseline"]:
        raise InputError(f"{option} has {part!r}, but only factor takes a baseline, and it takes no power.", option)
    baseline = found["baseline"] and found["baseline"].strip().strip("`'\"")
    return Variable(
        (found["inner"] or found["bare"]).strip().strip("`"), function, float(found["power"] or 1), baseline
    )


def _quoted(name: str) -> str:
    return f"`{name}`" if re.search(r"[+*:(),^~]|^[01]$|- ?1$", name) else name
