"""`/v1`: the Open Memory Protocol. Its replies have no envelope."""

from fastapi import FastAPI

from memorytalk.server.http.omp import conversations, exchange, health, memories, model_routes
from memorytalk.server.http.tool_access import ToolAccess


def install(app: FastAPI) -> None:
    # For the gate. Made here, so that a bad setting stops the start rather than the first request.
    app.state.tool_access = ToolAccess(app.state.bench.settings)
    for module in (health, memories, exchange, conversations, model_routes):
        app.routes.extend(module.routes.routes)
