"""Which groups differ?"""

from holdsup.errors import InputError, between, choice, listing
from holdsup.experiments.analysis.measured import analysis_of
from holdsup.experiments.compare.options import CompareOptions
from holdsup.experiments.compare.result import Comparisons
from holdsup.experiments.options import ReadingGroups
from holdsup.options import command
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.tables.groups import read_groups


@command(CompareOptions)
def compare(options: CompareOptions) -> Comparisons:
    """Compare groups in pairs or contrasts, with adjusted p-values and simultaneous intervals.

    Examples
    --------
    >>> from holdsup import example
    >>> compare(example("plantgrowth"), control="ctrl", adjust="dunnett").to_frame().p_adjusted.round(3).tolist()
    [0.323, 0.153]
    """
    adjust = choice("adjust", options.adjust, NAMES)
    alpha = between("alpha", options.alpha, 1e-12, 0.5, ends=True)
    read = read_groups(options.data, **options.keywords(ReadingGroups))
    groups = read.stages.get("", {})
    if len(groups) < 2:
        raise InputError(
            f"A comparison takes two groups, but {read.usage.source} has values for {listing(groups) or 'none'}. "
            "Check the column that names the groups."
        )
    analysis, contrasts = analysis_of(
        list(groups), options.comparisons, options.control, options.benefit, options.test,
        adjustments=(adjust,), alpha=alpha,
    )  # fmt: skip
    return Comparisons(read, contrasts, analysis)
