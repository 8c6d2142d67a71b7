"""What do these studies say together?"""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from holdsup.errors import InputError, choice
from holdsup.meta.combined import combine
from holdsup.meta.data.studies import read_studies
from holdsup.meta.inference import Inference
from holdsup.meta.pool.result import Pooling
from holdsup.tables import Source

MOST_SUBGROUPS = 50


def pool(
    data: Source = None,
    *,
    estimate: ArrayLike | None = None,
    se: ArrayLike | None = None,
    variance: ArrayLike | None = None,
    measure: str | None = None,
    method: str = "reml",
    test: str | None = None,
    alpha: float = 0.05,
    prediction: str = "test",
    cluster: str | None = None,
    shared_controls: str = "split",
    by: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Pooling:
    """Pool studies by a random-effects meta-analysis.

    Parameters
    ----------
    data : path, frame or mapping
        One row per effect: `estimate` with `se` or `variance`; or `m_t, sd_t, n_t, m_c, sd_c, n_c` (or `sem_t, sem_c`);
        or `events_t, n_t, events_c, n_c`; or `r, n`. metafor's names work too. Incomplete rows are left out.
    estimate, se, variance : array_like
        Instead of `data`: the estimates, with their standard errors or their variances, but not both.
    measure : {"smd", "md", "md-pooled", "log-ratio", "nmd", "odds-ratio", "risk-ratio", "fisher-z"}, optional
        The effect size to compute from summaries. By default the table's own estimates are used, and without those
        Hedges' g for means and the odds ratio for counts.
    method : {"reml", "ml", "dl", "he", "pm", "sj", "ee"}
        The estimator of τ². "ee" is the equal-effects model.
    test : {"hartung-knapp", "hartung-knapp-unfloored", "wald"}, optional
        By default Hartung-Knapp with its factor floored at 1, and Wald for equal effects.
    alpha : float
        Intervals have level 1 − alpha.
    prediction : {"test", "hts"}
        The prediction interval: on the test's distribution, or that of Higgins, Thompson and Spiegelhalter.
    cluster : str, optional
        The column that names each effect's paper, for a three-level model. A column `paper` or `cluster` is used as is.
    shared_controls : {"split", "covariance", "ignore"}
        For rows with one control group: divide its size among them, or model their covariance (with `cluster`).
    by : str, optional
        The column of subgroups, each pooled with its own τ².
    columns, sheet, decimal
        Your own names for columns, as in ``{"estimate": "g"}``; a workbook's sheet; "point" or "comma".

    Returns
    -------
    Pooling
        With `estimate`, `se`, `lower`, `upper`, `p`, `tau2`, `i2` and `q`, the plots "forest" and "funnel", and the
        further tables ``table("effects")``, ``table("leave-one-out")`` and ``table("egger")``.

    Examples
    --------
    >>> from holdsup import example
    >>> pooled = pool(example("besson2016_exploration"), cluster="study", test="wald")
    >>> print(f"{pooled.estimate:.3f} {pooled.se:.3f}")
    -0.072 0.117
    >>> print(f"{pool(estimate=[0.9, 0.1], se=[0.2, 0.3]).tau2:.3f}")
    0.255
    """
    inference, hts = Inference.checked(method, test, alpha), choice("prediction", prediction, ("test", "hts")) == "hts"
    studies = read_studies(
        _source(data, estimate=estimate, se=se, variance=variance),
        measure=measure,
        labels=["subgroup"] if by else [],
        cluster=cluster,
        shared_controls=shared_controls,
        columns={**(columns or {}), **({"subgroup": by} if by else {})},
        sheet=sheet,
        decimal=decimal,
    )
    subgroups = {}
    if by:
        labels = np.array(studies.rows.labels("subgroup"), object)
        names = sorted(set(labels))
        if len(names) > MOST_SUBGROUPS:
            raise InputError(
                f"Column {by!r} has {len(names):,} different values, past the limit of {MOST_SUBGROUPS} subgroups. "
                "For a numeric covariate use explain.",
                "by",
            )
        subgroups = {name: combine(studies.subset(labels == name), inference) for name in names}
    return Pooling(combine(studies, inference), subgroups, hts)


def _source(data: Source, **arrays: ArrayLike | None) -> Source:
    given = {role: np.atleast_1d(values) for role, values in arrays.items() if values is not None}
    if "se" in given and "variance" in given:
        raise InputError("Both se and variance were given, and they could disagree. Give only one.", "variance")
    if data is not None and not given:
        return data
    if data is not None or "estimate" not in given or len(given) < 2:
        raise InputError("Give either a table, or estimate together with se or variance.", "data")
    shapes = [values.shape for values in given.values()]
    if shapes[0] != shapes[1] or len(shapes[0]) > 1:
        raise InputError(
            f"{' and '.join(given)} must be lists of one length, but their shapes are {shapes}.", "estimate"
        )
    return given
