"""Estimates that a table gives ready-made, but whose variances show them to be Hedges' g."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.data.rows import Rows
from holdsup.stats.meta.weighted import Floats
from holdsup.stats.meta.weighting import GroupSizes

_FEWEST_ROWS = 3
_ROUNDING = 0.03  # in a variance, from a standard error with two decimals
_WHOLE = 1e-3


def sizes_of_g(
    rows: Rows, g: Floats, variance: Floats, *, is_stated: bool, side: str = ""
) -> tuple[Rows, GroupSizes | None]:
    """The sizes behind these estimates, or None unless they are stated or seen to be g. `side` ends the roles.

    The rows come back with that reading in their account.
    """
    for roles, treated, control in _listed_sizes(rows, side) if len(g) >= _FEWEST_ROWS else ():
        from_sizes = 1 / treated + 1 / control
        as_g, as_other = (
            np.median(np.abs(np.log(variance / expected)))
            for expected in (from_sizes + g**2 / (2 * (treated + control)), from_sizes)
        )
        if as_g < min(_ROUNDING, as_other / 2):
            # Rows whose control the reviewer has divided keep their larger variance.
            arms = (variance - g**2 / (2 * (treated + control)) - 1 / treated) * control
            return _read_as_g(rows, roles, is_stated), GroupSizes(treated, control, np.maximum(1, arms.round()))
    if is_stated or _imply_whole_animals(g, variance):
        return _read_as_g(rows, (), is_stated), GroupSizes.behind_g(g, variance)
    return rows, None


def _read_as_g(rows: Rows, roles: Sequence[str], is_stated: bool) -> Rows:
    reason = (
        " The variances follow the formula of Hedges' g, so the estimates were taken as g; "
        f"{Option('measure', 'difference')} takes them as they stand."
    )
    return replace(rows, used=[*rows.used, *roles], understood=rows.understood + ("" if is_stated else reason))


def _listed_sizes(rows: Rows, side: str) -> Iterator[tuple[Sequence[str], Floats, Floats]]:
    """Both groups' columns, or one that counts either a group or the whole study."""
    for roles, shares in (((f"n_t{side}", f"n_c{side}"), (1,)), ((f"n{side}",) * 2, (1, 0.5))):
        if roles[0] in rows.table.roles and roles[1] in rows.table.roles:
            with suppress(InputError):
                treated, control = (rows.table.numbers(role)[rows.kept] for role in roles)
                if (treated > 0).all() and (control > 0).all():
                    yield from ((roles, share * treated, share * control) for share in shares)


def _imply_whole_animals(g: Floats, variance: Floats) -> bool:
    """Whether every row is of two equal groups of whole animals, and not merely through round numbers."""
    first = (2 + float(g[0]) ** 2 / 4) / float(variance[0])
    if len(g) < _FEWEST_ROWS or first > 1e6 or abs(math.remainder(first, 1)) > _WHOLE:
        return False
    sizes = np.array([GroupSizes.behind_g(g, variance).treated, 2 / variance])
    as_g, without_g = (np.abs(sizes - sizes.round()) < _WHOLE).mean(axis=1)
    return bool(as_g == 1 and without_g < 0.5)
