from collections.abc import Sequence

from holdsup.options import Takes, option, varied
from holdsup.options.shared import CommandOptions, Reading, Source
from holdsup.replication.options import DIRECTIONS, N_COUNTS, NORMAL, ORIGINAL, Judging, Scaling


class AssessOptions(CommandOptions, Judging, Scaling, Reading):
    question = "Did it replicate?"
    about = "Judges one pair of studies, or a whole project, by every success rule."
    example = "holdsup assess --original 0.6 0.2 --replication 0.3 0.1"
    tables = ("pairs", "rates")
    plots = ("estimates", "rules")

    data: Source = option(
        "Data", "A row per pair: estimate_o, se_o, estimate_r and se_r, or intervals, or correlations.",
        "lower_o and upper_o, or variance_o, may stand for se_o, and likewise for the replication. Correlations are "
        "given as r_o, n_o, r_r, n_r.",
        default=None, kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    original: Sequence[float] | None = varied(ORIGINAL, more="One pair takes the place of a table.")
    replication: Sequence[float] | None = varied(ORIGINAL, label="Replication")
    n_original: float | None = option(
        "Original size", "Per group. With it, the study is judged by a t-test.", "A table has the column n_o instead.",
        default=None,
    )  # fmt: skip
    n_replication: float | None = option("Replication size", "Likewise.", "A table has the column n_r.", default=None)
    n_counts: str | None = varied(
        N_COUNTS, default=None, unset="each of two groups; a table is asked about if a verdict depends on it"
    )
    normal: bool = NORMAL
    by: str | None = option(
        "Success rates by", "A column whose groups get their own success rates.", default=None, takes=Takes.COLUMN
    )
    benefit: str | None = option(
        "Benefit means", "The direction, if it was fixed in advance.", "Two harmful results then fail.",
        default=None, unset="each original's sign", choices={"": "as original"} | DIRECTIONS,
    )  # fmt: skip
