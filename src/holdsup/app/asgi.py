"""The ASGI application: Shiny's page and sessions, with the routes for files around them."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path
from typing import cast

from htmltools import RenderedHTML
from shiny import App, Inputs, Outputs, Session, reactive, ui
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Mount, Route

from holdsup.app.form import Form
from holdsup.app.limits import Limits
from holdsup.app.rendering import render
from holdsup.app.routes import visit_routes
from holdsup.app.same_origin import SameOrigin
from holdsup.app.tools import COMPANIONS, PAGES, TOOLS
from holdsup.app.visit import Visit
from holdsup.app.warming import warm_up
from holdsup.app.workers import Workers
from holdsup.examples import catalogue, example
from holdsup.report.html import stylesheet


def create_app(limits: Limits | None = None) -> Starlette:
    """The web app as an ASGI application, as in `uvicorn --factory holdsup.app:create_app`.

    Visitors' sessions live in memory, so serve it from one process, or keep each visitor on the same one.
    """
    limits = limits or Limits()
    workers = Workers(limits)
    visits: dict[str, Visit] = {}

    @asynccontextmanager
    async def lifespan(app: Starlette) -> AsyncIterator[None]:
        app.state.warming = asyncio.create_task(warm_up(workers, limits))
        yield
        app.state.warming.cancel()
        workers.close()

    async def health(request: Request) -> JSONResponse:
        warming = getattr(request.app.state, "warming", None)
        is_warm = warming is not None and warming.done()
        return JSONResponse({"warm": is_warm, "visitors": len(visits), "runs": len(workers.running)})

    page = render("page.html", pages=PAGES, companions=COMPANIONS, limits=limits, report_style=stylesheet())
    assets = {"/static": Path(__file__).parent / "static"} | {f"/examples/{n}": example(n) for n in catalogue()}

    def server(input: Inputs, output: Outputs, session: Session) -> None:
        _attend(session, visits, workers, limits)

    shiny = App(ui.page_html(str(page)), server, static_assets=assets, test_mode=False)
    shiny.sanitize_errors = True
    routes = [Route("/health", health), *visit_routes(visits, limits), Mount("/", shiny)]
    return Starlette(
        routes=routes, middleware=[Middleware(SameOrigin, page=cast(RenderedHTML, shiny.ui)["html"])], lifespan=lifespan
    )


def _attend(session: Session, visits: dict[str, Visit], workers: Workers, limits: Limits) -> None:
    # Shiny's own uploads go to disk, and have no limit.
    session.set_message_handler("uploadInit", None)
    if len(visits) >= limits.visitors:

        @reactive.effect
        async def turn_away() -> None:
            await session.send_custom_message("full", {})
            await session.close()

        return

    send = partial(session.send_custom_message, "answer")
    visit = visits[session.id] = Visit(f"visit/{session.id}", send, workers, limits)
    session.on_ended(lambda: visits.pop(session.id).end())

    @reactive.effect
    async def welcome() -> None:
        await session.send_custom_message("welcome", {"address": visit.address})

    @reactive.effect
    @reactive.event(session.input.request)
    def answer() -> None:
        request = session.input.request()
        # After a lost connection, Shiny repeats the last request of the earlier visit.
        if request["address"] != visit.address:
            return
        tool = TOOLS[request["tool"]]
        if request["action"] == "cancel":
            visit.stop(tool.name)
            return
        # A browser's text may hold half of a character, which no file can.
        values = {name: str(value).encode(errors="replace").decode() for name, value in request["values"].items()}
        form = Form(tool, values, dict(visit.uploads[tool.name]))
        visit.ask(form, int(request["revision"]), compute=request["action"] == "compute")
