"""Find the server, authenticate to it, and make HTTP requests for all the parts of the client.

A home is the folder that holds an installation's data. On the server's machine, it records the server's address. On any
machine, it stores the tokens of the user's sign-ins.
"""

import json
import os
import socket
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from http.client import HTTPConnection, HTTPException, HTTPResponse, HTTPSConnection
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

from memorytalk.base import limits
from memorytalk.base.environment import agent_in
from memorytalk.base.home import AGENT_PROCESSES, Home
from memorytalk.base.settings import Settings
from memorytalk.client.credentials import Credentials
from memorytalk.client.decoder import decode
from memorytalk.errors import Invalid, NotFound, Unreachable, error_from_code

if TYPE_CHECKING:
    from memorytalk.base.repositories import Identity

T = TypeVar("T")
_CONNECT_SECONDS = 10
_ANSWER_SECONDS = 300


def encoded(text: str) -> str:
    """Percent-encode a text as one segment of a URL's path. An empty text is an error."""
    if not text:
        raise Invalid("An id or a path is empty.", hint="Check that the shell variable is set.")
    return quote(text, safe="", errors="surrogateescape")


def encoded_id(text: str, *, beside: tuple[str, ...] = ()) -> str:
    """Encode an id for a URL's path, and raise `NotFound` if it would reach another route.

    `beside` lists the fixed routes at the same level, such as `search` in `/memories/search`, which an id must not
    equal. An id must not contain a slash either, even an encoded one, because the server decodes a path before routing.
    """
    if text in beside:
        raise NotFound(f"Nothing has the id {text!r}.", hint="Give an id, or a unique prefix or suffix of one.")
    if "/" in text:
        raise NotFound(f"Nothing has the id or name {text!r}.", hint="Give it without a slash.")
    return encoded(text)


