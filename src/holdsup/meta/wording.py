"""Test statistics as a reader wants them."""

from holdsup.report.wording import interval, number, p_is
from holdsup.stats.meta.inference import Test


def figures(estimate: float, lower: float, upper: float, p: float, coverage: str) -> str:
    """As in "0.4 (95% CI 0.1 to 0.7, p = 0.012)"."""
    return f"{number(estimate)} ({coverage} CI {interval(lower, upper)}, {p_is(p)})"


def sentences(*parts: str) -> str:
    return " ".join(part for part in parts if part)


def stated(test: Test, symbol: str = "χ²") -> str:
    """A test as in "F(2, 10) = 4.97, p = 0.032"."""
    name = f"{symbol}({test.df})" if test.df2 == float("inf") else f"F({test.df}, {test.df2:.0f})"
    return f"{name} = {number(test.statistic)}, {p_is(test.p)}"
