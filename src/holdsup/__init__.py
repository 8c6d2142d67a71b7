"""Will the finding hold up? Plan animal experiments, judge replications and explain shrinkage."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from holdsup.errors import InputError as InputError

if TYPE_CHECKING:
    from holdsup import stats as stats
    from holdsup.examples import example as example
    from holdsup.experiments.compare.api import compare as compare
    from holdsup.experiments.confirm.api import confirm as confirm
    from holdsup.experiments.plan.api import plan as plan
    from holdsup.experiments.search.api import search as search
    from holdsup.meta.explain.api import explain as explain
    from holdsup.meta.pool.api import pool as pool
    from holdsup.meta.select.api import select as select
    from holdsup.papers.reproduce import reproduce as reproduce
    from holdsup.replication.assess.api import assess as assess
    from holdsup.replication.size.api import size as size
    from holdsup.translation.simulate.api import simulate as simulate
    from holdsup.translation.translate.api import translate as translate

__version__ = "0.1.0"

# Loaded on first use, so that `import holdsup` does not wait for NumPy.
_HOMES = {
    "plan": "experiments.plan.api",
    "search": "experiments.search.api",
    "compare": "experiments.compare.api",
    "confirm": "experiments.confirm.api",
    "assess": "replication.assess.api",
    "size": "replication.size.api",
    "translate": "translation.translate.api",
    "simulate": "translation.simulate.api",
    "pool": "meta.pool.api",
    "explain": "meta.explain.api",
    "select": "meta.select.api",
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
