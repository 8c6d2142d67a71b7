"""The options of the web app's server. They are here since importing the app itself takes long."""

from holdsup.options import Options, Section, option
from holdsup.options.shared import CommandOptions

_LIMITS = Section("Limits")


class LimitOptions(Options):
    upload_mb: float = option(
        "", "The size of one file, or of pasted cells.", default=10, section=_LIMITS, flag="max-upload-mb"
    )
    reps: int = option("", "Repetitions of one simulation.", default=10_000_000, section=_LIMITS, flag="max-reps")
    seconds: float = option(
        "", "The time of one run, without any wait for its turn.", default=600, section=_LIMITS, flag="max-seconds"
    )
    long_runs: int = option(
        "", "Long runs that work at once. Others wait their turn; quick runs never wait.",
        default=4, section=_LIMITS, flag="max-long-runs",
    )  # fmt: skip
    visitors: int = option("", "Open browser tabs.", default=100, section=_LIMITS, flag="max-visitors")


class AppOptions(CommandOptions, LimitOptions):
    question = "All of this in the browser, without code."
    about = "Serves the web app until you press Ctrl+C."
    example = "holdsup app"

    host: str = option(
        "", "The address to listen on. With the default, only this computer can reach the app.", default="127.0.0.1"
    )
    port: int | None = option("", "0 is any free one.", default=None, unset="8000 or, if that is taken, any free one")
    browser: bool = option("", "Open the app in the browser.", default=True)
