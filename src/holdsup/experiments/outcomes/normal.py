"""Normal outcomes, whose means and sums of squares can be drawn without their animals."""

from collections.abc import Callable

import numpy as np

from holdsup.experiments.outcomes.population import Population
from holdsup.stats.experiments.contrasts import Family, Floats, Indices
from holdsup.stats.experiments.samples import Sample


class Normal(Population):
    has_classical_sizes = True

    def in_words(self, scale: str) -> str:
        return f"normally distributed with SD {scale}"

    def squared_errors(self, family: Family, n: Floats) -> Floats:
        return contrast_variances(self, family, n, np.asarray)

    def animals(self, generator: np.random.Generator, groups: Indices, clusters: int, reps: int) -> Floats:
        return normal_animals(self, generator, groups, clusters, reps)

    @property
    def needs_animals(self) -> bool:
        return self.is_blocked

    def _summaries(
        self, generator: np.random.Generator, groups: Indices, clusters: Indices, reps: int
    ) -> tuple[Sample, Floats]:
        if self.needs_animals:
            return super()._summaries(generator, groups, clusters, reps)
        variance, size, count = self.scale[groups] ** 2, self.per_cluster, clusters[:, None].astype(np.float64)
        of_cluster = variance * (self.icc + (1 - self.icc) / size)
        mean = self.location[groups] + np.sqrt(of_cluster / count) * generator.standard_normal((len(count), reps))
        sample = Sample(count, mean, of_cluster * _chi_squared(generator, clusters - 1, reps))
        if size == 1:
            return sample, np.zeros(1)
        return sample, variance * (1 - self.icc) * _chi_squared(generator, clusters * (size - 1), reps)


def normal_animals(of: Population, generator: np.random.Generator, groups: Indices, clusters: int, reps: int) -> Floats:
    values = generator.standard_normal((of.per_cluster, clusters, len(groups), reps))
    if of.icc:
        values *= np.sqrt(1 - of.icc)
        values += np.sqrt(of.icc) * generator.standard_normal((clusters, 1 if of.is_blocked else len(groups), reps))
    values *= of.scale[groups]
    values += of.location[groups]
    return values


def contrast_variances(of: Population, family: Family, n: Floats, to_outcome: Callable[[Floats], Floats]) -> Floats:
    """With the clusters' design effect. `to_outcome` turns covariances of the normal values into the outcome's."""
    scale, weights, n = of.scale[family.members], family.weights, n[family.members]
    shared = to_outcome(of.icc * scale**2)
    own = (weights**2 * (to_outcome(scale**2) - shared) / n).sum(axis=0)
    if not of.is_blocked:
        return own + of.per_cluster * (weights**2 * shared / n).sum(axis=0)
    across = (w * (weights * to_outcome(of.icc * s * scale)).sum(axis=0) for w, s in zip(weights, scale, strict=True))
    return own + of.per_cluster * sum(across) / n[0]


def _chi_squared(generator: np.random.Generator, df: Indices, reps: int) -> Floats:
    # One shape for all groups takes NumPy's faster path.
    return 2 * generator.standard_gamma(df[0] / 2 if np.ptp(df) == 0 else df[:, None] / 2, (len(df), reps))
