"""Measured groups, as the sample that the statistics take."""

from collections.abc import Iterable

import numpy as np

from holdsup.stats.experiments.samples import Sample
from holdsup.tables.groups import Measured


def sample_of(groups: Iterable[Measured]) -> Sample:
    """One experiment, so each array has one column."""
    return Sample(*np.array([group[:3] for group in groups], dtype=np.float64).T[:, :, None])
