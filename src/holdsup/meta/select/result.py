"""The result of `select`."""

from collections.abc import Callable, Mapping

from holdsup.meta.select import report
from holdsup.meta.select.analysis import SelectAnalysis
from holdsup.report import Block, Columns
from holdsup.report.tabled import Tabled
from holdsup.tables import Usage


class Selection(SelectAnalysis, Tabled):
    """A finished search, with its tables and its report."""

    @property
    def title(self) -> str:
        return "Model selection"

    def blocks(self) -> list[Block]:
        return self.with_reading(report.blocks(self))

    def notes(self) -> list[str]:
        return report.notes(self)

    def usages(self) -> list[Usage]:
        return [self.observations.rows.usage]

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {
            "models": lambda: self.ranking(self.keep),
            "sizes": lambda: self.by_size,
            "importance": self.importance,
            "search": lambda: {"models": [self.count], "p": [self.p]},
        }
