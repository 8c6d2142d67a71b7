"""compare and confirm, beside SciPy and multcomp. All data are made up."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, r_peer, record, timed
from scipy import stats

import holdsup
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.stats.experiments.posterior import mixture_posterior


def animals(sizes):
    generator = np.random.default_rng(len(sizes))
    groups = np.repeat(np.arange(len(sizes)), sizes)
    values = generator.normal(generator.normal(20, 1, len(sizes))[groups]).round(4)
    return pd.DataFrame({"group": [f"G{group + 1}" for group in groups], "value": values})


def against_peers(folder, case, sizes):
    frame = animals(sizes)
    frame.to_csv(path := folder / "groups.csv", index=False)
    samples = [values.to_numpy() for _, values in frame.groupby("group", sort=False).value]
    multcomp = r_peer("compare.R", path)
    for adjust, control, scipy in (
        ("dunnett", "G1", lambda: stats.dunnett(*samples[1:], control=samples[0], rng=1)),
        ("tukey", None, lambda: stats.tukey_hsd(*samples)),
    ):
        seconds = timed(lambda a=adjust, c=control: holdsup.compare(frame, adjust=a, control=c).columns(), repeats=21)
        peers = {"SciPy": timed(scipy, repeats=1), "multcomp": multcomp.get(adjust)}
        record(f"{NAMES[adjust]}, {case}", "Python", seconds, peers=peers, target="10×")


def run():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for groups in (10, 24):
            against_peers(folder, f"{groups} groups of 9", [9] * groups)
        against_peers(folder, "10 groups of 7 to 11", [7, 8, 9, 10, 11] * 2)
        for case, sizes in (("24 groups of 9", [9] * 24), ("24 groups of 7 to 10", [7, 8, 9, 10] * 6)):
            frame = animals(sizes)
            # One run each, since a second would find the search over splits cached.
            times = {
                a: timed(
                    lambda a=a, f=frame: holdsup.compare(f, adjust=a, test="pooled").columns(), repeats=1, warm=False
                )
                for a in NAMES
            }
            slowest = max(times, key=times.get)
            record(f"The slowest adjustment ({NAMES[slowest]}), {case}", "Python", times[slowest], target="1 s")
        record(
            "One posterior",
            "Python",
            timed(lambda: mixture_posterior(2.1, 0.5, 14, 0.4, 0.6, 17, 0.5), repeats=101),
            target="1 ms",
        )
        stages = pd.read_csv(holdsup.example("two_stages"))
        record(
            "confirm, 60 animals",
            "Python",
            timed(lambda: holdsup.confirm(stages, control="vehicle").columns(), repeats=21),
        )

        cases = {
            "3 groups of 10": [10] * 3,
            "24 groups of 9": [9] * 24,
            "240 groups of 9": [9] * 240,
            "a million rows": [100_000] * 10,
        }
        for case, sizes in cases.items():
            animals(sizes).to_csv(path := folder / "groups.csv", index=False)
            seconds, megabytes = command("compare", path, "--adjust", "tukey")
            record(f"compare, {case}", "command", seconds, megabytes=megabytes, target="1.5 s" * (sum(sizes) < 300))
        animals([100_000] * 10).to_csv(path, index=False, sep=";", decimal=",")
        seconds, megabytes = command("compare", path, repeats=1)
        record("compare, a million rows with decimal commas", "command", seconds, megabytes=megabytes)
    seconds, megabytes = command("confirm", holdsup.example("two_stages"), "--control", "vehicle")
    record("confirm, 60 animals", "command", seconds, megabytes=megabytes, target="1.5 s")
