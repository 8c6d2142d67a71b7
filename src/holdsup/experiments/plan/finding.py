"""A plan's finding in plain words: the verdict, what it means, and what to change."""

import math
from collections.abc import Iterator
from statistics import NormalDist

from holdsup.errors import listing
from holdsup.experiments.analysis.designs import DESIGNS, LABELS
from holdsup.experiments.plan import describe
from holdsup.experiments.simulation.evaluation import Evaluation, ScenarioRun
from holdsup.experiments.simulation.verdict import covers, described, recommended, verdict_on
from holdsup.mentions import Command, Option
from holdsup.report import Light, Lights
from holdsup.report.wording import counted, joined, number, percent

# A design has far more animals than it needs from this multiple on, and from this many a group.
_FAR_MORE, _FEWEST_TO_SPARE = 1.8, 5
_CHECKS = {
    "selection": "the winner's error",
    "length": "the interval's length",
    "false_effects": "the rate of false effects",
}


def word(evaluation: Evaluation, design: str) -> str:
    """The verdict's colour, which is borderline if it hangs on an undecided light."""
    verdict, light = verdict_on(evaluation, design), evaluation.light(design)
    others = verdict._replace(selection="green").colour
    return light.word if others == "green" or others != verdict.colour else verdict.colour


def power(evaluation: Evaluation, design: str, run: ScenarioRun | None = None) -> str:
    """With a decimal where it would otherwise be rounded up to a limit that it misses."""
    found, wanted = (run or evaluation.planned).figure(design, "power").value, evaluation.experiment.wanted_power
    if any(0 < limit - found <= 0.005 for limit in (wanted, wanted - 0.1)):
        return percent(math.floor(1000 * found) / 1000, 1)
    return "over 99%" if found > 0.995 else percent(found)


def lights(evaluation: Evaluation) -> Lights:
    def shown(design: str) -> Light:
        if design not in evaluation.designs:
            return Light(LABELS[design], "none", "not possible", evaluation.experiment.stages.impossible[design])
        light, verdict = evaluation.light(design), verdict_on(evaluation, design)
        details = [describe.sizes(evaluation.experiment, design)]
        if verdict.power:
            details.append(f"power {power(evaluation, design)}")
        details.append(f"error {light.error.value:.2f}×{f' ({light.colour})' if verdict.judges_size else ''}")
        if not verdict.judges_size:
            details.append("size not judged")
        if verdict.length:
            details.append(f"length {number(evaluation.planned.figure(design, 'ci_length').value)}")
        if verdict.false_effects != "green":
            details.append(f"false effects {percent(evaluation.null_rate(design).value, 1)}")
        return Light(LABELS[design], verdict.colour, word(evaluation, design), "; ".join(details))

    return Lights([shown(design) for design in DESIGNS])


def headline(evaluation: Evaluation, design: str) -> list[str]:
    """The verdict with its main reason, and then the other checks that a reader must know."""
    verdict, clauses = verdict_on(evaluation, design), _clauses(evaluation, design)
    ranks = dict(zip(verdict._fields, verdict.ranks, strict=True))
    first, *others = (clauses[check] for check in sorted(clauses, key=lambda check: -ranks[check]))
    colour = word(evaluation, design).capitalize()
    opening = colour if verdict.judges_size else f"The size has not been judged, and the light is {colour.lower()}"
    sentences = [f"{opening}: with {describe.animals(evaluation.experiment, design)}, {first}."]
    sentences += [f"{clause[0].upper()}{clause[1:]}." for clause in others]
    if has_animals_to_spare(evaluation, design):
        sentences.insert(1, "That is far more animals than it needs.")
    return sentences


def _clauses(evaluation: Evaluation, design: str) -> dict[str, str]:
    experiment, verdict, found = evaluation.experiment, verdict_on(evaluation, design), {}
    if verdict.power:
        scenario, wanted = evaluation.planned.scenario, f"{100 * experiment.wanted_power:g}%"
        found["power"] = (
            f"the chance of detecting {describe.effect(experiment, scenario)} is {power(evaluation, design)}, "
            f"{'which meets' if verdict.power == 'green' else 'short of'} the wanted {wanted} power"
        )
        if experiment.is_harm(scenario):
            found["power"] = f"the stated effect is a harm, since {experiment.design.benefit} is better"
    if len(experiment.family) > 1 or not verdict.judges_size or verdict.selection != "green":
        found["selection"] = _on_selection(evaluation, design)
    if verdict.length:
        length = number(evaluation.planned.figure(design, "ci_length").value)
        found["length"] = f"the interval would be about {length} long, and you want {experiment.design.width:g} or less"
    if verdict.false_effects != "green":
        found["false_effects"] = (
            f"the test would declare a false effect in {percent(evaluation.null_rate(design).value, 1)} of "
            f"experiments in which nothing works, not {100 * experiment.design.alpha:g}%"
        )
    return found


def _on_selection(evaluation: Evaluation, design: str) -> str:
    experiment, null, light = evaluation.experiment, evaluation.null, evaluation.light(design)
    typical = null.figure(design, "median_abs_error").value
    if experiment.null.population.has_mean:
        typical = math.sqrt(null.figure(design, "mse").value)
    green = number(typical * math.sqrt(light.green_limit.value / light.error.value), 2)
    limit = "" if light.colour == "green" else f" (green is up to {green})"
    if len(experiment.family) == 1:
        return f"the estimate would typically be off by {number(typical, 2)}{limit}"
    times = round(100 * null.figure(design, "rejection_rate").value)
    unadjusted = "" if DESIGNS[design].declared_by == "interval" else " before adjustment"
    return (
        f"even if nothing works, the best of {len(experiment.family):,} comparisons would show an effect of "
        f"about {number(typical, 2)}{limit}, and look significant {counted(times, 'time')} in 100{unadjusted}"
    )


