"""Every success rule: one class for its mathematics, and one line of `RULES` for its name and looks."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr, stdtr

from holdsup.stats.replication.bayes import replication_bf, sceptical_bf
from holdsup.stats.replication.combination import (
    edgington_budget,
    edgington_p_from_p,
    meta_analysis_p,
    two_trials_p_from_p,
)
from holdsup.stats.replication.compatibility import q_test_p, small_telescopes
from holdsup.stats.replication.conventions import Values, oriented, upper_quantile
from holdsup.stats.replication.harmonic import harmonic_mean_p
from holdsup.stats.replication.priors import Belief
from holdsup.stats.replication.regions import Bounds, ClosedFormRule, DesignRule, PairedZ, Rule
from holdsup.stats.replication.sceptical import critical_z, sceptical_p
from holdsup.stats.replication.student import critical_t


class _Significance(ClosedFormRule):
    def value(self, pairs: PairedZ) -> Values:
        return pairs.p_r

    def terms(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        return upper_quantile(self.alpha), 0.0

    def bounds(self, z_o: Values, c: Values) -> Bounds:
        """The original has no say, and so neither has its sign."""
        return self.published_bounds(z_o, c)


class _TwoTrials(ClosedFormRule):
    def value(self, pairs: PairedZ) -> Values:
        return two_trials_p_from_p(pairs.p_o, pairs.p_r)

    def terms(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        critical = upper_quantile(self.alpha)
        return np.where(z_o < critical, np.inf, critical), 0.0

    def project_power(self, mean_o: Values, mean_r: Values, c: Values, two_sided: bool) -> Values:
        return ndtr(mean_o - upper_quantile(self.alpha)) * ndtr(mean_r - upper_quantile(self.alpha))


class _AtSquaredLevel(Rule):
    @property
    def threshold(self) -> Values:
        return self.alpha**2


class _MetaAnalysis(_AtSquaredLevel, DesignRule):
    def _widening(self, c: Values) -> Values:
        """Estimated weights favour the study whose spread happens to be low. The variance grows by this, squared."""
        return np.sqrt(1 + 2 * c / (1 + c) ** 2 * (1 / self.df_o + 1 / self.df_r))

    def value(self, pairs: PairedZ) -> Values:
        widening = self._widening(pairs.c)
        return meta_analysis_p(pairs.z_o / widening, pairs.z_r / widening, pairs.c, direction=1)

    def published_bounds(self, z_o: Values, c: Values) -> Bounds:
        critical = upper_quantile(self.threshold) * self._widening(c)
        return Bounds(-np.inf, (critical * np.sqrt(1 + c) - z_o) / np.sqrt(c))

    def project_power(self, mean_o: Values, mean_r: Values, c: Values, two_sided: bool) -> Values:
        return ndtr(mean_o * np.sqrt(1 + c) - upper_quantile(self.threshold))


class _HarmonicMean(_AtSquaredLevel):
    def value(self, pairs: PairedZ) -> Values:
        return harmonic_mean_p(np.stack([pairs.z_o, pairs.z_r]).T)


class _WeightedEdgington(_AtSquaredLevel, ClosedFormRule):
    @property
    def weight_r(self) -> Values:
        return self.weight

    def value(self, pairs: PairedZ) -> Values:
        return edgington_p_from_p(pairs.p_o, pairs.p_r, weights=(1, self.weight_r))

    def terms(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        left = (edgington_budget(self.alpha, self.weight_r) - ndtr(-z_o)) / self.weight_r
        return upper_quantile(np.clip(left, 0, 0.5 if self.require_same_sign else 1)), 0.0

    def project_power(self, mean_o: Values, mean_r: Values, c: Values, two_sided: bool) -> Values:
        weakest = upper_quantile(np.minimum(edgington_budget(self.alpha, self.weight_r), 1 - 1e-16))
        return self._integrated_power(mean_o, mean_r, c, weakest)


class _Edgington(_WeightedEdgington):
    weight_r = 1.0


@dataclass(frozen=True)
class _Sceptical(ClosedFormRule):
    calibration: str = "nominal"

    def value(self, pairs: PairedZ) -> Values:
        return sceptical_p(pairs.z_o, pairs.z_r, pairs.c, calibration=self.calibration, direction=1)

    def terms(self, z_o: Values, c: Values) -> tuple[Values, Values]:
        critical = critical_z(self.alpha, c, self.calibration)
        hopeless = z_o <= critical
        return np.where(hopeless, np.inf, critical), np.where(hopeless, 0, critical**4 / (z_o**2 - critical**2))

    def size(self, z_o: Values, power: Values, belief: Belief) -> Values:
        if self.calibration == "controlled":  # its critical value moves with c
            return DesignRule.size(self, z_o, power, belief)
        return super().size(z_o, power, belief)

    def project_power(self, mean_o: Values, mean_r: Values, c: Values, two_sided: bool) -> Values:
        # At its own critical value, every calibration is the nominal rule.
        weakest = critical_z(self.alpha, c, self.calibration)
        nominal, signs = replace(self, calibration="nominal", alpha=ndtr(-weakest)), (1, -1) if two_sided else (1,)
        return sum(nominal._integrated_power(o * mean_o, r * mean_r, c, weakest) for o in signs for r in signs)


class _BayesFactor(Rule):
    @property
    def threshold(self) -> Values:
        return self.bf_threshold


class _ReplicationBayesFactor(_BayesFactor, DesignRule):
    def value(self, pairs: PairedZ) -> Values:
        return replication_bf(pairs.z_o, pairs.z_r, pairs.c)

    def published_bounds(self, z_o: Values, c: Values) -> Bounds:
        # The log Bayes factor is a downward parabola in z_r.
        half = np.sqrt((1 + c) * (z_o**2 + np.log1p(c) - 2 * np.log(self.threshold)))
        return Bounds((-z_o - half) / np.sqrt(c), (half - z_o) / np.sqrt(c))


class _ScepticalBayesFactor(_BayesFactor):
    def value(self, pairs: PairedZ) -> Values:
        return sceptical_bf(pairs.z_o, pairs.z_r, pairs.c)


class _NotRefuted(Rule):
    at_least = True

    @property
    def is_normal(self) -> bool:
        return bool(np.isinf(self.df_o).all() and np.isinf(self.df_r).all())

    @property
    def threshold(self) -> Values:
        return 2 * self.alpha


class _PredictionInterval(_NotRefuted):
    def value(self, pairs: PairedZ) -> Values:
        if self.is_normal:
            return q_test_p(*pairs.estimates)
        original, se_o, replication, se_r = pairs.estimates
        with np.errstate(divide="ignore"):
            welch_df = (1 + pairs.c) ** 2 / (pairs.c**2 / self.df_o + 1 / self.df_r)
        return 2 * stdtr(welch_df, -np.abs(original - replication) / np.hypot(se_o, se_r))


class _SmallTelescopes(_NotRefuted):
    def value(self, pairs: PairedZ) -> Values:
        if self.is_normal:
            return small_telescopes(*pairs.estimates, level=self.threshold).p
        original, se_o, replication, se_r = pairs.estimates
        # A shifted t stands in for the noncentral one, which keeps a table of a million pairs quick.
        effect = se_o * (critical_t(self.alpha, self.df_o) - critical_t(1 / 3, self.df_o))
        return stdtr(self.df_r, (oriented(original, replication)[1] - effect) / se_r)


RULES: dict[str, Rule] = {
    rule.name: rule
    for rule in (
        _TwoTrials("two_trials", "Two-trials rule", "p_two_trials", "black", (4, 1.5)),
        _MetaAnalysis("meta_analysis", "Meta-analysis", "p_meta", "purple", (6, 1.5, 1, 1.5)),
        _Edgington("edgington", "Edgington", "p_edgington", "orange", (1, 1)),
        _WeightedEdgington("edgington_weighted", "Weighted Edgington", "p_edgington_weighted", "vermilion"),
        _Sceptical("nominal", "Nominal sceptical p", "p_sceptical_nominal", "grey", (4, 1.5)),
        _Sceptical("golden", "Golden sceptical p", "p_sceptical_golden", "green", calibration="golden"),
        _Sceptical("controlled", "Controlled sceptical p", "p_sceptical_controlled", "blue", calibration="controlled"),
        _ReplicationBayesFactor("replication_bf", "Replication Bayes factor", "bf_replication", "sky", (2, 1)),
        _ScepticalBayesFactor("sceptical_bf", "Sceptical Bayes factor", "bf_sceptical"),
        _PredictionInterval("prediction_interval", "Within prediction interval", "p_q"),
        _HarmonicMean("harmonic_mean", "Harmonic mean", "p_harmonic_mean"),
        _Significance("significance", "Replication significant", "p_r", "grey", (1, 1)),
        _SmallTelescopes("small_telescopes", "Small telescopes, not refuted", "p_small_telescopes"),
    )
}
DESIGN_RULES = {name: rule for name, rule in RULES.items() if isinstance(rule, DesignRule)}
