"""How do the rules behave in my field?"""

import hashlib
import math
import os
from collections.abc import Mapping
from functools import partial
from pathlib import PurePath
from typing import Any

import numpy as np

from holdsup.engine import Runner, Tally, Work
from holdsup.engine.runner import stream
from holdsup.engine.tally import add
from holdsup.errors import InputError, between
from holdsup.files import Upload
from holdsup.mentions import Command, Option
from holdsup.options import command
from holdsup.options.shared import Resuming
from holdsup.stats.replication.translation import OwnRule, ScenarioGrid, tally_chunk
from holdsup.tables import Usage
from holdsup.tables.settings import read_settings, validated
from holdsup.tables.sources import WORKBOOK_SUFFIXES
from holdsup.translation.options import ReadingReview
from holdsup.translation.simulate.options import DEFAULT_REPS, MCSE_CAP, SimulateOptions
from holdsup.translation.simulate.result import Simulation, reserved_names
from holdsup.translation.simulate.scenario import Scenario

MOST_STEPS = 1e13
_PILOT_REPS = 16_384
_TABLE_SUFFIXES = (".csv", ".tsv", *WORKBOOK_SUFFIXES)


@command(SimulateOptions)
def simulate(options: SimulateOptions) -> Simulation:
    """How do the rules behave in my field? Simulate animal studies, their pooling and a human trial, over a grid.

    Returns
    -------
    Simulation
        One row per scenario and continuation criterion.

    References
    ----------
    Huang, Pawel, Wever, Ineichen and Heyard (2025), doi:10.1101/2025.11.07.25339757.

    Examples
    --------
    >>> animal = {"effect": [0, 1], "variance": 1, "n": 10, "studies": 5}
    >>> human = {"effect": 0.4, "variance": 1, "n": 100}
    >>> frame = simulate(benefit="higher", animal=animal, human=human, reps=20_000).to_frame()
    >>> print(frame.query("criterion == 'none'").two_trials.round(1).tolist())
    [0.0, 0.8]
    """
    checked, notes, read = _scenario(options)
    reps, mcse = options.reps, options.mcse
    grid = checked.grid()
    own = _checked_rules(options.own_rules or {}, grid)
    most = _checked_reps((DEFAULT_REPS if mcse is None else MCSE_CAP) if reps is None else reps, grid)
    if mcse is not None:
        between("mcse", mcse, 1e-5, 0.5, ends=True)
    job = partial(tally_chunk, grid, own)
    settings = {
        "command": "simulate",
        **checked.model_dump(exclude={"human": {"statistic"}}),
        "reps": most,
        "mcse": mcse,
    }
    if "z" in (statistics := [grid.statistic(test) for test in grid.test]):
        settings["method"] = f"the trial's statistic is {', '.join(statistics)}"
    if own and options.checkpoint is not None:
        # A function cannot be compared with an earlier one, but its verdicts on a fixed sample can.
        sample = job(stream(0), grid.chunk)["successes"]
        settings["own_rules"] = [*dict(own), hashlib.sha256(sample.tobytes()).hexdigest()]
    tally: Tally = {}
    done, wanted = 0, most if mcse is None else min(most, _PILOT_REPS)
    with Runner(seed=options.seed, settings=settings, **options.keywords(Resuming)) as runner:
        while done < wanted:
            tally = add(tally, runner.run([Work(job, wanted - done, grid.chunk, start=done)])[0])
            done = wanted
            if mcse is not None:
                wanted = min(most, _reps_for(mcse, int(tally["pairs"].min()), done))
    return Simulation(checked, (*grid.rules[0].names, *dict(own)), tally, done, runner.seed, mcse, notes, read)


def _is_table(source: Any) -> bool:
    if isinstance(source, str | os.PathLike | Upload):
        return PurePath(source.name if isinstance(source, Upload) else source).suffix.lower() in _TABLE_SUFFIXES
    return "species" in source if isinstance(source, Mapping) else source is not None


def _scenario(options: SimulateOptions) -> tuple[Scenario, tuple[str, ...], list[Usage]]:
    """The checked scenario, and what the reader should know about where it came from."""
    source: Any = options.scenario
    review, reading = options.review, options.changes(ReadingReview)
    if review is None and _is_table(source):
        source, review = None, source
    changes = {key: getattr(options, key) for key in Scenario.model_fields}
    name = None
    notes: list[str] = []
    read: list[Usage] = []
    if review is not None and source is not None:
        raise InputError("Give a scenario or a review to estimate one from, not both.", "review")
    if review is not None:
        from holdsup.translation.simulate.from_review import estimate_scenario

        keys, notes, *read = estimate_scenario(
            review, changes["benefit"], human_given=bool(changes["human"]), **reading
        )
    elif reading:
        raise InputError(f"{Option(next(iter(reading)))} applies to a review, not to a scenario. Leave it out.")
    elif source is None and changes["animal"] is None:
        raise InputError(
            f"Give a scenario file, or a table of studies with {Option('review')}. The example called scenario, from "
            f"{Command('example')}, is one to edit.",
            "scenario",
        )
    elif source is None or isinstance(source, Mapping):
        keys = {key: value for key, value in (source or {}).items() if (key, value) != ("format", 1)}
    else:
        name, keys = read_settings(source)
    for key, value in changes.items():
        if isinstance(value, Mapping) and isinstance(keys.get(key), Mapping):
            keys[key] = {**keys[key], **value}
        elif value is not None:
            keys[key] = value
    return validated(Scenario, keys, name), tuple(notes), read


def _checked_rules(own_rules: Mapping[str, OwnRule], grid: ScenarioGrid) -> tuple[tuple[str, OwnRule], ...]:
    for name, rule in own_rules.items():
        if name in reserved_names(grid.rules[0]) or name.endswith("_mcse") or name.startswith("golden_"):
            raise InputError(f"A rule cannot be called {name!r}, as the result's columns use that name.", "own_rules")
        if not callable(rule):
            raise InputError(f"The rule {name!r} must be a function of the findings, but it is {rule!r}.", "own_rules")
    return tuple(own_rules.items())


def _checked_reps(reps: int, grid: ScenarioGrid) -> int:
    most = int(min(1e11, MOST_STEPS / grid.steps))
    if not (1 <= reps <= most and reps == np.floor(reps)):
        raise InputError(f"reps must be a whole number from 1 to {most:,} for this grid, but it is {reps!r}.", "reps")
    return int(reps)


def _reps_for(mcse: float, fewest_pairs: int, done: int) -> int:
    """The repetitions that should bring the smallest denominator to 1/(4·mcse²), with a little to spare."""
    needed = 0.25 / mcse**2
    if fewest_pairs >= needed:
        return done
    # A small count says little about its rate, so grow tenfold at most and look again.
    return min(10 * done, math.ceil(done * (needed + 2 * math.sqrt(needed)) / max(fewest_pairs, 1)))
