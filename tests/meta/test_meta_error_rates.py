"""A quick, seeded part of benchmarks/error_rates.py: the settings in which the usual defaults fail."""

import error_rates
import pandas as pd
import pytest
from error_rates_meta import rows

REPS = 400
# The aim is at most 6.3% and at least 92%. A seed's rate may stray by two Monte Carlo errors.
SLACK = 2 * (0.05 * 0.95 / REPS) ** 0.5


@pytest.mark.parametrize(
    "setting",
    [
        "smd, 200 studies of 8 a group, τ 0",
        "md, 200 studies of 8 a group, τ 0",
        "risk-ratio, 50 studies of 3 a group, τ 0",
        "nmd, 200 studies of 3 to 20 a group, τ 10",
        "3 studies, τ 1",
        "40 controls with 3 arms each, τ 0.4",
        "60 studies, τ 0.2 in two thirds and 0.8 in the rest",
        "10 studies, τ 0.4",
        "smd, 100 studies of 3 to 20 a group, τ 0.4, in two subgroups",
        "200 studies of 5 a group, τ 0",
        "multiplicative, 15 rows, φ 11, scale x0 + x1",
        "additive, 15 rows, τ 0.4, scale x1",
        "40 pairs, effects near 0.3, τ 0.4",
        "200 pairs, effects near 1.5, τ 0, as g",
        "15 rows, τ 0.4, 5 candidates",
    ],
)
def test_the_defaults_keep_their_word_where_the_usual_ones_do_not(setting):
    limits, excesses = {"rejects": (0.063, 1), "covers": (0.92, -1)}, []
    for _, what, _, kind, ours, _, usual in rows(REPS, 1, lambda _, name: name == setting):
        if kind in limits:
            limit, sign = limits[kind]
            assert sign * (ours - limit) <= SLACK, what
            excesses.append(sign * (usual - limit))
    assert max(excesses) > SLACK


@pytest.mark.parametrize(
    ("setting", "least"),
    [
        ("40 pairs, effects near 0.3, τ 0, significant originals", 0.98),
        ("40 rows, τ 0.4, 8 candidates, one slope of 0.3", 0.4),
    ],
)
def test_real_effects_are_still_found(setting, least):
    ((*_, kind, ours, _, _),) = rows(100, 1, lambda _, name: name == setting)
    assert (kind, ours >= least) == ("finds", True)


def test_the_manual_shows_the_measured_rates():
    page = error_rates.PAGE.read_text("utf-8")
    assert page.count("<!-- table of") == 4
    assert error_rates.filled(page, pd.read_csv(error_rates.RATES)) == page
