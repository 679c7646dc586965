"""The `work` and `conversation` commands share these options and printers for rounds and receipts.

A round is one message of a conversation. A receipt records which items of knowledge an agent was given, and why.
"""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from memorytalk.cli.output import show, table, when

if TYPE_CHECKING:
    from memorytalk.base.values.agents import Receipt
    from memorytalk.base.values.recall import BriefItem
    from memorytalk.base.values.trace import Round

receipts_limit_option = click.option("--limit", type=int, help="At most this many; by default the latest 50.")


def round_page_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--before", metavar="ROUND", help="Only the rounds before the one with this id."),
        click.option("--after", metavar="ROUND", help="Only the rounds after the one with this id."),
        click.option("--limit", type=int, help="At most this many; by default the latest 500."),
    ):
        command = option(command)
    return command


def show_rounds(rounds: Sequence["Round"]) -> None:
    parts = (f"── {each.role} · {when(each.timestamp)} · {each.id}\n{each.text}" for each in rounds)
    show(rounds, "\n\n".join(parts) or "No rounds yet.")


def show_receipts(receipts: Sequence["Receipt"]) -> None:
    rows = (
        [when(receipt.ts), receipt.agent, receipt.kind, item.shown, _name_of(item), item.why]
        for receipt in receipts
        for item in receipt.items
    )
    show(receipts, table(["when", "agent", "with", "shown", "item", "why"], rows, empty="Nothing has been given yet."))


def _name_of(item: "BriefItem") -> str:
    """Return an item's name for the table. Unless the item is a card, the name starts with its kind.

    The kind is needed because an issue and its positions can have the same path as a card.
    """
    name = f"{item.path}#{item.id}" if item.kind == "position" else item.path or item.id
    return str(name) if item.kind == "card" else f"{item.kind} {name}"
