"""From the options that `compare` and `confirm` share to the analysis of measured groups."""

from collections.abc import Sequence
from typing import Any

from holdsup.errors import choice
from holdsup.experiments.analysis.family import DIRECTIONS, TESTS, FamilyAnalysis
from holdsup.experiments.options import BENEFIT
from holdsup.model.contrasts import Contrast, GroupLayout
from holdsup.tables.cells import label


def analysis_of(
    names: Sequence[str], comparisons: Any, control: str | None, benefit: str | None, test: str | None, **settings: Any
) -> tuple[FamilyAnalysis, list[Contrast]]:
    """`settings` are further fields of the analysis."""
    direction = DIRECTIONS[benefit and choice("benefit", benefit, BENEFIT.choices)]
    place = None if control is None else GroupLayout(names).index(label(control), "control")
    # Without a control, only the order of the rows would say which level of a factor is the treatment.
    layout = GroupLayout(names) if direction and place is None else GroupLayout.crossed(names, place or 0)
    wanted = comparisons.split(",") if comparisons and isinstance(comparisons, str) else comparisons
    family, contrasts = layout.family(wanted, place, is_directed=bool(direction))
    return FamilyAnalysis(family, test and choice("test", test, TESTS), direction=direction, **settings), contrasts
