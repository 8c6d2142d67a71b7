"""The fast simulation against a slow one that draws every animal and uses SciPy's tests and least squares."""

import numpy as np
import pytest
from scipy import stats

import holdsup
from holdsup.stats.experiments.posterior import mixture_posterior

REPS = 1500


def by_welch(groups, weights):
    parts = np.array([w**2 * np.var(group, ddof=1) / len(group) for group, w in zip(groups, weights, strict=True)])
    df = parts.sum() ** 2 / sum(part**2 / (len(group) - 1) for part, group in zip(parts, groups, strict=True))
    return weights @ [np.mean(group) for group in groups], np.sqrt(parts.sum()), df


def by_regression(groups, weights, per_block=None):
    model = np.eye(len(groups))[np.repeat(range(len(groups)), list(map(len, groups)))]
    if per_block:
        blocks = np.concatenate([np.arange(len(group)) // per_block for group in groups])
        model = np.column_stack([model, np.eye(blocks.max() + 1)[blocks, 1:]])
    fit, (squares,), *_ = np.linalg.lstsq(model, np.concatenate(groups))
    contrast, df = np.pad(weights, (0, model.shape[1] - len(weights))), len(model) - model.shape[1]
    return contrast @ fit, np.sqrt(squares / df * contrast @ np.linalg.solve(model.T @ model, contrast)), df


# The plain simulation is the textbook's: Welch's test as it is, on both stages' animals merged.
def plain_simulation(draw, means, contrasts, n, n1, n2, analyse=by_welch, pooled=by_regression):
    """`draw(generator, groups, sizes)` gives each group's units of analysis."""
    generator, contrasts, everyone = np.random.default_rng(1), np.array(contrasts, float), np.arange(len(means))
    found = {"standard": [], "pool": [], "replace": [], "bayes": []}

    def winner(groups):
        estimate, se, df = np.transpose([analyse(groups, contrast) for contrast in contrasts])
        return contrasts[np.argmin(stats.t.sf(np.abs(estimate) / se, df))]

    for _ in range(REPS):
        groups = draw(generator, everyone, n)
        won = winner(groups)
        found["standard"].append((*analyse(groups, won), won @ means))
        groups = draw(generator, everyone, n1)
        won = winner(groups)
        used = np.flatnonzero(won)
        first, second = [groups[group] for group in used], draw(generator, used, [n2[len(used)]] * len(used))
        found["pool"].append((*analyse(list(map(np.append, first, second)), won[used]), won @ means))
        found["replace"].append((*analyse(second, won[used]), won @ means))
        d2, se2, df2 = pooled(second, won[used])
        found["bayes"].append((*pooled(first, won[used]), d2, se2 * np.sqrt(df2 / (df2 - 1)), df2 - 1, won @ means))
    for design, rows in found.items():
        *columns, truth = np.transpose(rows)
        if design == "bayes":
            estimate, _, lower, upper, *_ = mixture_posterior(*columns, 0.5)
        else:
            estimate, (lower, upper) = columns[0], stats.t.interval(0.95, columns[2], *columns[:2])
        yield design, estimate - truth, (lower <= truth) & (truth <= upper), upper - lower, truth


def assert_agrees(result, plain):
    table = result.to_frame().iloc[-4:].set_index("design")
    for design, error, covers, length, truth in plain:
        row, is_best = table.loc[design], np.isclose(np.abs(truth), np.abs(truth).max())
        figures = {"coverage": covers, "best_winner_rate": is_best}
        if "median_abs_error" in row:
            figures |= {"median_abs_error": np.abs(error) < row.median_abs_error, "ci_length": length < row.ci_length}
            row = row.replace({row.median_abs_error: 0.5, row.ci_length: 0.5})
        else:
            figures |= {"mse": error**2, "bias": error * np.sign(truth), "ci_length": length}
        for name, values in figures.items():
            # The fast run has 27 times the repetitions, so nearly all of the error is the plain one's.
            spread = (row[name] * (1 - row[name])) ** 0.5 if values.dtype == bool else values.std()
            assert values.mean() == pytest.approx(row[name], abs=4 * spread / REPS**0.5), (design, name)


PAIRS = [[-1, 1, 0], [-1, 0, 1], [0, -1, 1]]
FAST = {"reps": 40_000, "pooling": "merged"}


def test_unequal_groups():
    means, sds = np.array([0, 0.5, 1.5]), [1, 2, 0.5]
    groups = [
        {"name": name, "n": n, "location": m, "sd": s}
        for name, n, m, s in zip("abc", [12, 5, 8], means, sds, strict=True)
    ]

    def draw(generator, chosen, sizes):
        return [generator.normal(means[g], sds[g], n) for g, n in zip(chosen, sizes, strict=True)]

    def separate(groups, weights):
        estimate, se, df = by_welch(groups, weights)
        return by_regression(groups, weights) if len(groups[0]) == len(groups[1]) else (estimate, se, max(df // 1, 2))

    plain = plain_simulation(draw, means, PAIRS, [12, 5, 8], [7, 3, 4], {2: 5}, pooled=separate)
    assert_agrees(holdsup.plan(groups=groups, test="welch", **FAST), plain)


def test_lognormal_outcomes_whose_null_has_equal_means():
    sds = np.array([0.2, 0.5, 0.4])
    means = np.exp(1 + 0.02) + np.array([0, 0, 1])

    def draw(generator, chosen, sizes):
        return [
            generator.lognormal(np.log(means[g]) - sds[g] ** 2 / 2, sds[g], n)
            for g, n in zip(chosen, sizes, strict=True)
        ]

    groups = [{"name": name, "sd": sd} for name, sd in zip("abc", sds, strict=True)]
    result = holdsup.plan(groups=groups, n=10, location=1, distribution="lognormal", effect=1, effect_in="c", **FAST)
    assert [scenario.name for scenario in result.evaluation.experiment.effects] == ["effect"]
    assert np.ptp(result.evaluation.null.scenario.population.centres) < 1e-12
    assert_agrees(result, plain_simulation(draw, means, PAIRS, [10] * 3, [6] * 3, {2: 6}))


def test_cauchy_outcomes_have_medians_and_no_mse():
    means = np.array([0, 0, 6])

    def draw(generator, chosen, sizes):
        return [means[g] + 2 * generator.standard_cauchy(n) for g, n in zip(chosen, sizes, strict=True)]

    result = holdsup.plan(groups=3, n=10, sd=2, distribution="cauchy", effect=6, **FAST)
    assert np.isnan(result.columns()["mse"]).all()
    # The mean of Cauchy values is as spread as one of them, so stage 2 alone is as good as a planned comparison.
    assert result.columns()["relative_mse"][2] == pytest.approx(1, abs=4 * result.columns()["relative_mse_mcse"][2])
    assert_agrees(result, plain_simulation(draw, means, PAIRS, [10] * 3, [6] * 3, {2: 6}))


def test_factorial_contrasts_of_different_widths():
    means = np.array([0, 0, 0, 1.5])
    contrasts = [[-0.5, -0.5, 0.5, 0.5], [1, -1, -1, 1], [0, 0, -1, 1]]

    def draw(generator, chosen, sizes):
        return [generator.normal(means[g], 1, n) for g, n in zip(chosen, sizes, strict=True)]

    result = holdsup.plan(
        factors={"genotype": ["wt", "ko"], "drug": ["no", "yes"]},
        comparisons=[{"main": "genotype"}, "interactions", {"simple": "drug", "within": {"genotype": "ko"}}],
        n=8,
        effect=1.5,
        **FAST,
    )
    assert_agrees(result, plain_simulation(draw, means, contrasts, [8] * 4, [4] * 4, {4: 4, 2: 8}))


@pytest.mark.parametrize("distribution", ["normal", "lognormal"])
def test_whole_cages_are_analysed_by_their_means(distribution):
    is_normal = distribution == "normal"
    means = np.array([0, 0, 0.5]) + (0 if is_normal else np.exp(0.125))

    def draw(generator, chosen, sizes):
        noise = [
            0.3**0.5 * generator.normal(size=(n // 3, 1)) + 0.7**0.5 * generator.normal(size=(n // 3, 3)) for n in sizes
        ]
        animals = [
            means[g] + 0.5 * e if is_normal else means[g] * np.exp(0.5 * e - 0.125)
            for g, e in zip(chosen, noise, strict=True)
        ]
        return [cages.mean(axis=1) for cages in animals]

    options = {"distribution": distribution, "clusters": {"size": 3, "icc": 0.3}}
    result = holdsup.plan(groups=3, n=18, sd=0.5, effect=0.5, **options, **FAST)
    assert_agrees(result, plain_simulation(draw, means, PAIRS, [18] * 3, [9] * 3, {2: 12}))


def test_treatment_within_litters_blocks_on_them():
    means = np.array([0, 0, 0.8])

    def draw(generator, chosen, sizes):
        litters = np.repeat(generator.normal(0, 0.5**0.5, sizes[0] // 2), 2)
        return [means[g] + litters + generator.normal(0, 0.5**0.5, sizes[0]) for g in chosen]

    def blocked(groups, weights):
        return by_regression(groups, weights, per_block=2)

    result = holdsup.plan(groups=3, n=8, effect=0.8, clusters={"size": 6, "icc": 0.5, "treatment": "within"}, **FAST)
    assert_agrees(result, plain_simulation(draw, means, PAIRS, [8] * 3, [4] * 3, {2: 6}, blocked, blocked))
