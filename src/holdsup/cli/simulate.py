import sys
from pathlib import Path
from typing import TYPE_CHECKING, Literal

import holdsup
from holdsup.cli.options import DataFile, Output, Reading, Running, given

if TYPE_CHECKING:
    from holdsup.report import Result


def simulate(
    scenario: DataFile | None = None,
    /,
    *,
    review: DataFile | None = None,
    benefit: Literal["lower", "higher"] | None = None,
    measure: str | None = None,
    cluster: str | None = None,
    human_label: list[str] | None = None,
    save_scenario: Path | None = None,
    mcse: float | None = None,
    reading: Reading = Reading(),
    running: Running = Running(),
    output: Output = Output(),
) -> None:
    """How do the rules behave in my field? Simulate animal studies, their pooling and a human trial, over a grid.

    Example: holdsup example scenario && holdsup simulate scenario.toml

    Parameters
    ----------
    scenario
        A scenario file. A .csv or .xlsx file is taken as --review.
    review
        The table that translate reads, with group sizes. The scenario is estimated from it.
    benefit
        Whether lower or higher values are better. A review needs it.
    measure
        The effect size to compute from a review's group summaries, as in pool.
    cluster
        The column of a review that names each effect's paper.
    human_label
        A review's value of species that means humans, as in translate.
    save_scenario
        A new file in which to save the scenario, to edit and run again.
    mcse
        Choose the repetitions for this Monte Carlo error. --reps is then the cap (default: 4,000,000); without
        --mcse it defaults to 100,000.
    """

    def compute() -> "Result":
        result = holdsup.simulate(
            scenario,
            **given(
                review=review, benefit=benefit, measure=measure, cluster=cluster, human_label=human_label, mcse=mcse
            ),
            **reading.keywords(),
            **running.keywords(),
        )
        if save_scenario:
            print(f"Wrote {result.save_scenario(save_scenario)}", file=sys.stderr)
        return result

    output.show(compute, scenario, review)
