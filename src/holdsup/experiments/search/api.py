"""What is the fewest animals that will do?"""

from collections.abc import Iterator
from typing import Any

from holdsup.engine import Runner
from holdsup.errors import InputError, between
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.search.frontier import RIVAL_RATIO, Candidate, Frontier, Goal
from holdsup.experiments.search.options import SearchOptions
from holdsup.experiments.search.result import SearchResult
from holdsup.experiments.simulation.evaluation import METHOD, Evaluation, evaluate
from holdsup.experiments.spec.design_file import read_designs
from holdsup.experiments.spec.experiment import MAX_DRAWN_ANIMALS, grid_of, resolve
from holdsup.experiments.spec.keys import MAX_N, DesignSpec, GroupSpec
from holdsup.mentions import Option
from holdsup.options import command
from holdsup.options.shared import Resuming

WEIGHTS = (0.25, 0.5, 0.75)
_CHANGES = (0.8, 1.25)


@command(SearchOptions)
def search(options: SearchOptions) -> SearchResult:
    """Find the fewest animals whose verdict is green, for the wanted power or interval length.

    Group and stage sizes are what is searched for, so given ones are ignored.

    Examples
    --------
    >>> search(groups=2, effect=1.4).best.sizes[:2]
    ('standard', 10)
    """
    design, max_animals, vary_weight = _one_design(options), options.max_animals, options.vary_weight
    between("max_animals", max_animals, 4, min(MAX_N, MAX_DRAWN_ANIMALS // 2), ends=True)
    experiment = resolve(design)
    needs_power = experiment.effects or design.power or not design.width
    goal = Goal(experiment.wanted_power if needs_power else None, design.width, design.alpha)
    if len(experiment.effects) > 1 or (goal.power and not experiment.effects and not design.effect):
        wanted = f"as in {Option('effect', 1.4)}, or an interval length with {Option('width')}"
        raise InputError(f"Give one effect to plan for, {wanted}.", "effect")
    if not experiment.null.population.has_mean:
        no_mean = f"the mean of {design.distribution.title()} outcomes gets no more precise with more animals"
        return SearchResult(experiment, goal, obstacle=no_mean)
    if goal.power and (not experiment.effects or experiment.is_harm(experiment.effects[0])):
        harm = f"the effect is a harm, since {design.benefit} is better"
        return SearchResult(experiment, goal, obstacle=harm if experiment.effects else "the effect is 0")
    if 2 * experiment.classical_n > max_animals:
        return SearchResult(experiment, goal, obstacle=f"even one comparison would need over {max_animals:,} animals")

    settings = design.keys() | {"search": [vary_weight, max_animals]} | METHOD
    with Runner(seed=design.seed, settings=settings, **options.keywords(Resuming)) as runner:
        frontier = Frontier(experiment, goal, runner, max_animals)
        is_open = design.design is None and len(experiment.family) > 1
        designs = tuple(DESIGNS) if is_open else (design.design or "standard",)
        baseline = _explore(frontier, designs, WEIGHTS if vary_weight else (design.weight,))
        best = frontier.confirmed(designs)
        sensitivity = {} if best is None else _sensitivity(best, runner)
    tried = [candidate for candidate in frontier.tried.values() if candidate.sizes.design in designs]
    obstacle = None if best else f"no design with up to {max_animals:,} animals is green and reaches it"
    return SearchResult(experiment, goal, tried, best, baseline, sensitivity, obstacle)


def _one_design(options: SearchOptions) -> DesignSpec:
    designs, part = read_designs(options.file, options.keywords(DesignSpec))[0], options.part
    if part is None and len(designs) > 1:
        raise InputError(f"The file has {len(designs)} sub-experiments. Choose one, as in {Option('part', 1)}.", "part")
    design = designs[int(between("part", 1 if part is None else part, 1, len(designs), ends=True)) - 1]
    if not WEIGHTS[0] <= design.weight <= WEIGHTS[-1]:
        raise InputError("search keeps the weight within 0.25 to 0.75, since shrinking to 0 is always green.", "weight")
    groups = [each.replaced(n=None) if isinstance(each, GroupSpec) else each for each in design.groups]
    # Any size will do to resolve the design, as long as it fills whole clusters.
    placeholder = 2 * (design.clusters.size if design.clusters else 1)
    design = design.replaced(groups=groups, n=[placeholder], n1=None, n2=None)
    design = design.replaced(light=design.light.replaced(yardstick="classical"))
    if len(grid_of(design)) > 1:
        raise InputError("search takes one number of groups, not a grid.", "groups")
    return design


def _explore(frontier: Frontier, designs: tuple[str, ...], weights: tuple[float, ...]) -> Candidate | None:
    """Try each design's sizes, and give the smallest standard design that reaches the goal, whatever its light."""
    experiment = frontier.experiment
    groups, reference_n = len(experiment.n), int(experiment.reference_n[0])
    baseline = frontier.smallest_standard(lambda candidate: candidate.reaches_goal)
    if "standard" in designs:
        frontier.smallest_standard(lambda candidate: candidate.will_do)
    n = frontier.most_animals // groups if baseline is None else baseline.sizes.n1
    budget = min(2 * groups * n + 4 * int(experiment.family.widths.max()) * reference_n, frontier.most_animals)
    # The likeliest winner goes first, since it bounds the search for the others.
    for design in (name for name in ("replace", "bayes", "pool") if name in designs):
        for weight in weights if DESIGNS[design].is_bayesian else [experiment.design.weight]:
            found = [each.animals for each in frontier.tried.values() if each.will_do and each.sizes.design in designs]
            room = min([budget, *(int(RIVAL_RATIO * animals) for animals in found)])
            frontier.scan(design, weight, min(n + n // 4, room // groups), room)
    return baseline


def _sensitivity(best: Candidate, runner: Runner) -> dict[str, Evaluation]:
    evaluations = {}
    for label, design in _changed_designs(best):
        try:
            experiment = resolve(design)
        except InputError:  # a lognormal mean, for one, cannot fall by any amount
            continue
        if design.design not in experiment.stages.impossible:
            (evaluations[label],) = evaluate([experiment], runner, (design.design or "",), decide=False)
    return evaluations


def _changed_designs(best: Candidate) -> Iterator[tuple[str, DesignSpec]]:
    design = best.evaluation.experiment.design
    design = design.replaced(reps=design.reps // 4)

    def scaled(factor: float, key: str, origin: float = 0.0) -> dict[str, Any]:
        def moved(owner: DesignSpec | GroupSpec) -> dict[str, Any]:
            value = getattr(owner, key)
            return {key: None if value is None else origin + factor * (value - origin)}

        groups = [g.replaced(**moved(g)) if isinstance(g, GroupSpec) else g for g in design.groups]
        return {"groups": groups, **moved(design)}

    for factor in _CHANGES:
        yield f"SD × {factor:g}", design.replaced(**scaled(factor, "sd"))
    for factor in _CHANGES if best.evaluation.effects else ():
        effects = {"effect": [factor * effect for effect in design.effect]}
        yield f"Effect × {factor:g}", design.replaced(**effects, **scaled(factor, "location", design.location))
    for weight in WEIGHTS if best.sizes.n2 else ():
        yield f"Bayesian mixture, ω = {weight:g}", design.replaced(design="bayes", weight=weight)
