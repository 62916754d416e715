"""Run the HTTP interface."""

import socket
from importlib.util import find_spec
from typing import Any

from hf_slu.core.errors import SLUError
from hf_slu.core.messages import say

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8000


def serve(model: Any, host: str = DEFAULT_HOST, port: int = DEFAULT_PORT) -> None:
    """Answer until interrupted. Port 0 takes any free one. Requests are not logged."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise SLUError('The server needs the extra "serve". In the clone, run: pip install ".[serve]"')
    import uvicorn

    from .app import create_app

    app = create_app(model)
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SLUError(f"Cannot listen on {host}, port {port}: {error}. Choose another --port or --host.") from None
    with listener:
        # Accepted sockets inherit this. Without it, a body waits 40 ms for its headers to be acknowledged.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        address = f"[{host}]" if ":" in host else host
        say(f"Serving on http://{address}:{listener.getsockname()[1]}")
        # Not uvloop: it accepts one connection between two batches, so a crowd of new clients would wait for seconds.
        uvicorn.Server(uvicorn.Config(app, loop="asyncio", access_log=False, log_level="warning")).run([listener])
