"""Estimates with their precision, from standard errors, variances or intervals, as differences or as ratios."""

import re
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from holdsup.errors import InputError, between, choice
from holdsup.mentions import Option
from holdsup.stats.replication.conventions import Values, upper_quantile
from holdsup.tables import cells
from holdsup.tables.table import Table

SCALES = ("difference", "ratio")
PRECISIONS = (("se",), ("lower", "upper"), ("variance",))
# Rounding leaves a symmetric interval less lopsided than this share of its width.
_MOST_LOPSIDED = 0.25
_USUAL_RATIOS = 0.02, 50
_NAMES_A_RATIO = re.compile(r"(?!.*(?<![a-z])(log|ln))(.*ratio|(a|c)?(or|hr|rr)([\W_].*)?$)")
_MOST_JUDGED = 200
_COUNTS = ("events_t", "n_t", "events_c", "n_c")
_NOUNS = {"se": "a standard error", "variance": "a variance"}


class Effect(NamedTuple):
    """One value for each row of the table. A ratio is given as its logarithm."""

    estimate: Values
    se: Values
    variance: Values


class EffectReader:
    """Collects the first problem of each row, so that a bad row stops no other.

    With `is_strict`, only an empty cell leaves its row out, and an impossible one is an error. `used` gathers the
    roles that were read, and `precisions` those that gave the standard errors.
    """

    def __init__(self, table: Table, confidence: float, measure: str | None, *, is_strict: bool = False) -> None:
        self.table, self.is_strict = table, is_strict
        self.measure = measure and choice("measure", measure, SCALES)
        self.confidence = between("confidence", confidence, 0, 1)
        self.problems: dict[int, str] = {}
        self.used: list[str] = []
        self.precisions: list[str] = []

    def reject(self, rows: Values, problem: str, role: str | None = None, rule: str = "") -> None:
        """`rule` is what the cell under `role` breaks, where that makes it impossible."""
        for row in rows.nonzero()[0].tolist():
            if self.is_strict and role and row not in self.problems:
                found = f"{rule}, but the cell holds {self.table.labels(role)[row][:60]!r}."
                raise self.table.error(row, role, f"{found} Correct it, or leave it empty to skip this row.")
            self.problems.setdefault(row, problem)

    def numbers(self, role: str, needed: Values = True) -> Values:
        """The column, with a problem noted in each needed row that has no number."""
        table = self.table
        self.used.append(role)
        try:
            values = table.numbers(role)
        except InputError:
            if self.is_strict:
                raise
            # Words spoil their own row only. What still fails, such as an unclear decimal mark, concerns every row.
            columns, index = list(table.columns), table.index(role)
            columns[index] = column = list(columns[index])
            for row, (cell, is_needed) in enumerate(zip(column, np.broadcast_to(needed, len(table)), strict=True)):
                if not (cells.is_number(cell) or cells.is_missing(cell)):
                    column[row] = ""
                    if is_needed:
                        self.problems.setdefault(row, f"{table.name(role)} is {str(cell)[:30]!r}, not a number")
            values = replace(table, columns=columns).numbers(role)
        for row in np.isnan(values).nonzero()[0].tolist():
            if needed if isinstance(needed, bool) else needed[row]:
                self.problems.setdefault(row, table.why_missing(row, role))
        return values

    def above(self, bound: float, role: str, needed: Values = True) -> Values:
        values = self.numbers(role, needed)
        self.reject_up_to(bound, values, role, needed)
        return values

    def reject_up_to(self, bound: float, values: Values, role: str, needed: Values = True) -> None:
        if len((too_low := values <= bound).nonzero()[0]):
            rule = f"{_NOUNS.get(role, 'a ratio')} must be above {bound}"
            self.reject(needed & too_low, f"{self.table.name(role)} is not above {bound}", role, rule)

    def effect(self, side: str = "") -> Effect:
        """`side` is the roles' ending. Where a table has both, an interval stands in for a blank standard error."""
        table, layout = self.table, self.table.layouts[0]
        se, variance, lower, upper = (role + side for role in ("se", "variance", "lower", "upper"))
        if se in table.roles and variance in table.roles and table.is_assigned(se) == table.is_assigned(variance):
            raise InputError(
                f"{table.source} has both {table.name(se)!r} and {table.name(variance)!r}, which could disagree. Give "
                f"only one of them, or choose as in {Option('columns', {se: table.name(se)})}.",
                "columns",
            )
        role = se if se in layout else variance if variance in layout else None
        role = role or (variance if variance in table.roles and not table.is_assigned(lower) else None)
        estimate = self._on_scale(f"estimate{side}")
        has_interval = lower in table.roles and upper in table.roles
        given = self.numbers(role, needed=not has_interval) if role else np.full(len(table), np.nan)
        if role:
            self.reject_up_to(0, given, role)
            self.precisions.append(repr(table.name(role)))
        with np.errstate(all="ignore"):
            found = Effect(estimate, np.sqrt(given), given) if role == variance else Effect(estimate, given, given**2)
            if not has_interval or not (is_blank := np.isnan(given)).any():
                return found
            widths = self._from_interval(estimate, side, is_blank)
            variances = np.where(is_blank, widths**2, found.variance)
        return Effect(estimate, np.where(is_blank, widths, found.se), variances)

    def _from_interval(self, estimate: Values, side: str, needed: Values) -> Values:
        lower, upper = f"lower{side}", f"upper{side}"
        low, high = self._on_scale(lower, needed), self._on_scale(upper, needed)
        ends = f"interval from {self.table.name(lower)} to {self.table.name(upper)}"
        outside = needed & ~((low < estimate) & (estimate < high))
        self.reject(outside, f"the estimate is not inside the {ends}", f"estimate{side}", f"it must lie in the {ends}")
        lopsided = needed & (_lopsidedness(estimate, low, high) > _MOST_LOPSIDED)
        self.reject(lopsided, f"the {ends} is not symmetric about the estimate")
        self.precisions.append(f"the {100 * self.confidence:g}% {ends}")
        return (high - low) / (2 * upper_quantile((1 - self.confidence) / 2))

    def understood(self, *estimates: str) -> str:
        scale = "ratios, and analysed as their logarithms" if self.measure == "ratio" else "differences: 0 is no effect"
        names = " and ".join(repr(self.table.name(role)) for role in estimates)
        return (
            f"The estimates in {names} were read as {scale}. Their precision is from {' and '.join(self.precisions)}."
        )

    def _on_scale(self, role: str, needed: Values = True) -> Values:
        if self.measure != "ratio":
            return self.numbers(role, needed)
        with np.errstate(all="ignore"):
            return np.log(self.above(0, role, needed))

    def refuse_unannounced_ratios(self, *sides: str) -> None:
        """Read as a difference, an odds ratio of 1 would look like a strong effect."""
        table = self.table
        parts = [[role + side for role in ("estimate", "lower", "upper")] for side in sides]
        is_named = any(_NAMES_A_RATIO.match(table.name(roles[0]).casefold()) for roles in parts)
        is_counted = all(role in table.roles for role in _COUNTS)
        if self.measure or not (is_named or is_counted or any(roles[1] in table.roles for roles in parts)):
            return
        quiet, blank = EffectReader(table, self.confidence, None), np.full(len(table), np.nan)
        found = np.hstack(
            [[quiet.numbers(role) if role in table.roles else blank for role in roles] for roles in parts]
        )
        if (found[0] <= 0).any() or (found < 0).any():
            return
        whole = found[:, (found[1] > 0) & (found[1] < found[0]) & (found[0] < found[2])][:, :_MOST_JUDGED]
        if is_named or (whole.size and _fit_ratios(whole)) or (is_counted and _follow_counts(quiet, found[0])):
            raise InputError(
                f"The estimates of {table.source} look like ratios, such as odds or hazard ratios, for which no effect "
                f"is 1. Give {Option('measure', 'ratio')} if they are, or {Option('measure', 'difference')} if no "
                "effect is 0. The standard error of a ratio must be that of its logarithm.",
                "measure",
            )


