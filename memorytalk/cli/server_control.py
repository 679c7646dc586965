"""Start and stop the home's server for the commands `server`, `connect` and `disconnect`.

A home is the folder that holds an installation's data, and one server runs on it. Agents' hooks restart a server that
has died. So a start here also records how to repeat it, and a stop records that the hooks must not restart the server.
"""

import os
import signal
import time
from collections.abc import Mapping
from contextlib import suppress

from memorytalk.base.clock import poll_until
from memorytalk.base.home import Home
from memorytalk.base.server_start.last_start import LastStart, last_start, prevent_restart, remember_start
from memorytalk.base.server_start.process import start_server
from memorytalk.base.server_start.revival import revive
from memorytalk.base.values.system import Info
from memorytalk.client import Client
from memorytalk.errors import HomeInUse, PlatformFailure, Unreachable

HOST = "127.0.0.1"
PORT = 8000
_START_SECONDS = 120
_STOP_SECONDS = 20
_ANSWER_SECONDS = 10


def owner_client(home: Home) -> Client:
    """Return a client that reaches the home's server as the home's owner, without a token."""
    owner = Client(home=home.path)
    owner.connection.token = None  # Ignore any token in the environment, which may be an agent's or another server's.
    owner.connection.timeout = _ANSWER_SECONDS
    return owner


def launch_server(home: Home, host: str, port: int, environment: Mapping[str, str] = os.environ) -> bool:
    """Start the server, and save its start-up settings for automatic restarts. Return False if one already runs."""
    if started := start_server(home, host, port, environment):
        remember_start(home, environment)
    return started


def await_answer(home: Home, seconds: float = _START_SECONDS) -> Info:
    """Poll until the server answers, and return its info. Raise `Unreachable` if it exits or the time runs out."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return owner_client(home).info()
        except Unreachable:
            if time.monotonic() > deadline or not home.in_use():
                raise
            time.sleep(0.05)


def stop_server(home: Home) -> bool:
    """Stop the home's server, turn off its automatic restart, and return whether it was running.

    Only a process that holds the home's lock is signalled, never a pid that was merely left in a file.
    """
    prevent_restart(home, "stopped")
    # Restarts are now turned off, so `revive` starts nothing. It only waits for a start that a hook has already begun.
    revive(home, _STOP_SECONDS)
    if not home.in_use():
        return False
    try:
        pid = await_answer(home, seconds=5).pid
    except Unreachable:
        if not home.in_use():
            return False
        # A server records its pid as soon as it listens. If none is listening, the recorded pid is stale.
        if not home.is_served() or not (record := home.server()):
            raise HomeInUse(
                f"{home.path} is held by a process that is not its server.", hint="Let that finish, or end it yourself."
            ) from None
        pid = record.pid
    for stop_signal in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, stop_signal)
        if poll_until(lambda: not home.in_use(), _STOP_SECONDS):
            return True
    raise PlatformFailure(f"Process {pid} does not stop.", hint="See `memory.talk server logs`.")


def ensure_running(home: Home) -> bool:
    """Start the server on its last address, unless it is running. Return whether this call started it.

    The server gets the environment variables of its previous start, with this command's variables on top. If no server
    has run on the home, the default port is tried first, and then any free port.
    """
    previous_start = last_start(home)
    last_server = home.server()
    host, port = (last_server.host, last_server.port) if last_server else (HOST, PORT)
    environment = {**(previous_start.environment if isinstance(previous_start, LastStart) else {}), **os.environ}
    try:
        started = launch_server(home, host, port, environment)
    except PlatformFailure as error:
        if last_server:  # Other people or a proxy may rely on this address, so do not choose another.
            raise PlatformFailure(error.message, hint=f"Use `memory.talk server start` first. {error.hint}") from error
        started = launch_server(home, HOST, port=0, environment=environment)  # Port 0 takes any free port.
    await_answer(home)
    return started
