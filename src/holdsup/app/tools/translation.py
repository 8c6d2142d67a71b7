"""The tools for a review of animal and human studies."""

from dataclasses import replace

from holdsup.app.declaration import Field, Keys, Roles, Section, SettingsFile, Tool
from holdsup.app.kinds import COLUMN, INTEGER, INTEGERS, NAMES, NUMBER, NUMBERS, TICK, one_of
from holdsup.app.limits import Limits
from holdsup.app.tools import shared
from holdsup.app.tools.shared import BENEFIT, CLUSTER, MEASURE, META_TEST, METHOD, RULES, in_file, reading, table
from holdsup.meta.data.studies import ALIASES, study_layouts
from holdsup.stats.meta.inference import TESTS
from holdsup.tables.settings import read_settings, validated
from holdsup.translation.simulate.api import DEFAULT_REPS, MCSE_CAP
from holdsup.translation.simulate.scenario import Scenario

_STUDIES = Roles(study_layouts(None), ALIASES, ["study", "control_id", "m_sham"])
_REVIEW = replace(_STUDIES, optional=["species", *_STUDIES.optional])
_SHARED_CONTROLS = Field(
    "shared_controls",
    "Shared control groups",
    "For rows that were compared with the same animals.",
    one_of({"split": "Split their size", "covariance": "Model the covariance", "ignore": "Ignore the sharing"}),
    wide=True,
)
_HUMANS = Field("human_label", "Humans are called", "Blank: human, patients and the like.", NAMES, wide=True)
_LOWER = {"benefit": "lower"}
_FROM_SCENARIO, _FROM_REVIEW = ("source", "scenario"), ("source", "review")

POOL = Tool(
    "pool",
    "Pool studies",
    "What do these studies say together?",
    "A meta-analysis of estimates or of group summaries.",
    [
        Section("Your studies", folded=False, fields=[
            table("A row per effect: estimate and se, or the groups' means, SDs and sizes, or counts.",
                  {"besson2016_exploration.csv": {"measure": "smd", "cluster": "study"}, "made_up_animals.csv": {}}),
            MEASURE,
            CLUSTER,
            Field("by", "Subgroups", "A column whose groups are also pooled apart.", COLUMN, wide=True),
        ]),
        Section("Model", [
            METHOD,
            META_TEST,
            shared.ALPHA,
            Field("prediction", "Prediction interval", "For a new study's effect.",
                  one_of({"test": "As the test", "hts": "Higgins et al."})),
            _SHARED_CONTROLS,
        ]),
        reading(),
    ],
    _STUDIES,
)  # fmt: skip
TRANSLATE = Tool(
    "translate",
    "Animals to humans",
    "Did the animal result carry over to humans?",
    "With animal studies alone, it says whether to go on, and with how large a trial.",
    [
        Section("Your review", folded=False, fields=[
            table("A row per study, as for pooling, with a column species.",
                  {"made_up_review.csv": _LOWER, "made_up_animals.csv": _LOWER}),
            BENEFIT,
            MEASURE,
            _HUMANS,
        ]),
        Section("Planning a trial", [
            shared.SHRINKAGE,
            shared.POWER,
            Field("human_sd", "SD between humans", "In the estimates' units.", NUMBER),
            Field("human_tau", "τ between trials", "The SD of their true effects.", NUMBER),
        ]),
        Section("Model", [CLUSTER, METHOD, META_TEST, _SHARED_CONTROLS]),
        RULES,
        reading(),
    ],
    _REVIEW,
)  # fmt: skip


def _species(key: str, subject: str, effect: str, tau2: str, n: str) -> list[Field]:
    return in_file(
        Field(f"{key}.effect", f"{subject} effect", "True mean differences.", NUMBERS, effect),
        Field(f"{key}.tau2", f"{subject} τ²", "Variance between studies.", NUMBERS, tau2),
        Field(f"{key}.variance", f"{subject} variance", "Within one group.", NUMBERS, "1"),
        Field(f"{key}.n", f"{subject} group size", "In each study.", INTEGERS, n),
    )


def _limit(keywords: Keys, limits: Limits) -> None:
    limits.check_reps("reps", keywords.get("reps"))
    if "mcse" in keywords and limits.reps < MCSE_CAP:
        keywords.setdefault("reps", limits.reps)


SIMULATE = Tool(
    "simulate",
    "Simulate the rules",
    "How do the rules behave in my field?",
    "Simulates animal studies, their pooling and a human trial. The numbers that it opens with are made up.",
    [
        Section("Your field", folded=False, fields=[
            Field("source", "Start from", "In a scenario, any list of values is a factor of the grid.",
                  one_of({"scenario": "A scenario", "review": "A review"}, "segments"), "scenario", role="switch"),
            table("The table of “Animals to humans”, with group sizes. The scenario is estimated from it.",
                  {"made_up_review.csv": _LOWER}, key="review", label="Review", role="option", when=_FROM_REVIEW),
            replace(BENEFIT, when=_FROM_REVIEW),
            replace(BENEFIT, start="higher", role="key", when=_FROM_SCENARIO, only="simulate", needed=False),
        ]),
        Section("Animal studies", folded=False, when=_FROM_SCENARIO, fields=[
            *_species("animal", "Animal", "0, 0.5, 1", "0, 0.1", "10"),
            *in_file(
                Field("animal.studies", "Studies", "How many are pooled.", INTEGERS, "3, 5"),
                Field("animal.test", "Test", "Of the pooled effect.",
                      one_of({word: TESTS[word].removesuffix(" test") for word in ("hartung-knapp", "wald")})),
            ),
        ]),
        Section("Human trial", _species("human", "Human", "0, 0.25", "0", "250"), folded=False, when=_FROM_SCENARIO),
        Section("Success rules", when=_FROM_SCENARIO, fields=in_file(*(
            each if each.kind is TICK else replace(each, key=f"rules.{each.key}", kind=NUMBERS) for each in RULES.fields
        ))),
        Section("Reading the review", [MEASURE, CLUSTER, _HUMANS], when=_FROM_REVIEW),
        reading(when=_FROM_REVIEW),
        Section("Simulation", [
            Field("reps", "Repetitions", "Of each scenario.", INTEGER, hint=f"{DEFAULT_REPS:,}"),
            shared.SEED,
            Field("mcse", "Monte Carlo error", "Repeat until it is this small. Repetitions are then the cap.", NUMBER,
                  wide=True),
        ]),
        shared.further_keys("scenario", "rules.high_shrinkage = 0.8", _FROM_SCENARIO),
    ],
    _REVIEW,
    SettingsFile(
        "scenario",
        "scenario",
        Scenario,
        lambda file: validated(Scenario, read_settings(file)[1], file.name),
        ("scenario.toml", "huang2025.toml"),
        when=_FROM_SCENARIO,
    ),
    button="Run the simulation",
    limit=_limit,
)  # fmt: skip
