"""Configure and run uvicorn."""

import asyncio
import socket
import sys
from contextlib import suppress
from types import FrameType

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI
from starlette.types import ASGIApp, Receive, Scope, Send
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from memorytalk.base.background import Signal
from memorytalk.base.limits import MB
from memorytalk.base.priority import answering
from memorytalk.server.long_polls import LongPolls

# A request that waits for git, tmux or SSH holds a thread. With the default of 40, stuck requests could take them all.
_MAX_THREADS = 1000
# These arguments of `getsockopt` (level, option and size) read a value whose first four bytes are the peer's process
# id. On macOS, 0 is SOL_LOCAL and 2 is LOCAL_PEERPID.
_PEER_OPTION = (socket.SOL_SOCKET, socket.SO_PEERCRED, 12) if sys.platform == "linux" else (0, 2, 4)


class _HttpWithPeer(HttpToolsProtocol):
    """This protocol records, for each request over the Unix socket, the id of the process that sent it."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        if (connection := transport.get_extra_info("socket")).family == socket.AF_UNIX:
            with suppress(OSError):  # The peer may have disconnected already.
                pid = int.from_bytes(connection.getsockopt(*_PEER_OPTION)[:4], sys.byteorder)
                self.app_state = {**self.app_state, "pid": pid or None}


def _with_request_priority(app: ASGIApp) -> ASGIApp:
    """Wrap the app so that background jobs pause while it answers a request."""

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        with answering():
            await app(scope, receive, send)

    return answer


class WebServer(uvicorn.Server):
    def __init__(self, app: FastAPI, trusted_proxies: list[str]) -> None:
        config = uvicorn.Config(
            _with_request_priority(app),
            http=_HttpWithPeer,
            log_config=None,
            access_log=False,  # Paths and queries contain the team's knowledge.
            forwarded_allow_ips=trusted_proxies,  # The default trusts loopback, where anyone could forge an address.
            timeout_graceful_shutdown=2,
            timeout_keep_alive=75,  # Outlast clients and proxies, so that none reuses a connection as we close it.
            ws="websockets-sansio",
            ws_max_size=MB,
        )
        super().__init__(config)
        self._app = app
        self._on_exit = Signal()

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        current_default_thread_limiter().total_tokens = _MAX_THREADS
        await super().startup(sockets)

    async def main_loop(self) -> None:
        """Wait until the server is told to stop, waking once a second to renew the cached Date header.

        This replaces uvicorn's own loop, which wakes ten times a second to check whether it should stop.
        """
        loop, stopping = asyncio.get_running_loop(), asyncio.Event()
        with self._on_exit.connected(lambda: loop.call_soon_threadsafe(stopping.set)):
            # `on_tick` returns whether to stop. It renews the header when the counter is a multiple of ten.
            while not await self.on_tick(counter=0):
                with suppress(TimeoutError):
                    await asyncio.wait_for(stopping.wait(), timeout=1)

    def handle_exit(self, sig: int, frame: FrameType | None) -> None:
        super().handle_exit(sig, frame)
        self._on_exit.fire()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.parts[LongPolls].end()
        await super().shutdown(sockets)
