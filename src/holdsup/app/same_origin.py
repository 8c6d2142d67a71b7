"""Keeps the page from loading anything from elsewhere, and other sites' pages from starting runs here."""

import re
from base64 import b64encode
from hashlib import sha256
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send


class SameOrigin:
    """Of inline scripts, the browser may run only those that Shiny put in `page`."""

    def __init__(self, app: ASGIApp, page: str) -> None:
        digests = (sha256(script.encode()).digest() for script in re.findall("<script>(.*?)</script>", page, re.S))
        scripts = " ".join(f"'sha256-{b64encode(digest).decode()}'" for digest in digests)
        policy = f"default-src 'self'; script-src 'self' {scripts}; style-src 'self' 'unsafe-inline'; base-uri 'none'"
        self._app = app
        self._headers = {
            "Content-Security-Policy": policy,
            "Referrer-Policy": "no-referrer",
            "X-Content-Type-Options": "nosniff",
        }

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "websocket":
            headers = Headers(scope=scope)
            origin = headers.get("origin")
            if origin and urlsplit(origin).netloc not in (headers.get("host"), headers.get("x-forwarded-host")):
                await send({"type": "websocket.close", "code": 1008})
                return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                sent = MutableHeaders(scope=message)
                sent.update(self._headers)
                # After an update, a cached script would not match the page.
                sent.setdefault("Cache-Control", "no-cache")
            await send(message)

        await self._app(scope, receive, send_with_headers)
