"""What a planner believes about the effect that the replication will estimate."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from holdsup.errors import choice
from holdsup.stats.replication.conventions import Values, fraction, not_negative

DESIGN_PRIORS = ("conditional", "predictive", "empirical-bayes")


class Belief(NamedTuple):
    """A normal distribution for the replication's true effect, in units of the original's standard error."""

    mean: Values
    variance: Values


def prior_name(design_prior: str) -> str:
    spelled = "empirical-bayes" if str(design_prior).casefold() == "eb" else design_prior
    return choice("design_prior", spelled, DESIGN_PRIORS)


def belief(z_o: Values, design_prior: str, shrinkage: ArrayLike, heterogeneity: ArrayLike) -> Belief:
    """`heterogeneity` is τ² over the original's variance."""
    name, h = prior_name(design_prior), not_negative(heterogeneity)
    kept = 1 - fraction("shrinkage", shrinkage, zero=True)
    if name == "empirical-bayes":
        learned = np.maximum(0.0, 1 - (1 + h) / (z_o * z_o))
        return Belief(learned * z_o + np.zeros_like(kept), learned * (1 + h) + h)
    return Belief(kept * z_o, 1 + 2 * h if name == "predictive" else np.zeros_like(h))
