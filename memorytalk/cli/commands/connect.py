"""Agents in the user's own terminal. Each command imports what it needs, so that the others start quickly."""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from memorytalk import hook
from memorytalk.agents import common, known_agents
from memorytalk.agents.settings.link import BRIDGE, Link
from memorytalk.cli.base import REFUSED, Group, client, session
from memorytalk.cli.connect import programs
from memorytalk.cli.connect.checks import examine
from memorytalk.cli.connect.one_launch import run_agent
from memorytalk.cli.output import show, table, warn

commands = Group()

_MCP_ALONE = (
    "The server is on another machine, so the agent gets the MCP tools alone. "
    "Recall at each prompt and capture need the server here, since it reads the agent's transcripts."
)


@commands.command()
@click.argument("agent")
def connect(agent: str) -> None:
    """Install our hooks and MCP server in an agent's own settings.

    AGENT is claude, codex or kimi; or claude-desktop or cursor, which get the MCP server alone.
    """
    connection = client().connection
    has_hooks = agent in known_agents() and not _remote_url()
    command = hook.hook_command(str(connection.home.path), agent, connected=True, user=connection.user)
    link = Link(command if has_hooks else None, common.stdio_server(BRIDGE) | {"env": _instance_variables()})
    changed = programs.connect(agent, link, os.environ)
    headline = f"Connected {agent}. Restart it to begin." if changed else f"{agent} is already connected."
    _show_changes({"agent": agent, "connected": True, "hooks": has_hooks}, headline, changed)
    if url := _remote_url():
        warn(*[_MCP_ALONE] if agent in known_agents() else [])
        if not connection.credentials.token(connection.user):
            warn(f"No token is put in its settings. Sign in with `memory.talk --server {url} login NAME`.")


@commands.command()
@click.argument("agent")
def disconnect(agent: str) -> None:
    """Take out of an agent's settings what `connect` put there."""
    changed = programs.disconnect(agent, os.environ)
    headline = f"Disconnected {agent}." if changed else f"{agent} was not connected."
    _show_changes({"agent": agent, "connected": False, "hooks": False}, headline, changed)


@commands.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(command: tuple[str, ...]) -> None:
    """Run an agent once with our hooks and MCP server, leaving its settings alone.

    For example: memory.talk run -- claude -p 'Why do we retry twice?'
    """
    connection = client().connection
    variables = _instance_variables() | _variables(TOKEN=session().token, WORK=connection.work)
    if _remote_url():
        warn(_MCP_ALONE)
        variables |= _variables(NO_HOOKS="1")
    elif not connection.home.in_use():
        warn("No server is running, so nothing is recalled. Capture catches up after `memory.talk server start`.")
    agent = Path(command[0]).name
    hook_command = hook.hook_command(str(connection.home.path), agent)
    raise click.exceptions.Exit(run_agent(command, hook_command, os.environ | variables))


@commands.command("hook")
@click.argument("event")
@click.option("--agent", default="claude", show_default=True, help="Whose event it is.")
def hook_event(event: str, agent: str) -> None:
    """Hand an agent's event to the server, and print what the agent is to be told.

    The payload is read from standard input. It always exits with 0, within a second.
    """
    given = {"agent": agent, "user": session().user, "token": session().token, "work": session().work}
    hook.main([event, *(f"--{name}={value}" for name, value in given.items() if value)])


@commands.command()
@click.option("--rebuild-index", is_flag=True, help="First build the search index afresh. The server may be running.")
def doctor(rebuild_index: bool) -> None:
    """Check the tools, the server, each agent, the repository, the databases and the index.

    Exits with 1 if something is broken.
    """
    if rebuild_index:
        client().storage.rebuild_index()
    findings = examine(client())
    healthy = all(finding.status != "broken" for finding in findings)
    rows = ([finding.status, finding.check, f"{finding.detail} {finding.hint}"] for finding in findings)
    show({"ok": healthy, "checks": findings}, table([], rows))
    if not healthy:
        raise click.exceptions.Exit(REFUSED)


def _remote_url() -> str | None:
    """The home's own address is not remote, even while its server is down."""
    connection = client().connection
    own = connection.home.server()
    is_own = connection.is_local or (own and own.url == connection.url.replace("//localhost:", "//127.0.0.1:"))
    return None if is_own else connection.url


def _instance_variables() -> dict[str, str]:
    connection = client().connection
    return _variables(HOME=str(connection.home.path), SERVER=_remote_url(), USER=connection.user)


def _variables(**values: str | None) -> dict[str, str]:
    return {f"MEMORY_TALK_{name}": value for name, value in values.items() if value}


def _show_changes(data: dict[str, object], headline: str, files: Iterable[Path]) -> None:
    paths = [str(file) for file in files]
    show(data | {"changed": paths}, "\n".join([headline, *(f"changed {path}" for path in paths)]))
