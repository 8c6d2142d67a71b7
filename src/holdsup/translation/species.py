"""A table of animal and human studies, pooled into one finding for each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.mentions import Command, Option
from holdsup.meta.combined import Combined, combine
from holdsup.meta.data.measures import MEASURES
from holdsup.meta.data.rows import Rows
from holdsup.meta.data.studies import Studies, read_studies
from holdsup.meta.inference import Inference
from holdsup.report.wording import counted
from holdsup.stats.meta.inference import Reference
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.student import equivalent_z
from holdsup.tables import Source
from holdsup.tables.choices import listed
from holdsup.translation.species_words import is_human

Labels = str | Sequence[str] | None


@dataclass(frozen=True)
class Review:
    """`species` has each study's, spelled as it first appears. `humans_left_out` counts incomplete human rows."""

    studies: Studies
    species: Values
    is_human: Values
    humans_left_out: int = 0

    def names(self, *, human: bool) -> list[str]:
        return list(dict.fromkeys(self.species[self.is_human == human]))

    def who_is_who(self) -> str:
        humans = (
            f"; as humans: {listing(self.names(human=True))}"
            if self.is_human.any()
            else "; no study that was used is of humans"
        )
        return f"Taken as animals: {listing(self.names(human=False))}{humans}."

    def cautions(self) -> list[str]:
        """What in the table could reverse a finding."""
        cautions, rows = [], self.studies.rows
        if self.humans_left_out:
            cautions.append(f"{counted(self.humans_left_out, 'human study', 'human studies')} could not be used.")
        if self.studies.papers is None and len(set(zip(rows.names, self.is_human, strict=True))) < len(rows):
            cautions.append(
                "Some study names repeat, but the rows were taken as independent. If they come from one paper, add "
                f"{Option('cluster', rows.table.name('study'))}."
            )
        return cautions

    def notes(self) -> list[str]:
        return [*self.studies.notes(), *self.cautions()]


def read_review(data: Source, human_label: Labels = None, animal_label: Labels = None, **reading: Any) -> Review:
    """The labels give values of `species` that mean humans or animals, where the words do not make that certain."""
    studies = read_studies(data, labels=["species"], **reading)
    labels, every = studies.rows.labels("species"), studies.rows.table.labels("species")
    spelled: dict[str, str] = {}
    for label in dict.fromkeys([*labels, *filter(None, every)]):
        spelled.setdefault(label.casefold(), label)
    species = np.array([spelled[label.casefold()] for label in labels], dtype=object)
    humans, animals = _named(human_label, spelled, "human_label"), _named(animal_label, spelled, "animal_label")
    kinds = {name: name in humans if name in humans | animals else is_human(name) for name in spelled}
    if unclear := [name for name in dict.fromkeys(species) if kinds[name.casefold()] is None]:
        raise studies.rows.table.error(
            int(studies.rows.kept[labels.index(unclear[0])]),
            "species",
            f"it is not plain whether {listing(unclear)} means humans or animals. If humans, give "
            f"{Option('human_label', unclear)}; if animals, {Option('animal_label', unclear)}.",
            "human_label",
        )
    are_human = np.array([bool(kinds[label.casefold()]) for label in labels])
    if are_human.all():
        source = studies.rows.table.source
        raise InputError(f"{source} has no animal studies. Add them, or use {Command('pool')}.", "data")
    lost = [row for row in sorted(studies.rows.left_out) if kinds.get(every[row].casefold())]
    if studies.measure == "nmd":
        _require_shams(studies.rows, lost)
        studies = _with_the_outcomes_sign(studies)
    elif studies.measure == "log-ratio" and (are_negative := studies.rows.values["m_c"] < 0).any():
        remark = (
            f"In {counted(int(are_negative.sum()), 'row')} both means are negative, so a larger ratio means a lower "
            "value. Those ratios were inverted, to keep the outcome's own direction."
        )
        estimate = np.where(are_negative, -studies.estimate, studies.estimate)
        studies = replace(studies, estimate=estimate, remarks=[*studies.remarks, remark])
    return Review(studies, species, are_human, len(lost))


def _require_shams(rows: Rows, humans: Sequence[int]) -> None:
    """Trials seldom have a sham group, and a review without its trials would answer another question."""
    for row in humans:
        if rows.left_out[row] == rows.table.why_missing(row, "m_sham"):
            raise rows.table.error(
                row,
                "m_sham",
                "this human study has no sham mean, so it has no normalised mean difference. Enter the value that "
                f"healthy people have (0 on many scales of symptoms), or use {Option('measure', 'smd')}.",
                "measure",
            )


def _with_the_outcomes_sign(studies: Studies) -> Studies:
    """A normalised difference is positive towards the sham, but `benefit` speaks of the outcome itself."""
    rows, values = studies.rows, studies.rows.values
    deficit = values["m_c"] - values["m_sham"]
    is_clear = np.abs(deficit) > 2 * values["sd_c"] / np.sqrt(values["n_c"])
    above, below = (rows.kept[is_clear & side] for side in (deficit > 0, deficit < 0))
    if len(above) and len(below):
        raise rows.table.error(
            int(below[0]),
            "m_sham",
            f"the sham mean is above the control's here, but below it in row {rows.table.rows[above[0]]}, so "
            f"{Option('benefit')} cannot hold for both. Correct the sham mean or, if the outcomes run in opposite "
            "directions, multiply the three means by -1 in the rows of one kind.",
            "benefit",
        )
    remark = (
        "Each effect is treated minus control, as a percentage of the distance between control and sham. It has the "
        f"outcome's own sign, whereas {Command('pool')} counts a move towards the sham as positive."
    )
    return replace(studies, estimate=-np.sign(deficit) * studies.estimate, remarks=[*studies.remarks, remark])


def _named(given: Labels, spelled: Mapping[str, str], option: str) -> set[str]:
    names = {str(name).strip().casefold() for name in listed(given)}
    for name in sorted(names - set(spelled)):
        raise InputError(f"No study has the species {name!r}. {suggestion(name, spelled.values())}", option)
    return names


@dataclass(frozen=True)
class Finding:
    """`z` is positive for benefit, and has the one-sided p-value of the pooled studies' test."""

    pooled: Combined
    z: float

    @classmethod
    def of(cls, studies: Studies, inference: Inference, sign: int) -> "Finding":
        pooled = combine(studies, inference)
        if not pooled.se > 0:
            raise InputError("The studies agree exactly, so this test gives no standard error. Use another.", "test")
        if len(studies) > 1 or inference.test == "wald":
            return cls(pooled, float(equivalent_z(sign * pooled.estimate / pooled.se, pooled.df)))
        se, df = _own_test(studies)
        figures = Reference(1.0, df).estimates(studies.estimate, np.array([se**2]), inference.level)
        pooled = replace(pooled, se=se, lower=figures.lower.item(), upper=figures.upper.item(), p=figures.p.item())
        return cls(pooled, float(equivalent_z(sign * pooled.estimate / se, df)))


def _own_test(study: Studies) -> tuple[float, float]:
    """The standard error and degrees of freedom of a single study's test."""
    estimate, se, summaries = abs(study.estimate.item()), math.sqrt(study.variance.item()), study.summaries or {}
    if study.kind.is_standardised and summaries and estimate:
        # The z-test of g pools the spreads, and passes too much when the smaller group varies more.
        difference, variance, _ = MEASURES["md"].compute(summaries)
        t, df = abs(difference.item()) / math.sqrt(variance.item()), MEASURES["md"].df(summaries)
        if equivalent_z(t, df) < estimate / se:
            return estimate / t, df
    return se, study.kind.df(summaries)
