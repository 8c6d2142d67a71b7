"""Options that the commands about a review of animal and human studies share."""

from collections.abc import Sequence

from holdsup.meta.options import ReadingStudies
from holdsup.options import Takes, option
from holdsup.replication.options import DIRECTIONS

BENEFIT = option("Benefit means", "The direction of the wanted effect.", choices=DIRECTIONS)
HUMANS = option(
    "Humans are called", "The values of species that mean humans.",
    default=None, unset="human, patients and the like", takes=Takes.NAMES,
)  # fmt: skip
ANIMALS = option("Animals are called", "The values of species that mean animals.", default=None, takes=Takes.NAMES)


class ReadingReview(ReadingStudies):
    """What `read_review` takes."""

    human_label: str | Sequence[str] | None = HUMANS
    animal_label: str | Sequence[str] | None = ANIMALS
