"""pool beside PyMARE, pimeta and metafor. Every tool gives the estimate, its interval and τ² from arrays."""

import numpy as np
import pandas as pd
from harness import command, record, timed
from meta_problems import in_r, peer, saved, studies

import holdsup
from holdsup.stats.meta.solvers.reml import reml_batch


def python_peers(table):
    y, v, pymare, pimeta = table["estimate"], table["variance"], peer("pymare"), peer("pimeta")
    return {
        "PyMARE": pymare and timed(lambda: pymare.meta_regression(y, v, method="REML").get_fe_stats(), repeats=31),
        "pimeta": pimeta and timed(lambda: pimeta.rma(y, v, method="REML"), repeats=31),
    }


def run():
    for count in (5, 100):
        table = studies(count)
        peers = python_peers(table) | in_r("pool", saved(table))
        seconds = timed(lambda table=table: holdsup.pool(**table), repeats=501)
        record(f"REML, {count} studies", "Python, arrays", seconds, peers=peers, target="10× PyMARE and metafor")
        frame = pd.DataFrame(table)
        record(f"REML, {count} studies", "Python, frame", timed(lambda frame=frame: holdsup.pool(frame), repeats=201))
    for count in (10_000, 100_000, 1_000_000):
        table = studies(count)
        record(
            f"REML, {count:,} studies",
            "Python, arrays",
            timed(lambda table=table: holdsup.pool(**table)),
            target="linear",
        )

    for count in (100, 100_000):
        table = studies(count) | {"paper": np.arange(count) // 4, "row": np.arange(count)}
        peers = in_r("nested", saved(table)) if count == 100 else {}
        seconds = timed(lambda table=table: holdsup.pool(table), repeats=1 if count > 100 else 5)
        record(f"Three levels, {count:,} effects", "Python, arrays", seconds, peers=peers)

    rng = np.random.default_rng(1)
    for count in (5, 30):
        variances = rng.chisquare(18, (200_000, count))
        estimates = 6 * rng.normal(size=variances.shape)
        seconds = timed(lambda y=estimates, v=variances: reml_batch(y, v), repeats=3) / len(variances)
        record(f"REML in a batch, {count} studies, per fit", "Python, arrays", seconds)

    rodents = (holdsup.example("besson2016_exploration"), "--measure", "smd", "--cluster", "study", "--by", "species")
    cases = {f"{count:,} studies": (saved(studies(count)),) for count in (5, 100, 100_000)}
    for case, words in (cases | {"Rodent example, three levels, subgroups": rodents}).items():
        seconds, megabytes = command("pool", *words, repeats=2)
        record(case, "command", seconds, megabytes=megabytes, target="1.5 s")
