"""The tools for a review of animal and human studies."""

from dataclasses import replace

from holdsup.app.declaration import Keys, Roles, SettingsFile, Tool
from holdsup.app.fields import Field, fields_of, table
from holdsup.app.form import further_keys
from holdsup.app.kinds import KINDS, NUMBERS, one_of
from holdsup.app.limits import Limits
from holdsup.meta.data.review_table import ALIASES, study_layouts
from holdsup.meta.pool.options import PoolOptions
from holdsup.options import Section, Takes
from holdsup.options.shared import SIMULATION
from holdsup.replication.options import Judging
from holdsup.tables.settings import read_settings, validated
from holdsup.translation.simulate.options import MCSE_CAP, SimulateOptions
from holdsup.translation.simulate.scenario import Scenario
from holdsup.translation.translate.options import TranslateOptions

_STUDIES = Roles(study_layouts(None), ALIASES, ["study", "control_id", "m_sham", "spread_type", "experiment"])
_REVIEW = replace(_STUDIES, optional=["species", *_STUDIES.optional])
_LOWER = {"benefit": "lower"}
_POOLED = {"besson2016_exploration.csv": {"measure": "smd", "cluster": "study"}, "made_up_animals.csv": {}}

POOL = Tool("pool", PoolOptions, "Pool studies", "Your studies", fields_of(PoolOptions, data=table(_POOLED)), _STUDIES)
TRANSLATE = Tool(
    "translate",
    TranslateOptions,
    "Animals to humans",
    "Your review",
    fields_of(TranslateOptions, data=table({"made_up_review.csv": _LOWER, "made_up_animals.csv": _LOWER})),
    _REVIEW,
)

_FROM_SCENARIO, _FROM_REVIEW = ("source", "scenario"), ("source", "review")
_ANIMALS, _HUMANS = Section("Animal studies", -1), Section("Human trial", -1)
_INTEGERS = KINDS[Takes.INTEGERS]
_BENEFIT = Field.of("benefit", TranslateOptions.declared["benefit"])
_TESTS = one_of({"hartung-knapp": "Hartung–Knapp", "wald": "Wald"})
_SOURCES = one_of({"scenario": "A scenario", "review": "A review"}, "segments")


def _species(subject: str, section: Section, effect: str, tau2: str, n: str) -> list[Field]:
    key = subject.lower()
    return [
        Field(f"{key}.effect", f"{subject} effect", "True mean differences.", NUMBERS, section, start=effect),
        Field(f"{key}.tau2", f"{subject} τ²", "Variance between studies.", NUMBERS, section, start=tau2, hint="0"),
        Field(f"{key}.variance", f"{subject} variance", "Within one group.", NUMBERS, section, start="1"),
        Field(f"{key}.n", f"{subject} group size", "In each study.", _INTEGERS, section, start=n),
    ]


_SCENARIO = [
    replace(_BENEFIT, start="higher", only="simulate", needed=False, wide=True),
    *_species("Animal", _ANIMALS, "0, 0.5, 1", "0, 0.1", "10"),
    Field("animal.studies", "Studies", "How many are pooled.", _INTEGERS, _ANIMALS, start="3, 5"),
    Field("animal.test", "Test", "Of the pooled effect.", _TESTS, _ANIMALS, default="hartung-knapp"),
    *_species("Human", _HUMANS, "0, 0.25", "0", "250"),
    *(
        each if each.key in Scenario.model_fields else replace(each, key=f"rules.{each.key}", kind=NUMBERS)
        for each in fields_of(Judging)
    ),
]
_OPTIONS = fields_of(
    SimulateOptions,
    review=table({"made_up_review.csv": _LOWER}),
    benefit={"kind": _BENEFIT.kind, "needed": True, "wide": True},
)


def _limit(keywords: Keys, limits: Limits) -> None:
    limits.check_reps("reps", keywords.get("reps"))
    if "mcse" in keywords and limits.reps < MCSE_CAP:
        keywords.setdefault("reps", limits.reps)


SIMULATE = Tool(
    "simulate",
    SimulateOptions,
    "Simulate the rules",
    "Your field",
    [
        Field(
            "source", "Start from", "In a scenario, any list of values is a factor of the grid.", _SOURCES,
            start="scenario", role="switch",
        ),
        *(each if each.section == SIMULATION else replace(each, when=_FROM_REVIEW) for each in _OPTIONS),
        *(replace(each, role="key", when=_FROM_SCENARIO) for each in _SCENARIO),
        further_keys("scenario", "rules.high_shrinkage = 0.8", _FROM_SCENARIO),
    ],
    _REVIEW,
    SettingsFile(
        "scenario",
        "scenario",
        lambda file: validated(Scenario, read_settings(file)[1], file.name),
        ("scenario.toml", "huang2025.toml"),
        when=_FROM_SCENARIO,
    ),
    remark="The numbers that it opens with are made up.",
    button="Run the simulation",
    limit=_limit,
)  # fmt: skip
