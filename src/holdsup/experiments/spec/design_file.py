"""The keys of a design file, which are also the keywords of `plan` and `search`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import AliasChoices, BeforeValidator, Field, StrictInt, StrictStr

from holdsup.engine import DEFAULT_SEED
from holdsup.errors import InputError
from holdsup.experiments.analysis.designs import DESIGNS
from holdsup.experiments.analysis.family import TESTS
from holdsup.experiments.outcomes import DISTRIBUTIONS
from holdsup.files import FileSource
from holdsup.model.comparison_keys import Magnitude, Name, WantedComparisons, listed
from holdsup.stats.experiments.adjustments import NAMES
from holdsup.tables.groups import MAX_GROUPS
from holdsup.tables.settings import Settings, one_of, read_settings, validated

MAX_N = 100_000
MAX_REPS = 10**9
MAX_EXPERIMENTS = 100


Size = Annotated[int, Field(ge=2, le=MAX_N)]
Spread = Annotated[float, Field(gt=0, le=1e30)]
GroupCount = Annotated[StrictInt, Field(ge=2, le=MAX_GROUPS)]
_SPREAD_KEYS = AliasChoices("sd", "scale")


class GroupSpec(Settings):
    name: Name
    n: Size | None = None
    location: Magnitude | None = None
    sd: Spread | None = Field(None, validation_alias=_SPREAD_KEYS)


class Clusters(Settings):
    size: Annotated[int, Field(ge=1, le=MAX_N)]
    icc: Annotated[float, Field(ge=0, lt=1)]
    treatment: Annotated[Literal["whole", "within"], one_of("whole", "within")] = "whole"


class LightRule(Settings):
    green_groups: GroupCount = 2
    yellow_groups: GroupCount = 3
    margin: Annotated[float, Field(ge=0, le=10)] = 0.05
    reference_n: Size | None = None


class DesignSpec(Settings):
    """One experiment as the user described it. A list of counts in `groups`, or of sizes in `n`, makes a grid."""

    title: str | None = None
    species: str | None = None
    endpoint: str | None = None
    goal: str | None = None
    effect_source: str | None = None
    randomisation: str | None = None
    blinding: str | None = None
    design: Annotated[str, one_of(*DESIGNS)] | None = None

    groups: Annotated[list[GroupCount] | list[StrictStr] | list[GroupSpec], BeforeValidator(listed)] = []
    factors: dict[Name, Annotated[list[Name], Field(min_length=2)]] = Field({}, max_length=8)
    control: str | None = None
    comparisons: WantedComparisons = []
    n: Annotated[list[Size], BeforeValidator(listed)] = []
    n1: Annotated[int, Field(ge=1, le=MAX_N)] | None = None
    n2: Annotated[int, Field(ge=1, le=MAX_N)] | None = None

    distribution: Annotated[str, one_of(*DISTRIBUTIONS)] = "normal"
    location: Magnitude = 0.0
    sd: Spread = Field(1.0, validation_alias=_SPREAD_KEYS)
    effect: Annotated[list[Magnitude], BeforeValidator(listed), Field(max_length=20)] = []
    effect_in: Annotated[list[str], BeforeValidator(listed)] = []
    clusters: Clusters | None = None
    dropout: Annotated[float, Field(ge=0, le=0.9)] = 0.0

    test: Annotated[str, one_of(*TESTS)] | None = None
    adjust: Annotated[list[Annotated[str, one_of(*NAMES, "all")]], BeforeValidator(listed)] = []
    alpha: Annotated[float, Field(ge=1e-6, le=0.5)] = 0.05
    weight: Annotated[float, Field(ge=0, le=1)] = 0.5
    power: Annotated[float, Field(gt=0, lt=1)] | None = None
    width: Spread | None = None
    light: LightRule = LightRule()

    reps: Annotated[int, Field(ge=100, le=MAX_REPS)] = 10_000
    max_reps: Annotated[int, Field(ge=100, le=MAX_REPS)] | None = None
    seed: Annotated[int, Field(ge=0, lt=2**63)] = DEFAULT_SEED

    def keys(self) -> dict[str, Any]:
        """What a file must hold to give this design again."""
        keys = self.model_dump(exclude_defaults=True, exclude_none=True)
        keys |= {"reps": self.reps, "seed": self.seed}
        lone = (name for name, value in keys.items() if isinstance(value, list) and len(value) == 1)
        return keys | {name: keys[name][0] for name in lone if not isinstance(keys[name][0], list | dict)}

    def changed(self, **keys: Any) -> "DesignSpec":
        return validated(DesignSpec, self.keys() | keys)


def read_designs(file: FileSource | None, options: Mapping[str, Any]) -> tuple[list[DesignSpec], str | None]:
    """The file's designs under the options and, if it is an application of several experiments, its title."""
    source, shared = (None, {}) if file is None else read_settings(file)
    overrides = {name: _builtin(value) for name, value in options.items() if value is not None}
    parts = shared.pop("experiment", None)
    if parts is None:
        return [validated(DesignSpec, _merged(shared, overrides), source)], None
    if not (isinstance(parts, list) and 0 < len(parts) <= MAX_EXPERIMENTS and all(isinstance(p, dict) for p in parts)):
        raise InputError(f"{source}: start each of 1 to {MAX_EXPERIMENTS} sub-experiments with [[experiment]].")
    title = str(overrides.pop("title", shared.pop("title", "Sample-size justification")))
    if any("seed" in part for part in parts):
        raise InputError(f"{source}: an application has one seed. Move `seed` above the first [[experiment]].")
    designs = [
        validated(
            DesignSpec, _merged(shared, {"title": f"Experiment {number}"}, part, overrides), f"{source}, part {number}"
        )
        for number, part in enumerate(parts, 1)
    ]
    return designs, title


def _merged(*layers: Mapping[str, Any]) -> dict[str, Any]:
    """Later layers win, key by key within the tables of settings."""
    keys: dict[str, Any] = {}
    for layer in layers:
        if "sd" in layer or "scale" in layer:
            keys = {name: value for name, value in keys.items() if name not in ("sd", "scale")}
        for name, value in layer.items():
            is_table = name in ("clusters", "light") and isinstance(value, dict) and isinstance(keys.get(name), dict)
            keys[name] = keys[name] | value if is_table else value
    return keys


def _builtin(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range | tuple | list):
        return [_builtin(item) for item in value]
    return {name: _builtin(item) for name, item in value.items()} if isinstance(value, Mapping) else value
