"""Did the animal result carry over to humans?"""

from collections.abc import Mapping, Sequence

from holdsup.errors import InputError, between
from holdsup.meta.inference import Inference
from holdsup.replication.rules.scoring import benefit_sign
from holdsup.replication.size.sizing import Sizing
from holdsup.stats.replication.priors import Belief
from holdsup.stats.replication.rules import Rules
from holdsup.tables import Source
from holdsup.translation.species import Finding, read_review
from holdsup.translation.translate.result import HumanTrial, Translation


def translate(
    data: Source,
    *,
    benefit: str,
    measure: str | None = None,
    method: str = "reml",
    test: str | None = None,
    cluster: str | None = None,
    shared_controls: str = "split",
    human_label: str | Sequence[str] | None = None,
    shrinkage: float = 0.5,
    power: float = 0.8,
    human_sd: float | None = None,
    human_tau: float = 0.0,
    level: float = 0.025,
    bf_threshold: float = 1 / 3,
    edgington_weight: float = 2.0,
    require_same_sign: bool = True,
    columns: Mapping[str, str] | None = None,
    sheet: str | int | None = None,
    decimal: str | None = None,
) -> Translation:
    """Did the animal result carry over to humans? With animal studies alone: go on, and with how large a trial?

    Parameters
    ----------
    data : path or frame
        One row per study, as for `pool`, with a column `species`.
    benefit : {"lower", "higher"}
        Which direction of the estimates is the wanted one.
    measure, method, test, cluster, shared_controls
        As in `pool`. Animals are pooled together, and so are humans.
    human_label : str or sequence of str, optional
        The values of `species` that mean humans. By default "human", "patients" and the like.
    shrinkage, power : float
        For planning a trial: the share of the animal effect that is expected to vanish, and the wanted power.
    human_sd : float, optional
        For planning a trial: the standard deviation between humans, in the estimates' units (1 if they are
        standardised). Hedges' g computed from group summaries does not need it.
    human_tau : float
        For planning a trial: the standard deviation of true effects between human trials.
    level, bf_threshold, edgington_weight, require_same_sign, columns, sheet, decimal
        As in `assess`.

    Returns
    -------
    Translation
        One row per rule, and the further tables ``table("findings")``, ``table("criteria")`` and, with animal
        studies alone, ``table("size")``.

    References
    ----------
    Huang, Pawel, Wever, Ineichen and Heyard (2025), doi:10.1101/2025.11.07.25339757.

    Examples
    --------
    >>> from holdsup import example
    >>> result = translate(example("made_up_review"), benefit="lower")
    >>> print(result.criteria["strict"], result.to_frame().set_index("rule").success["controlled"])
    True True
    """
    sign = benefit_sign(benefit)
    rules = Rules(level, bf_threshold, edgington_weight, require_same_sign=require_same_sign)
    between("shrinkage", shrinkage, 0, 0.999, ends=True)
    between("human_tau", human_tau, 0, 1e30, ends=True)
    if human_sd is not None:
        between("human_sd", human_sd, 0, 1e30)
    inference = Inference.checked(method, test, 2 * level)
    reading = {"columns": columns, "sheet": sheet, "decimal": decimal}
    review = read_review(
        data, human_label, measure=measure, cluster=cluster, shared_controls=shared_controls, **reading
    )
    animal = Finding.of(review.studies.subset(~review.is_human), inference, sign)
    if review.is_human.any():
        return Translation(
            review, sign, rules, animal, Finding.of(review.studies.subset(review.is_human), inference, sign)
        )
    trial = _trial(animal, rules, shrinkage, power, human_sd, human_tau) if animal.z > 0 else None
    return Translation(review, sign, rules, animal, trial=trial)


def _trial(animal: Finding, rules: Rules, shrinkage: float, power: float, sd: float | None, tau: float) -> HumanTrial:
    estimate, se = abs(animal.pooled.estimate), animal.pooled.se
    expected = (1 - shrinkage) * estimate
    # The animal finding is as uncertain as its test says: t/z times its standard error.
    uncertainty = (estimate / se / animal.z) ** 2 + (tau / se) ** 2
    beliefs = {"conditional": Belief(expected / se, 0.0), "predictive": Belief(expected / se, uncertainty)}
    # A trial's variance is this over its size per group.
    unit_variance = None if sd is None else 2 * sd**2
    if animal.pooled.studies.measure == "smd":
        if sd not in (None, 1):
            raise InputError(
                "Hedges' g is already in standard deviations. Leave out --human-sd, or add --measure md.", "human_sd"
            )
        unit_variance = 2 + expected**2 / 4
    n = unit_variance and unit_variance / se**2
    return HumanTrial(shrinkage, tau, Sizing.solve(animal.z, se, beliefs, "predictive", rules, power, n))
