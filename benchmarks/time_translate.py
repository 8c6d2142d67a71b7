"""translate, beside two metafor fits and the rules in R (peers/translate.R)."""

import math
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from harness import command, r_peer, record, timed

import holdsup


def review(count):
    rng = np.random.default_rng(count)
    species = np.resize(["rat", "mouse", "human", "rat"], count)
    se = np.where(species == "human", 0.12, 0.45) * rng.lognormal(0, 0.25, count)
    effect = np.where(species == "human", -0.5, -1.2) * min(1, (20 / count) ** 0.5)
    return pd.DataFrame({"species": species, "estimate": rng.normal(effect, np.hypot(se, 0.25)), "se": se})


def run():
    with tempfile.TemporaryDirectory() as folder:
        for count in (20, 200, 2000, 100_000):
            table, path = review(count), Path(folder, "review.csv")
            table.to_csv(path, index=False)
            peer = r_peer("translate.R", path) if count <= 200 else {}
            if peer:
                golden = holdsup.translate(table, benefit="lower", test="hartung-knapp").scores["golden"].value[0]
                assert math.isclose(golden, peer["golden"], rel_tol=1e-2)
            seconds = timed(lambda table=table: holdsup.translate(table, benefit="lower").columns(), repeats=15)
            record(f"{count:,} studies", "Python", seconds, peers={"metafor": peer.get("seconds")})
            seconds, megabytes = command("translate", path, "--benefit", "lower")
            record(f"{count:,} studies", "command", seconds, megabytes=megabytes, target="1.5 s" * (count < 1e4))
    seconds, megabytes = command("translate", holdsup.example("made_up_animals"), "--benefit", "lower")
    record("10 animal studies, planning the trial", "command", seconds, megabytes=megabytes, target="1.5 s")
