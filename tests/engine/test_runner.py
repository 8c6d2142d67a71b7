import json
import shutil
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import REFERENCE

import holdsup
from holdsup.engine import Progress, Runner, Work, tally, watch
from holdsup.errors import Cancelled

RUNS = {
    "plan": lambda **options: holdsup.plan(groups=6, n=8, effect=1, reps=60_000, **options),
    "simulate": lambda **options: holdsup.simulate(holdsup.example("scenario"), reps=200_000, **options),
}
each_command = pytest.mark.parametrize("run", RUNS.values(), ids=RUNS)


def normal_job(generator, reps):
    return {"x": tally.moments(generator.normal(size=reps))}


def holdsup_process(*words):
    line = [sys.executable, "-m", "holdsup", *map(str, words)]
    return subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@each_command
def test_the_digits_do_not_depend_on_the_threads(run):
    assert run(workers=1).render("json") == run(workers=2).render("json") == run(workers=5).render("json")


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(silence_logs=50, **options) as started:
        yield started


@each_command
def test_a_dask_cluster_gives_the_same_digits_even_when_a_worker_is_killed(run, cluster):
    expected = run(workers=1).render("json")
    wait_for(lambda: len(cluster.scheduler.workers) == 2)
    assert run(scheduler=cluster.scheduler_address).render("json") == expected
    killed = []

    def kill_one(now):
        if now.done and not killed:
            killed.append(cluster.workers[0].process.process)
            killed[0]._process.kill()

    with watch(Progress(kill_one)):
        assert run(scheduler=cluster.scheduler_address).render("json") == expected
    wait_for(lambda: not killed[0].is_alive())


@pytest.mark.parametrize(
    "words",
    [
        ["plan", "--groups", 6, "--n", 8, "--reps", 400_000],
        ["simulate", holdsup.example("scenario"), "--reps", 600_000],
    ],
    ids=["plan", "simulate"],
)
def test_a_killed_run_resumes_to_the_same_digits(tmp_path, words):
    words = [*words, "--format", "json"]
    expected = holdsup_process(*words).communicate()[0]
    first = holdsup_process(*words, "--checkpoint", tmp_path, "--workers", 1)
    wait_for((tmp_path / "step-1.npz").exists)
    first.kill()
    assert first.communicate()[0] == b""
    assert holdsup_process(*words, "--checkpoint", tmp_path).communicate()[0] == expected != b""


def test_a_resumed_run_skips_what_is_done(tmp_path):
    sizes = []

    def job(generator, reps):
        sizes.append(reps)
        return normal_job(generator, reps)

    def run(checkpoint):
        with Runner(checkpoint=checkpoint, workers=1) as runner:
            return runner.run([Work(job, 1000, 10)])[0]["x"].tolist()

    watcher = Progress(lambda now: now.done >= 500 and now.stop.set())
    with pytest.raises(Cancelled), watch(watcher):
        run(tmp_path)
    sizes.clear()
    resumed = run(tmp_path)
    assert sum(sizes) <= 500
    assert resumed == run(None)
    with pytest.raises(holdsup.InputError, match="divides its work"), Runner(checkpoint=tmp_path) as runner:
        runner.run([Work(job, 1000, 20)])


def test_a_checkpoint_of_format_1_still_resumes(tmp_path):
    """The stored run was stopped half-way. Resuming it must stay equal to a run from the start."""
    options = {"groups": 4, "n": 6, "effect": 1, "reps": 10_000}
    folder = shutil.copytree(REFERENCE / "checkpoint-1", tmp_path / "copy")
    resumed, whole = (holdsup.plan(checkpoint=each, **options).to_frame() for each in (folder, None))
    np.testing.assert_allclose(resumed.select_dtypes(float), whole.select_dtypes(float), rtol=1e-9)


def test_a_checkpoint_from_other_settings_or_a_newer_format_is_refused(tmp_path):
    options = {"groups": 3, "n": 6, "reps": 100, "checkpoint": tmp_path}
    holdsup.plan(**options)
    for key, value in {"n": 7, "seed": 1, "weight": 0.3}.items():
        with pytest.raises(holdsup.InputError, match=f"other settings.*'{key}'"):
            holdsup.plan(**options | {key: value})
    (tmp_path / "step-1.npz").write_bytes(b"PK\x03\x04")
    with pytest.raises(holdsup.InputError, match="damaged"):
        holdsup.plan(**options)
    manifest = tmp_path / "checkpoint.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 2}))
    with pytest.raises(holdsup.InputError, match="newer"):
        holdsup.plan(**options)


def test_ctrl_c_stops_a_long_run_without_a_traceback(tmp_path):
    run = holdsup_process("plan", "--groups", 24, "--n", 9, "--reps", 10**9, "--checkpoint", tmp_path)
    wait_for((tmp_path / "step-1.npz").exists)
    run.send_signal(signal.SIGINT)
    _, error = run.communicate(timeout=60)
    assert run.returncode == 130
    assert b"Traceback" not in error
    assert error.endswith(b"stopped.\n")


def test_cancelling_leaves_no_thread_at_work():
    with pytest.raises(Cancelled), watch(Progress(lambda now: now.done and now.stop.set())):
        holdsup.plan(groups=24, n=9, reps=10**9)
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("holdsup")]


def test_progress_counts_every_repetition():
    with watch(Progress()) as watcher, Runner() as runner:
        runner.run([Work(normal_job, 1234, 100), Work(normal_job, 66, 100)])
    assert watcher.done == watcher.total == 1300


def test_memory_does_not_grow_with_the_repetitions():
    def peak(reps):
        tracemalloc.start()
        holdsup.plan(groups=10, n=12, reps=reps, max_reps=reps, workers=1)
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    peak(100)
    assert peak(300_000) < 1.5 * peak(30_000)


@given(seed=st.integers(0, 2**32), share=st.floats(0.05, 0.99), scale=st.floats(1e-3, 1e3))
def test_streamed_summaries_are_those_of_all_the_values(seed, share, scale):
    parts = scale * np.abs(np.random.default_rng(seed).normal(size=(4, 5000)))
    mean, quantile = tally.mean(sum(map(tally.moments, parts))), tally.quantile(sum(map(tally.histogram, parts)), share)
    assert mean == pytest.approx((parts.mean(), parts.std() / parts.size**0.5))
    assert quantile.value == pytest.approx(np.quantile(parts, share), rel=0.005)
