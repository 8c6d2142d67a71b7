"""What a header or a list of names shows about the things that it names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from itertools import pairwise

from holdsup.tables.cells import bare
from holdsup.tables.table import Table

_NUMBERED = r"(id|no|nr|num|number|name|code|tag)?"
_ANIMALS = r"(animal|mouse|mice|rat|fish|subject|individual|patient|donor)"
_COUNTERS = r"(sample|replicate|rep|row|index|n)"
_HOUSES = r"(cage|litter|tank|pen|dam|mother)"
_PHASE = re.compile("baseline|pre|post|before|after", re.I)
_TIMES = rf"({_PHASE.pattern}|day|week|wk|month|hour|min|minute|time|timepoint|visit|session|trial)s?"
_TRAITS = r"(sex|gender|age|dose|stage|grade|score)"
_BATCHES = r"(batch|block|cohort|experiment|exp|run|plate|site|lab|date|year)"
_SERIAL = re.compile(r"(.*?)[\s_#.(-]*(\d+)(?:\.0)?\)?")


@lru_cache(maxsize=1024)
def names_animals(header: str) -> bool:
    return header.strip() == "#" or bool(
        bare(header) and re.fullmatch(f"(?:{_NUMBERED}of)?{_ANIMALS}?{_NUMBERED}", bare(header))
    )


@lru_cache(maxsize=1024)
def counts_rows(header: str) -> bool:
    return names_animals(header) or bool(re.fullmatch(_COUNTERS + _NUMBERED, bare(header)))


def only_counts(header: str) -> bool:
    """Whether the header says no more than "No." or "Replicate", under which each group may count from 1."""
    return header.strip() == "#" or bool(re.fullmatch(rf"{_COUNTERS}?(no|nr|num|number)?", bare(header)))


def names_housing(header: str) -> bool:
    return bool(re.fullmatch(_HOUSES + _NUMBERED, bare(header)))


def _has_word(words: str, header: str) -> bool:
    return any(re.fullmatch(words, word) for word in re.findall(r"[^\W\d_]+", header.casefold()))


names_time, names_trait, names_batch = (partial(_has_word, words) for words in (_TIMES, _TRAITS, _BATCHES))


def is_time_or_dose(header: str) -> bool:
    """Whether the header says just that, apart from a unit. "Day 7" and "High dose" can be groups."""
    return bool(re.fullmatch(rf"({_TIMES}|dose)\s*([(\[,].*)?", header.casefold())) and not _PHASE.match(header)


def stems(names: Sequence[str]) -> list[str] | None:
    """What is left of each name without its closing number, if they all have one.

    >>> stems(["WT-1", "WT-2", "KO (1)"]), stems(["WT", "KO 1"])
    (['WT', 'WT', 'KO'], None)
    """
    found = [_SERIAL.fullmatch(name) for name in names]
    return [each[1] for each in found if each] if names and all(found) else None


def one_stem(names: Sequence[str]) -> str | None:
    """The word before the numbers of Mouse 1, Mouse 2 and so on."""
    found = stems(names)
    return found[0] if found and len(set(map(bare, found))) == 1 else None


def count_from_one(names: Sequence[str]) -> bool:
    return len(names) > 1 and sorted(names, key=lambda name: (len(name), name)) == [
        str(n + 1) for n in range(len(names))
    ]


def counted_anew(names: Sequence[str], fewest: int) -> list[str] | None:
    """The stems, if the names number two or more sets from 1, as WT 1, WT 2, KO 1 and KO 2 do."""
    found = stems(names) if len(set(names)) == len(names) else None
    if found is None:
        return None
    sizes = Counter(found)
    firsts = {each[1] for each in map(_SERIAL.fullmatch, names) if each and int(each[2][:18]) == 1}
    is_anew = len(sizes) > 1 and min(sizes.values()) >= fewest and firsts == set(sizes) and all(sizes)
    return found if is_anew else None


def filled_down(table: Table, column: int, left_out: Mapping[int, str] | None = None) -> Table:
    """Where each label is written once, at the top of its rows, it is put into the blanks below.

    Rows that are `left_out` as summaries, or that have neither a label nor a value, show nothing about that.
    """
    if "" not in (labels := table.labels(column)):
        return table
    reasons = left_out or {}
    rows = [row for row, name in enumerate(labels) if row not in reasons or (name and reasons[row].startswith("no "))]
    is_named = [bool(labels[row]) for row in rows]
    if sum(is_named) < 2 or not is_named[0] or is_named[-1] or any(map(all, pairwise(is_named))):
        return table
    for above, row in pairwise(rows):
        labels[row] = labels[row] or labels[above]
    remark = f"Each name under {table.heading(column)!r} holds for the blanks below it."
    return table.with_labels(column, labels, remark)
