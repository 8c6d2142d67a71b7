"""One chunk of an animal-to-human simulation, for every scenario of a grid at once.

Scenarios share random numbers. Pooling commutes with a shift of the true effect, so each REML fit serves every animal
effect and every human study, and all that is left per scenario is a loop of comparisons.
"""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtr

from holdsup.compiled import kernel
from holdsup.errors import InputError
from holdsup.stats.meta.inference import variance_factor
from holdsup.stats.meta.solvers.reml import reml_batch
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.numerics import Curve
from holdsup.stats.replication.rules import Cutoffs, Rules, limits_of, moving_limits, verdicts
from holdsup.stats.replication.sceptical import controlled_curve
from holdsup.stats.replication.student import student_curve, tabulated_z

CRITERIA = ("none", "lenient", "strict")
# The factors of one pooled animal finding, of a human trial's standard error, and of its true effect.
POOLING = ("k", "n_animal", "variance_animal", "tau2_animal", "test")
TRIAL = ("n_human", "variance_human")
TRUE_HUMAN = ("tau2_human", "mu_human")

# One integer holds a count for each criterion, so that a success costs a single addition.
_BITS = 20
_SHIFTS = _BITS * np.arange(len(CRITERIA))


class Findings(NamedTuple):
    """What a rule sees: one value per repetition, with estimates and z-values positive for benefit.

    The p-values are one-sided, and `variance_ratio` is the animal finding's variance over the human one's.
    """

    z_animal: Values
    z_human: Values
    variance_ratio: Values
    p_animal: Values
    p_human: Values
    estimate_animal: Values
    estimate_human: Values
    se_animal: Values
    se_human: Values


OwnRule = Callable[[Findings], Any]


@dataclass(frozen=True)
class ScenarioGrid:
    """The levels of every factor, with effects positive for benefit. The tallies' axes are in this order.

    `human_statistic` is what the rules on z-values get of the trial: its "t", or the "z" with the same p-value.
    """

    rules: tuple[Rules, ...]
    k: tuple[int, ...]
    n_animal: tuple[int, ...]
    variance_animal: tuple[float, ...]
    tau2_animal: tuple[float, ...]
    test: tuple[str, ...]
    mu_animal: tuple[float, ...]
    n_human: tuple[int, ...]
    variance_human: tuple[float, ...]
    tau2_human: tuple[float, ...]
    mu_human: tuple[float, ...]
    human_statistic: str | None = None

    def statistic(self, test: str) -> str:
        """By default the trial is judged as published where the animals are, and otherwise as `translate` does."""
        return self.human_statistic or ("t" if test == "wald" else "z")

    def shape(self, *factors: str) -> tuple[int, ...]:
        """How many levels these factors have; by default, all of them."""
        return tuple(
            len(getattr(self, name)) for name in factors or ("rules", *POOLING, "mu_animal", *TRIAL, *TRUE_HUMAN)
        )

    def count(self, *factors: str) -> int:
        return math.prod(self.shape(*factors))

    @property
    def steps(self) -> int:
        """The work of one repetition: the scenarios judged plus the studies pooled."""
        return self.count() + sum(self.k) * self.count("n_animal", "variance_animal", "tau2_animal")

    @property
    def chunk(self) -> int:
        """Repetitions that keep one chunk within about 16 MB and a second."""
        columns = 2 * self.count(*TRIAL, *TRUE_HUMAN) + 4 * len(self.mu_animal) + max(self.k) * (len(self.n_animal) + 5)
        return int(np.clip(2 ** int(np.log2(min(2e6 / columns, 5e7 / self.steps))), 16, 8192))


class _Species(NamedTuple):
    """Findings that share their standard errors, with one row of `z` and `p` for each true effect."""

    se: Values
    z: Values
    p: Values


