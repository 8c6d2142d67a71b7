from typing import TYPE_CHECKING

from holdsup.meta.options import METHOD, MODEL, PREDICTION, SHARED_CONTROLS, TEST, ReadingStudies
from holdsup.options import Interface, Takes, option, varied
from holdsup.options.shared import ALPHA, CommandOptions, Source

if TYPE_CHECKING:
    from numpy.typing import ArrayLike

_ARRAY = option("Estimates", "In place of a table: the estimates.", default=None, only=Interface.PYTHON)


class PoolOptions(CommandOptions, ReadingStudies):
    question = "What do these studies say together?"
    about = "A meta-analysis of estimates or of group summaries."
    example = (
        "holdsup example besson2016_exploration &&\n"
        "holdsup pool besson2016_exploration.csv --measure smd --cluster study --by species"
    )
    tables = ("fits", "effects", "leave-one-out", "egger")
    plots = ("forest", "funnel")

    data: Source = option(
        "Data", "A row per effect: estimate and se, or the groups' means, SDs and sizes, or counts.",
        "The columns are estimate with se or variance; or m_t, sd_t, n_t, m_c, sd_c, n_c (or sem_t, sem_c); or "
        "events_t, n_t, events_c, n_c; or r, n. metafor's names work too.",
        default=None, kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    estimate: "ArrayLike | None" = _ARRAY
    se: "ArrayLike | None" = varied(_ARRAY, help="Their standard errors.")
    variance: "ArrayLike | None" = varied(_ARRAY, help="Their variances, in place of standard errors.")
    by: str | None = option(
        "Subgroups", "A column whose groups are also pooled apart.",
        "Each has its own τ², and their difference is tested.",
        default=None, takes=Takes.COLUMN,
    )  # fmt: skip
    method: str = METHOD
    test: str | None = TEST
    alpha: float = varied(ALPHA, section=MODEL)
    prediction: str | None = PREDICTION
    shared_controls: str = SHARED_CONTROLS
