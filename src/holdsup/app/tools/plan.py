"""Plan, and the search that runs on its form."""

from dataclasses import replace

from holdsup.app.declaration import Field, Keys, Section, SettingsFile, Tool
from holdsup.app.kinds import INTEGER, INTEGERS, NAMES, NUMBER, NUMBERS, TEXT, TICK, one_of
from holdsup.app.limits import Limits
from holdsup.app.tools import design_keys
from holdsup.app.tools.design_keys import COMPARISONS, FACTORS, GROUPS
from holdsup.app.tools.shared import ALPHA, AUTOMATIC, OMEGA, SEED, T_TESTS, further_keys, in_file
from holdsup.experiments.analysis.designs import LABELS
from holdsup.experiments.plan.classical_sizes import DEFAULT_POWER
from holdsup.experiments.simulation.evaluation import DEFAULT_MAX_REPS
from holdsup.experiments.spec.design_file import DesignSpec, read_designs
from holdsup.stats.experiments import adjustments

_FAMILIES = AUTOMATIC | {
    "all": "All pairs",
    "control": "Each with control",
    "main-effects": "Main effects",
    "interactions": "Interactions",
    "simple-effects": "Simple effects",
}
_LAYOUTS = one_of({"groups": "Groups", "factors": "Factors"}, "segments")

_EXPERIMENT = [
    Field("layout", "Describe it by", "", _LAYOUTS, "groups", role="switch"),
    *in_file(
        Field("groups", "Groups", "Their number, or their names with commas between.", GROUPS, "10", wide=True,
              when=("layout", "groups")),
        Field("factors", "Factors", "One a line, with its levels. Each combination is a group.", FACTORS,
              "genotype: wild type, knockout\ndrug: vehicle, low, high", when=("layout", "factors")),
        Field("n", "Animals per group", "In a one-stage design.", INTEGERS, "12"),
        Field("effect", "Hoped-for effect", "In the outcome's units.", NUMBERS, "1.4"),
        Field("sd", "Standard deviation", "Between animals.", NUMBERS),
        OMEGA,
        Field("comparisons", "Comparisons", "Automatic: all pairs, unless a control is named.", one_of(_FAMILIES)),
        Field("control", "Control group", "Its name. Unnamed groups are G1, G2, …", TEXT),
    ),
]  # fmt: skip
_OUTCOME = in_file(
    Field("distribution", "Distribution", "Lognormal is skewed; Cauchy has wild outliers.",
          one_of(("normal", "lognormal", "cauchy"))),
    Field("location", "Mean", "If lognormal, mean and SD are of the log.", NUMBERS),
    Field("effect_in", "Effect is in", "A group, or factor=level. Blank: the last comparison's.", NAMES, wide=True),
    Field("sizes", "Each group's own size", "One number per group. Mean and SD can be such lists too.", INTEGERS,
          hint="12, 8, 8", wide=True),
)  # fmt: skip
_CAGES = in_file(
    Field("clusters.size", "Animals per cage", "Or per litter.", INTEGER),
    Field("clusters.icc", "Correlation (ICC)", "How alike cage mates are, from 0 to 1.", NUMBER),
    Field("clusters.treatment", "Treatment goes to", "Whole cages, or all groups in each.",
          one_of({"whole": "Whole cages", "within": "Animals within"})),
    Field("dropout", "Dropout", "The share lost, as in 0.1.", NUMBER),
)  # fmt: skip
_ANALYSIS = in_file(
    Field("adjust", "Adjustment", "For multiple comparisons. Power uses it, or Holm if there is none.",
          one_of(AUTOMATIC | adjustments.NAMES), wide=True),
    Field("every_adjustment", "Show every adjustment", "A table of their error rates and power.", TICK),
    Field("test", "Test", "The t-test that picks the winner.", one_of(AUTOMATIC | T_TESTS)),
    ALPHA,
    Field("own_comparisons", "Own comparisons", "One a line: a pair, or a contrast's weights.", COMPARISONS,
          hint="G2 vs G1\nG1=1, G2=-1/2, G3=-1/2"),
)  # fmt: skip
_STAGES = in_file(
    Field("design", "Design you will use", "The verdict and the report are about this one.",
          one_of(AUTOMATIC | LABELS), only="plan", wide=True),
    Field("n1", "Stage 1 size", "Per group. Blank: from the same budget.", INTEGER),
    Field("n2", "Stage 2 size", "Per group of the winning comparison.", INTEGER),
)  # fmt: skip
_TARGETS = [
    *in_file(
        Field("power", "Wanted power", "The chance of finding the effect.", NUMBER, hint=str(DEFAULT_POWER)),
        Field("width", "Wanted interval length", "In the outcome's units.", NUMBER),
    ),
    Field("design", "Search among", "The kinds of design to try.", one_of({"": "All designs"} | LABELS), only="search"),
    Field("max_animals", "Most animals", "The search gives up here.", INTEGER, only="search"),
    Field("part", "Sub-experiment", "Of an application, from 1.", INTEGER, only="search"),
    Field("vary_weight", "Let the search vary ω", "It then tries several weights.", TICK, only="search"),
]
_LIGHT = in_file(
    Field("light.green_groups", "Green up to", "The error of this many groups.", INTEGER),
    Field("light.yellow_groups", "Yellow up to", "The error of this many groups.", INTEGER),
    Field("light.margin", "Margin", "The slack on both limits.", NUMBER),
    Field("light.reference_n", "Reference size", "Per group, in the yardstick.", INTEGER),
    Field("reps", "Repetitions", "Simulated experiments.", INTEGER),
    Field("max_reps", "Most repetitions", "For a light near a limit.", INTEGER, hint=f"{DEFAULT_MAX_REPS:,}"),
    SEED,
)
_REPORT = in_file(
    *(
        Field(key, label, help, TEXT, wide=True)
        for key, label, help in (
            ("title", "Title", "Of the experiment or application."),
            ("species", "Species", "With strain and sex."),
            ("endpoint", "Primary endpoint", "What is measured, and in which unit."),
            ("goal", "Goal", "What the experiment should show."),
            ("effect_source", "Source of the effect", "A pilot, a paper, or the least that would matter."),
            ("randomisation", "Randomisation", "How animals are allocated to groups."),
            ("blinding", "Blinding", "Who does not know the groups, and when."),
        )
    )
)


def _limit(keywords: Keys, limits: Limits) -> None:
    for design in read_designs(keywords["file"], {})[0]:
        limits.check_reps("reps", design.reps)
        limits.check_reps("max_reps", design.max_reps)


PLAN = Tool(
    "plan",
    "Plan",
    "How wrong will my best effect be?",
    "The most striking of many comparisons is exaggerated. The lights rate that error under four designs.",
    [
        Section("The experiment", _EXPERIMENT, folded=False),
        Section("Distribution and unequal groups", _OUTCOME),
        Section("Cages, litters and dropout", _CAGES),
        Section("Adjustments and own comparisons", _ANALYSIS),
        Section("Design and stage sizes", _STAGES),
        Section("Targets for the smallest design", _TARGETS),
        Section("Light and simulation", _LIGHT),
        Section("Details for the report", _REPORT),
        further_keys("design", 'comparisons = [{ main = "drug" }]'),
    ],
    settings=SettingsFile(
        "design",
        "file",
        DesignSpec,
        lambda file: read_designs(file, {}),
        ("design.toml", "chemotherapy.toml", "application.toml"),
        design_keys.pack,
        design_keys.unpack,
    ),
    limit=_limit,
)
SEARCH = replace(PLAN, name="search", question="The smallest design", button="Find the smallest design")
