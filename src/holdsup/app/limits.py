"""How much one server lets its visitors ask for."""

import math
from dataclasses import dataclass

from holdsup.errors import InputError, between
from holdsup.experiments.simulation.evaluation import DEFAULT_MAX_REPS
from holdsup.tables.sources import MAX_BYTES


@dataclass(frozen=True, kw_only=True)
class Limits:
    """The limits that the app states on every page and enforces.

    Parameters
    ----------
    upload_mb : float
        The size of one file, or of the cells pasted into one box.
    reps : int
        Repetitions of one simulation.
    seconds : float
        The time of one run, not counting any wait for its turn.
    long_runs : int
        Long runs that work at once. Others wait their turn; quick runs never wait.
    visitors : int
        Open browser tabs.
    """

    upload_mb: float = 10
    reps: int = 10_000_000
    seconds: float = 600
    long_runs: int = 4
    visitors: int = 100

    def __post_init__(self) -> None:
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

    def check_reps(self, option: str, reps: int | None) -> None:
        if reps is not None and reps > self.reps:
            raise InputError(
                f"{reps:,} repetitions are past this server's limit of {self.reps:,}. Use fewer, or raise it with "
                "`holdsup app --max-reps` on your own computer.",
                option,
            )
