"""Starting and stopping the home's server. It is another process, so none of its code is imported here."""

import os
import signal
import sys
import time
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from memorytalk.base.clock import comes_true
from memorytalk.base.home import Home
from memorytalk.base.server_start.last_start import keep_down, remember_start
from memorytalk.base.server_start.process import server_command, server_environment, start_server
from memorytalk.base.server_start.revival import revive
from memorytalk.base.settings import Settings
from memorytalk.base.values.system import Info
from memorytalk.cli.base import UNREACHABLE, Group, client, session
from memorytalk.cli.output import facts, show, warn
from memorytalk.client import Client
from memorytalk.errors import HomeInUse, PlatformFailure, Unreachable

_HOST, _PORT = "127.0.0.1", 8000
_START_SECONDS, _STOP_SECONDS = 120, 20


def _home(_context: click.Context, _param: click.Parameter, path: Path | None) -> Home:
    return Home(path.expanduser().absolute()) if path else Settings().home


home_option = click.option(
    "--home", type=click.Path(path_type=Path), callback=_home, help="By default MEMORY_TALK_HOME, or ~/.memory.talk."
)
host_option = click.option("--host", help=f"The address to listen on; by default {_HOST}.")
port_option = click.option("--port", type=click.IntRange(0, 65535), help=f"By default {_PORT}; 0 takes a free one.")


@click.group(cls=Group)
def server() -> None:
    """Start, stop and look at this home's server."""


@server.command()
@host_option
@port_option
@home_option
def start(host: str | None, port: int | None, home: Home) -> None:
    """Start the server in the background, unless it is running."""
    started = _launch(home, host or _HOST, _PORT if port is None else port)
    _show_running(
        home, _await_answer(home), "memory.talk is running." if started else "memory.talk is already running."
    )
    if (
        not started
        and (record := home.server())
        and ((host or record.host), (port or record.port)) != (record.host, record.port)
    ):
        warn("It kept its address. To change that, use `memory.talk server restart --host HOST --port PORT`.")
    if home != Settings().home:
        warn(f"Other commands look for the home in MEMORY_TALK_HOME. Run: export MEMORY_TALK_HOME='{home.path}'")


@server.command()
@home_option
def stop(home: Home) -> None:
    """Stop the server until you start it again. Worklets go on running."""
    stopped = _stop(home)
    show(
        {"running": False, "stopped": stopped}, "Stopped. Worklets go on running." if stopped else "It was not running."
    )


@server.command()
@host_option
@port_option
@home_option
def restart(host: str | None, port: int | None, home: Home) -> None:
    """Stop the server and start it again, on the same address unless given another."""
    last = home.server()
    _stop(home)
    _launch(home, host or (last.host if last else _HOST), port if port is not None else last.port if last else _PORT)
    _show_running(home, _await_answer(home), "memory.talk is running.")


@server.command()
@home_option
def status(home: Home) -> None:
    """Say whether the server is running, and where. Exits with 3 if it is not."""
    try:
        remote = (session().server or home == Settings().home) and not client().connection.is_local
        info = (client() if remote else _owner(home)).info()
    except Unreachable as error:
        show({"running": False, "pid": None, "url": None, "home": str(home.path)}, f"{error.message}\n{error.hint}")
        raise click.exceptions.Exit(UNREACHABLE) from error
    _show_running(Home(Path(info.home)), info, "memory.talk is running.")


@server.command()
@click.option(
    "-n", "--lines", type=click.IntRange(0), default=100, show_default=True, help="How many of the last lines."
)
@home_option
def logs(lines: int, home: Home) -> None:
    """Print the end of the server's log, reaching back into rotated files."""
    tail: list[str] = []
    for path in [home.log, *sorted(home.path.glob(f"{home.log.name}.[0-9]"))]:  # The newest first.
        if len(tail) < lines:
            with suppress(FileNotFoundError), path.open(encoding="utf-8", errors="replace") as file:
                tail[:0] = [line.rstrip("\n") for line in deque(file, lines - len(tail))]
    show({"file": str(home.log), "lines": tail}, "\n".join(tail) or f"Nothing is logged in {home.log} yet.")


@server.command()
@host_option
@port_option
@home_option
def daemon(host: str | None, port: int | None, home: Home) -> None:
    """Run the server in the foreground, for systemd or a container."""
    command = server_command(host or _HOST, _PORT if port is None else port)
    os.execve(sys.executable, command, server_environment(home, os.environ))


def _owner(home: Home) -> Client:
    owner = Client(home=home.path)
    owner.connection.token = None  # A worklet's key, or another server's, has no meaning here.
    owner.connection.timeout = 10
    return owner


def _launch(home: Home, host: str, port: int) -> bool:
    """Start the server with this command's settings. Return False if another start came first."""
    if started := start_server(home, host, port, os.environ):
        remember_start(home, os.environ)
    return started


def _await_answer(home: Home, seconds: float = _START_SECONDS) -> Info:
    deadline = time.monotonic() + seconds
    while True:
        try:
            return _owner(home).info()
        except Unreachable:
            if time.monotonic() > deadline or not home.in_use():
                raise
            time.sleep(0.05)


def _stop(home: Home) -> bool:
    """Only a process that holds the home's lock is signalled, never a pid that was merely left in a file."""
    keep_down(home, "stopped")
    revive(home, _STOP_SECONDS)  # It starts nothing now, but waits for a start that a hook has already begun.
    if not home.in_use():
        return False
    try:
        pid = _await_answer(home, seconds=5).pid
    except Unreachable:
        if not home.in_use():
            return False
        # A server records its pid as soon as it listens. With none listening, the pid is an earlier one's.
        if not home.is_served() or not (record := home.server()):
            raise HomeInUse(
                f"{home.path} is held by a process that is not its server.", hint="Let that finish, or end it yourself."
            ) from None
        pid = record.pid
    for how in (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, how)
        if comes_true(lambda: not home.in_use(), _STOP_SECONDS):
            return True
    raise PlatformFailure(f"Process {pid} does not stop.", hint="See `memory.talk server logs`.")


def _show_running(home: Home, info: Info, headline: str) -> None:
    session().advise_restart(info.version)
    details = {"address": info.url, "API docs": f"{info.url}/docs", "home": info.home, "log": home.log, "pid": info.pid}
    details["recall by meaning"] = ": ".join(filter(None, [info.index.semantic, info.index.detail]))
    show({"running": True, **asdict(info)}, f"{headline}\n{facts(details)}")
