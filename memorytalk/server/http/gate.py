"""Authenticate every request before it is routed or its body is read, because the server can open shells.

A request needs a token, unless its route is open to all or it comes from the owner: the operating-system account that
owns the server's data folder, which calls over a Unix socket. OMP is the Open Memory Protocol, which is served under
`/v1`. A tool is another application, such as a chat client, whose restricted key works only on `/v1` and `/mcp`.
"""

from collections.abc import Collection
from contextlib import nullcontext, suppress

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from memorytalk.base import limits
from memorytalk.base.actor import Actor
from memorytalk.base.permissions import Permission, require
from memorytalk.base.phrases import Phrase
from memorytalk.errors import Forbidden, MemoryTalkError, TooLarge, Unauthorized
from memorytalk.server.http.origins import EXTENSION_ORIGIN, AllowedOrigins
from memorytalk.server.http.refusals import is_omp, refusal
from memorytalk.server.http.subprotocols import headers_of
from memorytalk.server.http.tool_access import ToolAccess
from memorytalk.users.accounts import Accounts

OPEN_ROUTES = {"/api/system/health", "/api/auth/status", "/api/auth/login", "/api/auth/redeem", "/v1/health"}
_POLICY_VIOLATION = 1008  # This is a WebSocket close code.
_GUARDED_PREFIXES = ("/api", "/v1", "/mcp")
_PROXY_AND_BROWSER_HEADERS = ("forwarded", "x-forwarded-", "x-real-ip", "via", "origin", "sec-fetch-")


class Gate:
    """This middleware checks a request's `Origin` and `Host` headers, and its token, rate and size.

    It leaves the token's user in `state.bearer`, for the routes to read.
    """

    def __init__(
        self, app: ASGIApp, accounts: Accounts, tools: ToolAccess, host: str, allowed_hosts: Collection[str]
    ) -> None:
        self._app = app
        self._accounts = accounts
        self._tools = tools
        self._origins = AllowedOrigins(host, allowed_hosts)
        # The CORS middleware goes outside the checks for two reasons. A preflight request has no token, so it must be
        # answered before them. And a refusal needs CORS headers too, or a browser extension could not read it.
        self._guard_with_cors = CORSMiddleware(
            self._guard,
            allow_origin_regex=EXTENSION_ORIGIN.pattern,
            allow_methods=["GET", "POST", "PUT", "DELETE"],
            allow_headers=["Authorization", "Content-Type"],
            expose_headers=["Retry-After"],
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        if scope["path"].startswith("//v1/"):  # A client sends this if its OMP_SERVER ends in a slash.
            scope["path"] = scope["path"][1:]
        if is_omp(scope["path"]) and EXTENSION_ORIGIN.fullmatch(Headers(scope=scope).get("origin", "")):
            return await self._guard_with_cors(scope, receive, send)
        return await self._guard(scope, receive, send)

    async def _guard(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            max_body_bytes = self._admit(scope, headers_of(scope))
        except MemoryTalkError as error:
            response = (
                refusal(error, scope["path"])
                if scope["type"] == "http"
                else WebSocketClose(_POLICY_VIOLATION, error.code)
            )
            return await response(scope, receive, send)
        return await self._app(scope, _limited(receive, max_body_bytes), _with_framing_denied(send))

    def _admit(self, scope: Scope, headers: Headers) -> int:
        """Raise if the request must be refused. Otherwise return the largest body that it may have, in bytes."""
        path = scope["path"]
        is_from_owner = _comes_from_owner(scope, headers)
        if not is_from_owner:
            self._origins.check(headers, allow_extensions=is_omp(path))
        is_open = path in OPEN_ROUTES or not path.startswith(_GUARDED_PREFIXES)
        bearer = None
        # An open route treats a bad token as no token.
        with suppress(Unauthorized, Forbidden) if is_open else nullcontext():
            bearer = self._bearer(headers, path)
        if not (bearer or is_from_owner or is_open):
            raise Unauthorized(
                Phrase("request.token_missing", "This needs a token."),
                hint="Run `memory.talk login NAME`, or send a key from `memory.talk key create` as a bearer token.",
            )
        if bearer and not is_open and (is_omp(path) or bearer.is_rate_limited):
            self._tools.rate_limit.count(bearer.key or bearer.name)
        scope.setdefault("state", {}).update(bearer=bearer, is_owner=is_from_owner and "authorization" not in headers)
        limit = limits.ANONYMOUS_REQUEST_BYTES if is_open else _body_limit(path)
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        return limit

    def _bearer(self, headers: Headers, path: str) -> Actor | None:
        """Return the actor whose token the request carries, if it has one. Raise if the token may not use this path."""
        if "authorization" not in headers:
            return None
        scheme, _, token = headers["authorization"].partition(" ")
        token = token.strip(" \t") if scheme.lower() == "bearer" else ""
        # The token is either the fixed key in OMP_API_KEY, or a token that was issued to an account.
        actor = self._tools.holder(token) or self._accounts.bearer(token)
        if actor.proof == "hook" and not path.startswith(("/api/hooks/", "/api/capture/", "/api/auth/logout")):
            raise Forbidden(
                Phrase("request.hook_key_not_allowed", "A hook's key can only get briefs and upload conversations."),
                hint="Run `memory.talk login NAME`.",
            )
        # Every caller except a tool has READ_WORKS, so this one check shuts a tool's key out of all of `/api`.
        if path.startswith("/api"):
            require(actor, Permission.READ_WORKS)
        return actor


def _comes_from_owner(scope: Scope, headers: Headers) -> bool:
    """Return whether the request came directly over the Unix socket in the server's data folder.

    Only the account that owns that folder can reach the socket, so such a request needs no token. The owner may have
    pointed a proxy at the socket, so a request with a proxy's or a browser's headers does not count.
    """
    by_socket = scope["server"] is not None and scope["server"][1] is None  # A Unix socket has no port.
    return by_socket and not any(name.startswith(_PROXY_AND_BROWSER_HEADERS) for name in headers)


def _body_limit(path: str) -> int:
    if path == "/v1/import":
        return limits.IMPORT_REQUEST_BYTES
    # An "origin file" is an uploaded document, such as a contract. It has nothing to do with the `Origin` header.
    return limits.ORIGIN_REQUEST_BYTES if path.startswith("/api/metas/origin/") else limits.REQUEST_BYTES


def _limited(receive: Receive, limit: int) -> Receive:
    """Enforce the size limit while the body arrives, because a chunked body declares no length."""
    received = 0

    async def receive_within_limit() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit).message)
        return message

    return receive_within_limit


def _with_framing_denied(send: Send) -> Send:
    """Add `X-Frame-Options: DENY` to every response.

    The web page shows other sites in frames. If such a frame loaded one of our responses, it would share our origin.
    """

    async def send_with_header(message: Message) -> None:
        if message["type"] == "http.response.start":
            message["headers"] = [*message.get("headers", ()), (b"x-frame-options", b"DENY")]
        await send(message)

    return send_with_header


def _too_large(limit: int) -> TooLarge:
    hint = "Send less at once. An object's file may have 1 MB, an origin file 25 MB."
    return TooLarge(Phrase("request.too_large", "The request is larger than {:,} bytes.", limit), hint=hint)
