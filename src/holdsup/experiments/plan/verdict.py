"""A plan's finding in plain words: the verdict, what it means, and what to change."""

import math

from holdsup.errors import listing
from holdsup.experiments.analysis.designs import DESIGNS, LABELS
from holdsup.experiments.plan import describe
from holdsup.experiments.simulation.evaluation import Evaluation
from holdsup.experiments.simulation.lights import COLOURS
from holdsup.experiments.spec.keys import DEFAULT_POWER
from holdsup.mentions import Command, Option
from holdsup.report import Light, Lights
from holdsup.report.wording import counted, joined, number, percent

_PREFERENCE = ("standard", "bayes", "replace", "pool")
_ACTION = {
    "green": "Its error needs no change.",
    "yellow": "That is acceptable, but worth reducing.",
    "red": "Change the design.",
}


def recommended(evaluation: Evaluation) -> str:
    """The best light; among equals one whose intervals hold, and then the most powerful or the simplest."""

    def merit(design: str) -> tuple[int, bool, float, int]:
        covers = evaluation.null.figure(design, "coverage").value >= 0.95 - evaluation.experiment.design.alpha
        power = evaluation.effects[0].figure(design, "power").value if evaluation.effects else 0
        # A second stage is more work, so it must gain more than simulation noise.
        power += 0 if DESIGNS[design].is_staged else 0.05
        return COLOURS.index(evaluation.light(design).colour), not covers, -power, _PREFERENCE.index(design)

    return min(evaluation.designs, key=merit)


def lights(evaluation: Evaluation) -> Lights:
    def shown(design: str) -> Light:
        if design not in evaluation.designs:
            return Light(LABELS[design], "none", "not possible", evaluation.experiment.stages.impossible[design])
        light = evaluation.light(design)
        detail = f"error {light.error.value:.2f}×; {describe.sizes(evaluation.experiment, design)}"
        if evaluation.effects:
            detail += f"; power {percent(evaluation.effects[0].figure(design, 'power').value)}"
        return Light(LABELS[design], light.colour, light.word, detail)

    return Lights([shown(design) for design in DESIGNS])


def headline(evaluation: Evaluation) -> str:
    experiment = evaluation.experiment
    design = experiment.design.design or "standard"
    light, count = evaluation.light(design), len(experiment.family)
    subject = f"the strongest of {count:,} comparisons" if count > 1 else "the one comparison"
    return (
        f"{light.word.capitalize()} light for {DESIGNS[design].in_sentence} ({describe.sizes(experiment, design)} "
        f"animals). If no group truly differs, {subject} has {light.error.value:.2f} times the squared error of "
        f"{describe.yardstick(experiment)}. {_ACTION[light.colour]}"
    )


def meaning(evaluation: Evaluation) -> list[str]:
    experiment, null = evaluation.experiment, evaluation.null
    design = experiment.design.design or "standard"
    typical = null.figure(design, "median_abs_error").value
    if experiment.null.population.has_mean:
        typical = math.sqrt(null.figure(design, "mse").value)
    points = [
        f"Even if nothing works, the effect that you report will typically be about {number(typical, 2)}, and its "
        f"{describe.level(experiment)} interval will exclude 0 in "
        f"{percent(null.figure(design, 'rejection_rate').value)} of experiments."
    ]
    for outcome in evaluation.effects:
        power, inflation = (outcome.figure(design, name).value for name in ("power", "exaggeration"))
        size = f", and then reports {inflation:.2f} times its true size" if math.isfinite(inflation) else ""
        points.append(
            f"With {describe.effect(outcome.scenario)}, this design finds and declares a real effect in "
            f"{percent(power)} of experiments{size}."
        )
    if experiment.null.population.has_clusters:
        wrong, right = null.figure("standard", "rate_ignoring_clusters").value, evaluation.null_rate("standard").value
        points.append(
            f"Ignoring cages or litters in the analysis would declare a false effect in {percent(wrong, 1)} of "
            f"one-stage experiments, against {percent(right, 1)} with the right analysis."
        )
    if experiment.design.dropout:
        points.append(
            f"With {percent(experiment.design.dropout)} dropout, start with "
            f"{counted(experiment.animals(design, experiment.design.dropout), 'animal')} so that "
            f"{experiment.animals(design):,} are expected to finish."
        )
    return points


def changes(evaluation: Evaluation) -> list[str]:
    experiment = evaluation.experiment
    current, best = experiment.design.design or "standard", recommended(evaluation)
    colour, advice = evaluation.light(current).colour, []
    if COLOURS.index(evaluation.light(best).colour) < COLOURS.index(colour):
        advice.append(_switch(evaluation, best))
    if colour != "green" and len(experiment.family) > 1:
        advice.append(
            "Or decide beforehand on fewer comparisons. Adjusting the p-values does not help, since it leaves the "
            "estimate as it is. More animals shrink the error, but not its share that comes from picking a winner."
        )
    if not evaluation.effects:
        advice.append(
            "The light judges only the case of no effect, which a design that always reported 0 would pass. Give the "
            f"effect that you hope for ({Option('effect')}) to see each design's power."
        )
    else:
        wanted = experiment.design.power or DEFAULT_POWER
        final = current if colour == "green" else best
        if evaluation.effects[0].figure(final, "power").value < wanted:
            advice.append(
                f"With {DESIGNS[final].in_sentence}, power stays below {percent(wanted)}. {Command('search')} finds "
                "the fewest animals that are green and reach it."
            )
    return advice or ["Nothing: the light is green and the power is enough."]


def _switch(evaluation: Evaluation, design: str) -> str:
    experiment = evaluation.experiment
    advice = (
        f"Use {DESIGNS[design].in_sentence}, which is {evaluation.light(design).word} with "
        f"{experiment.animals(design):,} animals: {describe.procedure(experiment, design)}."
    )
    if not evaluation.effects:
        return advice
    outcome = evaluation.effects[0]
    bias, noise = outcome.figure(design, "bias")
    price = f" and a bias of {bias:+.2g}" if abs(bias) > 3 * noise else ""
    return f"{advice} With the effect, it has a power of {percent(outcome.figure(design, 'power').value)}{price}."


def cautions(evaluation: Evaluation) -> list[str]:
    """What a reader of the bare table must also know."""
    impossible, found = evaluation.experiment.stages.impossible, []
    for reason in dict.fromkeys(impossible.values()):
        ruled_out = [design for design in DESIGNS if impossible.get(design) == reason]
        found.append(f"Not possible here: {joined(ruled_out)}, because {reason}.")
    used = set(evaluation.experiment.family.members[evaluation.experiment.family.weights != 0].tolist())
    if idle := [name for index, name in enumerate(evaluation.experiment.names) if index not in used]:
        found.append(f"No comparison uses {counted(len(idle), 'group')} ({listing(idle)}), yet their animals count.")
    if undecided := [design for design in evaluation.designs if evaluation.light(design).is_borderline]:
        found.append(
            f"The light of {joined(undecided)} is borderline: after {evaluation.null.reps:,} repetitions it is still "
            "within Monte Carlo error of a limit."
        )
    if failed := evaluation.failed:
        found.append(f"{counted(failed, 'simulated analysis', 'simulated analyses')} failed and are left out.")
    return found
