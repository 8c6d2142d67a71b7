"""Which column plays which role: by the user's word, or by its header."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import combinations, product
from typing import Any, TypeAlias

from holdsup.errors import InputError, choice, listing
from holdsup.mentions import Option
from holdsup.tables.cells import bare, fold, label
from holdsup.tables.choices import Column, columns_at, no_column
from holdsup.tables.table import twice

# A set of roles that is enough for an analysis.
Roles: TypeAlias = tuple[str, ...]

# A header such as "Mean (treated)" or "control.sd" is a quantity and a side, in either order.
_QUANTITIES = {
    "m": "m mean average",
    "sd": "sd stdev stddev standarddeviation",
    "sem": "sem se standarderror",
    "spread": "spread error sdsem sdse sdorsem",
    "spread_type": "spreadtype errortype",
    "n": "n size total number samplesize",
    "events": "event events cases",
    "estimate": "estimate effect effectsize",
    "se": "se standarderror",
    "lower": "lower cilower lowerci",
    "upper": "upper ciupper upperci",
}
_SIDES = {
    "t": "t 1 e treated treatment treat experimental intervention treatedgroup treatmentgroup",
    "c": "c 2 control ctrl placebo vehicle controlgroup",
    "sham": "sham",
    "o": "original",
    "r": "replication",
}
# Sizes describe a study whichever columns give its effect.
_SIZES = re.compile(r"n(_[tcor])?")
# A column that groups the rows can keep another role, as when each study is a cluster.
_GROUPING = ("cluster", "subgroup", "control_id", "experiment")


@lru_cache(maxsize=1)
def _sided_roles() -> dict[str, list[str]]:
    roles: dict[str, list[str]] = {}
    for (quantity, words), (side, arms) in product(_QUANTITIES.items(), _SIDES.items()):
        for word, arm in product(words.split(), arms.split()):
            for name in (
                f"{word}_{arm}",
                f"{arm}_{word}",
                *[word + arm, arm + word] * (len(word + arm) > 3 or arm.isdigit()),
            ):
                roles.setdefault(name, []).append(f"{quantity}_{side}")
    return roles


@lru_cache(maxsize=1024)
def _spellings(header: str) -> tuple[str, ...]:
    """The names that a header may stand for, the most literal first."""
    sided = _sided_roles()
    # One letter in other clothes is more often an initial in a row of data.
    plain = bare(header) if len(bare(header)) > 1 else fold(header)
    return fold(header), plain, *sided.get(re.sub(r"\W+", "_", fold(header)), sided.get(bare(header), ()))


@dataclass(frozen=True, eq=False)
class Wanted:
    """`layouts` are in order of preference, and `aliases` lists every role. An assigned None takes a role away."""

    layouts: Sequence[Roles]
    aliases: Mapping[str, Sequence[str]]
    assigned: Mapping[str, Column | None] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        layouts: Sequence[Sequence[str]],
        optional: Sequence[str],
        aliases: Mapping[str, Sequence[str]],
        columns: Mapping[str, Column | None],
    ) -> "Wanted":
        wanted = _unassigned(tuple(map(tuple, layouts)), tuple(optional), tuple(aliases.items()))
        if not columns:
            return wanted
        assigned = {
            choice("column", role, wanted.aliases): name if label(name) else None for role, name in columns.items()
        }
        return replace(wanted, assigned=assigned)

    def found_in(self, header: Sequence[Any]) -> dict[str, list[int]]:
        """The columns that could play each role."""
        names = list(map(label, header))
        found = {role: at for role, name in self.assigned.items() if name and (at := columns_at(name, names))}
        taken = {index for role, indices in found.items() if role not in _GROUPING for index in indices}
        literal: dict[str, list[int]] = {}
        loose: dict[str, list[int]] = {}
        for index, name in enumerate(names):
            if name and index not in taken:
                first, *others = _spellings(name)
                literal.setdefault(first, []).append(index)
                for spelling in dict.fromkeys(others):
                    loose.setdefault(spelling, []).append(index)
        for places in (literal, loose):
            for role, aliases in self.aliases.items():
                # A role's own name goes before its aliases.
                for name in () if role in found or role in self.assigned else (role, *aliases):
                    if name in places and taken.isdisjoint(places[name]):
                        found[role] = places[name]
                        taken.update(places[name])
                        break
        return found

    def is_named_by(self, header: Sequence[Any]) -> bool:
        """Whether these cells name a layout. Every row has positions, so those show nothing."""
        found = self.found_in(header)
        by_name = [role for role, at in found.items() if fold(header[at[0]]) == fold(self.assigned.get(role))]
        by_name += [role for role in found if role not in self.assigned]
        return any(set(layout) <= set(found) and not set(layout).isdisjoint(by_name) for layout in self.layouts)

    def settle(self, source: str, names: Sequence[str], required: bool) -> tuple[dict[str, int], list[Roles]]:
        """Each role's column, and the layouts that they meet and that use every role the user assigned."""
        if not self.assigned and (usual := _by_headers(self, tuple(names))):
            return usual
        found = self.found_in(names)
        for role, name in self.assigned.items():
            if name is not None and role not in found:
                raise no_column(source, name, names, "columns")
        roles = {role: indices[0] for role, indices in found.items()}
        said = [role for role, name in self.assigned.items() if name is not None]
        layouts = self._using(said) if said else self.layouts
        met = [layout for layout in layouts if all(role in roles for role in layout)]
        if layouts and not met and (required or layouts != self.layouts):
            raise lacking(source, names, found, layouts)
        for role, indices in found.items():
            if len(indices) > 1 and (role in said or any(role in layout for layout in met)):
                raise twice(source, names, indices, role)
        for layout in met:
            own = [role for role in said if role in layout and role not in _GROUPING and not _SIZES.fullmatch(role)]
            for first, second in combinations(own, 2):
                if roles[first] == roles[second]:
                    raise InputError(
                        f"{source}: the column {names[roles[first]]!r} cannot be both {first} and {second}. "
                        f"Give each its own with {Option('columns')}.",
                        "columns",
                    )
        if said:
            met.sort(key=lambda layout: -len(set(said) & set(layout)))
        return roles, met

    def _using(self, said: Sequence[str]) -> Sequence[Roles]:
        telling = {role for role in said if not _SIZES.fullmatch(role)}
        most = max((len(telling & set(layout)) for layout in self.layouts), default=0)
        return [layout for layout in self.layouts if len(telling & set(layout)) == most]


