"""Timing, peak memory, R peers and the table of results."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).parent
RSCRIPT = shutil.which(os.environ.get("RSCRIPT", "Rscript"))


def timed(call, *, repeats=5, warm=True, clock=time.perf_counter):
    """Median seconds of `call`, after one run that warms the caches. Pass `time.process_time` for CPU seconds."""
    if warm:
        call()
    seconds = []
    for _ in range(repeats):
        start = clock()
        call()
        seconds.append(clock() - start)
    return statistics.median(seconds)


# A child's peak memory starts at its parent's, so a small go-between starts the process that is measured.
_MEASURE = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


def process(*words, repeats=3, warm=True, env=None):
    """Median wall seconds and peak megabytes of a fresh Python process with these arguments."""
    line = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, words)]
    environment = os.environ | (env or {})
    runs = []
    for _ in range(repeats + warm):
        done = subprocess.run(line, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise RuntimeError(done.stderr)
        runs.append([float(figure) for figure in done.stdout.split()])
    return statistics.median(run[0] for run in runs[warm:]), max(run[1] for run in runs[warm:])


def command(*words, **options):
    """Median wall seconds and peak megabytes of a whole holdsup command."""
    return process("-m", "holdsup", *words, **options)


def r_peer(script, *arguments):
    """The JSON that a script in benchmarks/peers prints last, or an empty dict where R is not installed."""
    if RSCRIPT is None:
        return {}
    path = f"{Path(RSCRIPT).absolute().parent}{os.pathsep}{os.environ['PATH']}"
    line = [RSCRIPT, HERE / "peers" / script, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, env=os.environ | {"PATH": path})
    if done.returncode:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout.strip().splitlines()[-1])


def duration(seconds):
    for unit, size in (("h", 3600), ("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def record(case, interface, seconds, *, megabytes=None, peers=None, target=""):
    """Print one row. `peers` maps a name to its seconds for the same work in this run, or to None if it is absent."""
    ratios = [
        f"{name} {duration(theirs)} ({theirs / seconds:,.1f}×)" for name, theirs in (peers or {}).items() if theirs
    ]
    memory = f"{megabytes:.0f} MB" if megabytes else ""
    print(f"| {case} | {interface} | {duration(seconds)} | {memory} | {'; '.join(ratios)} | {target} |", flush=True)
