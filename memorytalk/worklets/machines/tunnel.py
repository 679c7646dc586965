"""Forward the hook and MCP requests that arrive from a host to the server.

A *host* is another machine that runs agents for the server. Its requests go to the server's TCP port, which requires a
token, and never to the server's Unix socket, which trusts every caller.
"""

import re
import time
from collections.abc import Mapping
from contextlib import closing
from http import HTTPStatus
from http.client import HTTPConnection
from urllib.parse import urlsplit

from memorytalk.base.on_host.endpoint import TUNNEL_SECONDS
from memorytalk.hook import DEADLINE_HEADER

_PATHS = re.compile(r"/mcp|/api/hooks/\w[\w-]*(\?event=\w+)?", re.ASCII)
_HEADERS = re.compile(r"authorization|accept|content-type|mcp-[a-z-]+")


def post(
    server_url: str, path: str, headers: Mapping[str, str], body: bytes, seconds_left: float | None
) -> tuple[int, bytes]:
    """Forward one request to the server, and return the status and body. Only hooks and MCP are allowed.

    `seconds_left` is how much longer the caller will wait, and is passed on as a deadline.
    """
    if not _PATHS.fullmatch(path):
        return HTTPStatus.NOT_FOUND, b""
    forwarded_headers = {name: value for name, value in headers.items() if _HEADERS.fullmatch(name)}
    if seconds_left is not None:
        forwarded_headers[DEADLINE_HEADER] = str(time.time() + seconds_left)
    with closing(HTTPConnection(urlsplit(server_url).netloc, timeout=TUNNEL_SECONDS)) as connection:
        connection.request("POST", path, body, forwarded_headers)
        response = connection.getresponse()
        return response.status, response.read()
