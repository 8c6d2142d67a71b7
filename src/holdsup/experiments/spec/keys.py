"""The keys of a design file. Each is also an option of `plan` and `search`, and a field of the app."""

from typing import Annotated, Any

from holdsup.experiments.options import (
    ADJUSTMENTS,
    BENEFIT,
    COMPARISONS,
    DESIGNS,
    FACTORIAL,
    POOLING,
    T_TESTS,
    USUAL_TEST,
    WEIGHT,
)
from holdsup.model.comparison_keys import Comparison, Magnitude, Name, Pair, Word
from holdsup.options import Options, Section, Takes, option, varied
from holdsup.options.limits import Within
from holdsup.options.shared import ALPHA, SEED, SIMULATION

MAX_GROUPS = 300
MAX_N = 100_000
DEFAULT_MAX_REPS = 160_000
DEFAULT_POWER = 0.8

OUTCOME = Section("Distribution and unequal groups", 1)
_CAGES = Section("Cages, litters and dropout", 1)
ANALYSIS = Section("Adjustments and own comparisons", 1)
_STAGES = Section("Design and stage sizes", 1)
TARGETS = Section("Targets", 1)
_LIGHT = Section("Limits of the light", 1)
REPORT = Section("Details for the report", 5)

Size = Annotated[int, Within(ge=2, le=MAX_N)]
Count = Annotated[int, Within(ge=1, le=MAX_N)]
Repetitions = Annotated[int, Within(ge=100, le=10**9)]
Spread = Annotated[float, Within(gt=0, le=1e30)]
GroupCount = Annotated[int, Within(strict=True, ge=2, le=MAX_GROUPS)]


class GroupSpec(Options):
    name: Name = option("Name", "The group's name.")
    n: Size | None = option("Size", "Its own number of animals.", default=None)
    location: Magnitude | None = option("Mean", "Its own mean.", default=None)
    sd: Spread | None = option("Standard deviation", "Its own spread.", default=None, synonym="scale")


class Clusters(Options):
    size: Count = option("Animals per cage", "In each cage or litter.", flag="cluster-size")
    icc: Annotated[float, Within(ge=0, lt=1)] = option(
        "Correlation (ICC)", "How alike cage mates are, from 0 to 1.", "For lognormal outcomes it is on the log scale."
    )
    treatment: str = option(
        "Treatment goes to", "Whole cages, or all groups in each.",
        default="whole", choices={"whole": "whole cages", "within": "animals within"}, flag="cluster-treatment",
    )  # fmt: skip


class LightRule(Options):
    green_groups: GroupCount = option("Green up to", "The error of a standard design of this many groups.", default=2)
    yellow_groups: GroupCount = option("Yellow up to", "The same for the yellow light.", default=3)
    margin: Annotated[float, Within(ge=0, le=10)] = option("Margin", "The slack on both limits.", default=0.05)
    reference_n: Size | None = option(
        "Reference size", "The group size of those designs.", default=None, unset="by the yardstick"
    )
    yardstick: str = option(
        "Yardstick", "The classical size for the effect, or the design's own n.",
        "Without an effect or a wanted length it is the design's own.",
        default="classical", choices={"classical": "classical size", "own": "own n"},
    )  # fmt: skip


def _for_the_report(label: str, help: str) -> Any:
    return option(label, help, default=None, section=REPORT)


