"""Who gets in. The server opens shells, so every request passes here before it is routed, or even read."""

import ipaddress
import socket
from collections.abc import Collection
from contextlib import suppress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from memorytalk import limits
from memorytalk.actor import Actor
from memorytalk.api.refusals import refusal
from memorytalk.errors import Forbidden, MemoryTalkError, TooLarge, Unauthorized
from memorytalk.text import shorten
from memorytalk.users.accounts import Accounts

OPEN_ROUTES = {"/api/system/health", "/api/auth/status", "/api/auth/login"}
_GUARDED_PREFIXES = ("/api", "/v1", "/mcp")


class Gate:
    def __init__(self, app: ASGIApp, accounts: Accounts, host: str, allowed_hosts: Collection[str]) -> None:
        self._app, self._accounts = app, accounts
        self._names = {"localhost", host.lower(), *(_hostname(name.rpartition("://")[2]) for name in allowed_hosts)} - {
            ""
        }
        self._public = not _is_loopback(host)
        if self._public:
            self._names.add(socket.gethostname().lower())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)
        try:
            limit = self._admit(scope, Headers(scope=scope))
        except MemoryTalkError as error:
            answer = refusal(error) if scope["type"] == "http" else WebSocketClose(1008, error.code)
            return await answer(scope, receive, send)
        return await self._app(scope, _limited(receive, limit), send)

    def _admit(self, scope: Scope, headers: Headers) -> int:
        """Returns how many bytes of body the request may have."""
        path = scope["path"]
        # Only the home's owner can reach the Unix socket, and no browser can.
        by_socket = scope["server"] is not None and scope["server"][1] is None
        if not by_socket:
            self._check_origin(headers)
        is_open = path in OPEN_ROUTES or not path.startswith(_GUARDED_PREFIXES)
        bearer = None
        with suppress(*[Unauthorized, Forbidden] if is_open else []):
            bearer = self._bearer(headers, path)
        if not (bearer or by_socket or is_open):
            raise Unauthorized(
                "This needs a token.",
                hint="Run `memory.talk login NAME`, or send a key from `memory.talk key create` as a bearer token.",
            )
        scope.setdefault("state", {}).update(bearer=bearer, is_owner=by_socket and "authorization" not in headers)
        limit = limits.ORIGIN_REQUEST_BYTES if path.startswith("/api/metas/origin/") else limits.REQUEST_BYTES
        limit = limits.ANONYMOUS_REQUEST_BYTES if is_open else limit
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)
        return limit

    def _bearer(self, headers: Headers, path: str) -> Actor | None:
        if "authorization" not in headers:
            return None
        kind, _, token = headers["authorization"].partition(" ")
        actor = self._accounts.bearer(token.strip() if kind.lower() == "bearer" else "")
        if actor.proof == "tool" and path.startswith("/api"):
            raise Forbidden("A tool's key reaches memories and recall only.", hint="Use a key made without --tool.")
        return actor

    def _check_origin(self, headers: Headers) -> None:
        """A page on another site must not drive this server, whether by its own name for it or by ours."""
        host = headers.get("host", "").lower()
        if not self._is_ours(_hostname(host)):
            raise Forbidden(
                f"This server does not answer to the host {shorten(host)!r}.",
                hint="Add the name to MEMORY_TALK_ALLOWED_HOSTS, and restart.",
            )
        if headers.get("origin", f"http://{host}").lower() not in (f"http://{host}", f"https://{host}"):
            raise Forbidden("Requests from other sites are refused.", hint="Open the server's own page.")

    def _is_ours(self, name: str) -> bool:
        # Only a name can be made to point here by someone else; an address cannot.
        return name in self._names or _is_loopback(name) or (self._public and _address(name) is not None)


def _limited(receive: Receive, limit: int) -> Receive:
    """A body sent in chunks declares no length."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise HTTPException(413, _too_large(limit).message)
        return message

    return counting


def _too_large(limit: int) -> TooLarge:
    return TooLarge(
        f"The request is larger than {limit:,} bytes.", hint="An object's file may have 1 MB, an origin file 25 MB."
    )


def _hostname(host: str) -> str:
    try:
        return "" if "@" in host else urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _address(name: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(name)
    except ValueError:
        return None


def _is_loopback(name: str) -> bool:
    return name == "localhost" or ((address := _address(name)) is not None and address.is_loopback)
