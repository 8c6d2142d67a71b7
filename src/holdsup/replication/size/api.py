"""How large must the replication be?"""

from holdsup.errors import InputError, between
from holdsup.options import command
from holdsup.replication.size.options import SizeOptions
from holdsup.replication.size.result import Size
from holdsup.replication.size.sizing import Sizing
from holdsup.stats.replication.priors import DESIGN_PRIORS, belief, prior_name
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
    24
    """
    rules, n, shrinkage, tau = options.rules(), options.n, options.shrinkage, options.tau
    estimate, se = typed_study(options.original, confidence=options.confidence, measure=options.measure)
    if abs(estimate) < 1e-12 * se:
        raise InputError("The original estimate is 0, so there is no effect to replicate. Check it.", "original")
    if n is not None:
        between("n", n, 1, 1e9, ends=True)
    between("shrinkage", shrinkage, 0, 0.999, ends=True)
    between("tau", tau, 0, 1e6 * se, ends=True)
    z = abs(estimate) / se
    beliefs = {name: belief(z, name, shrinkage, (tau / se) ** 2) for name in DESIGN_PRIORS}
    sizing = Sizing.solve(z, se, beliefs, prior_name(options.design_prior), rules, options.power, n, alone=True)
    return Size(estimate, se, shrinkage, tau, sizing)
