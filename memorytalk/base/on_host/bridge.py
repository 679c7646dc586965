"""Serve MCP over stdin and stdout by relaying each line to the server's /mcp. It needs no SDK, and starts quickly."""

from __future__ import annotations

import base64
import json
import os
import socket
import sys
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from typing import Any

from memorytalk.hook import socket_path

_PARSE_ERROR, _INVALID_REQUEST, _SERVER_ERROR = -32700, -32600, -32000


class Undelivered(Exception):
    """A message could not be delivered. The exception's text is shown to the agent."""


class Bridge:
    def __init__(self, post: Callable[[bytes, dict[str, str]], tuple[int, bytes]]) -> None:
        self._post = post
        self._agreed_version: str | None = None
        self._stdout_lock = threading.Lock()
        # Each thread whose answer the client still wants, with the id of its request.
        self._awaited: dict[threading.Thread, object] = {}

    def serve(self) -> None:
        for line in sys.stdin.buffer:
            if line.strip():
                self._dispatch(line)
        for relay in self._awaited.copy():
            relay.join()

    def _dispatch(self, line: bytes) -> None:
        """Handle one line. Lines are handled in order, so that a cancellation never overtakes its request."""
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            self._write(_error(_PARSE_ERROR, "The line is not JSON. Send one JSON-RPC message on each line."))
            return
        if not isinstance(message, dict):
            self._write(_error(_INVALID_REQUEST, "The line is not a JSON object. Send one message on each line."))
        elif message.get("method") == "notifications/cancelled" and "id" not in message:
            self._cancel(_value_at(message, "params", "requestId"))
        else:
            # Each request has its own thread, so that a long call such as the `wait` tool delays no other call.
            relay = threading.Thread(target=self._relay, args=[message], daemon=True)
            self._awaited[relay] = message.get("id")
            relay.start()

    def _cancel(self, request_id: object) -> None:
        """Drop the answer to a request.

        The server is not told, because it has no sessions and would not know the id.
        """
        for relay, awaited_id in self._awaited.copy().items():
            if request_id is not None and awaited_id == request_id:
                self._awaited.pop(relay, None)

    def _relay(self, message: dict[str, Any]) -> None:
        relay = threading.current_thread()
        if (answer := self._answer(message)) and relay in self._awaited:
            self._write(answer)
        self._awaited.pop(relay, None)

    def _write(self, answer: dict[str, Any]) -> None:
        with self._stdout_lock, suppress(BrokenPipeError):
            print(json.dumps(answer), flush=True)

    def _answer(self, message: dict[str, Any]) -> dict[str, Any] | None:
        try:
            answer = _parse_response(*self._post(json.dumps(message).encode(), self._headers(message)))
        except Undelivered as error:
            answer = _error(_SERVER_ERROR, str(error))
        self._agreed_version = _text_at(answer, "result", "protocolVersion") or self._agreed_version
        # Copy the request's id into the answer. A refusal of the whole request has none, and without it the client
        # would wait for ever.
        return {**answer, "id": message["id"]} if answer and "id" in message and "method" in message else None

    def _headers(self, message: dict[str, Any]) -> dict[str, str]:
        """Build the HTTP headers that repeat parts of a message.

        In the MCP versions since 2026, each request names its protocol version. With an older client, the version is
        the one that the handshake agreed on.
        """
        version = _text_at(message, "params", "_meta", "io.modelcontextprotocol/protocolVersion")
        values = {
            "Accept": "application/json, text/event-stream",
            "Mcp-Protocol-Version": version or self._agreed_version,
            "Mcp-Method": _text_at(message, "method"),
            "Mcp-Name": _text_at(message, "params", "name") or _text_at(message, "params", "uri"),
        }
        return {header: _header_value(value) for header, value in values.items() if value is not None}


def through_tunnel(body: bytes, headers: dict[str, str]) -> tuple[int, bytes]:
    """Post to /mcp from a host, through the Unix socket that is tunnelled to the server."""
    our_headers = {"Content-Type": "application/json", "Authorization": f"Bearer {os.environ['MEMORY_TALK_TOKEN']}"}
    try:
        with closing(HTTPConnection("localhost")) as connection:
            connection.sock = socket.socket(socket.AF_UNIX)
            connection.sock.connect(socket_path(os.environ["MEMORY_TALK_HOME"], "server"))
            connection.request("POST", "/mcp", body, {**headers, **our_headers})
            response = connection.getresponse()
            return response.status, response.read()
    except (OSError, HTTPException) as error:
        raise Undelivered("The link to the memory.talk server is down. Go on, and try again later.") from error


def _parse_response(status: int, body: bytes) -> dict[str, Any] | None:
    """Parse the server's response. Return None for a notification, which has no answer."""
    if status == HTTPStatus.ACCEPTED:
        return None
    with suppress(ValueError, LookupError, TypeError):
        if "jsonrpc" in (answer := dict(json.loads(body))):
            return answer
        # This is the server's own error format. If the body is not that either, the error below is raised.
        raise Undelivered(f"{answer['message']} {answer['hint']}")
    raise Undelivered(f"The answer, with status {status}, is not from memory.talk. Check the server's address.")


def _value_at(value: object, *names: str) -> object:
    for name in names:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text_at(value: object, *names: str) -> str | None:
    found = _value_at(value, *names)
    return found if isinstance(found, str) else None


def _header_value(text: str) -> str:
    if text.isascii() and text.isprintable() and text == text.strip():
        return text
    return f"=?base64?{base64.b64encode(text.encode(errors='replace')).decode()}?="


def _error(code: int, message: str) -> dict[str, Any]:
    return {"jsonrpc": "2.0", "id": None, "error": {"code": code, "message": message}}
