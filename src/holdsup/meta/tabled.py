"""A result that has more tables than its main one."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from holdsup.errors import choice
from holdsup.report import Block, Columns, Paragraph, Result, Tabular
from holdsup.report.wording import interval, number, p_value
from holdsup.stats.meta.inference import Test


class Tabled(Result):
    @abstractmethod
    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        """What builds each table, the main one first."""

    def columns(self) -> Columns:
        return next(iter(self.table_makers().values()))()

    def table(self, name: str | None) -> Result:
        """Another of this result's tables, to print, save or turn into a frame. None gives the result itself."""
        if name is None:
            return self
        name = choice("table", name, self.table_makers())
        return Sheet(f"{self.title}: {name}", self.table_makers()[name](), self.notes())


@dataclass(frozen=True, eq=False, repr=False)
class Sheet(Result):
    """One table on its own."""

    name: str
    content: Columns
    remarks: Sequence[str] = ()

    @property
    def title(self) -> str:
        return self.name

    def columns(self) -> Columns:
        return self.content

    def notes(self) -> list[str]:
        return list(self.remarks)

    def blocks(self) -> list[Block]:
        return [tabular(self.content, f"{self.name}."), *(Paragraph(note, "note") for note in self.remarks)]


def by_column(records: Sequence[Mapping[str, object]]) -> Columns:
    return {name: [record[name] for record in records] for name in records[0]}


def tabular(columns: Columns, caption: str = "") -> Tabular:
    """Columns rounded for reading, with the leading columns of text aligned left."""
    texts = [len(values) > 0 and isinstance(values[0], str) for values in columns.values()]
    rows = (list(map(_cell, columns, row)) for row in zip(*columns.values(), strict=True))
    total = len(next(iter(columns.values())))
    return Tabular.first_rows(list(columns), rows, total, caption, [*texts, False].index(False))


def _cell(column: str, value: object) -> str:
    if not isinstance(value, float):
        return str(value)
    if column in ("aic", "aicc", "bic", "loo", "loglik", "delta"):
        return f"{value:.2f}"
    return p_value(value) if column == "p" or column.startswith("p_") or column.endswith("_p") else number(value)


def intervals(lower: Iterable[float], upper: Iterable[float]) -> list[str]:
    return list(map(interval, lower, upper))


def p_is(value: float) -> str:
    text = p_value(value)
    return f"p {text[0]} {text[1:]}" if text[0] == "<" else f"p = {text}"


def stated(test: Test, symbol: str = "χ²") -> str:
    """A test as in "F(2, 10) = 4.97, p = 0.032"."""
    name = f"{symbol}({test.df})" if test.df2 == float("inf") else f"F({test.df}, {test.df2:.0f})"
    return f"{name} = {number(test.statistic)}, {p_is(test.p)}"
