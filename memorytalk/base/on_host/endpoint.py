"""The endpoint is our one process on a host, and lives as long as the SSH connection.

A host is another machine on which the server runs agents. The endpoint runs the server's calls there, and relays
the agents' hooks and MCP requests back to the server.
"""

from __future__ import annotations

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingUnixStreamServer
from typing import Any

from memorytalk.base.on_host.channel import Channel, Closed
from memorytalk.base.on_host.system import HERE
from memorytalk.hook import DEADLINE_HEADER, socket_path

TUNNEL_SECONDS = 120
_IDLE_EXIT_SECONDS = 60
_LOGIN_SECONDS = 10
_PRINT_ENVIRONMENT = "import json, os; print(); print(json.dumps(dict(os.environ)))"


class HostEndpoint:
    def __init__(self, home: Path) -> None:
        self._home = home
        self._channel = Channel(sys.stdin.buffer, sys.stdout.buffer, self._answer)

    def run(self) -> None:
        self._channel.listen()
        os._exit(0)

    def _answer(self, name: str, arguments: list[Any]) -> object:
        # The alarm ends this process unless another call comes soon and resets it. It is needed because sshd can take
        # hours to notice that the server has gone.
        signal.alarm(_IDLE_EXIT_SECONDS)
        return (self._greet if name == "greet" else getattr(HERE, name))(*arguments)

    def _greet(self) -> dict[str, Any]:
        """Set this process up to run agents, and return what the server needs to know about the host."""
        user_home = Path.home()
        os.environ.update(_login_environment())
        # A hook that cannot reach the server saves a note for it, but only in a folder that has this marker file.
        HERE.write(self._home / "home.json", "{}")
        self._open_tunnel()
        return {
            "home": str(self._home),
            "workspace": str(user_home / "workspace"),
            "python": sys.executable,
            "tmux_socket": self._socket("tmux"),
            "environment": {name: value for name, value in os.environ.items() if not name.startswith("SSH_")},
        }

    def _socket(self, name: str) -> str:
        try:
            return socket_path(str(self._home), name)
        except FileNotFoundError as error:
            # A long path's socket goes in a separate folder, which does not exist yet.
            HERE.make_folder(error.filename)
            return socket_path(str(self._home), name)

    def _open_tunnel(self) -> None:
        """Listen on the socket where hooks expect the server, and relay each HTTP request over the channel."""
        channel = self._channel

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                headers = {name.lower(): value for name, value in self.headers.items()}
                body = self.rfile.read(int(headers.get("content-length", 0)))
                deadline = headers.get(DEADLINE_HEADER)
                # Send the remaining time instead of the deadline, because the server's clock may differ.
                seconds_left = deadline and float(deadline) - time.time()
                with suppress(Closed, OSError):
                    status, answer = channel.call(
                        "post", self.path, headers, body, seconds_left, seconds=TUNNEL_SECONDS
                    )
                    self.send_response_only(status)
                    self.send_header("Content-Length", str(len(answer)))
                    self.end_headers()
                    self.wfile.write(answer)

            def log_message(self, *_: object) -> None:
                pass

        class Tunnel(ThreadingUnixStreamServer):
            request_queue_size = 128

        path = self._socket("server")
        HERE.remove(Path(path))
        threading.Thread(target=Tunnel(path, Handler).serve_forever, daemon=True).start()


def _login_environment() -> dict[str, str]:
    """Return a login shell's environment.

    sshd runs a command without the user's profile, which is where agents get their PATH and their keys.
    """
    command = [os.environ.get("SHELL", "/bin/sh"), "-l", "-c", f"'{sys.executable}' -I -c '{_PRINT_ENVIRONMENT}'"]
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_LOGIN_SECONDS)
        return dict(json.loads(next(line for line in reversed(result.stdout.splitlines()) if line.startswith(b'{"'))))
    except (OSError, ValueError, StopIteration, subprocess.TimeoutExpired):
        return {}
