import click

from memorytalk.cli.base import Group, client
from memorytalk.cli.output import show

commands = Group()


@commands.command()
@click.argument("path")
def why(path: str) -> None:
    """Tell a card's story: its decisions, what lost, its sources, and who was given it."""
    story = client().metas.why(path)
    show(story, story.text, markdown=True)
