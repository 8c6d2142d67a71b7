"""Where chunks run: this machine's threads, a Dask cluster, or an executor of the caller's."""

import os
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack

from holdsup.errors import InputError, between

MAX_WORKERS = 1024
_CONNECT_SECONDS = 10


def open_executor(stack: ExitStack, workers: int | None, scheduler: str | Executor | None) -> tuple[Executor, int]:
    """An executor that `stack` closes, and how many chunks it can run at once."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    width = cores if workers is None else int(between("workers", workers, 1, MAX_WORKERS, ends=True))
    if isinstance(scheduler, Executor):
        return scheduler, width
    if scheduler is None:
        return stack.enter_context(ThreadPoolExecutor(width, thread_name_prefix="holdsup")), width
    try:
        from distributed import Client
    except ImportError:
        raise InputError("A scheduler needs Dask. Install holdsup with its dask extra.", "scheduler") from None
    try:
        client = stack.enter_context(Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False))
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {scheduler}: {error}. Check the address.", "scheduler"
        ) from None
    # Workers that a batch queue starts later should find work waiting too.
    return client.get_executor(pure=False), max(sum(client.nthreads().values()), width, 16)
