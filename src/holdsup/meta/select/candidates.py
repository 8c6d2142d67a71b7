"""The terms of one part of a search, and the rules on which of them may stand together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.explain.covariates import Covariates
from holdsup.model.formula import Formula, Term, Variable, distinct, is_margin, parse, term_name
from holdsup.stats.meta.selection.search import Part
from holdsup.stats.meta.selection.subsets import Masks, count_subsets, subsets

Rules = Sequence[tuple[frozenset[Variable], Term]]  # a term, and one that it needs

MOST_CANDIDATES = 60  # a model is the bits of one integer


def parse_needs(needs: Mapping[str, Formula] | None) -> Rules:
    return [
        (frozenset(needy), needed)
        for key, value in (needs or {}).items()
        for needy in parse(key, "needs")
        for needed in parse(value, "needs")
    ]


@dataclass(frozen=True, eq=False)
class Candidates:
    """`needs` pairs the places in `free` of a term and of one that it needs."""

    fixed: tuple[Term, ...]
    free: tuple[Term, ...]
    needs: tuple[tuple[int, int], ...]

    @classmethod
    def of(cls, part: str, always: tuple[str, Formula], candidates: tuple[str, Formula], rules: Rules) -> "Candidates":
        """From two (option, formula) pairs."""
        (always_option, always_formula), (free_option, free_formula) = always, candidates
        fixed = parse(always_formula, always_option)
        terms = distinct((*fixed, *parse(free_formula, free_option)))
        free, places = terms[len(fixed) :], {frozenset(term): at - len(fixed) for at, term in enumerate(terms)}
        margins = [(frozenset(whole), term) for whole in terms for term in terms if is_margin(term, whole)]
        needs = []
        for needy, needed in (*rules, *margins):
            if needy not in places:
                continue
            first, second = places[needy], places.get(frozenset(needed))
            if second is None or first < 0 <= second:
                where = "not among its terms" if second is None else "only a candidate, while the first is always in"
                raise InputError(
                    f"In the {part}, {term_name(terms[first + len(fixed)])} needs {term_name(needed)}, which is "
                    f"{where}. Add it to {Option(always_option if first < 0 else free_option)}.",
                    "needs",
                )
            if second >= 0:
                needs.append((first, second))
        return cls(fixed, free, tuple(needs))

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.fixed + self.free

    @property
    def names(self) -> list[str]:
        return [term_name(term) for term in self.terms]

    @property
    def count(self) -> int:
        if self.needs and len(self.free) > MOST_CANDIDATES:
            raise OverflowError
        return count_subsets(len(self.free), self.needs)

    @cached_property
    def masks(self) -> Masks:
        return subsets(range(len(self.free)), self.needs)

    def chosen(self, mask: int) -> tuple[Term, ...]:
        return self.fixed + tuple(term for place, term in enumerate(self.free) if mask >> place & 1)

    def arrays(self, full: Covariates) -> Part:
        return Part(full.matrix, sum(full.widths[: len(self.fixed)]), full.widths[len(self.fixed) :])
