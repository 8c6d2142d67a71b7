"""Effect sizes and their sampling variances from the summaries of a treated and a control group."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import gammaln

Floats = NDArray[np.float64]


class Group(NamedTuple):
    """Mean, standard deviation and size of one arm in each study."""

    mean: Floats
    sd: Floats
    n: Floats


class Effects(NamedTuple):
    """Estimates and variances. Two arms that share a control covary by the sum of the products of their `loadings`."""

    estimate: Floats
    variance: Floats
    loadings: tuple[Floats, ...] = ()


def mean_difference(treated: Group, control: Group, *, pooled: bool = False) -> Effects:
    """Treated minus control; `pooled` assumes that both groups have one standard deviation."""
    if pooled:
        sd = _pooled_sd(treated, control)
        treated, control = treated._replace(sd=sd), control._replace(sd=sd)
    return _contrast(treated.mean - control.mean, treated.sd**2 / treated.n, control.sd**2 / control.n)


def hedges_correction(df: Floats) -> Floats:
    """J, the factor that makes a standardised mean difference unbiased."""
    return np.exp(gammaln(df / 2) - gammaln(df / 2 - 0.5)) / np.sqrt(df / 2)


def hedges_g(treated: Group, control: Group, *, total: Floats | None = None) -> Effects:
    """The standardised mean difference with the exact small-sample correction.

    `total` is the number of animals in all arms that share the control, where their covariance is modelled.
    """
    g = hedges_correction(treated.n + control.n - 2) * (treated.mean - control.mean) / _pooled_sd(treated, control)
    from_sd = g / np.sqrt(2 * (treated.n + control.n if total is None else total))
    return Effects(g, 1 / treated.n + 1 / control.n + from_sd**2, (control.n**-0.5, from_sd))


def log_ratio(treated: Group, control: Group) -> Effects:
    """The log of the ratio of means, which must have one sign."""
    treated_part, control_part = ((group.sd / group.mean) ** 2 / group.n for group in (treated, control))
    return _contrast(np.log(treated.mean / control.mean), treated_part, control_part)


def normalised_mean_difference(treated: Group, control: Group, sham_mean: Floats) -> Effects:
    """The percentage of the control's deficit that treatment removes. The deficit is taken as known."""
    percent = 100 / (control.mean - sham_mean)
    difference = mean_difference(treated, control)
    return Effects(
        -percent * difference.estimate, percent**2 * difference.variance, (percent * difference.loadings[0],)
    )


def log_odds_ratio(events_t: Floats, n_t: Floats, events_c: Floats, n_c: Floats) -> Effects:
    """The log odds ratio. A table with an empty cell gets 0.5 added to all four."""
    a, b, c, d = _cells(events_t, n_t, events_c, n_c)
    return _contrast(np.log(a * d / (b * c)), 1 / a + 1 / b, 1 / c + 1 / d)


def log_risk_ratio(events_t: Floats, n_t: Floats, events_c: Floats, n_c: Floats) -> Effects:
    """The log risk ratio. A table with an empty cell gets 0.5 added to all four."""
    a, b, c, d = _cells(events_t, n_t, events_c, n_c)
    return _contrast(np.log(a / (a + b) * (c + d) / c), b / (a * (a + b)), d / (c * (c + d)))


def fisher_z(r: ArrayLike, n: ArrayLike) -> Effects:
    """Fisher's z of a correlation among `n` observations, at least 4."""
    return Effects(np.arctanh(np.asarray(r, float)), 1 / (np.asarray(n, float) - 3))


def _contrast(estimate: Floats, treated_variance: Floats, control_variance: Floats) -> Effects:
    return Effects(estimate, treated_variance + control_variance, (np.sqrt(control_variance),))


def _pooled_sd(treated: Group, control: Group) -> Floats:
    return np.sqrt(((treated.n - 1) * treated.sd**2 + (control.n - 1) * control.sd**2) / (treated.n + control.n - 2))


def _cells(events_t: Floats, n_t: Floats, events_c: Floats, n_c: Floats) -> Floats:
    cells = np.array([events_t, n_t - events_t, events_c, n_c - events_c], float)
    return cells + 0.5 * (cells == 0).any(axis=0)
