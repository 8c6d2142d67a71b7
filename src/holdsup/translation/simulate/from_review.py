"""The scenario that a review's own studies suggest."""

from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.combined import combine
from holdsup.meta.data.studies import Studies
from holdsup.meta.inference import Inference
from holdsup.replication.rules.scoring import benefit_sign
from holdsup.report.wording import counted
from holdsup.stats.replication.conventions import Values
from holdsup.tables import Source, Usage
from holdsup.translation.species import read_review


def estimate_scenario(
    data: Source, benefit: str | None, *, human_given: bool, **reading: Any
) -> tuple[dict[str, Any], list[str], Usage]:
    """A scenario's keys, with each effect at 0 and at its estimate; notes on them; and the table's account."""
    if benefit is None:
        either = f"{Option('benefit', 'lower')} or {Option('benefit', 'higher')}"
        raise InputError(f"A review needs the wanted direction. Add {either}.", "benefit")
    sign, review = benefit_sign(benefit), read_review(data, **reading)
    animals = review.studies.subset(~review.is_human)
    count = len(animals) if animals.papers is None else len(set(animals.papers))
    keys: dict[str, Any] = {
        "benefit": "higher" if sign > 0 else "lower",
        "animal": _species(animals) | {"studies": count},
    }
    animal_effect, humans = keys["animal"]["effect"][-1], int(review.is_human.sum())
    notes = [
        f"The scenario was estimated from {counted(count, 'animal study', 'animal studies')} and "
        f"{counted(humans, 'human study', 'human studies')} ({review.studies.measure_name}). It pools as many animal "
        "studies, then runs one human trial of the typical size. The estimates are uncertain, τ² above all: vary them "
        f"in the scenario file ({Option('save_scenario')}) before relying on the ranking.",
        review.who_is_who(),
        *review.notes(),
    ]
    if humans:
        keys["human"] = _species(review.studies.subset(review.is_human))
        if sign * keys["human"]["effect"][-1] <= 0 < sign * animal_effect:
            keys["human"]["effect"].append(animal_effect / 2)
            notes.append("The human studies show no benefit, so power is given for half the animal effect.")
    elif not human_given:
        raise InputError(
            f"{review.studies.rows.table.source} has no human studies to estimate a human trial from. Name them with "
            f"{Option('human_label')}, or describe the trial in a scenario file.",
            "review",
        )
    if 1 in (count, humans):
        notes.append("A single study says nothing about heterogeneity, so its τ² is set to 0.")
    return keys, notes, review.studies.rows.usage


def _species(studies: Studies) -> dict[str, Any]:
    pooled, (treated, control) = combine(studies, Inference()), _group_sizes(studies)
    # Two equal groups of this size would be as precise.
    sizes = 2 / (1 / treated + 1 / control)
    variance = np.average(studies.variance * sizes / 2, weights=np.maximum(treated + control - 2, 1))
    if studies.kind.is_standardised:
        variance = 1.0
    return {
        "effect": list(dict.fromkeys([0.0, _rounded(pooled.estimate)])),
        "tau2": _rounded(pooled.tau2),
        "variance": _rounded(variance),
        "n": max(2, round(float(np.median(sizes)))),
    }


def _group_sizes(studies: Studies) -> tuple[Values, Values]:
    rows = studies.rows
    if studies.summaries and "n_t" in studies.summaries:
        return studies.summaries["n_t"], studies.summaries["n_c"]
    if not {"n_t", "n_c"} <= set(rows.table.roles):
        raise InputError(
            f"{rows.table.source} has no group sizes, which a simulation needs. Add the columns n_t and n_c.", "review"
        )
    sizes = {role: rows.table.numbers(role)[rows.kept] for role in ("n_t", "n_c")}
    for role, values in sizes.items():
        rows.require(
            role, (values >= 1) & (values <= 1e7), "a simulation needs each group's size, from 1 to 10,000,000"
        )
    return sizes["n_t"], sizes["n_c"]


def _rounded(value: float) -> float:
    return float(f"{value:.4g}")
