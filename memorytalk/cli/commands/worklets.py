"""These `work` commands open and control worklets, which are the agents, shells and pages in a work.

A work is one task. The program of an agent or a shell runs in tmux, on the server's machine or on a host, which is
another machine that the server reaches over SSH.
"""

import os
import sys
from collections.abc import Sequence
from functools import partial
from typing import Any

import click

from memorytalk.base.values.works import Screen, Worklet
from memorytalk.cli.base import ANY_TEXT, TEXT, Group, client, session, work_argument
from memorytalk.cli.output import show, table
from memorytalk.client.works import LONG_SECONDS
from memorytalk.errors import Conflict, NotFound

commands = Group()
worklet_argument = click.argument("worklet")
optional_worklet = click.argument("worklet", required=False)
prompt_option = click.option("--prompt", type=TEXT, help="The first prompt, which is typed once the agent is ready.")
worktree_option = click.option("--worktree", is_flag=True, help="Give the work its own branch and git worktree.")
host_option = click.option("--host", metavar="NAME", help="Run it on this host. See `memory.talk host`.")


def worklet_table(worklets: Sequence[Worklet]) -> str:
    rows = ([w.id, w.state if w.exit_code is None else f"exited {w.exit_code}", w.column, _place(w)] for w in worklets)
    return table(["worklet", "state", "column", "uri"], rows)


def only_worklet(work_id: str) -> str:
    """Return the id of the worklet to use when a command names none.

    Terminals are preferred to pages, and running ones to those that have exited. Raise if several choices remain.
    """
    worklets = client().worklets.all(work_id)
    if not worklets:
        raise NotFound("This work has no worklet.", hint=f"Open one with `memory.talk work attach {work_id} bash://`.")
    terminals = [worklet for worklet in worklets if worklet.cwd] or worklets  # A page has no working directory.
    choices = [worklet for worklet in terminals if worklet.alive] or terminals
    if len(choices) > 1:
        raise click.UsageError(f"Name one of its worklets:\n{worklet_table(choices)}")
    return choices[0].id


@commands.command()
@work_argument
@click.argument("uri")
@click.option("--column", help="The column of the web page to put it in; by default the leftmost.")
@prompt_option
@worktree_option
@host_option
def attach(work_id: str, uri: str, **options: Any) -> None:
    """Open a worklet in a work: an agent, a shell, a command or a page.

    \b
    claude:///path/to/repo    also codex, copilot, gemini, kimi, opencode, qwen and bash
    htop://                   any command; with no path, it runs in the workspace (by default ~/workspace)
    https://example.com
    """
    open_worklet = partial(client().worklets.attach, work_id, uri, **options)
    # A new worktree runs the project's set-up command, which may be slow, so show its output meanwhile.
    if options["worktree"]:
        from memorytalk.cli.live_output import with_output

        client().connection.timeout = LONG_SECONDS
        opened = with_output(work_id, open_worklet)
    else:
        opened = open_worklet()
    short_id = opened.id.rpartition("-")[2]  # The full id is the work's id followed by, for example, `-w1`.
    enter_hint = f"\nEnter it: memory.talk work enter {work_id} {short_id}" if opened.cwd else ""
    show(opened, f"Opened {opened.id}{enter_hint}")


@commands.command("worklets")
@work_argument
@click.option("--closed", is_flag=True, help="List the closed worklets instead. Their conversations can still be read.")
def list_worklets(work_id: str, closed: bool) -> None:
    """List the agents, shells and pages in a work."""
    worklets = client().worklets.all(work_id, closed=closed)
    empty = "No worklet has been closed." if closed else "No worklets. Open one with `memory.talk work attach ID URI`."
    show(worklets, worklet_table(worklets) or empty)


