"""From a screening stage and a confirming stage to the prior and likelihood of the effect."""

from typing import NamedTuple

import numpy as np

from holdsup.stats.experiments.contrasts import Floats
from holdsup.stats.experiments.samples import Sample


class Evidence(NamedTuple):
    """The first arguments of `mixture_posterior`."""

    d1: Floats
    se1: Floats
    df1: Floats
    d2: Floats
    scale2: Floats
    df2: Floats


def evidence(first: Sample, second: Sample, weights: Floats) -> Evidence:
    """Both samples hold only the contrast's groups."""
    prior, data = first.test(weights, welch=False), second.test(weights, welch=False)
    # A flat prior on σ, and not on its log, costs the likelihood one degree of freedom.
    return Evidence(*prior, data.estimate, data.se * np.sqrt(data.df / (data.df - 1)), data.df - 1)
