"""Which covariates matter?"""

from collections.abc import Sequence
from contextlib import closing
from math import prod

import numpy as np

from holdsup.engine import Runner, progress
from holdsup.errors import InputError, between, choice
from holdsup.mentions import Option
from holdsup.meta.data.observations import Observations, read_observations
from holdsup.meta.explain.api import model_parts
from holdsup.meta.inference import Inference, checked_model
from holdsup.meta.options import ReadingEffects
from holdsup.meta.select.analysis import CRITERIA
from holdsup.meta.select.candidates import Candidates, parse_needs
from holdsup.meta.select.options import MOST_MODELS, SelectOptions
from holdsup.meta.select.result import Selection
from holdsup.model.formula import Variable
from holdsup.options import command
from holdsup.stats.meta.models.diagnostics import LEAST_SPARE
from holdsup.stats.meta.selection.search import ModelSearch
from holdsup.stats.meta.selection.subsets import Masks
from holdsup.stats.meta.solvers.constant import least_squares
from holdsup.stats.meta.weighted import Floats

MOST_WORK = 10**9  # rows fitted, summed over the fits
_ADDITIVE_SCALE_FITS = 50  # the many starts of an additive model with scale terms
_CHUNK_WORK = 60_000
_SWEPT_BLOCK = 1024


@command(SelectOptions)
def select(options: SelectOptions) -> Selection:
    """Fit every subset of the candidate terms, for the location, the scale or both, and rank the models.

    Returns
    -------
    Selection
        One row per model, best first, with the `p` of the whole search, the refitted `best` model, and the tables
        "sizes", "importance" and "search".

    References
    ----------
    Heyard and Held (2025), PLoS One 20, e0327799.

    Examples
    --------
    >>> from holdsup import example
    >>> found = select(example("made_up_project"), always="se_o", candidates="blinded + species + log(citations)")
    >>> found.count, found.location
    (8, 'se_o + blinded')
    """
    criterion = choice("criterion", options.criterion, CRITERIA)
    inference = Inference.checked("reml", options.test, options.alpha, is_regression=True)
    keep = int(between("keep", options.keep, 1, MOST_MODELS, ends=True))
    rules = parse_needs(options.needs)
    location = Candidates.of("location", ("always", options.always), ("candidates", options.candidates), rules)
    scales = Candidates.of("scale", ("scale", options.scale), ("scale_candidates", options.scale_candidates), rules)
    _check_search(location, scales, [needy for needy, _ in rules], options.max_models)
    method = choice("method", options.method or ("ml" if location.free else "reml"), ("ml", "reml"))
    model = checked_model(options.heterogeneity, method, options.floor, scaled=True)

    variables = [variable for term in (*location.terms, *scales.terms) for variable in term]
    observations = read_observations(
        options.data, variables, turning=options.turning, **options.keywords(ReadingEffects)
    )
    full_location, full_scale = model_parts(observations, location.terms, scales.terms)
    parts = location.arrays(full_location), scales.arrays(full_scale)
    # Likelihoods can be compared only under the same variances, so those of the smallest model serve all.
    y, v, *_ = observations.weighed(full_location.without(location.free))
    search = ModelSearch(y, v, *parts, model.likelihood, criterion == "loo")
    if search.leave_one_out:
        _check_each_row_can_be_left_out(search, observations, full_scale.design.columns)
    with Runner(workers=options.workers, scheduler=options.scheduler) as runner:
        loglik, loo = _scores(search, location.masks, scales.masks, runner)
    return Selection(observations, location, scales, search, model, inference, criterion, keep, loglik, loo)


def _check_search(
    location: Candidates, scale: Candidates, needy: Sequence[frozenset[Variable]], max_models: int
) -> None:
    if not location.free and not scale.free:
        raise InputError(
            f"There is nothing to choose among. Give {Option('candidates')} or {Option('scale_candidates')}.",
            "candidates",
        )
    known = {frozenset(term) for term in (*location.terms, *scale.terms)}
    if any(term not in known for term in needy):
        raise InputError(
            f"{Option('needs')} names a term that is not in the search. Spell it as in the candidates.", "needs"
        )
    limit = int(between("max_models", max_models, 1, MOST_MODELS, ends=True))
    try:
        count = prod(part.count for part in (location, scale))
        size = f"{count:,}"
    except OverflowError:
        count, size = limit + 1, f"over {MOST_MODELS:,}"
    if count > limit:
        raise InputError(
            f"This search has {size} models, past the limit of {limit:,}. Each candidate doubles it: drop some, or "
            f"move them to {Option('always')}.",
            "candidates",
        )


def _check_each_row_can_be_left_out(search: ModelSearch, observations: Observations, z: Floats) -> None:
    for columns in (search.columns, np.vstack([z, search.y])):
        alone = least_squares(columns, np.ones(len(search.y))).spare <= LEAST_SPARE
        if alone.any():
            raise InputError(
                f"Leaving out {observations.rows.names[int(alone.argmax())]} leaves a coefficient without data, since "
                "it is the only row of its kind. Merge rare levels, or use another criterion.",
                "criterion",
            )


def _scores(search: ModelSearch, masks: Masks, scale_masks: Masks, runner: Runner) -> tuple[Floats, Floats | None]:
    """The log-likelihoods as [scales, locations], and the leave-one-out deviances if they are wanted."""
    work = _work_per_model(search, len(masks) * len(scale_masks))
    across = min(len(masks), max(1, _CHUNK_WORK // work) if work else _SWEPT_BLOCK)
    down = max(1, _CHUNK_WORK // max(work * across, 1))
    tiles = [
        (slice(row, row + down), slice(column, column + across))
        for row in range(0, len(scale_masks), down)
        for column in range(0, len(masks), across)
    ]
    scores, watcher = np.empty((1 + search.leave_one_out, len(scale_masks), len(masks))), progress()
    watcher.expect(scores[0].size)
    calls = ((masks[columns], scale_masks[rows]) for rows, columns in tiles)
    with closing(runner.starmap(search.scores, calls)) as outcomes:
        for (rows, columns), outcome in zip(tiles, outcomes, strict=True):
            scores[:, rows, columns] = outcome[: len(scores)]
            watcher.advance(outcome[0].size)
    return scores[0], scores[1] if search.leave_one_out else None


def _work_per_model(search: ModelSearch, models: int) -> int:
    """Rows fitted for one model; none where a shared elimination does the work. Refuses too much in all."""
    n, scaled = len(search.y), len(search.scale.covariates) > 0
    if not scaled and not search.leave_one_out and search.sweep:
        return 0
    fits = (_ADDITIVE_SCALE_FITS if search.likelihood.additive else 1) * (n if search.leave_one_out else 1)
    work = n * (fits if scaled else 1)
    if work * models > MOST_WORK:
        raise InputError(
            f"This search has {models:,} models, but with {n:,} rows and these settings the limit is "
            f"{MOST_WORK // work:,}. Drop some candidates, or search the location first and the scale after it.",
            "candidates",
        )
    return work
