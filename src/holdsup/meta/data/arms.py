"""A review with a row for each arm, as CAMARADES and SyRF keep it, turned into a row for each comparison."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.mentions import Option
from holdsup.tables import Table
from holdsup.tables.cells import label

LAYOUTS = (*(("arm", "mean", spread, "n") for spread in ("sd", "sem", "se", "spread")), ("arm", "events", "n"))
ALIASES = {
    "sham": ("isdiseasemodelcontrol",),
    "arm": (
        "istreatmentcontrol",
        "iscontrol",
        "group",
        "grouptype",
        "cohorttype",
        "cohort",
        "cohortlabel",
        "treatment",
        "condition",
    ),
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
_YES, _NO = ("true", "yes", "1"), ("false", "no", "0")
_SHAM = re.compile(r"sham( group)?|naive")


class _Pairing(NamedTuple):
    """Rows of the table: each treated arm, its control and its sham if it has one.

    They match in the columns `keys` and, where a study has several controls, in some of `further_keys`.
    """

    treated: list[int]
    controls: list[int]
    shams: list[int | None]
    left_out: dict[int, str]
    keys: list[int]
    further_keys: list[int]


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
    table = _with_study_in_every_row(table, study)
    blank = np.flatnonzero(np.isnan(table.numbers(figure))).tolist()
    table = table.without({row: table.why_missing(row, figure) for row in blank})
    labels = _control_labels(table, control)
    kinds = _kinds(table, labels)
    pairing = _pairing(table, kinds, study)
    unpaired = [(row, why) for row, why in pairing.left_out.items() if kinds[row] == "treated"]
    if len(pairing.treated) <= len(unpaired):
        row, reason = next(iter(unpaired), (0, "no treated arm to compare with"))
        problem = (
            f"most arms cannot be paired, such as this one ({reason}). Name the control with {Option('control')}, and "
            f"the column that tells a study's experiments apart with {Option('columns', {'experiment': 'NAME'})}."
        )
        raise table.error(row, "arm", problem, "control")
    remark = (
        f"Each row is an arm, and was compared with the control ({table.heading('arm')} is {listing(sorted(labels))}) "
        f"that has the same {listing(map(table.heading, pairing.keys))}."
    )
    if pairing.further_keys:
        remark += (
            f" Several controls in a study were told apart by {listing(map(table.heading, pairing.further_keys))}."
        )
    return replace(_side_by_side(table, pairing), remarks=[*table.remarks, remark])


def _kinds(table: Table, controls: Collection[str]) -> list[str]:
    """Each row as control, sham, treated or unclear. SyRF flags the controls of the treatment and of the disease."""
    arms = [arm.casefold() for arm in table.labels("arm")]
    are_flags = set(controls) <= set(_YES) and not set(arms).isdisjoint(_NO)
    healthy = table.labels("sham") if "sham" in table.roles else [""] * len(table)

    def kind(arm: str, is_healthy: bool) -> str:
        if is_healthy or (_SHAM.fullmatch(arm) and arm not in controls):
            return "sham" if arm not in _NO else "unclear"
        if arm in controls:
            return "control"
        return "treated" if arm and (arm in _NO or not are_flags) else "unclear"

    return [kind(arm, flag.casefold() in _YES) for arm, flag in zip(arms, healthy, strict=True)]


def _pairing(table: Table, kinds: Sequence[str], study: str) -> _Pairing:
    keys = [table.index(role) for role in (study, "experiment", "outcome", "time") if role in table.roles]
    figures = {index for role, index in table.roles.items() if role in (*_STEMS, "arm", "sham")}
    others = {index: table.labels(index) for index in table.filled() if index not in (*figures, *keys)}
    places: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for row, (place, kind) in enumerate(zip(zip(*map(table.labels, keys), strict=True), kinds, strict=True)):
        places[place][kind].append(row)
    partners, further = {}, set()
    left_out = dict.fromkeys(range(len(table)), "no treated arm to compare with")
    for rows in places.values():
        left_out |= dict.fromkeys(rows["unclear"], "neither a control nor a treated arm")
        telling = _telling_apart(others, rows["control"], rows["treated"])
        further.update(telling)
        sham = rows["sham"][0] if len(rows["sham"]) == 1 else None
        for row in rows["treated"]:
            fitting = [each for each in rows["control"] if all(others[at][each] == others[at][row] for at in telling)]
            if len(fitting) == 1:
                partners[row] = fitting[0], sham
            else:
                left_out[row] = f"{'several controls' if fitting else 'no control'} in its study"
    treated = sorted(partners)
    taken = {*treated, *(row for pair in partners.values() for row in pair)}
    left_out = {row: reason for row, reason in left_out.items() if row not in taken}
    controls, shams = [partners[row][0] for row in treated], [partners[row][1] for row in treated]
    return _Pairing(treated, controls, shams, left_out, keys, sorted(further))


def _telling_apart(columns: Mapping[int, Sequence[str]], controls: Sequence[int], treated: Sequence[int]) -> list[int]:
    """The columns, such as sex, in which several controls differ and each treated arm is like one of them."""
    offered = {index: {labels[row] for row in controls} for index, labels in columns.items()} if controls[1:] else {}
    return [
        index
        for index, levels in offered.items()
        if len(levels) > 1 and treated and all(columns[index][row] in levels for row in treated)
    ]


def _side_by_side(table: Table, pairing: _Pairing) -> Table:
    def cells(column: int, rows: Sequence[int | None]) -> list[object]:
        return ["" if row is None else table.columns[column][row] for row in rows]

    names, columns = list(table.names), [cells(index, pairing.treated) for index in range(len(table.names))]
    roles = {role: index for role, index in table.roles.items() if role not in _STEMS}
    partners: dict[str, Sequence[int | None]] = {"control": pairing.controls, "sham": pairing.shams}
    added = [(f"{stem}_c", role, "control") for role, stem in _STEMS.items() if role in table.roles]
    if "mean" in table.roles and any(row is not None for row in pairing.shams):
        added.append(("m_sham", "mean", "sham"))
    for new, role, partner in added:
        roles |= {f"{_STEMS[role]}_t": table.roles[role], new: len(names)}
        names.append(f"{table.name(role)} of the {partner}")
        columns.append(cells(table.roles[role], partners[partner]))
    flags = [table.roles[role] for role in ("arm", "sham") if role in table.roles]
    return replace(
        table,
        names=(*names, "row of the control"),
        columns=[*columns, table.rows[pairing.controls]],
        rows=table.rows[pairing.treated],
        roles=roles | {"control_id": len(names)},
        omissions=table.without(pairing.left_out).omissions,
        filters=[
            *table.filters,
            *pairing.keys,
            *pairing.further_keys,
            *flags,
            *range(len(table.names), len(names) + 1),
        ],
        joined_rows=len(table) - len(pairing.left_out) - len(pairing.treated),
    )


def _control_labels(table: Table, control: str | Sequence[str] | None) -> set[str]:
    arms = {arm.casefold() for arm in table.labels("arm")}
    is_flag = "control" in table.name("arm").casefold()
    if control is None:
        found = {arm for arm in arms if _CONTROL.fullmatch(arm) or (is_flag and arm in _YES)}
        if not found:
            raise InputError(
                f"{table.source} has a row for each arm ({listing(dict.fromkeys(table.labels('arm')))}). Say which is "
                f"the control with {Option('control')}.",
                "control",
            )
        return found
    found = {label(name).casefold() for name in ([control] if isinstance(control, str) else control)}
    for name in sorted(found - arms):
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
