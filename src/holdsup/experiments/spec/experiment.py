"""A design with every name resolved and every default filled in: what the simulation runs."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np

from holdsup.errors import InputError, listing
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.analysis.family import DIRECTIONS, FamilyAnalysis
from holdsup.experiments.outcomes import DISTRIBUTIONS, Population
from holdsup.experiments.spec.classical_sizes import ClassicalSizes
from holdsup.experiments.spec.keys import DEFAULT_POWER, MAX_GROUPS, MAX_N, DesignSpec, GroupSpec
from holdsup.experiments.spec.stages import Stages, split_budget, with_reserve
from holdsup.mentions import Option
from holdsup.model.contrasts import LEVEL_SEPARATOR, Contrast, GroupLayout
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.stats.experiments.contrasts import Family, Floats, Indices

MAX_CELLS = 400
MAX_DRAWN_ANIMALS = 200_000
# Where no contrast equals the stated effect, those within this share of the largest carry it.
_NEARLY = 0.9


@dataclass(frozen=True, eq=False)
class TrueState:
    """A state of the world. `effect` is the shift that was asked for or, for given locations, the largest contrast."""

    name: str
    effect: float
    population: Population
    shifted: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Experiment:
    design: DesignSpec
    names: list[str]
    n: Indices
    family: Family
    comparisons: list[str]
    stages: Stages
    null: TrueState
    effects: list[TrueState]

    @cached_property
    def analysis(self) -> FamilyAnalysis:
        design = self.design
        first = next((name for name in design.adjust if name not in ("none", "all")), "holm")
        adjustments = tuple(dict.fromkeys([first, *(NAMES if "all" in design.adjust else design.adjust)]))
        test = "pooled" if self.null.population.is_blocked else design.test
        settings = design.alpha, design.weight, DIRECTIONS[design.benefit], design.pooling == "blocked"
        return FamilyAnalysis(self.family, test, adjustments, *settings, is_simulated=True)

    @property
    def wanted_power(self) -> float:
        return self.design.power or DEFAULT_POWER

    def classical(self, state: TrueState, *, welch: bool) -> ClassicalSizes:
        """For one of the comparisons that carry the effect."""
        truths, alpha = self.truths(state) * self.sought(state), self.design.alpha
        return ClassicalSizes.of(state.population, self.family, self.comparisons, truths, self.n, alpha, welch=welch)

    @cached_property
    def classical_n(self) -> float:
        """What one planned comparison needs for the first effect and the wanted length: 0 if neither is given."""
        population, scenario = self.null.population, self.effects[0] if self.effects else self.null
        if not population.has_mean or not (self.effects or self.design.width):
            return 0
        sizes = self.classical(scenario, welch=not population.is_blocked)
        return sizes.enough(self.wanted_power, self.design.width)

    @property
    def usual_reference_n(self) -> Floats:
        """The classical size where there is one, so that adding animals cannot move the light's yardstick."""
        return np.full(len(self.n), min(self.classical_n, MAX_N) or self.n, dtype=np.float64)

    @property
    def reference_n(self) -> Floats:
        rule = self.design.light
        if rule.reference_n is None and rule.yardstick == "classical":
            return self.usual_reference_n
        return np.full(len(self.n), rule.reference_n or self.n, dtype=np.float64)

    def truths(self, state: TrueState) -> Floats:
        return _true_effects(self.family, state.population)

    def sought(self, state: TrueState) -> Floats:
        """The true sign of each contrast that carries the stated effect, and 0 for the others."""
        truths, direction = self.truths(state), self.analysis.direction
        sizes = direction * truths if direction and not self.is_harm(state) else np.abs(truths)
        carries = np.isclose(sizes, abs(state.effect), rtol=1e-4, atol=0)
        if state.name == "locations" or not carries.any():
            carries = sizes >= _NEARLY * sizes.max()
        return np.sign(truths) * carries

    def is_harm(self, state: TrueState) -> bool:
        """Whether no contrast shows a benefit, so that nothing real can be found."""
        return bool(self.analysis.direction and (self.analysis.direction * self.truths(state)).max() <= 0)

    def animals(self, design: str, dropout: float = 0.0) -> int:
        """All that a design needs, at most, with reserves for this dropout."""
        if not DESIGNS[design].is_staged:
            return sum(with_reserve(n, dropout) for n in self.n.tolist())
        return self.stages.animals(dropout)

    def resized(self, design: str, n1: int, n2: int, weight: float) -> "Experiment":
        """Under this design with equal groups; n1 is n for a design of one stage."""
        is_staged, population = DESIGNS[design].is_staged, self.null.population
        sizes = {"n": [], "n1": n1, "n2": n2} if is_staged else {"n": [n1], "n1": None, "n2": None}
        settings = self.design.replaced(design=design, weight=weight, **sizes)
        n = _sizes(settings, [None if is_staged else n1] * len(self.n), self.family, population)
        stages = split_budget(n, self.family, population, settings.n1, settings.n2)
        return replace(self, design=settings, n=n, stages=stages)


