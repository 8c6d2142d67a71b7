"""The keys of a design file that the form words differently."""

from typing import Any

from holdsup.app.declaration import Keys
from holdsup.app.kinds import NAMES, Kind, listed, parts, read_pair, write_number
from holdsup.errors import InputError
from holdsup.experiments.plan.options import PER_GROUP, with_own_groups
from holdsup.experiments.spec.typed import contrast_weights, typed_groups


def _read_factors(text: str) -> dict[str, list[str]]:
    factors: dict[str, list[str]] = {}
    for line in parts(text, "\n"):
        name, colon, levels = line.partition(":")
        if not colon or name.strip() in factors:
            raise InputError(f"Give each factor once, as in 'sex: female, male', but one line is {line[:60]!r}.")
        factors[name.strip()] = parts(levels)
    return factors


def _read_comparison(line: str) -> Any:
    return {"weights": contrast_weights(line)} if "=" in line else list(read_pair(line))


def _write_comparison(item: Any) -> str:
    if isinstance(item, list):
        return f"{item[1]} vs {item[0]}"
    return ", ".join(f"{name}={write_number(weight)}" for name, weight in item["weights"].items())


GROUPS = Kind("text", lambda text: typed_groups(parts(text)), NAMES.write)
FACTORS = Kind(
    "lines", _read_factors, lambda factors: "\n".join(f"{name}: {', '.join(each)}" for name, each in factors.items())
)
COMPARISONS = Kind(
    "lines",
    lambda text: list(map(_read_comparison, parts(text, "\n"))),
    lambda items: "\n".join(map(_write_comparison, items)),
)


def pack(form: Keys) -> Keys:
    keys = dict(form)
    if "own_comparisons" in keys:
        keys["comparisons"] = listed(keys.get("comparisons", [])) + keys.pop("own_comparisons")
    if keys.pop("every_adjustment", False):
        keys["adjust"] = [*listed(keys.get("adjust", [])), "all"]
    return with_own_groups(keys)


def unpack(file: Keys) -> Keys:
    keys = dict(file)
    if comparisons := listed(keys.pop("comparisons", [])):
        if isinstance(comparisons[0], str):
            keys["comparisons"], *comparisons = comparisons
        if comparisons:
            keys["own_comparisons"] = comparisons
    if "all" in listed(keys.get("adjust")):
        *first, _ = listed(keys.pop("adjust"))
        keys |= {"every_adjustment": True} | ({"adjust": first[0]} if first else {})
    groups = listed(keys.get("groups"))
    if isinstance(groups[0], dict):
        keys["groups"] = [group["name"] for group in groups]
        keys |= {name: [group[key] for group in groups] for key, name in PER_GROUP.items() if key in groups[0]}
    return keys
