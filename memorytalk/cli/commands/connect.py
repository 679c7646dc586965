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
from memorytalk.errors import MemoryTalkError
from memorytalk.laptop.joining import join, leave

commands = Group()

_WHAT_IS_SENT = (
    "From now on {agent}'s prompts, tool calls and transcripts {where} are sent to {url}, with secrets masked. "
    "Only you can read them there, unless you share them or run it with --work."
)


@commands.command()
@click.argument("agent")
@click.option(
    "--project",
    "projects",
    multiple=True,
    metavar="NAME",
    help="On a laptop: send nothing from other projects. Repeats.",
)
def connect(agent: str, projects: tuple[str, ...]) -> None:
    """Install our hooks and MCP server in an agent's own settings.

    AGENT is claude, codex, copilot, kimi, opencode or qwen; or, for MCP alone, claude-desktop or cursor.
    """
    connection = client().connection
    url, has_hooks = _remote_url(), agent in known_agents()
    if projects and not (url and has_hooks):
        raise click.UsageError("--project is for an agent whose server is on another machine.")
    if url and has_hooks and (has_hooks := bool(connection.token)):
        join(client(), agent, projects)
    command = hook.hook_command(
        str(connection.home.path), agent, connected=True, remote=bool(url), user=connection.user
    )
    link = Link(command if has_hooks else None, common.stdio_server(BRIDGE) | {"env": _instance_variables()})
    changed = programs.connect(agent, link, os.environ)
    headline = f"Connected {agent}. Restart it to begin." if changed else f"{agent} is already connected."
    _show_changes({"agent": agent, "connected": True, "hooks": has_hooks}, headline, changed)
    if url and has_hooks:
        warn(
            _WHAT_IS_SENT.format(
                agent=agent, url=url, where=f"in {', '.join(projects)}" if projects else "in every folder"
            )
        )
    if url and not connection.credentials.token(connection.user):
        warn(f"No token is put in its settings. Run `memory.talk --server {url} login NAME`, and connect again.")


@commands.command()
@click.argument("agent")
def disconnect(agent: str) -> None:
    """Take out of an agent's settings what `connect` put there."""
    changed = programs.disconnect(agent, os.environ)
    leave(client().connection.home.path, agent)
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
        try:
            join(client())
        except MemoryTalkError as error:
            warn(f"Nothing is recalled or captured. {error.message} {error.hint}")
            variables |= _variables(NO_HOOKS="1")
    elif not connection.home.in_use():
        warn("No server is running, so nothing is recalled. Capture catches up after `memory.talk server start`.")
    agent = Path(command[0]).name
    if agent in known_agents():  # Whatever its program is called, this process lasts exactly as long as the agent.
        from memorytalk.base.agent_processes import AgentProcesses

        AgentProcesses(connection.home.path).add(agent, os.getpid())
    hook_command = hook.hook_command(str(connection.home.path), agent, remote=bool(_remote_url()))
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
