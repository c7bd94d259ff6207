"""The server behind `laminer serve`: its socket, and how it starts and stops."""

import ipaddress
import logging
import signal
import socket
import sys

import uvicorn

from laminer.errors import LaminerError
from laminer.integrations.server.app import create_app
from laminer.integrations.server.connections import Connections, Listener
from laminer.integrations.server.requests import Limits
from laminer.tagging.options import TagOptions
from laminer.tagging.tagger import Tagger

logger = logging.getLogger("laminer")

# A client that never reads its answer must not keep a stopping server alive.
_SHUTDOWN_SECONDS = 600


def serve(
    tagger: Tagger, host: str, port: int, limits: Limits, token: str | None, defaults: TagOptions
) -> None:
    """Answer requests until SIGTERM or Ctrl-C, then finish those in hand and return."""
    server, listener = prepare(tagger, host, port, limits, token, defaults)
    # NumPy often lets go of the interpreter lock. Each time, a small request waits this long for a
    # large one to hand it back.
    sys.setswitchinterval(0.001)
    # uvicorn raises the signal again once it has stopped, which would look like a failure.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, server.handle_exit)
    with listener:
        address, port = listener.getsockname()[:2]
        if token is None and not ipaddress.ip_address(address).is_loopback:
            logger.warning("Other machines can use this server. Set LAMINER_TOKEN to limit who.")
        logger.info(f"Serving on http://{f'[{address}]' if ':' in address else address}:{port}")
        server.run([listener])


def prepare(
    tagger: Tagger, host: str, port: int, limits: Limits, token: str | None, defaults: TagOptions
) -> tuple[uvicorn.Server, socket.socket]:
    """A server, and the listening socket to run it on."""
    connections = Connections(limits.idle_seconds)
    config = uvicorn.Config(
        connections.watching(create_app(tagger, limits, token, defaults)),
        http=connections.protocol(),
        loop="asyncio",  # uvloop would not call the listener's `accept`
        proxy_headers=False,  # connections are known by their true peer
        log_level="warning",
        access_log=False,
        ws="none",
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    return uvicorn.Server(config), Listener(listen(host, port), connections)


def listen(host: str, port: int, flags: str = "--host or --port") -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (while")[0]
        raise LaminerError(
            f"Cannot listen on {host}, port {port}: {cause}. Choose another {flags}."
        ) from error
    # Connections inherit this. Without it, each answer's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
