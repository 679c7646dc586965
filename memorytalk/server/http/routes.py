"""Delay FastAPI's preparation of each route until it is first needed.

Preparing a route means building a validator for each parameter and reply. For all our routes that takes about a second,
and most servers are never asked for most of them.
"""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from fastapi.routing import APIRoute
from starlette.routing import BaseRoute, Match, compile_path
from starlette.types import Receive, Scope, Send


class LazyRoute(BaseRoute):
    """This placeholder builds the real route, of class `kind`, on first use.

    That is when a request first matches its path, or when the API's schema is asked for.
    """

    def __init__(self, kind: type[APIRoute], path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        self.path = path
        self._pattern, _, _ = compile_path(path)
        self._prepare = partial(kind, path, endpoint, **options)

    @cached_property
    def prepared(self) -> APIRoute:
        return self._prepare()

    def matches(self, scope: Scope) -> tuple[Match, Scope]:
        return self.prepared.matches(scope) if self._pattern.match(scope["path"]) else (Match.NONE, {})

    async def handle(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.prepared.handle(scope, receive, send)
