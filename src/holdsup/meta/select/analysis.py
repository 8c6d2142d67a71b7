"""The ranking of a model search, and what it says about each term."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.meta.data.observations import Observations
from holdsup.meta.data.rows import Codes
from holdsup.meta.explain.api import explained
from holdsup.meta.explain.result import Explanation
from holdsup.meta.inference import Inference
from holdsup.meta.select.candidates import Candidates
from holdsup.meta.select.options import CRITERIA
from holdsup.model.formula import term_name
from holdsup.report import Columns
from holdsup.report.tabled import by_column
from holdsup.stats.meta.inference import akaike_weights, criteria
from holdsup.stats.meta.models.regression import Model
from holdsup.stats.meta.selection.search import ModelSearch
from holdsup.stats.meta.selection.significance import search_p
from holdsup.stats.meta.selection.subsets import Masks
from holdsup.stats.meta.weighted import Floats

_BLOCK = 65_536


@dataclass(frozen=True, eq=False, repr=False)
class SelectAnalysis:
    """A finished search. `logliks` and `loo` are [scales, locations]; a model is an index into their flat form."""

    observations: Observations
    locations: Candidates
    scales: Candidates
    search: ModelSearch
    model: Model
    inference: Inference
    criterion: str
    keep: int
    logliks: Floats
    loo: Floats | None

    @property
    def criterion_name(self) -> str:
        return CRITERIA[self.criterion]

    @property
    def count(self) -> int:
        return self.logliks.size

    @property
    def location(self) -> str:
        """The best model's location, as a formula for `explain`."""
        return str(self.ranking(1)["location"][0])

    @property
    def scale(self) -> str:
        """The best model's scale, as a formula for `explain`."""
        return str(self.ranking(1)["scale"][0])

    @cached_property
    def best(self) -> Explanation:
        """The best model, refitted by REML to the rows of the search. Its intervals ignore the selection."""
        return self._refit(int(self.scores.argmin()))

    @cached_property
    def p(self) -> float:
        """The p-value of the whole search: whether any candidate matters, allowing for all having been tried."""
        terms = self.locations.fixed, self.scales.fixed
        null = explained(self.observations, *terms, self.model._replace(method="reml"), self.inference)
        return search_p(null.tested, self.search.location, self.search.scale)

    @cached_property
    def scores(self) -> Floats:
        """Each model's criterion, infinite where the likelihood has no maximum."""
        scores = np.empty(self.count)
        for start in range(0, self.count, _BLOCK):
            models = np.arange(start, min(start + _BLOCK, self.count))
            scores[models] = self._criteria(models)[self.criterion]
        scores[~np.isfinite(scores) | ~np.isfinite(self.logliks.ravel())] = np.inf
        if np.isinf(scores.min()):
            raise InputError(f"No model's likelihood has a maximum. Leave out {Option('floor', 'after')}.", "floor")
        return scores

    @cached_property
    def weights(self) -> Floats:
        return akaike_weights(self.scores)

    def ranking(self, most: int) -> Columns:
        """The best models, at most so many."""
        best = np.argpartition(self.scores, most - 1)[:most] if most < self.count else np.arange(self.count)
        best = best[np.lexsort((best, self.scores[best]))]
        best = best[np.isfinite(self.scores[best])]
        return {"rank": np.arange(1, len(best) + 1), **self._described(best)}

    @cached_property
    def by_size(self) -> Columns:
        """The best model of each number of terms, with its τ² or φ by REML (the mean where it varies)."""
        sizes = (np.bitwise_count(self.scales.masks)[:, None] + np.bitwise_count(self.locations.masks)).ravel()
        groups = (np.flatnonzero((sizes == size) & np.isfinite(self.scores)) for size in range(sizes.max() + 1))
        best = np.array([group[self.scores[group].argmin()] for group in groups if len(group)])
        refits = [self._refit(int(model)) for model in best]
        heterogeneity = {refits[0].parameter: [float(np.mean(refit.heterogeneity)) for refit in refits]}
        terms = sizes[best].astype(int) + len(self.locations.fixed) + len(self.scales.fixed)
        return {"terms": terms, **self._described(best), **heterogeneity}

    def importance(self) -> Columns:
        """Each candidate's summed weight over the models that hold it, the largest first."""
        weights = self.weights.reshape(self.logliks.shape)
        records: list[dict[str, Any]] = []
        for name, part, other_axis in (("location", self.locations, 0), ("scale", self.scales, 1)):
            summed = weights.sum(other_axis)
            records += [
                {"part": name, "term": term_name(term), "importance": float(summed[part.masks >> place & 1 == 1].sum())}
                for place, term in enumerate(part.free)
            ]
        return by_column(sorted(records, key=lambda record: (record["part"], -record["importance"])))

    def _masks(self, models: Codes) -> tuple[Masks, Masks]:
        scale, location = np.divmod(models, len(self.locations.masks))
        return self.locations.masks[location], self.scales.masks[scale]

    def _criteria(self, models: Codes) -> dict[str, Any]:
        location, scale = self._masks(models)
        p, q = self.search.location.sizes(location), self.search.scale.sizes(scale)
        loglik = self.logliks.ravel()[models]
        found = criteria(loglik, len(self.search.y), p, q, self.model.method == "reml")
        if self.loo is not None:
            found["loo"] = self.loo.ravel()[models]
        return found | {"loglik": loglik, "parameters": p + q}

    def _described(self, models: Codes) -> Columns:
        location, scale = self._masks(models)
        return {
            "location": _formulas(self.locations, location),
            "scale": _formulas(self.scales, scale),
            **self._criteria(models),
            "delta": self.scores[models] - self.scores.min(),
            "weight": self.weights[models],
            "method": [self.model.method] * len(models),
        }

    def _refit(self, model: int) -> Explanation:
        location, scale = (int(masks[0]) for masks in self._masks(np.array([model])))
        terms = self.locations.chosen(location), self.scales.chosen(scale)
        return explained(self.observations, *terms, self.model._replace(method="reml"), self.inference)


def _formulas(part: Candidates, masks: Masks) -> list[str]:
    fixed, names = part.names[: len(part.fixed)], part.names[len(part.fixed) :]
    distinct = {
        mask: " + ".join(fixed + [name for place, name in enumerate(names) if mask >> place & 1])
        for mask in set(masks.tolist())
    }
    return [distinct[mask] for mask in masks.tolist()]
