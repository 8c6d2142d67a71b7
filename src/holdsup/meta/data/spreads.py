"""Standard deviations, from columns that hold SDs in some rows and standard errors in others."""

import re
from typing import NamedTuple

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.stats.meta.effects import Floats
from holdsup.tables import Table
from holdsup.tables.cells import bare, resolution

_SD = re.compile(r"sd|stdev|stddev|std|standarddeviation")
_SEM = re.compile(r"sem?|stderr|standarderror(of(the)?mean)?")
_OF_ANOTHER_STUDY = re.compile(r".*[\W_](o|original)$|original.*", re.I)


class Spreads(NamedTuple):
    """`sds` holds sd_t and sd_c. `unusable` gives the rows that lack one, and `used` the columns that were read."""

    sds: dict[str, Floats]
    unusable: dict[int, str]
    used: list[int]
    understood: str


def spreads_of(table: Table) -> Spreads:
    unusable: dict[int, str] = {}
    sources: dict[str, list[str]] = {}
    sds, used = {}, []
    for arm in "tc":
        roles = [role for kind in ("sd", "sem", "spread") if (role := f"{kind}_{arm}") in table.roles]
        roles = [role for role in roles if table.is_assigned(role)] or roles
        given = {role: table.numbers(role) for role in roles}
        for role, values in given.items():
            for row in np.flatnonzero(values < 0)[:1]:
                raise table.error(
                    row, role, f"a spread cannot be negative, but the cell holds {values[row]:g}. Correct it."
                )
        root_n = _root_of_size(table, arm)
        kinds = _kind_column(table, arm) if len(roles) == 1 else None
        if kinds is not None and _applies(table, kinds, roles[0], given[roles[0]], root_n):
            factors = _factors(table, kinds, root_n)
            sd = given[roles[0]] * factors
            unusable |= {
                row: f"{table.name(kinds)} is not SD or SEM" for row in np.flatnonzero(np.isnan(factors)).tolist()
            }
            sources.setdefault(
                f"SDs or SEMs, as {table.name(kinds).removesuffix(' of the control')!r} says,", []
            ).append(table.name(roles[0]))
        elif roles == [f"spread_{arm}"]:
            raise InputError(
                f"{table.source} does not say whether {table.name(roles[0])!r} holds SDs or SEMs. Say which, "
                f"as in {Option('columns', {f'sd_{arm}': table.name(roles[0])})} or sem_{arm}, or name a column that "
                f"says so for each row with {Option('columns', {'spread_type': 'NAME'})}.",
                "columns",
            )
        else:
            roles = [role for role in roles if role != f"spread_{arm}"]
            sd = _either(table, {role: given[role] for role in roles}, root_n)
            for role in roles:
                sources.setdefault("SEMs" if "sem" in role else "SDs", []).append(table.name(role))
        used += [*map(table.index, roles), *([] if kinds is None else [kinds])]
        for row in np.flatnonzero(np.isnan(sd)).tolist():
            unusable.setdefault(row, table.why_missing(row, f"n_{arm}" if np.isnan(root_n[row]) else roles[0]))
        sds[f"sd_{arm}"] = sd
    told = "; ".join(f"{kind} in {' and '.join(map(repr, names))}" for kind, names in sources.items())
    return Spreads(sds, unusable, used, f"The precision is from {told}.")


def _root_of_size(table: Table, arm: str) -> Floats:
    """A control that was divided among its arms still has the standard error of all its animals."""
    n = table.numbers(f"n_{arm}")
    if arm == "c" and (n % 1 > 0).any():
        keys = np.nan_to_num([table.numbers("m_c"), n])
        _, which, repeats = np.unique(keys, axis=1, return_inverse=True, return_counts=True)
        n = np.where(n % 1 > 0, np.round(n * repeats[which.ravel()]), n)
    return np.sqrt(np.abs(n))


