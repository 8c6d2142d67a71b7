from collections.abc import Mapping, Sequence
from typing import Any

from holdsup.errors import InputError
from holdsup.experiments.options import (
    ADJUSTMENTS,
    BENEFIT,
    CAGES,
    COMPARISONS,
    CONTRAST,
    FACTORIAL,
    PAIR,
    T_TESTS,
    USUAL_TEST,
    ReadingGroups,
)
from holdsup.experiments.spec.typed import contrast_weights
from holdsup.mentions import Option
from holdsup.options import Options, Section, Takes, option, varied
from holdsup.options.shared import ALPHA, CommandOptions, Source

_TEST = Section("Test and own comparisons")
OF_MEASURED = varied(
    COMPARISONS,
    choices=COMPARISONS.choices | FACTORIAL | {"main-effects,interactions": "main effects and interactions"},
    more='Factors are read from names such as "ko / drug". In Python, also a list of pairs, where (a, b) gives b − a, '
    "and of contrasts as in plan.",
)  # fmt: skip


class CompareOptions(CommandOptions, ReadingGroups):
    question = "Which groups differ?"
    about = "Compares groups in pairs, with adjusted p-values and simultaneous intervals."
    example = "holdsup example plantgrowth &&\nholdsup compare plantgrowth.csv --control ctrl --adjust dunnett"

    data: Source = option(
        "Data", "Columns group and value; a column per group; or group, mean, sd (or sem) and n.",
        kw_only=False, takes=Takes.TABLE,
    )  # fmt: skip
    control: str | None = option("Control group", "Effects are other − control.", default=None, takes=Takes.GROUP)
    comparisons: str | Mapping[str, Any] | Sequence[Any] | None = OF_MEASURED
    benefit: str | None = varied(BENEFIT, more="Harms are still tested and shown.")
    adjust: str = option(
        "Adjustment", "Guards against false findings among many comparisons.", default="holm", choices=ADJUSTMENTS
    )
    cluster: str | None = CAGES
    test: str | None = option(
        "Test", "Only Welch allows unequal spread.", "Calibration keeps its level for small groups beside large ones.",
        default=None, unset=USUAL_TEST, section=_TEST, choices=T_TESTS,
    )  # fmt: skip
    alpha: float = varied(ALPHA, more="It holds for the whole family.", section=_TEST)


class OwnComparisons(Options):
    """The command line's and the app's way to give `comparisons` a list."""

    pair: list[tuple[str, str]] | None = varied(PAIR, section=_TEST)
    contrast: list[str] | None = varied(CONTRAST, section=_TEST)


def with_own_comparisons(typed: dict[str, Any]) -> dict[str, Any]:
    keywords, name = dict(typed), "pair" if "pair" in typed else "contrast"
    own = keywords.pop("pair", []) + [{"weights": contrast_weights(text)} for text in keywords.pop("contrast", [])]
    if own and "comparisons" in keywords:
        raise InputError(f"Give either {Option('comparisons')} or {Option(name)}, not both.", name)
    return keywords | ({"comparisons": own} if own else {})
