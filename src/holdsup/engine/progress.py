"""How a long run reports its progress and learns that it should stop."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from holdsup.errors import Cancelled


@dataclass
class Progress:
    """The state of the run in this context. `total` grows when a run finds that it needs more work."""

    on_change: Callable[["Progress"], None] | None = None
    stop: threading.Event = field(default_factory=threading.Event)
    done: float = 0
    total: float = 0

    def expect(self, amount: float) -> None:
        self.total += amount
        self.advance(0)

    def advance(self, amount: float) -> None:
        """Count finished work, and raise `Cancelled` if the run should stop."""
        self.done += amount
        if self.stop.is_set():
            raise Cancelled
        if self.on_change:
            self.on_change(self)


_current: ContextVar[Progress] = ContextVar("progress")


def progress() -> Progress:
    return _current.get(None) or Progress()


@contextmanager
def watch(watcher: Progress) -> Iterator[Progress]:
    """Send the progress of every run in this block to `watcher`."""
    token = _current.set(watcher)
    try:
        yield watcher
    finally:
        _current.reset(token)
