"""`/mcp`: MCP over streamable HTTP."""

from importlib import import_module
from types import ModuleType

from fastapi import FastAPI, Request
from starlette.concurrency import run_in_threadpool
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from memorytalk.server.http.common import caller
from memorytalk.server.mcp.tool import Call


def install(app: FastAPI) -> None:
    app.router.routes.append(Route("/mcp", _Endpoint(), methods=["POST"]))


class _Endpoint:
    """A class, since Starlette would not hand a function the raw request."""

    _tools: ModuleType | None = None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        bench, waiting = request.app.state.bench, request.app.state.waiting
        call = Call(bench, waiting, await caller(request, bench))
        # The SDK takes most of a second to import, which would delay every start.
        self._tools = self._tools or await run_in_threadpool(import_module, "memorytalk.server.mcp.server")
        await self._tools.serve(call, scope, receive, send)
