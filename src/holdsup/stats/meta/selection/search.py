"""Scoring every model of a search, one block of location models and one scale model at a time."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from holdsup.stats.meta.design import design, standardised, with_outcome
from holdsup.stats.meta.models.regression import best_scales, from_log, total_variance
from holdsup.stats.meta.selection.subsets import Masks, column_counts, column_flags
from holdsup.stats.meta.selection.sweep import Sweep, sweep
from holdsup.stats.meta.solvers.constant import constant_fits, held_out_deviances
from holdsup.stats.meta.weighted import Flags, Floats, Likelihood


class Part(NamedTuple):
    """Covariates [count, n]: first the `fixed` ones that are in every model, then the terms, `widths` columns each."""

    covariates: Floats
    fixed: int
    widths: Sequence[int]

    def flags(self, masks: Masks) -> Flags:
        """Which columns each model has, the intercept first."""
        return column_flags(masks, 1 + self.fixed, self.widths)

    def sizes(self, masks: Masks) -> Masks:
        """How many coefficients each model has."""
        return column_counts(masks, 1 + self.fixed, self.widths)


@dataclass(frozen=True, eq=False)
class ModelSearch:
    """The data of a search. With `leave_one_out`, models are also scored by how well they predict each row."""

    y: Floats
    v: Floats
    location: Part
    scale: Part
    likelihood: Likelihood
    leave_one_out: bool = False

    @cached_property
    def columns(self) -> Floats:
        x = np.vstack([np.ones(len(self.y)), standardised(self.location.covariates)[0]])
        return with_outcome(x, self.y, self.v)[0]

    @cached_property
    def sweep(self) -> Sweep | None:
        return sweep(self.columns, self.v, 1 + self.location.fixed, self.location.widths, self.likelihood)

    def scores(self, masks: Masks, scale_masks: Masks) -> Floats:
        """The log-likelihood, infinite if unbounded, and the leave-one-out deviance or NaN, as [2, scales, models]."""
        chosen = self.location.flags(masks)
        fits = self.sweep.fits(masks) if self.sweep else constant_fits(self.columns, chosen, self.v, self.likelihood)
        constant, constant_loglik = fits
        scores = np.full((2, len(scale_masks), len(masks)), np.nan)
        for place, flags in enumerate(self.scale.flags(scale_masks)):
            z = design(self.scale.covariates[flags[1:]]).columns
            scores[0, place] = constant_loglik
            if len(z) > 1:
                scores[0, place] = best_scales(self.columns, chosen, self.v, z, self.likelihood, constant).loglik
            if self.leave_one_out and len(self.scale.covariates):
                scores[1, place] = sum(self._refitted_deviances(chosen, z, row) for row in range(len(self.y)))
            elif self.leave_one_out:
                scores[1, place] = self._deviances(chosen, constant[:, None]).sum(axis=1)
        return scores

    def _deviances(self, chosen: Flags, heterogeneity: Floats) -> Floats:
        additive = self.likelihood.additive
        totals = total_variance(self.v, heterogeneity if additive else np.maximum(heterogeneity, 1.0), additive)
        deviances = np.empty(totals.shape)
        held_out_deviances(self.columns, chosen, totals, deviances)
        return deviances

    def _refitted_deviances(self, chosen: Flags, z: Floats, row: int) -> Floats:
        """With the scale held at its fit to all rows, a scale term could never be penalised; so it is refitted."""
        columns, others = (np.ascontiguousarray(np.delete(part, row, axis=1)) for part in (self.columns, z))
        v = np.delete(self.v, row)
        constant = constant_fits(columns, chosen, v, self.likelihood)[0]
        if len(z) == 1:
            return self._deviances(chosen, constant[:, None])[:, row]
        fits = best_scales(columns, chosen, v, others, self.likelihood, constant)
        return self._deviances(chosen, from_log(fits.coefficients @ z))[:, row]
