"""`/v1`: the Open Memory Protocol. Its replies have no envelope."""

from fastapi import FastAPI

from memorytalk.api.common import add_routes
from memorytalk.api.omp import conversations, distilling, exchange, health, memories
from memorytalk.api.tool_access import ToolAccess


def install(app: FastAPI) -> None:
    # For the gate. Made here, so that a bad setting stops the start rather than the first request.
    app.state.tool_access = ToolAccess(app.state.bench.settings)
    for module in (health, memories, exchange, conversations, distilling):
        add_routes(app, module.routes)
