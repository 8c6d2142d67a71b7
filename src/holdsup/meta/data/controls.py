"""Rows that share a control group, and so are not independent."""

from collections.abc import Mapping

import numpy as np

from holdsup.errors import InputError
from holdsup.meta.data.measures import effect_sizes
from holdsup.meta.data.rows import Codes, Rows, encode
from holdsup.report.wording import counted
from holdsup.stats.meta.effects import Effects, Floats

SHARED_CONTROLS = {
    "split": "its size was divided among them",
    "covariance": "their covariance is part of the model",
    "ignore": "they were treated as independent, which overstates the precision",
}
MOST_ARMS = 1_000


def control_groups(rows: Rows, summaries: Mapping[str, Floats], papers: Codes | None) -> Codes:
    """Rows share a control when they give the same control result under one `control_id`, paper or study name."""
    role = next((role for role in ("control_id", "cluster", "study") if role in rows.table.roles), None)
    if role is None or "n_c" not in summaries:
        return np.arange(len(rows))
    names = [name or row for row, name in enumerate(rows.labels(role))]
    result = [summaries[part].tolist() for part in (("m_c",) if "m_c" in summaries else ("events_c", "n_c"))]
    return encode(list(zip(names, *result, *([] if papers is None else [papers.tolist()]), strict=True)))


def allowing_for(
    policy: str, measure: str, summaries: Mapping[str, Floats], controls: Codes
) -> tuple[Effects, list[str]]:
    """The effect sizes under a policy of SHARED_CONTROLS, with notes if any control is shared."""
    arms, whole = np.bincount(controls)[controls], effect_sizes(measure, summaries)
    if arms.max() == 1:
        return whole, []
    notes = [f"{counted(int((arms > 1).sum()), 'row')} share a control group with another; {SHARED_CONTROLS[policy]}."]
    if policy == "ignore":
        return whole, notes
    if policy == "covariance":
        if arms.max() > MOST_ARMS:
            raise InputError(f"Over {MOST_ARMS:,} rows share one control group. Check the column of its names.")
        total = np.bincount(controls, summaries["n_t"])[controls] + summaries["n_c"]
        return effect_sizes(measure, summaries, total), notes
    values = {role: cells / arms if role in ("n_c", "events_c") else cells for role, cells in summaries.items()}
    split = effect_sizes(measure, values)
    # Divided this far, a control group would weigh negatively in the pooled SD, or the correction would take g to 0.
    overdivided = (values["n_c"] < 1) | (values["n_t"] + values["n_c"] < 4)
    if measure not in ("smd", "md-pooled") or not overdivided.any():
        return split, notes
    count = counted(int(overdivided.sum()), "row")
    notes.append(f"In {count} the share is too small to pool an SD with, so it enters the variance alone.")
    variance = np.where(overdivided, whole.variance + (arms - 1) * whole.loadings[0] ** 2, split.variance)
    return Effects(np.where(overdivided, whole.estimate, split.estimate), variance), notes
