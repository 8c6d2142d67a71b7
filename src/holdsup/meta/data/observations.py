"""What a meta-regression is fitted to: studies, or the differences within replication pairs, with their covariates."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from holdsup.errors import InputError, choice
from holdsup.mentions import Option
from holdsup.meta.data.given_g import sizes_of_g
from holdsup.meta.data.review_table import ALIASES, read_review_table
from holdsup.meta.data.rows import Rows, complete_rows
from holdsup.meta.data.studies import Studies, effect_layouts, is_g, studies_of
from holdsup.meta.options import TURNING, WEIGHTS
from holdsup.model.formula import Variable
from holdsup.report.wording import counted
from holdsup.stats.meta.design import DesignMatrix
from holdsup.stats.meta.turning import Sides
from holdsup.stats.meta.weighted import Floats
from holdsup.stats.meta.weighting import GroupSizes, Weighed, hedges_g_at
from holdsup.tables import Source, Table, pairs, read_table
from holdsup.tables.cells import fold
from holdsup.tables.estimates import SCALES

_PAIRED = ("estimate_o", "se_o", "estimate_r", "se_r")
_PRECISIONS = ("se", "variance")
OBSERVED_ALIASES = pairs.ALIASES | ALIASES


def observed_layouts(measure: str | None) -> tuple[tuple[str, ...], ...]:
    """Pairs as `assess` reads them, or studies as `pool` does. Estimates go before what they can be computed from."""
    studies = effect_layouts(measure)
    if is_g(measure):
        return (*studies, *pairs.LAYOUTS[:-1])
    if measure is not None and fold(measure) not in SCALES:
        return studies
    return (pairs.LAYOUTS[0], *studies[:2], *pairs.LAYOUTS[1:], *studies[2:])


@dataclass(frozen=True, eq=False)
class Observations:
    """`covariates` holds, by the name that a formula uses, an array of numbers or a list of labels.

    Pairs have `sides`, unless turning is ignored.
    With `are_g_pairs` or reweighed `studies`, the standard errors among `derived` come from the sizes alone.
    """

    rows: Rows
    y: Floats
    v: Floats
    covariates: Mapping[str, Floats | list[str]]
    derived: Mapping[str, Floats]
    outcome: str
    remarks: Sequence[str]
    studies: Studies | None = None
    sides: Sides | None = None
    are_g_pairs: bool = False
    q_spread: float = 1.0

    def weighed(self, location: DesignMatrix) -> Weighed:
        return self.studies.weighed(location) if self.studies else Weighed(self.y, self.v, (), self.q_spread)

    @property
    def are_pairs(self) -> bool:
        return "se_o" in self.derived

    @property
    def unit(self) -> tuple[str, str]:
        return ("pair", "pairs") if self.are_pairs else ("study", "studies")

    def notes(self) -> list[str]:
        return [*self.rows.notes(), *self.remarks, *self.on_repeats()]

    def on_repeats(self) -> list[str]:
        papers = [name for name in self.rows.labels("cluster") if name] if "cluster" in self.rows.table.roles else []
        if len(set(self.rows.names)) == len(self.y) and len(set(papers)) == len(papers):
            return []
        return [
            "Some studies or papers repeat, but the rows were taken as independent. If they share a paper or an "
            "original, the p-values are too small."
        ]


class _Needs(NamedTuple):
    """A formula's columns by kind. `derived` gives the computed quantity that each of the others stands for."""

    numbers: list[str]
    labels: list[str]
    derived: dict[str, str]


def read_observations(
    data: Source,
    variables: Iterable[Variable],
    *,
    measure: str | None = None,
    confidence: float = 0.95,
    weights: str = "fitted",
    turning: str = "allow",
    **reading: Any,
) -> Observations:
    """Rows that lack the outcome or any of the variables are left out, and counted."""
    table, measure = read_review_table(data, observed_layouts(measure), OBSERVED_ALIASES, measure=measure, **reading)
    are_pairs = table.layouts[0] in pairs.LAYOUTS
    needs = _needs(table, variables, (*_PAIRED, *_PRECISIONS) if are_pairs else _PRECISIONS)
    found = (_differences if are_pairs else _effects)(table, needs, measure, confidence, weights)
    sides = found.sides if choice("turning", turning, TURNING) == "allow" else None
    derived = found.derived
    covariates: dict[str, Floats | list[str]] = {name: derived[role] for name, role in needs.derived.items()}
    covariates |= {name: table.numbers(name)[found.rows.kept] for name in needs.numbers}
    covariates |= {name: found.rows.labels(name) for name in needs.labels}
    found = replace(found, covariates=covariates, sides=sides)
    _refuse_the_outcome(found, needs)
    return found


def _needs(table: Table, variables: Iterable[Variable], computed: Sequence[str]) -> _Needs:
    variables = list(variables)
    derived = {one.column: role for one in variables if (role := _derived_role(table, one.column, computed))}
    own = [one for one in variables if one.column not in derived]
    labels = list(dict.fromkeys(one.column for one in own if _is_factor(table, one)))
    return _Needs([one.column for one in own if one.column not in labels], labels, derived)


