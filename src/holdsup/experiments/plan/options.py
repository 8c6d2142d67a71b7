from typing import TYPE_CHECKING, Any

from holdsup.errors import InputError
from holdsup.experiments.spec.keys import OUTCOME, DesignSpec
from holdsup.experiments.spec.typed import each_group
from holdsup.files import FileSource
from holdsup.options import Options, Takes, option
from holdsup.options.shared import CommandOptions, Resuming

# A group's own keys, and the options that hold one value of each for every group.
PER_GROUP = {"n": "sizes", "sd": "sd", "location": "location"}


class Designing(CommandOptions, Resuming, overriding=DesignSpec):
    file: FileSource | None = option(
        "Design file", "A TOML design file, of one experiment or a whole application. Options override its keys.",
        default=None, kw_only=False, takes=Takes.SETTINGS,
    )  # fmt: skip


class PlanOptions(Designing):
    question = "How wrong will my best effect be?"
    about = "Gives a verdict on four designs, from their power and from how much they exaggerate the best effect."
    example = "holdsup plan --groups 24 --n 9 --effect 1.4"
    plots = ("lights", "estimates", "intervals", "p-values", "rejection-rates", "mse (of a grid)")

    details: bool = option("Details", "Print the tables behind the verdict too.", default=False)

    if TYPE_CHECKING:  # a type checker cannot see the keys

        def __init__(self, file: FileSource | None = None, **keywords: Any) -> None: ...


class OwnSizes(Options):
    """The command line's and the app's way to groups that differ."""

    sizes: list[int] | None = option(
        "Each group's own size", "One number per group. Mean and SD can be such lists too.",
        default=None, section=OUTCOME,
    )  # fmt: skip


def with_own_groups(typed: dict[str, Any]) -> dict[str, Any]:
    """A list with a value for each group goes into `groups`. A single mean or SD holds for all."""
    keys, own = dict(typed), {}
    for key, name in PER_GROUP.items():
        values = keys.pop(name, [])
        if len(values) == 1 and name != "sizes":
            keys[name] = values[0]
        elif values:
            own[key] = values
    try:
        return keys | ({"groups": each_group(keys.get("groups"), own)} if own else {})
    except InputError as error:
        raise InputError(str(error), PER_GROUP[next(iter(own))]) from None
