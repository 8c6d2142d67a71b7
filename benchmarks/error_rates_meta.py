"""The error rates of pool, explain and select, from made-up reviews that go through the commands themselves.

Each trial draws one table and gives, for each test or interval, whether ours and R's default reject or cover. R's
default is its formula, through our options, on the same draw.
"""

import zlib
from collections import defaultdict
from functools import partial
from itertools import product

import numpy as np
from scipy.special import expit

import holdsup

METAFOR = {"weights": "own", "test": "wald"}
PAPER = {**METAFOR, "turning": "ignore"}
TRUTHS = {"smd": 1.0, "md": 1.0, "log-ratio": -0.5, "odds-ratio": -1.0, "risk-ratio": -0.5}
RARER = {"nmd": 40.0, "fisher-z": 0.5}


def groups(rng, measure, effects, sizes, *, shared=1, equal_sd=False):
    """Summaries of studies with these true effects. Runs of `shared` rows have one control group."""
    k = len(effects)
    first = np.arange(k) // shared * shared
    n_t, n_c = rng.integers(sizes[0], sizes[1] + 1, (2, k))
    n_c = n_c[first]
    if measure == "fisher-z":
        n, slope = n_t + n_c, np.sinh(effects)
        # Bartlett's decomposition gives r/√(1 - r²).
        ratio = (slope * np.sqrt(rng.chisquare(n - 1)) + rng.normal(size=k)) / np.sqrt(rng.chisquare(n - 2))
        return {"r": ratio / np.hypot(1, ratio), "n": n}
    if measure in ("odds-ratio", "risk-ratio"):
        base = 0.5 * rng.normal(size=k)
        risks = [
            expit(base + side * effects) if measure == "odds-ratio" else expit(base) * np.exp(side * effects)
            for side in (0.5, -0.5)
        ]
        events_t, events_c = (rng.binomial(n, risk.clip(max=1)) for n, risk in zip((n_t, n_c), risks, strict=True))
        return {"events_t": events_t, "n_t": n_t, "events_c": events_c, "n_c": n_c}
    sd = np.ones(k) if measure == "smd" else np.exp(0.3 * rng.normal(size=k))
    means, sds = (effects, np.zeros(k)), (sd, sd)
    if measure == "log-ratio":
        means = np.exp(effects), np.ones(k)
        sds = (0.15 * sd, 0.15 * sd) if equal_sd else (0.25 * sd * means[0], 0.25 * sd)
    table = {"control_id": first, "n_t": n_t, "n_c": n_c}
    if measure == "nmd":
        means, table["m_sham"] = (5 - effects / 20, np.full(k, 5)), np.zeros(k)
    for arm, mean, sd, n, rows in zip("tc", means, sds, (n_t, n_c), (np.arange(k), first), strict=True):
        observed = mean + sd * rng.normal(size=k) / np.sqrt(n)
        table[f"m_{arm}"] = (np.abs(observed) if measure == "log-ratio" else observed)[rows]
        table[f"sd_{arm}"] = (sd * np.sqrt(rng.chisquare(n - 1) / (n - 1)))[rows]
    return table


def both(judge, command, table, theirs=METAFOR, **options):
    """{(what, kind): (ours, R's)}, from what `judge` finds in each result."""
    ours, others = (judge(command(table, **options, **extra)) for extra in ({}, theirs))
    return {key: (value, others[key]) for key, value in ours.items()}


def inside(value, ends):
    return ends[0] <= value <= ends[1]


def summaries(rng, measure, k, sizes, tau, **drawing):
    truth = (TRUTHS | RARER)[measure]
    table = groups(rng, measure, truth + tau * rng.normal(size=k), sizes, **drawing)

    def judge(result):
        found = {(f"Mean, {measure}", "covers"): inside(truth, (result.lower, result.upper))}
        if tau == 0:
            return found | {(f"Q-test, {measure}", "rejects"): result.overall.q_test.p < 0.05}
        return found | {(f"τ² interval, {measure}", "covers"): inside(tau**2, result.overall.tau2_interval)}

    return both(judge, holdsup.pool, table, measure=measure)


def variances(rng, k):
    """Those of a difference in SDs, with 3 to 20 animals a group."""
    return (1 / rng.integers(3, 21, (2, k))).sum(axis=0)


def known_variances(rng, k, tau, largest=1):
    """The first study is `largest` times its drawn size."""
    v, new = variances(rng, k), tau * rng.normal()
    v[0] /= largest
    table = {"estimate": rng.normal(size=k) * np.sqrt(v + tau**2), "variance": v}

    def judge(result):
        ends = result.overall.prediction()
        return {
            ("Mean, given estimates", "rejects"): result.p < 0.05,
            ("Prediction interval", "covers"): inside(new, ends),
            ("Prediction interval", "width"): ends[1] - ends[0],
            ("τ² interval, given estimates", "covers"): inside(tau**2, result.overall.tau2_interval),
        }

    return both(judge, holdsup.pool, table)


