"""Serve MCP over streamable HTTP at `/mcp`."""

from importlib import import_module
from types import ModuleType

from fastapi import FastAPI, Request
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from memorytalk.server.http.common import caller
from memorytalk.server.mcp.tool import Call
from memorytalk.server.parts import parts_of


def install(app: FastAPI) -> None:
    app.router.routes.append(Route("/mcp", _Endpoint(), methods=["POST"]))


class _Endpoint:
    """The endpoint is a class because Starlette passes the raw ASGI call to an instance, but not to a function."""

    _server_module: ModuleType | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        call = Call(await caller(request))
        # The SDK takes most of a second to import, which would delay every start.
        if self._server_module is None:
            self._server_module = await run_in_threadpool(import_module, "memorytalk.server.mcp.server")
        await self._server_module.serve(call, parts_of(request), scope, receive, send)
