"""Assemble the FastAPI application from the routers, the MCP endpoint, the web page and the gate.

The gate is the middleware that authenticates requests. The workbench holds the server's stores and services.
"""

from functools import cache
from typing import Any

from fastapi import FastAPI
from fastapi.openapi.utils import get_openapi
from fastapi_offline import FastAPIOffline

from memorytalk import __version__
from memorytalk.app.wiring import Workbench
from memorytalk.server.http import (
    agents,
    attention,
    auth,
    conversations,
    delivery,
    edit_conflicts,
    events,
    hosts,
    imports,
    instructions,
    laptops,
    mcp,
    memories,
    meta_history,
    meta_managers,
    metas,
    omp,
    page,
    recall,
    refusals,
    review,
    rules,
    sources,
    storage,
    sync,
    system,
    terminal,
    users,
    why,
    worklets,
    works,
)
from memorytalk.server.http.gate import OPEN_ROUTES, Gate
from memorytalk.server.http.routes import LazyRoute
from memorytalk.server.http.tool_access import ToolAccess
from memorytalk.server.long_polls import LongPolls
from memorytalk.server.parts import Parts


def create_app(bench: Workbench, host: str) -> FastAPI:
    # FastAPIOffline serves the assets of /docs itself, so that the page loads no script from another host.
    app: FastAPI = FastAPIOffline(title="memory.talk", version=__version__, redoc_url=None, redirect_slashes=False)
    app.state.parts = Parts([*vars(bench).values(), LongPolls()])
    for module in (
        meta_history,
        meta_managers,
        metas,  # Its `/{layer}/{path}` also matches some routes of the two modules above, so it must come after them.
        sync,
        edit_conflicts,
        recall,
        why,
        works,
        worklets,
        terminal,
        agents,
        conversations,
        hosts,
        review,
        attention,
        events,
        memories,
        instructions,
        imports,
        users,
        auth,
        sources,
        rules,
        laptops,
        delivery,
        storage,
        system,
    ):
        app.routes.extend(module.routes.routes)  # Not `include_router`: each route is built at its first use.
    mcp.install(app)
    omp.install(app)
    page.install(app)
    refusals.install(app)
    app.add_middleware(Gate, bench.accounts, ToolAccess(bench.settings), host, bench.settings.allowed_hosts)
    app.openapi = cache(lambda: _api_schema(app))  # type: ignore[method-assign]
    return app


def _api_schema(app: FastAPI) -> dict[str, Any]:
    # Every route of the API is a `LazyRoute`. The others, such as `/docs`, do not belong in the schema.
    routes = [route.prepared for route in app.routes if isinstance(route, LazyRoute)]
    schema = get_openapi(title=app.title, version=app.version, routes=routes)
    # The gate is a middleware, so FastAPI cannot see that it asks for a token.
    schema["components"]["securitySchemes"] = {"bearer": {"type": "http", "scheme": "bearer"}}
    schema["security"] = [{"bearer": []}]
    for path in OPEN_ROUTES:
        for operation in schema["paths"][path].values():
            operation["security"] = []
    return schema