def clustered(rng, papers, between, within, is_named=True, **options):
    """Three arms a paper, against one control. Unless the papers are named, the model has two levels."""
    paper = np.repeat(np.arange(papers), 3)
    effects = 1 + between * rng.normal(size=papers)[paper] + within * rng.normal(size=len(paper))
    table = groups(rng, "smd", effects, (4, 12), shared=3) | ({"paper": paper} if is_named else {})
    model = "three levels" if is_named else "shared controls"
    new = 1 + np.hypot(between, within) * rng.normal()

    def judge(result):
        return {
            (f"Mean, {model}", "covers"): inside(1, (result.lower, result.upper)),
            (f"Prediction interval, {model}", "covers"): inside(new, result.overall.prediction()),
        }

    return both(judge, holdsup.pool, table, **options)


def subgroups_and_egger(rng, measure, k, tau):
    table = groups(rng, measure, TRUTHS[measure] + tau * rng.normal(size=k), (3, 20))
    table["kind"] = np.where(np.arange(k) % 3, "a", "b").tolist()
    ours, theirs = (holdsup.pool(table, measure=measure, by="kind", **extra) for extra in ({}, METAFOR))
    # regtest regresses on each study's own standard error.
    regtest = holdsup.explain(table, measure=measure, location="se", **METAFOR).slopes.p[1]
    return {
        ("Subgroup test", "rejects"): (ours.subgroup_test.p < 0.05, theirs.subgroup_test.p < 0.05),
        ("Egger's test", "rejects"): (ours.egger_tests["additive"].p[1] < 0.05, regtest < 0.05),
    }


def unequal_subgroups(rng, k, taus):
    v, kind = variances(rng, k), (np.arange(k) % 3 == 0) * 1
    table = {"estimate": rng.normal(size=k) * np.sqrt(v + np.array(taus)[kind] ** 2), "variance": v, "kind": kind}
    key = "Subgroup test", "rejects"
    return both(lambda result: {key: result.subgroup_test.p < 0.05}, holdsup.pool, table, by="kind")


def slope_of_g(rng, k, sizes, tau):
    x = rng.normal(size=k)
    table = groups(rng, "smd", 1 + 0.5 * x + tau * rng.normal(size=k), sizes) | {"x": x}

    def judge(result):
        return {("Slope of g", "covers"): inside(0.5, (result.slopes.lower[1], result.slopes.upper[1]))}

    return both(judge, holdsup.explain, table, location="x")


def null_table(rng, k, tau, covariates, heterogeneity="additive"):
    """The first covariate marks every third row, and the others are normal."""
    v = variances(rng, k)
    total = v + tau**2 if heterogeneity == "additive" else v * (1 + 10 * tau**2)
    table = {"estimate": rng.normal(size=k) * np.sqrt(total), "variance": v, "x0": (np.arange(k) % 3 == 0) * 1.0}
    return table | {f"x{index}": rng.normal(size=k) for index in range(1, covariates)}


def moderators(rng, k, tau, heterogeneity, scale):
    table, new = null_table(rng, k, tau, 2, heterogeneity), rng.normal()
    suffix = ", with scale terms" if scale else ""

    def judge(result):
        p, names = result.columns()["p"], result.columns()["term"]
        found = {(f"Slope of a {kind}{suffix}", "rejects"): p[at] < 0.05 for at, kind in ((1, "factor"), (2, "number"))}
        found[f"All slopes{suffix}", "rejects"] = result.moderator_test.p < 0.05
        for name, value in zip(names[4:], p[4:], strict=True):
            found[f"Scale slope of a {'factor' if name == 'x0' else 'number'}", "rejects"] = value < 0.05
        if scale:
            found["Scale terms, likelihood ratio", "rejects"] = result.likelihood_ratios(result.scale)[-1]["p"] < 0.05
        if heterogeneity == "additive":
            row = result.predicted({"x0": np.ones(1), "x1": np.ones(1)}, np.ones(1))
            ends = row["prediction_lower"][0], row["prediction_upper"][0]
            found[f"Prediction interval{suffix}", "covers"] = inside(tau * new, ends)
        return found

    return both(judge, holdsup.explain, table, location="x0 + x1", scale=scale, heterogeneity=heterogeneity)


