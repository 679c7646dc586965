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
    """This ASGI application passes each request to the MCP SDK.

    It is a class because Starlette calls an object with the raw ASGI arguments, which the SDK needs. It would call a
    function with a `Request` instead.
    """

    _server_module: ModuleType | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        call = Call(await caller(request))
        # The SDK takes most of a second to import, which would delay every start.
        if self._server_module is None:
            self._server_module = await run_in_threadpool(import_module, "memorytalk.server.mcp.server")
        await self._server_module.serve(call, parts_of(request), scope, receive, send)
