"""uvicorn, as we run it."""

import asyncio
import socket
from typing import Any, cast

import uvicorn
from fastapi import FastAPI

from memorytalk.limits import MB


class WebServer(uvicorn.Server):
    def __init__(self, app: FastAPI, trusted_proxies: list[str]) -> None:
        config = uvicorn.Config(
            app,
            log_config=None,
            access_log=False,  # Paths and queries are what the team knows.
            forwarded_allow_ips=trusted_proxies,  # By default loopback, where anyone could name any address.
            timeout_graceful_shutdown=2,
            ws=cast(type[asyncio.Protocol], _web_socket),
            ws_max_size=MB,
        )
        super().__init__(config)
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.waiting.end()
        await super().shutdown(sockets)


def _web_socket(**arguments: Any) -> asyncio.Protocol:
    """Imported for the first terminal, so that a server without one does not carry it."""
    from uvicorn.protocols.websockets.websockets_sansio_impl import WebSocketsSansIOProtocol

    return WebSocketsSansIOProtocol(**arguments)
