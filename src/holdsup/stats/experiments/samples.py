"""What the analysis needs to know of the animals: each group's size, mean and sum of squares."""

from dataclasses import dataclass

import numpy as np

from holdsup.stats.experiments.contrasts import Floats, Indices, TTest, t_test


@dataclass(frozen=True)
class Sample:
    """Groups run down and experiments across. `n` counts the units of analysis, which are cages if whole cages are
    treated. `cells` holds each group's mean in each block, where the analysis blocks on cages or litters.
    """

    n: Floats
    mean: Floats
    squares: Floats
    cells: Floats | None = None

    def of(self, groups: Indices, experiments: Indices) -> "Sample":
        """For each of these experiments, its own column of `groups`."""
        cells = None if self.cells is None else self.cells[groups, experiments]
        flat = groups * self.mean.shape[1] + experiments
        return Sample(self.n.take(groups), self.mean.take(flat), self.squares.take(flat), cells)

    def joined(self, other: "Sample") -> "Sample":
        """Both samples' animals together."""
        n, gap = self.n + other.n, other.mean - self.mean
        squares = self.squares + other.squares + gap**2 * (self.n * other.n / n)
        cells = None if self.cells is None or other.cells is None else np.concatenate([self.cells, other.cells], -1)
        return Sample(n, self.mean + gap * (other.n / n), squares, cells)

    def residual(self) -> tuple[Floats, Floats]:
        """The pooled sum of squares and its degrees of freedom, without the blocks' share."""
        squares, df = self.squares.sum(axis=0), (self.n - 1).sum(axis=0)
        if self.cells is None:
            return squares, df
        block_effects = self.cells.mean(axis=0) - self.mean.mean(axis=0)[:, None]
        return squares - self.n.sum(axis=0) * (block_effects**2).mean(axis=-1), df - (self.cells.shape[-1] - 1)

    def variances_of_means(self, *, welch: bool) -> tuple[Floats, Floats]:
        """With their degrees of freedom: each group's own for Welch's test, and else the pooled ones."""
        if welch:
            return self.squares / (self.n * (self.n - 1)), self.n - 1
        squares, df = self.residual()
        return squares / df / self.n, df

    def test(self, weights: Floats, *, welch: bool) -> TTest:
        """The contrast with these weights over all groups of the sample."""
        return t_test(weights, self.mean, *self.variances_of_means(welch=welch), welch=welch)

    def test_among(self, members: Indices, weights: Floats, *, welch: bool) -> TTest:
        """Contrasts of some groups, one per experiment or many in one. A pooled variance comes from all groups."""
        variances, df = self.variances_of_means(welch=welch)
        flat = members * self.mean.shape[1] + np.arange(self.mean.shape[1])
        return t_test(
            weights, self.mean.take(flat), variances.take(flat), df.take(members) if welch else df, welch=welch
        )
