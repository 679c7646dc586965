"""The hook client sends an agent's event to the server, and prints the response.

The agent waits for it before every prompt, so it is run as a file and imports almost nothing, not even its own package.
It always exits with 0.

It usually delays the agent by about a second at most. The limit is two seconds with a remote server, and five at the
start of a session, when the server writes the agent's first brief (its opening context). While the server is being
restarted, a session's start or a prompt waits up to `START_WAIT_SECONDS` more.
"""
# Importing pathlib alone would take longer than the whole exchange.
# ruff: noqa: PTH100, PTH111, PTH118, PTH120

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import _socket
import os
import sys
import time

# This ends the hook's shell command. Without it, Python would exit with 2 if this file had been removed, and an agent
# takes that code as an order to block the prompt.
ALWAYS_PASS = " 2>/dev/null || true"
START_WAIT_SECONDS = 20
DEADLINE_HEADER = "x-memory-talk-deadline"

_BRIEFED_EVENTS = ("SessionStart", "UserPromptSubmit", "BeforeAgent")
# This repeats `revival.STARTING`, which is too slow to import here.
_STARTING = "server.starting"
_WAIT_SECONDS = 0.9  # The rest of the second is for Python's startup, and for leaving a missed-hook note.
_FIRST_BRIEF_SECONDS, _REMOTE_SECONDS = 5, 2
_NOTE_SECONDS = 0.5
_SOCKET_PATH_BYTES = 100


def hook_command(
    home: str,
    agent: str,
    *,
    connected: bool = False,
    remote: bool = False,
    user: str | None = None,
    python: str = sys.executable,
    file: str = __file__,
) -> str:
    """Build the shell command that an agent runs as its hook.

    It is the same for every event and every launch, because Codex trusts a hook by a hash of its command.

    `connected` marks a hook that `connect` installed in the user's own settings. Such a hook restarts a local server
    that is down. `remote` means that the server is on another machine.
    """
    import shlex

    words = [python, "-I", "-S", os.path.abspath(file), "--home", home, "--agent", agent]
    words += ["--user", user] if user else []
    words += ["--remote"] if remote else []
    words += ["--connected"] if connected else []
    return shlex.join(words) + ALWAYS_PASS


def main(arguments: list[str]) -> None:
    """Run the hook and exit with 0.

    The arguments are `[EVENT] [--agent NAME] [--home DIR] [--user NAME] [--work ID] [--remote] [--connected]`.
    """
    try:
        options = parse_options(arguments)
        # An agent that we launched has hooks of its own, so a connected hook would handle each event a second time.
        if not (_variable("NO_HOOKS") or ("connected" in options and _variable("LAUNCHED"))):
            Hook(options).run()
    finally:
        os._exit(0)


