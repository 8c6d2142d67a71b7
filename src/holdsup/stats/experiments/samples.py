"""What the analysis needs to know of the animals: each group's size, mean and sum of squares."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from holdsup.stats.experiments.contrasts import Floats, Indices, TTest, t_test


def residual_df(n: Floats | Indices, blocks: float = 1) -> Floats:
    """The degrees of freedom within groups of n units, which run along the first axis, less those of the blocks."""
    return (n - 1.0).sum(axis=0) - (blocks - 1)


@dataclass(frozen=True)
class Sample:
    """A batch of experiments. Real data are a batch of one.

    n : (groups, 1), or like `mean`. The units of analysis, which are cages if whole cages are treated.
    mean, squares : (groups, repetitions). The squares are summed about each group's mean.
    cells : (groups, repetitions, blocks). Each group's mean in each block, if the analysis has blocks.
    """

    n: Floats
    mean: Floats
    squares: Floats
    cells: Floats | None = None

    @classmethod
    def single(cls, groups: Iterable[Any]) -> "Sample":
        """One experiment, from groups that have `n`, `mean` and `squares`."""
        return cls(*np.array([(group.n, group.mean, group.squares) for group in groups], dtype=float).T[..., None])

    def repetitions(self, chosen: Indices | slice) -> "Sample":
        cells = None if self.cells is None else self.cells[:, chosen]
        return Sample(self.n, self.mean[:, chosen], self.squares[:, chosen], cells)

    def of(self, groups: Indices) -> "Sample":
        """Each repetition's own groups, given as (groups, repetitions)."""
        repetitions = np.arange(self.mean.shape[1])
        cells = None if self.cells is None else self.cells[groups, repetitions]
        flat = groups * len(repetitions) + repetitions
        return Sample(self.n.take(groups), self.mean.take(flat), self.squares.take(flat), cells)

    def joined(self, other: "Sample") -> "Sample":
        """Both samples' animals together."""
        n, gap = self.n + other.n, other.mean - self.mean
        squares = self.squares + other.squares + gap**2 * (self.n * other.n / n)
        cells = None if self.cells is None or other.cells is None else np.concatenate([self.cells, other.cells], -1)
        return Sample(n, self.mean + gap * (other.n / n), squares, cells)

    def test_by_stage(self, other: "Sample", weights: Floats, *, welch: bool) -> TTest:
        """A contrast of all groups over two stages, each with a level of its own and weighted by its precision."""
        if self.cells is not None:  # the blocks lie within stages
            return self.joined(other).test(weights, welch=welch)
        mine, theirs = (1 / (weights**2 / stage.n).sum(axis=0) for stage in (self, other))
        share = mine / (mine + theirs)
        squares, df = self.squares + other.squares, self.n + other.n - 2
        if not welch:
            squares, df = squares.sum(axis=0), df.sum(axis=0)
        variances = squares / df * (share**2 / self.n + (1 - share) ** 2 / other.n)
        return t_test(weights, other.mean + share * (self.mean - other.mean), variances, df, welch=welch)

    def pooled_variance(self) -> tuple[Floats, Floats]:
        """Over all groups and without the blocks' share, with its degrees of freedom."""
        squares, blocks = self.squares.sum(axis=0), 1
        if self.cells is not None:
            block_effects, blocks = self.cells.mean(axis=0) - self.mean.mean(axis=0)[:, None], self.cells.shape[-1]
            squares = squares - self.n.sum(axis=0) * (block_effects**2).mean(axis=-1)
        df = residual_df(self.n, blocks)
        return squares / df, df

    def variances_of_means(self, *, welch: bool) -> tuple[Floats, Floats]:
        """With their degrees of freedom: each group's own for Welch's test, and else the pooled ones."""
        if welch:
            return self.squares / (self.n * (self.n - 1)), self.n - 1
        variance, df = self.pooled_variance()
        return variance / self.n, df

    def test(self, weights: Floats, members: Indices | None = None, *, welch: bool) -> TTest:
        """Contrasts of these groups, or by default of all. A pooled variance always comes from all groups.

        weights, members : (terms, repetitions) for one contrast each, or (terms, contrasts, 1) for the same in all.
        """
        variances, df = self.variances_of_means(welch=welch)
        if members is None:
            return t_test(weights, self.mean, variances, df, welch=welch)
        flat, df = members * self.mean.shape[1] + np.arange(self.mean.shape[1]), df.take(members) if welch else df
        return t_test(weights, self.mean.take(flat), variances.take(flat), df, welch=welch)
