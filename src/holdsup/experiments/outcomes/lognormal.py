"""Lognormal outcomes, analysed as they are. Location, scale and intraclass correlation are those of the log."""

from dataclasses import replace
from typing import Self

import numpy as np

from holdsup.errors import InputError
from holdsup.experiments.outcomes.normal import Normal
from holdsup.report.wording import number
from holdsup.stats.experiments.contrasts import Family, Floats, Indices

MAX_SD, MAX_LOCATION = 3, 50


class Lognormal(Normal):
    is_normal = False

    def in_words(self, scale: str) -> str:
        return f"lognormal with SD {scale} on the log scale and a mean of {number(self.centres[0])}"

    def squared_errors(self, family: Family, n: Floats) -> Floats:
        return super().squared_errors(replace(family, weights=family.weights * self.centres[family.members]), n)

    def _covariance(self, of_normal_values: Floats) -> Floats:
        """In units of the two groups' means, which `squared_errors` puts into the weights."""
        return np.expm1(of_normal_values)

    def animals(self, generator: np.random.Generator, groups: Indices, clusters: int, reps: int) -> Floats:
        logs = super().animals(generator, groups, clusters, reps)
        return np.exp(logs, out=logs)

    @property
    def centres(self) -> Floats:
        return np.exp(self.location + self.scale**2 / 2)

    def centred_on(self, centres: Floats) -> Self:
        if centres.min() <= 0:
            mean, fall = self.centres[0], self.centres[0] - centres.min()
            raise InputError(f"A lognormal mean of {mean:.3g} cannot fall by {fall:g}. Check the effect.", "effect")
        return replace(self, location=np.log(centres) - self.scale**2 / 2)

    def check(self, largest_effect: float) -> None:
        if self.scale.max() > MAX_SD or np.abs(self.location).max() > MAX_LOCATION:
            raise InputError(
                f"For lognormal outcomes, sd and location are those of the natural log, at most {MAX_SD} and "
                f"{MAX_LOCATION}. A coefficient of variation of 30% is an sd of about 0.3.",
                "sd",
            )
        super().check(max(largest_effect, 1))
