"""The `work handoff` command passes a work, which is one task, from one agent to another."""

import click

from memorytalk.cli.base import Group, client
from memorytalk.cli.output import show

commands = Group()


@commands.command()
@click.argument("work_id", metavar="ID")
@click.argument("uri")
def handoff(work_id: str, uri: str) -> None:
    """Hand a work over to another agent, which is given the work's notes, latest messages and diff.

    URI names the new agent. If it has no path, such as codex://, the agent opens in the folder where the previous agent
    ran.
    """
    result = client().worklets.hand_off(work_id, uri)
    lines = [f"Opened {result.worklet.id} in {result.worklet.cwd}"]
    if previous := result.previous:
        lines.append(f"{previous.id} is left as it is ({previous.state}). Close it with `memory.talk work detach`.")
    show(result, "\n".join(lines))
