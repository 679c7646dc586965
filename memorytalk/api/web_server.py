"""uvicorn, as we run it."""

import socket

import uvicorn
from fastapi import FastAPI


class WebServer(uvicorn.Server):
    def __init__(self, app: FastAPI) -> None:
        # No access log: paths and queries are what the team knows.
        super().__init__(uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=2))
        self._app = app

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._app.state.waiting.end()
        await super().shutdown(sockets)