def pairs(rng, k, effect, tau, *, as_g=False, selected=False):
    """Both studies of a pair have the same effect on average. Selected originals are all significant."""
    drawn = 60 * k if selected else k
    truth, n = effect * rng.normal(1, 0.5, drawn), rng.integers(5, 21, drawn)
    table = {}
    for side, size in (("o", n), ("r", 2 * n)):
        estimate, se = truth + tau / 2**0.5 * rng.normal(size=drawn), np.sqrt(2 / size)
        estimate = estimate + se * rng.normal(size=drawn)
        if as_g:
            df = 2 * size - 2
            estimate = estimate / np.sqrt(rng.chisquare(df) / df) * (1 - 3 / (4 * df - 1))
            se = np.sqrt((2 + estimate**2 / 4) / size)
        table |= {f"estimate_{side}": estimate, f"se_{side}": se}
    kept = np.flatnonzero(np.abs(table["estimate_o"] / table["se_o"]) > 1.96)[:k] if selected else np.arange(k)
    return {name: values[kept] for name, values in table.items()}


def shrinkage(rng, k, effect, tau, **drawing):
    table = pairs(rng, k, effect, tau, **drawing)
    if drawing.get("selected"):
        return both(lambda fit: {("Shrinkage", "finds"): fit.slopes.p[0] < 0.05}, holdsup.explain, table, PAPER)
    mean = both(lambda fit: {("Shrinkage", "rejects"): fit.slopes.p[0] < 0.05}, holdsup.explain, table, PAPER)
    key = "Shrinkage along se_o", "rejects"
    return mean | both(lambda fit: {key: fit.slopes.p[1] < 0.05}, holdsup.explain, table, PAPER, location="se_o")


def search(rng, k, tau, candidates, scale=False, slope=0.0):
    table = null_table(rng, k, tau, candidates)
    table["estimate"] += slope * table["x1"]
    terms = [f"x{index}" for index in range(candidates)]
    found = holdsup.select(table, candidates=terms, scale_candidates=terms if scale else None, workers=1)
    winner = holdsup.explain(table, location=found.location, scale=found.scale, **METAFOR) if found.location else None
    is_significant = winner is not None and winner.moderator_test.p < 0.05
    return {("Whole search", "finds" if slope else "rejects"): (found.p < 0.05, is_significant)}


def unmodelled_papers(rng, command, papers):
    """Four effects a paper, and covariates that belong to the paper."""
    paper = np.repeat(np.arange(papers), 4)
    v = variances(rng, len(paper))
    table = {"estimate": 0.5 * rng.normal(size=papers)[paper] + rng.normal(size=len(v)) * np.sqrt(v), "variance": v}
    table |= {"paper": paper} | {name: rng.normal(size=papers)[paper] for name in ("a", "b")}
    theirs = holdsup.explain(table, location="a", **METAFOR).slopes.p[1] < 0.05
    if command == "select":
        p = holdsup.select(table, candidates="a + b", workers=1).p
        return {("Whole search, several effects a paper", "rejects"): (p < 0.05, theirs)}
    return {
        ("Slope, several effects a paper", "rejects"): (holdsup.explain(table, location="a").slopes.p[1] < 0.05, theirs)
    }


