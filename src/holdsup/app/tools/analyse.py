"""The tools for an experiment's own measurements."""

from typing import Any

import holdsup
from holdsup.app.declaration import Field, Roles, Section, Tool
from holdsup.app.kinds import COLUMN, GROUP, TEXT, Kind, one_of, parts
from holdsup.app.tools.design_keys import read_pair
from holdsup.app.tools.shared import ALPHA, AUTOMATIC, OMEGA, T_TESTS, reading, table
from holdsup.errors import InputError
from holdsup.report import Result
from holdsup.stats.experiments import adjustments
from holdsup.tables.groups import LAYOUTS

_LAYOUT = Field(
    "layout",
    "Layout",
    "Needed only where the table leaves it open.",
    one_of(AUTOMATIC | {"long": "A row per animal", "wide": "A column per group"}),
    wide=True,
)
_CAGES = Field("cluster", "Column of cages", "If each cage or litter had one treatment.", COLUMN, wide=True)
_PAIRS = Kind("lines", lambda text: list(map(read_pair, parts(text, "\n"))))


def _compare(pair: list[tuple[str, str]] | None = None, comparisons: str | None = None, **keywords: Any) -> Result:
    if pair and comparisons:
        raise InputError("Own pairs replace the comparisons. Set those to Automatic, or remove the pairs.", "pair")
    return holdsup.compare(comparisons=pair or comparisons, **keywords)


COMPARE = Tool(
    "compare",
    "Compare groups",
    "Which groups differ?",
    "Compares groups in pairs, with adjusted p-values and simultaneous intervals.",
    [
        Section("Your experiment", folded=False, fields=[
            table("Columns group and value; a column per group; or group, mean, sd and n.",
                  {"plantgrowth.csv": {"control": "ctrl"}, "toothgrowth.csv": {}}),
            Field("control", "Control group", "Effects are other − control.", GROUP),
            Field("comparisons", "Comparisons", "Automatic: all pairs, unless a control is named.",
                  one_of(AUTOMATIC | {"all": "All pairs", "control": "Each with control"})),
            Field("adjust", "Adjustment", "Guards against false findings among many comparisons.",
                  one_of(adjustments.NAMES), wide=True),
            _CAGES,
        ]),
        Section("Test and own pairs", [
            Field("test", "Test", "Welch allows unequal spread.", one_of(AUTOMATIC | T_TESTS)),
            ALPHA,
            Field("pair", "Own pairs", "One a line: the first minus the second.", _PAIRS, hint="drug vs vehicle"),
        ]),
        reading(_LAYOUT),
    ],
    Roles(LAYOUTS),
    call=_compare,
)  # fmt: skip
CONFIRM = Tool(
    "confirm",
    "Confirm a winner",
    "What is the effect after both stages?",
    "Combines the stage that picked a winner with the stage that repeated it.",
    [
        Section("Your experiment", folded=False, fields=[
            table("Columns stage, group and value (or mean, sd and n), or stage 1 alone.",
                  {"two_stages.csv": {"control": "vehicle"}}),
            Field("control", "Control group", "One of the two repeated groups.", GROUP),
            OMEGA,
            _CAGES,
        ]),
        Section("Stage 2 in a table of its own", [
            table("Its columns are read like those of stage 1.", {}, key="second", label="Stage 2", also="None"),
            Field("second_sheet", "Sheet of stage 2", "Its name or number, in either workbook.", TEXT, wide=True),
        ]),
        Section("Test", [Field("test", "Test", "For the classical designs.", one_of(T_TESTS)), ALPHA]),
        reading(_LAYOUT),
    ],
    Roles(LAYOUTS, optional=["stage"]),
)  # fmt: skip
