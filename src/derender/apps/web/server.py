"""Listening."""

from __future__ import annotations

import mimetypes
import socket
import sys
import warnings
import webbrowser

import uvicorn

from derender.apps.web.api import Settings, make_app
from derender.apps.web.guard import is_loopback

__all__ = ["Settings", "run"]

SHORTEST_TOKEN = 16
MOST_CONNECTIONS = 256


def run(host: str, port: int, settings: Settings, browse: bool) -> None:
    """Until Ctrl-C. Raises ValueError if it may not, or cannot, listen there."""
    if (settings.token or not is_loopback(host)) and len(settings.token) < SHORTEST_TOKEN:
        raise ValueError(f"To serve beyond loopback, set DERENDER_TOKEN to {SHORTEST_TOKEN} or more random characters.")
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise ValueError(f"Cannot listen on {host}, port {port}: {error.strerror}. Name another with --port.") from None
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise.
    address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}/"
    print(f"Serving at {address} until Ctrl-C.", file=sys.stderr, flush=True)
    if browse:
        webbrowser.open(address)
    # FastAPI silences this as it makes a route, and our models are built only when they are first used.
    warnings.filterwarnings("ignore", "The 'alias' attribute")
    limits = {"limit_concurrency": MOST_CONNECTIONS, "timeout_graceful_shutdown": 2}
    config = uvicorn.Config(make_app(settings), log_level="warning", server_header=False, ws="none", **limits)  # type: ignore[arg-type]
    uvicorn.Server(config).run([listener])
