"""What the rules see of each pair, and whether the studies' sizes could change their verdicts."""

from dataclasses import replace

import numpy as np

from holdsup.replication.rules.labels import LEADING
from holdsup.stats.replication.conventions import Values, oriented
from holdsup.stats.replication.regions import PairedZ
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.student import COUNTINGS, equivalent_z
from holdsup.tables.pairs import Pairs

_USUAL_SIZES = np.arange(3, 21)


def evidence_of(pairs: Pairs, direction: int | None) -> PairedZ:
    """Each t statistic as the z-value with its one-sided p."""
    z_o, z_r = oriented(
        equivalent_z(pairs.estimate_o / pairs.se_o, pairs.df_o),
        equivalent_z(pairs.estimate_r / pairs.se_r, pairs.df_r),
        direction,
    )
    estimates = pairs.estimate_o, pairs.se_o, pairs.estimate_r, pairs.se_r
    return PairedZ.of(z_o, z_r, (pairs.se_o / pairs.se_r) ** 2, estimates)


def leading_verdicts(pairs: Pairs, direction: int | None, rules: Rules) -> Values:
    """(rule, pair)"""
    seen = evidence_of(pairs, direction)
    won = rules.decide(seen.z_o, seen.z_r, seen.p_o, seen.p_r, seen.c)
    return np.array([won[rule] for rule in LEADING])


def largest_failing_size(pair: Pairs, is_open: tuple[bool, bool], direction: int | None, rules: Rules) -> int | None:
    """The most per group, up to 20, with which the studies of open size would lose a leading rule that is met."""
    small = COUNTINGS["per-group"].df(_USUAL_SIZES)
    sized = replace(pair, df_o=small if is_open[0] else pair.df_o, df_r=small if is_open[1] else pair.df_r)
    lost = (leading_verdicts(pair, direction, rules) & ~leading_verdicts(sized, direction, rules)).any(axis=0)
    return int(_USUAL_SIZES[lost].max()) if lost.any() else None
