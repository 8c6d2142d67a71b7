"""What a meta-regression is fitted to: studies, or the differences within replication pairs, with their covariates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.meta.data.rows import Rows, complete_rows
from holdsup.meta.data.studies import ALIASES, chosen_layout, studies_of, study_layouts
from holdsup.model.formula import Variable
from holdsup.report.wording import counted
from holdsup.stats.meta.weighted import Floats
from holdsup.tables import Source, Table, pairs, read_table
from holdsup.tables.cells import fold

_PAIRED = ("estimate_o", "se_o", "estimate_r", "se_r")
OBSERVED_ALIASES = pairs.ALIASES | ALIASES


def observed_layouts(measure: str | None) -> tuple[tuple[str, ...], ...]:
    """Pairs as `assess` reads them, or studies as `pool` does. Estimates go before what they can be computed from."""
    if measure is not None:
        return tuple(pairs.LAYOUTS) if fold(measure) in pairs.MEASURES else study_layouts(measure)
    studies = study_layouts(None)
    return (pairs.LAYOUTS[0], *studies[:2], *pairs.LAYOUTS[1:], *studies[2:])


@dataclass(frozen=True, eq=False)
class Observations:
    """`covariates` holds, by the name that a formula uses, an array of numbers or a list of labels."""

    rows: Rows
    y: Floats
    v: Floats
    covariates: Mapping[str, Floats | list[str]]
    derived: Mapping[str, Floats]
    outcome: str
    remarks: Sequence[str]

    @property
    def are_pairs(self) -> bool:
        return "se_o" in self.derived

    @property
    def unit(self) -> tuple[str, str]:
        return ("pair", "pairs") if self.are_pairs else ("study", "studies")

    def notes(self) -> list[str]:
        notes = [*self.rows.notes(), *self.remarks]
        if not self.are_pairs and len(set(self.rows.names)) < len(self.y):
            notes.append("Some study names repeat, but the rows were taken as independent.")
        return notes


def read_observations(
    data: Source,
    variables: Iterable[Variable],
    *,
    measure: str | None = None,
    columns: Mapping[str, str] | None = None,
    **reading: Any,
) -> Observations:
    """Rows that lack the outcome or any of the variables are left out, and counted."""
    layouts = observed_layouts(measure)
    table = read_table(data, *layouts, aliases=OBSERVED_ALIASES, columns=columns, **reading)
    layout = chosen_layout(table, layouts, columns or {})
    paired = pairs.pairs_of(table, measure=measure) if layout in pairs.LAYOUTS else None
    computed = (*_PAIRED, "se", "variance") if paired else ("se", "variance")
    variables = list(variables)
    as_derived = {one.column: role for one in variables if (role := _derived_role(table, one.column, computed, layout))}
    labelled = list(
        dict.fromkeys(one.column for one in variables if one.column not in as_derived and _is_factor(table, one))
    )
    numeric = [one.column for one in variables if one.column not in as_derived and one.column not in labelled]
    needed, unusable = (numeric, paired.problems) if paired else ([*layout, *numeric], {})
    rows = complete_rows(table, needed, labelled, unusable)
    if paired:
        derived, remarks = _oriented(rows, paired)
        y, v = derived["estimate_o"] - derived["estimate_r"], derived["se_o"] ** 2 + derived["se_r"] ** 2
        outcome = "original minus replication" + f" ({paired.scale})" * bool(paired.scale)
    else:
        studies = studies_of(rows, layout, measure)
        y, v, outcome, derived, remarks = (
            studies.estimate,
            studies.variance,
            studies.measure_name,
            {},
            [*studies.remarks],
        )
    derived |= {"se": np.sqrt(v), "variance": v}
    covariates: dict[str, Floats | list[str]] = {name: derived[role] for name, role in as_derived.items()}
    covariates |= {name: rows.values[name] for name in numeric} | {name: rows.labels(name) for name in labelled}
    return Observations(rows, y, v, covariates, derived, outcome, remarks)


def _derived_role(table: Table, name: str, computed: Sequence[str], layout: Sequence[str]) -> str | None:
    """The computed quantity that a name stands for: its own column after orienting, or one that the table lacks."""
    if not table.has(name):
        return fold(name) if fold(name) in computed else None
    index = table.index(name)
    return next((role for role in layout if role in computed and table.roles[role] == index), None)


def _is_factor(table: Table, variable: Variable) -> bool:
    if variable.function == "factor":
        return True
    # Under a function or power a column must be numbers, so that a stray word in it is named.
    return not (variable.function or variable.power != 1 or table.is_numeric(variable.column))


def _oriented(rows: Rows, paired: pairs.Pairs) -> tuple[dict[str, Floats], list[str]]:
    """Each pair with both signs turned where that makes the original positive."""
    values = {role: getattr(paired, role)[rows.kept] for role in _PAIRED}
    negative = values["estimate_o"] < 0
    if not negative.any():
        return values, []
    values |= {role: np.where(negative, -values[role], values[role]) for role in ("estimate_o", "estimate_r")}
    return values, [f"In {counted(int(negative.sum()), 'pair')} both signs were turned, to make the original positive."]


def read_new_rows(
    data: Source, fitted: Observations, names: Iterable[str], **reading: Any
) -> tuple[Rows, dict[str, Floats | list[str]], Floats]:
    """The covariates of rows to predict, and their sampling variances where the table gives them."""
    table, names = read_table(data, aliases=OBSERVED_ALIASES, **reading), list(names)
    spreads = [("se_o", "se_r")] * fitted.are_pairs + [("se",), ("variance",)]
    spread = next((roles for roles in spreads if all(role in table.roles for role in roles)), ())
    parts = [table.numbers(role) for role in spread]
    for role, values in zip(spread, parts, strict=True):
        if (values <= 0).any():
            raise table.error(int((values <= 0).argmax()), role, "it must be above 0. Correct it, or leave it empty.")
    v = sum(
        (values if spread == ("variance",) else values**2 for values in parts),
        np.full(len(table), 0.0 if parts else np.nan),
    )
    computed = {"se": np.sqrt(v), "variance": v} if parts else {}
    lacking = [name for name in names if not table.has(name) and fold(name) not in computed]
    if lacking:
        raise InputError(f"{table.source} has no column {lacking[0]!r}, which the model needs. Add it.")
    labelled = [name for name in names if isinstance(fitted.covariates[name], list)]
    rows = complete_rows(table, [name for name in names if name not in labelled and table.has(name)], labelled)
    covariates: dict[str, Floats | list[str]] = {name: rows.labels(name) for name in labelled}
    for name in set(names) - set(labelled):
        values = rows.values[name] if table.has(name) else computed[fold(name)][rows.kept]
        covariates[name] = np.abs(values) if fitted.covariates[name] is fitted.derived.get("estimate_o") else values
    return rows, covariates, v[rows.kept]
