"""The animals that an experiment draws from: their distribution, and how cages or litters tie them together."""

from dataclasses import dataclass, replace

import numpy as np

from holdsup.stats.experiments.contrasts import Family, Floats, Indices
from holdsup.stats.experiments.samples import Sample


@dataclass(frozen=True, eq=False)
class Population:
    """`location` and `scale` are on the log scale for lognormal outcomes, as is `icc`.

    A cluster holds `per_cluster` animals of a group: of that group alone or, if `is_blocked`, of every group.
    """

    distribution: str
    location: Floats
    scale: Floats
    per_cluster: int = 1
    icc: float = 0.0
    is_blocked: bool = False

    @property
    def centres(self) -> Floats:
        """The true means or, for Cauchy outcomes, the true locations."""
        return np.exp(self.location + self.scale**2 / 2) if self.distribution == "lognormal" else self.location

    @property
    def has_clusters(self) -> bool:
        return self.is_blocked or self.per_cluster > 1

    @property
    def needs_animals(self) -> bool:
        """Whether each animal must be drawn, and not just each group's mean and variance."""
        return self.distribution != "normal" or self.is_blocked

    def centred_on(self, centres: Floats) -> "Population":
        is_lognormal = self.distribution == "lognormal"
        return replace(self, location=np.log(centres) - self.scale**2 / 2 if is_lognormal else centres)

    def squared_errors(self, family: Family, n: Floats) -> Floats:
        """Each contrast's true variance with n animals a group. For Cauchy outcomes, its squared median error."""
        scale, weights, n = self.scale[family.members], family.weights, n[family.members]
        if self.distribution == "cauchy":
            return (np.abs(weights) * scale).sum(axis=0) ** 2
        is_lognormal = self.distribution == "lognormal"
        to_outcome = np.expm1 if is_lognormal else np.asarray
        weights = weights * self.centres[family.members] if is_lognormal else weights
        shared = to_outcome(self.icc * scale**2)
        own = (weights**2 * (to_outcome(scale**2) - shared) / n).sum(axis=0)
        if not self.is_blocked:
            return own + self.per_cluster * (weights**2 * shared / n).sum(axis=0)
        across = sum(
            w * (weights * to_outcome(self.icc * s * scale)).sum(axis=0) for w, s in zip(weights, scale, strict=True)
        )
        return own + self.per_cluster * across / n[0]

    def draw(self, generator: np.random.Generator, groups: Indices, n: Indices, reps: int) -> tuple[Sample, Sample]:
        """n[i] animals from groups[i], which may differ by experiment: rightly summarised, and ignoring clusters."""
        location, scale, size = self.location[groups], self.scale[groups], self.per_cluster
        animals = n[:, None].astype(np.float64)
        cells = None
        if self.needs_animals:
            mean, between, within, cells = self._from_animals(generator, location, scale, n // size, reps)
        else:
            of_cluster = scale**2 * (self.icc + (1 - self.icc) / size)
            mean = location + np.sqrt(of_cluster * size / animals) * generator.standard_normal((len(n), reps))
            between = of_cluster * _chi_squared(generator, n // size - 1, reps)
            within = (
                scale**2 * (1 - self.icc) * _chi_squared(generator, n - n // size, reps) if size > 1 else np.zeros(1)
            )
        if not self.has_clusters:
            return (plain := Sample(animals, mean, between)), plain
        naive = Sample(animals, mean, size * between + within)
        return replace(naive, cells=cells) if self.is_blocked else Sample(animals / size, mean, between), naive

    def _from_animals(
        self, generator: np.random.Generator, location: Floats, scale: Floats, clusters: Indices, reps: int
    ) -> tuple[Floats, Floats, Floats, Floats]:
        """Means, squares between and within clusters and, where groups are equally large, the clusters' means."""
        mean, between, within = np.zeros((3, len(clusters), reps))
        standard = generator.standard_cauchy if self.distribution == "cauchy" else generator.standard_normal
        for count in np.unique(clusters):
            rows = np.flatnonzero(clusters == count)
            values = standard((self.per_cluster, count, len(rows), reps))
            if self.icc:
                values *= np.sqrt(1 - self.icc)
                values += np.sqrt(self.icc) * standard((count, 1 if self.is_blocked else len(rows), reps))
            values *= scale[rows]
            values += location[rows]
            if self.distribution == "lognormal":
                np.exp(values, out=values)
            cells = values[0]
            if self.per_cluster > 1:
                cells = values.mean(axis=0)
                within[rows] = ((values - cells) ** 2).sum(axis=(0, 1))
            mean[rows] = cells.mean(axis=0)
            between[rows] = ((cells - mean[rows]) ** 2).sum(axis=0)
        return mean, between, within, np.moveaxis(cells, 0, -1)


def _chi_squared(generator: np.random.Generator, df: Indices, reps: int) -> Floats:
    # One shape for all groups takes NumPy's faster path.
    return 2 * generator.standard_gamma(df[0] / 2 if np.ptp(df) == 0 else df[:, None] / 2, (len(df), reps))
