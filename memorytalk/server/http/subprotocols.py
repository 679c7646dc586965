"""A browser cannot set headers on a WebSocket, and URLs end up in logs. So its token comes as a subprotocol."""

from starlette.datastructures import Headers
from starlette.types import Scope

_BEARER = "bearer."


def headers_of(scope: Scope) -> Headers:
    """The request's headers, with such a token as `Authorization`."""
    tokens = [name.removeprefix(_BEARER) for name in scope.get("subprotocols", ()) if name.startswith(_BEARER)]
    return Headers(raw=[*scope["headers"], *((b"authorization", f"Bearer {token}".encode()) for token in tokens)])
