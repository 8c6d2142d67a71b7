"""The tools for an experiment's own measurements."""

import holdsup
from holdsup.app.declaration import Roles, Tool
from holdsup.app.fields import fields_of, table
from holdsup.experiments.compare.options import CompareOptions, OwnComparisons, with_own_comparisons
from holdsup.experiments.confirm.options import ConfirmOptions
from holdsup.tables.groups import ALIASES, LAYOUTS

_OWN = fields_of(
    OwnComparisons,
    pair={"help": "One a line: the first minus the second.", "hint": "drug vs vehicle"},
    contrast={"hint": "ctrl=-1, trt1=1/2, trt2=1/2"},
)
COMPARE = Tool(
    "compare",
    CompareOptions,
    "Compare groups",
    "Your experiment",
    fields_of(CompareOptions, data=table({"plantgrowth.csv": {"control": "ctrl"}, "toothgrowth.csv": {}})) + _OWN,
    Roles(LAYOUTS, ALIASES),
    call=lambda **keywords: holdsup.compare(**with_own_comparisons(keywords)),
)
CONFIRM = Tool(
    "confirm",
    ConfirmOptions,
    "Confirm a winner",
    "Your experiment",
    fields_of(ConfirmOptions, data=table({"two_stages.csv": {"control": "vehicle"}})) + _OWN,
    Roles(LAYOUTS, ALIASES, optional=["stage"]),
    call=lambda **keywords: holdsup.confirm(**with_own_comparisons(keywords)),
)
