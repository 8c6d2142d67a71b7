import gc
from typing import Annotated, Any

from cyclopts import Group, Parameter

_LIMIT = Parameter(group=Group("Limits", sort_key=1))


def app(
    *,
    host: str = "127.0.0.1",
    port: int | None = None,
    browser: bool = True,
    max_upload_mb: Annotated[float | None, _LIMIT] = None,
    max_reps: Annotated[int | None, _LIMIT] = None,
    max_seconds: Annotated[float | None, _LIMIT] = None,
    max_long_runs: Annotated[int | None, _LIMIT] = None,
    max_visitors: Annotated[int | None, _LIMIT] = None,
) -> None:
    """All of this in the browser, without code. Serves the web app until you press Ctrl+C.

    Example: holdsup app

    Parameters
    ----------
    host
        The address to listen on. With the default, only this computer can reach the app.
    port
        Default: 8000 or, if that is taken, any free one.
    browser
        Open the app in the browser.
    max_upload_mb
        The size of one file, or of pasted cells. Default: 10.
    max_reps
        Repetitions of one simulation. Default: 10,000,000.
    max_seconds
        The time of one run. Default: 600.
    max_long_runs
        Long runs that work at once. Others wait their turn; quick runs never wait. Default: 4.
    max_visitors
        Open browser tabs. Default: 100.
    """
    from holdsup.app import Limits, serve

    values = (max_upload_mb, max_reps, max_seconds, max_long_runs, max_visitors)
    named = zip(("upload_mb", "reps", "seconds", "long_runs", "visitors"), values, strict=True)
    limits: dict[str, Any] = {name: value for name, value in named if value is not None}
    # Other commands end before their garbage matters. A server does not.
    gc.set_threshold(2_000)
    serve(host=host, port=port, browser=browser, limits=Limits(**limits))
