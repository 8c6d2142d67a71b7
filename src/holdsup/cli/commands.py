"""Every command, with what is particular to its command line."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import holdsup
from holdsup.cli.design import PLAN, SEARCH
from holdsup.cli.output import OUTPUT
from holdsup.cli.subcommand import Subcommand
from holdsup.cli.utilities import APP, EXAMPLE
from holdsup.errors import InputError
from holdsup.experiments.compare.options import CompareOptions, OwnComparisons, with_own_comparisons
from holdsup.experiments.confirm.options import ConfirmOptions
from holdsup.meta.explain.options import ExplainOptions, Predicting, explain_or_predict
from holdsup.meta.pool.options import PoolOptions
from holdsup.meta.select.options import SelectOptions
from holdsup.options import Takes, option
from holdsup.options.declaration import REQUIRED
from holdsup.papers.options import ReproduceOptions
from holdsup.replication.assess.options import AssessOptions
from holdsup.replication.size.options import SizeOptions
from holdsup.translation.simulate.options import SimulateOptions
from holdsup.translation.translate.options import TranslateOptions

_SUMMARY = option(
    "", "In place of a file: a stage and group as STAGE GROUP MEAN SD N.",
    default=None, annotation=list[tuple[int, str, float, float, int]], metavar="ROW",
)  # fmt: skip
_SAVE_SCENARIO = option(
    "", "A new file in which to save the scenario, to edit and run again.",
    default=None, section=OUTPUT, takes=Takes.NEW_FILE,
)  # fmt: skip


def _compare(**given: Any) -> object:
    return holdsup.compare(**with_own_comparisons(given))


def _confirm(data: str | None = None, summary: list[tuple[Any, ...]] | None = None, **given: Any) -> object:
    if (data is None) == (summary is None):
        raise InputError("Give either a file or --summary STAGE GROUP MEAN SD N for each stage and group.")
    columns = zip(("stage", "group", "mean", "sd", "n"), zip(*summary or (), strict=True), strict=True)
    return holdsup.confirm(data or dict(columns), **with_own_comparisons(given))


def _simulate(save_scenario: Path | None = None, **given: Any) -> object:
    result = holdsup.simulate(**given)
    if save_scenario:
        print(f"Wrote {result.save_scenario(save_scenario)}", file=sys.stderr)
    return result


def _reproduce(**given: Any) -> object:
    result = holdsup.reproduce(**given)
    if "output" in given:
        print(f"Wrote the report, tables and figures to {given['output']}", file=sys.stderr)
    return result


SECTIONS = {
    "Plan and analyse an experiment": [
        PLAN,
        SEARCH,
        Subcommand("compare", CompareOptions, OwnComparisons.declared, _compare),
        Subcommand(
            "confirm",
            ConfirmOptions,
            {
                "data": replace(ConfirmOptions.declared["data"], default=None),
                "summary": _SUMMARY,
                **OwnComparisons.declared,
            },
            _confirm,
        ),
    ],
    "Judge a replication or translation": [
        Subcommand("assess", AssessOptions),
        Subcommand("size", SizeOptions),
        Subcommand("pool", PoolOptions, {"data": replace(PoolOptions.declared["data"], default=REQUIRED)}),
        Subcommand("translate", TranslateOptions),
        Subcommand("simulate", SimulateOptions, {"save_scenario": _SAVE_SCENARIO}, _simulate),
    ],
    "Explain shrinkage and heterogeneity": [
        Subcommand("explain", ExplainOptions, Predicting.declared, explain_or_predict),
        Subcommand("select", SelectOptions),
    ],
    "More": [Subcommand("reproduce", ReproduceOptions, call=_reproduce, without=("plot",)), APP, EXAMPLE],
}
SUBCOMMANDS = {each.name: each for section in SECTIONS.values() for each in section}
