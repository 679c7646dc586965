"""The `decide` command records a decision in one step, as an issue and a card.

The issue stores the question and the options. The card is a short statement of the answer, which agents are given.
"""

from typing import Any

import click

from memorytalk.cli.base import TEXT, Group, client
from memorytalk.cli.commands.metas import base_rev_option, insist_option
from memorytalk.cli.output import show, warn

commands = Group()


@commands.command()
@click.argument("path")
@click.option("--choose", type=TEXT, required=True, help="What was decided.")
@click.option("--question", type=TEXT, help="The question that was decided.")
@click.option("--because", type=TEXT, help="The reason for the choice.")
@click.option(
    "--reject",
    type=(TEXT, TEXT),
    multiple=True,
    metavar="OPTION WHY",
    help="A rejected option, and why it was rejected. May be repeated.",
)
@base_rev_option
@insist_option
def decide(path: str, choose: str, reject: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Record a decision and its reasons as a card, which agents are then given.

    PATH is the card's path. If it has no folder, the card goes in the current project's folder.

    If the card exists, its current text is recorded as a rejected option, and its rule no longer applies. The command
    refuses to replace a card that answers a different question from the one in --question.
    """
    card = client().metas.decide(path, choose, reject=reject, **options)
    show(card, f"Decided card {card.path} (rev {card.rev[:10]})\n\n{card.body.strip()}")
    warn(*card.warnings)