def _either(table: Table, given: dict[str, Floats], root_n: Floats) -> Floats:
    """Each row's SD or, without one, that of its standard error. A row with both must agree."""
    first, *others = (values * root_n if "sem" in role else values for role, values in given.items())
    if not others:
        return first
    (sd_role, sds), (sem_role, sems) = given.items()
    for row in np.flatnonzero(np.abs(first - others[0]) > 0.02 * first).tolist():
        if abs(first[row] - others[0][row]) > (resolution(sds[row]) + resolution(sems[row]) * root_n[row]) / 2:
            choice = Option("columns", {sd_role: table.name(sd_role), f"{sd_role[:-1]}c": "NAME"})
            problem = f"the row has both {table.name(sd_role)!r} and this, and they disagree. Keep one, or choose"
            raise table.error(row, sem_role, f"{problem} as in {choice}.", "columns")
    return np.where(np.isnan(first), others[0], first)


def _kind_column(table: Table, arm: str) -> int | None:
    """The column that says SD or SEM for each row: by its role, or else by what it holds."""
    for role in (f"spread_type_{arm}", "spread_type"):
        if role in table.roles:
            return table.roles[role]
    if "spread_type" in (table.choices.columns or {}):
        return None
    found = []
    for index, cells in enumerate(table.columns):
        if not isinstance(cells, np.ndarray) and index not in table.roles.values():
            kinds = [bare(cell) for cell in cells[:200] if isinstance(cell, str) and cell.strip()]
            says = sum(bool(_SD.fullmatch(kind) or _SEM.fullmatch(kind)) for kind in kinds)
            # SD is also a strain of rats, so a column that never says SEM changes nothing.
            if (
                2 * says > len(kinds)
                and any(map(_SEM.fullmatch, kinds))
                and not _OF_ANOTHER_STUDY.match(table.names[index])
            ):
                found.append(index)
    if len(found) > 1:
        raise InputError(
            f"{table.source}: both {table.heading(found[0])!r} and {table.heading(found[1])!r} say SD or SEM. Name "
            f"each group's with {Option('columns', {'spread_type_t': 'NAME', 'spread_type_c': 'NAME'})}.",
            "columns",
        )
    return next(iter(found), None)


def _factors(table: Table, kinds: int, root_n: Floats) -> Floats:
    """What turns each row's spread into an SD; NaN for a range, an interval or a blank."""
    labels = [bare(label) for label in table.labels(kinds)]
    is_sd, is_sem = (np.array([bool(kind.fullmatch(label)) for label in labels]) for kind in (_SD, _SEM))
    return np.where(is_sd, 1.0, np.where(is_sem, root_n, np.nan))


def _applies(table: Table, kinds: int, role: str, spreads: Floats, root_n: Floats) -> bool:
    """Under a header that says SD, the column of kinds may only record what each paper gave before it was converted."""
    is_told = any(table.is_assigned(each) for each in ("spread_type", "spread_type_t", "spread_type_c"))
    is_neutral = role.startswith("spread") or not re.search(r"sd|se|dev", bare(table.name(role)))
    factors, assumed = _factors(table, kinds, root_n), root_n if "sem" in role else np.ones(len(table))
    differs = np.isfinite(factors) & (factors != assumed)
    if is_told or is_neutral or not differs.any():
        return is_told or is_neutral
    # Spreads of one kind are alike in proportion to their means.
    with np.errstate(all="ignore"):
        relative = [np.log(spreads * each / np.abs(table.numbers(f"m{role[-2:]}"))) for each in (factors, assumed)]
    is_known = np.isfinite(relative[0]) & np.isfinite(relative[1])
    if (is_known & differs).any() and (is_known & ~differs).any():
        converted, as_is = (abs(np.median(r[is_known & differs]) - np.median(r[is_known & ~differs])) for r in relative)
        if converted < as_is / 2:
            return True
    name, row = table.heading(kinds), int(differs.argmax())
    raise table.error(
        row,
        kinds,
        f"this says {table.labels(kinds)[row]!r}, but the spread stands under {table.name(role)!r}. If it is as the "
        f"paper gave it, give {Option('columns', {'spread_type': name})}. If you have converted it already, give "
        f"{Option('ignore', name)}.",
        "columns",
    )
