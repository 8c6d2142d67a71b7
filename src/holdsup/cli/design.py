"""How the command line describes an experiment, where it differs from the design file."""

import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

import holdsup
from holdsup.cli.output import OUTPUT
from holdsup.cli.subcommand import Subcommand
from holdsup.errors import InputError
from holdsup.experiments.options import CONTRAST, PAIR
from holdsup.experiments.plan.options import OwnSizes, PlanOptions, with_own_groups
from holdsup.experiments.search.options import SearchOptions
from holdsup.experiments.spec.keys import ANALYSIS
from holdsup.experiments.spec.typed import contrast_weights, typed_groups
from holdsup.files import write_new
from holdsup.model.comparison_keys import Comparison
from holdsup.options import Takes, option, varied

_KEYS, _EFFECTS = PlanOptions.declared, Comparison.declared
_TYPED = {
    "groups": replace(
        _KEYS["groups"], more="Put commas between. For plan, several numbers or a range such as 2..10 make a grid."
    ),
    "sd": replace(_KEYS["sd"], help="Between animals, or one for each group.", takes=Takes.NUMBERS),
    "location": replace(
        _KEYS["location"], more="Cauchy: the location. Give one, or one for each group.", takes=Takes.NUMBERS
    ),
    "pair": varied(PAIR, section=ANALYSIS),
    "main": varied(_EFFECTS["main"], section=ANALYSIS, takes=Takes.LINES, metavar="FACTOR"),
    "interaction": varied(_EFFECTS["interaction"], section=ANALYSIS, takes=Takes.PAIRS),
    "simple": varied(_EFFECTS["simple"], section=ANALYSIS, takes=Takes.LINES, metavar="FACTOR"),
    "within": varied(_EFFECTS["within"], section=ANALYSIS, takes=Takes.ASSIGNMENTS, metavar="FACTOR=LEVEL"),
    "contrast": varied(CONTRAST, section=ANALYSIS),
}
_SAVE = option(
    "", "A new file in which to save the best design, for holdsup plan.",
    default=None, section=OUTPUT, takes=Takes.NEW_FILE,
)  # fmt: skip


def _plan(**given: Any) -> object:
    return holdsup.plan(**_keywords(given))


def _search(save_design: Path | None = None, **given: Any) -> object:
    found = holdsup.search(**_keywords(given))
    if save_design and found.best:
        write_new(save_design, found.design_file().encode())
        print(f"Wrote {save_design}", file=sys.stderr)
    return found


def _keywords(given: dict[str, Any]) -> dict[str, Any]:
    keys: dict[str, Any] = {"comparisons": _taken_comparisons(given) or None}
    for name, value in given.items():
        table, _, key = name.rpartition(".")
        (keys.setdefault(table, {}) if table else keys)[key] = value
    if "factors" in keys:
        keys["factors"] = {name: [each.strip() for each in text.split(",")] for name, text in keys["factors"].items()}
    return with_own_groups(keys | {"groups": typed_groups(keys.get("groups"))})


def _taken_comparisons(given: dict[str, Any]) -> list[Any]:
    """The design file's `comparisons`, from the options that it takes out of `given`."""
    within = {"within": given.pop("within")} if "within" in given else {}
    effects = [{kind: value, **within} for kind in ("main", "interaction", "simple") for value in given.pop(kind, ())]
    if within and not effects:
        raise InputError("--within goes with --main, --interaction or --simple.")
    contrasts = [{"weights": contrast_weights(text)} for text in given.pop("contrast", ())]
    return [*given.pop("comparisons", ()), *given.pop("pair", ()), *effects, *contrasts]


PLAN = Subcommand("plan", PlanOptions, _TYPED | OwnSizes.declared, _plan)
SEARCH = Subcommand(
    "search",
    SearchOptions,
    _TYPED | {"save_design": _SAVE},
    _search,
    without=("n", "n1", "n2", "light.reference_n", "light.yardstick"),
)
