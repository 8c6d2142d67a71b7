"""From a formula's terms to the columns of a design, for the fitted rows and for new ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.meta.data.observations import Observations
from holdsup.meta.data.rows import LARGEST, Rows
from holdsup.model.formula import FUNCTIONS, Term, Variable, term_name
from holdsup.report.wording import joined
from holdsup.stats.meta.design import DesignMatrix, RedundantColumn, design
from holdsup.stats.meta.weighted import Floats
from holdsup.tables.cells import label

Values = Mapping[str, Floats | list[str]]

MOST_COLUMNS = 200
MOST_WORK = 200_000_000  # rows × columns²


@dataclass(frozen=True, eq=False)
class Covariates:
    """The location or scale `part` of a model. `levels` lists each factor's levels, the baseline first."""

    part: str
    terms: tuple[Term, ...]
    levels: Mapping[Variable, Sequence[str]]
    observations: Observations

    @classmethod
    def of(cls, part: str, terms: Sequence[Term], observations: Observations) -> "Covariates":
        values = observations.covariates
        factors = (
            one for term in terms for one in term if one.function == "factor" or isinstance(values[one.column], list)
        )
        built = cls(part, tuple(terms), {one: _levels(one, values[one.column], part) for one in factors}, observations)
        count, n = 1 + sum(built.widths), len(observations.y)
        if count > MOST_COLUMNS or n * count**2 > MOST_WORK or count >= n:
            width, term = max(zip(built.widths, map(term_name, terms), strict=True), default=(0, ""))
            hint = f"; {term} alone has {width:,}" if width > 1 else ""
            need = (
                "more rows than that"
                if count >= n
                else f"at most {MOST_COLUMNS}, and rows × coefficients² up to {MOST_WORK:,}"
            )
            raise InputError(
                f"The {part} has {count:,} coefficient{'s' * (count > 1)}{hint}. A model needs {need}. "
                f"{observations.rows.usage} Use fewer terms or levels.",
                part,
            )
        return built

    @cached_property
    def _coding(self) -> list[list[Sequence[str | None]]]:
        """Per term and variable, the levels that get a column. As in R, all do if the rest is not a term too."""
        present = {frozenset(term) for term in ((), *self.terms)}
        return [
            [self.levels[one][frozenset(term) - {one} in present :] if one in self.levels else [None] for one in term]
            for term in self.terms
        ]

    @cached_property
    def widths(self) -> list[int]:
        return [prod(map(len, coding)) for coding in self._coding]

    @property
    def names(self) -> list[str]:
        """The intercept's name, and each column's."""
        return ["intercept"] + [
            ":".join(
                str(one) if level is None else f"{one.column}[{level}]" for one, level in zip(term, levels, strict=True)
            )
            for term, coding in zip(self.terms, self._coding, strict=True)
            for levels in product(*coding)
        ]

    @property
    def contrasts(self) -> list[str]:
        """What each column's slope compares, in words. Empty if any is crossed, since it then holds only at 0."""
        if any(len(term) > 1 or term[0].power != 1 for term in self.terms):
            return []
        return [
            f"for each unit of {one}"
            if level is None
            else f"where {one.column} is {level} rather than {self.levels[one][0]}"
            for (one,), (levels,) in zip(self.terms, self._coding, strict=True)
            for level in levels
        ]

    @cached_property
    def matrix(self) -> Floats:
        return self.evaluate(self.observations.covariates, len(self.observations.y), self.observations.rows)

    def evaluate(self, values: Values, count: int, rows: Rows | None = None) -> Floats:
        """The columns as [columns, count]. With `rows`, a value that cannot be used is refused by its place."""
        matrix, place = np.ones((sum(self.widths), count)), 0
        for term, coding in zip(self.terms, self._coding, strict=True):
            factors = [
                self._codes(one, values, rows) if one in self.levels else _numbers(one, values, rows) for one in term
            ]
            for levels in product(*coding):
                for one, found, level in zip(term, factors, levels, strict=True):
                    matrix[place] *= found if level is None else found == self.levels[one].index(level)
                place += 1
        return matrix

    def _codes(self, variable: Variable, values: Values, rows: Rows | None) -> np.ndarray:
        known = {level: code for code, level in enumerate(self.levels[variable])}
        codes = np.array([known.get(cell, -1) for cell in _labels(values[variable.column])])
        if rows is not None:
            rows.require(variable.column, codes >= 0, f"the model knows the levels {listing(known)}")
        return codes

    @cached_property
    def design(self) -> DesignMatrix:
        try:
            return design(self.matrix)
        except RedundantColumn as redundant:
            names = self.names[1:]
            others = joined([names[index] for index in redundant.made_of])
            cause = f"follows exactly from {others}" if others else "is the same in every row used"
            raise InputError(
                f"In the {self.part}, {names[redundant.index]} is redundant: it {cause}. Remove it.", self.part
            ) from None

    def without(self, terms: Sequence[Term]) -> DesignMatrix:
        """The design that is left when these terms' columns are dropped."""
        return design(self.matrix[np.repeat([term not in terms for term in self.terms], self.widths).astype(bool)])


def _labels(values: Floats | list[str]) -> list[str]:
    return values if isinstance(values, list) else [label(value) for value in values.tolist()]


def _levels(variable: Variable, values: Floats | list[str], part: str) -> list[str]:
    levels = sorted(set(_labels(values)), key=lambda level: (level.casefold(), level))
    if all(level.replace(".", "", 1).removeprefix("-").isdecimal() for level in levels):
        levels.sort(key=float)
    if len(levels) == 1:
        raise InputError(
            f"In the {part}, {variable} is redundant: it is {levels[0]!r} in every row used. Remove it.", part
        )
    if variable.baseline is not None and variable.baseline not in levels:
        advice = suggestion(variable.baseline, levels)
        raise InputError(f"Column {variable.column!r} has no level {variable.baseline!r}. {advice}", part)
    return sorted(levels, key=lambda level: level != variable.baseline)


def _numbers(variable: Variable, values: Values, rows: Rows | None) -> Floats:
    numbers = values[variable.column]
    if isinstance(numbers, list):
        raise InputError(f"Column {variable.column!r} is used as a factor and in {variable}. Use it in one way.")
    if not variable.function and variable.power == 1:
        return numbers
    with np.errstate(all="ignore"):
        numbers = (FUNCTIONS[variable.function](numbers) if variable.function else numbers) ** variable.power
    usable = np.abs(numbers) <= LARGEST
    if rows is not None and not usable.all():
        if not rows.table.has(variable.column):
            raise InputError(
                f"{variable} does not exist in row {rows.table.rows[rows.kept[usable.argmin()]]}. Remove it."
            )
        hint = " (log1p allows 0)" if variable.function.startswith("log") else ""
        rows.require(variable.column, usable, f"{variable} must exist{hint}")
    return numbers