@lru_cache(maxsize=64)
def _unassigned(layouts: tuple[Roles, ...], optional: Roles, aliases: tuple[tuple[str, Sequence[str]], ...]) -> Wanted:
    return Wanted(layouts, {role: () for layout in (*layouts, optional) for role in layout} | dict(aliases))


@lru_cache(maxsize=64)
def _by_headers(wanted: Wanted, names: tuple[str, ...]) -> tuple[dict[str, int], list[Roles]] | None:
    """The usual case, which a loop of small analyses meets again and again."""
    found = wanted.found_in(names)
    met = [layout for layout in wanted.layouts if all(role in found for role in layout)]
    is_plain = met and all(len(indices) == 1 for indices in found.values())
    return ({role: indices[0] for role, indices in found.items()}, met) if is_plain else None


def lacking(source: str, names: Sequence[str], found: Mapping[str, object], layouts: Sequence[Roles]) -> InputError:
    nearest = min(layouts, key=lambda layout: sum(role not in found for role in layout) / len(layout))
    missing = [role for role in nearest if role not in found]
    needs = " or ".join(f"[{', '.join(layout)}]" for layout in dict.fromkeys([nearest, *layouts[:3]]))
    return InputError(
        f"{source} has no column {listing(missing)}; its header holds {listing(filter(None, names))}. It needs the "
        f"columns {needs}. Rename yours, or assign them as in {Option('columns', {missing[0]: 'NAME'})}.",
        "columns",
    )
