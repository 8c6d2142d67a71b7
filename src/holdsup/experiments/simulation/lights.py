"""The traffic light: a design's error under the null, against that of small reference designs."""

import math
from dataclasses import dataclass

from holdsup.engine.tally import Estimate

COLOURS = ("green", "yellow", "red")
# Standard errors between an estimate and a threshold, before the light counts as decided.
_SURE = 3.0


def colour_of(error: float, green_limit: float, yellow_limit: float) -> str:
    return "green" if error <= green_limit else "yellow" if error <= yellow_limit else "red"


@dataclass(frozen=True)
class TrafficLight:
    """All three are relative to the error of one comparison that was chosen in advance."""

    error: Estimate
    green_limit: Estimate
    yellow_limit: Estimate

    @property
    def colour(self) -> str:
        return colour_of(self.error.value, self.green_limit.value, self.yellow_limit.value)

    @property
    def is_borderline(self) -> bool:
        limits = [self.green_limit] + [self.yellow_limit] * (self.yellow_limit.value > self.green_limit.value)
        return any(
            abs(self.error.value - limit.value) < _SURE * math.hypot(self.error.mcse, limit.mcse) for limit in limits
        )

    @property
    def word(self) -> str:
        return f"{self.colour}, borderline" if self.is_borderline else self.colour
