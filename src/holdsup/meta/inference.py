"""The options that the meta-analysis commands share."""

from typing import NamedTuple

import numpy as np

from holdsup.errors import InputError, between, choice
from holdsup.meta.options import METHODS, PREDICTIONS, REGRESSION_TESTS, TESTS
from holdsup.stats.meta.inference import Reference
from holdsup.stats.meta.models.fitted import MetaFit
from holdsup.stats.meta.models.regression import Model
from holdsup.stats.meta.prediction import averaged_margin
from holdsup.stats.meta.weighted import Floats


class Inference(NamedTuple):
    """The estimator of the heterogeneity, the test, the coverage of intervals, and the kind of prediction interval."""

    method: str = "reml"
    test: str = "hartung-knapp"
    level: float = 0.95
    prediction: str = "averaged"

    @classmethod
    def checked(
        cls,
        method: str = "reml",
        test: str | None = None,
        alpha: float = 0.05,
        prediction: str | None = None,
        *,
        is_regression: bool = False,
    ) -> "Inference":
        """Equal effects have no heterogeneity to be unsure of, so their default test is Wald's."""
        method = choice("method", method, METHODS)
        test = test or ("wald" if method == "ee" else "kenward-roger" if is_regression else "hartung-knapp")
        test = choice("test", test, REGRESSION_TESTS if is_regression else TESTS)
        prediction = prediction or ("averaged" if test in ("hartung-knapp", "kenward-roger") else "test")
        prediction = choice("prediction", prediction, PREDICTIONS)
        return cls(method, test, 1 - between("alpha", alpha, 1e-12, 0.5, ends=True), prediction)

    @property
    def coverage(self) -> str:
        return f"{100 * self.level:g}%"

    def predicted(
        self, model: MetaFit, rows: Floats, tau2: Floats | float, own: Floats | float = 0.0, df: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """Where a new value at `rows` should fall, given its τ², that one's `df`, and its `own` sampling variance."""
        is_hts, spare = self.prediction == "hts", model.reference("hartung-knapp").df
        means = model.means(rows, "wald" if is_hts else self.test, self.level)
        if self.prediction != "averaged" or self.method == "ee":
            reference = Reference(1.0, spare - 1) if is_hts else model.reference(self.test)
            return reference.prediction(means, tau2 + own, self.level)
        typical = model.typical_variance
        margin = averaged_margin(means.se**2, tau2, typical, spare if df is None else df, self.level, own)
        margin = np.maximum(margin, means.upper - means.estimate)
        return means.estimate - margin, means.estimate + margin

    def __str__(self) -> str:
        return f"{METHODS[self.method]}, {REGRESSION_TESTS[self.test]}"


def checked_model(heterogeneity: str, method: str, floor: str, *, scaled: bool) -> Model:
    additive = choice("heterogeneity", heterogeneity, ("additive", "multiplicative")) == "additive"
    if (scaled or not additive) and method not in ("reml", "ml"):
        raise InputError(
            f"The method {method} is for additive models without scale terms. Choose reml or ml.", "method"
        )
    return Model(additive, method, choice("floor", floor, ("fit", "after")) == "fit")