def _follow_counts(reader: EffectReader, estimates: Values) -> bool:
    """Whether the estimates are nearer to the ratios of the table's own counts than to their logarithms."""
    a, n_t, c, n_c = map(reader.numbers, _COUNTS)
    with np.errstate(all="ignore"):
        ratios = (a + 0.5) / (n_t - a + 0.5) * (n_c - c + 0.5) / (c + 0.5)
        return bool(np.nansum(np.abs(np.log(estimates / ratios))) < np.nansum(np.abs(estimates - np.log(ratios))) / 2)


def _fit_ratios(intervals: Values) -> bool:
    """Whether intervals (3, rows) are symmetric on the log scale: more than as they stand, or within their rounding."""
    estimate, low, high = intervals
    as_ratios, as_differences = _lopsidedness(*np.log(intervals)).mean(), _lopsidedness(*intervals).mean()
    if as_ratios < as_differences / 2:
        return True
    rounding = min(0.01, *map(cells.resolution, intervals.ravel().tolist())) / 2
    slack = rounding * (1 / low + 1 / high + 2 / estimate)
    fits = np.abs(np.log(low * high / estimate**2)) <= slack
    is_usual = _USUAL_RATIOS[0] < np.median(estimate) < _USUAL_RATIOS[1]
    return bool(is_usual and (as_ratios < as_differences or fits.mean() > 0.8))


def _lopsidedness(estimate: Values, low: Values, high: Values) -> Values:
    return np.abs(high + low - 2 * estimate) / (high - low)
