"""Plan, and the search that runs on its form."""

from dataclasses import replace

from holdsup.app.declaration import Keys, SettingsFile, Tool
from holdsup.app.fields import Field, fields_of
from holdsup.app.form import further_keys
from holdsup.app.kinds import KINDS, NUMBERS, one_of
from holdsup.app.limits import Limits
from holdsup.app.tools.design_keys import COMPARISONS, FACTORS, GROUPS, pack, unpack
from holdsup.experiments.options import ADJUSTMENTS
from holdsup.experiments.plan.options import OwnSizes, PlanOptions
from holdsup.experiments.search.options import SearchOptions
from holdsup.experiments.spec.design_file import read_designs
from holdsup.experiments.spec.keys import ANALYSIS, REPORT, DesignSpec
from holdsup.options import Takes

_LAYOUTS = one_of({"groups": "Groups", "factors": "Factors"}, "segments")
_GROUPS = "Their number, or their names with commas between."
_FACTORS = "genotype: wild type, knockout\ndrug: vehicle, low, high"
_KEYS = [
    *fields_of(
        DesignSpec,
        groups={"kind": GROUPS, "help": _GROUPS, "start": "10", "when": ("layout", "groups"), "wide": True},
        factors={"kind": FACTORS, "start": _FACTORS, "when": ("layout", "factors"), "hint": ""},
        n={"start": "12"},
        effect={"start": "1.4"},
        sd={"kind": NUMBERS},
        location={"kind": NUMBERS},
        adjust={"kind": one_of({"": "automatic"} | ADJUSTMENTS)},
        design={"only": "plan"},
    ),
    *fields_of(OwnSizes, sizes={"hint": "12, 8, 8"}),
    Field(
        "every_adjustment", "Show every adjustment", "A table of their error rates and power.", KINDS[Takes.SWITCH],
        ANALYSIS,
    ),
    Field(
        "own_comparisons", "Own comparisons", "One a line: a pair, or a contrast's weights.", COMPARISONS, ANALYSIS,
        hint="G2 vs G1\nG1=1, G2=-1/2, G3=-1/2",
    ),
]  # fmt: skip
_OVERRIDES = {key for key, each in SearchOptions.declared.items() if each.is_key}


def _limit(keywords: Keys, limits: Limits) -> None:
    for design in read_designs(keywords["file"], {})[0]:
        limits.check_reps("reps", design.reps)
        limits.check_reps("max_reps", design.max_reps)


PLAN = Tool(
    "plan",
    PlanOptions,
    "Plan",
    "The experiment",
    [
        Field("layout", "Describe it by", "", _LAYOUTS, start="groups", role="switch"),
        *(replace(each, role="key", wide=each.wide or each.section == REPORT) for each in _KEYS),
        *(
            replace(each, only="search")
            for each in fields_of(SearchOptions)
            if each.key.partition(".")[0] not in _OVERRIDES
        ),
        further_keys("design", 'comparisons = [{ main = "drug" }]'),
    ],
    settings=SettingsFile(
        "design",
        "file",
        lambda file: read_designs(file, {}),
        ("design.toml", "chemotherapy.toml", "application.toml"),
        pack,
        unpack,
    ),
    limit=_limit,
)
SEARCH = replace(
    PLAN, name="search", options=SearchOptions, label="The smallest design", button="Find the smallest design"
)
