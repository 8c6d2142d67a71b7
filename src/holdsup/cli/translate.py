from typing import Literal

import holdsup
from holdsup.cli.options import DataFile, Output, Reading, given
from holdsup.cli.rule_options import RuleOptions


def translate(
    data: DataFile,
    /,
    *,
    benefit: Literal["lower", "higher"],
    measure: str | None = None,
    method: str | None = None,
    test: str | None = None,
    cluster: str | None = None,
    shared_controls: Literal["split", "covariance", "ignore"] | None = None,
    human_label: list[str] | None = None,
    shrinkage: float = 0.5,
    power: float = 0.8,
    human_sd: float | None = None,
    human_tau: float = 0.0,
    table: Literal["rules", "findings", "criteria", "size"] | None = None,
    rules: RuleOptions = RuleOptions(),
    reading: Reading = Reading(),
    output: Output = Output(),
) -> None:
    """Did the animal result carry over to humans? With animal studies alone: go on, and with how large a trial?

    Example: holdsup example made_up_review &&
    holdsup translate made_up_review.csv --benefit lower

    Parameters
    ----------
    data
        One row per study, as for pool, with a column species.
    benefit
        Which direction of the estimates is the wanted one.
    measure
        The effect size to compute from group summaries, as in pool.
    method
        The estimator of τ², as in pool. Default: reml.
    test
        hartung-knapp (default), or wald as published, which passes too many null effects when studies are few.
    cluster
        The column that names each effect's paper, for a three-level model.
    shared_controls
        For rows with one control group: split its size (default), model their covariance, or ignore it.
    human_label
        A value of species that means humans; repeat it for several. Default: human, patients and the like.
    shrinkage
        For planning a trial: the share of the animal effect that is expected to vanish.
    power
        For planning a trial: the wanted chance of success.
    human_sd
        For planning a trial: the standard deviation between humans, in the estimates' units (1 if standardised).
    human_tau
        For planning a trial: the standard deviation of true effects between human trials.
    table
        Give this table alone.
    """
    options = given(
        benefit=benefit,
        measure=measure,
        method=method,
        test=test,
        cluster=cluster,
        shared_controls=shared_controls,
        human_label=human_label,
        shrinkage=shrinkage,
        power=power,
        human_sd=human_sd,
        human_tau=human_tau,
    )
    output.show(lambda: holdsup.translate(data, **options, **rules.keywords(), **reading.keywords()).table(table), data)
