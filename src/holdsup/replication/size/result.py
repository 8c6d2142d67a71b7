"""The result of `size`."""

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

    @property
    def title(self) -> str:
        return "How large must the replication be?"

    def table_makers(self) -> Mapping[str, Callable[[], Columns]]:
        return {"sizes": self.sizing.columns, "curves": self.sizing.curves}

    def blocks(self) -> list[Block]:
        sizing = self.sizing
        spread = f"a standard deviation of {self.tau:g}" if self.tau else "no variation"
        assumed = (
            f"The original's estimate is {number(self.estimate)} with standard error {number(self.se)} "
            f"(z = {number(sizing.z)}). Assumed: {percent(self.shrinkage)} shrinkage and {spread} between studies."
        )
        if self.shrinkage == 0:
            assumed += f" Replications usually find smaller effects, so try {Option('shrinkage', 0.25)} or 0.5."
        priors = (
            "Conditional takes the shrunk estimate for the truth. Predictive allows for its uncertainty and for "
            "variation between studies. Empirical Bayes does too, but estimates the shrinkage from the original's "
            f"strength. The one-sided level is {sizing.rules.level:g}. Sizes assume the original's design and spread, "
            "and normal estimates: for a t-test add at least one subject per group."
        )
        return [
            Paragraph(sizing.finding("replication", "original's size"), "lead"),
            Paragraph(assumed),
            *sizing.blocks("replication", "original"),
            Paragraph(priors, "note"),
        ]