def tally_chunk(
    grid: ScenarioGrid, own_rules: tuple[tuple[str, OwnRule], ...], rng: np.random.Generator, reps: int
) -> dict[str, Values]:
    """Counts and sums that add up over chunks.

    successes : (every factor of the grid, rule, criterion)
    pairs, error, squared_error : (rules, *POOLING, mu_animal, criterion), over the animal findings that go on
    human_significant : (rules, *TRIAL, *TRUE_HUMAN)
    """
    humans, effects = list(_human_findings(grid, rng, reps)), np.array(grid.mu_animal, dtype=float)
    trials = {"z": humans}
    if "t" in map(grid.statistic, grid.test):
        trials["t"] = [(estimates, human._replace(z=estimates / human.se)) for estimates, human in humans]
    standard = len(grid.rules[0].names)
    animal_axes = len(grid.rules), grid.count(*POOLING), len(effects)
    packed = np.zeros((*animal_axes, grid.count(*TRIAL), grid.count(*TRUE_HUMAN), standard + len(own_rules)), np.int64)
    sums = np.zeros((3, *animal_axes, len(CRITERIA)))  # of 1, the error and its square
    weights = np.empty((len(effects), reps), np.int64)  # one packed bit for each criterion under which a fit goes on
    for fit, (errors, animals) in enumerate(_animal_findings(grid, rng, reps)):
        for variant, rules in enumerate(grid.rules):
            _continue(errors, animals.z, animals.p, float(rules.level), weights, sums[:, variant, fit])
            for trial, (human_estimates, human) in enumerate(trials[grid.statistic(grid.test[fit % len(grid.test)])]):
                counts = packed[variant, fit, :, trial]  # (animal effects, true human effects, rules)
                _count(limits_of(rules), controlled_curve(rules.level), animals, human, weights, counts)
                if own_rules:
                    estimates = errors + effects[:, None], human_estimates
                    _count_own(own_rules, rules, animals, estimates, human, weights, counts[..., standard:])
    significant = [[(human.p <= rules.level).sum(axis=1) for _, human in humans] for rules in grid.rules]
    pairs, error, squared_error = sums.reshape(-1, *grid.shape("rules", *POOLING, "mu_animal"), len(CRITERIA))
    return {
        "successes": (packed.reshape(*grid.shape(), -1, 1) >> _SHIFTS) & (2**_BITS - 1),
        "pairs": pairs.astype(np.int64),
        "error": error,
        "squared_error": squared_error,
        "human_significant": np.reshape(significant, grid.shape("rules", *TRIAL, *TRUE_HUMAN)),
    }


def _variance_factors(rng: np.random.Generator, n: int, shape: Any) -> Values:
    """Estimated over true variance for two groups of n, which is χ² over its degrees of freedom."""
    return rng.standard_gamma(n - 1, shape) / (n - 1)


def _human_findings(grid: ScenarioGrid, rng: np.random.Generator, reps: int) -> Iterator[tuple[Values, _Species]]:
    """The estimates, and the findings."""
    normals, effects = rng.standard_normal(reps), np.array(grid.mu_human, dtype=float)
    for n in grid.n_human:
        factors = _variance_factors(rng, n, reps)
        for variance in grid.variance_human:
            se = np.sqrt(factors * (2 * variance / n))
            estimates, z, p = np.empty((3, len(grid.tau2_human), len(effects), reps))
            for row, tau2 in enumerate(grid.tau2_human):
                errors = normals * np.sqrt(tau2 + 2 * variance / n)
                estimates[row] = effects[:, None] + errors
                _test(errors, se, effects, student_curve(2 * n - 2), 2.0 * n - 2, z[row], p[row])
            yield estimates.reshape(-1, reps), _Species(se, z.reshape(-1, reps), p.reshape(-1, reps))


def _animal_findings(grid: ScenarioGrid, rng: np.random.Generator, reps: int) -> Iterator[tuple[Values, _Species]]:
    """The pooled estimates' errors, and the findings. The arrays are reused from one to the next."""
    shape, effects = (reps, max(grid.k)), np.array(grid.mu_animal, dtype=float)
    all_normals = rng.standard_normal(shape)
    all_factors = {n: _variance_factors(rng, n, shape) for n in grid.n_animal}
    z, p = np.empty((2, len(effects), reps))
    for k, n in product(grid.k, grid.n_animal):
        normals, factors = np.ascontiguousarray(all_normals[:, :k]), np.ascontiguousarray(all_factors[n][:, :k])
        for variance, tau2 in product(grid.variance_animal, grid.tau2_animal):
            fit = reml_batch(normals * np.sqrt(tau2 + 2 * variance / n), factors * (2 * variance / n))
            for test in grid.test:
                se = fit.se * np.sqrt(variance_factor(test, fit.kappa))
                # A single study has its own t-test.
                df = 0 if test == "wald" else k - 1 if k > 1 else 2 * n - 2
                _test(fit.estimate, se, effects, student_curve(df or 1), float(df), z, p)
                yield fit.estimate, _Species(se, z, p)


