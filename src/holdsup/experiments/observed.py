"""Measured groups, as the sample that the statistics take."""

from collections.abc import Iterable

import numpy as np

from holdsup.stats.experiments.samples import Sample
from holdsup.tables.cells import likeness
from holdsup.tables.groups import Measured


def sample_of(groups: Iterable[Measured]) -> Sample:
    """One experiment, so each array has one column."""
    return Sample(*np.array([group[:3] for group in groups], dtype=np.float64).T[:, :, None])


def look_alikes(names: Iterable[str]) -> list[str]:
    """Labels are never merged, but two that differ only in case or spacing are probably a slip."""
    seen: dict[str, str] = {}
    firsts = ((seen.setdefault(likeness(name), name), name) for name in names)
    return [f"{first!r} and {name!r} count as different groups." for first, name in firsts if first != name]
