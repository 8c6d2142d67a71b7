"""The effect measures: the columns that each needs, the checks on them, and the remarks that they call for."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from holdsup.meta.data.rows import Rows
from holdsup.report.wording import counted
from holdsup.stats.meta import effects
from holdsup.stats.meta.effects import Effects, Floats, Group

MEANS = ("m_t", "sd_t", "n_t", "m_c", "sd_c", "n_c")
MEANS_WITH_SEM = ("m_t", "sem_t", "n_t", "m_c", "sem_c", "n_c")
COUNTS = ("events_t", "n_t", "events_c", "n_c")
CELLS = ("events_t", "nonevents_t", "events_c", "nonevents_c")
CORRELATIONS = ("r", "n")


class Measure(NamedTuple):
    """`ratio` names the exponential of a measure on the log scale."""

    name: str
    layouts: tuple[tuple[str, ...], ...]
    ratio: str = ""


# The first measure that a table's columns allow is its default.
MEASURES = {
    "smd": Measure("Hedges' g", (MEANS, MEANS_WITH_SEM)),
    "md": Measure("mean difference", (MEANS, MEANS_WITH_SEM)),
    "md-pooled": Measure("mean difference", (MEANS, MEANS_WITH_SEM)),
    "log-ratio": Measure("log ratio of means", (MEANS, MEANS_WITH_SEM), "ratio of means"),
    "nmd": Measure("normalised mean difference (%)", ((*MEANS, "m_sham"), (*MEANS_WITH_SEM, "m_sham"))),
    "odds-ratio": Measure("log odds ratio", (COUNTS, CELLS), "odds ratio"),
    "risk-ratio": Measure("log risk ratio", (COUNTS, CELLS), "risk ratio"),
    "fisher-z": Measure("Fisher z", (CORRELATIONS,)),
}
R_NAMES = {"rom": "log-ratio", "or": "odds-ratio", "rr": "risk-ratio", "zcor": "fisher-z"}


def checked_summaries(rows: Rows, measure: str) -> dict[str, Floats]:
    """The summaries with SDs for SEMs and group sizes for non-events, after refusing impossible cells."""
    values = dict(rows.values)
    if "r" in values:
        rows.require("r", np.abs(values["r"]) < 1, "a correlation must lie between -1 and 1")
        rows.require("n", values["n"] >= 4, "a correlation needs a sample of at least 4")
        return values
    for arm in "tc":
        if f"events_{arm}" in values:
            _check_counts(rows, values, arm)
            continue
        spread = f"sd_{arm}" if f"sd_{arm}" in values else f"sem_{arm}"
        rows.require(f"n_{arm}", values[f"n_{arm}"] >= 2, "a group needs at least 2 animals to have a spread")
        rows.require(spread, values[spread] >= 0, "a spread cannot be negative")
        values[f"sd_{arm}"] = values[spread] * (np.sqrt(values[f"n_{arm}"]) if "sem" in spread else 1)
    if measure == "log-ratio":
        rows.require("m_t", values["m_t"] * values["m_c"] > 0, "a log ratio needs two means of one sign, neither 0")
    if measure == "nmd":
        rows.require("m_sham", values["m_sham"] != values["m_c"], "the sham mean must differ from the control mean")
    return values


def _check_counts(rows: Rows, values: dict[str, Floats], arm: str) -> None:
    events, others, size = f"events_{arm}", f"nonevents_{arm}", f"n_{arm}"
    for role in (events, others if others in values else size):
        rows.require(role, (values[role] >= 0) & (values[role] % 1 == 0), "a count must be a whole number from 0 up")
    if others in values:
        values[size] = values[events] + values[others]
    rows.require(others if others in values else size, values[size] > 0, "a group cannot be empty")
    rows.require(events, values[events] <= values[size], "there cannot be more events than animals")


def group(values: Mapping[str, Floats], arm: str) -> Group:
    return Group(values[f"m_{arm}"], values[f"sd_{arm}"], values[f"n_{arm}"])


def effect_sizes(measure: str, values: Mapping[str, Floats], total: Floats | None = None) -> Effects:
    """`total` counts the animals in all the arms of each row's control, where their covariance is modelled."""
    if measure == "fisher-z":
        return effects.fisher_z(values["r"], values["n"])
    if measure in ("odds-ratio", "risk-ratio"):
        formula = effects.log_odds_ratio if measure == "odds-ratio" else effects.log_risk_ratio
        return formula(*(values[role] for role in COUNTS))
    arms = group(values, "t"), group(values, "c")
    match measure:
        case "smd":
            return effects.hedges_g(*arms, total=total)
        case "log-ratio":
            return effects.log_ratio(*arms)
        case "nmd":
            return effects.normalised_mean_difference(*arms, values["m_sham"])
    return effects.mean_difference(*arms, pooled=measure == "md-pooled")


def remarks(measure: str, values: Mapping[str, Floats], estimate: Floats) -> list[str]:
    """What a reader should know of particular rows."""
    flags = {}
    if measure == "nmd":
        unsure = np.abs(values["m_c"] - values["m_sham"]) < 2 * values["sd_c"] / np.sqrt(values["n_c"])
        flags = {
            "the control mean is within 2 standard errors of the sham mean, so the percentage is unreliable": unsure,
            "the normalised difference is beyond ±100%": np.abs(estimate) > 100,
        }
    elif "events_t" in values:
        empty = [(values[f"events_{arm}"] == 0) | (values[f"events_{arm}"] == values[f"n_{arm}"]) for arm in "tc"]
        flags = {
            "a cell is empty, so 0.5 was added to all four": empty[0] | empty[1],
            "neither group has an event, and the row was kept": values["events_t"] + values["events_c"] == 0,
        }
    return [f"In {counted(int(flag.sum()), 'row')} {remark}." for remark, flag in flags.items() if flag.any()]
