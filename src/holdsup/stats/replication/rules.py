"""The rules' settings, and `verdicts`, by which assessments and simulations decide the nine of Huang et al. (2025)."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from holdsup.compiled import inlined
from holdsup.errors import InputError, between
from holdsup.stats.replication.bayes import advocate_misfit
from holdsup.stats.replication.catalogue import RULES
from holdsup.stats.replication.combination import edgington_budget, meta_analysis_z
from holdsup.stats.replication.conventions import Values, upper_quantile
from holdsup.stats.replication.numerics import Curve
from holdsup.stats.replication.regions import Rule
from holdsup.stats.replication.sceptical import (
    controlled_critical_squared,
    controlled_curve,
    convinces_sceptic,
    critical_z,
    golden_level,
)


@dataclass(frozen=True)
class Rules:
    """The settings of the rules.

    `level` is one-sided, `weight` is the replication's in weighted Edgington, and the two shrinkages are those that
    the relaxed golden rules tolerate.
    """

    level: float = 0.025
    bf_threshold: float = 1 / 3
    weight: float = 2.0
    moderate_shrinkage: float = 0.25
    high_shrinkage: float = 0.5
    require_same_sign: bool = True

    def __post_init__(self) -> None:
        between("level", self.level, 1e-12, 0.25, ends=True)
        between("bf_threshold", self.bf_threshold, 0, 1)
        between("edgington_weight", self.weight, 0.01, 100, ends=True)
        between("moderate_shrinkage", self.moderate_shrinkage, 0.01, 0.99, ends=True)
        between("high_shrinkage", self.high_shrinkage, 0.01, 0.99, ends=True)
        if not round(100 * self.moderate_shrinkage) < round(100 * self.high_shrinkage):
            raise InputError(
                f"high_shrinkage ({self.high_shrinkage}) must be at least 0.01 above moderate_shrinkage "
                f"({self.moderate_shrinkage}).",
                "high_shrinkage",
            )

    @property
    def each(self) -> Mapping[str, Rule]:
        """Every rule at these settings, by name. The last two are the relaxed golden rules."""
        return _each(self)

    @property
    def golden_levels(self) -> dict[str, float]:
        """The threshold of each golden rule, by its name."""
        return {name: rule.alpha for name, rule in self.each.items() if rule.column == RULES["golden"].column}

    @property
    def names(self) -> tuple[str, ...]:
        """The rules that `verdicts` decides, in its order."""
        combining = "two_trials", "meta_analysis", "replication_bf", "edgington", "edgington_weighted"
        return *combining, *self.golden_levels, "controlled"

    def decide(self, z_o: Values, z_r: Values, p_o: Values, p_r: Values, c: Values) -> dict[str, Values]:
        """Success under each rule, from z-values and one-sided p-values in the direction tested."""
        with np.errstate(all="ignore"):
            limits = limits_of(self)
            moving = moving_limits(limits, controlled_curve(self.level), c)
            return dict(zip(self.names, verdicts(limits, z_o, z_r, p_o, p_r, c, *moving), strict=True))


@lru_cache(maxsize=32)
def _each(rules: Rules) -> dict[str, Rule]:
    settings = {name: getattr(rules, name) for name in ("weight", "bf_threshold", "require_same_sign")}
    each = {name: replace(rule, alpha=rules.level, **settings) for name, rule in RULES.items()}
    for share, dash in ((rules.moderate_shrinkage, (4, 1.5)), (rules.high_shrinkage, (1, 1))):
        percent, alpha = round(100 * share), float(golden_level(share, rules.level))
        name, label = f"golden_{percent}", f"Golden, {percent}% shrinkage"
        each[name] = replace(each["golden"], name=name, label=label, dash=dash, alpha=alpha)
    return each


class Cutoffs(NamedTuple):
    """What the settings imply, in the form that `verdicts` compares against."""

    level: float
    meta_z: float
    log_bf: float
    budget: float
    weight: float
    weighted_budget: float
    golden_squared: float
    moderate_squared: float
    high_squared: float
    any_sign: bool


@lru_cache(maxsize=32)
def limits_of(rules: Rules) -> Cutoffs:
    golden, moderate, high = (float(critical_z(level, 1.0, "golden")) ** 2 for level in rules.golden_levels.values())
    return Cutoffs(
        level=float(rules.level),
        meta_z=float(upper_quantile(rules.level**2)),
        log_bf=math.log(rules.bf_threshold),
        budget=float(edgington_budget(rules.level, 1.0)),
        weight=float(rules.weight),
        weighted_budget=float(edgington_budget(rules.level, rules.weight)),
        golden_squared=golden,
        moderate_squared=moderate,
        high_squared=high,
        any_sign=not rules.require_same_sign,
    )


@inlined
def moving_limits(limits: Cutoffs, controlled: Curve, c: Values) -> tuple[Values, Values]:
    """The two limits that depend on the variance ratio. They hold all the logarithms, so `verdicts` has none."""
    return limits.log_bf - 0.5 * np.log1p(c), controlled_critical_squared(controlled, c)


@inlined
def verdicts(
    limits: Cutoffs,
    z_o: Values,
    z_r: Values,
    p_o: Values,
    p_r: Values,
    c: Values,
    bf_limit: Values,
    controlled_squared: Values,
) -> tuple[Values, ...]:
    signs = ((z_o > 0) & (z_r > 0)) | limits.any_sign
    return (
        (p_o <= limits.level) & (p_r <= limits.level),
        signs & (meta_analysis_z(z_o, z_r, c) > limits.meta_z),
        signs & (advocate_misfit(z_o, z_r, c) - 0.5 * z_r * z_r < bf_limit),
        signs & (p_o + p_r <= limits.budget),
        signs & (p_o + limits.weight * p_r <= limits.weighted_budget),
        convinces_sceptic(z_o, z_r, c, limits.golden_squared),
        convinces_sceptic(z_o, z_r, c, limits.moderate_squared),
        convinces_sceptic(z_o, z_r, c, limits.high_squared),
        convinces_sceptic(z_o, z_r, c, controlled_squared),
    )
