"""How wrong will my best effect be?"""

import os
from collections.abc import Sequence
from concurrent.futures import Executor
from typing import Any

from holdsup.engine import Runner
from holdsup.errors import InputError
from holdsup.experiments.plan.application import Application
from holdsup.experiments.plan.grid import PlanGrid
from holdsup.experiments.plan.result import Plan
from holdsup.experiments.simulation.evaluation import evaluate, method_of
from holdsup.experiments.spec.design_file import DesignSpec, read_designs
from holdsup.experiments.spec.experiment import Experiment, grid_of, resolve
from holdsup.files import FileSource


def plan(
    file: FileSource | None = None,
    *,
    groups: int | Sequence[Any] | None = None,
    n: int | Sequence[int] | None = None,
    effect: float | Sequence[float] | None = None,
    sd: float | None = None,
    reps: int | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | Executor | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    **keys: Any,
) -> Plan | PlanGrid | Application:
    """Simulate an experiment under four designs, and rate the error of its most striking effect.

    Parameters
    ----------
    file : path, optional
        A TOML design file, of one experiment or a whole application. Keywords override its keys.
    groups : int, list of int, list of str or list of dict
        The number of groups; several numbers, for a grid; their names; or a dict for each, with `name` and its own
        `n`, `location` and `sd`.
    n : int or list of int
        Animals a group in the standard design. Several make a grid.
    effect : float or list of float, optional
        A true effect, in the outcome's units. The null is always simulated too, and gives the light.
    sd : float, default 1
        The outcome's SD; for lognormal outcomes on the log scale, and for Cauchy outcomes the scale.
    reps, seed : int
        Repetitions (10,000; more near a threshold) and their seed (2026).
    workers, scheduler, checkpoint
        Threads (all cores); a Dask address or any executor; a folder from which a killed run resumes.
    **keys
        Any other key of a design file: `factors`, `comparisons`, `control`, `distribution`, `clusters`, `dropout`,
        `n1`, `n2`, `test`, `adjust`, `alpha`, `weight`, `power`, `width`, `light`, `design` and so on.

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
    options = {"groups": groups, "n": n, "effect": effect, "sd": sd, "reps": reps, "seed": seed, **keys}
    designs, title = read_designs(file, options)
    if title is None:
        experiments = [_checked(design) for design in grid_of(designs[0])]
    else:
        experiments = [_part(design) for design in designs]
    settings = designs[0].keys() if title is None else {"experiments": [design.keys() for design in designs]}
    settings |= method_of(experiments)
    with Runner(
        seed=designs[0].seed, workers=workers, scheduler=scheduler, checkpoint=checkpoint, settings=settings
    ) as runner:
        evaluations = evaluate(experiments, runner)
    if title is not None:
        return Application(title, evaluations)
    if len(evaluations) == 1:
        return Plan(evaluations[0])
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
