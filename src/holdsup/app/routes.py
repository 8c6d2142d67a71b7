"""What travels by HTTP and not over the socket: files to and from one visit. They never touch the disk."""

import mimetypes
from collections.abc import Awaitable, Callable, Mapping
from functools import partial
from pathlib import PureWindowsPath
from urllib.parse import quote, unquote

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Route

from holdsup.app.declaration import Tool
from holdsup.app.limits import Limits
from holdsup.app.settings_form import values_of
from holdsup.app.tools import TOOLS
from holdsup.app.visit import FAULT, Visit, log
from holdsup.errors import InputError
from holdsup.files import Upload
from holdsup.report.wording import printable

_GONE = "This belongs to earlier inputs, or to a closed page."
_LONGEST_NAME = 120


def visit_routes(visits: Mapping[str, Visit], limits: Limits) -> list[Route]:
    def route(path: str, handle: Callable[[Request, Visit, Tool], Awaitable[Response]], *methods: str) -> Route:
        async def endpoint(request: Request) -> Response:
            visit, tool = visits.get(request.path_params["visit"]), TOOLS.get(request.path_params["tool"])
            try:
                response = await handle(request, visit, tool) if visit and tool else PlainTextResponse(_GONE, 404)
            except (InputError, ClientDisconnect) as error:
                response = PlainTextResponse(str(error), 413 if str(error) == limits.too_large else 422)
            except Exception:
                log.exception("A file could not be read or written")
                response = PlainTextResponse(FAULT, 500)
            response.headers["Cache-Control"] = "no-store"
            return response

        return Route(f"/visit/{{visit}}/{{tool}}/{path}", endpoint, methods=list(methods))

    async def upload(request: Request, visit: Visit, tool: Tool) -> Response:
        name = request.path_params["field"]
        if not any(each.name == name and each.kind.widget == "table" for each in tool.fields):
            return PlainTextResponse(_GONE, 404)
        # A refused file must not leave the earlier one in its place.
        visit.uploads[tool.name].pop(name, None)
        if request.method == "PUT":
            visit.uploads[tool.name][name] = await _received(request, limits)
        return Response(status_code=204)

    async def load(request: Request, visit: Visit, tool: Tool) -> Response:
        if tool.settings is None:
            return PlainTextResponse(_GONE, 404)
        file = await _received(request, limits)
        return JSONResponse(await visit.read(partial(values_of, tool, tool.settings, file)))

    return [
        route("upload/{field}", upload, "PUT", "DELETE"),
        route("load", load, "PUT"),
        route("{revision:int}/{place:path}", _download, "GET"),
    ]


async def _download(request: Request, visit: Visit, tool: Tool) -> Response:
    place = request.path_params["place"]
    content = await visit.file(tool.name, request.path_params["revision"], place)
    if content is None:
        return PlainTextResponse(_GONE, 404)
    name = place.partition("/")[2]
    headers = {"Content-Disposition": f"attachment; filename*=utf-8''{quote(name)}"}
    return Response(content, headers=headers, media_type=mimetypes.guess_type(name)[0] or "application/octet-stream")


async def _received(request: Request, limits: Limits) -> Upload:
    """The body, refused as soon as its header or its bytes so far pass the limit."""
    declared = request.headers.get("content-length", "")
    if declared.isdecimal() and int(declared) > limits.upload_bytes:
        raise InputError(limits.too_large)
    content = bytearray()
    async for chunk in request.stream():
        content += chunk
        if len(content) > limits.upload_bytes:
            raise InputError(limits.too_large)
    name = PureWindowsPath(printable(unquote(request.headers.get("x-file-name", "")))).name[-_LONGEST_NAME:]
    return Upload(name or "upload", bytes(content))
