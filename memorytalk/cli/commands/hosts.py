"""The `host` commands manage the machines on which the server can start agents over SSH."""

from pathlib import Path
from typing import Any

import click

from memorytalk.cli.base import Group, client
from memorytalk.cli.output import show, table

commands = Group()


@commands.group(cls=Group)
def host() -> None:
    """Manage the other machines on which agents can run."""


@host.command()
@click.argument("name")
@click.argument("destination")
@click.option("--port", "-p", type=int, help="The SSH port.")
@click.option("--config", "-F", type=click.Path(path_type=Path), help="An ssh config file, on the server.")
@click.option("--option", "-o", "options", multiple=True, metavar="NAME=VALUE", help="An ssh option. May be repeated.")
def add(name: str, destination: str, config: Path | None, **options: Any) -> None:
    """Add a machine that the server can reach over SSH.

    On the server's machine, `ssh DESTINATION` must work without a prompt. The new machine needs tmux and python3.
    """
    added = client().hosts.add(name, destination, config=str(config.absolute()) if config else None, **options)
    agents_text = (
        f"Agents there: {', '.join(added.agents)}." if added.agents else "No agent is on its login shell's PATH."
    )
    show(added, f"Added {name}. {agents_text}\nUse it: memory.talk work attach ID URI --host {name}")


@host.command("list")
def list_hosts() -> None:
    """List the hosts, and whether each can be reached."""
    hosts = client().hosts.all()
    rows = ([h.name, h.destination, h.open_worklets, " ".join(h.agents), h.problem or "reachable"] for h in hosts)
    empty = "No hosts. Add one with `memory.talk host add NAME user@box`."
    show(hosts, table(["host", "destination", "worklets", "agents", "link"], rows, empty=empty, whole=True))


@host.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a host that has no open worklets, and delete memory.talk's folder on it."""
    client().hosts.remove(name)
    show(None, f"Removed {name}.")
