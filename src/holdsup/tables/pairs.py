"""Original and replication results, from a table or typed in, as estimates with standard errors."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np

from holdsup.errors import InputError, between
from holdsup.stats.meta.effects import fisher_z
from holdsup.stats.replication.conventions import Values
from holdsup.tables import Source, Table, Usage, read_table
from holdsup.tables.estimates import PRECISIONS, EffectReader
from holdsup.tables.summary_rows import refuse_named_summaries

# A message lists the first few layouts, so those that treat both studies alike come first.
_ESTIMATES = [
    ("estimate_o", *(f"{role}_o" for role in first), "estimate_r", *(f"{role}_r" for role in second))
    for first, second in (*zip(PRECISIONS, PRECISIONS, strict=True), *permutations(PRECISIONS, 2))
]
_CORRELATIONS = ("r_o", "n_o", "r_r", "n_r")
_ARMS = {"estimate": ["fis{}", "theta{}", "yi_{}"], "se": ["se_fis{}", "se{}", "sei_{}"], "variance": ["vi_{}"]}
_ARMS |= {
    "lower": ["ci_lower_{}"],
    "upper": ["ci_upper_{}"],
    "r": ["r{}"],
    "n": ["n{}", "n_per_group_{}", "n_total_{}"],
    "df": ["df{}"],
}
LAYOUTS = [*_ESTIMATES, _CORRELATIONS]
ALIASES: dict[str, tuple[str, ...]] = {"study": ("label", "pair", "name", "id")} | {
    f"{role}_{s}": (*(name.format(s) for name in names), f"{role}_{word}", f"{word}_{role}")
    for s, word in (("o", "original"), ("r", "replication"))
    for role, names in _ARMS.items()
}
_WIDEST_RATIO = 1e12


@dataclass(frozen=True)
class Pairs:
    """One value per row of the table; NaN in the rows that `problems` gives a reason for. `used` holds the roles.

    `df_o` and `df_r` are those of each study's t-test, and infinite where its estimate is taken as normal.
    """

    table: Table
    estimate_o: Values
    se_o: Values
    estimate_r: Values
    se_r: Values
    problems: Mapping[int, str]
    scale: str
    used: Sequence[str] = ()
    understood: str = ""
    df_o: Values = np.inf
    df_r: Values = np.inf

    def usage(self, *further: str) -> Usage:
        labels: Iterable[str] = ("study",) if "study" in self.table.roles else ()
        return self.table.usage([*self.used, *labels, *further], self.problems, [self.understood])


def read_pairs(data: Source, *, confidence: float, measure: str | None, **reading: Any) -> Pairs:
    return pairs_of(read_table(data, *LAYOUTS, aliases=ALIASES, **reading), confidence=confidence, measure=measure)


def pairs_of(table: Table, *, confidence: float = 0.95, measure: str | None = None) -> Pairs:
    reader = EffectReader(table, confidence, measure)
    with np.errstate(all="ignore"):
        if table.layouts[0] == _CORRELATIONS:
            (y_o, se_o), (y_r, se_r) = (_correlation(reader, side) for side in ("_o", "_r"))
            scale, (r_o, n_o, r_r, n_r) = "Fisher z", map(table.name, _CORRELATIONS)
            understood = (
                f"{r_o!r} and {r_r!r} were read as correlations, with their precision from {n_o!r} and {n_r!r}."
            )
        else:
            reader.refuse_unannounced_ratios("_o", "_r")
            (y_o, se_o, _), (y_r, se_r, _) = reader.effect("_o"), reader.effect("_r")
            scale = "log ratio" if reader.measure == "ratio" else ""
            understood = reader.understood("estimate_o", "estimate_r")
        are_alike = np.abs(np.log(se_o / se_r)) < np.log(_WIDEST_RATIO)
        are_usual = are_alike & (np.hypot(y_o / se_o, y_r / se_r) < _WIDEST_RATIO)
    reader.reject(~are_usual, "the numbers differ by more than 12 orders of magnitude")
    if len(reader.problems) == len(table):
        raise InputError(f"No pair can be scored. {table.source}, row {table.rows[0]}: {reader.problems[0]}.")
    refuse_named_summaries(table, {table.roles.get("study", 0)} - {*map(table.index, reader.used)}, reader.problems)
    values = np.array([y_o, se_o, y_r, se_r])
    values[:, list(reader.problems)] = np.nan
    return Pairs(table, values[0], values[1], values[2], values[3], reader.problems, scale, reader.used, understood)


def _correlation(reader: EffectReader, side: str) -> tuple[Values, Values]:
    r = reader.numbers(f"r{side}")
    reader.reject(np.abs(r) >= 1, f"{reader.table.name(f'r{side}')} is not between -1 and 1")
    estimate, variance, _ = fisher_z(r, reader.above(3, f"n{side}"))
    return estimate, np.sqrt(variance)


def typed_pair(
    original: Sequence[float], replication: Sequence[float], *, confidence: float, measure: str | None
) -> Pairs:
    reader = _typed_reader({"_o": ("original", original), "_r": ("replication", replication)}, confidence, measure)
    values = *_typed(reader, "_o", "original"), *_typed(reader, "_r", "replication")
    between("The ratio of the standard errors", values[1][0] / values[3][0], 1 / _WIDEST_RATIO, _WIDEST_RATIO)
    if reader.measure == "ratio":
        return Pairs(reader.table, *values, {}, "log ratio", understood="The estimates were read as ratios.")
    return Pairs(reader.table, *values, {}, "", understood="The estimates were read as differences: 0 is no effect.")


def typed_study(original: Sequence[float], *, confidence: float, measure: str | None) -> tuple[float, float]:
    """The estimate and standard error of one typed result."""
    estimate, se = _typed(_typed_reader({"_o": ("original", original)}, confidence, measure), "_o", "original")
    return float(estimate[0]), float(se[0])


def _typed_reader(
    studies: Mapping[str, tuple[str, Sequence[float]]], confidence: float, measure: str | None
) -> EffectReader:
    names, values = [], []
    for side, (option, typed) in studies.items():
        try:
            numbers = np.array(typed, dtype=float)
        except (TypeError, ValueError):
            numbers = np.empty(0)
        if numbers.shape not in ((2,), (3,)) or not np.isfinite(numbers).all():
            raise InputError(
                f"{option} must be an estimate and its standard error, or an estimate and the two ends of its "
                f"confidence interval, but it is {typed!r}.",
                option,
            )
        names += [role + side for role in (("estimate", "se") if numbers.size == 2 else ("estimate", "lower", "upper"))]
        values += list(numbers[:, None])
    roles = {name: at for at, name in enumerate(names)}
    reader = EffectReader(
        Table("the input", tuple(names), values, np.array([1]), roles, [tuple(names)]), confidence, measure
    )
    with np.errstate(all="ignore"):
        reader.refuse_unannounced_ratios(*studies)
    return reader


def _typed(reader: EffectReader, side: str, option: str) -> tuple[Values, Values]:
    estimate, se, _ = reader.effect(side)
    with np.errstate(all="ignore"):
        reader.reject(~(np.abs(estimate / se) < _WIDEST_RATIO), "the estimate is over 1e12 standard errors from 0")
    if reader.problems:
        problem = reader.problems[0].replace(f"se{side}", "the standard error").replace(side, "")
        raise InputError(f"{option} cannot be used: {problem}. Correct it.", option)
    return estimate, se
