"""explain beside metafor, gamlss, lm, PyMARE and pimeta. Every tool gives the coefficients with their intervals."""

import numpy as np
from harness import command, record, timed
from meta_problems import in_r, peer, project, saved

import holdsup

LOCATION = "se_o + x1 + x2"
USED = ("estimate_o", "se_o", "estimate_r", "se_r", "x1", "x2", "b1")
# The options, the R peer, and the target.
MODELS = {
    "additive": ({}, "metafor", "3× the fastest, 20× metafor"),
    "multiplicative": ({"heterogeneity": "multiplicative"}, "lm", ""),
    "additive_scale": ({"scale": "x2"}, "metafor", "3× the fastest, 20× metafor"),
    "additive_two_scales": ({"scale": "x2 + b1"}, "metafor", "3× the fastest, 20× metafor"),
    "multiplicative_scale": ({"scale": "x2 + b1", "heterogeneity": "multiplicative", "method": "ml"}, "gamlss", "3×"),
}


def pairs(count):
    table = project(count)
    return {name: table[name] for name in USED}


def python_peers(table, scale):
    y, v = table["estimate_o"] - table["estimate_r"], table["se_o"] ** 2 + table["se_r"] ** 2
    x, pymare, pimeta = np.column_stack([table[name] for name in LOCATION.split(" + ")]), peer("pymare"), peer("pimeta")
    if scale:
        z = np.column_stack([table[name] for name in scale.split(" + ")])
        return {"pimeta": pimeta and timed(lambda: pimeta.rma(y, v, mods=x, scale=z, method="REML"))}
    return {
        "PyMARE": pymare and timed(lambda: pymare.meta_regression(y, v, x, method="REML").get_fe_stats(), repeats=31),
        "pimeta": pimeta and timed(lambda: pimeta.rma(y, v, mods=x, method="REML"), repeats=31),
    }


def seconds_of(table, options, repeats):
    return timed(lambda: holdsup.explain(table, location=LOCATION, **options).slopes, repeats=repeats)


def run():
    table, large = pairs(87), pairs(100_000)
    from_r = in_r("explain", saved(table))
    for name, (options, rival, target) in MODELS.items():
        peers = {rival: from_r.get(name)} | (python_peers(table, options.get("scale")) if rival == "metafor" else {})
        case = name.replace("_", ", ", 1).replace("_", " ")
        record(f"87 pairs, {case}", "Python", seconds_of(table, options, 101), peers=peers, target=target)
        record(f"100,000 pairs, {case}", "Python", seconds_of(large, options, 1), target="2 s")
    for rows in (table, pairs(870), large):
        seconds, megabytes = command("explain", saved(rows), "--location", LOCATION, "--scale", "x2", repeats=2)
        count = len(rows["x1"])
        record(
            f"{count:,} pairs, additive, scale", "command", seconds, megabytes=megabytes, target="1.5 s" * (count < 1e3)
        )