class Connection:
    """A connection holds a server's address and the caller's identity, and opens a socket for each request.

    The home's own server is reached through its Unix socket (`is_local`), and any other over HTTP or HTTPS.
    """

    def __init__(
        self,
        server: str | None,
        *,
        token: str | None,
        user: str | None,
        work: str | None,
        home: str | PathLike[str] | None,
    ) -> None:
        settings = Settings()
        self.home = Home(Path(home).expanduser().absolute()) if home else settings.home
        record = self.home.server()
        # A worklet is an agent or a shell that this home's server started. It ignores MEMORY_TALK_SERVER, because the
        # server may have restarted on another port since that variable was set.
        is_worklet = record and settings.text("WORKLET")
        address = server
        if not (address or home or is_worklet):
            address = settings.text("SERVER")
        # If no server has ever run on this home, use the server that the user last signed in to.
        if not (address or self.home.is_claimed):
            address = Credentials.remembered_server(self.home)
        url = _server_url(address) if address else ""
        own_url = record.url if record else ""
        # The home's own server is reached through its Unix socket, even if it was named by its URL. That way no request
        # can go to another program that has taken its TCP port.
        self.is_local = not url or (url.replace("//localhost:", "//127.0.0.1:") == own_url and self.home.in_use())
        self.url = own_url if self.is_local else url
        self.credentials = Credentials(self.home, self.url)
        self.user = user or settings.text("USER") or self.credentials.current
        self.token = token or settings.text("TOKEN") or (None if self.is_local else self.credentials.token(self.user))
        self.work = work or settings.text("WORK") or None
        self._agent = agent_in(settings.environment) or (None if self.is_local else _ancestor_agent(self.home))
        self.timeout: float = _ANSWER_SECONDS

    @cached_property
    def repository(self) -> "Identity | None":
        """Identify the repository of the current directory, for a server on another machine."""
        from memorytalk.base.repositories import identify_for_server

        with suppress(OSError):
            return identify_for_server(Path.cwd(), self.home.path)
        return None

    def get(self, kind: type[T], route: str, /, **query: Any) -> T:
        return self.request(kind, "GET", route, query=query)

    def send(self, kind: type[T], method: str, route: str, /, **body: Any) -> T:
        return self.request(kind, method, route, body=body)

    def request(
        self,
        kind: type[T],
        method: str,
        route: str,
        *,
        query: Mapping[str, Any] | None = None,
        body: Mapping[str, Any] | None = None,
    ) -> T:
        """Make a request, and decode the reply's data as `kind`. None values are omitted, so server defaults apply."""
        query = _without_none(query or {})
        target = f"/api{route}?{urlencode(query, doseq=True, errors='surrogateescape')}".removesuffix("?")
        payload = None
        if body is not None:
            payload = json.dumps(_without_none(body), ensure_ascii=False).encode(errors="surrogateescape")
        # A request with `wait` lets the server delay its reply for that many seconds, so extend the timeout.
        wait_seconds = query.get("wait") or (body or {}).get("wait") or 0
        # If `wait` is out of range, the server refuses the request at once, so no extra time is needed.
        wait_seconds = wait_seconds if 0 <= wait_seconds <= limits.WAIT_SECONDS else 0
        status, answer = self._exchange(method, target, payload, self.timeout + wait_seconds)
        return self._read(kind, status, answer)

    def stream(self, route: str, headers: Mapping[str, str]) -> Iterator[str]:
        """Yield the lines of an event stream as they arrive."""
        with self._response("GET", f"/api{route}", payload=None, timeout=self.timeout, extra=headers) as response:
            if response.headers.get("content-type", "").startswith("text/event-stream"):
                yield from (line.decode().rstrip("\r\n") for line in response)
                return
            status, answer = response.status, response.read()
        self._read(object, status, answer)  # This raises the server's error, if the reply is one.
        raise self._not_our_server(status)

    def _read(self, kind: type[T], status: int, answer: bytes) -> T:
        """Decode a reply's data as `kind`, or raise the error that the reply describes."""
        try:
            reply = json.loads(answer)
            if status < 400:
                result: T = decode(kind, reply["data"])
                return result
            refusal = error_from_code(reply["error"], reply["message"], reply.get("hint", ""))
        except (ValueError, LookupError, TypeError) as error:
            raise self._not_our_server(status) from error
        raise refusal

    def _exchange(
        self, method: str, target: str, payload: bytes | None, timeout: float, extra: Mapping[str, str] | None = None
    ) -> tuple[int, bytes]:
        with self._response(method, target, payload, timeout, extra) as response:
            return response.status, response.read()

    @contextmanager
    def _response(
        self, method: str, target: str, payload: bytes | None, timeout: float, extra: Mapping[str, str] | None
    ) -> Iterator[HTTPResponse]:
        headers = {"Content-Type": "application/json", **(extra or {})}
        if self.token:
            headers["Authorization"] = f"Bearer {quote(self.token, errors='replace')}"
        elif self.user and self.is_local:
            headers["X-Memory-Talk-User"] = encoded(self.user)
        if self.work:
            headers["X-Memory-Talk-Work"] = encoded(self.work)
        if self._agent:
            headers["X-Memory-Talk-Agent"] = encoded(self._agent)
        with suppress(OSError):  # The directory may have been removed.
            if self.is_local and "X-Memory-Talk-Directory" not in headers:
                headers["X-Memory-Talk-Directory"] = encoded(str(Path.cwd()))
        if not self.is_local:
            from memorytalk.base.repositories import header_for

            headers |= header_for(self.repository)
        try:
            with closing(self._connect()) as connection:
                connection.sock.settimeout(timeout)
                with suppress(ConnectionError):  # The server may refuse a large body before it has all been sent.
                    connection.request(method, urlsplit(self.url).path + target, payload, headers)
                with connection.getresponse() as response:
                    yield response
        except (OSError, ValueError, HTTPException) as error:
            raise self._unreachable(error) from error

    def _connect(self) -> HTTPConnection:
        if self.is_local:
            connection = HTTPConnection("localhost")
            with socket.socket(socket.AF_UNIX) as unix_socket:
                unix_socket.connect(str(self.home.socket("server")))
                connection.sock = unix_socket.dup()  # The `with` closes the original, even if connecting fails.
            return connection
        url = urlsplit(self.url)
        connection_class = HTTPSConnection if url.scheme == "https" else HTTPConnection
        connection = connection_class(url.netloc, timeout=_CONNECT_SECONDS)
        connection.connect()
        return connection

    def _not_our_server(self, status: int) -> Unreachable:
        return Unreachable(
            f"{self.url} answered with status {status}, but not as a memory.talk server would.",
            hint="Check --server or MEMORY_TALK_SERVER.",
        )

    def _unreachable(self, error: Exception) -> Unreachable:
        if not self.is_local:
            return Unreachable(f"Cannot reach {self.url}: {error}.", hint="Check --server or MEMORY_TALK_SERVER.")
        if self.home.in_use():
            return Unreachable(f"The server did not answer: {error}.", hint="See `memory.talk server logs`.")
        return Unreachable(
            f"No server is running on {self.home.path}.",
            hint="Start one with `memory.talk server start`, or name another with --server.",
        )


def _ancestor_agent(home: Home) -> str | None:
    """Return the name of the agent that this process descends from, if any.

    A local server works this out from the caller's process id. A remote server cannot, so it has to be told.
    """
    if not (home.path / AGENT_PROCESSES).is_dir():
        return None
    from memorytalk.base.agent_processes import AgentProcesses  # psutil is slow to import.

    return AgentProcesses(home.path).agent_above(os.getpid())


def _server_url(address: str) -> str:
    """Validate a server's address, adding `http://` if it has no scheme.

    A malformed address is refused and never repaired, because a wrongly guessed host would be sent the token.
    """
    url = address if "://" in address else f"http://{address}"
    with suppress(ValueError):
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and "@" not in parts.netloc:
            return url.rstrip("/")
    raise Invalid(f"{address!r} is not a server's address.", hint="Write it as http://host:port.")


def _without_none(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
