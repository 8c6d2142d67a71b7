import io
import pickle
import tomllib

import numpy as np
import pandas as pd
import pytest
from support import REFERENCE, command

import holdsup
from holdsup import InputError, simulate, stats
from holdsup.files import Upload
from holdsup.papers.huang2025 import reproduce
from holdsup.stats.replication.rules import Rules

NINE = list(Rules().names)
ANIMAL = {"effect": [0, 0.8], "tau2": 0.2, "variance": 1, "n": 6, "studies": 3}
HUMAN = {"effect": [0, 0.4], "variance": 1, "n": 80}
REVIEW = holdsup.example("made_up_review")


def run(animal=None, human=None, **options):
    return simulate(
        **{"benefit": "higher", "reps": 20_000} | options, animal=ANIMAL | (animal or {}), human=HUMAN | (human or {})
    )


def gap(ours, our_pairs, theirs, their_pairs):
    """The difference of two proportions in standard errors, on the scale that stays normal for small counts."""
    first, second = (np.arcsin(np.sqrt(np.asarray(share, float))) for share in (ours, theirs))
    return 2 * (first - second) / np.sqrt(1 / np.asarray(our_pairs) + 1 / np.asarray(their_pairs))


@pytest.fixture(scope="module")
def paper():
    return reproduce()


def test_the_papers_grid_agrees_with_a_separate_implementation(paper):
    ours, theirs = paper.to_frame(), pd.read_csv(REFERENCE / "replication" / "translation.csv")
    assert list(ours)[: theirs.shape[1]] == list(theirs)
    both = ours.merge(theirs, on=list(theirs)[:7], suffixes=("", "_theirs"), validate="one_to_one")
    gaps = np.array([gap(both[rule], both.pairs, both[f"{rule}_theirs"], both.pairs_theirs) for rule in NINE])
    # Of 17,496 normal deviates, the largest is near 4.
    assert gaps.size == 17_496 and np.abs(gaps).max() < 4.8 and np.sqrt(np.mean(gaps**2)) < 1.2
    assert np.abs(gap(both.pairs / 4e5, 4e5, both.pairs_theirs / 2e6, 2e6)).max() < 4
    assert not ours.failed.any()


def test_the_reproduction_has_every_figure_and_states_the_inferred_variance(paper):
    figures = {f"figure-{name}{end}" for name in ("2", "A1", "A2", "A3") for end in ("", "-lenient", "-strict")}
    assert set(paper.plots()) == {"figure-1a", "figure-1b", *figures}
    assert "The animal one, 90, is inferred" in " ".join(paper.summary().split())
    assert b"Within-study variances are inferred" in paper.render("svg", plot="figure-1b")


def plain_reml(y, v):
    """The restricted likelihood's maximum on a grid, row by row."""
    grid = np.concatenate([[0], np.geomspace(1e-3, 30, 400)])[:, None, None]
    w = 1 / (v + grid)
    mean = (w * y).sum(axis=2, keepdims=True) / w.sum(axis=2, keepdims=True)
    deviance = (w * (y - mean) ** 2 - np.log(w)).sum(axis=2) + np.log(w.sum(axis=2))
    return grid[deviance.argmin(axis=0), 0]


def animal_by_animal(rng, test, reps, k=3):
    """Lower is better. Every subject is drawn, and every rule is its p-value against its threshold."""
    from scipy.stats import norm, t, ttest_ind

    def trial(effect, tau2, sd, n, shape):
        treated = rng.normal(rng.normal(effect, tau2**0.5, (*shape, 1)), sd, (*shape, n))
        control = rng.normal(0, sd, (*shape, n))
        result = ttest_ind(treated, control, axis=-1, alternative="less")
        difference = treated.mean(axis=-1) - control.mean(axis=-1)
        return difference, difference / result.statistic, result.pvalue

    y, se, _ = trial(-1.5, 0.5, 1.5, 5, (reps, k))
    w = 1 / (se**2 + plain_reml(y, se**2))
    animal, se_a = (w * y).sum(axis=1) / w.sum(axis=1), w.sum(axis=1) ** -0.5
    if test == "wald":
        p_a = norm.cdf(animal / se_a)
    else:
        se_a *= np.maximum(1, (w * (y - animal[:, None]) ** 2).sum(axis=1) / (k - 1)) ** 0.5
        p_a = t.cdf(animal / se_a, k - 1)
    human, se_h, p_h = trial(-1.0, 0.3, 1.2, 12, (reps,))
    z = norm.isf(p_a), -human / se_h if test == "wald" else norm.isf(p_h), (se_a / se_h) ** 2
    golden = stats.sceptical_p(*z, direction=1)
    won = [
        np.maximum(p_a, p_h) <= 0.025,
        stats.meta_analysis_p(*z, direction=1) < 0.025**2,
        stats.replication_bf(*z) < 1 / 3,
        p_a + p_h <= 0.025 * 2**0.5,
        p_a + 2 * p_h <= 0.05,
        *(golden < level for level in (0.025, 0.0361379, 0.0596495)),
        stats.sceptical_p(*z, calibration="controlled", direction=1) < 0.025,
    ]
    return pd.DataFrame(dict(zip(NINE, won & (animal < 0) & (human < 0), strict=True))).assign(
        animal=animal, p_a=p_a, p_h=p_h
    )