def has_animals_to_spare(evaluation: Evaluation, design: str) -> bool:
    """Whether a green design would stay so with far fewer, since squared errors go inversely with the animals."""
    experiment, verdict, light = evaluation.experiment, verdict_on(evaluation, design), evaluation.light(design)
    units = experiment.n.max() // experiment.null.population.per_cluster
    if verdict.colour != "green" or not verdict.judges_size or units < _FEWEST_TO_SPARE:
        return False
    rooms, run, z = [light.green_limit.value / light.error.value], evaluation.planned, NormalDist().inv_cdf
    if experiment.design.width:
        rooms.append((experiment.design.width / run.figure(design, "ci_length").value) ** 2)
    if verdict.power:
        critical = -z(experiment.design.alpha / 2 / len(experiment.family))
        found = min(run.figure(design, "power").value, 1 - 1 / run.reps)
        rooms.append(((critical + z(found)) / max(critical + z(experiment.wanted_power), 0.1)) ** 2)
    return min(rooms) >= _FAR_MORE


def remarks(evaluation: Evaluation) -> Iterator[str]:
    """On further effects, coverage, clusters and dropout."""
    experiment, design = evaluation.experiment, described(evaluation)
    for run in evaluation.effects[1:]:
        yield (
            f"With {describe.effect(experiment, run.scenario)}, the power is {power(evaluation, design, run)} and the "
            f"verdict {verdict_on(evaluation, design, run).colour}."
        )
    for name in evaluation.designs:
        if verdict_on(evaluation, name).colour == "green" and not covers(evaluation, name):
            yield (
                f"With {DESIGNS[name].in_sentence}, the {describe.level(experiment)} interval covers the truth in only "
                f"{percent(evaluation.planned.figure(name, 'coverage').value)} of experiments, too few to recommend it."
            )
    if experiment.null.population.has_clusters:
        wrong, right = evaluation.null.figure("standard", "rate_ignoring_clusters"), evaluation.null_rate("standard")
        yield (
            f"Ignoring cages or litters in the analysis would declare a false effect in {percent(wrong.value, 1)} of "
            f"one-stage experiments, against {percent(right.value, 1)} with the right analysis."
        )
    if dropout := experiment.design.dropout:
        yield (
            f"With {percent(dropout)} dropout, start with {counted(experiment.animals(design, dropout), 'animal')} so "
            f"that {experiment.animals(design):,} are expected to finish."
        )


def changes(evaluation: Evaluation) -> list[str]:
    experiment, best = evaluation.experiment, recommended(evaluation)
    if evaluation.effects and experiment.is_harm(evaluation.planned.scenario):
        return [f"The effect is added to the mean. Turn its sign, or change {Option('benefit')}."]
    verdict, advice = verdict_on(evaluation, best), []
    if best != described(evaluation):
        advice.append(_switch(evaluation, best))
    if verdict.false_effects != "green":
        cure = "Use equal groups, or transform a skewed outcome"
        if not experiment.analysis.is_calibrated and not experiment.null.population.is_blocked:
            cure = f"Use {Option('test', 'calibrated')}"
        advice.append(f"{cure}, to keep false effects down.")
    if not verdict.judges_size:
        advice.append(
            f"Give the effect that you hope for ({Option('effect')}). Until then, nothing here says whether any of "
            "these designs has enough animals."
        )
    elif max(verdict._replace(false_effects="green").ranks) and experiment.null.population.has_mean:
        fewer = ", or choose fewer comparisons beforehand" if len(experiment.family) > 1 else ""
        advice.append(
            f"To be green, use more animals{fewer}. {Command('search')} finds the fewest that will do. A single "
            f"planned comparison would need {describe.classical_size(experiment)} a group."
        )
    elif has_animals_to_spare(evaluation, best):
        advice.append(f"Use fewer animals: {Command('search')} finds the fewest that will do.")
    elif not advice and verdict.colour != "green":
        advice.append("More animals do not make this outcome's mean more precise. Measure it in another way.")
    return advice or [f"Nothing needs to change. {Command('search')} shows whether fewer animals would do."]


def _switch(evaluation: Evaluation, design: str) -> str:
    experiment, current = evaluation.experiment, described(evaluation)
    now, then = verdict_on(evaluation, current), verdict_on(evaluation, design)
    moves = [
        f"{name} goes from {getattr(now, check)} to {getattr(then, check)}"
        for check, name in _CHECKS.items()
        if getattr(now, check) != getattr(then, check)
    ]
    if now.power:
        before, after = power(evaluation, current), power(evaluation, design)
        moves.insert(
            0, f"the power stays at {after}" if before == after else f"the power goes from {before} to {after}"
        )
    reason = joined(moves) if now.power else f"{joined(moves)}, though it may cost power"
    return (
        f"Use {DESIGNS[design].in_sentence}, which is {word(evaluation, design)} with {experiment.animals(design):,} "
        f"animals: {reason}. To do so, {describe.procedure(experiment, design)}."
    )


def cautions(evaluation: Evaluation, *, with_impossible: bool = True) -> list[str]:
    """What a reader of the bare table must also know."""
    impossible, found = evaluation.experiment.stages.impossible, []
    for reason in dict.fromkeys(impossible.values() if with_impossible else ()):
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
