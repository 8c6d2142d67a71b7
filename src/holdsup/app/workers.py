"""Work off the event loop. Quick runs start at once; one that turns out long must get a turn, or pause until then."""

import asyncio
import threading
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

from holdsup.app.limits import Limits
from holdsup.engine import Progress, watch
from holdsup.errors import Cancelled, InputError
from holdsup.mentions import Voice, speaking

QUICK_SECONDS = 3.0
_TICK_SECONDS = 0.2
# A visitor has one run on each page, one download and one file being loaded. Threads start only when needed.
_THREADS_PER_VISITOR = 12

Value = TypeVar("Value")


class Run:
    """The state of one run. `own_turn` is its visitor's, so that nobody can hold all of the server's turns."""

    def __init__(self, own_turn: threading.Semaphore, voice: Voice | None = None) -> None:
        self.own_turn = own_turn
        self.voice = voice or Voice()
        self.progress = Progress()
        self.is_waiting = False

    def stop(self) -> None:
        self.progress.stop.set()

    @property
    def is_stopped(self) -> bool:
        return self.progress.stop.is_set()


class Workers:
    def __init__(self, limits: Limits, quick_seconds: float = QUICK_SECONDS) -> None:
        self._limits, self._quick_seconds = limits, quick_seconds
        self._turns = threading.Semaphore(limits.long_runs)
        self._threads = ThreadPoolExecutor(limits.visitors * _THREADS_PER_VISITOR, thread_name_prefix="holdsup-app")
        self.running: set[Run] = set()

    async def run(
        self, run: Run, work: Callable[[], Value], on_tick: Callable[[], Awaitable[None]] | None = None
    ) -> Value:
        """The work's value. This returns or raises only when its thread, and all that it started, have ended."""
        future = asyncio.get_running_loop().run_in_executor(self._threads, self._work, run, work)
        spent, last = 0.0, time.monotonic()
        try:
            while not (await asyncio.wait([future], timeout=_TICK_SECONDS))[0]:
                now = time.monotonic()
                spent, last = spent + (0 if run.is_waiting else now - last), now
                if spent > self._limits.seconds:
                    run.stop()
                if on_tick:
                    await on_tick()
        except asyncio.CancelledError:
            future.cancel()
            run.stop()
            raise
        if spent > self._limits.seconds:
            future.exception()
            raise InputError(
                f"The run was stopped at this server's limit of {self._limits.seconds:g} seconds. Ask for less, or "
                f"{self._limits.how_to_raise('seconds')}.",
                "time",
            )
        return future.result()

    def close(self) -> None:
        for run in list(self.running):
            run.stop()
        self._threads.shutdown(wait=False, cancel_futures=True)

    def _work(self, run: Run, work: Callable[[], Value]) -> Value:
        last, used = time.monotonic(), 0.0

        def take_turn_if_long(progress: Progress) -> None:
            nonlocal last, used
            # Time is shared among the runs at work, so that a busy server does not make a quick run long.
            now, at_work = time.monotonic(), sum(not other.is_waiting for other in list(self.running))
            last, used = now, used + (now - last) / at_work
            if used < self._quick_seconds:
                return
            progress.on_change = None
            for turn in (run.own_turn, self._turns):
                while not turn.acquire(timeout=_TICK_SECONDS):
                    run.is_waiting = True
                    if run.is_stopped:
                        raise Cancelled
                held.callback(turn.release)
            run.is_waiting = False

        with ExitStack() as held, watch(run.progress), speaking(run.voice):
            self.running.add(run)
            held.callback(self.running.discard, run)
            # The callback refers to the work, and so to the visitor's data.
            held.callback(setattr, run.progress, "on_change", None)
            run.progress.on_change = take_turn_if_long
            run.progress.advance(0)
            return work()
