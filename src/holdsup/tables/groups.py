"""Measurements by group, from a long table, a wide table or summaries."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from holdsup.errors import InputError, choice, listing
from holdsup.tables.cells import fold, is_number, is_starred, likeness, look_alikes
from holdsup.tables.reading import read_table
from holdsup.tables.sources import Source
from holdsup.tables.table import Table, twice
from holdsup.tables.usage import Usage

_LONG, _WITH_SD, _WITH_SEM = ("group", "value"), ("group", "mean", "sd", "n"), ("group", "mean", "sem", "n")
LAYOUTS = (_LONG, _WITH_SD, _WITH_SEM)
_IDENTIFIER = re.compile(r"|#|(animal|mouse|rat|subject|sample|replicate|rep|row|index)?_?(id|no\.?|nr\.?|number|#)?")
_HOUSING = re.compile(r"(cage|litter|tank|pen)_?(id|no\.?|number)?")
_REMARKS = re.compile(r"(remark|note|comment)s?|bemerkung(en)?")
_LARGEST = 1e100
MAX_GROUPS = 300


class Measured(NamedTuple):
    """One group. `values` is empty where only summaries were given."""

    n: int
    mean: float
    squares: float
    values: NDArray[np.float64]

    @classmethod
    def of(cls, values: NDArray[np.float64]) -> "Measured":
        # Ten times 0.3 has a mean of 0.29999999999999993, which must not pass for variation.
        if np.ptp(values) <= 1e-14 * np.abs(values).max():
            return cls(len(values), float(values[0]), 0.0, values)
        return cls(len(values), float(values.mean()), float(values.var() * len(values)), values)


@dataclass(frozen=True)
class Groups:
    """`stages` maps a stage's label ("" without a stage column) to its groups, in the order given."""

    stages: dict[str, dict[str, Measured]]
    usage: Usage
    outcome: str = "Value"
    remarks: Sequence[str] = ()
    unit: str = "animal"

    def notes(self) -> list[str]:
        names = (name for groups in self.stages.values() for name in groups)
        return [str(self.usage), *self.remarks, *look_alikes(names)]


