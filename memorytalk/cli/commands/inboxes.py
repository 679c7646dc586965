"""These `work` commands read and write a work's inbox, and choose its manager.

A work is one task. Its inbox receives messages, and the results of the works that it manages, by default its children.
"""

from collections.abc import Sequence
from typing import Any

import click

from memorytalk.base.values.works import InboxItem
from memorytalk.cli.base import ANY_TEXT, TEXT, Group, client, work_argument
from memorytalk.cli.output import show, table, when

commands = Group()


@commands.command()
@work_argument
@click.option("--unread", is_flag=True, help="Only the items that have not been marked as read.")
@click.option("--ack", is_flag=True, help="Mark what is printed as read.")
@click.option("--wait", type=float, default=0, metavar="SECONDS", help="Wait this long for an unread item.")
@click.option("--limit", type=int, help="At most this many; by default 500.")
@click.option("--before", type=int, metavar="ITEM", help="Only the items before the one with this id.")
def inbox(work_id: str, ack: bool, **query: Any) -> None:
    """List the messages and news in a work's inbox."""
    items = client().works.inbox(work_id, **query)
    show(items, inbox_table(items) or "Nothing here.")
    if ack and items:
        client().works.acknowledge(work_id, [item.id for item in items])


@commands.command(context_settings=ANY_TEXT)
@work_argument
@click.argument("text", type=TEXT)
def tell(work_id: str, text: str) -> None:
    """Put a message in a work's inbox."""
    show(client().works.tell(work_id, text), "Delivered.")


@commands.command()
@work_argument
@click.option("--set", "chosen", metavar="ID", help="Make the work with this id the manager.")
@click.option("--unset", is_flag=True, help="Make the parent the manager again.")
def manager(work_id: str, chosen: str | None, unset: bool) -> None:
    """Show or choose a work's manager.

    The manager is another work, whose inbox gets this work's result and news. By default it is the parent.
    """
    if chosen and unset:
        raise click.UsageError("Give --set or --unset, not both.")
    work_manager = client().works.set_manager(work_id, chosen) if chosen or unset else client().works.manager(work_id)
    show(work_manager, work_manager.work or "It has no manager.")


def inbox_table(items: Sequence[InboxItem]) -> str:
    rows = (
        [item.id, "" if item.read else "new", when(item.ts), item.by, f"{item.layer} {item.path}", item.subject]
        for item in items
    )
    return table(["id", "", "when", "by", "about", "subject"], rows, whole=True)
