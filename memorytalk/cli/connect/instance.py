"""Point an agent's hooks and tools at the home and the server that this command uses.

A home is the folder that holds an installation's data. A program is an agent or another MCP client, and its link is the
hook command and the MCP server that we add to its settings.
"""

import os
from collections.abc import Sequence
from pathlib import Path

from memorytalk import hook
from memorytalk.agents import common, known_agents
from memorytalk.agents.settings.link import BRIDGE, Link
from memorytalk.cli.base import client
from memorytalk.cli.connect import programs
from memorytalk.laptop.hook_key import join


def remote_url() -> str | None:
    """Return the server's URL, or None if it is this home's own server, even one that is down."""
    connection = client().connection
    own_server = connection.home.server()
    is_own = connection.is_local or (
        own_server and own_server.url == connection.url.replace("//localhost:", "//127.0.0.1:")
    )
    return None if is_own else connection.url


def instance_variables() -> dict[str, str]:
    """Return the environment variables that make another process use the same home, server and user."""
    connection = client().connection
    return variables(HOME=str(connection.home.path), SERVER=remote_url(), USER=connection.user)


def variables(**values: str | None) -> dict[str, str]:
    """Return the non-empty values as environment variables, with `MEMORY_TALK_` before each name."""
    return {f"MEMORY_TALK_{name}": value for name, value in values.items() if value}


def link_for(program: str) -> Link:
    """Return the hook command and the MCP server to install in a program's settings.

    There is no hook if the program is not an agent, or if the server is remote and the user has not signed in to it.
    """
    connection = client().connection
    url = remote_url()
    has_hooks = program in known_agents() and bool(connection.token or not url)
    command = hook.hook_command(
        str(connection.home.path), program, connected=True, remote=bool(url), user=connection.user
    )
    return Link(command if has_hooks else None, common.stdio_server(BRIDGE) | {"env": instance_variables()})


def connect_program(program: str, projects: Sequence[str] | None) -> list[Path]:
    """Connect a program, and return the files that changed. `projects` limits what is sent to a remote server.

    If `projects` is None, the program's earlier limit remains.
    """
    link = link_for(program)
    # Try the edit without saving it. If it is going to fail, it must do so before `join` creates a key on the server.
    programs.pending_changes(program, link, os.environ)
    if link.hook and remote_url():
        join(client(), program, projects)
    return programs.connect(program, link, os.environ)
