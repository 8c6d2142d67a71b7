"""How much one server lets its visitors ask for."""

import math

from holdsup.errors import InputError, between
from holdsup.experiments.spec.keys import DEFAULT_MAX_REPS
from holdsup.options import Options
from holdsup.options.server import LimitOptions
from holdsup.options.shell import flag_of
from holdsup.tables.sources import MAX_BYTES


class Limits(LimitOptions):
    """The limits that the app states on every page and enforces.

    Its keywords are `upload_mb`, `reps`, `seconds`, `long_runs` and `visitors`.
    """

    def __init__(self, **limits: float) -> None:
        Options.__init__(self, **limits)
        between("The upload limit", self.upload_mb, 0.001, MAX_BYTES / 1e6, ends=True)
        # A light near its threshold takes this many by default.
        between("The limit on repetitions", self.reps, DEFAULT_MAX_REPS, 10**11, ends=True)
        between("The time limit", self.seconds, 0, math.inf)
        between("The limit on long runs", self.long_runs, 1, 1000, ends=True)
        between("The limit on visitors", self.visitors, 1, 10_000, ends=True)

    @property
    def upload_bytes(self) -> int:
        return int(self.upload_mb * 1e6)

    @property
    def too_large(self) -> str:
        return f"This is larger than the limit of {self.upload_mb:g} MB. Keep only the rows and columns you need."

    def how_to_raise(self, limit: str) -> str:
        return f"raise it with `holdsup app {flag_of(limit, self.declared)}` on your own computer"

    def check_reps(self, option: str, reps: int | None) -> None:
        if reps is not None and reps > self.reps:
            raise InputError(
                f"{reps:,} repetitions are past this server's limit of {self.reps:,}. Use fewer, or "
                f"{self.how_to_raise('reps')}.",
                option,
            )
