"""What every replication formula shares: arrays in and out, the direction of the test and the meaning of a level."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from holdsup.errors import InputError

# A number or an array of them: one formula serves NumPy and the compiled kernels.
Values: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

GOLDEN_RATIO = (1 + 5**0.5) / 2


def array_function(function: Function) -> Function:
    """Give NaN without a warning where a quantity does not exist, and scalars for scalars."""

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        with np.errstate(all="ignore"):
            result = function(*arguments, **options)
        if isinstance(result, tuple):
            return type(result)(*(np.asarray(part)[()] for part in result))
        return np.asarray(result)[()]

    return cast(Function, call)


def floats(*values: ArrayLike) -> list[Values]:
    return [np.asarray(value, dtype=float) for value in values]


def where_valid(valid: Values, values: Values) -> Values:
    return np.where(valid, values, np.nan)


def positive(values: ArrayLike) -> Values:
    """The values, with NaN for any that cannot be a standard error or a weight."""
    (numbers,) = floats(values)
    return where_valid(numbers > 0, numbers)


def not_negative(values: ArrayLike) -> Values:
    (numbers,) = floats(values)
    return where_valid(numbers >= 0, numbers)


def fraction(name: str, values: ArrayLike, *, zero: bool = False) -> Values:
    """A setting that must lie between 0 and 1; `zero` allows 0 itself."""
    (numbers,) = floats(values)
    if not np.all((numbers >= 0 if zero else numbers > 0) & (numbers < 1)):
        raise InputError(f"{name} must be {'at least' if zero else 'above'} 0 and below 1, but it is {values!s}.", name)
    return numbers


def oriented(original: ArrayLike, replication: ArrayLike, direction: ArrayLike | None = None) -> tuple[Values, Values]:
    """Both values signed so that positive is the direction tested: the original's, unless one was fixed."""
    first, second = floats(original, replication)
    if direction is None:
        sign = np.where(first < 0, -1.0, 1.0)
    elif np.all(np.isin(direction, (-1, 1))):
        (sign,) = floats(direction)
    else:
        raise InputError(f"direction must be 1, -1 or None, but it is {direction!r}.", "direction")
    return sign * first, sign * second


def upper_quantile(p: Values) -> Values:
    """The z that leaves `p` above it. Forming 1 - p first would lose small p."""
    return -ndtri(p)


def one_sided(level: ArrayLike, two_sided: bool) -> Values:
    """The level of one tail."""
    alpha = fraction("level", level) / (2 if two_sided else 1)
    if np.any(alpha >= 0.5):
        raise InputError(f"A one-sided level must be below 0.5, but it is {level!s}.", "level")
    return alpha
