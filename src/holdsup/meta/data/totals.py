"""Rows of a review that are totals of others: RevMan's headings, and any that the figures give away."""

from dataclasses import replace

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.data.measures import MEASURES
from holdsup.tables import Table
from holdsup.tables.cells import bare, resolution
from holdsup.tables.summary_rows import doubted

_ANALYSIS = ("Comparison Number", "Outcome Number", "Analysis group", "Analysis number")
# RevMan 5 fills these only in the row of an outcome or a subgroup.
_OF_TOTALS = ("Data Type", "Q", "Z", "df")
_REVMAN_MEASURES = {"or": "odds-ratio", "rr": "risk-ratio", "md": "md", "smd": "smd", "stdmd": "smd"}
_MOST_ROWS_SEARCHED = 5_000


def is_revman(table: Table) -> bool:
    return len(table.names) > 5 and len({*map(bare, table.names)} & {*map(bare, _ANALYSIS)}) > 1


def revman_studies(table: Table) -> tuple[Table, str | None]:
    """The studies of one analysis, with the layouts that they fill, and the measure that RevMan used for them."""
    marks = [table.labels(name) for name in _OF_TOTALS if table.has(name)]
    is_total = np.array([any(cells) for cells in zip(*marks, [""] * len(table), strict=True)])
    if table.has("Outcome Number"):
        is_total |= np.array(table.labels("Outcome Number")) == "0"
    measures = {bare(cell) for cell in table.labels("Effect Measure") if cell} if table.has("Effect Measure") else set()
    table = table.without(dict.fromkeys(np.flatnonzero(is_total).tolist(), "RevMan's heading or total"))
    names = [name for name in _ANALYSIS if table.has(name)]
    analyses = list(dict.fromkeys(zip(*map(table.labels, names), strict=True)))
    if len(analyses) != 1:
        first = Option("where", dict(zip(names, analyses[0], strict=True)) if analyses else None)
        raise InputError(
            f"{table.source} holds {len(analyses)} of RevMan's analyses. Choose one, as in {first}.", "where"
        )
    # RevMan writes 0 into the columns of other kinds of data, and its own estimates are rounded ratios.
    filled = [layout for layout in table.layouts if (table.numbers(layout[0 if "events_t" in layout else 1]) > 0).any()]
    layouts = sorted(filled, key=lambda layout: "estimate" in layout) or table.layouts
    measure = _REVMAN_MEASURES.get(measures.pop()) if len(measures) == 1 else None
    table = replace(table, layouts=layouts, filters=[*table.filters, *map(table.index, names)])
    return table, measure if measure and layouts[0] in MEASURES[measure].layouts else None


def without_totals(table: Table) -> Table:
    """Without a first or last row whose figures are those of all the others together."""
    layout = table.layouts[0]
    if not 2 < len(table) <= _MOST_ROWS_SEARCHED or table.stated or table.choices.rows is not None:
        return table
    is_sum = _adds_up if "n_t" in layout or "events_t" in layout else _is_weighted_mean
    if is_sum is _is_weighted_mean and layout[1] not in ("se", "variance"):
        return table
    values = {role: table.numbers(role) for role in layout}
    # A total is the largest study, or the most precise.
    size = -values[layout[1]] if is_sum is _is_weighted_mean else values["n_t" if "n_t" in layout else layout[1]]
    for row in (len(table) - 1, 0):
        if not (size > size[row]).any() and is_sum(
            {role: cells[row] for role, cells in values.items()},
            {role: np.delete(cells, row) for role, cells in values.items()},
        ):
            if len(table) > 3:
                return table.without({row: "the total of the other rows"})
            raise doubted(table, [row], table.index(layout[0]), "this row equals the total of the others")
    if "events_t" in layout:
        _refuse_subtotals(table, np.nan_to_num(np.array(list(values.values())).T))
    return table


def _adds_up(own: dict[str, float], others: dict[str, np.ndarray]) -> bool:
    if not all(own[role] == np.nansum(others[role]) for role in own if role.startswith(("n", "events"))):
        return False
    means = [role for role in ("m_t", "m_c") if role in own]
    sizes = (np.nan_to_num(others[f"n{role[1:]}"]) for role in means)
    return all(
        abs(np.nansum(others[role] * n) - own[role] * n.sum()) <= resolution(np.nan_to_num(own[role])) * n.sum()
        for role, n in zip(means, sizes, strict=True)
    )


def _is_weighted_mean(own: dict[str, float], others: dict[str, np.ndarray]) -> bool:
    """As a fixed-effect analysis gives it. A large study can come close by chance, so both must agree to two digits."""
    role, power = ("se", 2) if "se" in own else ("variance", 1)
    if not ((others[role] > 0).all() and np.isfinite([own["estimate"], own[role], *others["estimate"]]).all()):
        return False
    with np.errstate(all="ignore"):
        weights = others[role] ** -power
        mean, precision = weights @ others["estimate"] / weights.sum(), weights.sum() ** (-1 / power)
        se = weights.sum() ** -0.5
    return bool(
        abs(mean - own["estimate"]) <= min(resolution(own["estimate"]), se / 10)
        and abs(precision - own[role]) <= min(resolution(own[role]), precision / 20)
        and np.ptp(others["estimate"]) > 0
    )


def _refuse_subtotals(table: Table, counts: np.ndarray) -> None:
    """counts : (rows, 4). A row that equals three or more above or below it in all four may be a subgroup's total."""
    sums = np.vstack([np.zeros(4), counts.cumsum(axis=0)])
    where = {tuple(each): row for row, each in enumerate(sums.tolist())}
    found = [
        row
        for row in np.flatnonzero(counts.min(axis=1) > 0).tolist()
        if row - where.get(tuple((sums[row] - counts[row]).tolist()), row) >= 3
        or where.get(tuple((sums[row + 1] + counts[row]).tolist()), 0) - row > 3
    ]
    if found:
        raise doubted(table, found, table.index("events_t"), "this row equals the total of those next to it")
