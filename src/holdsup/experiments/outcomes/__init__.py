"""The kinds of outcome that can be simulated: a module for each, and a line in `DISTRIBUTIONS`."""

from holdsup.experiments.outcomes.cauchy import Cauchy
from holdsup.experiments.outcomes.lognormal import Lognormal
from holdsup.experiments.outcomes.normal import Normal
from holdsup.experiments.outcomes.population import Population

DISTRIBUTIONS: dict[str, type[Population]] = {"normal": Normal, "lognormal": Lognormal, "cauchy": Cauchy}
