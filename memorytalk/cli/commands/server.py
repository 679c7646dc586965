"""The `server` commands control the server of a home, which is the folder that holds an installation's data.

The server is another process, so none of its code is imported here.
"""

import os
import sys
from collections import deque
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import click

from memorytalk.base.home import Home
from memorytalk.base.server_start.process import server_command, server_environment
from memorytalk.base.settings import Settings
from memorytalk.base.values.system import Info
from memorytalk.cli.base import UNREACHABLE, Group, client, session
from memorytalk.cli.output import facts, show, warn
from memorytalk.cli.server_control import HOST, PORT, await_answer, launch_server, owner_client, stop_server
from memorytalk.client import Client
from memorytalk.errors import Unreachable

commands = Group()

_PORTS = click.IntRange(0, 65535)


def _home(_context: click.Context, _param: click.Parameter, path: Path | None) -> Home:
    return Home(path.expanduser().absolute()) if path else Settings().home


home_option = click.option(
    "--home",
    type=click.Path(path_type=Path),
    callback=_home,
    help="The data folder; by default MEMORY_TALK_HOME, or ~/.memory.talk.",
)
host_option = click.option("--host", help=f"The address to listen on; by default {HOST}.")
port_option = click.option("--port", type=_PORTS, help=f"The port; by default {PORT}. 0 takes a free one.")


@commands.group(cls=Group)
def server() -> None:
    """Start, stop and inspect the server."""


@server.command()
@host_option
@port_option
@home_option
def start(host: str | None, port: int | None, home: Home) -> None:
    """Start the server in the background, unless it is running."""
    was_started = launch_server(home, host or HOST, PORT if port is None else port)
    _show_running(
        home, await_answer(home), "memory.talk is running." if was_started else "memory.talk is already running."
    )
    if not was_started and (server_record := home.server()):
        wants_other_host = bool(host) and host != server_record.host
        wants_other_port = bool(port) and port != server_record.port  # Port 0 asks for any port.
        if wants_other_host or wants_other_port:
            warn("Its address is unchanged. To change it, use `memory.talk server restart --host HOST --port PORT`.")
    if home != Settings().home:
        warn(f"Other commands look for the home in MEMORY_TALK_HOME. Run: export MEMORY_TALK_HOME='{home.path}'")


@server.command()
@home_option
def stop(home: Home) -> None:
    """Stop the server until you start it again. The agents and shells that it started continue to run."""
    stopped = stop_server(home)
    show(
        {"running": False, "stopped": stopped}, "Stopped. Worklets go on running." if stopped else "It was not running."
    )


@server.command()
@click.option("--host", help="A new address to listen on.")
@click.option("--port", type=_PORTS, help="A new port. 0 takes a free one.")
@home_option
def restart(host: str | None, port: int | None, home: Home) -> None:
    """Stop the server and start it again, on the same address unless given another."""
    last_server = home.server()
    stop_server(home)
    last_host, last_port = (last_server.host, last_server.port) if last_server else (HOST, PORT)
    launch_server(home, host or last_host, last_port if port is None else port)
    _show_running(home, await_answer(home), "memory.talk is running.")


@server.command()
@home_option
def status(home: Home) -> None:
    """Say whether the server is running, and where. Exits with 3 if it is not."""
    try:
        info = _client_for_status(home).info()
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
    """Print the last lines of the server's log. If the current file is too short, older log files are read too."""
    tail: list[str] = []
    for path in [home.log, *sorted(home.path.glob(f"{home.log.name}.[0-9]"))]:  # The newest first.
        if len(tail) < lines:
            with suppress(FileNotFoundError), path.open(encoding="utf-8", errors="replace") as file:
                tail[:0] = [line.rstrip("\n") for line in deque(file, maxlen=lines - len(tail))]
    show({"file": str(home.log), "lines": tail}, "\n".join(tail) or f"Nothing is logged in {home.log} yet.")


@server.command()
@host_option
@port_option
@home_option
def daemon(host: str | None, port: int | None, home: Home) -> None:
    """Run the server in the foreground, for systemd or a container."""
    command = server_command(host or HOST, PORT if port is None else port)
    os.execve(sys.executable, command, server_environment(home, os.environ))


def _client_for_status(home: Home) -> Client:
    """Return a client for the remote server if other commands would use one, and otherwise for the home's server."""
    if home != Settings().home and not session().server:  # --home names another home, so ask about that one.
        return owner_client(home)
    return owner_client(home) if client().connection.is_local else client()


def _show_running(home: Home, info: Info, headline: str) -> None:
    session().advise_restart(info.version)
    details = {"address": info.url, "API docs": f"{info.url}/docs", "home": info.home, "log": home.log, "pid": info.pid}
    details["recall by meaning"] = ": ".join(filter(None, [info.index.semantic, info.index.detail]))
    show({"running": True, **asdict(info)}, f"{headline}\n{facts(details)}")
