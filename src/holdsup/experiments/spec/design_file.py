"""Reading a design file, under the keywords that override its keys."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.experiments.spec.keys import DesignSpec
from holdsup.files import FileSource
from holdsup.tables.settings import read_settings, validated

MAX_EXPERIMENTS = 100
_TABLES = [name for name, each in DesignSpec.declared.items() if each.table]


def read_designs(file: FileSource | None, options: Mapping[str, Any]) -> tuple[list[DesignSpec], str | None]:
    """The file's designs under the options and, if it is an application of several experiments, its title."""
    source, shared = (None, {}) if file is None else read_settings(file)
    overrides = {name: _builtin(value) for name, value in options.items()}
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
        for name, each in DesignSpec.declared.items():
            if each.synonym and (name in layer or each.synonym in layer):
                keys = {key: value for key, value in keys.items() if key not in (name, each.synonym)}
        for name, value in layer.items():
            is_table = name in _TABLES and isinstance(value, dict) and isinstance(keys.get(name), dict)
            keys[name] = keys[name] | value if is_table else value
    return keys


def _builtin(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, range | tuple | list):
        return [_builtin(item) for item in value]
    return {name: _builtin(item) for name, item in value.items()} if isinstance(value, Mapping) else value
