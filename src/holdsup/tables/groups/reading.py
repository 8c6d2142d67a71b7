"""Choosing the layout of a table of measurements, and the checks that hold in every layout."""

import re
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from holdsup.errors import InputError, choice
from holdsup.mentions import Command, Option
from holdsup.tables.cells import bare, is_number
from holdsup.tables.groups.evidence import layout_of
from holdsup.tables.groups.labels import count_from_one
from holdsup.tables.groups.long import long_groups
from holdsup.tables.groups.measured import Groups
from holdsup.tables.groups.side_by_side import column_groups, row_groups
from holdsup.tables.groups.summarised import summarised_groups, turned
from holdsup.tables.reading import read_table
from holdsup.tables.roles import lacking
from holdsup.tables.sources import Source
from holdsup.tables.table import Table

_LONG = ("group", "value")
LAYOUTS = (_LONG, ("group", "mean", "sd", "n"), ("group", "mean", "sem", "n"))
ALIASES = {"mean": ("average",), "sd": ("stdev", "stddev", "standarddeviation"), "sem": ("se",), "n": ("count",)}
STAGE = re.compile(r"(?:stage|s)?[ _-]*([12])(?:[.,]0+)?", re.I)


def read_groups(
    source: Source,
    *,
    by_stage: bool = False,
    cluster: str | int | None = None,
    layout: str | None = None,
    outcome: str | None = None,
    **reading: Any,
) -> Groups:
    """`layout` and `outcome` are the user's word on what the values alone leave open."""
    layout = layout and choice("layout", layout, ("long", "wide", "rows"))
    outcome = outcome and choice("outcome", outcome, ("continuous",))
    is_across = layout in ("wide", "rows")
    assigned = {bare(role) for role, name in (reading.get("columns") or {}).items() if name} - {"stage"}
    if is_across and assigned:
        raise InputError(
            f"{Option('columns')} is for a row for each animal. Leave it out, or {Option('layout')}.", "layout"
        )
    layouts, aliases = ((), {}) if is_across else (LAYOUTS, ALIASES)
    read = partial(read_table, source, *layouts, optional=["stage"], aliases=aliases, required=False)
    if is_across:
        reading["columns"] = {
            role: name for role, name in (reading.get("columns") or {}).items() if bare(role) == "stage"
        }
    table = _with_group_column(read(**reading))
    if layout == "rows" and _has_no_header(table) and source != "-":
        reading["header_row"] = 0
        table = read(**reading)
    table, stages = _stages(table, by_stage)
    unit = None if cluster is None else table.index(str(cluster))
    if not table.layouts and layout is None and not assigned:
        table = turned(table, ALIASES)
    if table.layouts:
        table = _with_facets(table, is_told=layout is not None)
        if table.layouts[0] != _LONG and unit is not None:
            raise InputError("Cage means need a row per animal, with the columns group and value.", "cluster")
        found = long_groups(table, stages, unit) if table.layouts[0] == _LONG else summarised_groups(table, stages)
    elif layout == "long" or assigned or _lacks_only_n(table):
        raise lacking(table.source, table.names, table.roles, LAYOUTS)
    else:
        table = replace(table, roles={role: at for role, at in table.roles.items() if role == "stage"})
        is_by_row = (layout or layout_of(table, unit)) == "rows"
        found = (row_groups if is_by_row else column_groups)(table, stages, unit, is_told=layout is not None)
    if outcome is None:
        _refuse_yes_or_no(found)
    return found


def _with_group_column(table: Table) -> Table:
    """Beside a mean, a spread and a size, the groups are in the only other column, or the only one before them."""
    if table.layouts or "mean" not in table.roles:
        return table
    others = [index for index in table.filled() if index not in (*table.roles.values(), *table.filters)]
    if not any(map(table.is_numeric, others[1:])):
        others = [index for index in others if index < table.roles["mean"]] or others
    roles = {**table.roles, "group": others[0]} if len(others) == 1 and "group" not in table.roles else table.roles
    met = [layout for layout in LAYOUTS[1:] if set(layout) <= set(roles)]
    return replace(table, roles=roles, layouts=met) if met else table


def _lacks_only_n(table: Table) -> bool:
    """Whether a mean and a spread stand without the values that they summarise."""
    is_summarised = "mean" in table.roles and not {"sd", "sem"}.isdisjoint(table.roles)
    return is_summarised and sum(map(table.is_numeric, set(table.filled()) - set(table.roles.values()))) < 3


def _has_no_header(table: Table) -> bool:
    """Whether the first row holds measurements. Numbers that count 1, 2, 3 name the animals."""
    numbers = [name for name in table.names[1:] if is_number(name)]
    is_guessed = table.header_row is not None and table.choices.header_row is None
    return is_guessed and bool(numbers) and not count_from_one(numbers)


def _stages(table: Table, by_stage: bool) -> tuple[Table, bool]:
    """Whether the stage column splits the groups. For one experiment it may be a tumour's or a cycle's stage."""
    if "stage" not in table.roles:
        return table, False
    labels = table.labels("stage")
    if by_stage:
        return table, True
    if len(stages := set(labels) - {""}) > 1 and (all(map(STAGE.fullmatch, stages)) or table.is_assigned("stage")):
        name = table.heading("stage")
        raise InputError(
            f"{table.source} holds several stages. Use {Command('confirm')} for those, keep one with "
            f"{Option('where', {name: min(stages)})} or, if these are not stages of the experiment, give "
            f"{Option('ignore', name)}.",
            "where",
        )
    return table, False


def _with_facets(table: Table, *, is_told: bool) -> Table:
    """Each row of a Prism table splits its groups further, unless one was chosen or their column is ignored."""
    stated = table.stated
    if not (stated and stated.facet and table.names[1]):
        return table
    levels = table.labels(1)
    table = replace(table, filters=(*table.filters, 1))
    if len(set(levels)) == 1:
        return table
    if stated.is_series and not is_told:
        raise InputError(
            f"{table.source} has values at {len(set(levels))} values of {stated.facet!r}, which may be the same "
            f"animals measured again. Choose one, as in {Option('where', {stated.facet: levels[-1]})}. If every value "
            f"is another animal, give {Option('layout', 'long')} for a group at each {stated.facet!r}, or "
            f"{Option('ignore', stated.facet)} to join them.",
            "where",
        )
    names = [f"{group} / {level}" for group, level in zip(table.labels(0), levels, strict=True)]
    remark = f"Each row of a column is a group of its own; {Option('ignore', stated.facet)} joins them."
    return table.with_labels(0, names, remark)


def _refuse_yes_or_no(found: Groups) -> None:
    parts = [group.values for groups in found.stages.values() for group in groups.values()]
    if found.unit == "animal" and all(len(part) and part[0] in (0, 1) for part in parts):
        values = np.concatenate([np.empty(0), *parts])
        if len(values) > 3 and np.unique(values).tolist() == [0, 1]:
            raise InputError(
                f"Every value of {found.usage.source} is 0 or 1, so the outcome looks like a yes or no. A t-test can "
                f"mislead for those; Fisher's exact test suits them. If they are measurements after all, give "
                f"{Option('outcome', 'continuous')}.",
                "outcome",
            )
