"""A rule is written once, and every command takes it from there."""

import numpy as np
import pytest
from scipy.special import ndtr, ndtri

from holdsup import InputError, assess, size, stats
from holdsup.stats.replication import rules
from holdsup.stats.replication.catalogue import DESIGN_RULES, RULES
from holdsup.stats.replication.regions import ClosedFormRule, PairedZ
from holdsup.stats.replication.rules import Rules


class Halved(ClosedFormRule):
    """Made up: the replication alone, at half the level."""

    def value(self, pairs):
        return 2 * pairs.p_r

    def terms(self, z_o, c):
        return -ndtri(self.alpha / 2), 0.0


def test_a_new_rule_is_assessed_sized_and_drawn(monkeypatch):
    monkeypatch.setitem(RULES, "halved", Halved("halved", "At half the level", "p_halved"))
    monkeypatch.setattr(rules, "_each", rules._each.__wrapped__)  # past its cache
    assessed = assess(original=(0.6, 0.2), replication=(0.3, 0.1))
    assert assessed.columns()["p_halved"][0] == pytest.approx(2 * ndtr(-3))
    assert assessed.columns()["success_halved"][0]
    assert "At half the level" in assessed.summary()

    sized = size((0.6, 0.2))
    needed = sized.to_frame().set_index(["rule", "design_prior"]).relative_size["halved", "conditional"]
    assert needed == pytest.approx(((ndtri(0.8) - ndtri(0.0125)) / 3) ** 2)
    assert "At half the level" in sized.plot().get_legend_handles_labels()[1]


@pytest.mark.parametrize("name", [*DESIGN_RULES, "golden_25", "golden_50"])
def test_a_rules_value_meets_its_threshold_at_its_bound(name):
    rule = Rules(0.05, 0.2, 3.0).each[name]
    z_o, c = np.array([1.7, 2.0, 2.6]), np.array([3.0, 1.0, 0.4])
    _, bound = rule.published_bounds(z_o, c)
    np.testing.assert_allclose(rule.value(PairedZ.of(z_o, bound, c)), rule.threshold, rtol=1e-8)


@pytest.mark.parametrize("name", ["golden_30", "sceptical_bf", "unheard_of"])
def test_a_rule_that_cannot_be_planned_for_is_an_error(name):
    with pytest.raises(InputError, match="rule cannot be"):
        stats.replication_power(3, 1, rule=name)


def test_a_rule_without_project_power_says_so():
    with pytest.raises(InputError, match="no project power"):
        stats.project_power(0.8, 1, rule="replication_bf")
