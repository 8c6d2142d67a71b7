"""Rows that summarise those above them, known by their values.

An animal can have the mean of the others by chance. So each match is weighed by how likely it is for one more animal
like those above, and by how unusual the row looks.
"""

import math
import re
from collections.abc import Iterable, Sequence
from statistics import median
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError
from holdsup.tables.cells import label, resolution
from holdsup.tables.table import Table

Floats = NDArray[np.float64]

# Below the first chance a row is left out, and below the second the user is asked.
CERTAIN, DOUBTFUL = 1e-6, 1e-4
# How often a row of data is set apart, or is named unlike the others.
UNUSUAL = 0.005
_WORD = re.compile(r"((grand |sub)?totals?|sum|summe|gesamt|means?|average|avg|mittelwert)\W*(\(.*\))?", re.I)
# These also name strains and subgroups (SD rats), so they count only where they stand once.
_PERHAPS_WORD = re.compile(r"(sd|sem|st\.? ?dev|median|overall|pooled)\W*", re.I)
_FEWEST_ABOVE = 3
_MOST_SUMMARIES = 12
_MOST_STARTS = 60
_MOST_SORTED = 5_000


class Summaries(NamedTuple):
    """The statistic in each row from `start` on, and the chance that rows of data would match so well."""

    start: int
    statistics: list[str]
    chance: float

    @property
    def rows(self) -> range:
        return range(self.start, self.start + len(self.statistics))


def find_summaries(values: Floats, oddness: Floats) -> Summaries | None:
    """The first block of rows that are likely summaries.

    values : (rows, groups), NaN where blank.
    oddness : (rows,), the chance that a row of data looks as each does; 1 for an ordinary row.
    """
    count = len(values)
    last = range(max(count - (_MOST_SUMMARIES if count <= _MOST_SORTED else 3), 0), count)
    best = None
    for start in sorted({*np.flatnonzero(oddness < 1)[:_MOST_STARTS].tolist(), *last}):
        if best and start >= best.rows.stop:
            break
        found = _block(values, start, oddness[start]) if start >= _FEWEST_ABOVE - (oddness[start] <= CERTAIN) else None
        # Few rows look unusual, so a weaker match of one of those is worth a question.
        limit = UNUSUAL / 4 if oddness[start] < 1 else DOUBTFUL if found and found.rows.stop == count else CERTAIN
        if found and found.chance < min(limit, best.chance if best else 1):
            best = found
    return best


def _block(values: Floats, start: int, oddness: float) -> Summaries | None:
    above: dict[int, _Above] = {}
    names: list[str] = []
    chance = oddness
    for row in values[start : start + _MOST_SUMMARIES]:
        possible = [name for name in _Above.NAMES[: None if names else -2] if name not in names]
        chances = {}
        for column, cell in enumerate(row.tolist()):
            if column not in above:
                above[column] = _Above(values[:start, column])
            if math.isnan(cell) and (above[column].count < 2 or oddness < 1):
                continue
            if not (possible := above[column].matching(cell, possible)):
                break
            chances[above[column].shape] = above[column].chance(cell)
        if not possible or not chances:
            break
        names.append(possible[0])
        chance *= 1 if possible[0] in _Above.NAMES[-2:] else math.prod(chances.values())
    return Summaries(start, names, chance) if names else None


def chance_of_match(cell: float, values: Floats) -> tuple[str, float] | None:
    """The statistic of these values that the cell equals, with the chance of that for one more like them."""
    above = _Above(values)
    names = above.matching(cell, _Above.NAMES[:-2]) if above.count >= _FEWEST_ABOVE else []
    return (names[0], above.chance(cell)) if names else None