@pytest.mark.parametrize("test", ["hartung-knapp", "wald"])
def test_it_agrees_with_a_plain_simulation_of_every_animal(test):
    rng = np.random.default_rng(6)
    plain = pd.concat(animal_by_animal(rng, test, 2000) for _ in range(20))
    animal = {"effect": -1.5, "tau2": 0.5, "variance": 1.5**2, "n": 5, "studies": 3, "test": test}
    human = {"effect": -1.0, "tau2": 0.3, "variance": 1.2**2, "n": 12}
    ours = simulate(benefit="lower", animal=animal, human=human, reps=400_000).to_frame().set_index("criterion")
    for criterion, kept in {
        "none": plain,
        "lenient": plain[plain.animal < 0],
        "strict": plain[plain.p_a < 0.025],
    }.items():
        row = ours.loc[criterion]
        assert np.abs(gap(row[NINE], row.pairs, kept[NINE].mean(), len(kept))).max() < 3.5
        assert abs(gap(row.pairs / row.reps, row.reps, len(kept) / len(plain), len(plain))) < 3.5
        assert row.mean_animal_estimate == pytest.approx(kept.animal.mean(), abs=3.5 * kept.animal.sem())
        assert row.mean_animal_estimate_mcse == pytest.approx(kept.animal.std() / row.pairs**0.5, rel=0.1)
        assert abs(gap(row.significant_human, row.reps, (plain.p_h < 0.025).mean(), len(plain))) < 3.5


def test_overall_type_1_error_is_alpha_squared_where_both_tests_are_exact():
    null = {"effect": 0, "tau2": 0, "n": 100_000}
    frame = run(null | {"studies": 1}, null | {"variance": [0.1, 10]}, reps=3_000_000).to_frame()
    exact = frame[frame.criterion == "none"][["two_trials", "edgington", "edgington_weighted", "controlled"]]
    assert np.abs(gap(exact, 3e6, 0.025**2, np.inf)).max() < 3.5
    published = run(null | {"studies": 1}, null, reps=3_000_000, require_same_sign=False).to_frame()
    assert abs(gap(published.meta_analysis[0], 3e6, 0.025**2, np.inf)) < 3.5


def test_hartung_knapp_holds_the_level_where_wald_does_not():
    animal = {"effect": 0, "tau2": 291.1, "variance": 90, "n": 10, "studies": 2, "test": ["hartung-knapp", "wald"]}
    passed = run(animal, reps=100_000).to_frame().groupby("test").significant_animal.max()
    assert passed["hartung-knapp"] < 0.025 and passed["wald"] == pytest.approx(0.13, abs=0.01)


def test_every_factor_lands_in_its_own_rows():
    animal = {"effect": [0.3, 1], "tau2": [0, 0.5], "variance": [0.5, 2], "n": [4, 9], "studies": [1, 4]}
    human = {"effect": [0.2, 0.5], "tau2": [0, 0.1], "variance": [1, 3], "n": [20, 90]}
    rules = {"level": [0.025, 0.1], "bf_threshold": [0.1, 0.5], "edgington_weight": [2, 9]}
    grid = run(animal | {"test": ["wald", "hartung-knapp"]}, human, rules=rules, reps=8000).to_frame()
    assert len(grid) == 3 * 2**13
    for row in grid[grid.criterion == "none"].sample(12, random_state=1).itertuples():
        alone = run(
            {"effect": row.mu_animal, "tau2": row.tau2_animal, "variance": row.variance_animal, "n": row.n_animal}
            | {"studies": row.k, "test": row.test},
            {"effect": row.mu_human, "tau2": row.tau2_human, "variance": row.variance_human, "n": row.n_human},
            rules={name: getattr(row, name) for name in rules},
            seed=1,
        ).to_frame()
        shares = [*NINE, "significant_animal", "significant_human"]
        assert np.abs(gap(grid.loc[row.Index, shares], 8000, alone.loc[0, shares], 20_000)).max() < 4


