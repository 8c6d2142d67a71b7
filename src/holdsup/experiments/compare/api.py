"""Which groups differ?"""

from collections.abc import Mapping, Sequence

import numpy as np

from holdsup.errors import InputError, between, choice, listing
from holdsup.experiments.analysis.observed import sample_of
from holdsup.experiments.compare.result import Comparisons
from holdsup.model.contrasts import GroupLayout
from holdsup.stats.experiments import adjustments
from holdsup.stats.experiments.contrasts import TTest
from holdsup.tables import Source
from holdsup.tables.cells import label
from holdsup.tables.groups import read_groups


def compare(
    data: Source,
    *,
    comparisons: str | Sequence[Sequence[str]] | None = None,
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
    """Compare groups in pairs, with adjusted p-values and simultaneous intervals.

    Parameters
    ----------
    data : path, frame or mapping
        Columns `group` and `value`; or a column per group; or `group`, `mean`, `sd` (or `sem`) and `n`.
    comparisons : {"all", "control"} or list of pairs
        A pair (a, b) gives b − a. The default is "control" if one is named, and else "all".
    control : str, optional
        The control group's label.
    adjust : str
        none, bonferroni, holm, hochberg, hommel, bh, dunnett, dunnett-step-down, tukey, tukey-step-down or shaffer.
    test : {"welch", "pooled"}
        Welch's by default. Dunnett's and Tukey's methods always pool the variance.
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
    adjust = choice("adjust", adjust, adjustments.NAMES)
    between("alpha", alpha, 1e-12, 0.5, ends=True)
    needs_pooling = adjust in adjustments.POOLED_ONLY
    welch = choice("test", test or ("pooled" if needs_pooling else "welch"), ("welch", "pooled")) == "welch"
    if welch and needs_pooling:
        raise InputError(
            f"{adjustments.NAMES[adjust]} needs the pooled variance. Leave out --test, or use holm.", "test"
        )

    read = read_groups(data, cluster=cluster, layout=layout, columns=columns, sheet=sheet, decimal=decimal)
    groups = read.stages.get("", {})
    if len(groups) < 2:
        raise InputError(
            f"A comparison takes two groups, but {read.usage.source} has values for {listing(groups) or 'none'}. "
            "Check the column that names the groups."
        )
    names = GroupLayout(list(groups))
    wanted = comparisons or ("all" if control is None else "control")
    asked = [choice("comparisons", wanted, ("all", "control"))] if isinstance(wanted, str) else wanted
    family, _ = names.family(asked, None if control is None else names.index(label(control), "control"))

    sample = sample_of(groups.values())
    with np.errstate(all="ignore"):
        found = sample.test_among(family.members, family.weights, welch=welch)
    is_usable = found.se > 0
    # What cannot be tested stays in the family, as a comparison that showed nothing.
    padded = TTest(*(np.where(is_usable, part, idle) for part, idle in zip(found, (0, 1, 1), strict=True)))
    pooled_df = None if welch else float(padded.df[0])
    tested = adjustments.Tested(family, sample.mean[:, 0], sample.n[:, 0], padded.t, padded.p, padded.df, pooled_df)
    adjusted = adjustments.adjust(adjust, tested, alpha)
    is_computable = is_usable & (sample.squares[family.members, 0].sum(axis=0) > 0)
    shown = TTest(found.estimate, *(np.where(is_computable, part, np.nan) for part in found[1:]))
    return Comparisons(read, family, shown, adjusted, adjust, welch, alpha)
