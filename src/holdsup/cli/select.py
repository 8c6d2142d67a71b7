from typing import Annotated, Literal

from cyclopts import Parameter

import holdsup
from holdsup.cli.options import DataFile, Output, Reading, assignments, given


def select(
    data: DataFile,
    /,
    *,
    candidates: str | None = None,
    always: Annotated[str | None, Parameter(name=["--always", "--location"])] = None,
    scale_candidates: str | None = None,
    scale: str | None = None,
    needs: list[str] | None = None,
    heterogeneity: Literal["additive", "multiplicative"] | None = None,
    method: str | None = None,
    criterion: str | None = None,
    test: str | None = None,
    floor: Literal["fit", "after"] | None = None,
    alpha: float | None = None,
    measure: str | None = None,
    keep: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    table: Literal["models", "sizes", "importance"] | None = None,
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """Which covariates matter? Fits every subset of the candidates and ranks the models.

    Example: holdsup example made_up_project &&
    holdsup select made_up_project.csv --always se_o --candidates "blinded + species + log(citations)"

    Parameters
    ----------
    data
        Pairs or studies with covariates, as for explain.
    candidates
        The location terms to choose among, joined by +.
    always
        The location terms in every model.
    scale_candidates
        The scale terms to choose among.
    scale
        The scale terms in every model.
    needs
        TERM=OTHER lets a term in only together with another. Repeat it for several.
    heterogeneity
        A row's variance is v + τ² (additive, the default) or φv (multiplicative).
    method
        The likelihood that ranks the models: ml or reml. Default: ml where locations differ, and otherwise reml.
    criterion
        aic (default), aicc, bic, or loo for leave-one-out.
    test
        For the best model: hartung-knapp (default), hartung-knapp-unfloored or wald.
    floor
        Whether φ ≥ 1 constrains the fit (default), or is applied after it.
    alpha
        Intervals have level 1 − alpha. Default: 0.05.
    measure
        The effect size to compute from group summaries, as for pool.
    keep
        How many of the best models the table lists. Default: 100000.
    workers
        Threads. Default: all cores.
    scheduler
        The address of a Dask scheduler to run on.
    table
        Give this table alone. Plots: sizes, importance.
    """
    rules: dict[str, list[str]] = {}
    for word in needs or ():
        for term, other in assignments("needs", [word]).items():
            rules.setdefault(term, []).append(other)
    options = given(
        candidates=candidates,
        always=always,
        scale_candidates=scale_candidates,
        scale=scale,
        needs=rules,
        heterogeneity=heterogeneity,
        method=method,
        criterion=criterion,
        test=test,
        floor=floor,
        alpha=alpha,
        measure=measure,
        keep=keep,
        workers=workers,
        scheduler=scheduler,
    )
    output.show(lambda: holdsup.select(data, **options, **reading.keywords()).table(table), data)
