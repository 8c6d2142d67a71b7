"""How often the default tests of compare, confirm and plan reject a true null, and how often their intervals cover.

All data are made up and normal. Each peer is R's usual default, computed from its formula on the same draws.
"""

import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

import holdsup
from holdsup.engine.runner import stream
from holdsup.experiments.analysis.family import FamilyAnalysis
from holdsup.experiments.outcomes import Normal
from holdsup.experiments.simulation.critical import critical_for_data
from holdsup.experiments.simulation.scores import Scoring
from holdsup.experiments.simulation.trial import SimulatedTrial
from holdsup.experiments.spec.stages import Stages
from holdsup.stats.experiments.adjustments import ADJUSTMENTS
from holdsup.stats.experiments.contrasts import Family, critical_t

ALPHA = 0.05
PAIRS = [(3, 3), (4, 3), (5, 5), (6, 3), (8, 4), (10, 10), (12, 3), (12, 2), (16, 6), (20, 3), (20, 20)]
# The first group's size, the others' size, and how many others there are.
FAMILIES = [
    (3, 3, 5), (4, 4, 11), (5, 5, 11), (6, 6, 23), (10, 10, 3), (20, 20, 5),
    (12, 3, 5), (20, 3, 2), (8, 4, 2), (10, 5, 5), (16, 6, 3), (12, 8, 5), (3, 12, 5),
]  # fmt: skip
FACTORIALS = [(3, 3, 3, 3), (4, 4, 4, 4), (12, 3, 3, 3), (12, 12, 12, 3), (10, 10, 5, 5), (20, 20, 20, 20)]
CAGES = [(2, 2, 4), (3, 3, 3), (6, 2, 3), (4, 4, 5), (8, 3, 2)]
# In stage 1 as in FAMILIES, and then the first group's and the other's size in stage 2.
STAGES = [
    (3, 3, 1, 3, 3), (16, 6, 1, 16, 6), (12, 3, 1, 12, 3), (8, 8, 1, 20, 4), (3, 3, 5, 3, 3), (3, 3, 5, 10, 10),
    (7, 7, 5, 11, 11), (12, 3, 5, 12, 3), (16, 6, 3, 16, 6), (4, 4, 11, 20, 20),
]  # fmt: skip
SD_RATIOS = (0.5, 1, 2, 3)
PLANS = {
    "10 groups of 12, all pairs": {"groups": 10, "n": 12},
    "24 groups of 4, all pairs": {"groups": 24, "n": 4},
    "6 groups of 6 against a control": {"groups": 6, "n": 6, "control": "G1"},
    "6 groups of 6 against a control, with a benefit": {"groups": 6, "n": 6, "control": "G1", "benefit": "lower"},
    "a control of 12 and 5 groups of 3 with SD 2": {
        "groups": [{"name": "c", "n": 12}, *({"name": name, "n": 3, "sd": 2} for name in "vwxyz")],
        "control": "c",
    },
    "2 groups of 16 and 6, with SD 1 and 3": {"groups": [{"name": "a", "n": 16}, {"name": "b", "n": 6, "sd": 3}]},
    "2 × 2 of 6, main effects and interaction": {
        "factors": {"a": ["0", "1"], "b": ["0", "1"]},
        "n": 6,
        "comparisons": ["main-effects", "interactions"],
    },
    "4 groups of 4 cages of 3, ICC 0.3": {"groups": 4, "n": 12, "clusters": {"size": 3, "icc": 0.3}},
    "4 groups within 8 litters, ICC 0.3": {
        "groups": 4,
        "n": 8,
        "clusters": {"size": 4, "icc": 0.3, "treatment": "within"},
    },
}


class Row(NamedTuple):
    command: str
    what: str
    setting: str
    kind: str
    rate: float
    peer: str
    peer_rate: float


def rows(reps, seed):
    for part in (two_groups, families, interactions, cages, two_stages, plans):
        yield from part(reps, seed)


def against_first(groups):
    return Family.of([{0: -1.0, other: 1.0} for other in range(1, groups)])


def draw(sizes, sds, reps, seed, means=0.0, **clusters):
    """The sample of the units of analysis, and that of the animals."""
    population = Normal(np.zeros(len(sizes)) + means, np.array(sds, dtype=float), **clusters)
    return population.draw(stream(seed), np.arange(len(sizes))[:, None], np.array(sizes), reps)


def false_findings(family, test, sample, is_null=True):
    """The share of experiments in which Holm's method declares a contrast that is truly 0."""
    analysis = FamilyAnalysis(family, test)
    found = analysis.test_all(sample)
    p = analysis.doubt(sample, found, np.arange(len(family))[:, None]).T
    order = np.argsort(p)
    adjusted = ADJUSTMENTS["holm"].of_many(np.take_along_axis(p, order, axis=1), found.t.T, None)
    return float(((adjusted <= ALPHA) & np.broadcast_to(is_null, len(family))[order]).any(axis=1).mean())


def all_cover(family, test, sample):
    """The share in which every one of Bonferroni's intervals holds 0, which is the truth."""
    analysis = FamilyAnalysis(family, test)
    levels = analysis.calibration(sample.n).levels(ALPHA / len(family))
    return float((analysis.test_all(sample).p > levels[:, None]).all(axis=0).mean())


def compared(what, setting, family, sample, peer, peer_test, peer_sample=None):
    theirs = peer_sample or sample
    for kind, part, rate in (("rejects", "test", false_findings), ("covers", "interval", all_cover)):
        ours, others = rate(family, None, sample), rate(family, peer_test, theirs)
        yield Row("compare", f"{what}: {part}", setting, kind, ours, peer[kind == "covers"], others)


