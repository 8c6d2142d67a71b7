from typing import TYPE_CHECKING, Literal

import holdsup
from holdsup.cli.options import DataFile, Output, Reading, given
from holdsup.errors import InputError

if TYPE_CHECKING:
    from holdsup.report import Result


def explain(
    data: DataFile,
    /,
    *,
    location: str | None = None,
    scale: str | None = None,
    heterogeneity: Literal["additive", "multiplicative"] | None = None,
    method: str | None = None,
    test: str | None = None,
    floor: Literal["fit", "after"] | None = None,
    alpha: float | None = None,
    measure: str | None = None,
    predict: str | None = None,
    table: Literal["coefficients", "fit", "rows", "refits", "tests", "profile"] | None = None,
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """What drives shrinkage and heterogeneity? A meta-regression for the effect and for its spread.

    Example: holdsup example made_up_project &&
    holdsup explain made_up_project.csv --location "se_o + blinded" --scale same_strain

    Parameters
    ----------
    data
        Pairs (estimate_o, se_o, estimate_r, se_r) or studies (as for pool), with covariates.
    location
        What the effect depends on. Join terms by +: columns, log(x), x^2, factor(x), a:b, a*b.
    scale
        What the heterogeneity depends on.
    heterogeneity
        A row's variance is v + τ² (additive, the default) or φv (multiplicative).
    method
        reml (default) or ml; for additive models without scale terms also dl, he, pm, sj or ee.
    test
        hartung-knapp (default; never narrower than Wald), hartung-knapp-unfloored or wald.
    floor
        Whether φ ≥ 1 constrains the fit (default), or is applied after it.
    alpha
        Intervals have level 1 − alpha. Default: 0.05.
    measure
        The effect size to compute from group summaries, as for pool.
    predict
        A table of new rows; gives their predictions instead of the coefficients.
    table
        Give this table alone. Plots: band (band-2, ... for further covariates), differences, standardised, qq.
    """
    if predict and table:
        raise InputError("--predict and --table each choose what is shown. Give only one.")
    options = given(
        location=location,
        scale=scale,
        heterogeneity=heterogeneity,
        method=method,
        test=test,
        floor=floor,
        alpha=alpha,
        measure=measure,
    )

    def compute() -> "Result":
        model = holdsup.explain(data, **options, **reading.keywords())
        return model.predict(predict, decimal=reading.decimal) if predict else model.table(table)

    output.show(compute, data, predict)
