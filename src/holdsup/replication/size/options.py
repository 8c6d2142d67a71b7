from collections.abc import Sequence

from holdsup.options import Takes, option, varied
from holdsup.options.shared import POWER, CommandOptions
from holdsup.replication.options import N_COUNTS, NORMAL, ORIGINAL, SHRINKAGE, Judging, Scaling


class SizeOptions(CommandOptions, Judging, Scaling):
    question = "How large must the replication be?"
    about = "Gives its size and power under each success rule."
    example = "holdsup size --original 0.6 0.2 --n 12 --shrinkage 0.25"
    tables = ("sizes", "curves")

    original: Sequence[float] = option(ORIGINAL.label, ORIGINAL.help, kw_only=False, takes=Takes.STUDY)
    n: float | None = option("Original size", "Per group. With it, both studies are judged by t-tests.", default=None)
    n_counts: str = varied(N_COUNTS, more="The answer has the same unit.")
    normal: bool = NORMAL
    power: float = varied(POWER, more="From 0.3 to 0.9999.")
    shrinkage: float = varied(SHRINKAGE, more="The empirical Bayes prior estimates its own.")
    tau: float = option(
        "Heterogeneity τ", "The SD of true effects between studies.",
        "It is in the estimate's units. The conditional prior ignores it.",
        default=0.0,
    )  # fmt: skip
    design_prior: str = option(
        "Design prior", "Predictive allows for the original's uncertainty.",
        "The text and the main plot use the chosen prior; the table holds all three.",
        default="predictive",
        choices={"predictive": "predictive", "conditional": "conditional", "empirical-bayes": "empirical Bayes"},
    )  # fmt: skip