def two_groups(reps, seed):
    for sizes in PAIRS:
        for ratio in (*SD_RATIOS, 4):
            setting = f"n = {sizes[0]} and {sizes[1]}, SD 1 and {ratio}"
            sample, _ = draw(sizes, [1, ratio], reps, seed)
            yield from compared("two groups", setting, against_first(2), sample, ["t.test"] * 2, "welch")


def families(reps, seed):
    peer = ["pairwise.t.test", "lm with Bonferroni"]
    for first, n, others in FAMILIES:
        for ratio in SD_RATIOS:
            setting, sizes = f"n = {first} and {others} × {n}, SD 1 and {ratio}", [first] + [n] * others
            sds, control = [1] + [ratio] * others, against_first(others + 1)
            sample, _ = draw(sizes, sds, reps, seed)
            yield from compared("against a control", setting, control, sample, peer, "pooled")
            if others < 10:
                yield from compared("all pairs", setting, Family.all_pairs(others + 1), sample, peer, "pooled")
            is_null = np.arange(others) >= others // 2
            sample, _ = draw(sizes, sds, reps, seed, np.r_[0, 1000 * ~is_null])
            ours, theirs = (false_findings(control, test, sample, is_null) for test in (None, "pooled"))
            yield Row("compare", "against a control, half of them real", setting, "rejects", ours, peer[0], theirs)


def interactions(reps, seed):
    family = Family.of([{0: 1.0, 1: -1.0, 2: -1.0, 3: 1.0}])
    for sizes in FACTORIALS:
        for sds in ((1, 1, 1, 1), (1, 1, 1, 3), (1, 3, 3, 3)):
            setting = f"n = {', '.join(map(str, sizes))}; SD {', '.join(map(str, sds))}"
            yield from compared("interaction", setting, family, draw(sizes, sds, reps, seed)[0], ["lm"] * 2, "pooled")


def cages(reps, seed):
    for first, second, size in CAGES:
        for ratio in (1, 3):
            setting = f"{first} and {second} cages of {size}, ICC 0.3, SD 1 and {ratio}"
            means, animals = draw([first * size, second * size], [1, ratio], reps, seed, per_cluster=size, icc=0.3)
            peer = ["t.test of the animals"] * 2
            yield from compared("cage means", setting, against_first(2), means, peer, "welch", animals)


def both_stages(analysis, population, n1, n2, reps, seed):
    scoring = Scoring.under_null(population, analysis, n1.astype(float))
    designs, stages = ("pool", "replace", "bayes"), Stages(n1, {2: n2[0]}, {})
    return (
        SimulatedTrial(population, analysis, n1, scoring, designs, stages, uneven_n2=n2)
        .draw(stream(seed), reps)
        .winners
    )


def two_stages(reps, seed):
    peer = "t.test of both stages"
    for first, n, others, *n2 in STAGES:
        n1 = np.array([first] + [n] * others)
        ours = FamilyAnalysis(against_first(len(n1)), is_simulated=True)
        theirs = replace(ours, test="welch", by_stage=False)
        critical = critical_for_data(ours, n1, np.array(n2))
        for ratio in (0.5, 1, 3):
            setting = f"n = {first} and {others} × {n}, then {n2[0]} and {n2[1]}; SD 1 and {ratio}"
            sds = np.array([1.0] + [ratio] * others)
            # The mixture shrinks, so its coverage depends on the effect. These are in stage 2's standard errors.
            for errors in (0, 2, 4):
                means = np.r_[np.zeros(others), errors * np.sqrt(1 / n2[0] + ratio**2 / n2[1])]
                found, plain = (
                    both_stages(each, Normal(means, sds), n1, tuple(n2), reps, seed) for each in (ours, theirs)
                )

                def covers(won, means=means):
                    truth = means[won.contrast + 1]
                    return float(((won.lower <= truth) & (truth <= won.upper)).mean())

                usual, state = covers(plain["pool"]), f"{setting}; effect of {errors} SE"
                what = "mixture's interval" if others == 1 else "mixture's interval of a picked winner"
                yield Row("confirm", what, state, "covers", covers(found["bayes"]), peer, usual)
                if errors:
                    continue
                yield Row("confirm", "replace: interval", setting, "covers", covers(found["replace"]), peer, usual)
                declared = {name: found[name].excludes_zero() for name in ("replace", "bayes")}
                for name, hits in (declared | {"pool": found["pool"].strength(0) > critical}).items():
                    yield Row("confirm", f"{name}: test", setting, "rejects", float(hits.mean()), peer, 1 - usual)


def plans(reps, seed):
    for setting, keys in PLANS.items():
        evaluation = holdsup.plan(reps=reps, max_reps=reps, seed=seed, **keys).evaluation
        for design in evaluation.designs:
            animals = "standard" if design == "standard" else "pool"
            tests = [draws.winners[animals].test for draws in evaluation.null.draws]
            naive = np.concatenate([np.abs(test.t) > critical_t(ALPHA, test.df) for test in tests]).mean()
            rate = evaluation.null_rate(design).value
            yield Row("plan", f"{design}: test", setting, "rejects", rate, "t.test of the winner", float(naive))


if __name__ == "__main__":
    for row in rows(int(sys.argv[1]) if sys.argv[1:] else 20_000, 2026):
        print(*(f"{cell:.3f}" if isinstance(cell, float) else cell for cell in row), sep="\t")
