"""The tools for a finding and its replication."""

from holdsup.app.declaration import Field, Roles, Section, Tool
from holdsup.app.kinds import COLUMN, NUMBER, STUDY, one_of
from holdsup.app.tools.shared import AUTOMATIC, DIRECTIONS, POWER, RULES, SHRINKAGE, reading, table
from holdsup.tables import pairs

_TYPED = ("data", "none")
_EITHER = "Give its standard error, or both ends of its interval."
_INTERVALS = Section(
    "Intervals and ratios",
    [
        Field("confidence", "Interval coverage", "Of the intervals that you give.", NUMBER),
        Field("measure", "Estimates are", "Odds, risk and hazard ratios are ratios.",
              one_of(AUTOMATIC | {"difference": "Differences", "ratio": "Ratios"})),
    ],
)  # fmt: skip

ASSESS = Tool(
    "assess",
    "Assess a replication",
    "Did it replicate?",
    "Judges one pair of studies, or a whole project, by every success rule.",
    [
        Section("Your studies", folded=False, fields=[
            table("A row per pair: estimate_o, se_o, estimate_r and se_r, or intervals, or correlations.",
                  {"made_up_pairs.csv": {}, "made_up_project.csv": {}}, also="One pair"),
            Field("original", "Original study", _EITHER, STUDY, "0.6 0.2", when=_TYPED),
            Field("replication", "Replication", _EITHER, STUDY, "0.3 0.1", when=_TYPED),
            Field("by", "Success rates by", "A column of subgroups.", COLUMN),
            Field("benefit", "Benefit means", "If fixed in advance.", one_of({"": "As original"} | DIRECTIONS)),
        ]),
        RULES,
        _INTERVALS,
        reading(),
    ],
    Roles(pairs.LAYOUTS, pairs.ALIASES, ["study"]),
)  # fmt: skip
SIZE = Tool(
    "size",
    "Size a replication",
    "How large must the replication be?",
    "Gives its size and power under each success rule. The numbers that it opens with are made up.",
    [
        Section("The original finding", folded=False, fields=[
            Field("original", "Original study", _EITHER, STUDY, "0.6 0.2"),
            Field("n", "Original size", "Per group or in all. The answer has the same unit.", NUMBER, "12"),
            POWER,
            SHRINKAGE,
            Field("tau", "Heterogeneity τ", "The SD of true effects between studies.", NUMBER),
            Field("design_prior", "Design prior", "Predictive allows for the original's uncertainty.",
                  one_of(("predictive", "conditional", "empirical-bayes")), wide=True),
        ]),
        RULES,
        _INTERVALS,
    ],
)  # fmt: skip
