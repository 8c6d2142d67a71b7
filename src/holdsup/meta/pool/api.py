"""What do these studies say together?"""

import numpy as np
from numpy.typing import ArrayLike

from holdsup.errors import InputError
from holdsup.mentions import Command
from holdsup.meta.combined import combine
from holdsup.meta.data.studies import read_studies
from holdsup.meta.inference import Inference
from holdsup.meta.options import ReadingStudies
from holdsup.meta.pool.options import PoolOptions
from holdsup.meta.pool.result import Pooling
from holdsup.options import command
from holdsup.tables import Source

MOST_SUBGROUPS = 50


@command(PoolOptions)
def pool(options: PoolOptions) -> Pooling:
    """Pool studies by a random-effects meta-analysis.

    Returns
    -------
    Pooling
        With `estimate`, `se`, `lower`, `upper`, `p`, `tau2`, `i2` and `q`, the plots "forest" and "funnel", and the
        further tables ``table("effects")``, ``table("leave-one-out")`` and ``table("egger")``.

    Examples
    --------
    >>> from holdsup import example
    >>> pooled = pool(example("besson2016_exploration"), cluster="study", test="wald", weights="own")
    >>> print(f"{pooled.estimate:.3f} {pooled.se:.3f}")
    -0.072 0.117
    >>> print(f"{pool(estimate=[0.9, 0.1], se=[0.2, 0.3]).tau2:.3f}")
    0.255
    """
    inference, by = Inference.checked(options.method, options.test, options.alpha, options.prediction), options.by
    reading = options.keywords(ReadingStudies)
    if by:
        reading |= {"labels": ["subgroup"], "columns": {**(options.columns or {}), "subgroup": by}}
    source = _source(options.data, estimate=options.estimate, se=options.se, variance=options.variance)
    studies = read_studies(source, **reading)
    subgroups = {}
    if by:
        labels = np.array(studies.rows.labels("subgroup"), object)
        names = sorted(set(labels))
        if len(names) > MOST_SUBGROUPS:
            raise InputError(
                f"Column {by!r} has {len(names):,} different values, past the limit of {MOST_SUBGROUPS} subgroups. "
                f"For a numeric covariate use {Command('explain')}.",
                "by",
            )
        subgroups = {name: combine(studies.subset(labels == name), inference) for name in names}
    return Pooling(combine(studies, inference), subgroups)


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
