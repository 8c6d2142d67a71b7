"""How often the defaults of assess, size, translate and simulate err, beside the usual R formulas on the same draws.

Every rate is put on the scale of a two-sided 5% test. A rule that combines two studies should succeed with probability
0.025², so a rate r shows as 2√r: the level at which two separate tests would both pass as often. A size that promises
80% power should miss 20% of the time, so its misses are divided by 4, and a power of 60% shows as 10%.
"""

import numpy as np
from scipy.special import ndtr

import holdsup
from holdsup import stats
from holdsup.stats.meta.models.regression import fit

LEVEL = 0.025
PAIRS_PER_REP = 50  # rules at the squared level need many more draws, which cost little
LEADING = {"controlled": "controlled sceptical p", "edgington_weighted": "weighted Edgington"}
COMBINING = LEADING | {"meta_analysis": "meta-analysis"}
NORMAL = "ReplicationSuccess (normal)"


def as_two_tests(rate):
    return float(2 * np.sqrt(rate))


def groups(rng, shape, n, mean=0.0, sd=1.0):
    """The means and SDs of normal samples."""
    return mean + sd * rng.normal(size=shape) / np.sqrt(n), sd * np.sqrt(rng.chisquare(n - 1, shape) / (n - 1))


def study(rng, count, n, effect=0.0, sd=1.0):
    """The difference of two groups of n and its standard error."""
    (treated, sd_t), (control, sd_c) = groups(rng, count, n, effect, sd), groups(rng, count, n, 0.0, sd)
    return treated - control, np.hypot(sd_t, sd_c) / np.sqrt(n)


def unequal_study(rng, count, sizes, sds):
    """With Welch's standard error and degrees of freedom."""
    (treated, sd_t), (control, sd_c) = (groups(rng, count, n, sd=sd) for n, sd in zip(sizes, sds, strict=True))
    parts = np.array([sd_t**2 / sizes[0], sd_c**2 / sizes[1]])
    df = parts.sum(axis=0) ** 2 / (parts[0] ** 2 / (sizes[0] - 1) + parts[1] ** 2 / (sizes[1] - 1))
    return treated - control, np.sqrt(parts.sum(axis=0)), df


def assessed(original, replication, **sizes):
    """With the sizes, and without them, which is the normal theory."""
    table = dict(
        zip(("estimate_o", "se_o", "estimate_r", "se_r"), np.broadcast_arrays(*original, *replication), strict=True)
    )
    table |= {name: np.broadcast_to(value, len(table["se_o"])) for name, value in sizes.items()}
    return [holdsup.assess(table, benefit="higher", n_counts="per-group", normal=normal) for normal in (False, True)]


def assess_rows(rng, reps):
    count = PAIRS_PER_REP * reps
    for n_o, n_r, sd_r in ((3, 3, 1), (5, 5, 1), (3, 12, 3), (10, 4, 0.5), (20, 20, 1)):
        (y_o, se_o), (y_r, se_r) = study(rng, count, n_o), study(rng, count, n_r, sd=sd_r)
        setting = f"{n_o} then {n_r} a group" + (f", SD ×{sd_r}" if sd_r != 1 else "")
        # Only two positive estimates can succeed, so each folded pair stands for four.
        both = assessed((abs(y_o), se_o), (abs(y_r), se_r), n_o=n_o, n_r=n_r)
        for rule, name in COMBINING.items():
            ours, usual = (as_two_tests(each.scores[rule].success.mean() / 4) for each in both)
            yield "assess", name, setting, "rejects", ours, NORMAL, usual
        both = assessed((y_o[: 10 * reps], se_o[: 10 * reps]), (y_r[: 10 * reps], se_r[: 10 * reps]), n_o=n_o, n_r=n_r)
        ours, usual = (float(np.mean(each.scores["prediction_interval"].value >= 0.05)) for each in both)
        yield "assess", "prediction interval", setting, "covers", ours, NORMAL, usual
    for sizes, sds in (((5, 12), (3, 1)), ((4, 4), (1, 3))):
        (y_o, se_o, df_o), (y_r, se_r, df_r) = (unequal_study(rng, count, sizes, sds) for _ in "or")
        both = assessed((abs(y_o), se_o), (abs(y_r), se_r), df_o=df_o, df_r=df_r)
        setting = f"groups of {sizes[0]} and {sizes[1]}, SDs {sds[0]} and {sds[1]}, Welch's df"
        for rule, name in LEADING.items():
            ours, usual = (as_two_tests(each.scores[rule].success.mean() / 4) for each in both)
            yield "assess", name, setting, "rejects", ours, NORMAL, usual


def achieved_power(rng, count, t, n, planned, rule, prior):
    """Of replications with `planned` a group, judged by assess, after an original of n a group with this t."""
    df, se = 2 * n - 2, np.ones(count)
    if prior == "predictive":
        se = np.sqrt(df / rng.chisquare(df, count))
    effect = t + (prior == "predictive") * se * rng.normal(size=count)
    replication = study(rng, count, planned, effect, se * np.sqrt(n / 2))
    return assessed((t, 1.0), replication, n_o=n, n_r=planned)[0].scores[rule].success.mean()


