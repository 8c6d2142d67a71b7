"""A review's table, however it was kept, with one row for each effect."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from holdsup.meta.data import arms
from holdsup.meta.data.measures import AS_GIVEN, MEASURES, known_measure
from holdsup.meta.data.totals import is_revman, revman_studies, without_totals
from holdsup.tables import Source, Table, read_table
from holdsup.tables.estimates import PRECISIONS
from holdsup.tables.roles import Roles, lacking

ESTIMATES = tuple(sorted((("estimate", *roles) for roles in PRECISIONS), key=len))
_SUMMARIES = tuple(dict.fromkeys(layout for measure in MEASURES.values() for layout in measure.layouts))
ALIASES = {
    "estimate": ("yi", "effectsize", "effectestimate", "givmean", "oddsratio", "riskratio", "hazardratio"),
    "se": ("sei", "standarderror", "givse"),
    "variance": ("vi",),
    "lower": ("cilower", "lowerci", "cilb", "cistart"),
    "upper": ("ciupper", "upperci", "ciub", "ciend"),
    "study": ("label", "slab", "author", "trial", "studyid", "studyname", "studlab", "id", "pair", "name"),
    "species": ("animalspecies",),
    "m_t": ("m1i",),
    "sd_t": ("sd1i",),
    "n_t": ("n1i",),
    "m_c": ("m2i",),
    "sd_c": ("sd2i",),
    "n_c": ("n2i",),
    "m_sham": (),
    "events_t": ("ai", "tpos"),
    "nonevents_t": ("bi", "tneg"),
    "events_c": ("ci", "cpos"),
    "nonevents_c": ("di", "cneg"),
    "r": ("ri",),
    "n": ("ni", "total", "numberofanimals"),
    "spread_type": ("errortype",),
    "spread_type_t": (),
    "spread_type_c": (),
    "control_id": (),
    "cluster": ("paper",),
    **arms.ALIASES,
}


class ReviewTable(NamedTuple):
    """`measure` is the one that was asked for or that the file names, if any."""

    table: Table
    measure: str | None


def study_layouts(measure: str | None) -> tuple[Roles, ...]:
    """The sets of columns that will do, in order of preference."""
    if measure is None:
        return (*ESTIMATES[:2], *_SUMMARIES, ESTIMATES[2], *arms.LAYOUTS)
    name = known_measure(measure)
    return ESTIMATES if name in AS_GIVEN else (*MEASURES[name].layouts, *arms.LAYOUTS)


def read_review_table(
    data: Source,
    layouts: Sequence[Roles],
    aliases: Mapping[str, Sequence[str]],
    *,
    measure: str | None,
    labels: Sequence[str] = (),
    control: str | Sequence[str] | None = None,
    **reading: Any,
) -> ReviewTable:
    """`labels` are further roles that the table must have."""
    table = read_table(data, *((*layout, *labels) for layout in layouts), aliases=aliases, **reading)
    if labels:
        table = replace(table, layouts=[layout[: -len(labels)] for layout in table.layouts])
    measure = measure and known_measure(measure)
    if table.layouts[0] in arms.LAYOUTS:
        table = arms.paired_arms(table, control)
        paired = [layout for layout in layouts if layout in _SUMMARIES]
        if not (met := [layout for layout in paired if set(layout) <= set(table.roles)]):
            raise lacking(table.source, table.names, table.roles, paired)
        return ReviewTable(replace(table, layouts=met), measure)
    if is_revman(table):
        table, named = revman_studies(table)
        measure = measure or named
    if table.layouts[0] in (*ESTIMATES, *_SUMMARIES):
        table = without_totals(_with_continued_names(table))
    return ReviewTable(table, measure)


def _with_continued_names(table: Table) -> Table:
    """A row without a name, but with the control of the row above, is a further arm of that study."""
    figures = [role for role in ("m_c", "sd_c", "sem_c", "events_c", "n_c") if role in table.roles]
    for column in {table.roles[role] for role in ("study", "cluster", "species") if role in table.roles}:
        if len(figures) > 1 and not all(labels := table.labels(column)):
            controls, before = list(zip(*map(table.labels, figures), strict=True)), list(labels)
            for row in range(1, len(labels)):
                if not labels[row] and controls[row] == controls[row - 1] and any(controls[row]):
                    labels[row] = labels[row - 1]
            if labels != before:
                remark = (
                    f"A blank under {table.heading(column)!r} continues the row above where the control is the same."
                )
                table = table.with_labels(column, labels, remark)
    return table
