"""These `work` commands start agents, wait for them, and show what they said and were given.

A work is one task, and a worklet is an agent or a shell that is open in it. A round is one message of a conversation,
and a receipt records the knowledge that an agent was given.
"""

import time
from typing import Any

import click

from memorytalk.base import limits
from memorytalk.cli.base import REFUSED, TEXT, Group, client, work_argument
from memorytalk.cli.commands.rounds import receipts_limit_option, round_page_options, show_receipts, show_rounds
from memorytalk.cli.commands.worklets import (
    host_option,
    only_worklet,
    optional_worklet,
    prompt_option,
    worklet_table,
    worktree_option,
)
from memorytalk.cli.output import show, warn

commands = Group()


@commands.command()
@click.argument("parent")
@click.argument("uri")
@click.option("--goal", type=TEXT, required=True, help="The child's goal, and by default its first prompt.")
@prompt_option
@click.option("--after", multiple=True, metavar="ID", help="Start once this work is done. May be repeated.")
@worktree_option
@host_option
def spawn(parent: str, uri: str, goal: str, **options: Any) -> None:
    """Create a child work and start an agent in it.

    URI names the agent and its folder, such as claude:///path/to/repo. When the child work is archived, its result goes
    to the inbox of the work PARENT.
    """
    child = client().worklets.spawn(parent, uri, goal, **options)
    if child.worklet:
        start_text = f"Opened {child.worklet.id}"
    else:
        start_text = f"It starts after {', '.join(child.waiting_on) or 'its set-up'}."
    show(child, f"Created {child.id}\n{start_text}")


@commands.command()
@work_argument
@optional_worklet
@click.option(
    "--timeout", type=click.FloatRange(0), metavar="SECONDS", help="Give up after this long. By default, never."
)
def wait(work_id: str, worklet: str | None, timeout: float | None) -> None:
    """Wait for a work's agents to stop working.

    The wait ends when all of them are idle or have exited, or when one is blocked and needs an answer. The command
    exits with 1 if the time runs out.
    """
    deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
    while True:
        seconds = max(0.0, min(deadline - time.monotonic(), limits.WAIT_SECONDS))
        result = client().worklets.wait(work_id, worklet, seconds=seconds)
        if result.settled or not time.monotonic() < deadline:
            break
    show(result, worklet_table(result.worklets) or f"The work is {result.status}, and has no worklets.")
    if not result.settled:
        warn(f"Still {result.state or 'waiting to start'} after {timeout:g} seconds.")
        raise click.exceptions.Exit(REFUSED)


@commands.command()
@work_argument
@optional_worklet
@round_page_options
def rounds(work_id: str, worklet: str | None, **page: Any) -> None:
    """Print a worklet's conversation, or a shell's commands."""
    show_rounds(client().worklets.rounds(work_id, worklet or only_worklet(work_id), **page))


@commands.command()
@work_argument
@receipts_limit_option
def receipts(work_id: str, limit: int | None) -> None:
    """List the items that the work's agents were given, and why."""
    show_receipts(client().worklets.receipts(work_id, limit=limit))
