"""Did the animal result carry over to humans?"""

from holdsup.errors import InputError, between
from holdsup.mentions import Option
from holdsup.meta.inference import Inference
from holdsup.options import command
from holdsup.replication.rules.scoring import benefit_sign
from holdsup.replication.size.sizing import Sizing
from holdsup.stats.replication.priors import Belief
from holdsup.stats.replication.rules import Rules
from holdsup.translation.options import ReadingReview
from holdsup.translation.species import Finding, read_review
from holdsup.translation.translate.options import TranslateOptions
from holdsup.translation.translate.result import HumanTrial, Translation


@command(TranslateOptions)
def translate(options: TranslateOptions) -> Translation:
    """Did the animal result carry over to humans? With animal studies alone: go on, and with how large a trial?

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
    sign, rules = benefit_sign(options.benefit), options.rules()
    between("shrinkage", options.shrinkage, 0, 0.999, ends=True)
    between("human_tau", options.human_tau, 0, 1e30, ends=True)
    if options.human_sd is not None:
        between("human_sd", options.human_sd, 0, 1e30)
    inference = Inference.checked(options.method, options.test, 2 * options.level)
    review = read_review(options.data, **options.keywords(ReadingReview))
    animal = Finding.of(review.studies.subset(~review.is_human), inference, sign)
    if review.is_human.any():
        judge = Finding.of if options.test else Finding.as_they_stand
        return Translation(review, sign, rules, animal, judge(review.studies.subset(review.is_human), inference, sign))
    trial = _trial(animal, rules, options) if animal.z > 0 else None
    return Translation(review, sign, rules, animal, trial=trial)


def _trial(animal: Finding, rules: Rules, options: TranslateOptions) -> HumanTrial:
    shrinkage, sd, tau = options.shrinkage, options.human_sd, options.human_tau
    estimate, se = abs(animal.pooled.estimate), animal.pooled.se
    expected = (1 - shrinkage) * estimate
    # The animal finding is as uncertain as its test says: t/z times its standard error.
    uncertainty = (estimate / se / animal.z) ** 2 + (tau / se) ** 2
    beliefs = {"conditional": Belief(expected / se, 0.0), "predictive": Belief(expected / se, uncertainty)}
    # A trial's variance is this over its size per group.
    unit_variance = None if sd is None else 2 * sd**2
    if animal.pooled.studies.kind.is_standardised:
        if sd not in (None, 1):
            raise InputError(
                f"Hedges' g is already in standard deviations. Leave out {Option('human_sd')}, or add "
                f"{Option('measure', 'md')}.",
                "human_sd",
            )
        unit_variance = 2 + expected**2 / 4
    n = unit_variance and unit_variance / se**2
    return HumanTrial(shrinkage, tau, Sizing.solve(animal.z, se, beliefs, "predictive", rules, options.power, n))
