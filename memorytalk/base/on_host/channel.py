"""A channel carries remote calls in both directions over one pair of pipes, as one line of JSON each."""

from __future__ import annotations

import base64
import itertools
import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import IO, Any

_LINE_BYTES = 64 * 1024 * 1024


class Closed(Exception):
    """The channel closed, or the call timed out. The call may or may not have been carried out."""


class Channel:
    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes], answer: Callable[[str, list[Any]], object]) -> None:
        self._incoming, self._outgoing, self._answer = incoming, outgoing, answer
        self._numbers = itertools.count()
        self._waiting: dict[int, SimpleQueue[dict[str, Any] | None]] = {}
        # A separate thread writes the queued lines, so that a full pipe cannot block a caller past its timeout.
        self._outbox: SimpleQueue[bytes] = SimpleQueue()
        self.is_open = True

    def call(self, name: str, *arguments: object, seconds: float) -> Any:
        number = next(self._numbers)
        replies = self._waiting.setdefault(number, SimpleQueue())
        try:
            self._send({"number": number, "call": name, "arguments": arguments})
            reply = replies.get(timeout=seconds) if self.is_open else None
        except Empty:
            reply = None
        finally:
            del self._waiting[number]
        if reply is None:
            raise Closed
        if "error" in reply:
            raise OSError(*reply["error"])
        return reply["result"]

    def listen(self) -> None:
        """Read and dispatch messages until the other side closes the pipe."""
        threading.Thread(target=self._write, daemon=True).start()
        try:
            while line := self._incoming.readline(_LINE_BYTES):
                with suppress(ValueError, LookupError, TypeError):  # A login script may print something first.
                    self._dispatch(json.loads(line, object_hook=_decoded))
        finally:
            self.close()

    def close(self) -> None:
        self.is_open = False
        # An empty line ends the writing thread, and None tells each waiting caller that no answer will come.
        self._outbox.put(b"")
        for replies in list(self._waiting.values()):
            replies.put(None)

    def _dispatch(self, message: dict[str, Any]) -> None:
        if "call" in message:
            threading.Thread(target=self._reply, args=[message], daemon=True).start()
        else:
            self._waiting[message["number"]].put(message)

    def _reply(self, message: dict[str, Any]) -> None:
        try:
            outcome = {"result": self._answer(message["call"], message["arguments"])}
        except OSError as error:
            outcome = {"error": [error.errno, error.strerror or str(error)]}
        except Exception as error:  # noqa: BLE001
            outcome = {"error": [None, type(error).__name__]}  # Silence would be taken for a lost link.
        self._send({"number": message["number"], **outcome})

    def _send(self, message: dict[str, Any]) -> None:
        # The leading newline separates the message from any unfinished line that a login script has printed.
        self._outbox.put(b"\n" + json.dumps(message, default=_encoded).encode() + b"\n")

    def _write(self) -> None:
        with suppress(OSError), self._outgoing:
            while line := self._outbox.get():
                self._outgoing.write(line)
                self._outgoing.flush()


def _encoded(value: Any) -> object:
    return {"$bytes": base64.b64encode(value).decode()} if isinstance(value, bytes) else os.fspath(value)


def _decoded(value: dict[str, Any]) -> object:
    return base64.b64decode(value["$bytes"]) if "$bytes" in value else value
