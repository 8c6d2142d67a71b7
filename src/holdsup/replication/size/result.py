"""The result of `size`."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from holdsup.mentions import Option
from holdsup.replication.size.sizing import Sizing
from holdsup.report import Block, Columns, Paragraph
from holdsup.report.tabled import Tabled
from holdsup.report.wording import number, percent


@dataclass(frozen=True, eq=False, repr=False)
class Size(Tabled):
    """The size that a replication needs under each rule and design prior."""

    estimate: float
    se: float
    shrinkage: float
    tau: float
    sizing: Sizing
    is_ratio: bool = False

    @property
    def title(self) -> str:
        return "How large must the replication be?"

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"sizes": self.sizing.columns, "curves": self.sizing.curves}

    def _effect(self, share: float = 1.0) -> str:
        effect = share * self.estimate
        return f"ratio of {number(math.exp(min(effect, 700)))}" if self.is_ratio else f"effect of {number(effect)}"

    def _assumption(self) -> str:
        prior = self.sizing.leading_prior
        kept = float(self.sizing.beliefs[prior].mean) * self.se / abs(self.estimate)
        truth = f"the original's {self._effect()}"
        truth = truth if math.isclose(kept, 1) else f"a true {self._effect(kept)}, shrunk from {truth}"
        return f"exactly {truth}" if prior == "conditional" else f"{truth}, and allows for its uncertainty"

    def blocks(self) -> list[Block]:
        sizing, tests = self.sizing, self.sizing.tests
        unit = f" {tests.counting.words}" if tests else ""
        lead = sizing.finding("replication", "original's size", unit, self._assumption())
        if self.shrinkage == 0 and sizing.leading_prior != "empirical-bayes":
            lead += f" Replications usually find smaller effects, so try {Option('shrinkage', 0.25)} or 0.5."
        if sizing.n is None:
            lead += f" Small studies need more than this: give the original's size as {Option('n')}."
        spread = f"a standard deviation of {self.tau:g}" if self.tau else "no variation"
        t = number(abs(self.estimate) / self.se)
        statistic = f"t = {t} on {tests.df:g} degrees of freedom, from {tests.n:g}{unit}" if tests else f"z = {t}"
        assumed = (
            f"The original's {'log ratio' if self.is_ratio else 'estimate'} is {number(self.estimate)} with standard "
            f"error {number(self.se)} ({statistic}). Assumed: {percent(self.shrinkage)} shrinkage, {spread} between "
            f"studies, and the {sizing.leading_prior} design prior."
        )
        priors = (
            "Conditional takes the shrunk estimate for the truth. Predictive allows for its uncertainty and for "
            "variation between studies. Empirical Bayes does too, but estimates the shrinkage from the original's "
            f"strength. The one-sided level is {sizing.rules.level:g}. Sizes assume the original's design and spread, "
            f"and {'t-tests that pool the variance' if tests else 'normal estimates'}."
        )
        return [
            Paragraph(lead, "lead"),
            Paragraph(assumed),
            *sizing.blocks("replication", "original", unit),
            Paragraph(priors, "note"),
        ]
