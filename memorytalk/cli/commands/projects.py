"""`project`: its settings and its sources."""

from pathlib import Path

import click

from memorytalk.base.values.sources import Learning
from memorytalk.cli.base import TEXT, Group, client
from memorytalk.cli.output import facts, show, warn

commands = Group()


@commands.command()
@click.argument("directory", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
def learn(directory: Path) -> None:
    """Read a repository's documents, history and conversations now, and say what was found."""
    from concurrent.futures import ThreadPoolExecutor, wait

    api, clone = client(), str(directory.expanduser().absolute())
    api.connection.timeout = 900
    project = api.sources.learn(clone, now=False).project
    learning = ThreadPoolExecutor(1).submit(api.sources.learn, clone)
    while not wait([learning], timeout=1).done:
        state = api.sources.state(project)
        click.echo(f"{state.documents:,} documents and {state.commits:,} commits so far", err=True)
    _show(learning.result())


@commands.command("show")
@click.argument("name", metavar="PROJECT")
def show_project(name: str) -> None:
    """Say what has been learned of a project."""
    _show(client().sources.state(name))


@commands.command("set")
@click.argument("name", metavar="PROJECT")
@click.option("--agents-settle/--no-agents-settle", default=None, help="Whether its agents' cards need no review.")
@click.option("--learn/--no-learn", "enabled", default=None, help="Whether its sources are read and recalled.")
@click.option("--exclude", multiple=True, metavar="PATTERN", help="Paths to leave out. Repeats; '' clears them.")
@click.option("--share-conversations", is_flag=True, help="Let your present ones there be recalled for the team.")
def set_project(
    name: str, agents_settle: bool | None, enabled: bool | None, exclude: tuple[str, ...], share_conversations: bool
) -> None:
    """Change a project's settings."""
    if agents_settle is not None:
        changed = client().set_project(name, agents_settle=agents_settle)
        show(changed, f"{'Agents and people' if agents_settle else 'Only people'} settle things in {changed.name}.")
    if enabled is not None or exclude or share_conversations:
        _show(
            client().sources.set(
                name, enabled=enabled, exclude=exclude or None, share_conversations=share_conversations
            )
        )
    elif agents_settle is None:
        raise click.UsageError("Name a setting to change.")


@commands.command()
@click.argument("source")
def read(source: str) -> None:
    """Print the whole of what a passage came from."""
    show(found := client().sources.read(source), found.text)


@commands.command()
@click.argument("source")
@click.option("--unset", is_flag=True, help="Recall it again.")
def mute(source: str, unset: bool) -> None:
    """Stop recalling a document, a commit or a conversation."""
    show(client().sources.mute(source, muted=not unset), f"{'Recalling' if unset else 'Muted'} {source}")


@commands.command()
@click.argument("source")
@click.argument("path", metavar="CARD")
@click.option("--text", type=TEXT, required=True, help="What the card says.")
def keep(source: str, path: str, text: str) -> None:
    """Write a card that cites a source."""
    card = client().metas.write("card", path, body=text, fields={"sources": [client().sources.read(source).id]})
    show(card, f"Wrote card {card.path}")
    warn(*card.warnings)


def _show(state: Learning) -> None:
    private = f"{state.private_conversations:,}; share them with `project set {state.project} --share-conversations`"
    about = {
        "project": state.project,
        "state": "off" if not state.enabled else f"read up to {state.commit[:12]}" if state.commit else "not read yet",
        "documents": f"{state.documents:,}",
        "commits with a reason": f"{state.commits:,}",
        "conversations": f"{state.conversations:,}",
        "yours alone": private if state.private_conversations else None,
        "excluded": ", ".join(state.exclude) or None,
        "muted": ", ".join(state.muted) or None,
    }
    show(state, facts(about))
    warn(*(f"Skipped {each}" for each in state.skipped))
