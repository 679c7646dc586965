"""`decide` and `review`."""

import sys
from typing import Any, get_args

import click

from memorytalk.base.values.review import ReviewItem, Ruling
from memorytalk.cli.base import TEXT, Group, client, session
from memorytalk.cli.commands.metas import base_rev_option, insist_option
from memorytalk.cli.output import facts, show, warn
from memorytalk.errors import Conflict, Invalid, NotFound

commands = Group()
_ANSWERS: dict[str, Ruling] = {"y": "keep", "k": "keep", "x": "discard"}
_MENU = "keep [y], discard [x], [s]kip, [q]uit"
_DONE = {"keep": "Kept", "discard": "Discarded", "restore": "Restored"}


@commands.command()
@click.argument("path")
@click.option("--choose", type=TEXT, required=True, help="What was decided.")
@click.option("--question", type=TEXT, help="What it answers.")
@click.option("--because", type=TEXT, help="Why.")
@click.option("--reject", type=(TEXT, TEXT), multiple=True, metavar="OPTION WHY", help="An option that lost. Repeats.")
@base_rev_option
@insist_option
def decide(path: str, choose: str, reject: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Record a decision: its card, with the issue and the reasons behind it.

    A bare title goes under the current project. On an existing card, the present text becomes the position that lost,
    and the card's rule ends. A card that answers another question is not replaced.
    """
    card = client().metas.decide(path, choose, reject=dict(reject), **options)
    show(card, f"Decided card {card.path} (rev {card.rev[:10]})\n\n{card.body.strip()}")
    warn(*card.warnings)


@commands.command()
@click.argument("item_id", metavar="[ID]", required=False)
@click.argument("ruling", metavar="[RULING]", type=click.Choice(get_args(Ruling)), required=False)
@click.option("--of", "work", metavar="WORK", help="Only what this work's agents left.")
@click.option("--all", "for_all", type=click.Choice(["keep", "discard"]), help="Keep or discard all of that work's.")
@click.option("--discarded", is_flag=True, help="List the proposals that were discarded.")
def review(
    item_id: str | None, ruling: Ruling | None, work: str | None, for_all: Ruling | None, discarded: bool
) -> None:
    """Keep or discard agents' cards, decisions, proposals and memories.

    RULING is keep or discard, or restore for a discarded proposal. Without an ID it shows each item and takes one key.
    With --json it only lists them.
    """
    if item_id and ruling:
        _report(client().metas.review(item_id, ruling), ruling)
    elif item_id or (for_all and not work):
        raise click.UsageError("Give keep, discard or restore after the ID." if item_id else "--all needs --of WORK.")
    elif for_all and discarded:
        raise click.UsageError("--discarded only lists, so it does not go with --all.")
    elif for_all and work:
        rulings = client().metas.review_all(work, for_all)
        done, refused = rulings.done, rulings.refused
        undoing = reversed(dict.fromkeys(filter(None, map(_how_to_undo, done))))
        show(done, "\n".join([f"{_DONE[for_all]} {len(done)} of {len(done) + len(refused)}.", *undoing]))
        warn(*(warning for item in done for warning in item.warnings), *refused)
        sys.exit(bool(refused))
    elif discarded:
        items = client().metas.review_queue(work=work, discarded=True)
        show(items, "\n\n".join(map(_describe, items)) or "No proposal has been discarded.")
    else:
        _go_through(client().metas.review_queue(work=work))


def _go_through(queue: list[ReviewItem]) -> None:
    if session().json or not queue:
        show(queue, "Nothing to review.")
        return
    for number, item in enumerate(queue, 1):
        show(item, f"\n{number} of {len(queue)}: {_describe(item)}")
        if (answer := _ask()) == "q":
            return
        if ruling := _ANSWERS.get(answer):
            try:
                _report(client().metas.review(item.id, ruling, base_rev=item.rev), ruling)
            except (Conflict, NotFound) as error:
                warn(f"{error.message} {error.hint}")


def _report(item: ReviewItem, ruling: Ruling) -> None:
    show(item, f"{_DONE[ruling]} {item.kind}: {item.title}\n{_how_to_undo(item)}".strip())
    warn(*item.warnings)


def _how_to_undo(item: ReviewItem) -> str:
    if item.commit:
        return f"To undo: memory.talk meta revert {item.commit[:10]}"
    return f"To undo: memory.talk review {item.id} restore" if item.discarded_by else ""


def _describe(item: ReviewItem) -> str:
    about = {"by": item.by, "work": item.work, "round": item.round}
    about |= {"replaces": item.replaces, "discarded by": item.discarded_by}
    about |= {f"near {number}": f"{card.path}: {card.text}" for number, card in enumerate(item.nearest, 1)}
    return f"{item.kind} {item.id}: {item.title}\n\n{item.text}\n\n{facts(about)}"


def _ask() -> str:
    while True:
        click.echo(f"{_MENU}: ", err=True)
        answer = (click.getchar() if sys.stdin.isatty() else sys.stdin.readline() or "q").strip().lower()[:1]
        if answer in (*_ANSWERS, "", "s", "q"):
            return answer
        if not sys.stdin.isatty():  # A script's next answers were meant for other items.
            raise Invalid(f"{answer!r} is not an answer.", hint=f"The answers are {_MENU}.")