def grid_of(design: DesignSpec) -> list[DesignSpec]:
    """One design for each number of groups and each n."""
    counts: list[Any] = [[count] for count in design.groups if isinstance(count, int)] or [design.groups]
    sizes = [[n] for n in design.n] or [[]]
    if len(counts) * len(sizes) > MAX_CELLS:
        raise InputError(f"The grid has {len(counts) * len(sizes):,} cells, past the limit of {MAX_CELLS}.", "groups")
    return [design.replaced(groups=groups, n=n) for n, groups in product(sizes, counts)]


def resolve(design: DesignSpec) -> Experiment:
    layout = _layout(design)
    own = {layout.index(group.name, "groups"): group for group in design.groups if isinstance(group, GroupSpec)}

    def each(key: str, default: float | None) -> list[float | None]:
        values = (getattr(own.get(index), key, None) for index in range(len(layout.names)))
        return [default if value is None else value for value in values]

    control = None if design.control is None else layout.index(design.control, "control")
    # Groups that are only counted are all alike, so it does not matter which of them is the control.
    if control is None and not design.factors and isinstance(design.groups[0], int):
        control = 0 if "control" in design.comparisons or len(layout.names) == 2 else None
    family, contrasts = layout.family(design.comparisons, control, is_directed=bool(design.benefit))
    given = _population(design, np.array(each("location", design.location)), np.array(each("sd", design.sd)))
    given.check(max(map(abs, design.effect), default=0))
    n = _sizes(design, each("n", design.n[0] if design.n else None), family, given)
    direction = DIRECTIONS[design.benefit]
    level = given.centred_on(np.full(len(n), given.centres[control or 0]))
    null = TrueState("no effect", 0.0, replace(level, facing=direction or 1))
    effects = [
        _shifted(null, effect, layout, _shares(design, layout, family, contrasts[-1], control), direction)
        for effect in dict.fromkeys(design.effect)
        if effect
    ]
    if np.ptp(given.location) and (largest := max(_true_effects(family, given).tolist(), key=abs)):
        facing = direction or int(np.sign(largest))
        effects.append(TrueState("locations", abs(largest), replace(given, facing=facing)))
    stages = split_budget(n, family, given, design.n1, design.n2)
    if given.needs_animals and (animals := max(n.sum(), stages.animals())) > MAX_DRAWN_ANIMALS:
        raise InputError(
            f"{animals:,} animals are past the limit of {MAX_DRAWN_ANIMALS:,} that can be simulated one by one.", "n"
        )
    return Experiment(design, list(layout.names), n, family, [each.name for each in contrasts], stages, null, effects)


def _true_effects(family: Family, population: Population) -> Floats:
    """Each contrast's true value, exactly 0 where only rounding says otherwise."""
    values = family.values(population.centres)
    rounding = 1e-13 * np.abs(population.centres).max() * np.abs(family.weights).sum(axis=0)
    return np.where(np.abs(values) > rounding, values, 0)


def _layout(design: DesignSpec) -> GroupLayout:
    first = design.groups[0] if design.groups else None
    count = math.prod(map(len, design.factors.values())) if design.factors else first
    count = count if isinstance(count, int) else len(design.groups)
    if not 2 <= count <= MAX_GROUPS:
        advice = f"Give their number or names, as in {Option('groups', 10)}." if count < 2 else "Split the experiment."
        raise InputError(f"An experiment needs 2 to {MAX_GROUPS} groups, but this has {count:,}. {advice}", "groups")
    listed = [each if isinstance(each, str) else each.name for each in design.groups if not isinstance(each, int)]
    names = listed or [f"G{number}" for number in range(1, count + 1)]
    if design.factors:
        if first is not None and not isinstance(first, GroupSpec):
            raise InputError("Give either groups or factors, since the factors' levels make the groups.", "groups")
        names = [LEVEL_SEPARATOR.join(levels) for levels in product(*design.factors.values())]
    if twice := [name for each in (names, listed) for name, times in Counter(each).items() if times > 1]:
        raise InputError(f"The group {twice[0]!r} is named twice. Give each its own name.", "groups")
    return GroupLayout(names if design.factors or not listed else _in_order(design, names), design.factors)


