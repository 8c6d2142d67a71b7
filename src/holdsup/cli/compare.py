from typing import Literal

import holdsup
from holdsup.cli.options import DataFile, Output, Reading
from holdsup.errors import InputError


def compare(
    data: DataFile,
    /,
    *,
    control: str | None = None,
    comparisons: Literal["all", "control"] | None = None,
    pair: list[tuple[str, str]] | None = None,
    adjust: str = "holm",
    test: Literal["welch", "pooled"] | None = None,
    alpha: float = 0.05,
    cluster: str | None = None,
    layout: Literal["long", "wide"] | None = None,
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """Which groups differ? Compares groups in pairs, with adjusted p-values and simultaneous intervals.

    Example: holdsup example plantgrowth && holdsup compare plantgrowth.csv --control ctrl --adjust dunnett

    Parameters
    ----------
    data
        A table with the columns group and value, or a column per group: CSV, TSV, XLSX, ODS, .pzfx, or - for
        standard input.
    control
        The control group.
    comparisons
        Default: control if one is named, else all.
    pair
        Two groups to compare, the second minus the first. Repeat it for several.
    adjust
        none, bonferroni, holm, hochberg, hommel, bh, dunnett, dunnett-step-down, tukey, tukey-step-down or shaffer.
    test
        Default: welch, but Dunnett's and Tukey's methods pool the variance.
    alpha
        The two-sided level for the whole family.
    cluster
        The column of cages or litters, where each had one treatment. Their means are then analysed.
    layout
        Needed only where the table leaves it open.
    """
    if pair and comparisons:
        raise InputError("Give either --comparisons or --pair, not both.")
    output.show(
        lambda: holdsup.compare(
            data,
            comparisons=pair or comparisons,
            control=control,
            adjust=adjust,
            test=test,
            alpha=alpha,
            cluster=cluster,
            layout=layout,
            **reading.keywords(),
        ),
        data,
    )
