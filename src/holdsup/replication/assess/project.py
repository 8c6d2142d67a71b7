"""What many pairs say together: success rates and shrinkage, overall and by group."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import bdtr

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.stats.replication.conventions import Values, upper_quantile

MOST_GROUPS = 1000
_Z = upper_quantile(0.025)


class Span(NamedTuple):
    """A figure with its 95% interval."""

    value: float
    lower: float
    upper: float


def rate(hits: int, count: int) -> Span:
    """A proportion with Wilson's interval."""
    if count == 0:
        return Span(np.nan, np.nan, np.nan)
    centre = (hits + _Z**2 / 2) / (count + _Z**2)
    half = _Z * np.sqrt(hits * (count - hits) / count + _Z**2 / 4) / (count + _Z**2)
    return Span(hits / count, centre - half if hits else 0.0, centre + half if hits < count else 1.0)


def median(values: Values) -> Span:
    """With the interval between two order statistics, which needs six values or more."""
    ordered = np.sort(values[np.isfinite(values)])
    count = len(ordered)
    if count == 0:
        return Span(np.nan, np.nan, np.nan)
    rank = min(count // 2, int(count / 2 - _Z * np.sqrt(count) / 2) + 2)
    while rank > 0 and bdtr(rank - 1, count, 0.5) > 0.025:
        rank -= 1
    ends = (ordered[rank - 1], ordered[-rank]) if rank else (np.nan, np.nan)
    return Span(float(np.median(ordered)), *ends)


def group_rows(groups: list[str] | None, scored: Values) -> Iterator[tuple[str, Values]]:
    """The scored rows of the whole project, then of each group in order of appearance."""
    yield "all", np.flatnonzero(scored)
    codes = {name: code for code, name in enumerate(dict.fromkeys(groups or ()))}
    if len(codes) > MOST_GROUPS:
        raise InputError(
            f"{Option('by')} gives {len(codes):,} groups, past the limit of {MOST_GROUPS:,}. Choose another column.",
            "by",
        )
    coded = np.array([codes[name] for name in groups or ()])
    for name, code in codes.items():
        yield name or "(blank)", np.flatnonzero(scored & (coded == code))
