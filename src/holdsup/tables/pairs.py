"""Original and replication results, from a table or typed in, as estimates with standard errors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from typing import Any

import numpy as np

from holdsup.errors import InputError, between, choice
from holdsup.stats.meta.effects import fisher_z
from holdsup.stats.replication.conventions import Values, upper_quantile
from holdsup.tables import Source, Table, cells, read_table

MEASURES = ("difference", "ratio")
_PRECISIONS = (("se",), ("lower", "upper"), ("variance",))
# A message lists the first few layouts, so those that treat both studies alike come first.
_ESTIMATES = [
    ("estimate_o", *(f"{role}_o" for role in first), "estimate_r", *(f"{role}_r" for role in second))
    for first, second in (*zip(_PRECISIONS, _PRECISIONS, strict=True), *permutations(_PRECISIONS, 2))
]
LAYOUTS = [*_ESTIMATES[:3], ("r_o", "n_o", "r_r", "n_r"), *_ESTIMATES[3:]]
ALIASES = {"study": ["label", "pair", "name", "id"]} | {
    f"{role}_{s}": [*(name.format(s) for name in names), f"{role}_{word}", f"{word}_{role}"]
    for s, word in (("o", "original"), ("r", "replication"))
    for role, names in {
        "estimate": ["fis{}", "theta{}", "yi_{}"],
        "se": ["se_fis{}", "se{}", "sei_{}"],
        "variance": ["vi_{}"],
        "lower": ["ci_lower_{}"],
        "upper": ["ci_upper_{}"],
        "r": ["r{}"],
        "n": ["n{}"],
    }.items()
}
# Rounding leaves a symmetric interval less lopsided than this share of its width.
_MOST_LOPSIDED = 0.25
_WIDEST_RATIO = 1e12


@dataclass(frozen=True)
class Pairs:
    """One value per row of the table; NaN in the rows that `problems` gives a reason for."""

    table: Table
    estimate_o: Values
    se_o: Values
    estimate_r: Values
    se_r: Values
    problems: Mapping[int, str]
    scale: str


def read_pairs(data: Source, *, confidence: float, measure: str | None, **reading: Any) -> Pairs:
    return pairs_of(read_table(data, *LAYOUTS, aliases=ALIASES, **reading), confidence=confidence, measure=measure)


def pairs_of(table: Table, *, confidence: float = 0.95, measure: str | None = None) -> Pairs:
    reader = _Reader(table, confidence, measure)
    correlations = not any(set(layout) <= set(table.roles) for layout in _ESTIMATES)
    with np.errstate(all="ignore"):
        studies = [(reader.correlation if correlations else reader.estimate)(side) for side in "or"]
        (y_o, se_o), (y_r, se_r) = studies
        usual = (np.abs(np.log(se_o / se_r)) < np.log(_WIDEST_RATIO)) & (
            np.hypot(y_o / se_o, y_r / se_r) < _WIDEST_RATIO
        )
    reader.reject(~usual, "the numbers differ by more than 12 orders of magnitude")
    reader.refuse_unannounced_ratios()
    if len(reader.problems) == len(table):
        raise InputError(f"No pair can be scored. {table.source}, row {table.rows[0]}: {reader.problems[0]}.")
    values = np.array([y_o, se_o, y_r, se_r])
    values[:, list(reader.problems)] = np.nan
    name = "Fisher z" if correlations else "log ratio" if reader.measure == "ratio" else ""
    return Pairs(table, values[0], values[1], values[2], values[3], reader.problems, name)


def typed_pair(
    original: Sequence[float], replication: Sequence[float], *, confidence: float, measure: str | None
) -> Pairs:
    table = _typed_table({"o": ("original", original), "r": ("replication", replication)})
    reader = _Reader(table, confidence, measure)
    values = *reader.typed("o", "original"), *reader.typed("r", "replication")
    between("The ratio of the standard errors", values[1][0] / values[3][0], 1 / _WIDEST_RATIO, _WIDEST_RATIO)
    return Pairs(table, *values, {}, "log ratio" if reader.measure == "ratio" else "")


def typed_study(original: Sequence[float], *, confidence: float, measure: str | None) -> tuple[float, float]:
    """The estimate and standard error of one typed result."""
    estimate, se = _Reader(_typed_table({"o": ("original", original)}), confidence, measure).typed("o", "original")
    return float(estimate[0]), float(se[0])


def _typed_table(studies: Mapping[str, tuple[str, Sequence[float]]]) -> Table:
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
        roles = ("estimate", "se") if numbers.size == 2 else ("estimate", "lower", "upper")
        names += [f"{role}_{side}" for role in roles]
        values += list(numbers[:, None])
    return Table("the input", tuple(names), values, np.array([1]), {name: at for at, name in enumerate(names)})


class _Reader:
    """Collects the first problem of each row, so that a bad row stops no other."""

    def __init__(self, table: Table, confidence: float, measure: str | None) -> None:
        self.table = table
        self.measure = measure and choice("measure", measure, MEASURES)
        self.z = upper_quantile((1 - between("confidence", confidence, 0, 1)) / 2)
        self.problems: dict[int, str] = {}
        self.intervals: list[Values] = []

    def reject(self, rows: Values, problem: str) -> None:
        for row in np.flatnonzero(rows).tolist():
            self.problems.setdefault(row, problem)

    def numbers(self, role: str, needed: Values = True) -> Values:
        """The column, with a problem noted in each needed row that has no number."""
        table, needed = self.table, np.broadcast_to(needed, len(self.table))
        try:
            values = table.numbers(role)
        except InputError:
            # Words spoil their own row only. What still fails, such as an unclear decimal mark, concerns every row.
            columns, index = list(table.columns), table.index(role)
            columns[index] = column = list(columns[index])
            for row, cell in enumerate(column):
                if not (cells.is_number(cell) or cells.is_missing(cell)):
                    column[row] = ""
                    if needed[row]:
                        self.problems.setdefault(row, f"{table.name(role)} is {str(cell)[:30]!r}, not a number")
            values = replace(table, columns=columns).numbers(role)
        for row in np.flatnonzero(needed & np.isnan(values)).tolist():
            self.problems.setdefault(row, table.why_missing(row, role))
        return values

    def above(self, bound: float, role: str, needed: Values = True) -> Values:
        values = self.numbers(role, needed)
        self.reject(needed & (values <= bound), f"{self.table.name(role)} is not above {bound}")
        return values

    def effect(self, role: str, needed: Values = True) -> Values:
        return np.log(self.above(0, role, needed)) if self.measure == "ratio" else self.numbers(role, needed)

    def correlation(self, side: str) -> tuple[Values, Values]:
        r = self.numbers(f"r_{side}")
        self.reject(np.abs(r) >= 1, f"{self.table.name(f'r_{side}')} is not between -1 and 1")
        estimate, variance, _ = fisher_z(r, self.above(3, f"n_{side}"))
        return estimate, np.sqrt(variance)

    def estimate(self, side: str) -> tuple[Values, Values]:
        """Where a table has standard errors and intervals, an interval stands in for a blank standard error."""
        table, estimate = self.table, self.effect(f"estimate_{side}")
        se_role, variance, lower, upper = (f"{role}_{side}" for role in ("se", "variance", "lower", "upper"))
        if se_role in table.roles and variance in table.roles:
            raise InputError(
                f"{table.source} has both {table.name(se_role)!r} and {table.name(variance)!r}. Remove one of them."
            )
        role = next((role for role in (se_role, variance) if role in table.roles), None)
        from_interval = np.full(len(table), role is None)
        if role and lower in table.roles and upper in table.roles:
            from_interval = np.isnan(self.numbers(role, needed=False))
        se = self.above(0, role, ~from_interval) ** (0.5 if role == variance else 1) if role else np.nan
        if not from_interval.any():
            return estimate, se
        low, high = self.effect(lower, from_interval), self.effect(upper, from_interval)
        inside = (low < estimate) & (estimate < high)
        ends = f"{table.name(lower)} to {table.name(upper)}"
        self.reject(from_interval & ~inside, f"the estimate is not inside the interval from {ends}")
        lopsided = _lopsidedness(estimate, low, high) > _MOST_LOPSIDED
        self.reject(from_interval & lopsided, f"the interval from {ends} is not symmetric about the estimate")
        self.intervals.append(np.array([estimate, low, high])[:, from_interval & inside])
        return estimate, np.where(from_interval, (high - low) / (2 * self.z), se)

    def typed(self, side: str, option: str) -> tuple[Values, Values]:
        with np.errstate(all="ignore"):
            estimate, se = self.estimate(side)
            self.reject(~(np.abs(estimate / se) < _WIDEST_RATIO), "the estimate is over 1e12 standard errors from 0")
        self.refuse_unannounced_ratios()
        if self.problems:
            problem = self.problems[0].replace(f"se_{side}", "the standard error").replace(f"_{side}", "")
            raise InputError(f"{option} cannot be used: {problem}. Correct it.", option)
        return estimate, se

    def refuse_unannounced_ratios(self) -> None:
        """Read as a difference, an odds ratio of 1 would look like a strong effect."""
        if self.measure or not self.intervals:
            return
        intervals = np.hstack(self.intervals)
        if not intervals.size or (intervals <= 0).any():
            return
        if _lopsidedness(*np.log(intervals)).mean() < _lopsidedness(*intervals).mean() / 2:
            raise InputError(
                f"The intervals of {self.table.source} look like those of ratios, such as odds or hazard ratios, "
                "for which no effect is 1. Pass --measure ratio if they are, or --measure difference if not.",
                "measure",
            )


def _lopsidedness(estimate: Values, low: Values, high: Values) -> Values:
    return np.abs(high + low - 2 * estimate) / (high - low)
