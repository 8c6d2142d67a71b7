from typing import Annotated, Any, Literal

from cyclopts import Parameter

import holdsup
from holdsup.cli.options import DataFile, Output, Reading
from holdsup.errors import InputError


def confirm(
    data: DataFile | None = None,
    second: DataFile | None = None,
    /,
    *,
    control: str | None = None,
    summary: list[tuple[int, str, float, float, int]] | None = None,
    weight: Annotated[float, Parameter(alias="--omega")] = 0.5,
    test: Literal["welch", "pooled"] = "welch",
    alpha: float = 0.05,
    cluster: str | None = None,
    layout: Literal["long", "wide"] | None = None,
    second_sheet: str | None = None,
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """What is the effect after both stages? Combines a screening stage and a confirming stage.

    Example: holdsup example two_stages && holdsup confirm two_stages.csv --control vehicle

    Parameters
    ----------
    data
        A table with the columns stage, group and value (or mean, sd and n), or stage 1 alone.
    second
        Stage 2, if it is in a file of its own.
    control
        Which of the two repeated groups is the control. The effect is the other minus this one.
    summary
        STAGE GROUP MEAN SD N, in place of a file. Give it four times.
    weight
        ω, the prior weight of stage 1.
    test
        For the intervals of the three classical designs.
    alpha
        Intervals have level 1 − alpha.
    cluster
        The column of cages or litters, where each had one treatment. Their means are then analysed.
    layout
        Needed only where the table leaves it open.
    second_sheet
        The sheet that holds stage 2.
    """
    if (data is None) == (summary is None):
        raise InputError("Give either a file or --summary STAGE GROUP MEAN SD N for each stage and group.")
    source: Any = data or dict(
        zip(("stage", "group", "mean", "sd", "n"), zip(*summary or (), strict=True), strict=True)
    )
    options: dict[str, Any] = {"control": control, "weight": weight, "test": test, "alpha": alpha, "layout": layout}
    output.show(
        lambda: holdsup.confirm(
            source, second, cluster=cluster, second_sheet=second_sheet, **options, **reading.keywords()
        ),
        data,
        second,
    )
