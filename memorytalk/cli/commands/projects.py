"""`project`: its settings and its sources."""

from pathlib import Path
from typing import Any

import click

from memorytalk.base.values.sources import Learning
from memorytalk.base.values.works import Project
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
    if not api.connection.is_local:
        from memorytalk.laptop.repository import send_sources

        _show(api.sources.state(send_sources(api.connection, Path(clone), lambda said: click.echo(said, err=True))))
        return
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
@click.option("--setup", metavar="CMD", help="Run in each new worktree, before its agent starts. '' for none.")
@click.option("--check", metavar="CMD", help="Must pass before an agent finishes or a work is merged. '' for none.")
@click.option("--base", metavar="BRANCH", help="Where worktrees start; '' for the branch that is checked out.")
@click.option("--agents-merge/--no-agents-merge", default=None, help="Whether agents may merge into that branch.")
def set_project(
    name: str, enabled: bool | None, exclude: tuple[str, ...], share_conversations: bool, **settings: Any
) -> None:
    """Change a project's settings."""
    if is_set := any(value is not None for value in settings.values()):
        changed = client().set_project(name, **settings)
        show(changed, facts({"project": changed.name, **_settings(changed)}))
    if enabled is not None or exclude or share_conversations:
        _show(
            client().sources.set(
                name, enabled=enabled, exclude=exclude or None, share_conversations=share_conversations
            )
        )
    elif not is_set:
        raise click.UsageError("Name a setting to change.")


@commands.command()
@click.argument("name", metavar="PROJECT")
@click.argument("new", metavar="NAME")
def rename(name: str, new: str) -> None:
    """Give a project another name. Its cards stay in their folder, which stays its own."""
    show(project := client().rename_project(name, new), f"{name} is now {project.name}.")


@commands.command()
@click.argument("name", metavar="PROJECT")
@click.argument("into", metavar="INTO")
def merge(name: str, into: str) -> None:
    """Make two projects one, with the second's name. The set-up and check of both will run."""
    show(project := client().merge_project(name, into), f"{name} is now part of {project.name}.")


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


def _settings(project: Project) -> dict[str, str | None]:
    return {
        "set-up": project.setup or None,
        "check": project.check or None,
        "base": project.base or None,
        "who settles": "agents and people" if project.agents_settle else "only people",
        "who merges": "agents and people" if project.agents_merge else "only people",
    }


def _show(state: Learning) -> None:
    private = f"{state.private_conversations:,}; share them with `project set {state.project} --share-conversations`"
    about = {
        "project": state.project,
        "state": "off" if not state.enabled else f"read up to {state.commit[:12]}" if state.commit else "not read yet",
        "documents": f"{state.documents:,}",
        "decision records": f"{state.records:,} of those" if state.records else "none found",
        "commits with a reason": f"{state.commits:,}",
        "conversations": f"{state.conversations:,}",
        "yours alone": private if state.private_conversations else None,
        "excluded": ", ".join(state.exclude) or None,
        "muted": ", ".join(state.muted) or None,
    }
    project = next(each for each in client().projects() if each.name == state.project)
    show(state, facts(about | _settings(project)))
    warn(
        *(
            f"It shares history with {each}. If they are one: `memory.talk project merge {state.project} {each}`."
            for each in state.look_alikes
        )
    )
    warn(*(f"Skipped {each}" for each in state.skipped))