def test_the_reported_error_is_the_spread_between_seeds():
    frames = pd.concat(run({"effect": 0.8}, {"effect": 0.4}, reps=2000, seed=seed).to_frame() for seed in range(200))
    by = frames.groupby("criterion")
    np.testing.assert_allclose(by.controlled.std(), by.controlled_mcse.mean(), rtol=0.2)


def test_units_and_the_direction_of_benefit_do_not_matter():
    scaled = run(
        {"effect": [0, -0.8 * 2**20], "tau2": 0.2 * 2**40, "variance": 2**40},
        {"effect": [0, -0.4 * 2**20], "variance": 2**40},
        benefit="lower",
    ).to_frame()
    plain = run().to_frame()
    pd.testing.assert_frame_equal(scaled[["pairs", *NINE]], plain[["pairs", *NINE]])
    np.testing.assert_allclose(scaled.mean_animal_estimate / -(2**20), plain.mean_animal_estimate, rtol=1e-9)


def controlled_by_its_p_value(found):
    return stats.sceptical_p(*found[:3], calibration="controlled", direction=1) <= 0.025


def test_an_own_rule_sees_what_the_built_in_ones_see():
    own = {"mine": controlled_by_its_p_value, "positive": lambda found: found.estimate_animal / found.se_animal > 0}
    result = run(own_rules=own, require_same_sign=False)
    frame = result.to_frame()
    assert frame.mine.equals(frame.controlled) and frame.mine_mcse.equals(frame.controlled_mcse)
    assert frame.positive[frame.criterion == "lenient"].eq(1).all()
    assert "mine" in result.summary()
    with pytest.raises(InputError, match="must return True or False"):
        run(own_rules={"mine": lambda found: found.p_human})
    with pytest.raises(InputError, match="cannot be called 'pairs'"):
        run(own_rules={"pairs": controlled_by_its_p_value})


def test_a_checkpoint_is_refused_after_an_own_rule_changes(tmp_path):
    first = run(own_rules={"mine": lambda found: found.p_human < 0.05}, checkpoint=tmp_path)
    assert pickle.loads(pickle.dumps(first)).to_frame().equals(first.to_frame())
    with pytest.raises(InputError, match="own_rules"):
        run(own_rules={"mine": lambda found: found.p_human < 0.01}, checkpoint=tmp_path)


def test_mcse_chooses_the_repetitions():
    result = run({"test": "wald"}, mcse=0.005, reps=None)
    frame = result.to_frame()
    assert 10_000 <= frame.pairs.min() < 11_000
    assert frame[[f"{rule}_mcse" for rule in NINE]].max(axis=None) <= 0.005
    assert "Every Monte Carlo error" in " ".join(result.notes())


def test_mcse_stops_at_the_cap_and_says_so():
    result = run({"effect": [-3, 1]}, mcse=0.005, reps=200_000)
    assert result.reps == 200_000 and "The cap on repetitions leaves 4 of 12 rows" in " ".join(result.notes())
    assert result.to_frame().query("pairs == 0").controlled.isna().all()
    assert result.render("svg", plot="rules-strict")


def test_a_review_gives_back_the_field_that_made_it():
    rng, rows = np.random.default_rng(7), []
    for species, effect, tau, sd, n in (("rat", -8, 4, 9, 10), ("human", -3, 1, 12, 150)):
        for _ in range(400):
            arms = rng.normal(rng.normal(effect, tau), sd, n), rng.normal(0, sd, n)
            rows.append([species, *(value for arm in arms for value in (arm.mean(), arm.std(ddof=1), n))])
    table = pd.DataFrame(rows, columns=["species", "m_t", "sd_t", "n_t", "m_c", "sd_c", "n_c"])
    found = simulate(table, benefit="lower", measure="md", reps=100).scenario
    assert (found.animal.n, found.animal.studies, found.human.n) == ((10,), (400,), (150,))
    assert found.animal.effect + found.human.effect == pytest.approx((0, -8, 0, -3), rel=0.1)
    assert found.animal.variance + found.human.variance == pytest.approx((81, 144), rel=0.05)
    assert found.animal.tau2 + found.human.tau2 == pytest.approx((16, 1), rel=0.4)
    estimates = table[["species", "n_t", "n_c"]].assign(
        estimate=table.m_t - table.m_c, variance=(table.sd_t**2 + table.sd_c**2) / table.n_t
    )
    own = simulate(table, benefit="lower", measure="md", weights="own", reps=100).scenario
    assert simulate(review=estimates, benefit="lower", reps=100).scenario == own
    with pytest.raises(InputError, match="no group sizes"):
        simulate(review=estimates.drop(columns="n_t"), benefit="lower")


