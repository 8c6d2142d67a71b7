"""plan, search and the application report, beside Welch tests and Stan in R."""

import tempfile
import time
from pathlib import Path

from harness import command, r_peer, record, timed

import holdsup

FACTORS = {"method": list("abcdef"), "manipulation": ["sham", "active"], "drug": ["vehicle", "chemo"]}


def application(parts):
    """Made up: sub-experiments of 4 to 24 groups."""
    lines = ["format = 1", "dropout = 0.1"]
    for part in range(parts):
        lines += ["[[experiment]]", f"groups = {24 - 5 * (part % 5)}", f"n = {6 + part % 7}", "effect = 1.4"]
    return "\n".join(lines)


def run():
    peer = r_peer("plan.R", 10, 12, 100).get("seconds")
    seconds = timed(lambda: holdsup.plan(groups=10, n=12, max_reps=10_000), repeats=21, clock=time.process_time)
    peers = {"R with Stan, from 100 repetitions": peer and peer * 10_000}
    record("10 groups of 12, 10,000 repetitions, CPU time", "Python", seconds, peers=peers, target="20,000×")
    cases = {
        "3 groups of 5": ({"groups": 3, "n": 5}, ""),
        "24 groups of 9": ({"groups": 24, "n": 9}, "0.3 s"),
        "24 groups of 9, with an effect": ({"groups": 24, "n": 9, "effect": 1.4}, ""),
        "24 groups of 9, all adjustments": ({"groups": 24, "n": 9, "adjust": "all"}, ""),
        "24 groups of 9, lognormal": ({"groups": 24, "n": 9, "distribution": "lognormal", "sd": 0.4}, ""),
        "6 × 2 × 2 in cages, main effects and interactions": (
            {
                "factors": FACTORS,
                "n": 12,
                "comparisons": ["main-effects", "interactions"],
                "clusters": {"size": 3, "icc": 0.2},
            },
            "",
        ),
        "240 groups of 7": ({"groups": 240, "n": 7}, ""),
    }
    for case, (options, target) in cases.items():
        record(case, "Python", timed(lambda options=options: holdsup.plan(**options)), target=target)

    def whole(case, *words, target="", **options):
        seconds, megabytes = command(*words, **options)
        record(case, "command", seconds, megabytes=megabytes, target=target)

    usual = ["plan", "--groups", 24, "--n", 9]
    whole("24 groups of 9", *usual, target="2 s, 500 MB")
    whole("The same, 1,000,000 repetitions", *usual, "--reps", 1_000_000, repeats=1)
    whole("240 groups of 7", "plan", "--groups", 240, "--n", 7, repeats=1)
    whole("The paper's 324 scenarios", "reproduce", "zocholl2026", target="10 s, 500 MB")
    whole("search, 4 groups", "search", "--groups", 4, "--effect", 1, repeats=1)
    whole("search, 24 groups", "search", "--groups", 24, "--effect", 1.4, target="10 s", repeats=1)
    whole(
        "search, 240 groups against a control",
        "search",
        "--groups",
        240,
        "--control",
        "G1",
        "--effect",
        1.2,
        repeats=1,
        warm=False,
    )
    with tempfile.TemporaryDirectory() as folder:
        whole(
            "First run, with compiling", *usual, env={"NUMBA_CACHE_DIR": folder}, warm=False, repeats=1, target="15 s"
        )
        (path := Path(folder) / "application.toml").write_text(application(13))
        for suffix, target in (("pdf", "15 s"), ("docx", "")):
            report = path.with_suffix(f".{suffix}")
            whole(
                f"A 13-part application to {suffix.upper()}",
                "plan",
                path,
                "--output",
                report,
                repeats=1,
                warm=False,
                target=target,
            )