def _differences(table: Table, needs: _Needs, measure: str | None, confidence: float, weights: str) -> Observations:
    paired = pairs.pairs_of(table, confidence=confidence, measure="difference" if measure == "smd" else measure)
    rows = complete_rows(table, needs.numbers, needs.labels, paired.problems, {}, paired.used, paired.understood)
    derived, remarks = _oriented(rows, paired)
    original, replication = derived["estimate_o"], derived["estimate_r"]
    variance_o, variance_r, scale, q_spread = derived["se_o"] ** 2, derived["se_r"] ** 2, paired.scale, 1.0
    sizes_o = None
    if choice("weights", weights, WEIGHTS) == "fitted" and measure in (None, "smd") and not scale:
        rows, sizes_o = sizes_of_g(rows, original, variance_o, is_stated=measure == "smd", side="_o")
    if sizes_o:
        sizes_r, scale = GroupSizes.behind_g(replication, variance_r), "Hedges' g"
        derived |= {"se_o": sizes_o.se, "se_r": sizes_r.se}
        mean = np.average([original, replication], axis=0, weights=[sizes_r.se**2, sizes_o.se**2])
        _, variance_o, _, q_spread, _ = hedges_g_at(original, mean, sizes_o)
        variance_r = hedges_g_at(replication, mean, sizes_r).variance
        remarks.append(
            "The standard error of g grows with g, so weights and the terms se_o and se_r come from the groups' sizes. "
            f"{Option('weights', 'own')} uses the table's own."
        )
    by_size = derived["se_o"] ** 2 + derived["se_r"] ** 2
    derived |= {"se": np.sqrt(by_size), "variance": by_size}
    outcome = f"original minus replication ({scale})" if scale else "original minus replication"
    y, v, sides = original - replication, variance_o + variance_r, Sides(original, variance_o, replication, variance_r)
    return Observations(rows, y, v, {}, derived, outcome, remarks, None, sides, sizes_o is not None, q_spread)


def _effects(table: Table, needs: _Needs, measure: str | None, confidence: float, weights: str) -> Observations:
    studies = studies_of(table, measure, needs.numbers, needs.labels, confidence=confidence, weights=weights)
    se, y, v = studies.imprecision, studies.estimate, studies.variance
    derived, remarks = (
        {"se": se, "variance": se**2 if studies.is_reweighed else v},
        [*studies.remarks, *studies.weight_notes()],
    )
    return Observations(studies.rows, y, v, {}, derived, studies.measure_name, remarks, studies)


def _refuse_the_outcome(found: Observations, needs: _Needs) -> None:
    """As its own covariate, under any name, the outcome would seem to explain everything."""
    table, y = found.rows.table, found.y
    parts = [table.roles[role] for role in table.layouts[0] if role in ("estimate", "r", "r_r")]
    close, is_varied = 0.01 * (y.max() - y.min()), len(set(y[:100].tolist())) > 5
    for name, values in found.covariates.items():
        is_part = needs.derived.get(name) == "estimate_r" or (table.has(name) and table.index(name) in parts)
        is_copy = False
        if is_varied and not isinstance(values, list) and abs(abs(values[0]) - abs(y[0])) < close:
            is_copy = values.min() < values.max() and np.abs(np.abs(values) - np.abs(y)).max() < close
        if is_part or is_copy:
            what = f"{'part of the' if found.are_pairs else 'the'} outcome ({found.outcome})"
            raise InputError(f"{name!r} is {what}, so it cannot also explain it. Remove it from the terms.")


def _derived_role(table: Table, name: str, computed: Sequence[str]) -> str | None:
    """The computed quantity that a name stands for: its own column after orienting, or one that the table lacks."""
    if not table.has(name):
        return fold(name) if fold(name) in computed else None
    index = table.index(name)
    return next((role for role in table.layouts[0] if role in computed and table.roles[role] == index), None)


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
    by_size = _from_sizes(table, fitted, dict(zip(spread, parts, strict=True)))
    lacking = [name for name in names if not table.has(name) and fold(name) not in computed]
    if lacking:
        raise InputError(f"{table.source} has no column {lacking[0]!r}, which the model needs. Add it.")
    labelled = [name for name in names if isinstance(fitted.covariates[name], list)]
    rows = complete_rows(table, [name for name in names if name not in labelled and table.has(name)], labelled)
    covariates: dict[str, Floats | list[str]] = {name: rows.labels(name) for name in labelled}
    for name in set(names) - set(labelled):
        values = rows.values[name] if table.has(name) else computed[fold(name)][rows.kept]
        values = next(
            (by_size[role][rows.kept] for role in by_size if fitted.covariates[name] is fitted.derived[role]), values
        )
        covariates[name] = np.abs(values) if fitted.covariates[name] is fitted.derived.get("estimate_o") else values
    return rows, covariates, v[rows.kept]


def _from_sizes(table: Table, fitted: Observations, spreads: Mapping[str, Floats]) -> dict[str, Floats]:
    """New rows' standard errors without the part that their own g adds, where the fitted rows' lack it too."""
    studies = fitted.studies
    if not (fitted.are_g_pairs or (studies and studies.is_reweighed and studies.kind.is_standardised)):
        return {}
    found = {}
    for role, values in spreads.items():
        if (estimate := f"estimate{role[2:] if role in _PAIRED else ''}") in table.roles:
            found[role] = GroupSizes.behind_g(table.numbers(estimate), values if role == "variance" else values**2).se
    if not found or len(found) < len(spreads):
        return found
    variance = sum(se**2 for se in found.values())
    return found | {"se": np.sqrt(variance), "variance": np.asarray(variance)}
