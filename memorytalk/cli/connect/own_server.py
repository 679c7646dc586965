"""Starting and stopping the home's own server on behalf of `connect` and `disconnect`."""

import json
import socket
import subprocess
import sys

from memorytalk.base.home import Home
from memorytalk.errors import error_from_code


def start(home: Home) -> None:
    """Start it at its last address. A first start takes the usual port, or a free one if that is in use."""
    last = home.server()
    address = [f"--host={last.host}", f"--port={last.port}"] if last else [] if _is_free(8000) else ["--port=0"]
    _server_command(home, "start", *address)


def stop(home: Home) -> None:
    _server_command(home, "stop")


def _server_command(home: Home, *arguments: str) -> None:
    command = [sys.executable, "-P", "-m", "memorytalk", "--json", "server", *arguments, f"--home={home.path}"]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        failure = json.loads(result.stderr.splitlines()[-1])
        raise error_from_code(failure["error"], failure["message"], failure["hint"])


def _is_free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
