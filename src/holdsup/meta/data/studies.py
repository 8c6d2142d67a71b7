"""A table of studies, as estimates with their variances: given as such, or computed from group summaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from holdsup.errors import InputError, choice
from holdsup.meta.data.controls import SHARED_CONTROLS, allowing_for, control_groups
from holdsup.meta.data.measures import MEASURES, R_NAMES, checked_summaries, group, remarks
from holdsup.meta.data.rows import LABEL_ALIASES, LARGEST, Codes, Rows, complete_rows, encode, variance_of
from holdsup.stats.meta.effects import Group
from holdsup.stats.meta.models.three_level import SharedControls
from holdsup.stats.meta.weighted import Flags, Floats
from holdsup.tables import Source, Table, read_table

ESTIMATES = (("estimate", "se"), ("estimate", "variance"))
_SUMMARIES = tuple(dict.fromkeys(layout for measure in MEASURES.values() for layout in measure.layouts))
ALIASES = {
    "estimate": ("yi",),
    "se": ("sei",),
    "variance": ("vi",),
    **LABEL_ALIASES,
    "m_t": ("mean_t", "m1i"),
    "sd_t": ("sd1i",),
    "sem_t": ("se_t",),
    "n_t": ("n1i",),
    "m_c": ("mean_c", "m2i"),
    "sd_c": ("sd2i",),
    "sem_c": ("se_c",),
    "n_c": ("n2i",),
    "m_sham": ("mean_sham",),
    "events_t": ("ai", "tpos"),
    "nonevents_t": ("bi", "tneg"),
    "events_c": ("ci", "cpos"),
    "nonevents_c": ("di", "cneg"),
    "r": ("ri",),
    "n": ("ni",),
    "control_id": (),
    "cluster": ("paper",),
}


@dataclass(frozen=True, eq=False)
class Studies:
    """One entry per usable row. `summaries` are as reported, before any control group was split."""

    rows: Rows
    estimate: Floats
    variance: Floats
    measure: str | None = None
    summaries: Mapping[str, Floats] | None = None
    papers: Codes | None = None
    shared: SharedControls | None = None
    remarks: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.estimate)

    @property
    def measure_name(self) -> str:
        return MEASURES[self.measure].name if self.measure else "estimate"

    @property
    def arms(self) -> tuple[Group, Group] | None:
        """The treated and control groups' means, SDs and sizes, where the estimates come from those."""
        if self.summaries is None or "m_t" not in self.summaries:
            return None
        return group(self.summaries, "t"), group(self.summaries, "c")

    def notes(self) -> list[str]:
        return [*self.rows.notes(), *self.remarks]

    def subset(self, chosen: Flags) -> "Studies":
        summaries = self.summaries and {role: values[chosen] for role, values in self.summaries.items()}
        papers = None if self.papers is None else self.papers[chosen]
        shared = self.shared and SharedControls(
            self.shared.codes[chosen], tuple(loading[chosen] for loading in self.shared.loadings)
        )
        estimate, variance = self.estimate[chosen], self.variance[chosen]
        return Studies(self.rows.subset(chosen), estimate, variance, self.measure, summaries, papers, shared)


def read_studies(
    data: Source,
    *,
    measure: str | None = None,
    labels: Sequence[str] = (),
    cluster: str | None = None,
    shared_controls: str = "split",
    default_for_means: str = "smd",
    columns: Mapping[str, str] | None = None,
    **reading: Any,
) -> Studies:
    """Read estimates where the table has them and no `measure` is asked for, and otherwise group summaries.

    `labels` are further roles that every row must have, such as "species"; `rows.labels(role)` gives them.
    """
    shared_controls = choice("shared_controls", shared_controls, SHARED_CONTROLS)
    columns = {**(columns or {}), **({"cluster": cluster} if cluster else {})}
    layouts = study_layouts(measure)
    wanted = [(*layout, *labels) for layout in layouts] if labels else layouts
    table = read_table(data, *wanted, aliases=ALIASES, columns=columns, **reading)
    layout = chosen_layout(table, layouts, columns)
    clustered = "cluster" in table.roles
    rows = complete_rows(table, layout, [*labels, *["cluster"] * clustered])
    papers = encode(rows.labels("cluster")) if clustered else None
    if shared_controls == "covariance" and (papers is None or layout in ESTIMATES):
        raise InputError(
            "The covariance of arms that share a control needs group summaries and a three-level model. "
            "Give --measure, and name the column of papers with --cluster.",
            "shared_controls",
        )
    return studies_of(rows, layout, measure, papers, shared_controls, default_for_means)


def study_layouts(measure: str | None) -> tuple[tuple[str, ...], ...]:
    """The sets of columns that will do, in order of preference."""
    return MEASURES[_known(measure)].layouts if measure else (*ESTIMATES, *_SUMMARIES)


def _known(measure: str) -> str:
    return choice("measure", R_NAMES.get(str(measure).casefold(), measure), MEASURES)


def studies_of(
    rows: Rows,
    layout: tuple[str, ...],
    measure: str | None,
    papers: Codes | None = None,
    shared_controls: str = "split",
    default_for_means: str = "smd",
) -> Studies:
    if layout in ESTIMATES:
        return Studies(rows, rows.values["estimate"], variance_of(rows, layout[1]), papers=papers)
    usual = (name for name in (default_for_means, *MEASURES) if layout in MEASURES[name].layouts)
    measure = _known(measure or next(usual))
    summaries = checked_summaries(replace(rows, values={role: rows.values[role] for role in layout}), measure)
    controls = control_groups(rows, summaries, papers)
    with np.errstate(all="ignore"):
        (estimate, variance, loadings), notes = allowing_for(shared_controls, measure, summaries, controls)
        shared = SharedControls(controls, loadings) if shared_controls == "covariance" and notes else None
        own = variance - sum(loading**2 for loading in loadings) if shared else variance
        usable = (np.abs(estimate) <= LARGEST) & (own > 1e-9 * variance) & (np.abs(np.log10(variance)) < 60)
    rows.require(layout[1], usable, "the two groups' summaries must give a finite effect with a variance above 0")
    notes += remarks(measure, summaries, estimate)
    return Studies(rows, estimate, variance, measure, summaries, papers, shared, notes)


def chosen_layout(table: Table, layouts: Sequence[tuple[str, ...]], columns: Mapping[str, str]) -> tuple[str, ...]:
    """The first layout that the table meets. Two columns for one spread are refused, unless the user chose one."""
    met = [layout for layout in layouts if all(role in table.roles for role in layout)]
    for rivals in (("se", "variance"), ("sd_t", "sem_t")):
        if rivals[0] in met[0] and any(rivals[1] in layout for layout in met):
            assigned = [role for role in rivals if role in columns]
            if len(assigned) == 1:
                return next(layout for layout in met if assigned[0] in layout)
            first, second = map(table.name, rivals)
            raise InputError(
                f"{table.source} has both {first!r} and {second!r}, which could disagree. Give only one of them, or "
                f"choose as in --column {rivals[0]}={first}.",
                "columns",
            )
    return met[0]