class _Above:
    """The values of one group above a row."""

    # The last two repeat an animal's value, so they count only after another summary.
    NAMES = ("mean", "count", "SD", "SEM", "sum", "median", "variance", "population SD", "minimum", "maximum")

    def __init__(self, column: Floats) -> None:
        # Lists are quicker than arrays at the size of a group.
        self.values = values = [value for value in column.tolist() if value == value]
        self.count = n = len(values)
        self.statistics = {"count": float(n)}
        self.mean = self.sd = 0.0
        if n:
            self.mean = mean = sum(values) / n
            self.sd = sd = math.dist(values, [mean] * n) / math.sqrt(max(n - 1, 1))
            middle = median(values) if n <= _MOST_SORTED else math.nan
            figures = mean, n, sd, sd / n**0.5, mean * n, middle, sd * sd, sd * (1 - 1 / n) ** 0.5
            self.statistics = dict(zip(self.NAMES, (*figures, min(values), max(values)), strict=True))

    @property
    def shape(self) -> tuple[float, ...]:
        """Groups that differ only by a shift repeat one coincidence, so they count once."""
        return tuple(round(value - self.mean, 9) for value in self.values[:50])

    def matching(self, cell: float, names: Iterable[str]) -> list[str]:
        slack = 0.51 * resolution(cell) if math.isfinite(cell) else math.nan
        return [
            name
            for name in names
            if abs(self.statistics.get(name, math.nan) - cell) <= (0 if name == "count" else slack + 1e-9 * abs(cell))
        ]

    def chance(self, cell: float) -> float:
        """By the t distribution of a further value, whose heavy tails allow for skewed data."""
        window, df = max(resolution(cell), 2e-9 * abs(cell)), min(max(self.count - 1, 1), 3)
        scale = max(self.sd * math.sqrt(1 + 1 / max(self.count, 1)), window)
        density = 0.37 / scale * (1 + min(abs(cell - self.mean) / scale, 1e30) ** 2 / df) ** (-(df + 1) / 2)
        # A median is one of the values, so only further ties show that values recur.
        ties = (self.values.count(cell) - 1) / self.count if self.count else 1.0
        return min(1.0, max(window * density, ties))


def named_as_summaries(table: Table, columns: Iterable[int]) -> dict[int, int]:
    """The rows with a label such as Total, each with that label's column."""
    found: dict[int, int] = {}
    for index in columns:
        cells = table.columns[index]
        for cell in () if isinstance(cells, np.ndarray) else set(cells):
            text = cell.strip() if isinstance(cell, str) else ""
            if text[:1].isalpha() and (
                _WORD.fullmatch(text) or (_PERHAPS_WORD.fullmatch(text) and cells.count(cell) == 1)
            ):
                found |= {row: index for row, each in enumerate(cells) if each == cell}
    return found


def oddness_of(table: Table, labels: Sequence[int], rows: Sequence[int] | None = None) -> Floats:
    """For each of these rows: whether an empty row stands above it, and whether its labels break their pattern."""
    rows = range(len(table)) if rows is None else rows
    oddness = np.ones(len(rows))
    if len(rows) > _MOST_SORTED:
        return oddness
    if table.rows[-1] - table.rows[0] >= len(table):
        taken = {*table.rows.tolist(), *(each.row for each in table.omissions)}
        oddness[[table.rows[row] - 1 not in taken for row in rows]] = UNUSUAL
    for index in labels:
        # Counting is written as a number or a letter, and a blank remark is also a pattern.
        shapes = [re.sub(r"\d+|^.$", "#", label(table.columns[index][row])) for row in rows]
        change = next((at for at, shape in enumerate(shapes) if shape != shapes[0]), None)
        has_digits = ["#" in shape for shape in shapes]
        if has_digits[:_FEWEST_ABOVE] == [True] * _FEWEST_ABOVE and not all(has_digits):
            change = has_digits.index(False)
        if change and change >= _FEWEST_ABOVE:
            oddness[change] = min(oddness[change] * UNUSUAL**0.5, UNUSUAL)
    if named := named_as_summaries(table, labels):
        oddness[[row in named for row in rows]] = CERTAIN / 2
    return oddness


def doubted(table: Table, rows: Iterable[int], column: int, cause: str) -> InputError:
    """The question about rows that may be summaries."""
    doubtful = sorted(rows)
    others = table.keeping(set(range(len(table))) - set(doubtful))
    advice = f"To leave it out, give {others}. If it is data, give {table.keeping(range(len(table)))}."
    return table.error(doubtful[0], column, f"{cause}. {advice}", "rows")


def refuse_named_summaries(table: Table, columns: Iterable[int], unused: Iterable[int] = ()) -> None:
    """For rows that are called Total or the like, and whose values do not show it. Chosen rows are data."""
    named = {} if table.choices.rows is not None else named_as_summaries(table, columns)
    if rows := sorted(set(named) - set(unused)):
        text = label(table.columns[named[rows[0]]][rows[0]])
        cause = f"the cell holds {text!r}, so the row looks like a summary of the others, not like data"
        raise doubted(table, rows, named[rows[0]], cause)
