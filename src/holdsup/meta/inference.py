"""The options that the meta-analysis commands share."""

from typing import NamedTuple

from holdsup.errors import InputError, between, choice
from holdsup.meta.options import METHODS, TESTS
from holdsup.stats.meta.models.regression import Model


class Inference(NamedTuple):
    """The estimator of the heterogeneity, the test, and the coverage of intervals."""

    method: str = "reml"
    test: str = "hartung-knapp"
    level: float = 0.95

    @classmethod
    def checked(cls, method: str = "reml", test: str | None = None, alpha: float = 0.05) -> "Inference":
        """Equal effects have no heterogeneity to be unsure of, so their default test is Wald's."""
        method = method if method in METHODS else choice("method", method, METHODS)
        test = test or ("wald" if method == "ee" else "hartung-knapp")
        level = 1 - between("alpha", alpha, 1e-12, 0.5, ends=True)
        return cls(method, test if test in TESTS else choice("test", test, TESTS), level)

    @property
    def coverage(self) -> str:
        return f"{100 * self.level:g}%"

    def __str__(self) -> str:
        return f"{METHODS[self.method]}, {TESTS[self.test]}"


def checked_model(heterogeneity: str, method: str, floor: str, *, scaled: bool) -> Model:
    additive = choice("heterogeneity", heterogeneity, ("additive", "multiplicative")) == "additive"
    if (scaled or not additive) and method not in ("reml", "ml"):
        raise InputError(
            f"The method {method} is for additive models without scale terms. Choose reml or ml.", "method"
        )
    return Model(additive, method, choice("floor", floor, ("fit", "after")) == "fit")