def test_the_scenario_written_from_a_review_gives_the_same_digits(tmp_path, capsys):
    path, options = tmp_path / "field.toml", ("--reps", 5000, "--format", "csv")
    status, first, _ = command(capsys, "simulate", REVIEW, "--benefit", "lower", "--save-scenario", path, *options)
    assert status == 0 and command(capsys, "simulate", path, *options)[1] == first
    assert tomllib.loads(path.read_text())["animal"]["studies"] == 10
    assert len(pd.read_csv(io.StringIO(first))) == 12
    path.write_text("my own edits")
    assert command(capsys, "simulate", REVIEW, "--benefit", "lower", "--save-scenario", path, *options)[0] == 2
    assert path.read_text() == "my own edits"


def test_the_advice_is_the_most_powerful_rule_with_low_false_success():
    result = run({"effect": [0, 2], "studies": 8}, reps=200_000)
    frame = result.to_frame().query("criterion == 'none'").set_index(["mu_animal", "mu_human"])[NINE]
    low = (frame.loc[0, 0] <= 2 * 0.025**2) & (frame.loc[2, 0] <= 0.05) & (frame.loc[0, 0.4] <= 0.05)
    assert 0 < low.sum() < 9 and not low[frame.loc[2, 0.4].idxmax()]
    assert result.ranking.best == frame.loc[2, 0.4][low].idxmax()
    assert run({"effect": [0, 2], "studies": 8}, {"tau2": 0.5}).summary().startswith("No rule keeps false success low")
    assert run(reps=100).ranking.best is None
    assert run(human={"effect": 0.4}).summary().startswith("No rule can be recommended")


def test_the_nested_loop_plot_shows_each_scenario_above_its_factors():
    from matplotlib.figure import Figure

    result, figure = run({"tau2": [0, 0.5], "studies": [2, 4, 6]}), Figure()
    result.plot(ax=figure.add_subplot())
    (panel,) = (ax for ax in figure.axes if ax.get_title() == "Animal effect 0.8, human effect 0.4")
    tau2, k = (steps.get_data().values for steps in figure.axes[-1].patches)
    order = np.lexsort((k, tau2))
    rows = result.to_frame().query("criterion == 'none' and mu_animal > 0 and mu_human > 0")
    assert panel.get_lines()[0].get_ydata()[::2][order] == pytest.approx(
        100 * rows.sort_values(["tau2_animal", "k"]).two_trials
    )


SCENARIO = holdsup.example("scenario").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("studies =", "studys =", "unknown key 'studys'. Did you mean 'studies'"),
        ('benefit = "higher"', "", "benefit is missing"),
        ("n = 10 ", "n = 1 ", "animal.n cannot be 1"),
        ("n = 10 ", "n = [] ", "a list needs from 1 to 200 values"),
        ("[0, 0.1, 0.4]", "[0, -1]", "animal.tau2 cannot be -1"),
        ("[0, 0.1, 0.4]", "[0, 0]", "listed twice"),
        ("[0, 0.1, 0.4]", "nan", "animal.tau2 cannot be nan"),
        ("n = 250", f"n = {list(range(2, 200))}", "past the limit of 20,000"),
        ("n = 250", "n = 250\n[rules]\nlevel = 5", "level must be"),
    ],
)
def test_a_bad_scenario_is_named(old, new, message):
    with pytest.raises(InputError, match=message):
        simulate(Upload("field.toml", SCENARIO.replace(old, new).encode()))


@pytest.mark.parametrize("reps", [0, 2.5, 10**14, float("nan")])
def test_impossible_repetitions_are_refused(reps):
    with pytest.raises(InputError, match="reps must be a whole number"):
        run(reps=reps)
