"""Read the token of a WebSocket request from its list of subprotocols.

The token travels there because a browser cannot set a WebSocket's headers, and a token in the URL would end up in logs.
"""

from starlette.datastructures import Headers
from starlette.types import Scope

_BEARER = "bearer."


def headers_of(scope: Scope) -> Headers:
    """Return the request's headers, with a `bearer.TOKEN` subprotocol added as an `Authorization` header."""
    tokens = [name.removeprefix(_BEARER) for name in scope.get("subprotocols", ()) if name.startswith(_BEARER)]
    return Headers(raw=[*scope["headers"], *((b"authorization", f"Bearer {token}".encode()) for token in tokens)])
