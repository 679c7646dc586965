"""The `conversation` commands show the user's own conversations with agents outside works.

A work is a task that the server runs for the team, so these are the conversations from the user's own terminal.
"""

from typing import Any

import click

from memorytalk.cli.base import Group, client
from memorytalk.cli.commands.rounds import receipts_limit_option, round_page_options, show_receipts, show_rounds
from memorytalk.cli.output import show, table, when

commands = Group()
conversation_argument = click.argument("conversation_id", metavar="ID")


@commands.group(cls=Group)
def conversation() -> None:
    """Read the conversations that you had with agents outside works."""


@conversation.command("list")
@click.option("--project", help="Only the conversations that took place at least partly in this project.")
@click.option("--limit", type=int, help="At most this many; by default the latest 50.")
@click.option("--offset", type=int, help="Skip this many of the latest.")
def list_conversations(**page: Any) -> None:
    """List your conversations, the latest first."""
    conversations = client().conversations.list(**page)
    rows = (
        [each.id, when(each.last_active_at), each.agent, ", ".join(each.projects), each.turns, each.title]
        for each in conversations
    )
    empty = "No conversations were found. `memory.talk connect` records them from now on, and can import past ones."
    show(
        conversations,
        table(["id", "last active", "agent", "project", "turns", "first prompt"], rows, empty=empty, prose=True),
    )


@conversation.command("show")
@conversation_argument
@round_page_options
def show_conversation(conversation_id: str, **page: Any) -> None:
    """Print a conversation's prompts, answers and tool calls."""
    show_rounds(client().conversations.rounds(conversation_id, **page))


@conversation.command()
@conversation_argument
@receipts_limit_option
def receipts(conversation_id: str, limit: int | None) -> None:
    """List the items that the agent was given in a conversation, and why."""
    show_receipts(client().conversations.receipts(conversation_id, limit=limit))
