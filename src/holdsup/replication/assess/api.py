"""Did it replicate?"""

from holdsup.errors import InputError
from holdsup.mentions import Option
from holdsup.options import command
from holdsup.options.shared import Reading
from holdsup.replication.assess.options import AssessOptions
from holdsup.replication.assess.result import Assessment
from holdsup.replication.rules.labels import further
from holdsup.replication.rules.scoring import benefit_sign, scores_of
from holdsup.stats.replication.conventions import oriented
from holdsup.stats.replication.regions import PairedZ
from holdsup.tables.pairs import read_pairs, typed_pair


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
    if data is not None and original is None and replication is None:
        pairs = read_pairs(data, confidence=options.confidence, measure=options.measure, **options.keywords(Reading))
    elif data is None and original is not None and replication is not None and by is None:
        pairs = typed_pair(original, replication, confidence=options.confidence, measure=options.measure)
    else:
        raise InputError(
            f"Give either a table of pairs, which {Option('by')} can group, or one pair as {Option('original')} and "
            f"{Option('replication')}, each with its estimate and standard error.",
            "data",
        )
    groups = None if by is None else pairs.table.labels(by)
    z_o, z_r = oriented(pairs.estimate_o / pairs.se_o, pairs.estimate_r / pairs.se_r, direction)
    c = (pairs.se_o / pairs.se_r) ** 2
    evidence = PairedZ.of(z_o, z_r, c, (pairs.estimate_o, pairs.se_o, pairs.estimate_r, pairs.se_r))
    scores = scores_of(evidence, rules, further(rules))
    return Assessment(pairs, rules, direction, z_o, z_r, c, scores, by and pairs.table.name(by), groups)
