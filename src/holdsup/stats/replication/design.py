"""Power and sample size of a replication."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri

from holdsup.errors import choice
from holdsup.stats.replication.catalogue import DESIGN_RULES
from holdsup.stats.replication.conventions import (
    Values,
    array_function,
    floats,
    fraction,
    one_sided,
    oriented,
    positive,
    upper_quantile,
    where_valid,
)
from holdsup.stats.replication.priors import belief
from holdsup.stats.replication.regions import DesignRule, Rule

_INTERIM_PRIORS = ("informed-predictive", "predictive", "conditional")


def _rule(
    name: str, level: ArrayLike, two_sided: bool, weight: ArrayLike, bf_threshold: ArrayLike, require_same_sign: bool
) -> DesignRule:
    settings = {"alpha": one_sided(level, two_sided), "weight": positive(weight)}
    settings["bf_threshold"] = fraction("bf_threshold", bf_threshold)
    return replace(DESIGN_RULES[choice("rule", name, DESIGN_RULES)], require_same_sign=require_same_sign, **settings)


@array_function
def replication_power(
    z_original: ArrayLike,
    relative_size: ArrayLike,
    *,
    rule: str = "controlled",
    design_prior: str = "predictive",
    shrinkage: ArrayLike = 0.0,
    heterogeneity: ArrayLike = 0.0,
    level: ArrayLike = 0.025,
    two_sided: bool = False,
    either_sign: bool = False,
    weight: ArrayLike = 2.0,
    bf_threshold: ArrayLike = 1 / 3,
    require_same_sign: bool = True,
) -> Values:
    """The chance that a replication succeeds, given the original.

    Parameters
    ----------
    z_original : array_like
        The original estimate divided by its standard error. Its sign is the direction tested.
    relative_size : array_like
        Replication size over original size, which is the variance ratio.
    rule : str
        "significance" (of the replication alone), "two_trials", "meta_analysis", "replication_bf", "edgington",
        "edgington_weighted", or the sceptical p-value's "nominal", "golden" or "controlled".
    design_prior : {"predictive", "conditional", "empirical-bayes"}
        "conditional" takes the shrunk original estimate for the truth and ignores `heterogeneity`. "predictive" allows
        for its uncertainty. "empirical-bayes" also estimates the shrinkage, and ignores `shrinkage`.
    shrinkage : array_like
        The share of the original estimate that is expected to vanish.
    heterogeneity : array_like
        Variance of true effects between studies, over the original's variance.
    level : array_like
        One-sided unless `two_sided`. For a golden rule that tolerates shrinkage, pass `golden_level`.
    either_sign : bool
        Also count an equally strong result of the opposite sign, as a two-sided test does.
    weight, bf_threshold : array_like
        The replication's weight in "edgington_weighted", and the Bayes factor that counts as success.
    require_same_sign : bool
        False lets the meta-analysis and the Bayes factor succeed with an estimate of the opposite sign.

    Returns
    -------
    float or ndarray
        0 where the original is too weak for the rule.

    References
    ----------
    Micheloud and Held (2022), doi:10.1214/21-STS828.

    Examples
    --------
    >>> print(f"{replication_power(2.8, 1.0, rule='significance', design_prior='conditional'):.2f}")
    0.80
    """
    z_o = np.abs(floats(z_original)[0])
    chosen = _rule(rule, level, two_sided, weight, bf_threshold, require_same_sign)
    expected = belief(z_o, design_prior, shrinkage, heterogeneity)
    return chosen.power(z_o, positive(relative_size), expected, either_sign=either_sign)


@array_function
def replication_size(
    z_original: ArrayLike,
    power: ArrayLike = 0.8,
    *,
    rule: str = "controlled",
    design_prior: str = "predictive",
    shrinkage: ArrayLike = 0.0,
    heterogeneity: ArrayLike = 0.0,
    level: ArrayLike = 0.025,
    two_sided: bool = False,
    weight: ArrayLike = 2.0,
    bf_threshold: ArrayLike = 1 / 3,
    require_same_sign: bool = True,
) -> Values:
    """The smallest replication size, relative to the original's, with this power. Options as in `replication_power`.

    Returns
    -------
    float or ndarray
        NaN where no size reaches the power, and 0 where the rule has it without any new data.

    Examples
    --------
    >>> print(replication_size([2.8, 1.5], rule="two_trials").round(2))
    [1.35  nan]
    """
    z_o = np.abs(floats(z_original)[0])
    chosen = _rule(rule, level, two_sided, weight, bf_threshold, require_same_sign)
    return chosen.size(z_o, fraction("power", power), belief(z_o, design_prior, shrinkage, heterogeneity))


@array_function
def minimum_relative_effect(
    z_original: ArrayLike,
    relative_size: ArrayLike,
    *,
    rule: str = "controlled",
    level: ArrayLike = 0.025,
    two_sided: bool = False,
    weight: ArrayLike = 2.0,
    bf_threshold: ArrayLike = 1 / 3,
) -> Values:
    """The smallest replication estimate that succeeds, as a share of the original's. Options as in `replication_power`.

    Returns
    -------
    float or ndarray
        NaN where the original is too weak for the rule. `relative_size` may be infinite.

    Examples
    --------
    >>> print(f"{minimum_relative_effect(1.959964, np.inf, rule='golden'):.2f}")
    1.00
    """
    # At 1e60 every rule has reached its limit.
    z_o, c = np.abs(floats(z_original)[0]), np.minimum(positive(relative_size), 1e60)
    chosen = _rule(rule, level, two_sided, weight, bf_threshold, True)
    share = chosen.bounds(z_o, c).above / (z_o * np.sqrt(c))
    return where_valid(np.isfinite(share), np.where(share < 1e-20, 0.0, share))


@array_function
def interim_power(
    z_original: ArrayLike,
    z_interim: ArrayLike,
    relative_size: ArrayLike,
    completed: ArrayLike,
    *,
    design_prior: str = "informed-predictive",
    analysis_prior: str = "flat",
    shrinkage: ArrayLike = 0.0,
    level: ArrayLike = 0.025,
    two_sided: bool = False,
) -> Values:
    """The chance that a replication ends significant, given its result so far.

    Parameters
    ----------
    z_original, z_interim : array_like
        The z-values of the original and of the replication's data so far.
    relative_size : array_like
        The whole replication's size over the original's.
    completed : array_like
        The share of the replication that is done, above 0 and below 1.
    design_prior : {"informed-predictive", "predictive", "conditional"}
        The effect is learnt from the original and the data so far, from those data alone, or is the shrunk original.
    analysis_prior : {"flat", "original"}
        Whether the final analysis uses the replication alone or pools it with the shrunk original.

    Examples
    --------
    >>> print(f"{interim_power(2.8, 1.2, 2.0, 0.5):.3f}")
    0.637
    """
    prior = choice("design_prior", str(design_prior).replace(" ", "-"), _INTERIM_PRIORS)
    z_o, z_i = oriented(z_original, z_interim)
    c, f = positive(relative_size), fraction("completed", completed)
    m = (1 - fraction("shrinkage", shrinkage, zero=True)) * z_o
    if prior == "conditional":
        mean, variance = m, 0.0
    else:
        from_original = float(prior == "informed-predictive")
        variance = 1 / (from_original + c * f)
        mean = (from_original * m + z_i * np.sqrt(c * f)) * variance
    critical = upper_quantile(one_sided(level, two_sided))
    if choice("analysis_prior", analysis_prior, ("flat", "original")) == "original":
        critical = (critical * np.sqrt(1 + c) - m) / np.sqrt(c)
    still_needed = (critical - np.sqrt(f) * z_i) / np.sqrt(1 - f)
    return ndtr((mean * np.sqrt(c * (1 - f)) - still_needed) / np.sqrt(1 + c * (1 - f) * variance))


@array_function
def project_power(
    power_original: ArrayLike,
    relative_size: ArrayLike,
    *,
    rule: str = "controlled",
    level: ArrayLike = 0.025,
    two_sided: bool = False,
    weight: ArrayLike = 2.0,
) -> Values:
    """The chance of success before either study is run, when both estimate one true effect.

    Parameters
    ----------
    power_original : array_like
        The original's power at `level`. Equal to the one-sided level, it gives the overall type I error.
    relative_size : array_like
        Replication size over original size.
    rule : str
        "two_trials", "meta_analysis", "edgington", "edgington_weighted", "nominal", "golden" or "controlled",
        each as published, with no further condition on signs.
    two_sided : bool
        Halve `level`. The sceptical rules then also count every pair of signs.

    Examples
    --------
    >>> print(f"{project_power(0.8, 1.0, rule='two_trials'):.2f}")
    0.64
    """
    chosen, c = _rule(rule, level, two_sided, weight, Rule.bf_threshold, False), positive(relative_size)
    mean_o = upper_quantile(chosen.alpha) + ndtri(fraction("power_original", power_original))
    return chosen.project_power(mean_o, mean_o * np.sqrt(c), c, two_sided)
