"""Rows that share a control group, and so are not independent."""

import re
from collections.abc import Sequence

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.data.measures import Measure, Summaries, is_divided
from holdsup.meta.data.rows import Codes, Rows, encode
from holdsup.report.wording import counted
from holdsup.stats.meta.effects import Effects

SHARED_CONTROLS = {
    "split": "its size was divided among them",
    "covariance": "their covariance is part of the model",
    "ignore": "they were treated as independent, which overstates the precision",
}
MOST_ARMS = 1_000
# What tells a paper's arms apart, as in "Smith 2011b" and "Smith 2011 (low dose)".
_ARM_MARK = re.compile(r"(?<=(?:19|20)\d\d)\D.*|(?<=\d)\W*[a-z]$|\s*[(\[][^(\[]*\D[)\]]$", re.I)
_TELLING_DIGITS = 5


def control_groups(rows: Rows, papers: Codes | None) -> Codes:
    """Rows share a control when all its figures agree and they belong together.

    They belong together under one `control_id`. Without that column they do under one paper or study, or as neighbours
    whose mean and SD have too many digits to agree by chance.
    """
    values, roles = rows.values, rows.table.roles
    if "n_c" not in values:
        return np.arange(len(rows))
    parts = ("m_c", "sd_c", "n_c") if "m_c" in values else ("events_c", "n_c")
    figures = list(zip(*(values[part].tolist() for part in parts), strict=True))
    if len(set(figures)) == len(figures):
        return np.arange(len(rows))
    role = next((role for role in ("control_id", "cluster", "study") if role in roles), None)
    labels = rows.labels(role) if role else [""] * len(rows)
    names: list[object] = [label or row for row, label in enumerate(labels)]
    # Equal counts under other names are as often a control that was divided into whole numbers.
    if role in ("study", None) and "m_c" in values:
        names = [_ARM_MARK.sub("", label) or row for row, label in enumerate(labels)]
        is_varied = len(set(figures)) > 1
        for row in range(1, len(names)):
            is_continued = labels[row] == "" and isinstance(names[row - 1], str)
            if figures[row] == figures[row - 1] and (is_continued or (is_varied and _is_telling(figures[row]))):
                names[row] = names[row - 1]
    for row in np.flatnonzero(is_divided(values)).tolist():
        names[row] = row, "divided"
    return encode(list(zip(names, figures, *([] if papers is None else [papers.tolist()]), strict=True)))


def _is_telling(figures: Sequence[float]) -> bool:
    """A control that was scaled to 1 or 100 tells nothing by its mean."""
    digits = sum(len(re.sub(r"\D", "", f"{abs(figure):.6g}").strip("0")) for figure in figures)
    return figures[0] not in (0, 1, 100) and digits >= _TELLING_DIGITS


def allowing_for(policy: str, measure: Measure, summaries: Summaries, controls: Codes) -> tuple[Effects, list[str]]:
    """The effect sizes under a policy of SHARED_CONTROLS, with notes if any control is shared."""
    arms, whole = np.bincount(controls)[controls], measure.compute(summaries)
    if arms.max() == 1:
        return whole, []
    notes = [f"{counted(int((arms > 1).sum()), 'row')} share a control group with another; {SHARED_CONTROLS[policy]}."]
    if policy == "ignore":
        return whole, notes
    if (np.abs(summaries["n_c"] * arms / summaries["n_t"] - 1) < 0.2)[arms > 1].all():
        advice = f"If you have divided them already, give {Option('shared_controls', 'ignore')}."
        notes.append(f"Every shared control is about as small as its share would be. {advice}")
    if policy == "covariance":
        if arms.max() > MOST_ARMS:
            raise InputError(f"Over {MOST_ARMS:,} rows share one control group. Check the column of its names.")
        total = np.bincount(controls, summaries["n_t"])[controls] + summaries["n_c"]
        return measure.compute({**summaries, "total": total}), notes
    values = {role: cells / arms if role in ("n_c", "events_c") else cells for role, cells in summaries.items()}
    split = measure.compute(values)
    # Divided this far, a control group would weigh negatively in the pooled SD, or the correction would take g to 0.
    overdivided = (arms > 1) & ((values["n_c"] < 1) | (values["n_t"] + values["n_c"] < 4))
    if not measure.pools_sd or not overdivided.any():
        return split, notes
    count = counted(int(overdivided.sum()), "row")
    notes.append(f"In {count} the share is too small to pool an SD with, so it enters the variance alone.")
    variance = np.where(overdivided, whole.variance + (arms - 1) * whole.loadings[0] ** 2, split.variance)
    return Effects(np.where(overdivided, whole.estimate, split.estimate), variance), notes
