from collections.abc import Mapping, Sequence

from holdsup.meta.options import MEASURE, MODEL, ReadingEffects, Regressing
from holdsup.options import Interface, Section, Takes, option, varied
from holdsup.options.shared import CommandOptions, Computing, Source

MOST_MODELS = 2**22
CRITERIA = {"aic": "AIC", "aicc": "AICc", "bic": "BIC", "loo": "leave-one-out deviance"}
_SCALE = Section("Terms for the heterogeneity")


class SelectOptions(CommandOptions, Regressing, ReadingEffects, Computing):
    question = "Which covariates matter?"
    about = "Fits every subset of the candidates and ranks the models."
    example = (
        "holdsup example made_up_project &&\n"
        'holdsup select made_up_project.csv --always se_o --candidates "blinded + species + log(citations)"'
    )
    tables = ("models", "sizes", "importance", "search")
    plots = ("sizes", "importance")

    data: Source = option(
        "Data", "Pairs (estimate_o, se_o, estimate_r, se_r) or studies (estimate, se), with covariates.",
        "A row that lacks any term is left out of all models.",
        kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    candidates: str | Sequence[str] | None = option(
        "Candidates", "Terms to choose among, joined by +. Each doubles the work.", default=None, takes=Takes.TERMS
    )
    always: str | Sequence[str] | None = option(
        "Always included", "Terms that are in every model.", default=None, takes=Takes.TERMS, synonym="location"
    )
    criterion: str = option(
        "Rank by", "Each trades fit against the number of terms.",
        "The leave-one-out deviance is −2 times the log density with which the other rows predict each row.",
        default="aic", choices=CRITERIA,
    )  # fmt: skip
    scale_candidates: str | Sequence[str] | None = option(
        "Candidates for the heterogeneity", "Scale terms to choose among.",
        default=None, section=_SCALE, takes=Takes.TERMS,
    )  # fmt: skip
    scale: str | Sequence[str] | None = option(
        "Always in the heterogeneity", "Scale terms that are in every model.",
        default=None, section=_SCALE, takes=Takes.TERMS,
    )  # fmt: skip
    method: str | None = option(
        "Likelihood", "The one that ranks the models.",
        "Where locations differ, a ranking by REML depends on the outcome's units. The best model is refitted by REML.",
        default=None, unset="ML, or REML if only the scale varies", section=MODEL, choices={"ml": "ML", "reml": "REML"},
    )  # fmt: skip
    keep: int = option(
        "Models listed", "How many of the best the table lists.", "Weights and importance count all models.",
        default=100_000, section=MODEL,
    )  # fmt: skip
    max_models: int = option(
        "Most models", "A search of more models than this is refused. The limit can only be lowered.",
        default=MOST_MODELS, section=MODEL, only=Interface.PYTHON,
    )  # fmt: skip
    measure: str | None = varied(MEASURE, more="Shared controls are split.", section=MODEL)
    needs: Mapping[str, str | Sequence[str]] | None = option(
        "Terms that need another", "The first term is let in only with the second.",
        "That holds in each part that has it. An interaction needs its parts.",
        default=None, section=MODEL, takes=Takes.CONDITIONS, metavar="TERM=OTHER",
    )  # fmt: skip
