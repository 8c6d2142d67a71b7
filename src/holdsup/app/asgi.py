"""The ASGI application: the page, its socket, and the routes for files."""

import asyncio
import mimetypes
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles

from holdsup.app.connection import attend
from holdsup.app.limits import Limits
from holdsup.app.rendering import render
from holdsup.app.routes import visit_routes
from holdsup.app.same_origin import SameOrigin
from holdsup.app.tools import COMPANIONS, PAGES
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
    # Windows may call scripts plain text, which browsers refuse to run.
    mimetypes.add_type("text/javascript", ".js")
    routes = [
        Route("/", lambda request: HTMLResponse(page)),
        Route("/health", health),
        Route("/examples/{name}", _example),
        Mount("/static", StaticFiles(directory=Path(__file__).parent / "static")),
        WebSocketRoute("/websocket/", partial(attend, visits=visits, workers=workers, limits=limits)),
        *visit_routes(visits, limits),
    ]
    return Starlette(routes=routes, middleware=[Middleware(SameOrigin)], lifespan=lifespan)


def _example(request: Request) -> FileResponse:
    name = request.path_params["name"]
    if name not in catalogue():
        raise HTTPException(404)
    return FileResponse(example(name))
