"""Normal outcomes, whose means and sums of squares can be drawn without their animals."""

import numpy as np

from holdsup.experiments.outcomes.population import Population
from holdsup.stats.experiments.contrasts import Family, Floats, Indices
from holdsup.stats.experiments.samples import Sample


class Normal(Population):
    is_normal = True

    def in_words(self, scale: str) -> str:
        return f"normally distributed with SD {scale}"

    def squared_errors(self, family: Family, n: Floats) -> Floats:
        """The contrasts' variances, with the clusters' design effect."""
        scale, weights, n = self.scale[family.members], family.weights, n[family.members]
        shared = self._covariance(self.icc * scale**2)
        own = (weights**2 * (self._covariance(scale**2) - shared) / n).sum(axis=0)
        if not self.is_blocked:
            return own + self.per_cluster * (weights**2 * shared / n).sum(axis=0)
        across = (weights * self._covariance(self.icc * each * scale) for each in scale)
        return own + self.per_cluster * sum(w * row.sum(axis=0) for w, row in zip(weights, across, strict=True)) / n[0]

    def _covariance(self, of_normal_values: Floats) -> Floats:
        return of_normal_values

    def animals(self, generator: np.random.Generator, groups: Indices, clusters: int, reps: int) -> Floats:
        values = generator.standard_normal((self.per_cluster, clusters, len(groups), reps))
        if self.icc:
            shared = generator.standard_normal((clusters, 1 if self.is_blocked else len(groups), reps))
            values *= np.sqrt(1 - self.icc)
            values += np.sqrt(self.icc) * shared
        values *= self.facing * self.scale[groups]
        values += self.location[groups]
        return values

    def _summaries(
        self, generator: np.random.Generator, groups: Indices, clusters: Indices, reps: int
    ) -> tuple[Sample, Floats]:
        if self.needs_animals:
            return super()._summaries(generator, groups, clusters, reps)
        variance, size, count = self.scale[groups] ** 2, self.per_cluster, clusters[:, None].astype(np.float64)
        of_cluster = variance * (self.icc + (1 - self.icc) / size)
        error = self.facing * np.sqrt(of_cluster / count)
        mean = self.location[groups] + error * generator.standard_normal((len(count), reps))
        sample = Sample(count, mean, of_cluster * _chi_squared(generator, clusters - 1, reps))
        if size == 1:
            return sample, np.zeros(1)
        return sample, variance * (1 - self.icc) * _chi_squared(generator, clusters * (size - 1), reps)


def _chi_squared(generator: np.random.Generator, df: Indices, reps: int) -> Floats:
    # One shape for all groups takes NumPy's faster path.
    return 2 * generator.standard_gamma(df[0] / 2 if np.ptp(df) == 0 else df[:, None] / 2, (len(df), reps))
