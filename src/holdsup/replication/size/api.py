"""How large must the replication be?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from holdsup.errors import InputError, between
from holdsup.replication.size.sizing import Sizing
from holdsup.report import Block, Columns, Paragraph
from holdsup.report.tabled import Tabled
from holdsup.report.wording import number, percent
from holdsup.stats.replication.priors import DESIGN_PRIORS, belief, prior_name
from holdsup.stats.replication.rules import Rules
from holdsup.tables.pairs import typed_study


def size(
    original: Sequence[float],
    *,
    n: float | None = None,
    power: float = 0.8,
    shrinkage: float = 0.0,
    tau: float = 0.0,
    design_prior: str = "predictive",
    level: float = 0.025,
    bf_threshold: float = 1 / 3,
    edgington_weight: float = 2.0,
    require_same_sign: bool = True,
    confidence: float = 0.95,
    measure: str | None = None,
) -> "Size":
    """How large must the replication be? Its size and power curve under each rule and design prior.

    Parameters
    ----------
    original : sequence of float
        The original's (estimate, standard error) or (estimate, lower, upper).
    n : float, optional
        The original's size, per group or in all. The answer is in the same unit, for the same design and spread.
    power : float
        The wanted chance of success.
    shrinkage : float
        The share of the original estimate that is expected to vanish. The empirical Bayes prior estimates its own.
    tau : float
        Standard deviation of true effects between studies, in the estimate's units. The conditional prior ignores it.
    design_prior : {"predictive", "conditional", "empirical-bayes"}
        The one that the text and the plot lead with. The table holds all three.
    level, bf_threshold, edgington_weight, require_same_sign, confidence, measure
        As in `assess`.

    Returns
    -------
    Size
        One row per rule and design prior. Where no size has the power, `relative_size` is NaN and `highest_power`
        says what can be reached.

    Examples
    --------
    >>> frame = size((0.6, 0.2), n=12, shrinkage=0.25).to_frame().set_index(["rule", "design_prior"])
    >>> print(int(frame.n["controlled", "predictive"]))
    24
    """
    rules = Rules(level, bf_threshold, edgington_weight, require_same_sign=require_same_sign)
    estimate, se = typed_study(original, confidence=confidence, measure=measure)
    if abs(estimate) < 1e-12 * se:
        raise InputError("The original estimate is 0, so there is no effect to replicate. Check it.", "original")
    if n is not None:
        between("n", n, 1, 1e9, ends=True)
    between("shrinkage", shrinkage, 0, 0.999, ends=True)
    between("tau", tau, 0, 1e6 * se, ends=True)
    z = abs(estimate) / se
    beliefs = {name: belief(z, name, shrinkage, (tau / se) ** 2) for name in DESIGN_PRIORS}
    sizing = Sizing.solve(z, se, beliefs, prior_name(design_prior), rules, power, n, alone=True)
    return Size(estimate, se, shrinkage, tau, sizing)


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
        assumed = (
            f"The original's estimate is {number(self.estimate)} with standard error {number(self.se)} "
            f"(z = {number(sizing.z)}). Assumed: {percent(self.shrinkage)} shrinkage and "
            + (
                f"a standard deviation of {self.tau:g} between studies."
                if self.tau
                else "no variation between studies."
            )
            + (" Replications usually find smaller effects, so try --shrinkage 0.25 or 0.5." * (self.shrinkage == 0))
        )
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