def _in_order(design: DesignSpec, names: list[str]) -> list[str]:
    """An order that does not depend on the user's, so that no digit does. The effect's default place comes last.

    That place is the group whose mean is the least precise, so that the plan holds wherever the effect lies.
    """
    own = {each.name: each for each in design.groups if isinstance(each, GroupSpec)}

    def setting(name: str | None, key: str, default: float) -> float:
        value = getattr(own.get(name or ""), key, None)
        return default if value is None else float(value)

    base = setting(
        design.control, "location", float(np.median([setting(n, "location", design.location) for n in names]))
    )

    def place(name: str) -> tuple[bool, bool, float, float, float]:
        n, sd = setting(name, "n", design.n[0] if design.n else 1), setting(name, "sd", design.sd)
        shift = abs(setting(name, "location", design.location) - base)
        return name != design.control, name in design.effect_in, sd**2 / n, n, shift

    return sorted(names, key=place)


def _population(design: DesignSpec, location: Floats, scale: Floats) -> Population:
    plain, clusters = DISTRIBUTIONS[design.distribution](location, scale), design.clusters
    if clusters is None or clusters.size == 1:
        return plain
    if clusters.treatment == "whole":
        return replace(plain, per_cluster=clusters.size, icc=clusters.icc)
    if clusters.size % len(location):
        raise InputError(
            f"With treatment within clusters, each cluster holds all {len(location)} groups equally, so its size must "
            f"be a multiple of {len(location)}, not {clusters.size}. Give the number of animals used from each.",
            "clusters",
        )
    if design.test not in (None, "pooled"):
        raise InputError(f"Blocking on clusters pools the variance. Leave out {Option('test', design.test)}.", "test")
    return replace(plain, per_cluster=clusters.size // len(location), icc=clusters.icc, is_blocked=True)


def _sizes(design: DesignSpec, sizes: list[float | None], family: Family, population: Population) -> Indices:
    step = population.per_cluster
    if None in sizes:
        if design.n1 is None or design.n2 is None:
            raise InputError(f"Give the number of animals in each group, as in {Option('n', 9)}.", "n")
        # The standard design gets the budget of the two stages.
        equal = max((design.n1 + design.n2 * family.widths.max() // len(sizes)) // step, 2) * step
        sizes = [size or equal for size in sizes]
    n = np.array(sizes, dtype=np.intp)
    for option, size in [*(("n", size) for size in n.tolist()), ("n1", design.n1), ("n2", design.n2)]:
        if size is not None and (size % step or (option == "n" and size < 2 * step)):
            raise InputError(
                f"{option} is {size}, but a group needs two or more whole clusters, each with {step} of its animals. "
                f"Use a multiple of {step}, such as {max(-(-size // step), 2) * step}.",
                option,
            )
    if population.is_blocked and np.ptp(n):
        raise InputError("With treatment within clusters, all groups must have the same n.", "n")
    return n


def _shares(design: DesignSpec, layout: GroupLayout, family: Family, last: Contrast, control: int | None) -> Floats:
    """The part of an effect that each group receives. By default the last comparison then equals the effect."""
    shares = np.zeros(len(layout.names))
    for name in design.effect_in:
        factor, _, level = name.partition("=")
        is_level = name not in layout.names and factor in layout.factors
        shares[layout.groups_at({factor: level}) if is_level else layout.index(name, "effect_in")] = 1
    if not design.effect_in:
        others = [group for group in last.weights if group != control]
        carriers = [group for group in last.carriers if group != control] or others
        shares[carriers] = 1 / abs(sum(last.weights[group] for group in carriers))
    if control is not None and shares[control] and (design.control or design.comparisons or design.benefit):
        raise InputError(f"The effect cannot be in the control, {layout.names[control]!r}.", "effect_in")
    if np.abs(family.values(shares)).max() < 1e-12:
        raise InputError(f"No comparison would show an effect in {listing(design.effect_in)}.", "effect_in")
    return shares


def _shifted(null: TrueState, effect: float, layout: GroupLayout, shares: Floats, direction: int) -> TrueState:
    centres = null.population.centres + effect * shares
    shifted = tuple(layout.names[index] for index in np.flatnonzero(shares).tolist())
    population = replace(null.population.centred_on(centres), facing=direction or int(np.sign(effect)))
    return TrueState("effect", effect, population, shifted)