class DesignSpec(Options):
    """One experiment as the user described it. A list of counts in `groups`, or of sizes in `n`, makes a grid."""

    groups: list[GroupCount] | list[Word] | list[GroupSpec] = option(
        "Groups", "Their number, or their names.",
        "For plan, several numbers make a grid. In a file or in Python, a group may be a table with name and any of "
        "n, location and sd.",
        default=[], takes=Takes.WORDS,
    )  # fmt: skip
    factors: Annotated[dict[Name, Annotated[list[Name], Within(min_length=2)]], Within(max_length=8)] = option(
        "Factors", "Each with its levels. Each combination is a group.", "They take the place of the groups.",
        default={}, takes=Takes.ASSIGNMENTS, flag="factor", metavar="NAME=A,B",
    )  # fmt: skip
    n: list[Size] = option("Animals per group", "In the standard design.", "Several make a grid.", default=[])
    effect: Annotated[list[Magnitude], Within(max_length=20)] = option(
        "Hoped-for effect", "In the outcome's units.",
        "Give one or more true effects. Each is added to the null, which is always simulated too.",
        default=[],
    )  # fmt: skip
    sd: Spread = option(
        "Standard deviation", "Between animals.", "Lognormal: that of the natural log. Cauchy: the scale.",
        default=1.0, synonym="scale",
    )  # fmt: skip
    weight: Annotated[float, Within(ge=0, le=1)] = WEIGHT
    comparisons: list[Pair | Comparison | Word] = varied(
        COMPARISONS, default=[], choices=COMPARISONS.choices | FACTORIAL, takes=Takes.WORDS
    )
    control: str | None = option("Control group", "Its name. Unnamed groups are G1, G2, …", default=None)
    benefit: str | None = BENEFIT

    distribution: str = option(
        "Distribution", "The lognormal is skewed; the Cauchy has wild outliers.",
        default="normal", section=OUTCOME, choices={"normal": "normal", "lognormal": "lognormal", "cauchy": "Cauchy"},
    )  # fmt: skip
    location: Magnitude = option(
        "Mean", "If lognormal, mean and SD are of the log.", "Cauchy: the location.", default=0.0, section=OUTCOME
    )
    effect_in: list[str] = option(
        "Effect is in", "Groups, by name or as factor=level.",
        default=[], unset="the last comparison's", section=OUTCOME,
    )  # fmt: skip

    clusters: Clusters | None = option(
        "Clusters", "Cages or litters.", default=None, section=_CAGES, table=Clusters.declared
    )
    dropout: Annotated[float, Within(ge=0, le=0.9)] = option(
        "Dropout", "The share lost, as in 0.1.",
        "Each group and stage starts with n / (1 − dropout) animals, rounded up.",
        default=0.0, section=_CAGES,
    )  # fmt: skip

    adjust: list[str] = option(
        "Adjustment", "For multiple comparisons.", "The standard design's power uses the first that is not none.",
        default=[], unset="holm", section=ANALYSIS, choices=ADJUSTMENTS | {"all": "all"}, takes=Takes.WORDS,
    )  # fmt: skip
    test: str | None = option(
        "Test", "The t-test that picks the winner.", "It also gives the intervals.",
        default=None, unset=USUAL_TEST, section=ANALYSIS, choices=T_TESTS,
    )  # fmt: skip
    pooling: str = varied(POOLING, section=ANALYSIS)
    alpha: Annotated[float, Within(ge=1e-6, le=0.5)] = varied(ALPHA, section=ANALYSIS)

    design: str | None = option(
        "Design you will use", "The verdict and the report are about this one.",
        "Without it, the justification describes the recommended design.",
        default=None, unset="standard, with advice", section=_STAGES, choices=DESIGNS,
    )  # fmt: skip
    n1: Count | None = option(
        "Stage 1 size", "Animals per group.", default=None, unset="from the same budget", section=_STAGES
    )
    n2: Count | None = option(
        "Stage 2 size", "Animals for each of the winner's groups.",
        default=None, unset="the rest of the budget", section=_STAGES,
    )  # fmt: skip

    power: Annotated[float, Within(gt=0, lt=1)] | None = option(
        "Wanted power", "The chance of finding the effect.",
        "It is the target of the verdict, of the classical sizes and of a search.",
        default=None, unset=DEFAULT_POWER, section=TARGETS,
    )  # fmt: skip
    width: Spread | None = option(
        "Wanted interval length", "Its whole length, in the outcome's units.", default=None, section=TARGETS
    )
    light: LightRule = option("Light", "Its limits.", default=LightRule(), section=_LIGHT, table=LightRule.declared)

    reps: Repetitions = option("Repetitions", "Simulated experiments.", default=10_000, section=SIMULATION)
    max_reps: Repetitions | None = option(
        "Most repetitions", "For a light near a limit.", default=None, unset=DEFAULT_MAX_REPS, section=SIMULATION
    )
    seed: Annotated[int, Within(ge=0, lt=2**63)] = SEED

    title: str | None = _for_the_report("Title", "Of the experiment or application.")
    species: str | None = _for_the_report("Species", "With strain and sex.")
    endpoint: str | None = _for_the_report("Primary endpoint", "What is measured, and in which unit.")
    goal: str | None = _for_the_report("Goal", "What the experiment should show.")
    effect_source: str | None = _for_the_report(
        "Source of the effect", "A pilot, a paper, or the least that would matter."
    )
    randomisation: str | None = _for_the_report("Randomisation", "How animals are allocated to groups.")
    blinding: str | None = _for_the_report("Blinding", "Who does not know the groups, and when.")

    def keys(self) -> dict[str, Any]:
        """What a file must hold to give this design again. The report's texts come first."""
        keys = _plain(self) | {"reps": self.reps, "seed": self.seed}
        lone = (name for name, value in keys.items() if isinstance(value, list) and len(value) == 1)
        keys |= {name: keys[name][0] for name in lone if not isinstance(keys[name][0], list | dict)}
        return {name: keys[name] for name in sorted(keys, key=lambda name: self.declared[name].section != REPORT)}


def _plain(value: Any) -> Any:
    if isinstance(value, Options):
        return {name: _plain(inner) for name, inner in value.changes().items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
