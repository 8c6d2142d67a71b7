from typing import TYPE_CHECKING, Literal

import holdsup
from holdsup.cli.options import DataFile, Numbers, Output, Reading
from holdsup.cli.rule_options import RuleOptions

if TYPE_CHECKING:
    from holdsup.report import Result


def assess(
    data: DataFile | None = None,
    /,
    *,
    original: Numbers = None,
    replication: Numbers = None,
    by: str | None = None,
    benefit: Literal["lower", "higher"] | None = None,
    confidence: float = 0.95,
    measure: Literal["difference", "ratio"] | None = None,
    table: Literal["pairs", "rates"] | None = None,
    rules: RuleOptions = RuleOptions(),
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """Did it replicate? Judge one pair of studies, or a whole project, by every success rule.

    Example: holdsup assess --original 0.6 0.2 --replication 0.3 0.1

    Parameters
    ----------
    data
        A table with estimate_o, se_o, estimate_r, se_r. Intervals (lower_o, upper_o, ...) may stand for the standard
        errors, and correlations are given as r_o, n_o, r_r, n_r.
    original
        In place of a table: ESTIMATE SE, or ESTIMATE LOWER UPPER.
    replication
        Likewise.
    by
        A column whose groups get their own success rates.
    benefit
        The direction of the effect, fixed in advance. Default: each original's.
    confidence
        The coverage of the intervals in the input.
    measure
        With ratio, estimates and intervals are odds, risk or hazard ratios.
    table
        Give this table alone. Plots: estimates, rules.
    """

    def compute() -> "Result":
        result = holdsup.assess(
            data,
            original=original,
            replication=replication,
            by=by,
            benefit=benefit,
            confidence=confidence,
            measure=measure,
            **rules.keywords(),
            **reading.keywords(),
        )
        return result.table(table)

    output.show(compute, data)
