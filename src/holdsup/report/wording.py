"""Numbers and lists as a reader wants them."""

import math
from collections.abc import Iterable, Sequence

ABSENT = "–"


def number(value: float, digits: int = 3) -> str:
    """So many significant digits, without an exponent at everyday sizes."""
    if not math.isfinite(value):
        return ABSENT if math.isnan(value) else str(value)
    if value == 0:
        return "0"
    if not 1e-4 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    magnitude = math.floor(math.log10(abs(float(f"{value:.{digits}g}"))))
    return f"{value:.{max(digits - 1 - magnitude, 0)}f}"


def p_value(value: float) -> str:
    return "<1e-300" if value < 1e-300 else number(value, 2)


def percent(share: float, decimals: int = 0) -> str:
    return ABSENT if math.isnan(share) else f"{100 * share:.{decimals}f}%"


def interval(lower: float, upper: float, digits: int = 3) -> str:
    return ABSENT if math.isnan(lower) and math.isnan(upper) else f"{number(lower, digits)} to {number(upper, digits)}"


def intervals(lower: Iterable[float], upper: Iterable[float]) -> list[str]:
    return list(map(interval, lower, upper))


def p_is(value: float) -> str:
    text = p_value(value)
    return f"p {text[0]} {text[1:]}" if text[0] == "<" else f"p = {text}"


def counted(count: int, noun: str, plural: str | None = None) -> str:
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def joined(words: Sequence[str], conjunction: str = "and") -> str:
    return f"{', '.join(words[:-1])} {conjunction} {words[-1]}" if len(words) > 1 else "".join(words)


_CONTROL_PICTURES = {code: chr(0x2400 + code) for code in range(32)} | dict.fromkeys([*range(127, 160), 9, 10, 13], " ")


def printable(text: str) -> str:
    """Text on one line, with control characters made visible so that they steer no terminal and break no XML."""
    return text.translate(_CONTROL_PICTURES)
