"""Test statistics as a reader wants them."""

from holdsup.report.wording import number, p_is
from holdsup.stats.meta.inference import Test


def stated(test: Test, symbol: str = "χ²") -> str:
    """A test as in "F(2, 10) = 4.97, p = 0.032"."""
    name = f"{symbol}({test.df})" if test.df2 == float("inf") else f"F({test.df}, {test.df2:.0f})"
    return f"{name} = {number(test.statistic)}, {p_is(test.p)}"
