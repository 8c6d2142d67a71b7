"""One tab's WebSocket, which carries forms to its visit and answers back. The visit lasts as long as the socket."""

import json
import secrets
from contextlib import suppress
from typing import Any, Literal

from pydantic import BaseModel
from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from holdsup.app.form import Form
from holdsup.app.limits import Limits
from holdsup.app.tools import TOOLS
from holdsup.app.visit import Visit
from holdsup.app.workers import Workers

_KEY_BYTES = 32


class _Request(BaseModel):
    tool: str
    action: Literal["preview", "compute", "cancel"]
    revision: int = 0
    values: dict[str, Any] = {}


async def attend(socket: WebSocket, visits: dict[str, Visit], workers: Workers, limits: Limits) -> None:
    async def send(message: dict[str, Any]) -> None:
        # The tab may have gone a moment ago. The loop below then ends the visit.
        with suppress(WebSocketDisconnect, RuntimeError):
            await socket.send_text(json.dumps(message))

    await socket.accept()
    if len(visits) >= limits.visitors:
        await socket.close(status.WS_1013_TRY_AGAIN_LATER)
        return
    key = secrets.token_hex(_KEY_BYTES)
    visit = visits[key] = Visit(f"visit/{key}", send, workers, limits)
    try:
        await send({"welcome": visit.address})
        while (message := await socket.receive())["type"] == "websocket.receive":
            try:
                request = _Request.model_validate(json.loads(message.get("text") or ""))
                tool = TOOLS[request.tool]
            except (ValueError, KeyError):
                await socket.close(status.WS_1003_UNSUPPORTED_DATA)
                return
            if request.action == "cancel":
                visit.stop(tool.name)
                continue
            # A browser's text may hold half of a character, which no file can.
            values = {name: str(value).encode(errors="replace").decode() for name, value in request.values.items()}
            form = Form(tool, values, dict(visit.uploads[tool.name]))
            visit.ask(form, request.revision, compute=request.action == "compute")
    finally:
        visits.pop(key).end()
