"""From the comparisons that a user names to contrasts of the groups."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np

from holdsup.errors import InputError, choice, listing, suggestion
from holdsup.mentions import Option
from holdsup.model.comparison_keys import Comparison
from holdsup.stats.experiments.contrasts import Family

FAMILIES = ("all", "control", "main-effects", "interactions", "simple-effects")
MAX_COMPARISONS = 50_000
MAX_TERMS = 1_000_000
LEVEL_SEPARATOR = " / "
_NO_FACTORS = "A plan takes factors with their levels. Otherwise, give the contrast as weights of the groups."


class Contrast(NamedTuple):
    """`carriers` are the groups in which an effect on this contrast would most naturally lie."""

    name: str
    weights: dict[int, float]
    carriers: Sequence[int]


@dataclass(frozen=True)
class GroupLayout:
    """The groups in the user's order. With factors they are the combinations of levels."""

    names: Sequence[str]
    factors: Mapping[str, Sequence[str]] = field(default_factory=dict)

    @cached_property
    def _positions(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.names)}

    @cached_property
    def _cells(self) -> Any:
        positions = [self._positions[LEVEL_SEPARATOR.join(cell)] for cell in product(*self.factors.values())]
        return np.reshape(positions, [len(levels) for levels in self.factors.values()])

    def index(self, name: str, option: str) -> int:
        if name not in self._positions:
            raise InputError(f"{option}: there is no group {name!r}. {suggestion(name, self.names)}", option)
        return self._positions[name]

    def levels(self, factor: str) -> Sequence[str]:
        if factor not in self.factors:
            advice = suggestion(factor, self.factors) if self.factors else _NO_FACTORS
            raise InputError(f"comparisons: there is no factor {factor!r}. {advice}", "comparisons")
        return self.factors[factor]

    def level(self, factor: str, level: str) -> int:
        levels = self.levels(factor)
        if level not in levels:
            raise InputError(
                f"comparisons: {factor} has no level {level!r}. {suggestion(level, levels)}", "comparisons"
            )
        return levels.index(level)

    def groups_at(self, levels: Mapping[str, str]) -> list[int]:
        chosen = {factor: self.level(factor, level) for factor, level in levels.items()}
        return list(np.ravel(self._cells[tuple(chosen.get(factor, slice(None)) for factor in self.factors)]).tolist())

    @classmethod
    def crossed(cls, names: Sequence[str], first: int) -> "GroupLayout":
        """Measured groups. If they are named as a factorial plan names them, they get its factors, by number.

        The levels of the group at `first` come first.
        """
        cells = [name.split(LEVEL_SEPARATOR) for name in (names[first], *names)]
        factors = {f"factor {at}": list(dict.fromkeys(each)) for at, each in enumerate(zip(*cells, strict=False), 1)}
        is_crossed = len({len(cell) for cell in cells}) == 1 and math.prod(map(len, factors.values())) == len(names)
        return cls(names, factors if is_crossed and len(factors) > 1 else {})

    def family(self, wanted: Any, control: int | None, *, is_directed: bool = False) -> tuple[Family, list[Contrast]]:
        """The contrasts, as arrays and as named. One that is asked for twice counts once.

        By default they are all pairs, or each group with the control. If `is_directed`, their signs must mean benefit.
        """
        wanted = wanted or ("all" if control is None else "control")
        found: dict[frozenset[tuple[int, float]], Contrast] = {}
        terms = asked = 0
        for item in [wanted] if isinstance(wanted, str | Mapping) else wanted:
            if is_directed and item == "all" and (control is None or len(self.names) > 2):
                raise InputError(
                    f"{Option('benefit')} needs to know which group each is compared with, and all pairs do not say. "
                    f"Compare each group with a {Option('control')}, or list the pairs.",
                    "benefit",
                )
            for contrast in self._expand(item, control):
                weights = contrast.weights
                if is_directed and len(weights) == 2 and control is not None and weights.get(control, 0) > 0:
                    raise InputError(f"With {Option('benefit')}, put the control first in {contrast.name}.", "benefit")
                leading = weights[min(weights)]
                found.setdefault(frozenset((group, w / leading) for group, w in weights.items()), contrast)
                terms, asked = max(terms, len(weights)), asked + 1
                if asked > MAX_COMPARISONS or len(found) * terms > MAX_TERMS:
                    raise InputError(
                        f"comparisons: these are past the limit of {MAX_COMPARISONS:,} comparisons or {MAX_TERMS:,} "
                        "terms in all. Choose fewer.",
                        "comparisons",
                    )
        return Family.of([contrast.weights for contrast in found.values()]), list(found.values())

    def _pair(self, a: int, b: int) -> Contrast:
        if a == b:
            raise InputError(f"comparisons: {self.names[a]!r} is paired with itself. Name two groups.", "comparisons")
        return Contrast(f"{self.names[b]} − {self.names[a]}", {a: -1.0, b: 1.0}, (b,))

    def _expand(self, item: Any, control: int | None) -> Iterator[Contrast]:
        if isinstance(item, str):
            return self._named_family(choice("comparisons", item, FAMILIES), control)
        if isinstance(item, Sequence):
            if len(item) != 2:
                raise InputError(f"comparisons: a pair names two groups, not {listing(item)}.", "comparisons")
            return iter([self._pair(*(self.index(str(name), "comparisons") for name in item))])
        return self._described(item)

    def _named_family(self, word: str, control: int | None) -> Iterator[Contrast]:
        groups = range(len(self.names))
        if word == "all":
            # Wherever the control takes part, the effect is the other group minus the control.
            return (self._pair(b, a) if b == control else self._pair(a, b) for a, b in combinations(groups, 2))
        if word == "control":
            if control is None:
                known = f"The groups are {listing(self.names)}."
                raise InputError(f"Name the control with {Option('control')}. {known}", "control")
            return (self._pair(control, other) for other in groups if other != control)
        if len(self.factors) < (2 if word == "interactions" else 1):
            raise InputError(f"comparisons: {word} need factors. {_NO_FACTORS}", "comparisons")
        each: dict[str, Callable[[], Iterator[Iterator[Contrast]]]] = {
            "main-effects": lambda: (self._effects([factor], {}) for factor in self.factors),
            "interactions": lambda: (self._effects(two, {}) for two in combinations(self.factors, 2)),
            "simple-effects": lambda: (self._simple_effects(factor, {}, None) for factor in self.factors),
        }
        return (contrast for contrasts in each[word]() for contrast in contrasts)

    def _described(self, keys: Any) -> Iterator[Contrast]:
        from holdsup.tables.settings import validated  # pydantic loads only for comparisons that need it

        item = keys if isinstance(keys, Comparison) else validated(Comparison, keys, "comparisons")
        if sum(kind is not None for kind in (item.main, item.interaction, item.simple, item.weights)) != 1:
            raise InputError("comparisons: give each one of main, interaction, simple and weights.", "comparisons")
        if item.weights is not None:
            return iter([self._custom(item.weights, item.name)])
        if item.simple is not None:
            return self._simple_effects(item.simple, item.within or {}, item.against)
        return self._effects(item.interaction or [item.main or ""], item.within or {}, item.against)

    def _custom(self, by_name: Mapping[str, float], name: str | None) -> Contrast:
        weights = {self.index(group, "comparisons"): weight for group, weight in by_name.items() if weight}
        total, size = sum(weights.values()), sum(map(abs, weights.values()))
        if len(weights) < 2 or abs(total) > 0.011 * size:
            raise InputError(
                f"comparisons: a contrast's weights must add up to 0 over two or more groups, but those of "
                f"{listing(by_name)} add up to {total:g}.",
                "comparisons",
            )
        # Thirds are typed as 0.33, and what that leaves over would count as an effect.
        balance = sum(w for w in weights.values() if w > 0) / -sum(w for w in weights.values() if w < 0)
        if -min(weights.values()) > max(weights.values()):
            weights = {group: w / balance if w > 0 else w for group, w in weights.items()}
        else:
            weights = {group: w * balance if w < 0 else w for group, w in weights.items()}
        name = name or " ".join(f"{weight:+g}·{group}" for group, weight in by_name.items())
        return Contrast(name, weights, [group for group, weight in weights.items() if weight > 0])

    def _simple_effects(self, factor: str, within: Mapping[str, str], against: str | None) -> Iterator[Contrast]:
        others = [other for other in self.factors if other != factor and other not in within]
        for levels in product(*map(self.levels, others)):
            yield from self._effects([factor], {**dict(zip(others, levels, strict=True)), **within}, against)

    def _effects(
        self, factors: Sequence[str], within: Mapping[str, str], against: str | None = None
    ) -> Iterator[Contrast]:
        """Differences between two levels of a factor, or differences of those, averaged over the free factors."""
        if len({*factors, *within}) < len(factors) + len(within):
            raise InputError(f"comparisons: {listing([*factors, *within])} names a factor twice.", "comparisons")
        pairs = [list(combinations(self.levels(factor), 2)) for factor in factors]
        if against is not None:
            self.level(factors[0], against)
            pairs[0] = [(against, level) for level in self.levels(factors[0]) if level != against]
        for chosen in product(*pairs):
            weights: dict[int, float] = {}
            for sides in product((0, 1), repeat=len(factors)):
                levels = {factor: pair[side] for factor, pair, side in zip(factors, chosen, sides, strict=True)}
                groups = self.groups_at({**within, **levels})
                weights |= dict.fromkeys(groups, math.prod(2 * side - 1 for side in sides) / len(groups))
            name = " × ".join(f"{factor} ({b} − {a})" for factor, (a, b) in zip(factors, chosen, strict=True))
            # The loop ends on the groups at every factor's second level.
            yield Contrast(
                name + (f" within {LEVEL_SEPARATOR.join(within.values())}" if within else ""), weights, groups
            )
