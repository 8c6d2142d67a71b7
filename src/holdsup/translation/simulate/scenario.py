"""The scenario of a translation study, as written in a file. Any list is a factor of the grid."""

import math
from collections.abc import Iterable
from itertools import product
from typing import Annotated, Any, TypeVar

import numpy as np
from pydantic import AfterValidator, BeforeValidator, Field, StrictBool

from holdsup.errors import InputError
from holdsup.options.checking import Settings, one_of
from holdsup.replication.rules.scoring import benefit_sign
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.translation import ScenarioGrid
from holdsup.tables.settings import to_toml

MOST_SCENARIOS = 20_000
MOST_STUDIES = 1000
MOST_LEVELS = 200
_LARGEST = 1e30

Level = TypeVar("Level")


def _as_levels(value: Any) -> Any:
    levels = value if isinstance(value, Iterable) and not isinstance(value, str | dict) else (value,)
    return tuple(level.item() if isinstance(level, np.generic) else level for level in levels)


def _distinct(levels: tuple[Any, ...]) -> tuple[Any, ...]:
    if not 1 <= len(levels) <= MOST_LEVELS:
        raise ValueError(f"a list needs from 1 to {MOST_LEVELS} values")
    if len(set(levels)) < len(levels):
        raise ValueError("a value is listed twice")
    return levels


Levels = Annotated[tuple[Level, ...], BeforeValidator(_as_levels), AfterValidator(_distinct)]
Number = Annotated[float, Field(strict=True, ge=-_LARGEST, le=_LARGEST)]


class Species(Settings):
    """`variance` is between subjects of one group, `tau2` between studies' true effects, and `n` is per group."""

    effect: Levels[Number]
    tau2: Levels[Annotated[float, Field(strict=True, ge=0, le=_LARGEST)]] = (0.0,)
    variance: Levels[Annotated[float, Field(strict=True, gt=0, ge=1 / _LARGEST, le=_LARGEST)]]
    n: Levels[Annotated[int, Field(ge=2, le=10_000_000)]]


class Animal(Species):
    studies: Levels[Annotated[int, Field(ge=1, le=MOST_STUDIES)]]
    test: Levels[Annotated[str, one_of(["hartung-knapp", "wald"])]] = ("hartung-knapp",)


class Human(Species):
    """The rules on z-values get the trial's `t` itself, as published, or the `z` with its p-value."""

    statistic: Annotated[str, one_of(["z", "t"])] | None = None


class RuleSettings(Settings):
    level: Levels[Number] = (Rules.level,)
    bf_threshold: Levels[Number] = (Rules.bf_threshold,)
    edgington_weight: Levels[Number] = (Rules.weight,)
    # These two name columns of the result, so they cannot vary.
    moderate_shrinkage: float = Rules.moderate_shrinkage
    high_shrinkage: float = Rules.high_shrinkage


class Scenario(Settings):
    benefit: Annotated[str, one_of(["lower", "higher"])]
    require_same_sign: Levels[StrictBool] = (True,)
    animal: Animal
    human: Human
    rules: RuleSettings = RuleSettings()

    @property
    def factors(self) -> dict[str, tuple[Any, ...]]:
        """The levels of each factor, by its column in the result, in the order of the tallies' axes."""
        animal, human, rules = self.animal, self.human, self.rules
        return {
            "level": rules.level,
            "bf_threshold": rules.bf_threshold,
            "edgington_weight": rules.edgington_weight,
            "require_same_sign": self.require_same_sign,
            "k": animal.studies,
            "n_animal": animal.n,
            "variance_animal": animal.variance,
            "tau2_animal": animal.tau2,
            "test": animal.test,
            "mu_animal": animal.effect,
            "n_human": human.n,
            "variance_human": human.variance,
            "tau2_human": human.tau2,
            "mu_human": human.effect,
        }

    @property
    def count(self) -> int:
        return math.prod(map(len, self.factors.values()))

    def grid(self) -> ScenarioGrid:
        if self.count > MOST_SCENARIOS:
            raise InputError(
                f"The grid has {self.count:,} scenarios, past the limit of {MOST_SCENARIOS:,}. Shorten a list, or "
                "split the study into several runs.",
                "scenario",
            )
        factors, sign = self.factors, benefit_sign(self.benefit)
        settings = [factors.pop(name) for name in ("level", "bf_threshold", "edgington_weight", "require_same_sign")]
        shrinkages = self.rules.moderate_shrinkage, self.rules.high_shrinkage
        variants = tuple(Rules(level, bf, w, *shrinkages, same) for level, bf, w, same in product(*settings))
        for name in ("mu_animal", "mu_human"):
            factors[name] = tuple(sign * effect for effect in factors[name])
        return ScenarioGrid(variants, **factors, human_statistic=self.human.statistic)

    def to_toml(self) -> str:
        """The text of a scenario file that gives this scenario."""

        def plain(value: Any) -> Any:
            if isinstance(value, dict):
                return {key: plain(inner) for key, inner in value.items() if inner is not None}
            return value[0] if isinstance(value, tuple) and len(value) == 1 else value

        return to_toml(plain(self.model_dump(exclude_unset=True)))
