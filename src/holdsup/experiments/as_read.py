"""Measured groups and their effects, in the user's own names, so that a reader can check them against the file."""

import math
from collections.abc import Mapping, Sequence

from holdsup.model.contrasts import Contrast
from holdsup.report import Tabular
from holdsup.report.wording import ABSENT, interval, number
from holdsup.tables.groups import Measured


def effect_in_words(
    contrast: Contrast, names: Sequence[str], outcome: str, estimate: float, lower: float, upper: float, level: str,
    test: str,
) -> str:  # fmt: skip
    """Such as "weight is 0.49 higher with trt2 than with ctrl (95% interval 0.1 to 0.9, p = 0.02)"."""
    if sorted(contrast.weights.values()) != [-1, 1]:
        return f"{contrast.name} is {number(estimate)} ({level} {interval(lower, upper)}, {test})"
    a, b = (names[group] for group in sorted(contrast.weights, key=contrast.weights.__getitem__))
    side, limits = ("lower", (-upper, -lower)) if estimate < 0 else ("higher", (lower, upper))
    span = (
        f"from {number(-limits[0])} {'higher' if estimate < 0 else 'lower'} to"
        if limits[0] < 0
        else f"{number(limits[0])} to"
    )
    subject = "the mean" if outcome.lower() == "value" else f"mean {outcome}"
    return (
        f"{subject} is {number(abs(estimate))} {side} in {b} than in {a} "
        f"({level} {span} {number(limits[1])} {side}, {test})"
    )


def groups_table(groups: Mapping[str, Measured]) -> Tabular:
    def row(name: str, group: Measured) -> list[str]:
        sd = math.sqrt(group.squares / (group.n - 1)) if group.n > 1 else math.nan
        span = interval(group.values.min(), group.values.max(), 4) if len(group.values) else ABSENT
        return [name, f"{group.n:,}", number(group.mean, 4), number(sd), span]

    return Tabular(["Group", "n", "Mean", "SD", "Range"], [row(*each) for each in groups.items()])
