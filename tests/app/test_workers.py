"""Turns, stopping and the limits, on work that lasts until it is stopped."""

import asyncio
import socket
import threading
import time

import pytest
from support import command

import holdsup
from holdsup.app import Limits
from holdsup.app.workers import Run, Workers
from holdsup.engine.progress import progress
from holdsup.errors import Cancelled


def endless():
    while True:
        progress().advance(1)
        time.sleep(0.005)


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.01)


@pytest.mark.parametrize(("long_runs", "is_one_visitor"), [(1, False), (4, True)])
def test_a_long_run_waits_its_turn_but_a_quick_one_does_not(long_runs, is_one_visitor):
    async def scene():
        workers, turn = Workers(Limits(long_runs=long_runs), quick_seconds=0.3), threading.Semaphore()
        runs = [Run(turn if is_one_visitor else threading.Semaphore()) for _ in range(2)]
        tasks = [asyncio.create_task(workers.run(run, endless)) for run in runs]
        await until(lambda: any(run.is_waiting for run in runs))
        working, waiting = sorted(runs, key=lambda run: run.is_waiting)
        paused_at, further = waiting.progress.done, working.progress.done + 5
        assert await workers.run(Run(turn), lambda: 42) == 42
        await until(lambda: working.progress.done > further)
        assert waiting.progress.done == paused_at

        working.stop()
        await until(lambda: waiting.progress.done > paused_at)
        waiting.stop()
        assert [type(end) for end in await asyncio.gather(*tasks, return_exceptions=True)] == [Cancelled] * 2
        assert not workers.running

    asyncio.run(scene())


def test_the_time_limit_ends_the_librarys_threads():
    workers, before = Workers(Limits(seconds=0.3)), set(threading.enumerate())
    with pytest.raises(holdsup.InputError, match=r"limit of 0\.3 seconds"):
        asyncio.run(workers.run(Run(threading.Semaphore()), lambda: holdsup.plan(groups=10, n=12, reps=10**9)))
    assert [thread.name for thread in set(threading.enumerate()) - before] == ["holdsup-app_0"]
    assert not workers.running


def test_a_taken_port_or_a_senseless_limit_gets_a_message(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, complaint = command(capsys, "app", "--no-browser", "--port", taken.getsockname()[1])
    assert status == 2 and "Choose another" in complaint
    status, _, complaint = command(capsys, "app", "--no-browser", "--max-seconds", 0)
    assert status == 2 and "time limit" in complaint
