"""How wrong will my best effect be?"""

from holdsup.engine import Runner
from holdsup.errors import InputError
from holdsup.experiments.plan.application import Application
from holdsup.experiments.plan.grid import PlanGrid
from holdsup.experiments.plan.options import PlanOptions
from holdsup.experiments.plan.result import Plan
from holdsup.experiments.simulation.evaluation import METHOD, evaluate
from holdsup.experiments.spec.design_file import read_designs
from holdsup.experiments.spec.experiment import Experiment, grid_of, resolve
from holdsup.experiments.spec.keys import DesignSpec
from holdsup.options import command
from holdsup.options.shared import Resuming


@command(PlanOptions)
def plan(options: PlanOptions) -> Plan | PlanGrid | Application:
    """Simulate an experiment under four designs, and judge its power and the error of its most striking effect.

    Returns
    -------
    Plan, PlanGrid or Application

    References
    ----------
    Zocholl, Solveen and Schmid (2026), Biometrical Journal, doi:10.1002/bimj.70116.

    Examples
    --------
    >>> plan(groups=10, n=12).lights
    {'standard': 'red', 'pool': 'yellow', 'replace': 'yellow', 'bayes': 'green'}
    """
    designs, title = read_designs(options.file, options.keywords(DesignSpec))
    if title is None:
        experiments = [_checked(design) for design in grid_of(designs[0])]
    else:
        experiments = [_part(design) for design in designs]
    settings = designs[0].keys() if title is None else {"experiments": [design.keys() for design in designs]}
    settings |= METHOD
    with Runner(seed=designs[0].seed, settings=settings, **options.keywords(Resuming)) as runner:
        evaluations = evaluate(experiments, runner)
    if title is not None:
        return Application(title, evaluations)
    if len(evaluations) == 1:
        return Plan(evaluations[0], options.details)
    columns = len(evaluations) // max(len(designs[0].n), 1)
    return PlanGrid([evaluations[start : start + columns] for start in range(0, len(evaluations), columns)])


def _checked(design: DesignSpec) -> Experiment:
    experiment = resolve(design)
    if reason := experiment.stages.impossible.get(design.design or ""):
        raise InputError(f"The {design.design} design is not possible: {reason}. Use more animals.", "design")
    return experiment


def _part(design: DesignSpec) -> Experiment:
    try:
        if len(grid_of(design)) > 1:
            raise InputError("a sub-experiment has one number of groups and one n, not a grid.")
        return _checked(design)
    except InputError as error:
        raise InputError(f"{design.title}: {error}", error.option) from None
