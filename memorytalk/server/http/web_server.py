"""uvicorn, as we run it."""

import socket

import uvicorn
from anyio.to_thread import current_default_thread_limiter
from fastapi import FastAPI

from memorytalk.base.limits import MB

# A request that waits for git, tmux or a host holds a thread. With the usual 40, one stuck work could take them all.
_MOST_THREADS = 1000


class WebServer(uvicorn.Server):
    def __init__(self, app: FastAPI, trusted_proxies: list[str]) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,  # Paths and queries are what the team knows.
            forwarded_allow_ips=trusted_proxies,  # By default loopback, where anyone could name any address.
            timeout_graceful_shutdown=2,
            timeout_keep_alive=75,  # Longer than clients and proxies keep one, or a call may meet our closing it.
            ws="websockets-sansio",
            ws_max_size=MB,
        )
        super().__init__(config)
        self._app = app

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        current_default_thread_limiter().total_tokens = _MOST_THREADS
        await super().startup(sockets)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.waiting.end()
        await super().shutdown(sockets)
