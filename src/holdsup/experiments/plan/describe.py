"""An experiment in words, for verdicts and reports."""

import numpy as np

from holdsup.experiments.spec.experiment import Experiment, TrueState
from holdsup.report.wording import counted, joined, number, percent
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.stats.experiments.contrasts import Indices


def span(sizes: Indices) -> str:
    return str(sizes.min()) if np.ptp(sizes) == 0 else f"{sizes.min()} to {sizes.max()}"


def sizes(experiment: Experiment, design: str) -> str:
    """Such as "24 × 8, then 2 × 12"."""
    if design == "standard":
        return f"{len(experiment.n)} × {span(experiment.n)}"
    groups, n2 = experiment.stages.costliest
    return f"{len(experiment.n)} × {span(experiment.stages.n1)}, then {groups} × {n2}"


def procedure(experiment: Experiment, design: str) -> str:
    """What to do, as the end of a sentence."""
    groups, stages = len(experiment.n), experiment.stages
    if design == "standard":
        return f"run {groups} groups of {span(experiment.n)} animals in one stage"
    again = joined([f"{width} groups with {n2} new animals each" for width, n2 in stages.n2.items()], "or")
    analysis = {
        "pool": "analyse both stages' animals together",
        "replace": "estimate the effect from the new animals alone",
        "bayes": f"combine the stages by a robust mixture prior (weight {experiment.design.weight:g})",
    }[design]
    return (
        f"screen {groups} groups of {span(stages.n1)} animals, repeat the strongest comparison's {again}, "
        f"and {analysis}"
    )


def effect(scenario: TrueState) -> str:
    if scenario.name == "locations":
        return f"the given locations (largest true effect {number(scenario.effect)})"
    where = joined(scenario.shifted) if len(scenario.shifted) <= 2 else counted(len(scenario.shifted), "group")
    return f"a true effect of {scenario.effect:g} in {where}"


def yardstick(experiment: Experiment) -> str:
    """What the light compares with."""
    return f"one comparison chosen in advance, with {span(experiment.reference_n.astype(int))} animals a group"


def level(experiment: Experiment) -> str:
    return f"{100 * (1 - experiment.design.alpha):g}%"


def power_test(experiment: Experiment, design: str, pool_critical: float) -> str:
    """The test by which a design declares its winner."""
    alpha = f"{experiment.design.alpha:g}"
    adjusted = f"{NAMES[experiment.adjustments[0]]}-adjusted p" if len(experiment.family) > 1 else "p"
    return {
        "standard": f"{adjusted} ≤ {alpha}",
        "pool": f"|t| above {pool_critical:.2f} in the pooled data, a critical value simulated under the null",
        "replace": f"p ≤ {alpha} in stage 2",
        "bayes": f"a {level(experiment)} credible interval that excludes 0",
    }[design]


def outcome(experiment: Experiment) -> str:
    population = experiment.null.population
    low, high = population.scale.min(), population.scale.max()
    spread = f"{low:g}" if low == high else f"{low:g} to {high:g}"
    return {
        "normal": f"normally distributed with SD {spread}",
        "lognormal": f"lognormal with SD {spread} on the log scale and a mean of {number(population.centres[0])}",
        "cauchy": f"Cauchy distributed with scale {spread}",
    }[population.distribution]


def unit(experiment: Experiment) -> str:
    """The sentence on the experimental unit."""
    population, clusters = experiment.null.population, experiment.design.clusters
    if clusters is None or not population.has_clusters:
        return "The experimental unit is the animal, and animals are independent."
    housing = f"Animals come in cages or litters of {clusters.size}, with an intraclass correlation of {clusters.icc:g}"
    if population.is_blocked:
        return f"{housing}. Each holds every group, so the unit is the animal and the analysis blocks on them."
    return f"{housing}. Each gets one treatment, so it is the experimental unit and its mean is analysed."


def assumptions(experiment: Experiment) -> list[str]:
    design = experiment.design
    test = "Welch's t-test" if experiment.welch else "the t-test with pooled variance"
    found = [
        f"The outcome is {outcome(experiment)}.",
        unit(experiment),
        f"Of {len(experiment.family):,} comparisons, the winner has the smallest two-sided p by {test}."
        if len(experiment.family) > 1
        else f"The one comparison, {experiment.comparisons[0]}, is tested two-sided by {test}.",
    ]
    if design.dropout:
        found.append(f"{percent(design.dropout)} of animals drop out, for reasons unrelated to the outcome.")
    return found
