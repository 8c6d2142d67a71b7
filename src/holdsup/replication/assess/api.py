"""Did it replicate?"""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.special import ndtr

from holdsup.errors import InputError
from holdsup.replication.assess.result import Assessment
from holdsup.replication.rules.scoring import Score, benefit_sign, nine_scores
from holdsup.stats.replication.bayes import sceptical_bf
from holdsup.stats.replication.compatibility import q_test_p, small_telescopes
from holdsup.stats.replication.conventions import Values, oriented
from holdsup.stats.replication.harmonic import harmonic_mean_p
from holdsup.stats.replication.rules import Rules
from holdsup.stats.replication.sceptical import sceptical_p
from holdsup.tables import Source
from holdsup.tables.pairs import Pairs, read_pairs, typed_pair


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
    scores = nine_scores(z_o, z_r, c, rules) | _other_scores(pairs, z_o, z_r, c, rules)
    return Assessment(pairs, rules, direction, z_o, z_r, c, scores, by and pairs.table.name(by), groups)


def _other_scores(pairs: Pairs, z_o: Values, z_r: Values, c: Values, rules: Rules) -> dict[str, Score]:
    signs = ((z_o > 0) & (z_r > 0)) | (not rules.require_same_sign)
    estimates = pairs.estimate_o, pairs.se_o, pairs.estimate_r, pairs.se_r

    def at_most(value: Values, threshold: float) -> Score:
        return Score(value, threshold, signs & (value <= threshold))

    def at_least(value: Values, threshold: float) -> Score:
        return Score(value, threshold, signs & (value >= threshold), at_least=True)

    return {
        "nominal": at_most(sceptical_p(z_o, z_r, c, calibration="nominal", direction=1), rules.level),
        "sceptical_bf": at_most(sceptical_bf(z_o, z_r, c), rules.bf_threshold),
        "harmonic_mean": at_most(harmonic_mean_p(np.stack([z_o, z_r]).T), rules.level**2),
        "significance": at_most(ndtr(-z_r), rules.level),
        "prediction_interval": at_least(q_test_p(*estimates), 2 * rules.level),
        "small_telescopes": at_least(small_telescopes(*estimates, level=2 * rules.level).p, 2 * rules.level),
    }
