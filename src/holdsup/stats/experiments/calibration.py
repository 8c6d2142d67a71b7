"""Welch's p-value, corrected where it is too small: above all for a few animals beside many.

A contrast's variance has two parts, on a and b degrees of freedom. With U ~ Beta(a/2, b/2) and the first part's true
share s, Welch's statistic is t(a + b) / √((a + b)(sU/a + (1 − s)(1 − U)/b)), and its degrees of freedom depend on U
alone. So the true chance of a p-value is one integral over U. The largest such chance over `SD_RATIOS` is a valid
p-value of its own, which any adjustment can take. No random numbers are used.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, softmax

from holdsup.stats.experiments.contrasts import Family, Floats, Indices, critical_t, two_sided_p

# The smallest group's SD over that of the others.
SD_RATIOS = np.array([0.5, 0.7, 1, 1.5, 2, 3])
# A calibrated test may reject this many times its level, at the worst of those ratios.
SLACK = 1.1
# Welch's test is left as it is up to these excesses. A family has more room, since its comparisons overlap.
_MOST_ALONE, _MOST_IN_FAMILY, _MOST_IF_EQUAL, _MOST_IN_ALL_PAIRS = 1.15, 1.2, 1.25, 1.5
_LARGE_GROUP, _MOST_KINDS = 40, 40
_LOG_LEVELS = -(np.linspace(5.5, 0, 24) ** 2)
_LOGITS = np.arange(-24, 16, 0.4)


class _Kind(NamedTuple):
    """The df of a contrast's smallest group and of the rest, and the ratio of their variances at equal SDs."""

    df: float
    other_df: float
    odds: float


@dataclass(frozen=True, eq=False)
class Calibration:
    """`curves[kinds[contrast]]` is the log of the calibrated p at `_LOG_LEVELS`. Without curves, nothing changes."""

    kinds: Indices
    curves: tuple[Floats, ...] = ()

    def p(self, p: Floats, contrasts: Indices) -> Floats:
        """Welch's p-values of these contrasts, calibrated. The two broadcast."""
        if not self.curves:
            return p
        found, kinds = p.copy(), np.broadcast_to(self.kinds[contrasts], p.shape)
        for kind, curve in enumerate(self.curves):
            own = p[kinds == kind]
            found[kinds == kind] = own * np.exp(np.interp(np.log(own + 1e-300), _LOG_LEVELS, curve - _LOG_LEVELS))
        return found

    def levels(self, alpha: float) -> Floats:
        """For each contrast, the p of Welch's that becomes alpha."""
        excess = [float(np.interp(np.log(alpha), curve, curve - _LOG_LEVELS)) for curve in self.curves] or [0.0]
        return alpha / np.exp(excess)[self.kinds]

    @classmethod
    def none(cls, family: Family) -> "Calibration":
        return cls(np.zeros(len(family), dtype=np.intp))

    @classmethod
    def of(cls, family: Family, sizes: Floats, alpha: float) -> "Calibration":
        """For groups of these sizes. It changes nothing where Welch's test keeps its level as it is."""
        is_all_pairs = family.is_all_pairs and len(family) > 1
        if sizes.min() > _LARGE_GROUP or (is_all_pairs and np.ptp(sizes) == 0):
            return cls.none(family)
        kinds, index = _kinds(family, sizes, is_all_pairs)
        alone, together = np.array([_excess(kind, (alpha, alpha / len(family))) for kind in kinds]).T
        most = _MOST_IN_FAMILY if np.ptp(sizes) else _MOST_IF_EQUAL
        if alone.max() <= _MOST_ALONE and together[index].mean() <= (_MOST_IN_ALL_PAIRS if is_all_pairs else most):
            return cls.none(family)
        return cls(index, tuple(map(_curve, kinds)))


def _kinds(family: Family, sizes: Floats, is_all_pairs: bool) -> tuple[list[_Kind], Indices]:
    """The distinct kinds, rounded so that they are few, and each contrast's. One with no `df` needs no correction."""
    n = np.maximum(sizes[family.members], 2)
    parts, columns = family.weights**2 / n, np.arange(len(family))
    smallest = np.lexsort((-parts, np.where(parts > 0, n, np.inf)), axis=0)[0]
    least, own = n[smallest, columns], parts[smallest, columns]
    parts[smallest, columns] = 0
    other_df = parts.sum(axis=0) ** 2 / (parts**2 / (n - 1)).sum(axis=0)
    logs = np.log([least - 1, other_df, own / parts.sum(axis=0)])
    # Among all pairs, at most half can have unequal spreads, which is too few for equal groups to matter.
    is_exempt = (least > _LARGE_GROUP) | (is_all_pairs & (n.max(axis=0) == least))
    # Rounding lowers the smallest group's df and raises the others', which is the safe side.
    for step in (0.01, 0.1, 0.2, 0.35, 0.7):
        rounded = np.exp(step * np.array([np.floor(logs[0] / step), np.ceil(logs[1] / step), np.round(logs[2] / step)]))
        distinct, index = np.unique(np.where(is_exempt, 0, rounded), axis=1, return_inverse=True)
        if distinct.shape[1] <= _MOST_KINDS:
            break
    return [_Kind(*each) for each in distinct.T.tolist()], index.ravel()


@lru_cache(maxsize=4096)
def _excess(kind: _Kind, levels: tuple[float, ...]) -> Floats:
    """The chance under the null that Welch's p is below each level, over that level, at the worst ratio of SDs."""
    (a, b, equal_odds), nominal = kind, np.array(levels)
    if not a:
        return np.ones(len(levels))
    # The nodes are the first part's observed share, so the critical values serve every ratio.
    observed = expit(_LOGITS)
    critical = critical_t(nominal[:, None, None], 1 / (observed**2 / a + (1 - observed) ** 2 / b))
    true_odds = np.log(equal_odds * SD_RATIOS**2)[:, None]
    odds, share = _LOGITS - true_odds + np.log(a / b), expit(true_odds)
    u, rest = expit(odds), expit(-odds)
    weights = softmax((a * np.log(u) + b * np.log(rest)) / 2, axis=-1)
    chances = two_sided_p(critical * np.sqrt((a + b) * (share * u / a + (1 - share) * rest / b)), a + b)
    return (weights * chances).sum(axis=-1).max(axis=-1) / nominal


def _curve(kind: _Kind) -> Floats:
    return _LOG_LEVELS + np.log(np.maximum(_excess(kind, tuple(np.exp(_LOG_LEVELS))) / SLACK, 1))
