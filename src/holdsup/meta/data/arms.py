"""A review with a row for each arm, as CAMARADES and SyRF keep it, turned into a row for each comparison."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.mentions import Option
from holdsup.tables import Table
from holdsup.tables.cells import label

LAYOUTS = (*(("arm", "mean", spread, "n") for spread in ("sd", "sem", "se", "spread")), ("arm", "events", "n"))
ALIASES = {
    "arm": ("group", "grouptype", "cohorttype", "cohort", "cohortlabel", "treatment", "condition"),
    "mean": ("average", "outcomeresult", "outcomemean"),
    "spread": ("error", "outcomeerror"),
    "events": ("cases",),
    "experiment": ("experimentid", "experimentlabel"),
    "outcome": ("outcomeid", "outcomelabel", "outcomemeasure"),
    "time": ("timepoint", "timeinminute"),
}
# Each role of an arm, and the stem of its role in a comparison.
_STEMS = {"mean": "m", "sd": "sd", "sem": "sem", "se": "sem", "spread": "spread", "n": "n", "events": "events"}
_STEMS |= {"spread_type": "spread_type"}
_CONTROL = re.compile(r"(negative |disease |model )?(controls?|ctrl|con|vehicle|veh|placebo|saline|untreated)( group)?")
_SHAM = re.compile(r"sham( group)?|naive")


def paired_arms(table: Table, control: str | Sequence[str] | None) -> Table:
    """Each treated arm's row, with its control's figures beside it."""
    study = next((role for role in ("study", "cluster") if role in table.roles), None)
    if study is None:
        raise InputError(
            f"{table.source} has a row for each arm, but no column 'study' that says which belong together. Name it "
            f"with {Option('columns', {'study': 'NAME'})}.",
            "columns",
        )
    figure = table.layouts[0][1]
    table = table.without(
        {row: table.why_missing(row, figure) for row in np.flatnonzero(np.isnan(table.numbers(figure))).tolist()}
    )
    arms = [arm.casefold() for arm in table.labels("arm")]
    controls = _control_labels(table, arms, control)
    is_sham = np.array([bool(_SHAM.fullmatch(arm)) and arm not in controls for arm in arms], bool)
    is_control = np.array([arm in controls for arm in arms], bool)
    table = _with_study_in_every_row(table, study)
    keys = [table.index(role) for role in (study, "experiment", "outcome", "time") if role in table.roles]
    keys += _further_keys(table, keys, is_control, ~is_control & ~is_sham)
    places = list(zip(*map(table.labels, keys), strict=True))
    control_of, sham_of = (_one_in_each(table, places, flags) for flags in (is_control, is_sham))
    treated = [row for row in np.flatnonzero(~is_control & ~is_sham).tolist() if places[row] in control_of]
    if not treated:
        raise InputError(f"{table.source}: no study has both a control and another arm. Check {table.name('arm')!r}.")
    partners = [control_of[places[row]] for row in treated]
    shams = [sham_of.get(places[row]) for row in treated]
    reasons = dict.fromkeys(np.flatnonzero(~is_control).tolist(), "no control in its study")
    reasons |= dict.fromkeys(np.flatnonzero(is_control | is_sham).tolist(), "no treated arm in its study")
    taken = {*treated, *partners, *shams}
    gone = table.without({row: reason for row, reason in sorted(reasons.items()) if row not in taken}).omissions

    def at(column: int, rows: Sequence[int | None]) -> list[object]:
        return [None if row is None else table.columns[column][row] for row in rows]

    names, columns = list(table.names), [at(index, treated) for index in range(len(table.names))]
    roles = {role: index for role, index in table.roles.items() if role not in _STEMS and role != "control_id"}
    added: list[tuple[str, str, Sequence[int | None]]] = [
        (f"{_STEMS[role]}_c", role, partners) for role in _STEMS if role in table.roles
    ]
    if sham_of and figure == "mean":
        added.append(("m_sham", "mean", shams))
    for new, role, rows in added:
        roles |= {f"{_STEMS[role]}_t": table.roles[role], new: len(names)}
        names.append(f"{table.name(role)} of the {'sham' if new == 'm_sham' else 'control'}")
        columns.append(at(table.roles[role], rows))
    roles["control_id"] = len(names)
    remark = (
        f"Each row is an arm, and was compared with the control ({listing(sorted(controls))}) that has the same "
        f"{listing(map(table.heading, keys))}."
    )
    return replace(
        table,
        names=(*names, "row of the control"),
        columns=[*columns, table.rows[partners]],
        rows=table.rows[treated],
        roles=roles,
        omissions=gone,
        remarks=[*table.remarks, remark],
        filters=[*table.filters, *keys, table.index("arm"), *range(len(table.names), len(names) + 1)],
        separator=None if table.separator != ";" else ";",
        joined_rows=len(taken - {None}) - len(treated),
    )


def _control_labels(table: Table, arms: Sequence[str], control: str | Sequence[str] | None) -> set[str]:
    if control is None:
        found = {arm for arm in arms if _CONTROL.fullmatch(arm)}
        if not found:
            raise InputError(
                f"{table.source} has a row for each arm ({listing(dict.fromkeys(table.labels('arm')))}). Say which is "
                f"the control with {Option('control')}.",
                "control",
            )
        return found
    found = {label(name).casefold() for name in ([control] if isinstance(control, str) else control)}
    for name in sorted(found - set(arms)):
        raise InputError(f"No arm is called {name!r}. {suggestion(name, set(table.labels('arm')))}", "control")
    return found


def _with_study_in_every_row(table: Table, study: str) -> Table:
    """A study has at least two arms, so a name that stands once holds for the blanks below it."""
    labels = table.labels(study)
    if all(labels):
        return table
    for row in range(1, len(labels)):
        labels[row] = labels[row] or labels[row - 1]
    return table.with_labels(study, labels, "Each study's name holds for the blanks below it.")


def _further_keys(table: Table, keys: Sequence[int], is_control: np.ndarray, is_treated: np.ndarray) -> list[int]:
    """Where a study has several controls: the columns, such as sex, in which each treated arm matches one of them."""
    places = list(zip(*map(table.labels, keys), strict=True))
    controls = np.flatnonzero(is_control).tolist()
    if len({places[row] for row in controls}) == len(controls):
        return []
    figures = {index for role, index in table.roles.items() if role in (*_STEMS, "arm")}
    controlled = {places[row] for row in controls}
    treated = [row for row in np.flatnonzero(is_treated).tolist() if places[row] in controlled]
    found = []
    for index in sorted(set(table.filled()) - figures - set(keys)):
        labels = table.labels(index)
        offered = {(places[row], labels[row]) for row in controls}
        if len(offered) > len(controlled) and all((places[row], labels[row]) in offered for row in treated):
            found.append(index)
    return found


def _one_in_each(table: Table, places: Sequence[tuple[str, ...]], flags: np.ndarray) -> dict[tuple[str, ...], int]:
    found: dict[tuple[str, ...], int] = {}
    for row in np.flatnonzero(flags).tolist():
        if (first := found.setdefault(places[row], row)) != row:
            raise table.error(
                row,
                "arm",
                f"{places[row][0]!r} has such an arm in row {table.rows[first]} too, and no column says which treated "
                f"arms go with each. Name one with {Option('columns', {'experiment': 'NAME'})}, or choose the control "
                f"with {Option('control')}.",
                "columns",
            )
    return found
