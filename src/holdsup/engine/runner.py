"""Runs jobs in fixed chunks, each with its own random stream, and adds their tallies in a fixed order."""

import math
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, wait
from contextlib import ExitStack, closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np

from holdsup.engine.checkpoint import Checkpoint
from holdsup.engine.executors import open_executor
from holdsup.engine.progress import progress
from holdsup.engine.tally import Tally, add
from holdsup.errors import between
from holdsup.options.shared import DEFAULT_SEED

_SAVE_EVERY_SECONDS = 1.0

# Simulates so many repetitions. It must be picklable to run on other machines.
Job: TypeAlias = Callable[[np.random.Generator, int], Tally]
Outcome = TypeVar("Outcome")


def stream(seed: int, *key: int) -> np.random.Generator:
    return np.random.Generator(np.random.SFC64(np.random.SeedSequence(seed, spawn_key=key)))


@dataclass(frozen=True)
class Work:
    """Repetitions `start` to `start + reps` of a job.

    `chunk` may depend on the job but never on the machine. Works with the same `family` share random numbers.
    """

    job: Job
    reps: int
    chunk: int
    start: int = 0
    family: int = 0

    def chunks(self) -> Iterator[tuple[int, int]]:
        """Each chunk's first repetition and size."""
        end = self.start + self.reps
        return ((first, min(self.chunk, end - first)) for first in range(self.start, end, self.chunk))


def _run_chunk(job: Job, seed: int, family: int, first: int, size: int) -> Tally:
    return job(stream(seed, family, first), size)


class Runner:
    """A context in which work runs. `settings` must hold all that decides the results; a checkpoint records it."""

    def __init__(
        self,
        *,
        seed: int = DEFAULT_SEED,
        workers: int | None = None,
        scheduler: str | Executor | None = None,
        checkpoint: str | os.PathLike[str] | None = None,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self.seed = int(between("seed", seed, 0, 2**63 - 1, ends=True))
        self._checkpoint = None if checkpoint is None else Checkpoint(checkpoint, {**(settings or {}), "seed": seed})
        self._stack = ExitStack()
        self._executor, self._width = open_executor(self._stack, workers, scheduler)
        self._step = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def run(self, works: Sequence[Work]) -> list[Tally]:
        """Each work's total. The digits depend on the seed and the works alone."""
        self._step += 1
        layout = [(work.reps, work.chunk, work.start, work.family) for work in works]
        done, totals = self._checkpoint.load(self._step, layout) if self._checkpoint else (0, [{} for _ in works])

        def chunks() -> Iterator[tuple[int, int, int]]:
            return ((index, *chunk) for index, work in enumerate(works) for chunk in work.chunks())

        watcher = progress()
        watcher.expect(sum(work.reps for work in works) - sum(size for _, _, size in islice(chunks(), done)))
        calls = (
            (works[index].job, self.seed, works[index].family, first, size)
            for index, first, size in islice(chunks(), done, None)
        )
        state, saved_at = (done, totals), -math.inf
        with closing(self.starmap(_run_chunk, calls)) as tallies:
            try:
                for (index, _, size), tally in zip(islice(chunks(), done, None), tallies, strict=True):
                    # One assignment, so that Ctrl-C cannot come between the totals and their count.
                    state = done, totals = done + 1, [*totals[:index], add(totals[index], tally), *totals[index + 1 :]]
                    if self._checkpoint and time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
                        self._checkpoint.save(self._step, layout, *state)
                        saved_at = time.monotonic()
                    watcher.advance(size)
            finally:
                if self._checkpoint:
                    self._checkpoint.save(self._step, layout, *state)
        return totals

    def starmap(self, function: Callable[..., Outcome], calls: Iterable[tuple[Any, ...]]) -> Generator[Outcome]:
        """`function(*call)` for each call, in order, with only a few in flight so that stopping is prompt."""
        pending: deque[Future[Outcome]] = deque()
        watcher, remaining = progress(), iter(calls)
        try:
            while True:
                for call in islice(remaining, 3 * self._width - len(pending)):
                    pending.append(self._executor.submit(function, *call))
                if not pending:
                    return
                while not wait([pending[0]], timeout=0.1).done:
                    watcher.advance(0)
                yield pending.popleft().result()
        finally:
            for future in pending:
                future.cancel()
