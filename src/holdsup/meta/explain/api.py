"""What drives shrinkage and heterogeneity?"""

from collections.abc import Sequence

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.data.observations import Observations, read_observations
from holdsup.meta.explain.covariates import Covariates
from holdsup.meta.explain.options import ExplainOptions
from holdsup.meta.explain.result import Explanation
from holdsup.meta.inference import Inference, checked_model
from holdsup.meta.options import ReadingEffects
from holdsup.model.formula import Term, parse
from holdsup.options import command
from holdsup.stats.meta.models.regression import Model, Unbounded, fit

MOST_SCALE_COEFFICIENTS = 20


@command(ExplainOptions)
def explain(options: ExplainOptions) -> Explanation:
    """Fit a meta-regression in which covariates explain the effect (location) and its heterogeneity (scale).

    Returns
    -------
    Explanation
        One row per coefficient, with `predict`, and the further tables "fit", "rows", "refits", "tests" and "profile".

    References
    ----------
    Heyard and Held (2025), PLoS One 20, e0327799.

    Examples
    --------
    >>> from holdsup import example
    >>> model = explain(example("made_up_project"), location="se_o + blinded", scale="same_strain")
    >>> model.columns()["term"]
    ['intercept', 'se_o', 'blinded[yes]', 'intercept', 'same_strain[yes]']
    """
    inference = Inference.checked(options.method, options.test, options.alpha, options.prediction, is_regression=True)
    location_terms, scale_terms = parse(options.location, "location"), parse(options.scale, "scale")
    model = checked_model(options.heterogeneity, inference.method, options.floor, scaled=bool(scale_terms))
    variables = [variable for term in (*location_terms, *scale_terms) for variable in term]
    observations = read_observations(
        options.data, variables, turning=options.turning, **options.keywords(ReadingEffects)
    )
    return explained(observations, location_terms, scale_terms, model, inference)


def model_parts(
    observations: Observations, location: Sequence[Term], scale: Sequence[Term]
) -> tuple[Covariates, Covariates]:
    """The two parts, once it is sure that the rows can carry them."""
    parts = Covariates.of("location", location, observations), Covariates.of("scale", scale, observations)
    p, q = (len(part.design.columns) for part in parts)
    if q > MOST_SCALE_COEFFICIENTS or p + q > len(observations.y):
        raise InputError(
            f"The model has {p} location and {q} scale coefficients. It needs as many rows as both together, and takes "
            f"at most {MOST_SCALE_COEFFICIENTS} for the scale. {observations.rows.usage} Use fewer terms or levels.",
            "scale",
        )
    return parts


def explained(
    observations: Observations, location: Sequence[Term], scale: Sequence[Term], model: Model, inference: Inference
) -> Explanation:
    parts = model_parts(observations, location, scale)
    y, v, _, q_spread, from_dividing = observations.weighed(parts[0].design)
    if inference.test == "kenward-roger" and not scale:
        inference = inference._replace(test="hartung-knapp")
    try:
        fitted = fit(y, v, parts[0].design, parts[1].design, model, q_spread, from_dividing)
    except Unbounded:
        raise InputError(
            "This likelihood has no maximum: the scale terms single out rows that the location fits exactly, and their "
            f"φ goes to 0. Leave out {Option('floor', 'after')}, or remove the scale term with the rare level.",
            "floor",
        ) from None
    return Explanation(observations, *parts, fitted, inference)