@kernel
def _test(errors: Values, se: Values, effects: Values, curve: Curve, df: float, z: Values, p: Values) -> None:
    """Fill in z and p from the one-sided t-test of each effect plus error, or from the z-test if `df` is 0."""
    for row in range(len(effects)):
        # Separate loops let the processor overlap the work of neighbouring repetitions.
        for i in range(len(errors)):
            p[row, i] = (effects[row] + errors[i]) / se[i]
        if df > 0:
            for i in range(len(errors)):
                p[row, i] = tabulated_z(curve, p[row, i], df)
        for i in range(len(errors)):
            z[row, i] = p[row, i]
            p[row, i] = ndtr(-p[row, i])


@kernel
def _continue(errors: Values, z: Values, p: Values, level: float, weights: Values, sums: Values) -> None:
    """Mark the criteria under which each animal finding goes on to humans, and sum those findings.

    A fit that failed goes on under none.
    """
    for row in range(len(z)):
        for i in range(len(errors)):
            weights[row, i] = np.isfinite(z[row, i]) * (
                1 + ((z[row, i] > 0) << _BITS) + ((p[row, i] <= level) << 2 * _BITS)
            )
        for criterion in range(3):
            count, total, squares = 0, 0.0, 0.0
            for i in range(len(errors)):
                goes_on = (weights[row, i] >> _BITS * criterion) & 1
                error = errors[i] if goes_on else 0.0
                count, total, squares = count + goes_on, total + error, squares + error * error
            sums[0, row, criterion], sums[1, row, criterion], sums[2, row, criterion] = count, total, squares


@kernel
def _count(limits: Cutoffs, curve: Curve, animals: _Species, humans: _Species, weights: Values, counts: Values) -> None:
    reps = len(animals.se)
    c, bf_limit, controlled = np.empty(reps), np.empty(reps), np.empty(reps)
    for i in range(reps):
        c[i] = (animals.se[i] / humans.se[i]) ** 2
    for i in range(reps):
        bf_limit[i], controlled[i] = moving_limits(limits, curve, c[i])
    for a in range(len(animals.z)):
        for h in range(len(humans.z)):
            z_a, p_a, z_h, p_h, weight = animals.z[a], animals.p[a], humans.z[h], humans.p[h], weights[a]
            # Nine named sums stay in vector registers; an array of them would not.
            n0 = n1 = n2 = n3 = n4 = n5 = n6 = n7 = n8 = 0
            for i in range(reps):
                won = verdicts(limits, z_a[i], z_h[i], p_a[i], p_h[i], c[i], bf_limit[i], controlled[i])
                w = weight[i]
                n0, n1, n2 = n0 + w * won[0], n1 + w * won[1], n2 + w * won[2]
                n3, n4, n5 = n3 + w * won[3], n4 + w * won[4], n5 + w * won[5]
                n6, n7, n8 = n6 + w * won[6], n7 + w * won[7], n8 + w * won[8]
            for rule, total in enumerate((n0, n1, n2, n3, n4, n5, n6, n7, n8)):
                counts[a, h, rule] = total


def _count_own(
    own_rules: tuple[tuple[str, OwnRule], ...],
    rules: Rules,
    animals: _Species,
    estimates: tuple[Values, Values],
    humans: _Species,
    weights: Values,
    counts: Values,
) -> None:
    c, (estimate_a, estimate_h) = (animals.se / humans.se) ** 2, estimates
    for a, h in np.ndindex(counts.shape[:2]):
        z_a, z_h = animals.z[a], humans.z[h]
        columns = z_a, z_h, c, animals.p[a], humans.p[h], estimate_a[a], estimate_h[h], animals.se, humans.se
        # Read-only views, since other scenarios use the same arrays.
        findings = Findings(*(np.broadcast_to(column, c.shape) for column in columns))
        allowed = ((z_a > 0) & (z_h > 0)) | (not rules.require_same_sign)
        for index, (name, rule) in enumerate(own_rules):
            won = np.asarray(rule(findings))
            if won.dtype != bool or won.shape != c.shape:
                raise InputError(
                    f"The rule {name!r} must return True or False for each repetition, but it returned {won.dtype} "
                    f"values of shape {won.shape}. Compare a p-value with its threshold inside the rule.",
                    "rules",
                )
            counts[a, h, index] = weights[a] @ (won & allowed)