def read_groups(
    source: Source,
    *,
    by_stage: bool = False,
    cluster: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Groups:
    layout = layout and choice("layout", layout, ("long", "wide"))
    layouts = () if layout == "wide" else LAYOUTS
    is_long = layout == "long" or bool(columns or cluster)
    table = read_table(
        source, *layouts, optional=["stage"], columns=columns, sheet=sheet, decimal=decimal, required=is_long
    )
    stages = table.labels("stage") if "stage" in table.roles else [""] * len(table)
    if not by_stage and len(set(stages) - {""}) > 1:
        raise InputError(f"{table.source} holds several stages. Use confirm for those, or keep the rows of one stage.")
    has_stages = by_stage and "stage" in table.roles
    stages = stages if has_stages else [""] * len(table)
    if has_stages and "" in stages:
        raise table.error(stages.index(""), "stage", "the cell is empty. Give each row its stage, 1 or 2.")
    if layouts and table.has(*_LONG):
        return _long(table, stages, cluster)
    if cluster:
        raise InputError("Cage means need a row per animal, with the columns group and value.", "cluster")
    if layouts and (table.has(*_WITH_SD) or table.has(*_WITH_SEM)):
        return _summaries(table, stages)
    return _wide(table, stages, is_certain=layout == "wide")


def _check_count(table: Table, labels: Sequence[str]) -> None:
    if len(groups := dict.fromkeys(filter(None, labels))) > MAX_GROUPS:
        raise InputError(
            f"{table.source} has {len(groups):,} groups ({listing(groups)}), past the limit of {MAX_GROUPS}. "
            "Check the column that names the groups."
        )


def _values(table: Table, column: str | int) -> NDArray[np.float64]:
    values = table.numbers(column)
    if len(huge := np.flatnonzero(np.abs(values) > _LARGEST)):
        raise table.error(huge[0], column, f"{values[huge[0]]:g} is past the limit of {_LARGEST:g}. Check the cell.")
    return values


def _long(table: Table, stages: list[str], cluster: str | None) -> Groups:
    labels, values = table.labels("group"), _values(table, "value")
    _check_count(table, labels)
    left_out = {row: table.why_missing(row, "value") for row in np.flatnonzero(np.isnan(values)).tolist()}
    rows: dict[tuple[str, str], list[int]] = {}
    for row, key in enumerate(zip(stages, labels, strict=True)):
        if row not in left_out:
            rows.setdefault(key, []).append(row)
    _refuse_slips(table, rows)
    units = _cluster_means(table, cluster, rows, values) if cluster else {key: values[at] for key, at in rows.items()}
    found: dict[str, dict[str, Measured]] = {}
    for (stage, label), chosen in rows.items():
        if not label:
            # Merged cells look like this too, and dropping them would lose most of the data.
            raise table.error(
                chosen[0], "group", "the cell is empty, but the row has a value. Give each row its group."
            )
        found.setdefault(stage, {})[label] = Measured.of(units[stage, label])
    if cluster:
        remarks = [f"The unit is the mean of each {table.name(cluster)}, so n counts those."]
    else:
        remarks = [
            f"The column {name!r} was not used. If each had one treatment, give it as --cluster: counting their "
            "animals singly makes p too small."
            for name in table.names
            if _HOUSING.fullmatch(fold(name))
        ]
    return Groups(found, table.usage(left_out), table.name("value"), remarks, "cluster" if cluster else "animal")


def _cluster_means(
    table: Table, column: str, rows: Mapping[tuple[str, str], list[int]], values: NDArray[np.float64]
) -> dict[tuple[str, str], NDArray[np.float64]]:
    """Names need only be distinct within a group, since cages are often numbered anew in each."""
    names, means = np.array(table.labels(column), dtype=object), {}
    for key, chosen in rows.items():
        if "" in names[chosen]:
            row = chosen[names[chosen].tolist().index("")]
            raise table.error(row, column, "the cell is empty. Give each animal its cage or litter.")
        _, codes = np.unique(names[chosen], return_inverse=True)
        means[key] = np.bincount(codes, values[chosen]) / np.bincount(codes)
    return means


def _refuse_slips(table: Table, rows: Mapping[tuple[str, str], list[int]]) -> None:
    """Aa and aa may be two genotypes, but one CTRL among nine ctrl is a slip. Labels are never merged."""
    commonest: dict[tuple[str, str], tuple[str, int]] = {}
    for (stage, label), chosen in sorted(rows.items(), key=lambda entry: -len(entry[1])):
        usual, count = commonest.setdefault((stage, likeness(label)), (label, len(chosen)))
        if 2 * len(chosen) <= count and len(chosen) <= 2:
            problem = (
                f"the cell holds {label!r}, but {count} other rows have {usual!r}. Spell them alike, or rename it."
            )
            raise table.error(chosen[0], "group", problem)


def _summaries(table: Table, stages: list[str]) -> Groups:
    _check_count(table, table.labels("group"))
    spread = "sd" if table.has("sd") else "sem"
    means, spreads, sizes = (_values(table, column) for column in ("mean", spread, "n"))
    found: dict[str, dict[str, Measured]] = {}
    for row, (stage, label) in enumerate(zip(stages, table.labels("group"), strict=True)):
        checks = {
            "group": (label and label not in found.get(stage, ()), "each group needs a name, once in a stage"),
            "mean": (np.isfinite(means[row]), "a mean is needed"),
            spread: (spreads[row] >= 0, "a spread of 0 or more is needed"),
            "n": (1 <= sizes[row] <= 1e9 and sizes[row] % 1 == 0, "n must be a whole number from 1 to a billion"),
        }
        for column, (is_fine, need) in checks.items():
            if not is_fine:
                raise table.error(row, column, f"{need}, but the cell holds {table.labels(column)[row]!r}. Correct it.")
        variance = spreads[row] ** 2 * (sizes[row] if spread == "sem" else 1)
        found.setdefault(stage, {})[label] = Measured(
            int(sizes[row]), means[row], variance * (sizes[row] - 1), np.empty(0)
        )
    return Groups(found, table.usage())


def _wide(table: Table, stages: list[str], *, is_certain: bool) -> Groups:
    indices = [index for index in range(len(table.names)) if index != table.roles.get("stage")]
    omissions: list[tuple[object, str]] = []
    if indices and _IDENTIFIER.fullmatch(fold(table.names[indices[0]])) and len(indices) > 2 and not is_certain:
        omissions.append((f"column {indices.pop(0) + 1}", "names of animals"))
    remarks = [index for index in indices if _REMARKS.fullmatch(fold(table.names[index]))]
    omissions += [(f"column {index + 1}", "remarks") for index in remarks]
    indices = [index for index in indices if any(table.labels(index)) and index not in remarks]
    _check_count(table, [table.names[index] for index in indices])
    if not is_certain:
        _refuse_if_not_wide(table, indices)
    found: dict[str, dict[str, Measured]] = {}
    columns = {index: _values(table, index) for index in indices}
    in_stage = {stage: np.array(stages) == stage for stage in dict.fromkeys(stages)}
    for index, values in columns.items():
        name, is_there = table.names[index], ~np.isnan(values)
        if not name:
            raise InputError(f"{table.source}: column {index + 1} has values but no header. Name its group.")
        if table.names.count(name) > 1:
            raise twice(table.source, table.names, [other for other, each in enumerate(table.names) if each == name])
        omissions += _omitted(table, index, is_there)
        for stage, rows in in_stage.items():
            if (rows & is_there).any():
                found.setdefault(stage, {})[name] = Measured.of(values[rows & is_there])
    _refuse_unlabelled_summary(table, columns)
    used = sum(group.n for groups in found.values() for group in groups.values())
    return Groups(found, Usage.of(f"{table.source} (a column per group)", used, omissions, "value"))


def _omitted(table: Table, index: int, is_there: NDArray[np.bool_]) -> Iterator[tuple[object, str]]:
    """Blanks under a shorter group's last value are not omissions."""
    last = np.flatnonzero(is_there).max(initial=-1)
    labels = table.labels(index)
    for row in np.flatnonzero(~is_there):
        if row < last or labels[row]:
            reason = "excluded with a star" if is_starred(labels[row]) else "no value"
            yield f"{table.names[index]} row {table.rows[row]}", reason


def _refuse_if_not_wide(table: Table, indices: list[int]) -> None:
    """A long table under other column names must not be read as one column per group."""

    def doubt(index: int) -> str | None:
        name = fold(table.names[index])
        if name in _LONG or _HOUSING.fullmatch(name) or not table.is_numeric(index):
            return "is not a group's measurements" if any(table.labels(index)[:10_000]) else None
        if name and _IDENTIFIER.fullmatch(name):
            return "looks like names of animals"
        values = table.numbers(index)
        _, counts = np.unique(values, return_counts=True)
        if len(values) >= 6 and (np.diff(values) == 1).all():
            return "only counts the rows"
        is_coded = len(counts) > 1 and counts.min() >= 3 and not np.isnan(values).any()
        others = (len(np.unique(table.numbers(other))) for other in indices if table.is_numeric(other))
        return "looks like codes of groups" if is_coded and max(others) > 2.5 * len(counts) else None

    for index in indices:
        if reason := doubt(index):
            raise InputError(
                f"{table.source} has no columns 'group' and 'value', and is not a column per group either, since "
                f"{table.names[index]!r} {reason}. Its header holds {listing(table.names)}. Assign the columns with "
                "--column group=NAME --column value=NAME or, if each is a group after all, use --layout wide.",
                "columns",
            )
    if all(map(is_number, table.names)):
        raise InputError(
            f"{table.source}: the first row holds only numbers ({listing(table.names)}). Put a name above each "
            "column or, if these are the groups' names, use --layout wide.",
            "layout",
        )


def _refuse_unlabelled_summary(table: Table, columns: Mapping[int, NDArray[np.float64]]) -> None:
    if len(table) < 4 or len(columns) < 2 or any(np.isnan(values[:-1]).all() for values in columns.values()):
        return
    is_set_apart = table.rows[-1] - table.rows[-2] > 1
    for summary, applies in ((np.nansum, len(table) > 4), (np.nanmean, is_set_apart)):
        if applies and all(v[-1] and abs(summary(v[:-1]) - v[-1]) <= 2e-3 * abs(v[-1]) for v in columns.values()):
            problem = "this row is the sum or mean of those above, not an animal. Delete it."
            raise table.error(len(table) - 1, next(iter(columns)), problem)
