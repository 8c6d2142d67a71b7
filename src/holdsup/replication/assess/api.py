"""Did it replicate?"""

from dataclasses import replace

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.options import command
from holdsup.options.shared import Reading
from holdsup.replication import sizes
from holdsup.replication.assess.evidence import evidence_of, leading_verdicts
from holdsup.replication.assess.options import AssessOptions
from holdsup.replication.assess.result import Assessment
from holdsup.replication.rules.labels import further
from holdsup.replication.rules.scoring import benefit_sign, scores_of
from holdsup.report.wording import joined
from holdsup.stats.replication.rules import Rules
from holdsup.tables.pairs import Pairs, read_pairs, typed_pair


@command(AssessOptions)
def assess(options: AssessOptions) -> Assessment:
    """Did it replicate? Judge one pair of studies, or a whole project, by every success rule.

    Returns
    -------
    Assessment
        One row per pair. A row that cannot be scored holds NaN and a `reason`. `rates()` has one row per rule.

    Examples
    --------
    >>> frame = assess(original=(0.6, 0.2), replication=(0.3, 0.1)).to_frame()
    >>> print(f"{frame.p_sceptical_controlled[0]:.4f} {frame.success_controlled[0]}")
    0.0025 True
    """
    rules = options.rules()
    direction = None if options.benefit is None else benefit_sign(options.benefit)
    data, original, replication, by = options.data, options.original, options.replication, options.by
    is_sized = options.n_original is not None or options.n_replication is not None
    if data is not None and original is None and replication is None:
        if is_sized:
            raise InputError("A table gives its sizes in the columns n_o and n_r. Move them there.", "n_original")
        pairs = read_pairs(data, confidence=options.confidence, measure=options.measure, **options.keywords(Reading))
        is_normal = options.normal or sizes.is_fisher_z(pairs)
        if sizes.size_columns(pairs) and not is_normal:
            pairs = _with_sizes(pairs, options, direction, rules)
        elif sizes.size_columns(pairs) and not (options.normal or pairs.scale):
            pairs = replace(pairs, understood=f"{pairs.understood} They are Fisher's z, which needs no t-test.")
    elif data is None and original is not None and replication is not None and by is None:
        pairs = typed_pair(original, replication, confidence=options.confidence, measure=options.measure)
        is_normal = options.normal
        if is_sized and not is_normal:
            pairs = _with_typed_sizes(pairs, options)
    else:
        raise InputError(
            f"Give either a table of pairs, which {Option('by')} can group, or one pair as {Option('original')} and "
            f"{Option('replication')}, each with its estimate and standard error.",
            "data",
        )
    groups = None if by is None else pairs.table.labels(by)
    seen = evidence_of(pairs, direction)
    scores = scores_of(seen, rules, further(rules), df_o=pairs.df_o, df_r=pairs.df_r)
    by = by and pairs.table.name(by)
    return Assessment(pairs, rules, direction, seen.z_o, seen.z_r, seen.c, scores, by, groups, is_normal)


def _with_typed_sizes(pair: Pairs, options: AssessOptions) -> Pairs:
    counting = sizes.counting_of(options.n_counts or "per-group")
    given = {"original": options.n_original, "replication": options.n_replication}
    df_o, df_r = (sizes.typed_df(n, counting, f"n_{study}") for study, n in given.items())
    said = [f"the {study} had {n:g} {counting.words}" for study, n in given.items() if n is not None]
    return sizes.with_t_tests(pair, df_o, df_r, options.confidence, f"For the t-tests, {joined(said)}.")


def _with_sizes(pairs: Pairs, options: AssessOptions, direction: int | None, rules: Rules) -> Pairs:
    named = options.n_counts or sizes.counting_in_headers(pairs)
    sized = sizes.with_table_sizes(pairs, sizes.counting_of(named or "per-group"), options.confidence)
    if len(sized.problems) == len(pairs.table):
        raise InputError(
            f"No pair can be scored. {pairs.table.source}, row {pairs.table.rows[0]}: {sized.problems[0]}."
        )
    if named:
        return sized
    in_all = sizes.with_table_sizes(pairs, sizes.counting_of("total"), options.confidence)
    differs = (leading_verdicts(sized, direction, rules) != leading_verdicts(in_all, direction, rules)).any(axis=0)
    # A size that is too small to be a total shows that the sizes are none.
    if differs.any() and len(in_all.problems) == len(sized.problems):
        raise pairs.table.error(
            int(differs.argmax()),
            next(role for role in sizes.size_columns(pairs) if role.startswith("n_")),
            "the verdict depends on whether the sizes count each group or the whole study. Give "
            f"{Option('n_counts', 'per-group')}, {Option('n_counts', 'total')} or {Option('n_counts', 'pairs')}; or "
            f"{Option('normal', True)} if the estimates are from z-tests.",
            "n_counts",
        )
    return sized
