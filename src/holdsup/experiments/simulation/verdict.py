"""The verdict on a design, which is the worst of its checks, and the design to recommend."""

from typing import NamedTuple

from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.simulation.evaluation import Evaluation, ScenarioRun
from holdsup.experiments.simulation.lights import COLOURS, colour_of

_PREFERENCE = ("standard", "bayes", "replace", "pool")
# The yellow bands: below the wanted power, and as multiples of the wanted length and of α.
_POWER_SHORTFALL, _LENGTH_EXCESS, _FALSE_EXCESS = 0.1, 1.1, (1.26, 1.5)
# A second stage is more work, so it must gain more power than simulation noise.
_WORTH_A_STAGE = 0.05


class Verdict(NamedTuple):
    """The colour of each check. Power and length have none unless they have a target."""

    power: str | None
    selection: str
    length: str | None
    false_effects: str

    @property
    def ranks(self) -> list[int]:
        return [COLOURS.index(colour or "green") for colour in self]

    @property
    def colour(self) -> str:
        return COLOURS[max(self.ranks)]

    @property
    def judges_size(self) -> bool:
        return bool(self.power or self.length)


def verdict_on(evaluation: Evaluation, design: str, run: ScenarioRun | None = None) -> Verdict:
    """Under the first effect, unless another run is given."""
    run, settings = run or evaluation.planned, evaluation.experiment.design
    power = length = None
    if run is not evaluation.null:
        power = colour_of(evaluation.experiment.wanted_power - run.figure(design, "power").value, 0, _POWER_SHORTFALL)
    if settings.width:
        length = colour_of(run.figure(design, "ci_length").value / settings.width, 1, _LENGTH_EXCESS)
    rate, noise = evaluation.null_rate(design)
    is_noise = rate - 3 * noise <= settings.alpha
    false_effects = "green" if is_noise else colour_of(rate / settings.alpha, *_FALSE_EXCESS)
    return Verdict(power, evaluation.light(design).colour, length, false_effects)


def least_coverage(alpha: float) -> float:
    return min(0.9, 1 - 2 * alpha)


def described(evaluation: Evaluation) -> str:
    """The design that the user named, or else the one that the given sizes describe."""
    settings = evaluation.experiment.design
    staged = [name for name in evaluation.designs if DESIGNS[name].is_staged]
    if settings.design is None and staged and settings.n1 and settings.n2 and not settings.n:
        return _best(evaluation, staged)
    return settings.design or "standard"


def recommended(evaluation: Evaluation) -> str:
    """The described design, unless another has a better verdict, or the same one and gains without any loss.

    As in a search, a design whose intervals miss too often is never put forward.
    """
    current = described(evaluation)
    now, power = verdict_on(evaluation, current), _power(evaluation, current)

    def is_better(design: str) -> bool:
        other, gain = verdict_on(evaluation, design), _power(evaluation, design) - power
        # With one comparison nothing is picked, so a second stage has nothing to mend.
        if not covers(evaluation, design) or (DESIGNS[design].is_staged and len(evaluation.experiment.family) == 1):
            return False
        if other.colour != now.colour or now.colour == "green":
            return max(other.ranks) < max(now.ranks)
        loses = gain < 0 or any(theirs > ours for theirs, ours in zip(other.ranks, now.ranks, strict=True))
        return not loses and (other != now or gain > _WORTH_A_STAGE)

    return _best(evaluation, list(filter(is_better, evaluation.designs)) or [current])


def chosen(evaluation: Evaluation) -> str:
    """The design that a justification describes."""
    return evaluation.experiment.design.design or recommended(evaluation)


def _best(evaluation: Evaluation, designs: list[str]) -> str:
    def merit(design: str) -> tuple[int, bool, float, int]:
        power = _power(evaluation, design) - (_WORTH_A_STAGE if DESIGNS[design].is_staged else 0)
        rank = max(verdict_on(evaluation, design).ranks)
        return rank, not covers(evaluation, design), -power, _PREFERENCE.index(design)

    return min(designs, key=merit)


def _power(evaluation: Evaluation, design: str) -> float:
    return evaluation.planned.figure(design, "power").value if evaluation.effects else 0.0


def covers(evaluation: Evaluation, design: str) -> bool:
    return evaluation.planned.figure(design, "coverage").value >= least_coverage(evaluation.experiment.design.alpha)
