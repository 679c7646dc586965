"""Start the server as a separate process, so that none of its code is imported here."""

import json
import sys
from collections.abc import Mapping

from memorytalk.base.home import Home
from memorytalk.base.phrases import Phrase
from memorytalk.errors import HomeInUse, PlatformFailure, error_from_code


def server_command(host: str, port: int) -> list[str]:
    # -P: a folder named `memorytalk` in the current directory must not be imported instead of the real package.
    return [sys.executable, "-P", "-m", "memorytalk.server", host, str(port)]


def server_environment(home: Home, environment: Mapping[str, str]) -> dict[str, str]:
    return {**environment, "MEMORY_TALK_HOME": str(home.path)}


def start_server(home: Home, host: str, port: int, environment: Mapping[str, str]) -> bool:
    """Start the server and wait until it is ready. Return False if another server already has the home."""
    import subprocess  # It is slow to import, and most commands do not need it.

    if home.in_use():
        return False
    process = subprocess.Popen(
        [*server_command(host, port), "--detach"],
        env=server_environment(home, environment),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    assert process.stdout is not None
    # This read ends once the server is ready and has redirected its output to its log, or once it has exited.
    output = process.stdout.read().decode(errors="replace").strip()
    try:
        # The server's last line is JSON: `{}` if it has started, or else the error's `code`, `message` and `hint`.
        failure = json.loads(output.rpartition("\n")[2])
    except ValueError:
        raise PlatformFailure(
            Phrase("server.could_not_start", "The server could not start:\n{}", output[-2000:]),
            hint="Mend that, and try again.",
        ) from None
    if failure and failure["code"] != HomeInUse.code:
        raise error_from_code(**failure)
    return not failure
