"""The commands `status` and `notify` tell a person when something needs their attention."""

import click

from memorytalk.base.text import shorten
from memorytalk.base.values.notifications import Endpoint
from memorytalk.cli.base import TEXT, Group, client
from memorytalk.cli.output import show, table

commands = Group()


@commands.command()
def status() -> None:
    """List what needs your attention, the most urgent first."""
    client().works.forest(status="running", fresh=True)  # `fresh` makes the server check which works are merged.
    attention = client().attention()
    review_count = attention.changes_to_review + attention.review.total
    rows = [
        *(["blocked", each.goal, f"work enter {each.work} {each.id.rpartition('-')[2]}"] for each in attention.blocked),
        *(["failing", work.goal, f"work show {work.id}"] for work in attention.failing),
        *(["not landed", work.goal, f"work diff {work.id}"] for work in attention.to_land),
        *([["to review", f"{review_count:,} waiting", "review"]] if review_count else []),
        *([card.standing, card.path, "why CARD"] for card in attention.cards),
        *([f"{box.count} unread", box.goal, f"work inbox {box.work}"] for box in attention.inboxes if box.mine),
    ]
    shortened_rows = ([what, shorten(about, 50), step] for what, about, step in rows)
    show(attention, table(["what", "about", "memory.talk …"], shortened_rows, empty="Nothing needs you."))


@commands.group(cls=Group)
def notify() -> None:
    """Get notified of blocked agents, results and reviews, by chat, phone or mail."""


@notify.command()
@click.argument("url", type=TEXT)
@click.option(
    "--on",
    metavar="EVENTS",
    help="The events to send: any of blocked,finished,disputed,review,check, joined by commas. By default, all.",
)
def add(url: str, on: str | None) -> None:
    """Add an address to notify, as an Apprise URL or a webhook.

    The URL is a secret. Give it as @FILE or @-, so that it is not saved in your shell's history.
    """
    added = client().delivery.add_endpoint(url, [event.strip() for event in on.split(",")] if on else None)
    show(added, f"Added {added.id}. Try it with `memory.talk notify test {added.id}`.")


@notify.command("list")
def list_endpoints() -> None:
    """List your addresses, and whether messages are reaching them. The admin sees everyone's."""
    show(endpoints := client().delivery.endpoints(), _table(endpoints))


@notify.command()
@click.argument("endpoint", metavar="ID")
def remove(endpoint: str) -> None:
    """Stop notifying an address."""
    client().delivery.remove_endpoint(endpoint)
    show(None, f"Removed {endpoint}")


@notify.command()
@click.argument("endpoint", metavar="[ID]", required=False)
def test(endpoint: str | None) -> None:
    """Send a test message to one address, or to all of yours."""
    api = client().delivery
    endpoint_ids = [endpoint] if endpoint else [each.id for each in api.endpoints() if each.mine]
    tested_endpoints = [api.test_endpoint(each) for each in endpoint_ids]
    show(tested_endpoints, _table(tested_endpoints))


def _table(endpoints: list[Endpoint]) -> str:
    rows = (
        [each.id, each.service, ",".join(each.on), "disabled" if each.disabled else each.failure or "ok", each.user]
        for each in endpoints
    )
    empty = "None. Add one with `memory.talk notify add URL`."
    return table(["id", "service", "on", "state", "user"], rows, empty=empty)
