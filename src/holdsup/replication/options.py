"""Options that the commands about success rules share."""

from typing import TYPE_CHECKING

from holdsup.options import Options, Section, Takes, option, varied
from holdsup.options.shared import CONFIDENCE

if TYPE_CHECKING:
    from holdsup.stats.replication.rules import Rules

RULES = Section("Success rules", 2)
_SIZES = Section("Small studies", 2)
_INTERVALS = Section("Intervals and ratios", 2)
DIRECTIONS = {"lower": "lower values", "higher": "higher values"}

ORIGINAL = option(
    "Original study", "Its estimate, with the standard error or both ends of the interval.",
    default=None, takes=Takes.STUDY,
)  # fmt: skip
N_COUNTS = option(
    "Sizes count", "It decides the degrees of freedom of the t-tests.", default="per-group", section=_SIZES,
    choices={"per-group": "each of two groups", "total": "two groups together", "pairs": "pairs, or one group"},
)  # fmt: skip
NORMAL = option(
    "Take estimates as normal", "For Fisher's z, and for results of z-tests.", "Sizes then give no t-tests.",
    default=False, section=_SIZES,
)  # fmt: skip
SHRINKAGE = option("Shrinkage", "The share of the effect expected to vanish.", default=0.0)


class Judging(Options):
    """The settings of the success rules."""

    level: float = option(
        "One-sided level", "The rules that combine two findings use its square.", default=0.025, section=RULES
    )
    bf_threshold: float = option(
        "Bayes factor limit", "Below this is a success.", default=1 / 3, unset="1/3", section=RULES
    )
    edgington_weight: float = option(
        "Edgington weight", "Of the second study, in weighted Edgington.", "The first has 1.",
        default=2.0, section=RULES,
    )  # fmt: skip
    require_same_sign: bool = option(
        "The wrong direction is never a success", "Switch it off for the rules as published.",
        "Some can then succeed with an estimate in the wrong direction.",
        default=True, section=RULES,
    )  # fmt: skip

    def rules(self) -> "Rules":
        from holdsup.stats.replication.rules import Rules

        return Rules(self.level, self.bf_threshold, self.edgington_weight, require_same_sign=self.require_same_sign)


class Scaling(Options):
    """How estimates and their intervals are given."""

    confidence: float = varied(CONFIDENCE, section=_INTERVALS)
    measure: str | None = option(
        "Estimates are", "Odds, risk and hazard ratios are ratios.",
        "Ratios and their intervals are analysed as logarithms; a standard error must be that of the logarithm.",
        default=None, section=_INTERVALS, choices={"difference": "differences", "ratio": "ratios"},
    )  # fmt: skip
