"""One set of studies, pooled: by a two-level model, or by three levels where papers give several effects."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from holdsup.errors import InputError
from holdsup.meta.data.studies import Studies
from holdsup.meta.inference import Inference
from holdsup.stats.meta.design import DesignMatrix
from holdsup.stats.meta.inference import Estimates, Reference, Test
from holdsup.stats.meta.models.fitted import MetaFit
from holdsup.stats.meta.models.regression import Model, fit
from holdsup.stats.meta.models.three_level import fit_three_level
from holdsup.stats.meta.weighted import Floats

_INTERCEPT = np.ones((1, 1))
_WIDEST_NESTED = 100_000  # past this ratio of standard errors its cross-products keep too few digits


@dataclass(frozen=True, eq=False)
class Combined:
    """`p` is two-sided, on `df` degrees of freedom (infinite for a Wald test). `tau2` is all the heterogeneity."""

    studies: Studies
    inference: Inference
    model: MetaFit
    estimate: float
    se: float
    lower: float
    upper: float
    p: float

    @property
    def tau2(self) -> float:
        return float(self.model.heterogeneity)

    @property
    def df(self) -> float:
        return self.model.reference(self.inference.test).df

    @property
    def q_test(self) -> Test:
        return self.model.q_test

    @property
    def is_clustered(self) -> bool:
        return self.model.units < len(self.studies)

    @property
    def i2(self) -> float:
        return self.model.i2()

    @cached_property
    def tau2_interval(self) -> tuple[float, float]:
        return self.model.heterogeneity_interval(self.inference.level)

    @property
    def i2_interval(self) -> tuple[float, float]:
        lower, upper = (end if math.isnan(end) else self.model.i2(end) for end in self.tau2_interval)
        return lower, upper

    def prediction(self) -> tuple[float, float]:
        """Where a new study's true effect should fall."""
        df = self.model.reference("hartung-knapp").df - (self.inference.prediction == "hts")
        if self.inference.method == "ee" or not 1 <= df < math.inf:
            return math.nan, math.nan
        tau2, studies = self.tau2, self.studies
        if self.is_clustered and studies.is_reweighed and studies.sizes and studies.sizes.arms.max() > 1:
            # Divided controls hide some of the variance within papers.
            undivided = replace(studies, sizes=studies.sizes._replace(arms=np.ones(len(studies))))
            tau2 = max(tau2, float(fit_studies(undivided, self.inference.method).heterogeneity))
        lower, upper = self.inference.predicted(self.model, _INTERCEPT, tau2)
        return float(lower[0]), float(upper[0])

    @property
    def singles(self) -> Estimates:
        """Each study on its own."""
        return Reference(1.0, math.inf).estimates(self.studies.estimate, self.studies.variance, self.inference.level)

    @property
    def weights(self) -> Floats:
        """Each study's share in the estimate."""
        weights = self.model.weights()
        return weights / weights.sum()


def combine(studies: Studies, inference: Inference) -> Combined:
    model = fit_studies(studies, inference.method)
    mean = model.means(_INTERCEPT, inference.test, inference.level)
    return Combined(studies, inference, model, *(value.item() for value in mean))


def fit_studies(studies: Studies, method: str, location: DesignMatrix | None = None) -> MetaFit:
    (y, v, loadings, q_spread, from_dividing), papers = studies.weighed(location), studies.papers
    if papers is None or np.bincount(papers).max() == 1:
        return fit(y, v, location, None, Model(method=method), q_spread, from_dividing)
    if method not in ("reml", "ml"):
        raise InputError(
            f"A three-level model is fitted by reml or ml, not by {method}. Choose one of those.", "method"
        )
    if v.max() > _WIDEST_NESTED**2 * v.min():
        raise InputError(
            f"The standard error of {studies.rows.names[int(v.argmin())]} is under 1/{_WIDEST_NESTED:,} of the "
            "largest, which is past the limit of a three-level model. Check the rows' units."
        )
    shared = studies.shared and studies.shared._replace(loadings=loadings)
    return fit_three_level(y, v, papers, location, shared, reml=method == "reml", q_spread=q_spread)
