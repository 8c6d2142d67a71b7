"""Weights for small studies, whose own variances are noisy and move with their own estimates.

Weighting by those biases the pooled mean and invents heterogeneity. Each function here gives the variance that a study
of that size has at the effect that the model expects of it.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import digamma, zeta

from holdsup.stats.meta.design import DesignMatrix
from holdsup.stats.meta.effects import Effects, Floats, hedges_correction
from holdsup.stats.meta.models.regression import Model, fit

_LEAST_EVENTS = 0.01  # leaves a study without events next to no weight
_LEAST_CELL = 1e-8  # keeps rounding from making a fitted count negative
_MOST_STEPS = 100
_ENOUGH_FOR_A_TREND = 10


class Weighed(NamedTuple):
    """What a model is fitted to. `q_spread` is the variance of Cochran's Q over that of its χ².

    `from_dividing` is the part of each variance that stands for a control's being shared, if any is divided.
    """

    estimate: Floats
    variance: Floats
    loadings: tuple[Floats, ...] = ()
    q_spread: float = 1.0
    from_dividing: Floats | float = 0.0

    def divided(self, arms: Floats) -> "Weighed":
        """With the control's part of each variance multiplied by the number of arms that share it."""
        if arms.max() == 1:
            return self
        control = self.loadings[0] ** 2
        added = (arms - 1) * control
        q_spread = self.q_spread + float((added * control / self.variance**2).mean())
        return Weighed(self.estimate, self.variance + added, self.loadings, q_spread, added)


class GroupSizes(NamedTuple):
    """The groups' real sizes, and the number of arms among which each control is divided."""

    treated: Floats
    control: Floats
    arms: Floats

    @classmethod
    def behind_g(cls, g: Floats, variance: Floats) -> "GroupSizes":
        """The two equal groups that give g this variance."""
        n = (2 + g**2 / 4) / variance
        return cls(n, n, np.ones(len(n)))

    @property
    def se(self) -> Floats:
        """The standard error of a difference of means whose SD is 1."""
        return np.sqrt(1 / self.treated + 1 / self.control)


def hedges_g_at(g: Floats, effect: Floats | float, sizes: GroupSizes) -> Weighed:
    """The exact variance of g at this true effect: a(1/n_t + 1/n_c) + (a - 1) effect², with a = J² df/(df - 2)."""
    df = np.maximum(sizes.treated + sizes.control - 2, 3)  # below this the variance is infinite
    a = hedges_correction(df) ** 2 * df / (df - 2)
    a = np.where(df < 1e4, a, 1 + 0.5 / df)  # where the difference of log-gammas is rounding noise
    variance = a * sizes.se**2 + (a - 1) * effect**2
    from_sd = effect * np.sqrt((a - 1) * np.clip((sizes.control - 1) / df, 0, 1))
    return Weighed(g, variance, (np.sqrt(a / sizes.control), from_sd), _q_spread(df))


def fitted_hedges_g(g: Floats, sizes: GroupSizes, location: DesignMatrix) -> Weighed:
    """At the values fitted to all studies with weights by size alone."""
    x = location.columns
    weighted = x / sizes.se**2
    return hedges_g_at(g, np.linalg.solve(weighted @ x.T, weighted @ g) @ x, sizes)


def moderated(estimate: Floats, whole: Effects, sizes: GroupSizes, *, is_relative: bool) -> Weighed:
    """Each variance drawn towards what the other studies' spreads give a study of its size (Smyth 2004).

    A variance is its size's typical one, times a factor of its own, times χ²(df)/df. The factors are taken as inverse
    gamma, fitted by the moments of their logarithms, and the posterior mean is used.
    """
    n_t, n_c, _ = sizes
    control = whole.loadings[0] ** 2
    treated = whole.variance - control
    typical_t, typical_c = (treated * n_t).mean() / n_t, (control * n_c).mean() / n_c
    typical = typical_t + typical_c
    half_df = typical**2 / (typical_t**2 / np.maximum(n_t - 1, 1) + typical_c**2 / np.maximum(n_c - 1, 1)) / 2
    logs = np.log(whole.variance / typical)
    if is_relative:
        # A relative effect's variance has the means in it, so weights that follow it would follow the effect.
        logs = _without_clear_trend(logs, estimate)
    unbiased = logs - digamma(half_df) + np.log(half_df)
    # One standard error is added, so that few studies do not pass for having the same spread.
    scatter = unbiased.var(ddof=1) * (1 + np.sqrt(2 / (len(logs) - 1)))
    shape = 0.5 + 1 / max(scatter - zeta(2, half_df).mean(), 1e-6)
    scale = np.exp(unbiased.mean() + digamma(shape))
    variance = typical * (scale + half_df * np.exp(logs)) / np.maximum(shape + half_df - 1, 0.5)
    loading = whole.loadings[0] * np.sqrt(variance / whole.variance)
    return Weighed(estimate, variance, (loading,), _q_spread(2 * (shape + half_df)))


