"""A table of animal and human studies, pooled into one finding for each."""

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
from holdsup.stats.meta.effects import hedges_g, mean_difference
from holdsup.stats.meta.inference import Reference
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.student import equivalent_z
from holdsup.tables import Source
from holdsup.tables.choices import listed
from holdsup.translation.species_words import is_human

Labels = str | Sequence[str] | None
_LARGE_GROUP = 30  # a trial with groups this large knows its spreads well enough for the Wald test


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
        found = cls(pooled, float(equivalent_z(sign * pooled.estimate / pooled.se, pooled.df)))
        return found if len(studies) > 1 or inference.test == "wald" else found._no_surer_than_t(sign)

    @classmethod
    def as_they_stand(cls, trials: Studies, inference: Inference, sign: int) -> "Finding":
        """The question is about these trials. A test on their number would make two that agree weaker than one."""
        if len(trials) == 1:
            return cls.of(trials, inference, sign)
        found = cls.of(trials, inference._replace(test="wald"), sign)
        are_small = trials.arms and np.minimum(trials.arms[0].n, trials.arms[1].n).max() < _LARGE_GROUP
        return found._no_surer_than_t(sign) if are_small and inference.test != "wald" else found

    def _no_surer_than_t(self, sign: int) -> "Finding":
        """A z-test takes the groups' spreads as known, and that of g pools them. Welch's test does neither."""
        pooled, studies = self.pooled, self.pooled.studies
        if not (studies.arms and studies.summaries):
            return self
        kind, variance = studies.kind, studies.variance
        if kind.is_standardised:
            treated, control = studies.arms
            per_unit = hedges_g(treated._replace(mean=np.ones(1)), control._replace(mean=np.zeros(1))).estimate
            kind, variance = MEASURES["md"], per_unit**2 * mean_difference(treated, control).variance
        dfs = [kind.df({role: v[[row]] for role, v in studies.summaries.items()}) for row in range(len(studies))]
        parts = pooled.weights**2 * variance
        total = parts.sum() + pooled.tau2 * (pooled.weights**2).sum()
        df = total**2 / (parts**2 / dfs).sum()
        z = float(equivalent_z(sign * pooled.estimate / np.sqrt(total), df))
        if abs(z) > abs(self.z):
            return self
        test = Reference(1.0, df).estimates(np.array([pooled.estimate]), np.array([total]), pooled.inference.level)
        return Finding(
            replace(pooled, **{name: getattr(test, name).item() for name in ("se", "lower", "upper", "p")}), z
        )
