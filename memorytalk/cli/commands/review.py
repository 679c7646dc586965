"""The `review` command lets a person judge what agents wrote. `memory review` shows only the queue's memories.

To keep an item is to approve it. The queue also lists instructions, which are things that a person told an agent. An
instruction comes with offers: to share it with the team, or to make it a card, the team's agreed form of knowledge.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any, get_args

import click

from memorytalk.base.text import printable, shorten, tidy
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import ActionName, ItemKind, ReviewAction, Reviewed, ReviewItem, Ruling
from memorytalk.cli.base import TEXT, Group, client, session
from memorytalk.cli.commands.metas import insist_option
from memorytalk.cli.instruction_text import instruction_facts, whole_instruction
from memorytalk.cli.output import facts, show, warn
from memorytalk.errors import BadPath, Conflict, Exists, Invalid, NotFound, Unsafe

commands, memory_commands = Group(), Group()

# Each item lists its actions, with a key to press for each. The person may also type one of these answers.
_OTHER_ANSWERS: dict[str, ActionName] = {"k": "keep", "yes": "keep", "r": "restore", "u": "unkeep"}
_OTHER_ANSWERS |= {name: name for name in get_args(ActionName)}
# The prompt for each action that takes a text or a path.
_QUESTIONS = {"edit": "New text", "promote": "New card's path", "issue": "New issue's path", "dispute": "Card's path"}
_OFFERS = {
    "share": "Only your agents get this. Share it, and the team gets these words but no more of the conversation.",
    "card": "This was said more than once. Promote it to a card, or leave it as it is.",
}
# The line to print after each action.
_REPORTS: dict[ActionName, str] = {
    "keep": "Kept {kind}: {title}",
    "discard": "Discarded {kind}: {title}",
    "restore": "Restored {kind}: {title}",
    "unkeep": "{id} waits for review again",
    "edit": "Changed {id}",
    "promote": "Wrote card {card}",
    "issue": "Raised issue {issue}",
    "dispute": "Disputed card {card}, as {position} of issue {issue}",
    "erase": "Erased {id}",
    "share": "Shared {id} with the team",
    "private": "{id} stays private",
    "leave": "{id} stays an instruction",
    "drop": "Dropped {id}",
}


def _action_parameters(command: Callable[..., None]) -> Callable[..., None]:
    for decorate in (
        insist_option,
        click.option(
            "--text",
            type=TEXT,
            help="The text for the action: the new wording, a card's body, an issue's question or a dispute's claim.",
        ),
        click.argument("path", required=False),
        click.argument("action", metavar="[ACTION]", type=click.Choice(get_args(ActionName)), required=False),
        click.argument("item_id", metavar="[ID]", required=False),
    ):
        command = decorate(command)
    return command


@commands.command()
@_action_parameters
@click.option("--of", "work", metavar="WORK", help="Only the items that this work's agents wrote.")
@click.option(
    "--all",
    "for_all",
    type=click.Choice(get_args(Ruling)),
    help="With --of: keep or discard all of the work's items, except instructions.",
)
@click.option("--discarded", is_flag=True, help="List the proposals that were discarded.")
def review(work: str | None, for_all: Ruling | None, discarded: bool, **arguments: Any) -> None:
    """Keep or discard what agents wrote, and choose which instructions to share.

    Without an ACTION, it shows each item with its actions, such as keep, discard or share, and asks you to choose. With
    --json it only lists the items. If the action writes a card or an issue, PATH is the path of that card or issue.
    """
    if for_all and (arguments["item_id"] or discarded or not work):
        raise click.UsageError("--all needs --of WORK, and goes with neither an ID nor --discarded.")
    if for_all and work:
        _review_all(work, for_all)
    elif discarded and not arguments["item_id"]:
        items = client().metas.review_queue(work=work, discarded=True)
        show(items, "\n\n".join(map(_describe, items)) or "No proposal has been discarded.")
    else:
        _review(work=work, **arguments)


@memory_commands.command("review")
@_action_parameters
def review_memories(**arguments: Any) -> None:
    """Keep or discard the memories that agents wrote. This is `review`, limited to memories.

    ACTION is keep, unkeep, edit, promote, issue, dispute, erase or restore. PATH names the card or the issue that the
    action writes. Without an ACTION, it asks about each memory and reads one answer per line. With --json it only lists
    the memories that are waiting.
    """
    _review(kind="memory", **arguments)


def _review(
    *,
    item_id: str | None,
    action: ActionName | None,
    path: str | None,
    text: str | None,
    insist: bool,
    work: str | None = None,
    kind: ItemKind | None = None,
) -> None:
    if item_id and action:
        _report(client().metas.review(item_id, action, path, text, insist=insist))
        return
    if text is not None:
        raise click.UsageError("--text needs an ID and an ACTION.")
    metas = client().metas
    # Only `memory review` sets `kind`. Unlike `review`, it does not fetch each item's prompt and similar cards, its
    # JSON has memories instead of review items, and it reads a whole line for each answer instead of one key.
    queue = [metas.review_item(item_id)] if item_id else metas.review_queue(work=work, kind=kind, context=not kind)
    if session().json or not queue:
        show([item.memory or item for item in queue] if kind else queue, "Nothing to review.")
        return
    was_refused = False
    with suppress(EOFError):
        for number, item in enumerate(queue, 1):
            show(item, f"\n{number} of {len(queue)}: {_describe(item)}")
            # For an instruction, read a whole line. Otherwise a person who typed "private" would answer with single
            # letters, one of which is the key that shares the instruction.
            one_key = sys.stdin.isatty() and not kind and item.kind != "instruction"
            was_accepted = _review_interactively(item, one_key=one_key)
            was_refused |= not was_accepted
    remaining_count = len(metas.review_queue(work=work, kind=kind, context=False))
    click.echo(f"\n{remaining_count:,} left to review." if remaining_count else "\nNothing left to review.")
    sys.exit(was_refused)  # True is exit code 1.


def _review_all(work: str, ruling: Ruling) -> None:
    rulings = client().metas.review_all(work, ruling)
    done, refused = rulings.done, rulings.refused
    summary = f"{'Kept' if ruling == 'keep' else 'Discarded'} {len(done)} of {len(done) + len(refused)}."
    undo_commands = dict.fromkeys(filter(None, map(_how_to_undo, done)))
    # The latest change has to be undone first.
    show(done, "\n".join([summary, *reversed(undo_commands)]))
    warn(*dict.fromkeys(warning for item in done for warning in item.warnings), *refused)
    sys.exit(bool(refused))  # True is exit code 1.


def _review_interactively(item: ReviewItem, *, one_key: bool) -> bool:
    """Ask about an item until it is dealt with or skipped. Return False if a script's answer was refused.

    A script is never asked twice, because its next answers were meant for other items.
    """
    while True:
        try:
            if reviewed := _ask_and_act(item, one_key):
                _report(reviewed)
                # Ask again while an offer is open. An instruction may have two, and editing its text answers neither.
                if item.kind == "instruction" and reviewed.action not in ("drop", "erase") and sys.stdin.isatty():
                    item = client().metas.review_item(item.id)
                    if item.memory and item.memory.offers:
                        show(item, _describe(item))
                        continue
            return True
        except (Conflict, NotFound) as error:
            warn(f"{error.message} {error.hint}")
            if not sys.stdin.isatty():
                return False
            try:
                item = client().metas.review_item(item.id)
            except NotFound:  # The item has left the queue, so there is nothing more to ask.
                return True
            show(item, _describe(item))
        except (BadPath, Exists, Invalid, Unsafe) as error:
            if not sys.stdin.isatty():
                raise
            warn(f"{error.message} {error.hint}")


def _ask_and_act(item: ReviewItem, one_key: bool) -> Reviewed | None:
    """Ask what to do with an item, and do it. Return None if it is skipped, and raise `EOFError` to quit."""
    menu = ", ".join([*(f"{action.name} [{action.key}]" for action in item.actions), "skip [s], quit [q]"])
    word, _, detail = _ask(menu if one_key else f"{menu}, then Enter", one_key=one_key).partition(" ")
    word, detail = word.lower(), detail.strip()
    if word in ("q", "quit"):
        raise EOFError
    if word in ("", "s", "skip"):
        return None
    action_name = next((action.name for action in item.actions if action.key == word), _OTHER_ANSWERS.get(word))
    if action_name is None:
        raise Invalid(f"{shorten(word)!r} is not an answer.", hint=f"The answers are {menu}.")
    action = next((action for action in item.actions if action.name == action_name), None)
    if action and not detail:
        detail = _ask_for_input(action)
    path, text = (None, detail) if action_name == "edit" else (detail, None)
    return client().metas.review(item.id, action_name, path, text, base_rev=item.rev)


def _ask_for_input(action: ReviewAction) -> str:
    if action.needs:
        return _ask(_QUESTIONS[action.name])
    if action.suggested_path and sys.stdin.isatty():
        return _ask(f"{_QUESTIONS[action.name]} [{printable(action.suggested_path)}]")
    return ""


def _ask(question: str, *, one_key: bool = False) -> str:
    click.echo(f"{question}: ", nl=one_key or not sys.stdin.isatty(), err=True)
    if not (answer := click.getchar() if one_key else sys.stdin.readline()):
        raise EOFError
    return printable(tidy(answer)).strip()


def _describe_offer(item: ReviewItem, memory: Memory) -> str:
    about = instruction_facts(memory) | {"project": memory.project}
    about["suggested card"] = next(filter(None, (action.suggested_path for action in item.actions)), None)
    parts = [f"instruction {item.id}", whole_instruction(memory), facts(about)]
    return "\n\n".join([*parts, *(_OFFERS[offer] for offer in memory.offers)])


def _describe(item: ReviewItem) -> str:
    if item.memory and item.kind == "instruction":
        return _describe_offer(item, item.memory)
    about = {"by": item.by, "work": item.work, "quote" if item.memory else "round": item.round}
    about |= {"replaces": item.replaces, "discarded by": item.discarded_by}
    with suppress(NotFound):
        if item.work:
            about["work"] = f"{item.work}: {shorten(client().works.get(item.work).goal)}"
    if memory := item.memory:
        about |= {"project": memory.project, "seen by": "the team" if memory.shared else "you alone"}
        if contradicted_card := memory.contradicts:
            about["contradicts"] = contradicted_card
            with suppress(NotFound):
                about["contradicts"] = f"{contradicted_card}: {client().metas.read('card', contradicted_card).body}"
    about |= {f"near {number}": f"{card.path}: {card.text}" for number, card in enumerate(item.nearest, 1)}
    heading = f"{item.kind} {item.id}" if memory else f"{item.kind} {item.id}: {item.title}"
    return f"{heading}\n\n{item.text}\n\n{facts(about)}"


def _report(reviewed: Reviewed) -> None:
    show(reviewed, f"{_REPORTS[reviewed.action].format_map(vars(reviewed))}\n{_how_to_undo(reviewed)}")
    warn(*reviewed.warnings)


def _how_to_undo(item: Reviewed) -> str:
    if item.commit:
        return f"To undo: memory.talk meta revert {item.commit[:10]}"
    return f"To undo: memory.talk review {item.id} restore" if item.discarded_by else ""
