"""Cauchy outcomes, which have no mean and no variance."""

import numpy as np

from holdsup.errors import InputError
from holdsup.experiments.outcomes.population import Population
from holdsup.stats.experiments.contrasts import Family, Floats, Indices


class Cauchy(Population):
    has_mean = False

    def in_words(self, scale: str) -> str:
        return f"Cauchy distributed with scale {scale}"

    def squared_errors(self, family: Family, n: Floats) -> Floats:
        """The squared median error, which does not fall with n."""
        return (np.abs(family.weights) * self.scale[family.members]).sum(axis=0) ** 2

    def animals(self, generator: np.random.Generator, groups: Indices, clusters: int, reps: int) -> Floats:
        errors = generator.standard_cauchy((1, clusters, len(groups), reps))
        return errors * (self.facing * self.scale[groups]) + self.location[groups]

    def check(self, largest_effect: float) -> None:
        super().check(largest_effect)
        if self.has_clusters:
            raise InputError("Cauchy outcomes have no intraclass correlation. Leave out the clusters.", "clusters")
