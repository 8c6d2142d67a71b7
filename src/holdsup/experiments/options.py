"""Options that the commands about experiments share."""

from holdsup.options import Takes, option
from holdsup.options.shared import READING, Reading

DESIGNS = {
    "standard": "standard",
    "pool": "repeat and pool",
    "replace": "repeat and replace",
    "bayes": "Bayesian mixture",
}
T_TESTS = {"calibrated": "calibrated Welch", "welch": "plain Welch", "pooled": "pooled variance"}
USUAL_TEST = "calibrated Welch, but pooled for Dunnett's and Tukey's methods"
ADJUSTMENTS = {
    "none": "no adjustment",
    "bonferroni": "Bonferroni",
    "holm": "Holm",
    "hochberg": "Hochberg",
    "hommel": "Hommel",
    "bh": "Benjamini–Hochberg",
    "dunnett": "Dunnett",
    "dunnett-step-down": "step-down Dunnett",
    "tukey": "Tukey",
    "tukey-step-down": "step-down Tukey",
    "shaffer": "Shaffer S2",
}

WEIGHT = option("Weight ω", "The Bayesian design's prior trust in stage 1.", default=0.5, synonym="omega")
BENEFIT = option(
    "Benefit", "Which values are better, so that a harmful treatment cannot win.",
    default=None, unset="either direction wins", choices={"higher": "higher", "lower": "lower"},
)  # fmt: skip
POOLING = option(
    "Pooling", "How repeat-and-pool joins its stages.", "Merging ignores any shift between them, as in the paper.",
    default="blocked", choices={"blocked": "blocked on stage", "merged": "merged"},
)  # fmt: skip
COMPARISONS = option(
    "Comparisons", "Which groups are compared.",
    default=None, unset="all pairs, unless a control is named",
    choices={"all": "all pairs", "control": "each with control"},
)  # fmt: skip
FACTORIAL = {"main-effects": "main effects", "interactions": "interactions", "simple-effects": "simple effects"}
CAGES = option(
    "Column of cages", "If each cage or litter had one treatment.", "Their means are then analysed.",
    default=None, takes=Takes.COLUMN,
)  # fmt: skip
PAIR = option(
    "Own pairs", "Two groups to compare, the second minus the first.", default=None, takes=Takes.PAIRS, metavar="A B"
)
CONTRAST = option(
    "Own contrasts", 'Weights of groups that add up to 0, as in "A=1, B=-1/2, C=-1/2".',
    default=None, takes=Takes.LINES, metavar="WEIGHTS",
)  # fmt: skip


class ReadingGroups(Reading):
    """What `read_groups` takes."""

    cluster: str | None = CAGES
    layout: str | None = option(
        "Layout", "Needed only where the table leaves it open.",
        default=None, section=READING,
        choices={"long": "a row per animal", "wide": "a column per group", "rows": "a row per group"},
    )  # fmt: skip
    outcome: str | None = option(
        "Kind of outcome", "Needed only where every value is 0 or 1.",
        default=None, section=READING, choices={"continuous": "a measurement"},
    )  # fmt: skip
