"""Tukey's and Dunnett's tests are exact for the means of equal cages, so they reject at just their level."""

import pytest

import holdsup

REPS = 100_000


@pytest.mark.parametrize(("adjust", "options"), [("tukey", {}), ("dunnett", {"control": "G1"})])
def test_few_large_cages_leave_few_degrees_of_freedom(adjust, options):
    caged = {"groups": 8, "n": 20, "clusters": {"size": 10, "icc": 0.3}, "test": "pooled"}
    planned = holdsup.plan(**caged, design="standard", adjust=adjust, reps=REPS, **options)
    rate = planned.columns()[f"rejection_rate_{adjust}"][0]
    assert rate == pytest.approx(0.05, abs=4 * (0.05 * 0.95 / REPS) ** 0.5)
