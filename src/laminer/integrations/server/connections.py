"""Closing connections that send no request, before they use up the process's file descriptors.

uvicorn limits the wait between two requests, but not that for the first, nor for half a header.
"""

import asyncio
import errno
import socket
import time
from itertools import islice
from typing import Any

from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.h11_impl import H11Protocol

Peer = tuple[Any, ...]  # host and port


class Connections:
    """A connection is idle unless the application is handling a request of it."""

    def __init__(self, idle_seconds: float) -> None:
        self._idle_seconds = idle_seconds
        self._transports: dict[Peer, asyncio.BaseTransport] = {}
        self._idle: dict[Peer, asyncio.TimerHandle] = {}  # the longest idle first

    def protocol(self) -> type[asyncio.Protocol]:
        connections = self

        class Watched(H11Protocol):
            def connection_made(self, transport: Any) -> None:
                super().connection_made(transport)
                self.peer = (transport.get_extra_info("peername") or ())[:2]
                connections._transports[self.peer] = transport
                connections._start_timer(self.peer)

            def connection_lost(self, exc: Exception | None) -> None:
                connections._stop_timer(self.peer)
                connections._transports.pop(self.peer, None)
                super().connection_lost(exc)

        return Watched

    def watching(self, app: ASGIApp) -> ASGIApp:
        async def watched(scope: Scope, receive: Receive, send: Send) -> None:
            peer: Any = scope.get("client")
            self._stop_timer(peer)
            try:
                await app(scope, receive, send)
            finally:
                self._start_timer(peer)

        return watched

    def close_longest_idle(self) -> bool:
        """Close a quarter of the idle connections, and tell whether there were any."""
        peers = list(islice(self._idle, 1 + len(self._idle) // 4))
        for peer in peers:
            self._close(peer)
        return bool(peers)

    def _start_timer(self, peer: Peer) -> None:
        self._stop_timer(peer)
        if peer in self._transports:
            loop = asyncio.get_running_loop()
            self._idle[peer] = loop.call_later(self._idle_seconds, self._close, peer)

    def _stop_timer(self, peer: Peer) -> None:
        if timer := self._idle.pop(peer, None):
            timer.cancel()

    def _close(self, peer: Peer) -> None:
        self._stop_timer(peer)
        self._transports[peer].close()


class Listener(socket.socket):
    """Out of file descriptors, it frees some. asyncio would log a traceback for each attempt."""

    def __init__(self, listening: socket.socket, connections: Connections) -> None:
        super().__init__(fileno=listening.detach())
        self._connections = connections

    def accept(self) -> tuple[socket.socket, Any]:
        try:
            return super().accept()
        except OSError as error:
            if error.errno not in (errno.EMFILE, errno.ENFILE):
                raise
            if not self._connections.close_longest_idle():
                time.sleep(0.01)  # or the event loop would spin
            raise BlockingIOError from None
