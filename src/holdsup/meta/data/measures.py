"""The effect measures. Each is one `Measure`: its columns, its formula, its checks and its remarks."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from holdsup.errors import choice
from holdsup.meta.data.rows import Rows
from holdsup.stats.experiments.contrasts import t_test
from holdsup.stats.meta import effects, weighting
from holdsup.stats.meta.design import DesignMatrix
from holdsup.stats.meta.effects import Effects, Floats, Group
from holdsup.stats.meta.weighting import GroupSizes, Linearised, Weighed

Summaries: TypeAlias = Mapping[str, Floats]

MEANS = tuple(("m_t", f"{spread}_t", "n_t", "m_c", f"{spread}_c", "n_c") for spread in ("sd", "sem", "spread"))
COUNTS = ("events_t", "n_t", "events_c", "n_c")
CELLS = ("events_t", "nonevents_t", "events_c", "nonevents_c")
CORRELATIONS = ("r", "n")


class Retold(NamedTuple):
    """The scale on which a reader knows a measure, such as the odds ratio for its logarithm."""

    name: str
    convert: Callable[[Floats], Floats]


def _exponential(name: str) -> Retold:
    return Retold(name, lambda values: np.exp(values.clip(max=700)))


@dataclass(frozen=True)
class Measure:
    """`compute` gives the effects from summaries; a "total" among them counts all arms that share a control.

    `check` refuses impossible cells, and `remarks` flags the rows that a reader should know of. `df` is that of a
    single study's own test. With `pools_sd` the formula needs the groups' sizes to pool their SDs, and with
    `is_standardised` the effect is in SDs. `reweigh` gives what a model with this location is fitted to, in place of
    small studies' own variances. `compares` is what is higher in the treated groups when the effect is positive.
    """

    name: str
    layouts: tuple[tuple[str, ...], ...] = ()
    compute: Callable[[Summaries], Effects] = lambda values: Effects(values["estimate"], values["variance"])
    check: Callable[[Rows], None] = lambda rows: None
    remarks: Callable[[Summaries, Floats], Mapping[str, np.ndarray]] = lambda values, estimate: {}
    df: Callable[[Summaries], float] = lambda values: math.inf
    retold: Retold | None = None
    pools_sd: bool = False
    is_standardised: bool = False
    compares: str = ""
    reweigh: Callable[["Measure", Floats, Summaries, GroupSizes, DesignMatrix], Weighed] | None = None


def group(values: Summaries, arm: str) -> Group:
    return Group(values[f"m_{arm}"], values[f"sd_{arm}"], values[f"n_{arm}"])


def arms(values: Summaries) -> tuple[Group, Group]:
    return group(values, "t"), group(values, "c")


def is_divided(values: Summaries) -> np.ndarray:
    """The rows whose control has a fraction of an animal, because the reviewer has shared it out already."""
    return (values["n_c"] % 1 != 0) | (values.get("events_c", values["n_c"]) % 1 != 0)


def _check_means(rows: Rows) -> None:
    values, rule = rows.values, "a group needs at least 2 animals to have a spread"
    rows.require("n_t", values["n_t"] >= 2, rule)
    rows.require("n_c", (values["n_c"] >= 2) | (is_divided(values) & (values["n_c"] > 0)), rule)


def _check_g(rows: Rows) -> None:
    _check_means(rows)
    rule = "Hedges' g needs more than 3 animals in the two groups. Give the control's whole size, which is then divided"
    rows.require("n_c", rows.values["n_t"] + rows.values["n_c"] > 3, rule)


def _check_log_ratio(rows: Rows) -> None:
    _check_means(rows)
    rows.require(
        "m_t", rows.values["m_t"] * rows.values["m_c"] > 0, "a log ratio needs two means of one sign, neither 0"
    )


def _check_nmd(rows: Rows) -> None:
    _check_means(rows)
    rows.require(
        "m_sham", rows.values["m_sham"] != rows.values["m_c"], "the sham mean must differ from the control mean"
    )


def _check_counts(rows: Rows) -> None:
    values = rows.values
    # A fraction in a control that several rows repeat was shared out among them.
    _, which, repeats = np.unique([values["events_c"], values["n_c"]], axis=1, return_inverse=True, return_counts=True)
    for arm, may_be_shares in (("t", False), ("c", repeats[which.ravel()] > 1)):
        events, size = f"events_{arm}", f"nonevents_{arm}" if f"nonevents_{arm}" in values else f"n_{arm}"
        for role in (events, size):
            is_count = (values[role] >= 0) & ((values[role] % 1 == 0) | may_be_shares)
            rows.require(role, is_count, "a count must be a whole number from 0 up")
        rows.require(size, values[f"n_{arm}"] > 0, "a group cannot be empty")
        rows.require(events, values[events] <= values[f"n_{arm}"], "there cannot be more events than animals")


def _check_correlations(rows: Rows) -> None:
    rows.require("r", np.abs(rows.values["r"]) < 1, "a correlation must lie between -1 and 1")
    rows.require("n", rows.values["n"] >= 4, "a correlation needs a sample of at least 4")


def _nmd_remarks(values: Summaries, estimate: Floats) -> dict[str, np.ndarray]:
    unsure = np.abs(values["m_c"] - values["m_sham"]) < 2 * values["sd_c"] / np.sqrt(values["n_c"])
    return {
        "the control mean is within 2 standard errors of the sham mean, so the percentage is unreliable": unsure,
        "the normalised difference is beyond ±100%": np.abs(estimate) > 100,
    }


def _count_remarks(values: Summaries, estimate: Floats) -> dict[str, np.ndarray]:
    empty = [(values[f"events_{arm}"] == 0) | (values[f"events_{arm}"] == values[f"n_{arm}"]) for arm in "tc"]
    return {
        "a cell is empty, so 0.5 was added to all four": empty[0] | empty[1],
        "neither group has an event, and the row was kept": values["events_t"] + values["events_c"] == 0,
    }


def _welch_df(values: Summaries, *, relative: bool = False) -> float:
    sizes = np.array([arm.n for arm in arms(values)])
    spreads = np.array([arm.sd / arm.mean if relative else arm.sd for arm in arms(values)])
    return float(t_test(np.ones_like(sizes), np.zeros_like(sizes), spreads**2 / sizes, sizes - 1, welch=True).df[0])


def _fitted_g(
    measure: Measure, estimate: Floats, values: Summaries, sizes: GroupSizes, location: DesignMatrix
) -> Weighed:
    # A divided control would shrink g, through a correction for fewer animals than its SD came from.
    g = measure.compute(values).estimate if values and sizes.arms.max() > 1 else estimate
    return weighting.fitted_hedges_g(g, sizes, location)


def _moderated(
    measure: Measure,
    estimate: Floats,
    values: Summaries,
    sizes: GroupSizes,
    _: DesignMatrix,
    *,
    is_relative: bool = False,
) -> Weighed:
    return weighting.moderated(estimate, measure.compute(values), sizes, is_relative=is_relative)


def _moderated_nmd(
    measure: Measure, estimate: Floats, values: Summaries, sizes: GroupSizes, _: DesignMatrix
) -> Weighed:
    """The control's error is in the deficit too, so it counts only as far as treatment leaves that deficit."""
    own, variance, (control,) = measure.compute(values)
    left = control * max(abs(1 - np.median(own) / 100), 0.1)
    return weighting.moderated(
        estimate, Effects(own, variance - control**2 + left**2, (left,)), sizes, is_relative=True
    )


