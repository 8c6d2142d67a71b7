"""An experiment in words, for verdicts and reports."""

import numpy as np

from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.spec.experiment import Experiment, TrueState
from holdsup.report.wording import counted, joined, number, percent
from holdsup.stats.experiments.adjustments import ADJUSTMENTS, NAMES
from holdsup.stats.experiments.contrasts import Indices

_TESTS = {True: "Welch's t-test", False: "the t-test with pooled variance"}


def span(sizes: Indices) -> str:
    return str(sizes.min()) if np.ptp(sizes) == 0 else f"{sizes.min()} to {sizes.max()}"


def sizes(experiment: Experiment, design: str) -> str:
    """Such as "24 × 8, then 2 × 12"."""
    if not DESIGNS[design].is_staged:
        return f"{len(experiment.n)} × {span(experiment.n)}"
    groups, n2 = experiment.stages.costliest
    return f"{len(experiment.n)} × {span(experiment.stages.n1)}, then {groups} × {n2}"


def procedure(experiment: Experiment, design: str) -> str:
    """What to do, as the end of a sentence."""
    groups, stages = len(experiment.n), experiment.stages
    if not DESIGNS[design].is_staged:
        return f"run {groups} groups of {span(experiment.n)} animals in one stage"
    again = joined([f"{width} groups with {n2} new animals each" for width, n2 in stages.n2.items()], "or")
    ending = DESIGNS[design].ending.format(weight=experiment.design.weight)
    screen = f"screen {groups} groups of {span(stages.n1)} animals"
    return f"{screen}, repeat the strongest comparison's {again}, and {ending}"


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
    analysis = experiment.analysis
    adjusted = f"{analysis.label}-adjusted p" if len(analysis.family) > 1 else "p"
    words = {"adjusted": adjusted, "alpha": analysis.alpha, "critical": pool_critical, "level": level(experiment)}
    return DESIGNS[design].test.format_map(words)


def outcome(experiment: Experiment) -> str:
    population = experiment.null.population
    low, high = population.scale.min(), population.scale.max()
    return population.in_words(f"{low:g}" if low == high else f"{low:g} to {high:g}")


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
    design, analysis = experiment.design, experiment.analysis
    test = _TESTS[analysis.welch]
    found = [
        f"The outcome is {outcome(experiment)}.",
        unit(experiment),
        f"Of {len(experiment.family):,} comparisons, the winner has the smallest two-sided p by {test}."
        if len(experiment.family) > 1
        else f"The one comparison, {experiment.comparisons[0]}, is tested two-sided by {test}.",
    ]
    if others := [NAMES[name] for name in analysis.adjustments if analysis.under(name).welch != analysis.welch]:
        found.append(f"The figures for {joined(others)} use {_TESTS[not analysis.welch]}, as real data would.")
    if design.test == "welch" and any(ADJUSTMENTS[name].is_joint for name in analysis.adjustments):
        found.append("With Welch's test, Šidák's adjustment stands in for Dunnett's and Tukey's.")
    if design.dropout:
        found.append(f"{percent(design.dropout)} of animals drop out, for reasons unrelated to the outcome.")
    return found
