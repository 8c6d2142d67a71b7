"""From the sizes of studies to the degrees of freedom of their t-tests."""

import re
from dataclasses import replace

import numpy as np

from holdsup.errors import InputError, between, choice
from holdsup.mentions import Option
from holdsup.report.wording import counted, joined
from holdsup.stats.replication.conventions import Values, upper_quantile
from holdsup.stats.replication.student import COUNTINGS, Counting, critical_t
from holdsup.tables.cells import is_missing
from holdsup.tables.estimates import EffectReader
from holdsup.tables.pairs import Pairs

_SIDES = ("_o", "_r")
_HEADERS = {"per-group": re.compile(r"per.?(group|arm)", re.I), "total": re.compile(r"total|in.all", re.I)}


def counting_of(name: str) -> Counting:
    return COUNTINGS[choice("n_counts", name, COUNTINGS)]


def typed_df(n: float | None, counting: Counting, option: str) -> float:
    if n is None:
        return np.inf
    if counting.df(between(option, n, 1, 1e9, ends=True)) < 1:
        raise InputError(
            f"{option} is {n:g} {counting.words}, too few for a t-test. Check it and {Option('n_counts')}, or add "
            f"{Option('normal', True)}.",
            option,
        )
    return float(counting.df(n))


def se_of_t_interval(se: Values, df: Values, confidence: float) -> Values:
    """`se` was read from an interval as if that were normal, but a small study's interval is already widened by t."""
    tail = (1 - confidence) / 2
    return se * (upper_quantile(tail) / critical_t(tail, df))


def with_t_tests(pairs: Pairs, df_o: Values, df_r: Values, confidence: float, understood: str) -> Pairs:
    se_o, se_r = (
        np.where(is_from_interval(pairs, side), se_of_t_interval(se, df, confidence), se)
        for side, se, df in (("_o", pairs.se_o, df_o), ("_r", pairs.se_r, df_r))
    )
    return replace(pairs, se_o=se_o, se_r=se_r, df_o=df_o, df_r=df_r, understood=f"{pairs.understood} {understood}")


def is_from_interval(pairs: Pairs, side: str) -> Values:
    if f"lower{side}" not in (pairs.used or pairs.table.roles):
        return False
    given = [role for role in (f"se{side}", f"variance{side}") if role in pairs.used]
    return np.isnan(_numbers(pairs, given[0])) if given else True


def size_columns(pairs: Pairs) -> list[str]:
    """For each study, the role of its degrees of freedom or else of its size, if the table has either."""
    roles = pairs.table.roles
    found = (next((role + side for role in ("df", "n") if role + side in roles), None) for side in _SIDES)
    return list(filter(None, found))


def counting_in_headers(pairs: Pairs) -> str | None:
    headers = [pairs.table.name(role) for role in size_columns(pairs) if role.startswith("n_")]
    return next((name for name, words in _HEADERS.items() if all(map(words.search, headers))), None)


def is_fisher_z(pairs: Pairs) -> bool:
    """Correlations, or their Fisher z with its standard error of 1/√(n − 3), which is known and needs no t."""
    if pairs.scale == "Fisher z" or pairs.table.name("estimate_o").casefold().startswith("fis"):
        return True
    if not {"n_o", "n_r"} <= set(pairs.table.roles):
        return False
    with np.errstate(all="ignore"):
        gaps = np.abs([pairs.se_o, pairs.se_r] - (np.array([_numbers(pairs, f"n{s}") for s in _SIDES]) - 3) ** -0.5)
    return bool((gaps <= 5e-4).sum() > 0.9 * np.isfinite(gaps).sum())


def with_table_sizes(pairs: Pairs, counting: Counting, confidence: float) -> Pairs:
    """A study without a size stays normal. A size that allows no t-test spoils its row."""
    reader, roles = EffectReader(pairs.table, confidence, None), size_columns(pairs)
    dfs = {side: np.full(len(pairs.table), np.inf) for side in _SIDES}
    for role in roles:
        given = reader.numbers(role, needed=False)
        if np.isnan(given).any():
            # A cell such as "8/9" is a size that could not be read, not an unknown one.
            reader.numbers(role, needed=np.array([not is_missing(cell) for cell in pairs.table.labels(role)]))
        df = given if role.startswith("df") else counting.df(given)
        reader.reject(df < 1, f"{pairs.table.name(role)} is too small for a t-test")
        dfs[role[-2:]] = np.where(df >= 1, df, np.inf)
    estimates = {name: getattr(pairs, name).copy() for name in ("estimate_o", "se_o", "estimate_r", "se_r")}
    for values in estimates.values():
        values[list(reader.problems)] = np.nan
    meanings = [
        f"{pairs.table.name(role)!r} ({'degrees of freedom' if role.startswith('df') else counting.words})"
        for role in roles
    ]
    unsized = int((np.isinf(list(dfs.values())) & ~np.isnan(estimates["se_o"])).sum())
    understood = f"The studies were judged by t-tests, from {joined(meanings)}."
    if unsized:
        understood += f" Taken as large, for want of a size: {counted(unsized, 'study', 'studies')}."
    sized = replace(pairs, **estimates, problems={**reader.problems, **pairs.problems}, used=[*pairs.used, *roles])
    return with_t_tests(sized, dfs["_o"], dfs["_r"], confidence, understood)


def _numbers(pairs: Pairs, role: str) -> Values:
    return EffectReader(pairs.table, 0.95, None).numbers(role, needed=False)
