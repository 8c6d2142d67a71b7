"""One open browser tab: its uploads, its runs and their results. Nothing here is shared with another, or stored.

The browser numbers each state of a form. Every message and download carries that revision, so that a result can never
pass for that of other inputs.
"""

import asyncio
import logging
import threading
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from holdsup.app.call import Call
from holdsup.app.form import Form
from holdsup.app.limits import Limits
from holdsup.app.outcome import Outcome
from holdsup.app.preview import ASSIGNED, Preview, preview
from holdsup.app.rendering import render
from holdsup.app.voice import PageVoice
from holdsup.app.workers import Run, Value, Workers
from holdsup.errors import Cancelled, InputError
from holdsup.files import Upload

FAULT = "holdsup failed on this input, through no fault of yours. The server's log has the details; please report it."
log = logging.getLogger("holdsup.app")


@dataclass
class _Latest:
    revision: int
    run: Run
    outcome: Outcome | None = None


class Visit:
    def __init__(
        self, address: str, send: Callable[[dict[str, Any]], Awaitable[None]], workers: Workers, limits: Limits
    ) -> None:
        self.address = address
        self.uploads: dict[str, dict[str, Upload]] = defaultdict(dict)
        self._send, self._workers, self._limits = send, workers, limits
        self._latest: dict[str, _Latest] = {}
        self._lanes: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._turn = threading.Semaphore()
        self._tasks: set[asyncio.Task[None]] = set()

    def ask(self, form: Form, revision: int, *, compute: bool) -> None:
        """Stop the tool's earlier run, and answer this form instead: with its preview and, if asked, its result."""
        self.stop(form.tool.name)
        latest = self._latest[form.tool.name] = _Latest(revision, Run(self._turn, PageVoice(form.fields)))
        task = asyncio.create_task(self._answer(form, latest, compute))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def stop(self, tool: str) -> None:
        if latest := self._latest.get(tool):
            latest.run.stop()

    def end(self) -> None:
        for tool in self._latest:
            self.stop(tool)
        self._latest.clear()
        self.uploads.clear()

    async def file(self, tool: str, revision: int, name: str) -> bytes | None:
        """A file of the latest result, or None if the inputs have changed since."""
        async with self._lanes["files"]:
            latest = self._latest.get(tool)
            if not (latest and latest.revision == revision and latest.outcome and name in latest.outcome.files):
                return None
            return await self._workers.run(Run(self._turn, latest.run.voice), latest.outcome.files[name])

    async def read(self, work: Callable[[], Value]) -> Value:
        async with self._lanes["reading"]:
            return await self._workers.run(Run(self._turn), work)

    async def _answer(self, form: Form, latest: _Latest, compute: bool) -> None:
        tool, run, first_total = form.tool, latest.run, 0.0

        async def tell(**message: Any) -> None:
            if self._latest.get(tool.name) is latest:
                await self._send({"tool": tool.name, "revision": latest.revision, **message})

        async def tick() -> None:
            nonlocal first_total
            done, total = run.progress.done, run.progress.total
            first_total = first_total or total
            # A search finds more work as it goes, so its share would always look nearly done.
            share = done / total if total and total == first_total else None
            await tell(progress={"share": share, "waiting": run.is_waiting})

        def finding() -> dict[str, str]:
            call = Call.of(form, shown, self._limits)
            latest.outcome = outcome = Outcome(call, call.run(), f"{self.address}/{tool.name}/{latest.revision}")
            return {"finding": outcome.finding(), "downloads": outcome.downloads()}

        step = partial(self._workers.run, run, on_tick=tick)
        # Work that cannot be interrupted must not pile up behind someone's typing.
        async with self._lanes[tool.name]:
            try:
                shown = Preview()
                if tool.roles:
                    shown, message = await step(partial(_previewed, form))
                    await tell(**message)
                if compute:
                    await tell(**await step(finding))
                    assert latest.outcome is not None
                    await tell(details=await step(latest.outcome.details))
                await tell(end="done" if compute else "idle")
            except Cancelled:
                latest.outcome = None
                await tell(end="cancelled")
            except InputError as error:
                latest.outcome = None
                await tell(end="error", **_complaint(form, error))
            except Exception:
                log.exception("%s failed", tool.name)
                latest.outcome = None
                await tell(end="error", error=FAULT)


def _previewed(form: Form) -> tuple[Preview, dict[str, Any]]:
    assert form.tool.roles is not None
    shown = preview(form, form.tool.roles)
    html = render("preview.html", preview=shown, tool=form.tool, prefix=ASSIGNED) if shown.table else ""
    return shown, {"preview": html, "offers": shown.offers()}


def _complaint(form: Form, error: InputError) -> dict[str, Any]:
    culprit = None if error.option == "time" else form.culprit(error)
    settings = form.tool.settings
    # The visitor filled in a form, and knows of no file.
    text = str(error).removeprefix(f"{settings.name}: " if settings else "")
    name = "columns" if error.option == "columns" else culprit and culprit.name
    return {"error": text, "field": name}