def settings():
    """(command, setting, R's default, trial)."""
    for measure, (k, sizes, tau) in product(
        TRUTHS, [(3, (3, 20), 0.4), (10, (3, 3), 0), (50, (3, 3), 0), (60, (5, 12), 0.4), (200, (8, 8), 0)]
    ):
        tau /= 2 if measure in ("log-ratio", "risk-ratio") else 1
        animals = " to ".join(map(str, dict.fromkeys(sizes)))
        setting = f"{measure}, {k} studies of {animals} a group, τ {tau:g}"
        yield "pool", setting, "rma", partial(summaries, measure=measure, k=k, sizes=sizes, tau=tau)
    trial = partial(summaries, measure="log-ratio", k=200, sizes=(3, 20), tau=0.2, equal_sd=True)
    yield "pool", "log-ratio, 200 studies of 3 to 20 a group, τ 0.2, equal SDs", "rma", trial
    for (measure, tau), k in product((("nmd", 0), ("nmd", 10), ("fisher-z", 0.2)), (10, 200)):
        trial = partial(summaries, measure=measure, k=k, sizes=(3, 20), tau=tau)
        yield "pool", f"{measure}, {k} studies of 3 to 20 a group, τ {tau}", "rma", trial
    for measure in ("smd", "odds-ratio"):
        trial = partial(summaries, measure=measure, k=100, sizes=(3, 20), tau=1)
        yield "pool", f"{measure}, 100 studies of 3 to 20 a group, τ 1", "rma", trial
    for k, tau in [(2, 0.2), (2, 1), *product((3, 5, 10, 20), (0.2, 0.4, 1)), (50, 0.2), (200, 0.1), (200, 0.4)]:
        yield "pool", f"{k} studies, τ {tau}", "rma", partial(known_variances, k=k, tau=tau)
    for k in (3, 10):
        trial = partial(known_variances, k=k, tau=0.3, largest=20)
        yield "pool", f"{k} studies, one of them 20 times as large, τ 0.3", "rma", trial
    for papers, between, within, policy in (
        (3, 0.5, 0.2, "split"),
        (10, 0.2, 0.2, "split"),
        (10, 0.5, 0.2, "covariance"),
        (60, 0.2, 0.2, "split"),
    ):
        setting = f"{papers} papers of 3 arms, τ {between} between and {within} within, controls: {policy}"
        trial = partial(clustered, papers=papers, between=between, within=within, shared_controls=policy)
        yield "pool", setting, "rma.mv", trial
    for papers, within in ((5, 0.4), (40, 0.4)):
        trial = partial(clustered, papers=papers, between=0, within=within, is_named=False)
        yield "pool", f"{papers} controls with 3 arms each, τ {within}", "rma", trial
    for k, taus in ((12, (0.2, 0.8)), (60, (0.2, 0.8)), (60, (0.8, 0.2))):
        setting = f"{k} studies, τ {taus[0]} in two thirds and {taus[1]} in the rest"
        yield "pool", setting, "rma", partial(unequal_subgroups, k=k, taus=taus)
    for measure, k, tau in (("smd", 10, 0.4), ("smd", 100, 0.4), ("log-ratio", 30, 0.2), ("odds-ratio", 30, 0)):
        trial = partial(subgroups_and_egger, measure=measure, k=k, tau=tau)
        yield "pool", f"{measure}, {k} studies of 3 to 20 a group, τ {tau}, in two subgroups", "rma, regtest", trial
    for k, sizes, tau in ((10, (3, 20), 0.4), (200, (5, 5), 0)):
        setting = f"{k} studies of {' to '.join(map(str, dict.fromkeys(sizes)))} a group, τ {tau}"
        yield "explain", setting, "rma", partial(slope_of_g, k=k, sizes=sizes, tau=tau)
    for kind, (k, tau, scale) in product(
        ("additive", "multiplicative"),
        [(8, 0.4, None), (40, 0.4, None), (15, 0.4, "x1"), (15, 1, "x0 + x1"), (25, 1, "x0"), (40, 1, "x0 + x1")],
    ):
        setting = f"{kind}, {k} rows, {f'τ {tau}' if kind == 'additive' else f'φ {1 + 10 * tau**2:g}'}"
        trial = partial(moderators, k=k, tau=tau, heterogeneity=kind, scale=scale)
        yield "explain", f"{setting}, scale {scale}" if scale else setting, "Wald, as in rma", trial
    for k, effect, tau, kind in (
        (10, 0, 0, ""),
        (40, 0, 0, ""),
        (40, 0.3, 0, ""),
        (40, 0.3, 0.4, ""),
        (200, 0, 0.4, ""),
        (200, 1.5, 0, "as_g"),
        (10, 0.3, 0, "selected"),
        (40, 0.3, 0, "selected"),
        (40, 0.8, 0, "selected"),
    ):
        remark = {"": "", "as_g": ", as g", "selected": ", significant originals"}[kind]
        trial = partial(shrinkage, k=k, effect=effect, tau=tau, **({kind: True} if kind else {}))
        yield "explain", f"{k} pairs, effects near {effect}, τ {tau}{remark}", "rma on turned pairs", trial
    for k, tau, count, scale, slope in (
        (15, 0.4, 5, False, 0),
        (40, 0.2, 8, False, 0),
        (40, 1, 8, False, 0),
        (25, 0.6, 2, True, 0),
        (40, 0.4, 8, False, 0.3),
    ):
        setting = f"{k} rows, τ {tau}, {count} candidates{' for both parts' if scale else ''}"
        trial = partial(search, k=k, tau=tau, candidates=count, scale=scale, slope=slope)
        yield "select", f"{setting}, one slope of {slope}" if slope else setting, "the winner's own test", trial
    for command in ("explain", "select"):
        yield command, "10 papers of 4 effects, τ 0.5", "rma", partial(unmodelled_papers, command=command, papers=10)


def measured(trial, reps, rng):
    """{(what, kind): (ours, R's)}: shares of the trials, or for a width its median."""
    outcomes = defaultdict(list)
    for _ in range(reps):
        for key, pair in trial(rng).items():
            outcomes[key].append(pair)
    return {key: (np.median if key[1] == "width" else np.mean)(found, axis=0) for key, found in outcomes.items()}


def rows(reps, seed, wanted=lambda command, setting: True):
    """Besides "rejects" and "covers", the kind is "finds" for a real effect, or "width"."""
    for command, setting, peer, trial in settings():
        if wanted(command, setting):
            rng = np.random.default_rng([seed, zlib.crc32(setting.encode())])
            for (what, kind), (ours, theirs) in measured(trial, reps, rng).items():
                yield command, what, setting, kind, float(ours), peer, float(theirs)