@commands.command()
@work_argument
@optional_worklet
def enter(work_id: str, worklet: str | None) -> None:
    """Attach your terminal to a worklet's tmux session. Press Ctrl-b d to leave it running and return.

    A worklet that has ended is started again first.
    """
    entered = client().worklets.get(work_id, worklet or only_worklet(work_id))
    needs_terminal = entered.cwd and not session().json  # A page has no working directory, and no terminal.
    if needs_terminal and not client().connection.is_local:
        raise Conflict("A worklet is entered from the server's machine.", hint="Run this command there, over ssh.")
    if needs_terminal and not sys.stdin.isatty():
        raise Conflict("Entering needs a terminal.", hint="In a script, use `work send` and `work screen`.")
    entered = client().worklets.resume(work_id, entered.id)
    handle = entered.handle  # This says how to reach the worklet's tmux session.
    if not (needs_terminal and handle and handle.command):
        show(entered, entered.uri)
        return
    if not entered.host and handle.socket and handle.session:
        from memorytalk.cli import local_tmux

        closing_message = local_tmux.attach(handle.socket, handle.session)
        click.echo(closing_message)
        return
    # A host's tmux is reached through ssh, which libtmux cannot do.
    os.execvpe(handle.command[0], handle.command, {name: value for name, value in os.environ.items() if name != "TMUX"})


@commands.command()
@work_argument
@optional_worklet
def resume(work_id: str, worklet: str | None) -> None:
    """Start a worklet again after it has ended. An agent continues its conversation."""
    resumed = client().worklets.resume(work_id, worklet or only_worklet(work_id))
    show(resumed, f"{resumed.id} is {resumed.state}.")


@commands.command(context_settings=ANY_TEXT)
@work_argument
@worklet_argument
@click.argument("text", type=TEXT)
@click.option("--no-submit", is_flag=True, help="Do not press Enter after it.")
@click.option(
    "--paste", is_flag=True, help="Paste the text unchanged, so that an agent takes a leading / or ! as a command."
)
@click.option("--force", is_flag=True, help="Send it even if the agent is busy.")
def send(work_id: str, worklet: str, text: str, no_submit: bool, paste: bool, force: bool) -> None:
    """Type text into a worklet, and press Enter.

    For an agent, text that starts with / or ! gets `Message: ` before it, so that it is read as a prompt. A slash
    command with no arguments, such as /compact, is run as a command. To run one that has arguments, add --paste.
    """
    show(client().worklets.send(work_id, worklet, text, submit=not no_submit, paste=paste, force=force), "Sent.")


@commands.command(context_settings=ANY_TEXT)
@work_argument
@worklet_argument
@click.argument("keys", metavar="KEY...", nargs=-1, required=True)
def key(work_id: str, worklet: str, keys: tuple[str, ...]) -> None:
    """Press keys in a worklet: Enter, Escape, Up, C-c, y and so on."""
    show(client().worklets.press(work_id, worklet, *keys), "Pressed.")


@commands.command()
@work_argument
@optional_worklet
@click.option("--history", type=int, default=0, metavar="LINES", help="Also print this many lines of scrollback.")
def screen(work_id: str, worklet: str | None, history: int) -> None:
    """Print what a worklet's terminal shows, or last showed."""
    show(client().worklets.screen(work_id, worklet or only_worklet(work_id), history=history), _screen)


@commands.command()
@work_argument
@worklet_argument
@click.argument("column")
@click.option("--index", type=int, help="Its place in the column, from 0; by default the last.")
def move(work_id: str, worklet: str, column: str, index: int | None) -> None:
    """Move a worklet to a column."""
    show(client().worklets.move(work_id, worklet, column, index=index), worklet_table)


@commands.command()
@work_argument
@worklet_argument
def detach(work_id: str, worklet: str) -> None:
    """Close a worklet and end its program."""
    closing = client().worklets.get(work_id, worklet)
    client().worklets.detach(work_id, closing.id)
    unreachable_notice = f" Its program is ended when host {closing.host} can be reached again."
    show(None, "Closed." + (unreachable_notice if closing.state == "unreachable" else ""))


@commands.command()
def servers() -> None:
    """List the kinds of worklet that `attach` can open."""
    schemes = client().worklets.schemes()
    show(schemes, table(["scheme", "opens"], ([", ".join(s.protocols) or "*", s.description] for s in schemes)))


def _place(worklet: Worklet) -> str:
    return f"{worklet.uri} on {worklet.host}" if worklet.host else worklet.uri


def _screen(screen: Screen) -> str:
    code_text = "" if screen.exit_code is None else f" with code {screen.exit_code}"
    return f"{screen.text}\n[exited{code_text}]".lstrip("\n") if screen.state == "exited" else screen.text
