"""One HTTP exchange on a socket. Importing `http.client` would take a fifth of a command's time."""

import io
import socket
from collections.abc import Mapping
from contextlib import suppress
from urllib.parse import SplitResult

from httptools import HttpParserError, HttpParserUpgrade, HttpResponseParser

_CONNECT_SECONDS = 10


def connect(url: SplitResult) -> socket.socket:
    is_secure = url.scheme == "https"
    connection = socket.create_connection((url.hostname, url.port or (443 if is_secure else 80)), _CONNECT_SECONDS)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if not is_secure:
        return connection
    import ssl

    return ssl.create_default_context().wrap_socket(connection, server_hostname=url.hostname)


def send(
    connection: socket.socket, method: str, base: SplitResult, route: str, headers: Mapping[str, str], body: bytes
) -> "Response":
    target, host = base.path + route, base.netloc if base.netloc.isascii() else base.netloc.encode("idna").decode()
    fields = {"Host": host, **headers, "Content-Length": len(body), "Accept-Encoding": "identity"}
    lines = [f"{method} {target} HTTP/1.1", *(f"{name}: {value}" for name, value in fields.items())]
    if " " in target or not all(line.isprintable() for line in lines):
        raise ValueError("the address or a header holds a space or a control character")
    with suppress(ConnectionError):  # The server may refuse a large body before it has all been sent.
        connection.sendall("\r\n".join([*lines, "", ""]).encode("latin-1") + body)
    return Response(connection)


class Response(io.RawIOBase):
    """Reads as its body. The `on_` methods are called by the parser."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._parser = connection, HttpResponseParser(self)
        self._body, self._is_whole = bytearray(), False
        self.status = 0
        self.headers: dict[str, str] = {}
        while self.status < 200:
            self._receive()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        while not (self._body or self._is_whole):
            self._receive()
        size = min(len(buffer), len(self._body))
        buffer[:size] = self._body[:size]
        del self._body[:size]
        return size

    def on_header(self, name: bytes, value: bytes) -> None:
        self.headers[name.decode("latin-1").lower()] = value.decode("latin-1")

    def on_headers_complete(self) -> None:
        self.status = self._parser.get_status_code()

    def on_body(self, data: bytes) -> None:
        self._body += data

    def on_message_complete(self) -> None:
        self._is_whole = self.status >= 200

    def _receive(self) -> None:
        if data := self._connection.recv(2**16):
            try:
                self._parser.feed_data(data)
            except (HttpParserError, HttpParserUpgrade) as error:
                raise ConnectionError("its answer is not HTTP") from error
        elif self.status >= 200 and not self.headers.keys() & {"content-length", "transfer-encoding"}:
            self._is_whole = True
        else:
            raise ConnectionError("it closed the connection before it had answered")
