"""The `why` command prints the history of a card or of some code."""

import click

from memorytalk.cli.base import Group, client
from memorytalk.cli.output import show

commands = Group()


@commands.command()
@click.argument("target")
def why(target: str) -> None:
    """Explain the history behind a line of code, a commit or a card.

    TARGET is a card's path, FILE, FILE:LINE, FILE:LINE-LINE or a commit. For a card, it shows the decisions, the
    rejected options, the sources, and who was given it. For code, it shows the commit that wrote it, ignoring later
    moves and reformatting, with that commit's reason and what the team knows about the file. If a card has the same
    path as a file, write ./FILE for the file.
    """
    story = client().why(target)
    show(story, story.text, markdown=True)
