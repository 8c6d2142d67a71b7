"""How large must the replication be?"""

import numpy as np

from holdsup.errors import InputError, between
from holdsup.options import command
from holdsup.replication import sizes
from holdsup.replication.size.options import SizeOptions
from holdsup.replication.size.result import Size
from holdsup.replication.size.sizing import Sizing
from holdsup.stats.replication.priors import DESIGN_PRIORS, belief, prior_name
from holdsup.stats.replication.small_samples import TTests
from holdsup.stats.replication.student import equivalent_z
from holdsup.tables.pairs import typed_study


@command(SizeOptions)
def size(options: SizeOptions) -> Size:
    """How large must the replication be? Its size and power curve under each rule and design prior.

    Returns
    -------
    Size
        One row per rule and design prior. Where no size has the power, `relative_size` is NaN and `highest_power`
        says what can be reached.

    Examples
    --------
    >>> frame = size((0.6, 0.2), n=12, shrinkage=0.25).to_frame().set_index(["rule", "design_prior"])
    >>> print(int(frame.n["controlled", "predictive"]))
    30
    """
    rules, n, shrinkage, tau = options.rules(), options.n, options.shrinkage, options.tau
    estimate, se = typed_study(options.original, confidence=options.confidence, measure=options.measure)
    if abs(estimate) < 1e-12 * se:
        raise InputError("The original estimate is 0, so there is no effect to replicate. Check it.", "original")
    if n is not None:
        between("n", n, 1, 1e9, ends=True)
    between("shrinkage", shrinkage, 0, 0.999, ends=True)
    between("tau", tau, 0, 1e6 * se, ends=True)
    counting, tests = sizes.counting_of(options.n_counts), None
    df = np.inf if options.normal else sizes.typed_df(n, counting, "n")
    if n is not None and not options.normal:
        tests = TTests(n, counting)
        if len(options.original) == 3:
            se = float(sizes.se_of_t_interval(se, df, options.confidence))
    t = abs(estimate) / se
    beliefs = {name: belief(t, name, shrinkage, (tau / se) ** 2) for name in DESIGN_PRIORS}
    z, prior = float(equivalent_z(t, df)), prior_name(options.design_prior)
    sizing = Sizing.solve(z, se, beliefs, prior, rules, options.power, n, alone=True, tests=tests)
    return Size(estimate, se, shrinkage, tau, sizing, options.measure == "ratio")
