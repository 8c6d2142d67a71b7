"""assess and the array functions, beside the same formulas in R (peers/replication_rules.R)."""

import math
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, r_peer, record, timed

import holdsup
from holdsup import stats

R = "R from the formulas"


def pairs(count):
    rng = np.random.default_rng(count)
    se_o = rng.uniform(0.05, 0.5, count)
    se_r, estimate_o = se_o * rng.lognormal(-0.4, 0.5, count), se_o * rng.normal(2.6, 1, count)
    estimate_r = rng.normal(estimate_o * rng.uniform(0, 1.1, count), se_r)
    return pd.DataFrame({"estimate_o": estimate_o, "se_o": se_o, "estimate_r": estimate_r, "se_r": se_r})


def z_values(table):
    return [
        column.to_numpy()
        for column in (table.estimate_o / table.se_o, table.estimate_r / table.se_r, (table.se_o / table.se_r) ** 2)
    ]


def every_rule(z_o, z_r, c):
    return [
        stats.two_trials_p(z_o, z_r),
        stats.meta_analysis_p(z_o, z_r, c),
        stats.edgington_p(z_o, z_r),
        stats.edgington_p(z_o, z_r, weights=(1, 2)),
        stats.replication_bf(z_o, z_r, c),
        *(stats.sceptical_p(z_o, z_r, c, calibration=name) for name in ("nominal", "golden", "controlled")),
    ]


def run():
    with tempfile.TemporaryDirectory() as folder:
        files = {count: Path(folder, f"{count}.csv") for count in (150, 10_000, 100_000)}
        for count, path in files.items():
            pairs(count).to_csv(path, index=False)
        peer, sample = r_peer("assess.R", files[10_000]), z_values(pairs(10_000))
        if peer:
            assert math.isclose(peer["median_controlled"], np.median(every_rule(*sample)[-1]), rel_tol=1e-3)
            assert math.isclose(peer["median_bf"], np.nanmedian(stats.sceptical_bf(*sample)), rel_tol=1e-6)
        rules, bayes = peer.get("rules", 0), peer.get("sceptical_bf", 0)

        million = pairs(1_000_000)
        z = z_values(million)
        seconds = timed(lambda: every_rule(*z), repeats=3)
        record("10⁶ pairs, p-value rules and replication BF", "stats", seconds, peers={R: rules * 1e6}, target="2 s")
        seconds = timed(lambda: stats.sceptical_bf(*z), repeats=3) / 1e6
        record("Sceptical BF, per pair of 10⁶", "stats", seconds, peers={R: bayes}, target="5 µs")
        seconds = timed(lambda: holdsup.assess(original=(0.6, 0.2), replication=(0.3, 0.1)).columns(), repeats=300)
        record("One pair, every column", "Python", seconds, target="2 ms")
        for table in (pairs(150), million):
            seconds = timed(lambda table=table: holdsup.assess(table).to_frame(), repeats=1 if table is million else 20)
            record(f"{len(table):,} pairs, to a frame", "Python", seconds, peers={R: (rules + bayes) * len(table)})

        seconds, megabytes = command("assess", "--original", 0.6, 0.2, "--replication", 0.3, 0.1)
        record("One pair", "command", seconds, megabytes=megabytes, target="1.5 s")
        for count, path in files.items():
            seconds, megabytes = command("assess", path)
            record(f"{count:,} pairs", "command", seconds, megabytes=megabytes, target="1.5 s")
        seconds, megabytes = command("assess", files[100_000], "--format", "csv", repeats=1, warm=False)
        record("100,000 pairs, every column as CSV", "command", seconds, megabytes=megabytes)
