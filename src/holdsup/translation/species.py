"""A table of animal and human studies, pooled into one finding for each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.errors import InputError, listing, suggestion
from holdsup.mentions import Command, Option
from holdsup.meta.combined import Combined, combine
from holdsup.meta.data.studies import Studies, read_studies
from holdsup.meta.inference import Inference
from holdsup.stats.meta.inference import Reference
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.student import equivalent_z
from holdsup.tables import Source
from holdsup.tables.choices import listed
from holdsup.translation.species_words import is_human

Labels = str | Sequence[str] | None


@dataclass(frozen=True)
class Review:
    """`species` has each study's, spelled as it first appears."""

    studies: Studies
    species: Values
    is_human: Values

    def names(self, *, human: bool) -> list[str]:
        return list(dict.fromkeys(self.species[self.is_human == human]))

    def who_is_who(self) -> str:
        humans = f"; as humans: {listing(self.names(human=True))}" if self.is_human.any() else "; no study is of humans"
        return f"Taken as animals: {listing(self.names(human=False))}{humans}."

    def notes(self) -> list[str]:
        notes, rows = self.studies.notes(), self.studies.rows
        if self.studies.papers is None and len(set(zip(rows.names, self.is_human, strict=True))) < len(rows):
            notes.append(
                "Some study names repeat, but the rows were taken as independent. If they come from one paper, add "
                f"{Option('cluster', rows.table.name('study'))}."
            )
        return notes


def read_review(data: Source, human_label: Labels = None, animal_label: Labels = None, **reading: Any) -> Review:
    """The labels give values of `species` that mean humans or animals, where the words do not make that certain."""
    studies = read_studies(data, labels=["species"], **reading)
    labels = studies.rows.labels("species")
    spelled: dict[str, str] = {}
    species = np.array([spelled.setdefault(label.casefold(), label) for label in labels], dtype=object)
    humans, animals = _named(human_label, spelled, "human_label"), _named(animal_label, spelled, "animal_label")
    kinds = {name: name in humans if name in humans | animals else is_human(name) for name in spelled}
    if unclear := [spelled[name] for name, kind in kinds.items() if kind is None]:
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
    return Review(studies, species, are_human)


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
        df = pooled.df
        if len(studies) == 1 and inference.test != "wald":
            df = studies.kind.df(studies.summaries or {})
            _, _, lower, upper, p = Reference(1.0, df).estimates(studies.estimate, studies.variance, inference.level)
            pooled = replace(pooled, lower=lower.item(), upper=upper.item(), p=p.item())
        return cls(pooled, float(equivalent_z(sign * pooled.estimate / pooled.se, df)))
