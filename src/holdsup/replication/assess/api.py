"""Did it replicate?"""

from collections.abc import Mapping, Sequence

from holdsup.errors import InputError
from holdsup.replication.assess.result import Assessment
from holdsup.replication.rules.labels import further
from holdsup.replication.rules.scoring import benefit_sign, scores_of
from holdsup.stats.replication.conventions import oriented
from holdsup.stats.replication.regions import Evidence
from holdsup.stats.replication.rules import Rules
from holdsup.tables import Source
from holdsup.tables.pairs import read_pairs, typed_pair


def assess(
    data: Source = None,
    *,
    original: Sequence[float] | None = None,
    replication: Sequence[float] | None = None,
    by: str | None = None,
    benefit: str | None = None,
    level: float = 0.025,
    bf_threshold: float = 1 / 3,
    edgington_weight: float = 2.0,
    require_same_sign: bool = True,
    confidence: float = 0.95,
    measure: str | None = None,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Assessment:
    """Did it replicate? Judge one pair of studies, or a whole project, by every success rule.

    Parameters
    ----------
    data : path or frame, optional
        One row per pair: `estimate_o, se_o, estimate_r, se_r`. `lower_o, upper_o` or `variance_o` may stand for
        `se_o`, and likewise for the replication. Correlations are given as `r_o, n_o, r_r, n_r`.
    original, replication : sequence of float, optional
        One pair in place of `data`: each as (estimate, standard error) or (estimate, lower, upper).
    by : str, optional
        A column whose groups get their own success rates.
    benefit : {"lower", "higher"}, optional
        The direction of the effect, fixed in advance. By default it is each original's.
    level : float
        One-sided level α. The rules that combine the studies work at α².
    bf_threshold : float
        A Bayes factor below this is a success.
    edgington_weight : float
        The replication's weight in weighted Edgington; the original has 1.
    require_same_sign : bool
        False applies the rules as published, so that some can succeed with an estimate in the wrong direction.
    confidence : float
        The coverage of the intervals in the input.
    measure : {"difference", "ratio"}, optional
        "ratio" takes logarithms of estimates and interval ends; a standard error must be that of the logarithm.
    columns, sheet, decimal
        Your own column names by role, the sheet of a workbook, and "point" or "comma".

    Returns
    -------
    Assessment
        One row per pair. A row that cannot be scored holds NaN and a `reason`. `rates()` has one row per rule.

    Examples
    --------
    >>> frame = assess(original=(0.6, 0.2), replication=(0.3, 0.1)).to_frame()
    >>> print(f"{frame.p_sceptical_controlled[0]:.4f} {frame.success_controlled[0]}")
    0.0025 True
    """
    rules = Rules(level, bf_threshold, edgington_weight, require_same_sign=require_same_sign)
    direction = None if benefit is None else benefit_sign(benefit)
    if data is not None and original is None and replication is None:
        pairs = read_pairs(data, confidence=confidence, measure=measure, columns=columns, sheet=sheet, decimal=decimal)
    elif data is None and original is not None and replication is not None and by is None:
        pairs = typed_pair(original, replication, confidence=confidence, measure=measure)
    else:
        raise InputError(
            "Give either a table of pairs, which --by can group, or one pair as --original ESTIMATE SE "
            "--replication ESTIMATE SE.",
            "data",
        )
    groups = None if by is None else pairs.table.labels(by)
    z_o, z_r = oriented(pairs.estimate_o / pairs.se_o, pairs.estimate_r / pairs.se_r, direction)
    c = (pairs.se_o / pairs.se_r) ** 2
    evidence = Evidence.of(z_o, z_r, c, (pairs.estimate_o, pairs.se_o, pairs.estimate_r, pairs.se_r))
    scores = scores_of(evidence, rules, further(rules))
    return Assessment(pairs, rules, direction, z_o, z_r, c, scores, by and pairs.table.name(by), groups)
