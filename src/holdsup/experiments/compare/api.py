"""Which groups differ?"""

from holdsup.errors import InputError, between, choice, listing
from holdsup.experiments.analysis.family import TESTS, FamilyAnalysis
from holdsup.experiments.compare.options import CompareOptions
from holdsup.experiments.compare.result import Comparisons
from holdsup.experiments.options import ReadingGroups
from holdsup.model.contrasts import GroupLayout
from holdsup.options import command
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.tables.cells import label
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
    adjust, test = choice("adjust", options.adjust, NAMES), options.test and choice("test", options.test, TESTS)
    alpha, control = between("alpha", options.alpha, 1e-12, 0.5, ends=True), options.control
    read = read_groups(options.data, **options.keywords(ReadingGroups))
    groups = read.stages.get("", {})
    if len(groups) < 2:
        raise InputError(
            f"A comparison takes two groups, but {read.usage.source} has values for {listing(groups) or 'none'}. "
            "Check the column that names the groups."
        )
    names = GroupLayout(list(groups))
    wanted = options.comparisons or ("all" if control is None else "control")
    family, contrasts = names.family(wanted, None if control is None else names.index(label(control), "control"))
    return Comparisons(read, contrasts, FamilyAnalysis(family, test, (adjust,), alpha))
