"""select on made-up pairs, in searches of the shape of Heyard and Held's. R is timed on random models, and scaled."""

from harness import command, record, timed
from meta_problems import in_r, project, saved

import holdsup

LOCATION = "x1 + x2 + x3 + x4 + x5 + x6 + x7 + x8 + f1 + f2 + b1 + b2 + b3"
BOTH = "x1 + x2 + x5 + x6 + x7 + f1 + b1"
TWENTY = " + ".join(f"x{number}" for number in range(1, 21))
NEEDS = {"x2": "x1", "x4": "x3"}


def run():
    table = project(87)
    path = saved(table)
    from_r = in_r("select", path, LOCATION, BOTH)

    def search(case, data=table, rival=None, target="", repeats=1, **options):
        counts = []

        def call():
            found = holdsup.select(data, always="se_o", **options)
            counts.append(found.count)
            return found.columns()

        seconds = timed(call, repeats=repeats)
        peers = {f"{rival} (scaled)": from_r[rival] * counts[0]} if rival in from_r else None
        record(f"{counts[0]:,} {case}", "Python", seconds, peers=peers, target=target)

    location = {"candidates": LOCATION, "needs": NEEDS}
    search("additive models, REML", rival="metafor", target="1 s", repeats=3, method="reml", **location)
    search("additive models, 870 pairs", project(870), **location)
    search("additive models, leave-one-out", criterion="loo", **location)
    both = {"candidates": BOTH, "scale_candidates": f"se_o + {BOTH}", "needs": {"x2": "x1"}}
    for floor in ("after", "fit"):
        case = f"multiplicative location-scale models, floor={floor}"
        search(case, rival="gamlss", target="4 s", heterogeneity="multiplicative", floor=floor, **both)
    search("additive location-scale models", candidates="x1 + x2 + x3 + f1", scale_candidates="se_o + x1 + x2 + b1")

    needs = [word for term, other in NEEDS.items() for word in ("--needs", f"{term}={other}")]
    seconds, megabytes = command("select", path, "--always", "se_o", "--candidates", LOCATION, *needs, repeats=2)
    record("4,608 additive models", "command", seconds, megabytes=megabytes, target="1.5 s")
    seconds, megabytes = command("select", path, "--candidates", TWENTY, repeats=1, warm=False)
    record("1,048,576 additive models", "command", seconds, megabytes=megabytes, target="3 min")
