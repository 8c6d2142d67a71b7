"""An experiment in words, for verdicts and reports."""

from collections.abc import Iterator

import numpy as np

from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.spec.experiment import Experiment, TrueState
from holdsup.experiments.spec.keys import DEFAULT_POWER, MAX_N, LightRule
from holdsup.mentions import Command, Option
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


def animals(experiment: Experiment, design: str) -> str:
    """Such as "24 groups of 9 (216 animals)"."""
    layout = (
        f"{len(experiment.n)} groups of {span(experiment.stages.n1 if DESIGNS[design].is_staged else experiment.n)}"
    )
    if DESIGNS[design].is_staged:
        layout = f"{DESIGNS[design].in_sentence} on {layout}, then {' of '.join(map(str, experiment.stages.costliest))}"
    return f"{layout} ({counted(experiment.animals(design), 'animal')})"


def procedure(experiment: Experiment, design: str) -> str:
    """What to do, as the end of a sentence."""
    groups, stages = len(experiment.n), experiment.stages
    if not DESIGNS[design].is_staged:
        return f"run {groups} groups of {span(experiment.n)} animals in one stage"
    again = joined([f"{width} groups with {n2} new animals each" for width, n2 in stages.n2.items()], "or")
    ending = DESIGNS[design].ending.format(weight=experiment.design.weight)
    screen = f"screen {groups} groups of {span(stages.n1)} animals"
    return f"{screen}, repeat the strongest comparison's {again}, and {ending}"


def how_to_confirm(experiment: Experiment, design: str) -> str:
    """The sentence with all that `confirm` needs to run this design's test."""
    settings, analysis = experiment.design, experiment.analysis
    wanted = settings.comparisons or ([] if settings.control else ["all"])
    keys = {"design": design, "control": settings.control, "benefit": settings.benefit}
    keys["test"] = settings.test or (None if analysis.welch else "pooled")
    keys |= {key: value for key, value in settings.changes().items() if key in ("alpha", "weight", "pooling")}
    options = [str(Option(key, value)) for key, value in keys.items() if value is not None]
    if wanted and all(isinstance(each, str) for each in wanted):
        options.append(str(Option("comparisons", ",".join(map(str, wanted)))))
    elif wanted:
        options.append("the same comparisons")
    if experiment.null.population.is_blocked:
        return f"{Command('confirm')} does not block on litters, so analyse it with a model that does."
    if experiment.null.population.has_clusters:
        options.append(str(Option("cluster")))
    return f"Analyse it with {Command('confirm')}, giving {joined(options)}."


def effect(experiment: Experiment, scenario: TrueState) -> str:
    """Where it lies: in its groups or, if a wider contrast carries it, in that."""
    if scenario.name == "locations":
        return f"the given locations (largest true effect {number(scenario.effect)})"
    where = joined(scenario.shifted) if len(scenario.shifted) <= 2 else counted(len(scenario.shifted), "group")
    carriers = np.flatnonzero(experiment.sought(scenario))
    if len(carriers) == 1 and experiment.family.widths[carriers[0]] > 2:
        size = abs(experiment.truths(scenario)[carriers[0]])
        return f"a true effect of {np.copysign(size, scenario.effect):.4g} in {experiment.comparisons[carriers[0]]}"
    return f"a true effect of {scenario.effect:g} in {where}"


def yardstick(experiment: Experiment) -> str:
    """What the light compares with."""
    size = span(experiment.reference_n.astype(int))
    classical = ", the classical size" if size == f"{experiment.classical_n:.0f}" else ""
    return f"one comparison chosen in advance, with {size} animals a group{classical}"


def classical_size(experiment: Experiment) -> str:
    return f"{experiment.classical_n:,.0f}" if experiment.classical_n <= MAX_N else f"over {MAX_N:,}"


def changed_limits(experiment: Experiment) -> list[str]:
    """The sentence on any yardstick or limit that is not the default, for whoever reads the verdict."""
    changes = list(_changes(experiment))
    return [f"The applicant changed how this is judged: {'; '.join(changes)}."] if changes else []


def _changes(experiment: Experiment) -> Iterator[str]:
    settings, rule, usual = experiment.design, experiment.design.light, LightRule()
    if np.any(experiment.reference_n != experiment.usual_reference_n):
        given, default = (span(n.astype(int)) for n in (experiment.reference_n, experiment.usual_reference_n))
        yield f"the light's yardstick is one comparison with {given} animals a group, not {default}"
    for colour in ("green", "yellow"):
        given, default = (getattr(each, f"{colour}_groups") for each in (rule, usual))
        if given != default:
            yield f"the {colour} limit is the error of the best of {given} groups, not {default}"
    if rule.margin != usual.margin:
        yield f"the margin on the light's limits is {100 * rule.margin:g}%, not {percent(usual.margin)}"
    if experiment.effects and experiment.wanted_power != DEFAULT_POWER:
        yield f"the wanted power is {100 * experiment.wanted_power:g}%, not {percent(DEFAULT_POWER)}"
    if settings.alpha != (alpha := settings.declared["alpha"].default):
        yield f"α is {settings.alpha:g}, not {alpha:g}"


def level(experiment: Experiment) -> str:
    return f"{100 * (1 - experiment.design.alpha):g}%"


def power_test(experiment: Experiment, design: str, pool_critical: float) -> str:
    """The test by which a design declares its winner."""
    analysis = experiment.analysis
    adjusted = f"{analysis.label}-adjusted p" if len(analysis.family) > 1 else "p"
    words = {"adjusted": adjusted, "alpha": analysis.alpha, "critical": pool_critical, "level": level(experiment)}
    test = DESIGNS[design].test.format(**words, t="t" if analysis.direction else "|t|")
    return f"{test}, in the direction of benefit" if analysis.direction else test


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
    if design.benefit:
        found.append(f"{design.benefit.capitalize()} values are better, and only a benefit can win or be declared.")
    if analysis.calibration(experiment.n / experiment.null.population.per_cluster).curves:
        found.append("Welch's p is too small at these sizes, so it is calibrated, as it would be for real data.")
    if others := [NAMES[name] for name in analysis.adjustments if analysis.under(name).welch != analysis.welch]:
        found.append(f"The figures for {joined(others)} use {_TESTS[not analysis.welch]}, as real data would.")
    if design.test and analysis.welch and any(ADJUSTMENTS[name].is_joint for name in analysis.adjustments):
        found.append("With Welch's test, Šidák's adjustment stands in for Dunnett's and Tukey's.")
    if design.dropout:
        found.append(f"{percent(design.dropout)} of animals drop out, for reasons unrelated to the outcome.")
    return found
