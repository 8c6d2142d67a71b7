"""The web app. `serve()` starts it, and `create_app()` gives it as an ASGI application for any server."""

from holdsup.app.asgi import create_app
from holdsup.app.limits import Limits
from holdsup.app.serving import serve

__all__ = ["Limits", "create_app", "serve"]
