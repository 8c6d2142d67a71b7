"""Seeded, chunked runs on any executor, with tallies, progress and checkpoints."""

from holdsup.engine.progress import Progress, progress, watch
from holdsup.engine.runner import DEFAULT_SEED, Job, Runner, Work
from holdsup.engine.tally import Tally

__all__ = ["DEFAULT_SEED", "Job", "Progress", "Runner", "Tally", "Work", "progress", "watch"]
