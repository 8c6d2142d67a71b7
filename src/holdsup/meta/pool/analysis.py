"""The figures that the tables and the report of `pool` both draw on."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from holdsup.engine import progress
from holdsup.errors import InputError
from holdsup.meta.combined import Combined, combine, fit_studies
from holdsup.meta.data.rows import encode
from holdsup.report import Columns
from holdsup.report.tabled import by_column
from holdsup.stats.meta.design import RedundantColumn, design
from holdsup.stats.meta.inference import Estimates, Test, welch_test
from holdsup.stats.meta.models.diagnostics import egger

MOST_REFITS = 5_000
MOST_THREE_LEVEL_REFITS = 500


@dataclass(frozen=True, eq=False, repr=False)
class PoolAnalysis:
    overall: Combined
    subgroups: Mapping[str, Combined]

    @property
    def units(self) -> int:
        """How many independent studies or papers there are."""
        return self.overall.model.units

    @cached_property
    def subgroup_test(self) -> Test | None:
        """Whether the subgroups' means differ, in a model with one τ² for all of them.

        That passes too often where a small subgroup is the more heterogeneous. So under the default test, independent
        subgroups must also differ by Welch's test, in which each has its own τ².
        """
        if not 1 < len(self.subgroups) < self.units:
            return None
        studies, inference = self.overall.studies, self.overall.inference
        codes = encode(studies.rows.labels("subgroup"))
        dummies = design((codes == np.arange(1, len(self.subgroups))[:, None]).astype(float))
        common = fit_studies(studies, inference.method, dummies).moderator_test(inference.test)
        models = [each.model for each in self.subgroups.values()]
        if inference.test != "hartung-knapp" or self.overall.is_clustered or min(one.units for one in models) < 3:
            return common
        # The common test has the floor on κ already.
        means, ses = np.array([one.coefficients("hartung-knapp-unfloored")[:2] for one in models])[..., 0].T
        if not (ses > 0).all():
            return common
        return max(
            common, welch_test(means, ses**2, np.array([one.units - 1.0 for one in models])), key=lambda test: test.p
        )

    @cached_property
    def egger_tests(self) -> dict[str, Estimates]:
        """Per model, the limit at perfect precision and the slope on imprecision. Empty where there is no test."""
        studies, inference = self.overall.studies, self.overall.inference
        if self.units < 3:
            return {}
        # The variance of g grows with g, which would look like bias under any weights.
        imprecision = studies.sizes.se if studies.sizes and studies.kind.is_standardised else studies.imprecision
        try:
            line = design(imprecision[None])
            model = fit_studies(studies, inference.method if self.overall.is_clustered else "reml", line)
            fitted = model.coefficients(inference.test, inference.level)
            if self.overall.is_clustered:
                return {"three-level": fitted}
            if np.ptp(studies.estimate) == 0:
                return {}
            return {"classical": egger(model.y, model.v, line, inference.level), "additive": fitted}
        except RedundantColumn:
            return {}

    @cached_property
    def leave_one_out(self) -> list[tuple[str, Combined]]:
        """The refit without each study or, in a three-level model, without each paper."""
        studies, nested = self.overall.studies, self.overall.is_clustered
        most = MOST_THREE_LEVEL_REFITS if nested else MOST_REFITS
        if not 2 <= self.units <= most or len(studies) > MOST_REFITS:
            raise InputError(
                f"Leaving one out takes from 2 to {MOST_REFITS:,} effects, in at most {MOST_THREE_LEVEL_REFITS} papers "
                f"of a three-level model, but there are {len(studies):,}. Use explain for each row's influence.",
                "table",
            )
        names = studies.rows.labels("cluster") if nested else studies.rows.names
        codes = encode(names) if nested else np.arange(len(studies))
        watcher, refits = progress(), []
        watcher.expect(self.units)
        for row in np.unique(codes, return_index=True)[1]:
            refits.append((names[row], combine(studies.subset(codes != codes[row]), self.overall.inference)))
            watcher.advance(1)
        return refits

    def fit_table(self) -> Columns:
        return by_column([self._record(*named) for named in [("all", self.overall), *self.subgroups.items()]])

    def _record(self, name: str, pooled: Combined) -> dict[str, Any]:
        record = {"fit": name, "studies": len(pooled.studies)}
        record |= {key: getattr(pooled, key) for key in ("estimate", "se", "lower", "upper", "p", "tau2", "i2")}
        record |= {"q": pooled.q_test.statistic, "q_p": pooled.q_test.p}
        ends = {"tau2": pooled.tau2_interval, "i2": pooled.i2_interval, "prediction": pooled.prediction()}
        for key, (lower, upper) in ends.items():
            record |= {f"{key}_lower": lower, f"{key}_upper": upper}
        record |= {f"tau2_{name}": part for name, part in pooled.model.components.items()}
        test = pooled.inference.test if len(pooled.studies) > 1 else "wald"
        return record | {"measure": pooled.studies.measure or "", "method": pooled.inference.method, "test": test}
