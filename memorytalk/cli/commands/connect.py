"""These commands connect the agents in the user's own terminal to the server, and check the installation.

Slow modules are imported inside the command that needs them, so that the other commands start quickly.
"""

import os
from collections.abc import Iterable
from pathlib import Path

import click

from memorytalk import hook
from memorytalk.agents import known_agents
from memorytalk.base.server_start.revival import revive
from memorytalk.cli.base import REFUSED, Group, client, session
from memorytalk.cli.connect import programs
from memorytalk.cli.connect.checks import examine
from memorytalk.cli.connect.instance import connect_program, instance_variables, link_for, remote_url, variables
from memorytalk.cli.connect.one_launch import run_agent
from memorytalk.cli.connect.outcomes import SetupOutcome, UndoOutcome
from memorytalk.cli.output import show, table, warn
from memorytalk.errors import MemoryTalkError
from memorytalk.laptop import hook_command
from memorytalk.laptop.hook_key import join, leave

commands = Group()

_WHAT_IS_SENT = (
    "From now on {agent}'s prompts, tool calls and transcripts {where} are sent to {url}, with secrets masked. "
    "Only you can read them there, unless you share them or run it with --work."
)


@commands.command()
@click.argument("agent", required=False)
@click.option(
    "--project",
    "projects",
    multiple=True,
    metavar="NAME",
    help="With a server on another machine, send only this project's conversations. May be repeated.",
)
def connect(agent: str | None, projects: tuple[str, ...]) -> None:
    """Set up memory for the agents in your terminal.

    With no AGENT, it starts the server if needed, connects every installed agent, and learns the repository that you
    are in. In a terminal it asks first, and offers to import past conversations and to share your instructions. In a
    script it asks nothing, imports nothing and shares no instructions. It exits with 1 if a step failed.

    With an AGENT, such as claude or codex, it only adds memory.talk's hooks and tools to that agent's settings.
    claude-desktop and cursor get the tools but no hooks.
    """
    connection = client().connection
    url = remote_url()
    if projects and not (url and agent in (None, *known_agents())):
        raise click.UsageError("--project is for an agent whose server is on another machine.")
    if agent is None:
        from memorytalk.cli.connect.setup import GuidedSetup

        _finish(GuidedSetup(projects).run())
        return
    changed_files = connect_program(agent, projects)
    has_hooks = bool(link_for(agent).hook)
    headline = f"Connected {agent}. Restart it to begin." if changed_files else f"{agent} is already connected."
    _show_changes({"agent": agent, "connected": True, "hooks": has_hooks}, headline, changed_files)
    if url and has_hooks:
        where = f"in {', '.join(projects)}" if projects else "in every folder"
        warn(_WHAT_IS_SENT.format(agent=agent, url=url, where=where))
    if url and not connection.credentials.token(connection.user):
        warn(f"No token is put in its settings. Run `memory.talk --server {url} login NAME`, and connect again.")


@commands.command()
@click.argument("agent", required=False)
def disconnect(agent: str | None) -> None:
    """Undo `connect`, for one agent or for all.

    With no AGENT, it removes memory.talk's entries from every program's settings. If `connect` shared your
    instructions, they become private again, and if it started the server, the server is stopped. Nothing that was
    learned or captured is deleted.
    """
    if agent is None:
        from memorytalk.cli.connect.setup import undo_setup

        _finish(undo_setup())
        return
    changed_files = programs.disconnect(agent, os.environ)
    leave(client().connection.home.path, agent)
    headline = f"Disconnected {agent}." if changed_files else f"{agent} was not connected."
    _show_changes({"agent": agent, "connected": False, "hooks": False}, headline, changed_files)


@commands.command(context_settings={"allow_interspersed_args": False})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
def run(command: tuple[str, ...]) -> None:
    """Run an agent with memory just this once, without changing its settings.

    For example: memory.talk run -- claude -p 'Why do we retry twice?'
    """
    connection = client().connection
    added_variables = instance_variables() | variables(TOKEN=session().token, WORK=connection.work)
    if remote_url():
        try:
            join(client())
        except MemoryTalkError as error:
            warn(f"Nothing is recalled or captured. {error.message} {error.hint}")
            added_variables |= variables(NO_HOOKS="1")
    elif revive(connection.home, hook.START_WAIT_SECONDS, is_new_session=True):
        # `revive` returns None once the server runs, and otherwise the reason that it is still down.
        warn("No server is running, so nothing is recalled. Capture catches up after `memory.talk server start`.")
    agent = Path(command[0]).name
    # Register this process as the agent, so that the commands which descend from it count as an agent's and not as a
    # person's. It can stand in for the agent because it lives exactly as long.
    if agent in known_agents():
        from memorytalk.base.agent_processes import AgentProcesses

        AgentProcesses(connection.home.path).add(agent, os.getpid())
    our_hook_command = hook.hook_command(str(connection.home.path), agent, remote=bool(remote_url()))
    raise click.exceptions.Exit(run_agent(command, our_hook_command, os.environ | added_variables))


@commands.command("hook")
@click.argument("event")
@click.option("--agent", default="claude", show_default=True, help="The agent that sent the event.")
def hook_event(event: str, agent: str) -> None:
    """Send an agent's event to the server, and print what the agent is to be told.

    EVENT is the hook's name, such as UserPromptSubmit, and its JSON payload is read from standard input. The command
    exits with 0 even if the server fails.

    It waits about one second for the server's answer. It waits two seconds if the server is on another machine, and
    five at the start of a session. The first use with a server on another machine also has to get a key, which may take
    two seconds more.
    """
    options = {"agent": agent} | {name: getattr(session(), name) for name in ("server", "user", "token", "work")}
    hook_command.main([event, *(f"--{name}={value}" for name, value in options.items() if value)])


@commands.command()
@click.option("--rebuild-index", is_flag=True, help="Rebuild the search index first. The server may be running.")
def doctor(rebuild_index: bool) -> None:
    """Check the installation, and say how to fix what is wrong.

    It checks git and tmux, the server, each agent, the metas' git repository, the databases and the search index. It
    exits with 1 if something is broken.
    """
    if rebuild_index:
        client().storage.rebuild_index()
    findings = examine(client())
    healthy = all(finding.status != "broken" for finding in findings)
    rows = ([finding.status, finding.check, f"{finding.detail} {finding.hint}"] for finding in findings)
    show({"ok": healthy, "checks": findings}, table([], rows))
    if not healthy:
        raise click.exceptions.Exit(REFUSED)


def _finish(outcome: SetupOutcome | UndoOutcome) -> None:
    """Print the outcome, and exit with 1 if a step failed."""
    show(outcome, outcome.describe())
    if outcome.problems:
        raise click.exceptions.Exit(REFUSED)


def _show_changes(data: dict[str, object], headline: str, files: Iterable[Path]) -> None:
    paths = [str(file) for file in files]
    show(data | {"changed": paths}, "\n".join([headline, *(f"changed {path}" for path in paths)]))
