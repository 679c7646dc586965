"""The stdio bridge. It relays each line to /mcp, and so needs no SDK and starts quickly."""

import base64
import json
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path
from typing import Any

from memorytalk.cli.base import Group, session
from memorytalk.client.connection import Connection, encoded
from memorytalk.errors import MemoryTalkError, error_from_code

commands = Group()

Message = dict[str, Any]
_PARSE_ERROR, _INVALID_REQUEST, _SERVER_ERROR = -32700, -32600, -32000


@commands.command()
def mcp() -> None:
    """Serve the agents' tools over standard input and output, for an MCP client to start."""
    given = session()
    bridge = Bridge(lambda: McpConnection(given.server, token=given.token, user=given.user, work=given.work, home=None))
    for line in sys.stdin.buffer:
        if line.strip():
            # A thread each, so that a long `wait` holds up no other call.
            threading.Thread(target=bridge.relay, args=[line]).start()


class McpConnection(Connection):
    def post(self, message: Message, headers: dict[str, str]) -> Message | None:
        """The server's answer. A notification has none."""
        headers = headers | {"Accept": "application/json, text/event-stream"}
        if self.is_local:
            with suppress(OSError):  # The directory may have been removed.
                headers["X-Memory-Talk-Directory"] = encoded(str(Path.cwd()))
        status, body = self._exchange("POST", "/mcp", json.dumps(message).encode(), self.timeout, headers)
        if status == HTTPStatus.ACCEPTED:
            return None
        with suppress(ValueError):
            match json.loads(body):
                case {"jsonrpc": _} as answer:
                    return dict(answer)
                case {"error": str(code), "message": str(cause), "hint": str(hint)}:
                    raise error_from_code(code, cause, hint)
        raise self._stranger(status)


class Bridge:
    def __init__(self, connect: Callable[[], McpConnection]) -> None:
        self._connect = connect  # Anew for each message: the server may have started, or moved, since the last.
        self._agreed_version: str | None = None
        self._writing = threading.Lock()

    def relay(self, line: bytes) -> None:
        if answer := self._answer(line):
            with self._writing, suppress(BrokenPipeError):
                print(json.dumps(answer), flush=True)

    def _answer(self, line: bytes) -> Message | None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return _error(_PARSE_ERROR, "The line is not JSON. Send one JSON-RPC message on each line.")
        if not isinstance(message, dict):
            return _error(_INVALID_REQUEST, "The line is not a JSON object. Send one message on each line.")
        try:
            answer = self._connect().post(message, self._routing(message))
        except MemoryTalkError as error:
            answer = _error(_SERVER_ERROR, f"{error.message} {error.hint}")
        match answer:
            case {"result": {"protocolVersion": str(version)}}:
                self._agreed_version = version
        # A refusal of the whole request comes without an id, and the client would wait for ever.
        return answer | {"id": message["id"]} if answer and "id" in message and "method" in message else None

    def _routing(self, message: Message) -> dict[str, str]:
        """What HTTP repeats in headers. Since 2026, each request names its version; before, a handshake did."""
        values = {"Mcp-Protocol-Version": self._agreed_version, "Mcp-Method": message.get("method")}
        match message:
            case {"params": {"_meta": {"io.modelcontextprotocol/protocolVersion": version}}}:
                values["Mcp-Protocol-Version"] = version
        match message:
            case {"params": {"name": name}} | {"params": {"uri": name}}:
                values["Mcp-Name"] = name
        return {header: _header_value(value) for header, value in values.items() if isinstance(value, str)}


def _header_value(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip():
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _error(code: int, message: str) -> Message:
    return {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
