import os

from holdsup.options import Takes, option, varied
from holdsup.options.shared import SEED, SIMULATION, CommandOptions, Reading, Resuming, Source

PAPERS = ("zocholl2026", "huang2025", "heyard2025")


class ReproduceOptions(CommandOptions, Reading, Resuming):
    question = "Do I get the paper's results?"
    about = "Runs a paper's study with its own choices."
    example = "holdsup reproduce zocholl2026 --reps 1000"

    paper: str = option("", "The paper.", kw_only=False, choices={paper: paper for paper in PAPERS})
    output: str | os.PathLike[str] | None = option(
        "", "A folder for report.html, each table as CSV and each figure as PNG.",
        default=None, takes=Takes.FOLDER,
    )  # fmt: skip
    data: Source = option(
        "", "For heyard2025: the study pairs, which do not ship with holdsup.", default=None, takes=Takes.TABLE
    )
    supplement: bool = option(
        "", "For zocholl2026: also ω = 0.25 and 0.75, and the lights under effects 1 and 2.", default=False
    )
    reps: int | None = option("", "Simulated repetitions.", default=None, unset="by paper", section=SIMULATION)
    max_reps: int | None = option(
        "", "For zocholl2026: the most repetitions for a light near a limit.",
        default=None, section=SIMULATION,
    )  # fmt: skip
    seed: int | None = varied(SEED, default=None, unset=SEED.default)
