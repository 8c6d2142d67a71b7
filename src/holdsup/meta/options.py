"""Options that the meta-analytic commands share."""

from collections.abc import Sequence

from holdsup.options import Options, Section, Takes, option, varied
from holdsup.options.shared import ALPHA, CONFIDENCE, READING, Reading

MODEL = Section("Model", 1)
METHODS = {
    "reml": "REML",
    "ml": "ML",
    "dl": "DerSimonian–Laird",
    "he": "Hedges",
    "pm": "Paule–Mandel",
    "sj": "Sidik–Jonkman",
    "ee": "equal effects",
}
TESTS = {
    "hartung-knapp": "Hartung–Knapp test",
    "hartung-knapp-unfloored": "Hartung–Knapp test with κ not floored at 1",
    "wald": "Wald test",
}
REGRESSION_TESTS = TESTS | {"kenward-roger": "Hartung–Knapp test with Kenward and Roger's allowance for scale terms"}
PREDICTIONS = {"averaged": "averaged over τ²", "test": "as the test", "hts": "Higgins et al."}
WEIGHTS = {"fitted": "by size and the fitted effect", "own": "by each study's own variance"}
TURNING = {"allow": "test what exceeds it", "ignore": "test against 0"}
_MEASURES = {
    "smd": "Hedges' g",
    "md": "mean difference",
    "md-pooled": "mean difference with a pooled SD",
    "log-ratio": "log ratio of means",
    "nmd": "normalised mean difference in %",
    "odds-ratio": "log odds ratio",
    "risk-ratio": "log risk ratio",
    "fisher-z": "Fisher z",
    "difference": "own estimates that are differences",
    "ratio": "own estimates that are ratios",
}

METHOD = option(
    "Estimator of τ²", "The variance of true effects is τ².", default="reml", section=MODEL, choices=METHODS
)
TEST = option(
    "Test", "With few studies, Wald passes too many null effects.",
    default=None, unset="Hartung–Knapp, never narrower than Wald; Wald for equal effects", section=MODEL, choices=TESTS,
)  # fmt: skip
PREDICTION = option(
    "Prediction interval", "For a new study's effect.",
    "All but the first take τ² as known, and cover too little with few studies.",
    default=None, unset="averaged; as the test for Wald's and the unfloored one", section=MODEL, choices=PREDICTIONS,
)  # fmt: skip
MEASURE = option(
    "Effect size", "What to compute from group summaries, or the scale of the table's own estimates.",
    default=None, unset="the table's own estimates, or else Hedges' g for means and the odds ratio for counts",
    choices=_MEASURES,
)  # fmt: skip
CLUSTER = option(
    "Column of papers", "Allows for several effects from one paper.",
    "It fits variances between and within papers, by REML or ML.",
    default=None, unset="a column named paper or cluster, if there is one", takes=Takes.COLUMN,
)  # fmt: skip
SHARED_CONTROLS = option(
    "Shared control groups", "For rows that were compared with the same animals.",
    "Their covariance can be modelled only with a column of papers.",
    default="split", section=MODEL,
    choices={"split": "split their size", "covariance": "model the covariance", "ignore": "ignore the sharing"},
)  # fmt: skip


class ReadingEffects(Reading):
    """What `read_observations` takes."""

    measure: str | None = MEASURE
    weights: str = option(
        "Weights of small studies", "Their own variances bias the mean and invent heterogeneity.",
        "metafor uses each study's own.",
        default="fitted", section=MODEL, choices=WEIGHTS,
    )  # fmt: skip
    confidence: float = varied(CONFIDENCE, help="Of the intervals in the table.", section=READING)
    control: str | Sequence[str] | None = option(
        "Control arm", "Its label, where the table has a row for each arm.",
        default=None, unset="control, vehicle, placebo and the like",
        section=READING, takes=Takes.LINES, metavar="LABEL",
    )  # fmt: skip


class ReadingStudies(ReadingEffects):
    """What `read_studies` takes."""

    cluster: str | None = CLUSTER
    shared_controls: str = SHARED_CONTROLS


class Regressing(Options):
    """The model of `explain` and `select`."""

    heterogeneity: str = option(
        "Heterogeneity", "Adds τ² to each variance, or multiplies it by φ.",
        default="additive", section=MODEL, choices={"additive": "additive", "multiplicative": "multiplicative"},
    )  # fmt: skip
    floor: str = option(
        "φ ≥ 1 is applied", "Multiplicative models only.",
        "Either φ ≥ 1 constrains the fit, or the fit is free and only the φ that is shown is floored.",
        default="fit", section=MODEL, choices={"fit": "in the fit", "after": "after it"},
    )  # fmt: skip
    test: str | None = varied(
        TEST,
        unset="Hartung–Knapp, with Kenward–Roger for scale terms; Wald for equal effects",
        choices=REGRESSION_TESTS,
    )
    turning: str = option(
        "Shrinkage from turning pairs", "Making each original positive gives some where there is none.",
        "It changes p-values only.",
        default="allow", section=MODEL, choices=TURNING,
    )  # fmt: skip
    alpha: float = varied(ALPHA, section=MODEL)
