"""size, beside nested root finding in R (peers/size.R)."""

import numpy as np
from harness import command, r_peer, record, timed

import holdsup
from holdsup import stats


def run():
    z = np.linspace(2.1, 6, 40)
    peer = r_peer("size.R", *z)
    if peer:
        np.testing.assert_allclose(stats.replication_size(z), peer["sizes"], rtol=1e-3)
    for count in (1, 1000, 10_000):
        originals = np.random.default_rng(count).uniform(2.1, 6, count)
        seconds = timed(lambda originals=originals: stats.replication_size(originals))
        peers = {"R from the formulas": peer.get("seconds", 0) * count}
        record(f"Controlled sceptical p, {count:,} at once", "stats", seconds, peers=peers)
    seconds = timed(lambda: holdsup.size((0.6, 0.2), n=12, shrinkage=0.25).columns(), repeats=20)
    record("11 rules × 3 design priors, with highest powers", "Python", seconds)
    seconds, megabytes = command("size", "--original", 0.6, 0.2, "--n", 12, "--shrinkage", 0.25)
    record("11 rules × 3 design priors", "command", seconds, megabytes=megabytes, target="1.5 s")
