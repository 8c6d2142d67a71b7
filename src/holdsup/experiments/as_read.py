"""The groups as they were read, so that a reader can check them against the file."""

import math
from collections.abc import Mapping

from holdsup.report import Tabular
from holdsup.report.wording import ABSENT, interval, number
from holdsup.tables.groups import Measured


def groups_table(groups: Mapping[str, Measured]) -> Tabular:
    def row(name: str, group: Measured) -> list[str]:
        sd = math.sqrt(group.squares / (group.n - 1)) if group.n > 1 else math.nan
        span = interval(group.values.min(), group.values.max(), 4) if len(group.values) else ABSENT
        return [name, f"{group.n:,}", number(group.mean, 4), number(sd), span]

    return Tabular(["Group", "n", "Mean", "SD", "Range"], [row(*each) for each in groups.items()])
