"""A table of animal and human studies, pooled into one finding for each."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from typing import Any

import numpy as np

from holdsup.errors import InputError, suggestion
from holdsup.meta.combined import Combined, combine
from holdsup.meta.data.studies import Studies, read_studies
from holdsup.meta.inference import Inference
from holdsup.stats.experiments.contrasts import t_test
from holdsup.stats.meta.inference import Reference
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.student import equivalent_z
from holdsup.tables import Source

_HUMAN = re.compile(
    r"(?<!non[- ])\b(humans?|(homo|h\.?) sapiens|patients?|people|participants?|volunteers?|m[ae]n|wom[ae]n|"
    r"children|mensch(en)?|humaine?s?)\b|^(clinical|rct)\b"
)


@dataclass(frozen=True)
class Review:
    """`species` has each study's, spelled as it first appears."""

    studies: Studies
    species: Values
    is_human: Values

    def names(self, *, human: bool) -> list[str]:
        return list(dict.fromkeys(self.species[self.is_human == human]))

    def notes(self) -> list[str]:
        notes, rows = self.studies.notes(), self.studies.rows
        if self.studies.papers is None and len(set(zip(rows.names, self.is_human, strict=True))) < len(rows):
            notes.append(
                "Some study names repeat, but the rows were taken as independent. If they come from one paper, add "
                f"--cluster {rows.table.name('study')}."
            )
        return notes


def read_review(data: Source, human_label: str | Sequence[str] | None = None, **reading: Any) -> Review:
    """`human_label` gives the values of `species` that mean humans, in place of the usual words."""
    studies = read_studies(data, labels=["species"], **reading)
    labels = studies.rows.labels("species")
    spelled: dict[str, str] = {}
    species = np.array([spelled.setdefault(label.casefold(), label) for label in labels], dtype=object)
    if human_label:
        humans = {name.strip().casefold() for name in ([human_label] if isinstance(human_label, str) else human_label)}
        for name in sorted(humans - set(spelled)):
            raise InputError(f"No study has the species {name!r}. {suggestion(name, spelled.values())}", "human_label")
    else:
        humans = {name for name in spelled if _HUMAN.search(name.replace("_", " "))}
        # Pooling a misspelt human trial with the animals would go unnoticed.
        for name in get_close_matches("human", set(spelled) - humans, n=1, cutoff=0.75):
            row = int(studies.rows.kept[labels.index(spelled[name])])
            problem = f"{spelled[name]!r} looks like 'human'. Correct it, or name the human studies with --human-label."
            raise studies.rows.table.error(row, "species", problem)
    is_human = np.array([label.casefold() in humans for label in labels])
    if is_human.all():
        raise InputError(f"{studies.rows.table.source} has no animal studies. Add them, or use pool.", "data")
    return Review(studies, species, is_human)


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
            df = _own_df(studies)
            _, _, lower, upper, p = Reference(1.0, df).estimates(studies.estimate, studies.variance, inference.level)
            pooled = replace(pooled, lower=lower.item(), upper=upper.item(), p=p.item())
        return cls(pooled, float(equivalent_z(sign * pooled.estimate / pooled.se, df)))


def _own_df(study: Studies) -> float:
    """Of a single study's t-test, where its groups are known. The z-test of Hedges' g is already on the safe side."""
    if study.arms is None or study.measure == "smd":
        return math.inf
    sizes = np.array([arm.n for arm in study.arms])
    if study.measure == "md-pooled":
        return float(sizes.sum() - 2)
    spreads = np.array([arm.sd / arm.mean if study.measure == "log-ratio" else arm.sd for arm in study.arms])
    return float(t_test(np.ones_like(sizes), np.zeros_like(sizes), spreads**2 / sizes, sizes - 1, welch=True).df[0])
