"""The animals that an experiment draws from, and how cages or litters tie them together."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from holdsup.errors import InputError
from holdsup.stats.experiments.contrasts import Family, Floats, Indices
from holdsup.stats.experiments.samples import Sample, residual_df


@dataclass(frozen=True, eq=False)
class Population(ABC):
    """One kind of outcome, with a `location` and a `scale` for each group.

    A cluster holds `per_cluster` animals of a group: of that group alone or, if `is_blocked`, of every group.
    `facing` turns the random errors, so that an effect and its mirror image give the same digits.
    """

    location: Floats
    scale: Floats
    per_cluster: int = 1
    icc: float = 0.0
    is_blocked: bool = False
    facing: int = 1

    # Without a mean, errors are scored by their medians.
    has_mean: ClassVar[bool] = True
    # Normal outcomes have classical sizes, and means and sums of squares that can be drawn directly.
    is_normal: ClassVar[bool] = False

    @abstractmethod
    def in_words(self, scale: str) -> str:
        """What follows "The outcome is", given the scale as text."""

    @abstractmethod
    def squared_errors(self, family: Family, n: Floats) -> Floats:
        """The light's yardstick: each contrast's squared error, with n animals in each group."""

    @abstractmethod
    def animals(self, generator: np.random.Generator, groups: Indices, clusters: int, reps: int) -> Floats:
        """Values as (animals of a cluster, clusters, groups, repetitions). `groups` is as in `draw`."""

    @property
    def centres(self) -> Floats:
        """What each group's mean estimates."""
        return self.location

    def centred_on(self, centres: Floats) -> Self:
        return replace(self, location=centres)

    def check(self, largest_effect: float) -> None:
        """Refuse settings that cannot be simulated."""
        largest = max(np.abs(self.location).max(), largest_effect)
        if (least := self.scale.min()) < max(1e-30, 1e-10 * largest):
            raise InputError(f"An sd of {least:g} is lost in rounding beside {largest:g}. Check the units.", "sd")

    @property
    def has_clusters(self) -> bool:
        return self.is_blocked or self.per_cluster > 1

    @property
    def needs_animals(self) -> bool:
        """Whether each animal must be drawn, and not just each group's mean and sum of squares."""
        return self.is_blocked or not self.is_normal

    def pooled_df(self, n: Indices) -> float:
        """The degrees of freedom of the pooled variance, with n animals in each group."""
        clusters = n / self.per_cluster
        return float(residual_df(n, clusters[0]) if self.is_blocked else residual_df(clusters))

    def draw(self, generator: np.random.Generator, groups: Indices, n: Indices, reps: int) -> tuple[Sample, Sample]:
        """n[i] animals from groups[i]: summarised rightly, and ignoring clusters.

        `groups` is (groups, 1), or (groups, repetitions) where they differ between repetitions.
        """
        size, animals = self.per_cluster, n[:, None].astype(np.float64)
        clusters, within = self._summaries(generator, groups, n // size, reps)
        if not self.has_clusters:
            return clusters, clusters
        naive = Sample(animals, clusters.mean, size * clusters.squares + within)
        return replace(naive, cells=clusters.cells) if self.is_blocked else clusters, naive

    def _summaries(
        self, generator: np.random.Generator, groups: Indices, clusters: Indices, reps: int
    ) -> tuple[Sample, Floats]:
        """The sample of the clusters' means, and the sums of squares within clusters."""
        mean, between, within = np.zeros((3, len(clusters), reps))
        for count in np.unique(clusters):
            rows = np.flatnonzero(clusters == count)
            values = self.animals(generator, groups[rows], count, reps)
            cells = values[0]
            if self.per_cluster > 1:
                cells = values.mean(axis=0)
                within[rows] = ((values - cells) ** 2).sum(axis=(0, 1))
            mean[rows] = cells.mean(axis=0)
            between[rows] = ((cells - mean[rows]) ** 2).sum(axis=0)
        blocks = np.moveaxis(cells, 0, -1) if self.is_blocked else None
        return Sample(clusters[:, None].astype(np.float64), mean, between, blocks), within
