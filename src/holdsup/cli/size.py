from typing import Annotated, Literal

from cyclopts import Parameter

import holdsup
from holdsup.cli.options import Output
from holdsup.cli.rule_options import RuleOptions


def size(
    *,
    original: Annotated[list[float], Parameter(consume_multiple=True)],
    n: float | None = None,
    power: float = 0.8,
    shrinkage: float = 0.0,
    tau: float = 0.0,
    design_prior: Literal["predictive", "conditional", "empirical-bayes"] = "predictive",
    confidence: float = 0.95,
    measure: Literal["difference", "ratio"] | None = None,
    table: Literal["sizes", "curves"] | None = None,
    rules: RuleOptions = RuleOptions(),
    output: Output = Output(),
) -> None:
    """How large must the replication be? Its size and power curve under each rule and design prior.

    Example: holdsup size --original 0.6 0.2 --n 12 --shrinkage 0.25

    Parameters
    ----------
    original
        ESTIMATE SE, or ESTIMATE LOWER UPPER.
    n
        The original's size, per group or in all. The answer is in the same unit.
    power
        The wanted chance of success.
    shrinkage
        The share of the original estimate that is expected to vanish.
    tau
        Heterogeneity: the standard deviation of true effects between studies, in the estimate's units.
    design_prior
        The one that the text and the plot lead with. The table holds all three.
    confidence
        The coverage of the original's interval.
    measure
        With ratio, the estimate and interval are an odds, risk or hazard ratio.
    table
        Give this table alone.
    """
    output.show(
        lambda: holdsup.size(
            original,
            n=n,
            power=power,
            shrinkage=shrinkage,
            tau=tau,
            design_prior=design_prior,
            confidence=confidence,
            measure=measure,
            **rules.keywords(),
        ).table(table)
    )
