"""Will the finding hold up? Plan animal experiments, judge replications and explain shrinkage."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from holdsup.errors import InputError as InputError

if TYPE_CHECKING:
    from holdsup import stats as stats
    from holdsup.examples import example as example
    from holdsup.experiments.compare import compare as compare
    from holdsup.experiments.confirm import confirm as confirm
    from holdsup.experiments.plan import plan as plan
    from holdsup.experiments.search import search as search
    from holdsup.meta.explain import explain as explain
    from holdsup.meta.pool import pool as pool
    from holdsup.meta.select import select as select
    from holdsup.papers.reproduce import reproduce as reproduce
    from holdsup.replication.assess import assess as assess
    from holdsup.replication.simulate import simulate as simulate
    from holdsup.replication.size import size as size
    from holdsup.replication.translate import translate as translate

__version__ = "0.1.0"

# Loaded on first use, so that `import holdsup` does not wait for NumPy.
_HOMES = {
    "plan": "experiments.plan",
    "search": "experiments.search",
    "compare": "experiments.compare",
    "confirm": "experiments.confirm",
    "assess": "replication.assess",
    "size": "replication.size",
    "translate": "replication.translate",
    "simulate": "replication.simulate",
    "pool": "meta.pool",
    "explain": "meta.explain",
    "select": "meta.select",
    "reproduce": "papers.reproduce",
    "example": "examples",
}


def __getattr__(name: str) -> Any:
    if name in ("app", "stats"):
        return import_module(f"holdsup.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'holdsup' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"holdsup.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return [*_HOMES, "InputError", "stats", "__version__"]
