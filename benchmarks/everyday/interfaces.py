"""The ways in which people and agents call a server. Each returns the answer as text, and raises on a refusal."""

import json
import shlex
import subprocess
import sys
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPConnection
from pathlib import Path
from typing import IO, Any
from urllib.parse import quote, urlencode, urlsplit

from benchmarks.everyday.homes import Home
from benchmarks.servers import PROGRAM
from memorytalk.hook import hook_command


@dataclass(frozen=True)
class Request:
    route: str
    query: Mapping[str, object] = field(default_factory=dict)
    body: Mapping[str, object] | None = None


class Http:
    """One TCP connection with a key, kept open as a browser keeps it."""

    def __init__(self, url: str, token: str) -> None:
        self.url, self.token = url, token
        self._connection, self._used_at = HTTPConnection(urlsplit(url).netloc), 0.0

    def __call__(self, request: Request) -> str:
        if time.monotonic() - self._used_at > 4:  # A server closes a connection that is idle for five seconds.
            self._connection.close()
        headers = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        target = f"/api{quote(request.route)}?{urlencode(request.query)}"
        body = json.dumps(request.body).encode() if request.body else None
        self._connection.request("POST" if body else "GET", target, body, headers)
        reply = self._connection.getresponse()
        answer, self._used_at = reply.read().decode(), time.monotonic()
        assert reply.status < 300, answer
        return answer


@dataclass
class Mcp:
    """A session with `memory.talk mcp`, over its standard input and output."""

    requests: IO[str]
    replies: IO[str]

    def send(self, method: str, **params: object) -> Any:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=self.requests)
        reply = json.loads(self.replies.readline())
        assert "result" in reply, reply
        assert not reply["result"].get("isError"), reply
        return reply["result"]

    def __call__(self, tool: str, arguments: Mapping[str, object]) -> str:
        return str(self.send("tools/call", name=tool, arguments=arguments)["content"][0]["text"])


@contextmanager
def mcp_session(home: Home) -> Iterator[Mcp]:
    environment = home.server.environment | {"MEMORY_TALK_WORK": home.sample().work}
    pipe = subprocess.PIPE
    with subprocess.Popen(
        [PROGRAM, "mcp"], stdin=pipe, stdout=pipe, env=environment, cwd=home.directory, text=True, bufsize=1
    ) as process:
        assert process.stdin
        assert process.stdout
        mcp, client = Mcp(process.stdin, process.stdout), {"name": "benchmark", "version": "1"}
        mcp.send("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        yield mcp


@dataclass(frozen=True)
class Hook:
    """A whole process that a shell starts, as Claude Code runs a hook."""

    command: str
    environment: Mapping[str, str]
    directory: Path

    @classmethod
    def of(cls, home: Home) -> "Hook":
        return cls(hook_command(str(home.server.home), "claude"), home.server.environment, home.directory)

    def __call__(self, session: str, event: Mapping[str, object]) -> str:
        payload = json.dumps({"session_id": session, "cwd": str(self.directory), **event})
        return subprocess.check_output(self.command, shell=True, input=payload, env=self.environment, text=True)

    def start_session(self) -> str:
        self(session := str(uuid.uuid4()), SESSION_START)
        return session

    def bare_python(self) -> None:
        """Run `python -c pass` in the same way."""
        Hook(shlex.join([sys.executable, "-c", "pass"]), self.environment, self.directory)("", {})


SESSION_START = {"hook_event_name": "SessionStart", "source": "startup"}


def prompt_event(prompt: str) -> dict[str, object]:
    return {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