def _without_clear_trend(values: Floats, along: Floats) -> Floats:
    """Less their slope, which is shrunk to 0 unless it is two standard errors from it."""
    along, centred = along - along.mean(), values - values.mean()
    if len(values) < _ENOUGH_FOR_A_TREND or not (overlap := along @ centred):
        return values
    slope = overlap / (along @ along)
    t_squared = (len(values) - 2) * slope * overlap / max(centred @ centred - slope * overlap, 1e-100)
    return values - max(0.0, 1 - 4 / t_squared) * slope * along


Linearised = Callable[[Floats, Floats, Floats, Floats, Floats], tuple[Floats, Floats, Floats]]


def odds_ratio_around(effect: Floats, a: Floats, n_t: Floats, c: Floats, n_c: Floats) -> tuple[Floats, Floats, Floats]:
    """From a and c events: the step from this log odds ratio, and the two groups' parts of its variance.

    The step is ad - ψbc over its expected slope. Given the table's margins, it has mean 0 at the true ratio ψ.
    """
    ratio, total = np.exp(effect), n_t + n_c
    events = np.clip(a + c, _LEAST_EVENTS, total - _LEAST_EVENTS)
    # The cells that have these margins and this odds ratio.
    root = np.sqrt(
        (n_c - events) ** 2 + (ratio * (n_t - events)) ** 2 + 2 * ratio * (n_t * n_c + events * (total - events))
    )
    first = 2 * ratio * n_t * events / (n_c - events + ratio * (n_t + events) + root)
    fit_a, fit_b, fit_c, fit_d = np.maximum([first, n_t - first, events - first, n_c - events + first], _LEAST_CELL)
    finite = 1 - 1 / np.maximum(total, 2)
    step = finite * (a * (n_c - c) - ratio * c * (n_t - a)) / (fit_a * fit_d)
    return step, finite * (1 / fit_a + 1 / fit_b), finite * (1 / fit_c + 1 / fit_d)


def risk_ratio_around(effect: Floats, a: Floats, n_t: Floats, c: Floats, n_c: Floats) -> tuple[Floats, Floats, Floats]:
    """The same for the log risk ratio, from a/n_t - ψc/n_c. A study's risks are fitted to its events in all."""
    ratio = np.exp(effect)
    risk_c = np.maximum(a + c, _LEAST_EVENTS) / (ratio * n_t + n_c)
    risk_t = ratio * risk_c
    # The chance of no event is averaged over studies, since a study's own would tie its weight to its step.
    parts = (np.maximum(1 + 0.5 / n - risk, 0.5 / n).mean() / (n * risk) for n, risk in ((n_t, risk_t), (n_c, risk_c)))
    return (a / n_t - ratio * c / n_c) / risk_t, next(parts), next(parts)


def linearised_counts(
    around: Linearised, own: Floats, events_t: Floats, events_c: Floats, sizes: GroupSizes, location: DesignMatrix
) -> Weighed:
    """Each study's counts as a step from its predicted effect, until the two agree (penalised quasi-likelihood).

    Without heterogeneity this is an estimate of Mantel and Haenszel's kind. Predictions stay within the range of the
    studies' `own` estimates, and so finite where a group has no events at all.
    """
    counts = events_t, sizes.treated, events_c, sizes.control
    effect = np.full(len(own), own.mean())
    for _ in range(_MOST_STEPS):
        step, treated, control = around(effect, *counts)
        y, v = effect + step, treated + control
        line = fit(y, v, location, model=Model(method="dl"))
        predicted = y - line.solution.weighted_residuals * v / np.sqrt(line.total)
        beyond = predicted - np.clip(predicted, own.min(), own.max())
        change = predicted - beyond - effect
        if np.abs(change).max() < 1e-7:
            break
        effect = effect + 0.7 * np.clip(change, -1, 1)
    return Weighed(y - beyond, v, (np.sqrt(control),))


def _q_spread(df: Floats) -> float:
    """1 + half the excess kurtosis of Student's t, which is bounded here where it would be infinite."""
    return 1 + float((3 / np.maximum(df - 4, 1.5)).mean())
