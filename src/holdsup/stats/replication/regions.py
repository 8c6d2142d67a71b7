"""What a success rule is: its value for a pair and, given the original, the replication results that succeed."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import ClassVar, NamedTuple

import numpy as np
from scipy.special import ndtr

from holdsup.errors import InputError
from holdsup.stats.replication.conventions import Values, upper_quantile, where_valid
from holdsup.stats.replication.numerics import first_root, in_blocks, maximum
from holdsup.stats.replication.priors import Belief

LARGEST_SIZE = 1e10

# Tanh-sinh nodes on (0, 1). They crowd towards the ends, where the integrand of project power changes fastest.
_STEPS = np.arange(-200, 201) / 64
_NODES = 1 / (1 + np.exp(-np.pi * np.sinh(_STEPS)))
_WEIGHTS = np.pi / 256 * np.cosh(_STEPS) / np.cosh(np.pi / 2 * np.sinh(_STEPS)) ** 2


class Bounds(NamedTuple):
    """The replication succeeds when its z is below the first or above the second."""

    below: Values
    above: Values


class PairedZ(NamedTuple):
    """Pairs of findings. z is positive, and p one-sided, in the direction tested; c is the variance ratio."""

    z_o: Values
    z_r: Values
    c: Values
    p_o: Values
    p_r: Values
    estimates: tuple[Values, ...]  # estimate and standard error of the original, then of the replication

    @classmethod
    def of(cls, z_o: Values, z_r: Values, c: Values, estimates: tuple[Values, ...] = ()) -> "PairedZ":
        return cls(z_o, z_r, c, ndtr(-z_o), ndtr(-z_r), estimates)


@dataclass(frozen=True)
class Rule(ABC):
    """One rule with its settings. Success is a value up to the threshold or, with `at_least`, from it.

    `column` names the value in tables, `colour` and `dash` draw the rule's line, and `alpha` is one-sided. `df_o`
    and `df_r` are finite where the z-values stand for t statistics.
    """

    at_least: ClassVar[bool] = False

    name: str
    label: str
    column: str
    colour: str = "grey"
    dash: tuple[float, ...] = ()
    alpha: Values = 0.025
    weight: Values = 2.0
    bf_threshold: Values = 1 / 3
    require_same_sign: bool = True
    df_o: Values = np.inf
    df_r: Values = np.inf

    @abstractmethod
    def value(self, pairs: PairedZ) -> Values:
        """The p-value or Bayes factor of each pair."""

    @property
    def threshold(self) -> Values:
        return self.alpha

    def is_met(self, value: Values) -> Values:
        return value >= self.threshold if self.at_least else value <= self.threshold


class DesignRule(Rule):
    """A rule for which a replication can be planned."""

    @abstractmethod
    def published_bounds(self, z_o: Values, c: Values) -> Bounds:
        """As the rule was published, with no further condition on signs."""

    def bounds(self, z_o: Values, c: Values) -> Bounds:
        published = self.published_bounds(z_o, c)
        if self.require_same_sign:
            return Bounds(-np.inf, np.where(z_o <= 0, np.inf, np.maximum(published.above, 0)))
        return published

    def power(self, z_o: Values, c: Values, belief: Belief, *, either_sign: bool = False) -> Values:
        below, above = self.bounds(z_o, c)
        mean, sd = belief.mean * np.sqrt(c), np.sqrt(1 + c * belief.variance)
        return ndtr((mean - above) / sd) + ndtr(((np.maximum(below, -above) if either_sign else below) - mean) / sd)

    def size(self, z_o: Values, power: Values, belief: Belief) -> Values:
        """The smallest relative size with this power; NaN if there is none. Power need not rise with size."""
        return np.exp(self._over_log_sizes(first_root, z_o, power, belief))

    def highest_power(self, z_o: Values, belief: Belief) -> Values:
        """Over all relative sizes up to `LARGEST_SIZE`."""
        return self._over_log_sizes(maximum, z_o, 1.0, belief) + 1

    def project_power(self, mean_o: Values, mean_r: Values, c: Values, two_sided: bool) -> Values:
        """The chance of success before either study is run, given the true means of their z-values."""
        raise InputError(f"The rule {self.name!r} has no project power. Choose another, such as 'controlled'.", "rule")

    def _over_log_sizes(self, search: Callable[..., Values], z_o: Values, target: Values, belief: Belief) -> Values:
        """Search power less `target` over ln c. The settings go along as arguments, since each may be an array."""

        def surplus(log_c: Values, *arguments: Values) -> Values:
            z_o, target, mean, variance, alpha, weight, bf_threshold = arguments
            # One level for all lets the controlled rule read its table.
            alpha = self.alpha if np.ndim(self.alpha) == 0 else alpha
            rule = replace(self, alpha=alpha, weight=weight, bf_threshold=bf_threshold)
            return rule.power(z_o, np.exp(log_c), Belief(mean, variance)) - target

        span = -14 - 2 * np.log(np.maximum(np.maximum(z_o, belief.mean), 1)), np.log(LARGEST_SIZE)
        settings = self.alpha, self.weight, self.bf_threshold
        return in_blocks(partial(search, surplus), *span, z_o, target, *belief, *settings, size=256)

    def _integrated_power(self, mean_o: Values, mean_r: Values, c: Values, weakest: Values) -> Values:
        """Project power as an integral over the originals above `weakest`, which alone can succeed."""

        def block(*flat: Values) -> Values:
            mean_o, mean_r, c, weakest, alpha, weight = (column[:, None] for column in flat)
            rule = replace(self, alpha=alpha, weight=weight)
            end = np.maximum(mean_o, weakest) + 9
            # The sceptical rule is symmetric in the two studies, so its bound also says where the integrand steps up.
            step = np.clip(rule.published_bounds(mean_r, c).above, weakest, end)
            total = 0.0
            for low, high in ((weakest, step), (step, end)):
                z_o = low + (high - low) * _NODES
                integrand = np.exp(-0.5 * (z_o - mean_o) ** 2) * ndtr(mean_r - rule.published_bounds(z_o, c).above)
                total += ((high - low) * integrand * _WEIGHTS).sum(axis=1)
            return total / np.sqrt(2 * np.pi)

        return in_blocks(block, mean_o, mean_r, c, weakest, self.alpha, self.weight, size=32)


class ClosedFormRule(DesignRule):
    """A rule that succeeds when z_r ≥ √(v² + q·c). Its size needs no search, as long as v and q are free of c."""

    @abstractmethod
    def terms(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        """v and q. v is infinite where the rule cannot succeed."""

    def published_bounds(self, z_o: Values, c: Values) -> Bounds:
        v, q = self.terms(z_o, c)
        return Bounds(-np.inf, where_valid(np.isfinite(z_o), np.where(q > 0, np.sqrt(v * v + q * c), v)))

    def size(self, z_o: Values, power: Values, belief: Belief) -> Values:
        (v, q), (m, spread), u = self.terms(z_o, 1.0), belief, -upper_quantile(power)
        v = where_valid(np.isfinite(z_o), v)
        # With y = √(spread + 1/c) the power equation is a quadratic, here in a form with no pole at u = v.
        constant = m * m + v * v * spread - q
        discriminant = np.sqrt(v * v * m * m + (v * v - u * u) * (v * v * spread - q))
        roots = [constant / (m * u + sign * discriminant) for sign in (1, -1)]
        y = np.fmax(*(where_valid((y > np.sqrt(spread)) & (m - u * y >= 0) & np.isfinite(y), y) for y in roots))
        return np.where(u <= -v, 0.0, 1 / (y * y - spread))
