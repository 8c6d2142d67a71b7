"""simulate, beside a loop over t.test and rma in R (peers/simulate.R). R's time is scaled up from a short run."""

import time

from harness import command, r_peer, record, timed

import holdsup

PAPER, REPS = holdsup.example("huang2025"), 400_000
ANIMAL = {"effect": -4.44, "tau2": 19.5, "variance": 90, "n": 10}
HUMAN = {"effect": -4.44, "tau2": 19.5, "variance": 132.5, "n": 107}


def r_loop(reps, *studies):
    """CPU seconds per repetition."""
    return r_peer("simulate.R", reps, *studies).get("seconds", 0)


def cpu(**options):
    holdsup.simulate(**options | {"reps": 100})
    start = time.process_time()
    holdsup.simulate(**options, workers=1).columns()
    return time.process_time() - start


def run():
    peers = {"R loop": r_loop(648, 2, 3, 4, 5) * 648 * REPS}
    record(
        "Paper's grid, 648 × 400,000",
        "Python, CPU",
        cpu(scenario=PAPER, reps=REPS),
        peers=peers,
        target="4 s; 100,000×",
    )
    seconds = cpu(scenario=PAPER, reps=REPS, animal={"test": "hartung-knapp"}, require_same_sign=True)
    record("The same with the defaults (Hartung–Knapp)", "Python, CPU", seconds, peers=peers)
    for studies, reps, target in ((5, 10_000_000, "5,000×"), (30, 1_000_000, "")):
        alone = {"benefit": "lower", "animal": ANIMAL | {"studies": studies}, "human": HUMAN, "reps": reps}
        peers = {"R loop": r_loop(324, studies) * reps}
        record(f"One scenario, {studies} studies × {reps:,}", "Python, CPU", cpu(**alone), peers=peers, target=target)

    one, two = (timed(lambda w=w: holdsup.simulate(PAPER, reps=REPS, workers=w), repeats=2) for w in (1, 2))
    record("Paper's grid, two threads", "Python", two, peers={"one thread": one}, target="1.7×")
    for reps, target in ((REPS, "10 s, 500 MB"), (10 * REPS, "ten times the time, the same memory")):
        seconds, megabytes = command("simulate", PAPER, "--reps", reps, "--workers", 2, repeats=1, warm=False)
        record(f"Paper's grid × {reps:,}, two threads", "command", seconds, megabytes=megabytes, target=target)
    seconds, megabytes = command("simulate", holdsup.example("made_up_review"), "--benefit", "lower")
    record("From a review of 15 studies, 4 × 100,000", "command", seconds, megabytes=megabytes)
