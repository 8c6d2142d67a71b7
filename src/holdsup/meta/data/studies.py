"""A table of studies, as estimates with their variances: given as such, or computed from group summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from holdsup.errors import InputError, choice
from holdsup.mentions import Option
from holdsup.meta.data.controls import SHARED_CONTROLS, allowing_for, control_groups
from holdsup.meta.data.given_g import sizes_of_g
from holdsup.meta.data.measures import AS_GIVEN, MEASURES, Measure, Summaries, arms, is_divided, known_measure
from holdsup.meta.data.review_table import ALIASES, ESTIMATES, read_review_table, study_layouts
from holdsup.meta.data.rows import LARGEST, WITHIN_BOUNDS, Codes, Rows, complete_rows, encode
from holdsup.meta.data.spreads import spreads_of
from holdsup.meta.options import WEIGHTS
from holdsup.report.wording import counted
from holdsup.stats.meta.design import DesignMatrix, intercept_only
from holdsup.stats.meta.effects import Group
from holdsup.stats.meta.models.three_level import SharedControls
from holdsup.stats.meta.weighted import Flags, Floats
from holdsup.stats.meta.weighting import GroupSizes, Weighed
from holdsup.tables import Source, Table
from holdsup.tables.estimates import EffectReader
from holdsup.tables.roles import Roles

_LARGE_GROUP = 100
_PRECISE_ENOUGH = f"it must be from {1 / LARGEST:g} to {LARGEST:g}"


@dataclass(frozen=True, eq=False)
class Studies:
    """One entry per usable row. `summaries` are as reported, before any control group was split.

    `variance` is each study's own. Models are fitted to `weighed`.
    """

    rows: Rows
    estimate: Floats
    variance: Floats
    measure: str | None = None
    summaries: Summaries | None = None
    papers: Codes | None = None
    shared: SharedControls | None = None
    remarks: Sequence[str] = ()
    sizes: GroupSizes | None = None
    has_own_weights: bool = False

    def __len__(self) -> int:
        return len(self.estimate)

    @property
    def kind(self) -> Measure:
        return (MEASURES | AS_GIVEN)[self.measure or "difference"]

    @property
    def measure_name(self) -> str:
        return self.kind.name

    @property
    def arms(self) -> tuple[Group, Group] | None:
        """The treated and control groups' means, SDs and sizes, where the estimates come from those."""
        return arms(self.summaries) if self.summaries and "m_t" in self.summaries else None

    @property
    def is_reweighed(self) -> bool:
        """Large groups' own variances will do, except for g, whose bias would still show in a large review."""
        if self.has_own_weights or self.sizes is None or self.kind.reweigh is None or len(self) < 2:
            return False
        return self.kind.is_standardised or min(self.sizes.treated.min(), self.sizes.control.min()) < _LARGE_GROUP

    def weighed(self, location: DesignMatrix | None = None) -> Weighed:
        if self.is_reweighed and self.sizes and (reweigh := self.kind.reweigh):
            location = location or intercept_only(len(self))
            return reweigh(self.kind, self.estimate, self.summaries or {}, self.sizes, location).divided(
                self.sizes.arms
            )
        return Weighed(self.estimate, self.variance, self.shared.loadings if self.shared else ())

    @cached_property
    def imprecision(self) -> Floats:
        """Each study's standard error, as a measure of its size: where possible, one that its estimate cannot move."""
        if not self.is_reweighed or self.sizes is None:
            return np.sqrt(self.variance)
        return self.sizes.se * (1 if self.kind.is_standardised else np.median(np.sqrt(self.variance) / self.sizes.se))

    def notes(self) -> list[str]:
        return [*self.rows.notes(), *self.remarks, *self.weight_notes()]

    def weight_notes(self) -> list[str]:
        if not self.is_reweighed:
            return []
        return [
            "A small study's own variance is noisy and moves with its estimate, so the weights come from the groups' "
            f"sizes and from all studies together. {Option('weights', 'own')} uses the own variances, as metafor does."
        ]

    def subset(self, chosen: Flags) -> "Studies":
        summaries = self.summaries and {role: values[chosen] for role, values in self.summaries.items()}
        papers = None if self.papers is None else self.papers[chosen]
        shared = self.shared and SharedControls(
            self.shared.codes[chosen], tuple(loading[chosen] for loading in self.shared.loadings)
        )
        estimate, variance = self.estimate[chosen], self.variance[chosen]
        sizes = self.sizes and GroupSizes(*(part[chosen] for part in self.sizes))
        parts = self.measure, summaries, papers, shared, (), sizes, self.has_own_weights
        return Studies(self.rows.subset(chosen), estimate, variance, *parts)


def is_g(measure: str | None) -> bool:
    return measure is not None and known_measure(measure) == "smd"


def effect_layouts(measure: str | None) -> tuple[Roles, ...]:
    """Hedges' g is computed where the table allows it, and otherwise taken to be the table's own estimates."""
    return (*study_layouts(measure), *ESTIMATES) if is_g(measure) else study_layouts(measure)


