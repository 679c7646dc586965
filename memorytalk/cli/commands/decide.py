from typing import Any

import click

from memorytalk.cli.base import TEXT, Group, client
from memorytalk.cli.commands.metas import base_rev_option, insist_option
from memorytalk.cli.output import show, warn

commands = Group()


@commands.command()
@click.argument("path")
@click.option("--choose", type=TEXT, required=True, help="What was decided.")
@click.option("--question", type=TEXT, help="What it answers.")
@click.option("--because", type=TEXT, help="Why.")
@click.option("--reject", type=(TEXT, TEXT), multiple=True, metavar="OPTION WHY", help="An option that lost. Repeats.")
@base_rev_option
@insist_option
def decide(path: str, choose: str, reject: tuple[tuple[str, str], ...], **options: Any) -> None:
    """Record a decision and its reasons as a card, which agents are then told.

    A bare title goes under the current project. On an existing card, the present text becomes the position that lost,
    and the card's rule ends. A card that answers another question is not replaced.
    """
    card = client().metas.decide(path, choose, reject=reject, **options)
    show(card, f"Decided card {card.path} (rev {card.rev[:10]})\n\n{card.body.strip()}")
    warn(*card.warnings)
