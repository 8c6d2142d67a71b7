from typing import Literal

import holdsup
from holdsup.cli.options import DataFile, Output, Reading, given


def pool(
    data: DataFile,
    /,
    *,
    measure: str | None = None,
    method: str | None = None,
    test: str | None = None,
    alpha: float | None = None,
    prediction: Literal["test", "hts"] | None = None,
    cluster: str | None = None,
    shared_controls: Literal["split", "covariance", "ignore"] | None = None,
    by: str | None = None,
    table: Literal["fits", "effects", "leave-one-out", "egger"] | None = None,
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """What do these studies say together? A meta-analysis of estimates or of group summaries.

    Example: holdsup example besson2016_exploration &&
    holdsup pool besson2016_exploration.csv --measure smd --cluster study --by species

    Parameters
    ----------
    data
        One row per effect: estimate with se or variance; or m_t, sd_t, n_t, m_c, sd_c, n_c (or sem_t, sem_c); or
        events_t, n_t, events_c, n_c; or r, n.
    measure
        The effect size to compute from summaries: smd, md, md-pooled, log-ratio, nmd, odds-ratio, risk-ratio or
        fisher-z. Default: the table's own estimates, or else smd for means and odds-ratio for counts.
    method
        The estimator of τ²: reml (default), ml, dl, he, pm, sj, or ee for equal effects.
    test
        hartung-knapp (default; never narrower than Wald), hartung-knapp-unfloored or wald.
    alpha
        Intervals have level 1 − alpha. Default: 0.05.
    prediction
        The prediction interval: on the test's distribution (default), or Higgins, Thompson and Spiegelhalter's.
    cluster
        The column that names each effect's paper, for a three-level model.
    shared_controls
        For rows with one control group: split its size (default), model their covariance, or ignore it.
    by
        The column of subgroups.
    table
        Give this table alone. Plots: forest, funnel.
    """
    options = given(
        measure=measure,
        method=method,
        test=test,
        alpha=alpha,
        prediction=prediction,
        cluster=cluster,
        shared_controls=shared_controls,
        by=by,
    )
    output.show(lambda: holdsup.pool(data, **options, **reading.keywords()).table(table), data)
