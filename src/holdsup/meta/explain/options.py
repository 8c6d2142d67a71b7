from collections.abc import Sequence
from typing import Any

import holdsup
from holdsup.meta.options import MEASURE, METHOD, MODEL, PREDICTION, ReadingEffects, Regressing
from holdsup.options import Options, Section, Takes, option, varied
from holdsup.options.shared import CommandOptions, Source


class ExplainOptions(CommandOptions, Regressing, ReadingEffects):
    question = "What drives shrinkage and heterogeneity?"
    about = "A meta-regression for the effect and for its spread."
    example = (
        "holdsup example made_up_project &&\n"
        'holdsup explain made_up_project.csv --location "se_o + blinded" --scale same_strain'
    )
    tables = ("coefficients", "fit", "rows", "refits", "tests", "profile")
    plots = ("band (band-2, ... for further covariates)", "differences", "standardised", "qq")

    data: Source = option(
        "Data", "Pairs (estimate_o, se_o, estimate_r, se_r) or studies (estimate, se), with covariates.",
        "For pairs the outcome is original minus replication, with each original made positive. Studies may have any "
        "form that pool reads.",
        kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    location: str | Sequence[str] | None = option(
        "The effect depends on", "Join terms by +: columns, log(x), x^2, factor(x), a:b or a*b.",
        "Text columns are factors. A formula is never run as code.",
        default=None, takes=Takes.TERMS,
    )  # fmt: skip
    scale: str | Sequence[str] | None = option(
        "The heterogeneity depends on", "Terms for ln τ² or ln φ.",
        default=None, unset="it is the same for every row", takes=Takes.TERMS,
    )  # fmt: skip
    method: str = varied(METHOD, more="All but REML and ML are for additive models without scale terms.")
    prediction: str | None = PREDICTION
    measure: str | None = varied(MEASURE, more="Shared controls are split.", section=MODEL)


class Predicting(Options):
    """The command line's and the app's way to `Explanation.predict`."""

    predict: Source = option(
        "New rows", "A table of their covariates. The predictions then replace the model's report.",
        default=None, section=Section("Predict new rows", 2), takes=Takes.TABLE,
    )  # fmt: skip


def explain_or_predict(predict: Source = None, **keywords: Any) -> Any:
    model = holdsup.explain(**keywords)
    return model.predict(predict, decimal=keywords.get("decimal")) if predict else model
