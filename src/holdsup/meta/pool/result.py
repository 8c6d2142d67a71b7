"""The result of `pool` and its tables."""

from collections.abc import Callable, Mapping
from typing import Any

from holdsup.errors import InputError
from holdsup.meta.pool import report
from holdsup.meta.pool.analysis import PoolAnalysis
from holdsup.report import Block, Columns
from holdsup.report.tabled import Tabled
from holdsup.tables import Usage


def _overall(name: str) -> Any:
    return property(lambda self: getattr(self.overall, name), doc=f"`{name}` of all the studies together.")


class Pooling(PoolAnalysis, Tabled):
    """A meta-analysis: the fit to all studies, and one to each subgroup."""

    estimate, se, lower, upper, p = map(_overall, ("estimate", "se", "lower", "upper", "p"))
    tau2, i2 = map(_overall, ("tau2", "i2"))

    @property
    def q(self) -> float:
        return self.overall.q_test.statistic

    @property
    def title(self) -> str:
        return "Meta-analysis"

    def blocks(self) -> list[Block]:
        return self.with_reading(report.blocks(self))

    def notes(self) -> list[str]:
        return report.notes(self)

    def usages(self) -> list[Usage]:
        return [self.overall.studies.rows.usage]

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {
            "fits": self.fit_table,
            "effects": self._effects,
            "leave-one-out": self._without_each,
            "egger": self._egger,
        }

    def _effects(self) -> Columns:
        studies, singles = self.overall.studies, self.overall.singles
        return {
            "study": studies.rows.names,
            "row": studies.rows.table.rows[studies.rows.kept],
            "estimate": singles.estimate,
            "se": singles.se,
            "lower": singles.lower,
            "upper": singles.upper,
            "weight": self.overall.weights,
        }

    def _without_each(self) -> Columns:
        keys = ("estimate", "se", "lower", "upper", "p", "tau2", "i2")
        figures = {key: [getattr(refit, key) for _, refit in self.leave_one_out] for key in keys}
        return {"without": [name for name, _ in self.leave_one_out], **figures}

    def _egger(self) -> Columns:
        if not self.egger_tests:
            raise InputError("Egger's test needs at least 3 studies that differ in estimate and precision.", "table")
        lines = self.egger_tests.values()
        slopes = {key: [getattr(line, key)[1] for line in lines] for key in ("se", "lower", "upper", "p")}
        return {
            "model": list(self.egger_tests),
            "limit": [line.estimate[0] for line in lines],
            "slope": [line.estimate[1] for line in lines],
            **slopes,
        }
