"""Fields that mean the same in several tools."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from holdsup.app.declaration import Field, Section, Values
from holdsup.app.form import FURTHER_KEYS
from holdsup.app.kinds import COLUMN, INTEGER, NUMBER, SHEET, TICK, Kind, one_of
from holdsup.engine import DEFAULT_SEED
from holdsup.meta.data.measures import MEASURES
from holdsup.stats.meta.inference import TESTS
from holdsup.stats.meta.models.regression import METHODS

AUTOMATIC = {"": "Automatic"}
T_TESTS = {"welch": "Welch", "pooled": "Pooled variance"}


def table(
    help: str, examples: Mapping[str, Values], *, key: str = "data", label: str = "Data", also: str = "", **rest: Any
) -> Field:
    """A table from an example, a file or pasted cells. `also` labels a further choice, with which there is none."""
    sources = {"example": "Example"} if examples else {}
    sources |= {"upload": "Upload", "paste": "Paste"}
    if also:
        sources = sources | {"none": also} if examples else {"none": also} | sources
    rest = {"role": "argument", "start": next(iter(sources))} | rest
    return Field(key, label, help, Kind("table", options=sources), examples=examples, **rest)


def in_file(*fields: Field) -> list[Field]:
    """These fields as keys of the tool's settings file."""
    return [replace(each, role="key") for each in fields]


def further_keys(noun: str, example: str, when: tuple[str, str] | None = None) -> Section:
    help = f"Any other key of a {noun} file, as TOML. What a loaded file holds beyond this form is kept here."
    field = Field(FURTHER_KEYS, "Further keys", help, Kind("lines"), hint=example, role="switch")
    return Section("Further keys", [field], when=when)


def reading(*extra: Field, when: tuple[str, str] | None = None) -> Section:
    marks = one_of(AUTOMATIC | {"point": "Point", "comma": "Comma"})
    fields = [
        Field("sheet", "Sheet", "Of a workbook or Prism file.", SHEET),
        Field("decimal", "Decimal mark", "If 1,234 leaves it open.", marks),
    ]
    return Section("Reading the table", [*fields, *extra], when=when)


ALPHA = Field("alpha", "Significance level α", "Two-sided. 0.05 gives 95% intervals.", NUMBER)
OMEGA = Field("weight", "Weight ω", "The Bayesian design's prior trust in stage 1.", NUMBER)
SEED = Field("seed", "Seed", "One seed, the same digits.", INTEGER, hint=str(DEFAULT_SEED))
POWER = Field("power", "Power", "The wanted chance of success.", NUMBER)
SHRINKAGE = Field("shrinkage", "Shrinkage", "The share of the effect expected to vanish.", NUMBER)
DIRECTIONS = {"lower": "Lower values", "higher": "Higher values"}
BENEFIT = Field(
    "benefit",
    "Benefit means",
    "The direction of the wanted effect.",
    one_of({"": "Choose…"} | DIRECTIONS),
    wide=True,
    needed=True,
)
RULES = Section(
    "Success rules",
    [
        Field("level", "One-sided level", "Combining rules use its square.", NUMBER),
        Field("bf_threshold", "Bayes factor limit", "Below this is a success.", NUMBER),
        Field("edgington_weight", "Edgington weight", "Of the second study.", NUMBER),
        Field(
            "require_same_sign", "The wrong direction is never a success", "Untick for the rules as published.", TICK
        ),
    ],
)
MEASURE = Field(
    "measure",
    "Effect size",
    "What to compute from group summaries.",
    one_of(AUTOMATIC | {word: f"{measure.name} ({word})" for word, measure in MEASURES.items()}),
    wide=True,
)
CLUSTER = Field(
    "cluster",
    "Column of papers",
    "Allows for several effects from one paper. Automatic: a column named paper, if there is one.",
    replace(COLUMN, options=AUTOMATIC),
    wide=True,
)
METHOD = Field("method", "Estimator of τ²", "τ² is the variance of true effects.", one_of(METHODS), wide=True)
META_TEST = Field(
    "test", "Test", "Wald passes too many null effects when studies are few.", one_of(AUTOMATIC | TESTS), wide=True
)
