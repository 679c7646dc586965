import sys
from contextlib import suppress
from typing import get_args

import click

from memorytalk.base.text import printable, shorten, tidy
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import ReviewAction, Reviewed
from memorytalk.cli.base import TEXT, Group, client, session
from memorytalk.cli.commands.metas import insist_option
from memorytalk.cli.output import facts, show, warn
from memorytalk.errors import BadPath, Conflict, Exists, Invalid, NotFound, Unsafe

commands = Group()

_ACTIONS: dict[str, ReviewAction] = {
    word: action for action in get_args(ReviewAction) for word in (action, "x" if action == "erase" else action[0])
}
_MENU = "[k]eep, [e]dit, [p]romote, [i]ssue, [d]ispute, erase [x], [s]kip, [q]uit"
_FOLLOW_UPS = {"edit": "New text", "promote": "New card's path", "issue": "New issue's path", "dispute": "Card's path"}
_REPORTS = {
    "keep": "Kept {id}",
    "unkeep": "{id} waits for review again",
    "edit": "Changed and kept {id}",
    "promote": "Wrote card {card}",
    "issue": "Raised issue {issue}",
    "dispute": "Disputed card {card}, as {position} of issue {issue}",
    "erase": "Erased {id}",
    "restore": "Undid the tool's edit of {id}",
}


@commands.command()
@click.argument("memory_id", metavar="[ID]", required=False)
@click.argument("action", metavar="[ACTION]", type=click.Choice(get_args(ReviewAction)), required=False)
@click.argument("path", required=False)
@click.option("--text", type=TEXT, help="The new text, the card's body, the issue's question or the dispute's claim.")
@insist_option
def review(
    memory_id: str | None, action: ReviewAction | None, path: str | None, text: str | None, insist: bool
) -> None:
    """Go through what agents and extraction have kept, or review one memory.

    ACTION is keep, unkeep, edit, promote, issue, dispute, erase or restore; PATH is the card's or the issue's.
    Without an ACTION it asks, and reads one answer a line. With --json it only lists what is waiting.
    """
    if memory_id and action:
        _report(client().memories.review(memory_id, action, path, text, insist=insist))
        return
    if text is not None:
        raise click.UsageError("--text needs an ID and an ACTION.")
    queue = [client().memories.get(memory_id)] if memory_id else client().memories.review_queue()
    if session().json or not queue:
        show(queue, "Nothing to review.")
        return
    with suppress(EOFError):
        for number, memory in enumerate(queue, 1):
            show(memory, f"\n{number} of {len(queue)}: {_describe(memory)}")
            _settle(memory)
    left = len(client().memories.review_queue())
    click.echo(f"\n{left:,} left to review." if left else "\nNothing left to review.")


def _describe(memory: Memory) -> str:
    about = {"quote": memory.quote, "work": memory.work, "project": memory.project, "contradicts": memory.contradicts}
    about["replaces"] = memory.earlier_content
    about["owner"] = f"{memory.owner} ({'shared' if memory.shared else 'private'})"
    with suppress(NotFound):
        if memory.work:
            about["work"] = f"{memory.work}: {shorten(client().works.get(memory.work).goal)}"
    with suppress(NotFound):
        if memory.contradicts:
            about["contradicts"] = f"{memory.contradicts}: {client().metas.read('card', memory.contradicts).body}"
    return f"{memory.id}\n\n{memory.content}\n\n{facts(about)}"


def _settle(memory: Memory) -> None:
    """A person is asked again after a refusal. A script is stopped: its next answers were meant for other memories."""
    while True:
        try:
            _ask_and_act(memory)
            return
        except (BadPath, Conflict, Exists, Invalid, NotFound, Unsafe) as error:
            if not sys.stdin.isatty():
                raise
            warn(f"{error.message} {error.hint}")
            if isinstance(error, Conflict):
                memory = client().memories.get(memory.id)
                show(memory, _describe(memory))


def _ask_and_act(memory: Memory) -> None:
    word, _, detail = _ask(_MENU).partition(" ")
    word, detail = word.lower(), detail.strip()
    if word in ("q", "quit"):
        raise EOFError
    if word in ("", "s", "skip"):
        return
    if (action := _ACTIONS.get(word)) is None:
        raise Invalid(f"{shorten(word)!r} is not an answer.", hint=f"The answers are {_MENU}.")
    if not detail and action in _FOLLOW_UPS and not (action == "dispute" and memory.contradicts):
        detail = _ask(_FOLLOW_UPS[action])
    path, text = (None, detail) if action == "edit" else (detail or None, None)
    _report(client().memories.review(memory.id, action, path, text, base_rev=memory.rev))


def _ask(question: str) -> str:
    click.echo(f"{question}: ", nl=not sys.stdin.isatty(), err=True)
    if not (line := sys.stdin.readline()):
        raise EOFError
    return printable(tidy(line)).strip()


def _report(reviewed: Reviewed) -> None:
    show(reviewed, _REPORTS[reviewed.action].format_map(vars(reviewed)))
    warn(*reviewed.warnings)