def size_rows(rng, reps):
    for t, n in ((6.0, 3), (4.03, 5), (3.0, 10), (2.6, 20)):
        ours = holdsup.size((t, 1.0), n=n).to_frame().set_index(["rule", "design_prior"]).n
        for rule, name in LEADING.items():
            for prior in ("predictive", "conditional"):
                usual = max(2, np.ceil(n * stats.replication_size(t, rule=rule, design_prior=prior)))
                missed = [1 - achieved_power(rng, 5 * reps, t, n, m, rule, prior) for m in (ours[rule, prior], usual)]
                rates = [float(share / 4) for share in missed]
                setting = f"t = {t:g} from {n} a group, {prior}"
                yield "size", f"misses of 80% power, {name}", setting, "rejects", rates[0], NORMAL, rates[1]


def summaries(rng, species, count, sizes, sds=(1, 1), effects=0.0):
    (m_t, sd_t), (m_c, sd_c) = groups(rng, count, sizes[0], effects, sds[0]), groups(rng, count, sizes[1], 0.0, sds[1])
    columns = {"m_t": m_t, "sd_t": sd_t, "m_c": m_c, "sd_c": sd_c}
    return {"species": [species] * count, "n_t": [sizes[0]] * count, "n_c": [sizes[1]] * count, **columns}


def translate_rows(rng, reps):
    settings = [
        ("rat", 1, (3, 3), (1, 1), 0),
        ("rat", 1, (5, 12), (3, 1), 0),
        ("rat", 2, (5, 5), (1, 1), 0.5),
        ("rat", 5, (3, 3), (1, 1), 0.5),
        ("rat", 20, (5, 12), (3, 1), 0.5),
        ("rat", 200, (8, 8), (1, 1), 0.5),
        ("human", 1, (10, 10), (1, 1), 0),
        ("human", 1, (20, 10), (1, 2), 0),
        ("human", 2, (5, 5), (1, 1), 0),
        ("human", 2, (20, 10), (1, 2), 0),
        ("human", 5, (10, 10), (1, 1), 0),
        ("human", 5, (100, 100), (1, 1), 0),
    ]
    for species, count, sizes, sds, tau in settings:
        for measure in ("smd", "md"):
            rejected = []
            for _ in range(reps):
                table = summaries(rng, species, count, sizes, sds, tau * rng.normal(size=count))
                if species == "human":
                    rat = summaries(rng, "rat", 1, (10, 10))
                    table = {name: [*rat[name], *table[name]] for name in table}
                # Without a benefit no trial is planned, which would be most of the work.
                benefit = "lower" if np.sum(table["m_t"]) > np.sum(table["m_c"]) else "higher"
                result = holdsup.translate(table, benefit=benefit, measure=measure)
                found = result.human or result.animal
                studies = found.pooled.studies
                wald = fit(studies.estimate, studies.variance).means(np.ones((1, 1)), "wald", 0.95)
                rejected.append((ndtr(-abs(found.z)) <= LEVEL, wald.p.item() <= 0.05))
            ours, usual = np.mean(rejected, axis=0).tolist()
            setting = f"{count} of {sizes[0]} and {sizes[1]}, SDs {sds[0]} and {sds[1]}, τ = {tau:g}, {measure}"
            what = "human finding" if species == "human" else "animal finding"
            yield "translate", what, setting, "rejects", ours, "metafor rma (Wald)", usual


def simulate_rows(seed, reps):
    for count, n_animal, n_human in ((1, 5, 10), (3, 5, 20), (10, 10, 10), (10, 10, 100)):
        frame = holdsup.simulate(
            benefit="higher",
            animal={"effect": 0, "variance": 1, "n": n_animal, "studies": count, "test": ["hartung-knapp", "wald"]},
            human={"effect": 0, "variance": 1, "n": n_human},
            reps=4 * PAIRS_PER_REP * reps,
            seed=seed,
            workers=1,
        ).to_frame()
        rates = frame[frame.criterion == "none"].set_index("test")
        setting = f"{count} of {n_animal} a group, then a trial of {n_human} a group"
        for rule, name in LEADING.items():
            ours, usual = (as_two_tests(rates[rule][test]) for test in ("hartung-knapp", "wald"))
            yield "simulate", name, setting, "rejects", ours, "metafor rma (Wald)", usual


def rows(reps, seed):
    """Command, what is tested, setting, "rejects" or "covers", our rate, and the usual R default with its rate."""
    rng = np.random.default_rng(seed)
    yield from assess_rows(rng, reps)
    yield from size_rows(rng, reps)
    yield from translate_rows(rng, reps)
    yield from simulate_rows(seed, reps)


if __name__ == "__main__":
    for command, what, setting, kind, ours, peer, usual in rows(2000, 1):
        print(f"| {command} | {what} | {setting} | {kind} {ours:.1%} | {peer}: {usual:.1%} |", flush=True)
