"""The tools that explain shrinkage and heterogeneity. Formulas go to the library's parser, and never run as code."""

from holdsup.app.declaration import Roles, Tool
from holdsup.app.fields import fields_of, table
from holdsup.meta.data.observations import OBSERVED_ALIASES, observed_layouts
from holdsup.meta.explain.options import ExplainOptions, Predicting, explain_or_predict
from holdsup.meta.select.options import SelectOptions

_ROLES = Roles(observed_layouts(None), OBSERVED_ALIASES, ["study"])
_MODELS = {
    "made_up_project.csv": {"location": "se_o + blinded", "scale": "same_strain"},
    "besson2016_exploration.csv": {"location": "species"},
}
_SEARCHES = {"made_up_project.csv": {"always": "se_o", "candidates": "blinded + species + n_authors"}}

EXPLAIN = Tool(
    "explain",
    ExplainOptions,
    "Fit a model",
    "Your project",
    fields_of(ExplainOptions, data=table(_MODELS)) + fields_of(Predicting),
    _ROLES,
    call=explain_or_predict,
)
SELECT = Tool(
    "select",
    SelectOptions,
    "Select covariates",
    "Your project",
    fields_of(SelectOptions, data=table(_SEARCHES), needs={"hint": "share_senior = n_authors"}),
    _ROLES,
    button="Rank the models",
)
