"""Why the rules disagree about a pair, in plain words."""

from typing import NamedTuple

import numpy as np

from holdsup.replication.rules.scoring import Score, successes
from holdsup.stats.replication.conventions import Values
from holdsup.stats.replication.rules import Rules


class Reason(NamedTuple):
    """`applies` marks the pairs that this reason explains."""

    name: str
    sentence: str
    applies: Values


def reasons(
    scores: dict[str, Score], rules: Rules, z_o: Values, z_r: Values, c: Values, first: str, second: str
) -> list[Reason]:
    """Every pair on which the nine rules disagree gets at least one. `first` and `second` name the two findings."""
    won = {name: score.success for name, score in scores.items()}
    both, meta, bf = won["two_trials"], won["meta_analysis"], won["replication_bf"]
    combined = won["edgington"] | won["edgington_weighted"] | won["controlled"]
    *_, tolerant = rules.golden_levels
    shrank, stronger = z_r < z_o * np.sqrt(c), z_o >= z_r

    def carried(strong: str, weak: str) -> str:
        return f"The meta-analysis is carried by the {strong}: the {weak} is not significant by itself."

    found = [
        Reason("meta-analysis carried by the first study", carried(first, second), meta & ~both & stronger),
        Reason("meta-analysis carried by the second study", carried(second, first), meta & ~both & ~stronger),
        Reason(
            "Bayes factor punishes shrinkage",
            f"The replication Bayes factor punishes shrinkage: the {second} is so far below the {first} that the "
            f"{first} does not predict it clearly better than no effect does.",
            ~bf & (both | combined) & shrank,
        ),
        Reason(
            "Bayes factor rests on the second study",
            f"The replication Bayes factor asks only whether the {first} predicts the {second} better than no effect "
            "does, so it can succeed when one of them is not significant.",
            bf & ~both,
        ),
        Reason(
            "golden rule punishes shrinkage",
            f"The golden sceptical p punishes shrinkage: the {first} is not strong enough to excuse a smaller effect "
            f"in the {second}.",
            ~won["golden"] & (both | combined | won[tolerant]) & shrank,
        ),
        Reason(
            "one study misses significance",
            "One of the two misses significance, which fails the two-trials rule; other rules let the stronger one "
            "make up for it.",
            ~both & (combined | won[tolerant]),
        ),
        Reason(
            "both only just significant",
            "Both are significant, but too narrowly for some of the rules that weigh them together.",
            both & ~(meta & won["edgington"] & won["edgington_weighted"] & won["controlled"]),
        ),
    ]
    count = successes(scores, rules)
    left = (count > 0) & (count < len(rules.names)) & ~np.any([reason.applies for reason in found], axis=0)
    return [*found, Reason("near the thresholds", "The evidence lies between the thresholds of the rules.", left)]


def names_by_pair(found: list[Reason]) -> Values:
    """Each pair's reasons as one text."""
    codes = sum(reason.applies.astype(np.int64) << bit for bit, reason in enumerate(found))
    texts = np.empty(2 ** len(found), dtype=object)
    for code in np.flatnonzero(np.bincount(codes)):
        texts[code] = "; ".join(reason.name for bit, reason in enumerate(found) if code >> bit & 1)
    return texts[codes]
