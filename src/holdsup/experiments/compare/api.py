"""Which groups differ?"""

from collections.abc import Mapping, Sequence
from typing import Any

from holdsup.errors import InputError, between, choice, listing
from holdsup.experiments.analysis.family import TESTS, FamilyAnalysis
from holdsup.experiments.compare.result import Comparisons
from holdsup.model.contrasts import GroupLayout
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.tables import Source
from holdsup.tables.cells import label
from holdsup.tables.groups import read_groups


def compare(
    data: Source,
    *,
    comparisons: str | Mapping[str, Any] | Sequence[Any] | None = None,
    control: str | None = None,
    adjust: str = "holm",
    test: str | None = None,
    alpha: float = 0.05,
    cluster: str | None = None,
    layout: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Comparisons:
    """Compare groups in pairs or contrasts, with adjusted p-values and simultaneous intervals.

    Parameters
    ----------
    data : path, frame or mapping
        Columns `group` and `value`; or a column per group; or `group`, `mean`, `sd` (or `sem`) and `n`.
    comparisons : {"all", "control"}, a contrast, or a list of these and of pairs
        A pair (a, b) gives b − a. A contrast is written as in `plan`: `{"weights": {"a": -1, "b": 0.5, "c": 0.5}}`.
        The default is "control" if one is named, and else "all".
    control : str, optional
        The control group's label.
    adjust : str
        none, bonferroni, holm, hochberg, hommel, bh, dunnett, dunnett-step-down, tukey, tukey-step-down or shaffer.
    test : {"welch", "pooled"}
        By default Welch's, but pooled for Dunnett's and Tukey's methods.
    alpha : float
        The two-sided level for the whole family.
    cluster : str, optional
        The column of cages or litters, where each had one treatment. Their means are then analysed.
    layout : {"long", "wide"}, optional
        Needed only where the table leaves it open.
    columns, sheet, decimal
        Your own column names by role; the sheet; the decimal mark ("point" or "comma").

    Examples
    --------
    >>> from holdsup import example
    >>> compare(example("plantgrowth"), control="ctrl", adjust="dunnett").to_frame().p_adjusted.round(3).tolist()
    [0.323, 0.153]
    """
    adjust, test = choice("adjust", adjust, NAMES), test and choice("test", test, TESTS)
    between("alpha", alpha, 1e-12, 0.5, ends=True)
    read = read_groups(data, cluster=cluster, layout=layout, columns=columns, sheet=sheet, decimal=decimal)
    groups = read.stages.get("", {})
    if len(groups) < 2:
        raise InputError(
            f"A comparison takes two groups, but {read.usage.source} has values for {listing(groups) or 'none'}. "
            "Check the column that names the groups."
        )
    names = GroupLayout(list(groups))
    wanted = comparisons or ("all" if control is None else "control")
    family, contrasts = names.family(wanted, None if control is None else names.index(label(control), "control"))
    return Comparisons(read, contrasts, FamilyAnalysis(family, test, (adjust,), alpha))
