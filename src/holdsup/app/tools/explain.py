"""The tools that explain shrinkage and heterogeneity. Formulas go to the library's parser, and never run as code."""

from typing import Any

import holdsup
from holdsup.app.declaration import Field, Roles, Section, Tool
from holdsup.app.kinds import INTEGER, TERMS, Kind, one_of, parts
from holdsup.app.tools.shared import ALPHA, AUTOMATIC, MEASURE, META_TEST, METHOD, reading, table
from holdsup.errors import InputError
from holdsup.files import Upload
from holdsup.meta.data.observations import OBSERVED_ALIASES, observed_layouts
from holdsup.meta.select.analysis import CRITERIA
from holdsup.report import Result

_ROLES = Roles(observed_layouts(None), OBSERVED_ALIASES, ["study"])
_DATA = "Pairs (estimate_o, se_o, estimate_r, se_r) or studies (estimate, se), with covariates."

_MODEL = [
    Field("heterogeneity", "Heterogeneity", "Adds τ² to each variance, or multiplies it by φ.",
          one_of(("additive", "multiplicative"))),
    Field("floor", "φ ≥ 1 is applied", "Multiplicative models only.",
          one_of({"fit": "In the fit", "after": "After it"})),
    META_TEST,
    MEASURE,
    ALPHA,
]  # fmt: skip


def _explain(predict: Upload | None = None, **keywords: Any) -> Result:
    model = holdsup.explain(**keywords)
    return model.predict(predict, decimal=keywords.get("decimal")) if predict else model


def _read_needs(text: str) -> dict[str, list[str]]:
    needs: dict[str, list[str]] = {}
    for line in parts(text, "\n"):
        term, sign, other = line.partition("=")
        if not sign:
            raise InputError(f"Write each line as TERM = OTHER, but one is {line[:60]!r}.")
        needs.setdefault(term.strip(), []).append(other.strip())
    return needs


EXPLAIN = Tool(
    "explain",
    "Fit a model",
    "What drives shrinkage and heterogeneity?",
    "A meta-regression for the effect and for its spread.",
    [
        Section("Your project", folded=False, fields=[
            table(_DATA, {
                "made_up_project.csv": {"location": "se_o + blinded", "scale": "same_strain"},
                "besson2016_exploration.csv": {"location": "species"},
            }),
            Field("location", "The effect depends on", "Join terms by +: columns, log(x), x^2, a:b or a*b.", TERMS),
            Field("scale", "The heterogeneity depends on", "Blank: it is the same for every row.", TERMS),
        ]),
        Section("Model", [METHOD, *_MODEL]),
        Section("Predict new rows", [
            table("Their covariates. The predictions then replace the model's report.", {}, key="predict",
                  label="New rows", also="None", role="option"),
        ]),
        reading(),
    ],
    _ROLES,
    call=_explain,
)  # fmt: skip
SELECT = Tool(
    "select",
    "Select covariates",
    "Which covariates matter?",
    "Fits every subset of the candidates and ranks the models.",
    [
        Section("Your project", folded=False, fields=[
            table(_DATA, {"made_up_project.csv": {"always": "se_o", "candidates": "blinded + species + n_authors"}}),
            Field("candidates", "Candidates", "Terms to choose among, joined by +. Each doubles the work.", TERMS),
            Field("always", "Always included", "Terms that are in every model.", TERMS),
            Field("criterion", "Rank by", "Each trades fit against the number of terms.", one_of(CRITERIA), wide=True),
        ]),
        Section("Terms for the heterogeneity", [
            Field("scale_candidates", "Candidates for the heterogeneity", "Terms to choose among.", TERMS),
            Field("scale", "Always in the heterogeneity", "Terms that are in every model.", TERMS),
        ]),
        Section("Model", [
            Field("method", "Likelihood", "That ranks the models.", one_of(AUTOMATIC | {"ml": "ML", "reml": "REML"})),
            Field("keep", "Models listed", "The best, in the table.", INTEGER),
            *_MODEL,
            Field("needs", "Terms that need another", "One a line. The first is let in only with the second.",
                  Kind("lines", _read_needs), hint="share_senior = n_authors"),
        ]),
        reading(),
    ],
    _ROLES,
    button="Rank the models",
)  # fmt: skip
