"""Replication and sceptical Bayes factors for log odds ratios, with exact binomial likelihoods."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import log_expit, ndtr

from holdsup.errors import InputError
from holdsup.stats.replication.bayes import log_sceptical_bf
from holdsup.stats.replication.conventions import Values, array_function, floats

# An empty cell leaves tails like exp(-|x|/2), which need this long to vanish.
_REACH = 80.0
_HERMITE_NODES, _HERMITE_WEIGHTS = np.polynomial.hermite_e.hermegauss(64)


@array_function
def replication_bf_log_odds(
    original: Sequence[ArrayLike], replication: Sequence[ArrayLike], *, sceptic_sd: ArrayLike = 0.0, log: bool = False
) -> Values:
    """`replication_bf` from two 2 × 2 tables, without the normal approximation.

    Parameters
    ----------
    original, replication : four array_like
        Events and size of the treated group, then events and size of the control group.
        Each control risk has a Beta(½, ½) prior.
    sceptic_sd : array_like
        The sceptic's prior standard deviation of the log odds ratio. 0 is the hypothesis of no effect.

    Examples
    --------
    >>> print(f"{replication_bf_log_odds((18, 30, 8, 30), (40, 80, 24, 80)):.3f}")
    0.103
    """
    log_bf = _each_pair(_Pair.sceptic_against_advocate, original, replication, sceptic_sd)
    return log_bf if log else np.exp(log_bf)


@array_function
def sceptical_bf_log_odds(
    original: Sequence[ArrayLike], replication: Sequence[ArrayLike], *, log: bool = False
) -> Values:
    """`sceptical_bf` from two 2 × 2 tables, given as in `replication_bf_log_odds`.

    Examples
    --------
    >>> print(f"{sceptical_bf_log_odds((18, 30, 8, 30), (40, 80, 24, 80)):.3f}")
    0.419
    """
    log_bf = _each_pair(_Pair.sceptical, original, replication)
    return log_bf if log else np.exp(log_bf)


def _each_pair(
    quantity: Callable[..., float], original: Sequence[ArrayLike], replication: Sequence[ArrayLike], *more: ArrayLike
) -> Values:
    if len(original) != 4 or len(replication) != 4:
        raise InputError("Give each study as four counts: treated events, treated size, control events, control size.")

    def one(*numbers: float) -> float:
        events, sizes = np.array(numbers[0:8:2]), np.array(numbers[1:8:2])
        if not (np.all(np.isfinite(numbers)) and min(numbers) >= 0 and np.all((events <= sizes) & (sizes > 0))):
            return np.nan
        return quantity(_Pair(events, sizes), *numbers[8:])

    return np.vectorize(one, otypes=[float])(*floats(*original, *replication, *more))


class _Group:
    """A binomial likelihood in the log odds, scaled to a peak near 1 and kept where it does not underflow."""

    def __init__(self, events: float, size: float, step: float, reach: float) -> None:
        self.events, self.rest = events, size - events
        self.peak = 0.0
        indices = np.arange(-int(reach / step), int(reach / step) + 1)
        logs = self.log_at(indices * step)
        self.peak = logs.max()
        kept = logs - self.peak > -740
        self.indices, self.values = indices[kept], np.exp(logs[kept] - self.peak)

    def log_at(self, log_odds: Values) -> Values:
        return self.events * log_expit(log_odds) + self.rest * log_expit(-log_odds) - self.peak


class _Study:
    """The likelihood of the log odds ratio on a uniform grid, with the control risk integrated out."""

    def __init__(self, events: Values, sizes: Values, step: float, treated_prior: float = 0.0) -> None:
        self.step = step
        self.treated = _Group(events[0] + treated_prior, sizes[0] + 2 * treated_prior, step, 2 * _REACH)
        self.control = _Group(events[1] + 0.5, sizes[1] + 1, step, _REACH)
        # Direct sums, since an FFT would lose the tails.
        sums = np.correlate(self.treated.values, self.control.values, "full")
        indices = self.treated.indices[0] - self.control.indices[-1] + np.arange(sums.size)
        half = int(_REACH / step)
        inside = np.abs(indices) <= half
        self.effects = np.arange(-half, half + 1) * step
        self.likelihood = np.zeros(self.effects.size)
        self.likelihood[indices[inside] + half] = sums[inside]

    def log_marginal(self, sd: float) -> float:
        """Under a normal prior about 0."""
        if sd < 2 * self.step:  # too narrow for the grid
            log_odds = self.control.indices * self.step + sd * _HERMITE_NODES[:, None]
            total = _HERMITE_WEIGHTS @ np.exp(self.treated.log_at(log_odds)) @ self.control.values
            return np.log(total / _HERMITE_WEIGHTS.sum())
        prior = np.exp(-0.5 * (self.effects / sd) ** 2) * self.step / (sd * np.sqrt(2 * np.pi))
        # With no treated events the likelihood levels off, so a wide prior finds mass beyond the grid.
        beyond = (self.likelihood[0] + self.likelihood[-1]) * ndtr((self.effects[0] - self.step / 2) / sd)
        return np.log(prior @ self.likelihood + beyond)


class _Pair:
    def __init__(self, events: Values, sizes: Values) -> None:
        # The rarer outcome's count bounds the curvature of every integrand.
        step = min(0.2, 0.5 / np.sqrt(min(events.sum(), (sizes - events).sum()) + 2))
        self.original = _Study(events[:2], sizes[:2], step)
        self.replication = _Study(events[2:], sizes[2:], step)
        posterior = _Study(events[:2], sizes[:2], step, treated_prior=0.5).likelihood
        self.advocate = np.log(posterior @ self.replication.likelihood / posterior.sum())
        self.null = self.original.log_marginal(0.0)

    def sceptic_against_advocate(self, sd: float) -> float:
        return self.replication.log_marginal(sd) - self.advocate

    def null_against_sceptic(self, sd: float) -> float:
        return self.null - self.original.log_marginal(sd)

    def sceptical(self) -> float:
        from scipy.optimize import minimize_scalar

        # The spread is asinh(sd), which reaches very wide priors in few steps.
        original = np.vectorize(lambda spread: self.null_against_sceptic(np.sinh(spread)), otypes=[float])
        replication = np.vectorize(lambda spread: self.sceptic_against_advocate(np.sinh(spread)), otypes=[float])
        grid = np.concatenate([[0.0], np.geomspace(1e-3, 25, 30)])
        best = int(np.argmin(original(grid)))
        bounds = grid[max(best - 1, 0)], grid[min(best + 1, grid.size - 1)]
        strongest = minimize_scalar(original, bounds=bounds, options={"xatol": 1e-10}).x
        if original(strongest) > -1e-12:
            strongest = 0.0
        return log_sceptical_bf(original, replication, np.array([strongest]))[0]