class Hook:
    """One run of the hook reads the event from stdin, posts it to the server, and prints the response."""

    def __init__(self, options: dict[str, str]) -> None:
        self.deadline = time.time() + _WAIT_SECONDS
        self.home = os.path.expanduser(options.get("home") or _variable("HOME") or "~/.memory.talk")
        self.agent = options.get("agent") or "claude"
        self.event = options.get("event")
        self.user = options.get("user") or _variable("USER")
        self.work = options.get("work") or _variable("WORK")
        self.token = options.get("token") or _variable("TOKEN")
        self.is_remote = "remote" in options
        self.is_connected = "connected" in options
        self.payload = bytearray()
        self.why_down: str | None = None
        self.start_wait: float | None = None

    def run(self) -> None:
        try:
            _interrupt_after(_WAIT_SECONDS)
            while chunk := os.read(0, 65536):
                self.payload += chunk
            text = self._ask_remote_server() if self.is_remote else self._ask()
        except (OSError, ValueError):
            _interrupt_after(_NOTE_SECONDS)
            _make_package_importable()
            from memorytalk.base.missed_hook import answer_without_server

            text = answer_without_server(self)
        while text:
            text = text[os.write(1, text) :]

    def parsed_payload(self) -> dict[str, object]:
        """Parse the payload. The usual path does not, since importing `json` is slow."""
        import json

        return {"hook_event_name": self.event, **json.loads(self.payload)}

    def _extend_timeout(self, otherwise: float) -> None:
        """Restart the timeout, with `_FIRST_BRIEF_SECONDS` at a session's start and `otherwise` at any other event.

        If `otherwise` is 0, other events keep their current timeout.
        """
        is_start = self.event == "SessionStart" or b'"SessionStart"' in self.payload[:2000]
        if seconds := _FIRST_BRIEF_SECONDS if is_start else otherwise:
            self.deadline = time.time() + seconds
            _interrupt_after(seconds)

    def _ask_remote_server(self) -> bytes:
        self._extend_timeout(_REMOTE_SECONDS)
        _make_package_importable()
        from pathlib import Path

        from memorytalk.laptop.hook import answer

        return answer(Path(self.home), self.agent, self.parsed_payload(), self.work, self.deadline)

    def _connect(self) -> _socket.socket:
        """Connect to the server. If it is down, a connected hook restarts it first."""
        # A starting server accepts connections some seconds before it can answer them. So if a restart is under way,
        # wait for it in `_revive_server` instead of connecting at once.
        if not (self.is_connected and os.access(os.path.join(self.home, _STARTING), os.F_OK)):
            try:
                return _connection_to(self.home)
            except (FileNotFoundError, ConnectionRefusedError):
                if not self.is_connected:
                    raise
        self._revive_server()
        return _connection_to(self.home)

    def _revive_server(self) -> None:
        event = self.parsed_payload().get("hook_event_name")
        seconds = START_WAIT_SECONDS if event in _BRIEFED_EVENTS else 0
        self.start_wait = seconds  # Set first, because the alarm may end the wait.
        _interrupt_after(seconds + _WAIT_SECONDS)
        _make_package_importable()
        from pathlib import Path

        from memorytalk.base.home import Home
        from memorytalk.base.server_start.revival import revive

        self.why_down = revive(Home(Path(self.home)), seconds, is_new_session=event == "SessionStart")
        if self.why_down:
            raise ConnectionError(self.why_down)
        self.start_wait = None
        if seconds:  # A server that has just started is slower with its first answer.
            self.deadline = time.time() + _FIRST_BRIEF_SECONDS
        _interrupt_after(max(self.deadline - time.time(), 0.001))

    def _ask(self) -> bytes:
        server = self._connect()
        self._extend_timeout(0)
        server.sendall(self._request_head() + self.payload)
        answer = b""
        while chunk := server.recv(65536):
            answer += chunk
        head, _, body = answer.partition(b"\r\n\r\n")
        status = int(head[9:12])  # The head starts with `HTTP/1.1 200`.
        length = head.lower().partition(b"\r\ncontent-length:")[2].partition(b"\r\n")[0]
        if status >= 500 or len(body) < int(length or 0):
            raise ConnectionError("The server failed while it answered.")
        return body if status == 200 else b""

    def _request_head(self) -> bytes:
        query = f"?event={_encoded(self.event)}" if self.event else ""
        lines = [
            f"POST /api/hooks/{_encoded(self.agent)}{query} HTTP/1.1",
            "Host: localhost",
            "Connection: close",
            "Content-Type: application/json",
            f"Content-Length: {len(self.payload)}",
            f"{DEADLINE_HEADER}: {self.deadline:.3f}",
        ]
        if self.token:
            lines.append(f"Authorization: Bearer {_encoded(self.token)}")
        elif self.user:
            lines.append(f"X-Memory-Talk-User: {_encoded(self.user)}")
        if self.work:
            lines.append(f"X-Memory-Talk-Work: {_encoded(self.work)}")
        return "\r\n".join([*lines, "", ""]).encode()


def parse_options(arguments: list[str]) -> dict[str, str]:
    options = {}
    words = iter(arguments)
    for word in words:
        name, equals, value = word[2:].partition("=")
        if not word.startswith("--"):
            options["event"] = word
        else:
            options[name] = value if equals or name in ("connected", "remote", "json") else next(words, "")
    return options


def _connection_to(home: str) -> _socket.socket:
    server = _socket.socket(_socket.AF_UNIX)
    server.connect(socket_path(home, "server"))
    return server


def _make_package_importable() -> None:
    sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))


def _variable(name: str) -> str | None:
    return os.environ.get(f"MEMORY_TALK_{name}", "").strip() or None


def _interrupt_after(seconds: float) -> None:
    """Raise `TimeoutError` after a delay. One alarm covers reading, connecting, waiting and printing."""

    def give_up(*_: object) -> None:
        raise TimeoutError

    _signal.signal(_signal.SIGALRM, give_up)
    _signal.pthread_sigmask(_signal.SIG_UNBLOCK, [_signal.SIGALRM])
    _signal.setitimer(_signal.ITIMER_REAL, seconds)


def socket_path(home: str, name: str) -> str:
    """Return the path of one of a home's sockets. This must agree with `Home.socket`, which is too slow to import."""
    inside = os.path.join(os.path.realpath(home), f"{name}.sock")
    if len(os.fsencode(inside)) <= _SOCKET_PATH_BYTES:
        return inside
    import hashlib

    folder = f"/tmp/memorytalk-{os.getuid()}"
    status = os.lstat(folder)
    if status.st_uid != os.getuid() or status.st_mode & 0o777 != 0o700:
        raise PermissionError(folder)
    return f"{folder}/{hashlib.sha256(os.fsencode(inside)).hexdigest()[:24]}.sock"


def _encoded(text: str) -> str:
    """Percent-encode text, so that it is safe in a header, a URL and a file name."""
    data = text.encode(errors="replace")
    return "".join(chr(b) if bytes([b]).isalnum() or b in b"-._~" else f"%{b:02X}" for b in data)


if __name__ == "__main__":
    main(sys.argv[1:])