def read_studies(
    data: Source,
    *,
    measure: str | None = None,
    labels: Sequence[str] = (),
    cluster: str | None = None,
    shared_controls: str = "split",
    weights: str = "fitted",
    confidence: float = 0.95,
    columns: Mapping[str, Any] | None = None,
    **reading: Any,
) -> Studies:
    """Read estimates where the table has them and no `measure` is asked for, and otherwise group summaries.

    `labels` are further roles that every row must have, such as "species"; `rows.labels(role)` gives them.
    """
    shared_controls = choice("shared_controls", shared_controls, SHARED_CONTROLS)
    columns = {**(columns or {}), **({"cluster": cluster} if cluster else {})}
    table, measure = read_review_table(
        data, effect_layouts(measure), ALIASES, measure=measure, labels=labels, columns=columns, **reading
    )
    is_clustered = "cluster" in table.roles
    if shared_controls == "covariance" and (not is_clustered or table.layouts[0] in ESTIMATES):
        raise InputError(
            "The covariance of arms that share a control needs group summaries and a three-level model. "
            f"Give {Option('measure')}, and name the column of papers with {Option('cluster')}.",
            "shared_controls",
        )
    labels = [*labels, "cluster"] if is_clustered else labels
    return studies_of(
        table, measure, (), labels, confidence=confidence, shared_controls=shared_controls, weights=weights
    )


def studies_of(
    table: Table,
    measure: str | None,
    numbers: Sequence[str],
    labels: Sequence[str],
    *,
    confidence: float = 0.95,
    shared_controls: str = "split",
    weights: str = "fitted",
) -> Studies:
    """The rows that have an effect, and also these further numbers and labels. "cluster" among them names papers."""
    layout, is_own = table.layouts[0], choice("weights", weights, WEIGHTS) == "own"
    if layout in ESTIMATES:
        rows = _own_estimates(table, "difference" if measure == "smd" else measure, confidence, numbers, labels)
    else:
        measure = measure or next(name for name, each in MEASURES.items() if layout in each.layouts)
        rows = _summaries(table, MEASURES[measure], numbers, labels)
    papers = encode(rows.labels("cluster")) if "cluster" in labels else None
    if layout in ESTIMATES:
        return _as_given(rows, measure, papers, is_own)
    kind, summaries = (
        MEASURES[str(measure)],
        {role: v for role, v in rows.values.items() if role not in numbers or role in layout},
    )
    controls = control_groups(rows, papers)
    with np.errstate(all="ignore"):
        (estimate, variance, loadings), notes = allowing_for(shared_controls, kind, summaries, controls)
        shared = SharedControls(controls, loadings) if shared_controls == "covariance" and notes else None
        own = variance - sum(loading**2 for loading in loadings) if shared else variance
        usable = (np.abs(estimate) <= LARGEST) & (own > 1e-9 * variance) & (np.abs(np.log10(variance)) < 60)
    rows.require(layout[1], usable, "the two groups' summaries must give a finite effect with a variance above 0")
    flags = dict(kind.remarks(summaries, estimate))
    if "n_c" in summaries:
        flags["the control's size is a fraction, so it was taken as divided already"] = is_divided(summaries)
    notes += [f"In {counted(int(flag.sum()), 'row')} {remark}." for remark, flag in flags.items() if flag.any()]
    sizes = None
    if "n_c" in summaries:
        divisors = np.bincount(controls)[controls] if shared_controls == "split" else np.ones(len(rows))
        sizes = GroupSizes(summaries["n_t"], summaries["n_c"], divisors.astype(float))
    return Studies(rows, estimate, variance, measure, summaries, papers, shared, notes, sizes, is_own)


def _as_given(rows: Rows, measure: str | None, papers: Codes | None, is_own: bool) -> Studies:
    estimate, variance = rows.values["estimate"], rows.values["variance"]
    may_be_g = measure == "smd" or (measure is None and not is_own)
    rows, sizes = sizes_of_g(rows, estimate, variance, is_stated=measure == "smd") if may_be_g else (rows, None)
    if sizes is None:
        return Studies(rows, estimate, variance, "ratio" if measure == "ratio" else None, papers=papers)
    return Studies(rows, estimate, variance, "smd", papers=papers, sizes=sizes, has_own_weights=is_own)


def _own_estimates(
    table: Table, measure: str | None, confidence: float, numbers: Sequence[str], labels: Sequence[str]
) -> Rows:
    reader = EffectReader(table, confidence, measure, is_strict=True)
    reader.refuse_unannounced_ratios("")
    estimate, _, variance = reader.effect()
    known = {"estimate": estimate, "variance": variance}
    rows = complete_rows(table, numbers, labels, reader.problems, known, reader.used, reader.understood("estimate"))
    precision, found = table.layouts[0][1], rows.values["variance"]
    rows.require("estimate", np.abs(rows.values["estimate"]) <= LARGEST, WITHIN_BOUNDS)
    bound = LARGEST if precision == "variance" else LARGEST**2
    rows.require(precision, (found >= 1 / bound) & (found <= bound), _PRECISE_ENOUGH)
    return rows


def _summaries(table: Table, measure: Measure, numbers: Sequence[str], labels: Sequence[str]) -> Rows:
    """The summaries with SDs for any spread and group sizes for non-events, after refusing impossible cells."""
    layout = table.layouts[0]
    heads = [repr(table.name(role)) for role in layout if role.startswith(("m_t", "m_c", "events"))]
    understood = f"The effect is {' against '.join(heads) or repr(table.name('r'))}, as {measure.name}."
    if "m_t" in layout:
        sds, unusable, used, on_spreads = spreads_of(table)
        plain = [role for role in layout if role.startswith(("m_", "n_"))]
        rows = complete_rows(table, [*plain, *numbers], labels, unusable, sds, used, f"{understood} {on_spreads}")
    else:
        rows = complete_rows(table, [*layout, *numbers], labels, understood=understood)
    if "nonevents_t" in layout:
        sizes = {f"n_{arm}": rows.values[f"events_{arm}"] + rows.values[f"nonevents_{arm}"] for arm in "tc"}
        rows = replace(rows, values=rows.values | sizes)
    measure.check(rows)
    return rows
