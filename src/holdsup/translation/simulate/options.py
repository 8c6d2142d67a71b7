from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from holdsup.files import FileSource
from holdsup.meta.options import CLUSTER, MEASURE, SHARED_CONTROLS
from holdsup.options import Interface, Section, Takes, option, varied
from holdsup.options.shared import SEED, SIMULATION, CommandOptions, Resuming, Source
from holdsup.translation.options import ANIMALS, BENEFIT, HUMANS, ReadingReview

if TYPE_CHECKING:
    from holdsup.stats.replication.translation import OwnRule

DEFAULT_REPS = 100_000
MCSE_CAP = 4_000_000
_REVIEW = Section("Reading the review", 2)


def _key(name: str) -> Any:
    help = f"The scenario's `{name}`, which replaces that of the file or the review."
    return option(name, help, default=None, only=Interface.PYTHON)


class SimulateOptions(CommandOptions, ReadingReview, Resuming):
    question = "How do the rules behave in my field?"
    about = "Simulates animal studies, their pooling and a human trial, over a grid."
    example = "holdsup example scenario && holdsup simulate scenario.toml"

    scenario: FileSource | Mapping[str, Any] | None = option(
        "Scenario", "A scenario file or, in Python, its keys.", "A table is taken as the review.",
        default=None, kw_only=False, takes=Takes.SETTINGS,
    )  # fmt: skip
    review: Source = option(
        "Review", "A table of animal and human studies, with group sizes. The scenario is estimated from it.",
        default=None, takes=Takes.TABLE,
    )  # fmt: skip
    benefit: str | None = varied(BENEFIT, more="A review needs it.", default=None)
    animal: Mapping[str, Any] | None = _key("animal")
    human: Mapping[str, Any] | None = _key("human")
    rules: Mapping[str, Any] | None = _key("rules")
    require_same_sign: bool | None = _key("require_same_sign")
    own_rules: "Mapping[str, OwnRule] | None" = option(
        "Own rules", "Functions by name. Each takes a `Findings` of arrays and returns an array of booleans.",
        default=None, only=Interface.PYTHON,
    )  # fmt: skip
    measure: str | None = varied(MEASURE, section=_REVIEW)
    cluster: str | None = varied(CLUSTER, section=_REVIEW)
    shared_controls: str = varied(SHARED_CONTROLS, section=_REVIEW)
    human_label: str | Sequence[str] | None = varied(HUMANS, section=_REVIEW)
    animal_label: str | Sequence[str] | None = varied(ANIMALS, section=_REVIEW)
    reps: int | None = option(
        "Repetitions", "Of each scenario.",
        f"With a wanted Monte Carlo error they are the cap, by default {MCSE_CAP:,}.",
        default=None, unset=DEFAULT_REPS, section=SIMULATION,
    )  # fmt: skip
    seed: int = SEED
    mcse: float | None = option(
        "Monte Carlo error", "Repeat until it is this small. Repetitions are then the cap.",
        "It then holds for every proportion, even one of a half.",
        default=None, section=SIMULATION,
    )  # fmt: skip