def _of_counts(name: str, formula: Callable[..., Effects], around: Linearised) -> Measure:
    return Measure(
        f"log {name}",
        (COUNTS, CELLS),
        lambda values: formula(*(values[role] for role in COUNTS)),
        _check_counts,
        _count_remarks,
        retold=_exponential(name),
        compares="risk of an event",
        reweigh=lambda _, own, values, sizes, location: weighting.linearised_counts(
            around, own, values["events_t"], values["events_c"], sizes, location
        ),
    )


# The first measure that a table's columns allow is its default.
MEASURES = {
    # The z-test of a single g is already on the safe side.
    "smd": Measure(
        "Hedges' g",
        MEANS,
        lambda values: effects.hedges_g(*arms(values), total=values.get("total")),
        _check_g,
        lambda _, g: {"g is beyond ±5, which often means that an SEM was entered as an SD": np.abs(g) > 5},
        pools_sd=True,
        is_standardised=True,
        compares="mean",
        reweigh=_fitted_g,
    ),
    "md": Measure(
        "mean difference",
        MEANS,
        lambda values: effects.mean_difference(*arms(values)),
        _check_means,
        df=_welch_df,
        compares="mean",
        reweigh=_moderated,
    ),
    "md-pooled": Measure(
        "mean difference",
        MEANS,
        lambda values: effects.mean_difference(*arms(values), pooled=True),
        _check_means,
        df=lambda values: float((values["n_t"] + values["n_c"] - 2)[0]),
        pools_sd=True,
        compares="mean",
        reweigh=_moderated,
    ),
    "log-ratio": Measure(
        "log ratio of means",
        MEANS,
        lambda values: effects.log_ratio(*arms(values)),
        _check_log_ratio,
        df=partial(_welch_df, relative=True),
        retold=_exponential("ratio of means"),
        compares="mean",
        reweigh=partial(_moderated, is_relative=True),
    ),
    "nmd": Measure(
        "normalised mean difference (%)",
        tuple((*layout, "m_sham") for layout in MEANS),
        lambda values: effects.normalised_mean_difference(*arms(values), values["m_sham"]),
        _check_nmd,
        _nmd_remarks,
        _welch_df,
        reweigh=_moderated_nmd,
    ),
    "odds-ratio": _of_counts("odds ratio", effects.log_odds_ratio, weighting.odds_ratio_around),
    "risk-ratio": _of_counts("risk ratio", effects.log_risk_ratio, weighting.risk_ratio_around),
    "fisher-z": Measure(
        "Fisher z",
        (CORRELATIONS,),
        lambda values: effects.fisher_z(values["r"], values["n"]),
        _check_correlations,
        retold=Retold("correlation", np.tanh),
    ),
}
# The scales on which a table may give its own estimates.
AS_GIVEN = {"difference": Measure("estimate"), "ratio": Measure("log ratio", retold=_exponential("ratio"))}
_OTHER_NAMES = {"rom": "log-ratio", "or": "odds-ratio", "rr": "risk-ratio", "zcor": "fisher-z"}


def known_measure(name: str) -> str:
    return choice("measure", _OTHER_NAMES.get(str(name).casefold(), name), [*MEASURES, *AS_GIVEN])
