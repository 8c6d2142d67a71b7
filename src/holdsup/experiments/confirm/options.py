from holdsup.experiments.options import CAGES, T_TESTS, WEIGHT, ReadingGroups
from holdsup.options import Section, Takes, option, varied
from holdsup.options.shared import ALPHA, CommandOptions, Source

_SECOND = Section("Stage 2 in a table of its own")
_TEST = Section("Test", 1)


class ConfirmOptions(CommandOptions, ReadingGroups):
    question = "What is the effect after both stages?"
    about = "Combines the stage that picked a winner with the stage that repeated it."
    example = "holdsup example two_stages && holdsup confirm two_stages.csv --control vehicle"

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
        "Control group", "One of the two repeated groups.", "The effect is the other minus this one.",
        default=None, takes=Takes.GROUP,
    )  # fmt: skip
    weight: float = varied(WEIGHT, more="Choose it before seeing stage 2.")
    cluster: str | None = CAGES
    second_sheet: str | int | None = option(
        "Sheet of stage 2", "Its name or number, in either workbook.", default=None, section=_SECOND
    )
    test: str = option(
        "Test", "For the intervals of the classical designs.", default="welch", section=_TEST, choices=T_TESTS
    )
    alpha: float = varied(ALPHA, section=_TEST)
