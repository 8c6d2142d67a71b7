from typing import TYPE_CHECKING, Any

from holdsup.experiments.options import DESIGNS
from holdsup.experiments.plan.options import Designing
from holdsup.experiments.spec.keys import TARGETS
from holdsup.files import FileSource
from holdsup.options import option


class SearchOptions(Designing):
    question = "What is the fewest animals that will do?"
    about = "Finds the smallest design that is green and reaches your target. Sizes in a design file are ignored."
    example = "holdsup search --groups 6 --effect 1.4 --power 0.8"

    design: str | None = option(
        "Search among", "Only this kind of design.", "A file's key of that name does the same.",
        default=None, section=TARGETS, choices={"": "all designs"} | DESIGNS,
    )  # fmt: skip
    max_animals: int = option(
        "Most animals", "The search gives up here.", "At most 100,000.", default=20_000, section=TARGETS
    )
    part: int | None = option("Sub-experiment", "Which part of an application, from 1.", default=None, section=TARGETS)
    vary_weight: bool = option(
        "Let the search vary ω", "Also tries ω = 0.25, 0.5 and 0.75 for the Bayesian design.",
        default=False, section=TARGETS,
    )  # fmt: skip

    if TYPE_CHECKING:  # a type checker cannot see the keys

        def __init__(self, file: FileSource | None = None, **keywords: Any) -> None: ...
