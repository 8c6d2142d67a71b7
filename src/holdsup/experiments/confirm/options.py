from collections.abc import Mapping, Sequence
from typing import Any

from holdsup.experiments.compare.options import OF_MEASURED
from holdsup.experiments.options import BENEFIT, CAGES, DESIGNS, POOLING, T_TESTS, WEIGHT, ReadingGroups
from holdsup.options import Section, Takes, option, varied
from holdsup.options.shared import ALPHA, CommandOptions, Source

_SECOND = Section("Stage 2 in a table of its own")
_TEST = Section("Test and own comparisons")


class ConfirmOptions(CommandOptions, ReadingGroups):
    question = "What is the effect after both stages?"
    about = "Runs the planned test on the stage that picked a winner and the stage that repeated it."
    example = "holdsup example two_stages && holdsup confirm two_stages.csv --control vehicle --design pool"

    data: Source = option(
        "Data", "Columns stage, group and value (or mean, sd and n), or stage 1 alone.",
        "Stage 1 alone may have any form that compare reads.",
        kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    second: Source = option(
        "Stage 2", "Its columns are read like those of stage 1.",
        default=None, kw_only=False, section=_SECOND, takes=Takes.TABLE,
    )  # fmt: skip
    control: str | None = option(
        "Control group", "Effects are other − control.",
        default=None, takes=Takes.GROUP,
    )  # fmt: skip
    design: str | None = option(
        "Planned design", "Its estimate and test lead.", default=None, unset="the new animals alone", choices=DESIGNS
    )
    comparisons: str | Mapping[str, Any] | Sequence[Any] | None = varied(
        OF_MEASURED, help="Those among which the winner was picked.", unset="each with the control"
    )
    benefit: str | None = BENEFIT
    weight: float = varied(WEIGHT, more="Choose it before seeing stage 2.")
    cluster: str | None = CAGES
    second_sheet: str | int | None = option(
        "Sheet of stage 2", "Its name or number, in either workbook.", default=None, section=_SECOND
    )
    test: str = option("Test", "The t-test that was planned.", default="calibrated", section=_TEST, choices=T_TESTS)
    pooling: str = varied(POOLING, section=_TEST)
    alpha: float = varied(ALPHA, section=_TEST)
