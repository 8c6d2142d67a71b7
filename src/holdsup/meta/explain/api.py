"""What drives shrinkage and heterogeneity?"""

from collections.abc import Mapping, Sequence

from holdsup.errors import InputError
from holdsup.meta.data.observations import Observations, read_observations
from holdsup.meta.explain.covariates import Covariates
from holdsup.meta.explain.result import Explanation
from holdsup.meta.inference import Inference, checked_model
from holdsup.model.formula import Formula, Term, parse
from holdsup.stats.meta.models.regression import Model, Unbounded, fit
from holdsup.tables import Source

MOST_SCALE_COEFFICIENTS = 20


def explain(
    data: Source,
    *,
    location: Formula = None,
    scale: Formula = None,
    heterogeneity: str = "additive",
    method: str = "reml",
    test: str | None = None,
    floor: str = "fit",
    alpha: float = 0.05,
    measure: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Explanation:
    """Fit a meta-regression in which covariates explain the effect (location) and its heterogeneity (scale).

    Parameters
    ----------
    data : path, frame or mapping
        Replication pairs, as `estimate_o, se_o, estimate_r, se_r` or `r_o, n_o, r_r, n_r`: the outcome is original
        minus replication, with each original made positive. Or studies, in any form that `pool` reads.
    location, scale : str or list of str, optional
        Terms joined by ``+``: columns, ``log(x)``, ``x^2``, ``factor(x)``, ``a:b`` and ``a*b``. Text columns are
        factors. The scale terms model ln τ² or ln φ. A formula is never run as code.
    heterogeneity : {"additive", "multiplicative"}
        A row's variance is v + τ², or φv with φ at least 1.
    method : {"reml", "ml", "dl", "he", "pm", "sj", "ee"}
        The last five are for additive models without scale terms.
    test : {"hartung-knapp", "hartung-knapp-unfloored", "wald"}, optional
        By default Hartung-Knapp with its factor floored at 1, and Wald for equal effects.
    floor : {"fit", "after"}
        Whether φ ≥ 1 constrains the fit, or is applied only to the φ that is reported, as by Heyard and Held.
    alpha : float
        Intervals have level 1 − alpha.
    measure : str, optional
        The effect size to compute from group summaries, as in `pool`.
    columns, sheet, decimal
        Your own names for columns, as in ``{"estimate": "g"}``; a workbook's sheet; "point" or "comma".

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
    inference = Inference.checked(method, test, alpha)
    location_terms, scale_terms = parse(location, "location"), parse(scale, "scale")
    model = checked_model(heterogeneity, inference.method, floor, scaled=bool(scale_terms))
    variables = [variable for term in (*location_terms, *scale_terms) for variable in term]
    observations = read_observations(data, variables, measure=measure, columns=columns, sheet=sheet, decimal=decimal)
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
    try:
        fitted = fit(observations.y, observations.v, parts[0].design, parts[1].design, model)
    except Unbounded:
        raise InputError(
            "This likelihood has no maximum: the scale terms single out rows that the location fits exactly, and their "
            "φ goes to 0. Leave out --floor after, or remove the scale term with the rare level.",
            "floor",
        ) from None
    return Explanation(observations, *parts, fitted, inference)
