"""Starting the app on this computer."""

import errno
import socket
import sys
import threading
import webbrowser

import uvicorn

from holdsup.app.asgi import create_app
from holdsup.app.limits import Limits
from holdsup.errors import InputError, between
from holdsup.mentions import Option

USUAL_PORT = 8000
# Tables go by HTTP, so the socket carries only forms.
_LARGEST_MESSAGE = 4_000_000


def serve(
    *, host: str = "127.0.0.1", port: int | None = None, browser: bool = True, limits: Limits | None = None
) -> None:
    """Serve the web app until it is interrupted.

    Parameters
    ----------
    host : str
        The address to listen on. With the default, only this computer can reach the app.
    port : int, optional
        By default 8000 or, if that is taken, any free one. 0 is any free one.
    browser : bool
        Whether to open the app in the browser.
    limits : Limits, optional
        The limits on uploads and work.
    """
    config = uvicorn.Config(
        create_app(limits), log_level="warning", ws_max_size=_LARGEST_MESSAGE, timeout_graceful_shutdown=3
    )
    with _listening(host, port) as listener:
        shown = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        address = f"http://{f'[{shown}]' if ':' in shown else shown}:{listener.getsockname()[1]}/"
        print(f"holdsup is at {address} (Ctrl+C stops it)", file=sys.stderr, flush=True)
        if browser:
            # A text browser would not return until it is closed.
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        uvicorn.Server(config).run([listener])


def _listening(host: str, port: int | None) -> socket.socket:
    number = USUAL_PORT if port is None else int(between("port", port, 0, 65535, ends=True))
    try:
        listener = socket.create_server((host, number), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        if port is None and error.errno == errno.EADDRINUSE:
            return _listening(host, 0)
        advice = f"Choose another {Option('host')} or {Option('port')}."
        raise InputError(f"Cannot listen on {host}, port {number}: {error}. {advice}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
