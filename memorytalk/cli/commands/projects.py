"""These `project` commands manage a project's settings, its sources and the sharing of its instructions.

A project is a git repository. Its sources are its documents, commit messages and conversations, and to learn a project
is to index them. An instruction is something that a person told an agent to do from now on.
"""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from memorytalk.base.values.instructions import SharingChange
from memorytalk.base.values.sources import LearnedSources
from memorytalk.base.values.works import Project
from memorytalk.cli.base import TEXT, Group, client
from memorytalk.cli.instruction_text import listed_instruction
from memorytalk.cli.output import facts, show, warn

commands = Group()

_SHOWN_INSTRUCTIONS = 10
_LEARN_SECONDS = 900


@commands.command()
@click.argument("directory", metavar="[DIR]", default=".", type=click.Path(path_type=Path))
def learn(directory: Path) -> None:
    """Index a repository's documents, commit messages and conversations now, and print what was found."""
    _show(learn_repository(directory))


def learn_repository(directory: Path) -> LearnedSources:
    """Have the server index a repository, sending its sources if the server is remote. Progress goes to stderr."""
    from concurrent.futures import ThreadPoolExecutor, wait

    api = client()
    clone = str(directory.expanduser().absolute())
    api.connection.timeout = _LEARN_SECONDS
    if not api.connection.is_local:
        from memorytalk.laptop.repository import send_sources

        project = send_sources(api.connection, Path(clone), report=lambda message: click.echo(message, err=True))
        return api.sources.state(project)
    # The first call returns at once with the project's name, by which progress is polled while the second call waits.
    project = api.sources.learn(clone, now=False).project
    learning = ThreadPoolExecutor(max_workers=1).submit(api.sources.learn, clone)
    while not wait([learning], timeout=1).done:
        state = api.sources.state(project)
        click.echo(f"{state.documents:,} documents and {state.commits:,} commits so far", err=True)
    return learning.result()


@commands.command("show")
@click.argument("name", metavar="PROJECT")
def show_project(name: str) -> None:
    """Show what has been learned about a project, and which instructions apply in it."""
    state = client().sources.state(name)
    listing = client().instructions.of_project(name)
    in_force = [each for each in listing.instructions if each.is_in_force]
    private_text = f"private; share them with `project set {state.project} --share-instructions`"
    about = {
        "instructions": f"{len(in_force):,}",
        "those you give": "shared" if listing.share_instructions else private_text,
    }
    parts = [facts(_project_facts(state) | about), *map(listed_instruction, in_force[:_SHOWN_INSTRUCTIONS])]
    if listing.total > len(in_force[:_SHOWN_INSTRUCTIONS]):
        command = f"memory.talk memory list --instructions --project {state.project}"
        parts.append(f"For all {listing.total:,}, with any that no longer hold: `{command}`")
    show(
        asdict(state) | {"share_instructions": listing.share_instructions, "instructions": in_force}, "\n\n".join(parts)
    )
    _warn_about(state)


@commands.command("set")
@click.argument("name", metavar="PROJECT")
@click.option(
    "--agents-settle/--no-agents-settle",
    default=None,
    help="Whether what agents write in this project's cards and issues is approved without review.",
)
@click.option(
    "--learn/--no-learn",
    "enabled",
    default=None,
    help="Whether its documents, commit messages and conversations are indexed and recalled.",
)
@click.option(
    "--exclude",
    multiple=True,
    metavar="PATTERN",
    help="Add a .gitignore pattern to the list of files that are not indexed. May be repeated; '' clears the list.",
)
@click.option(
    "--share-conversations", is_flag=True, help="Let the team recall your existing conversations in this project."
)
@click.option(
    "--share-instructions/--no-share-instructions",
    default=None,
    help="Whether the team gets the instructions that you give agents in this project. Conversations stay private.",
)
@click.option(
    "--setup", metavar="CMD", help="A command to run in each new worktree, before its agent starts; '' for none."
)
@click.option(
    "--check", metavar="CMD", help="A command that must pass before an agent finishes or a work is merged; '' for none."
)
@click.option(
    "--base", metavar="BRANCH", help="The base branch, which worktrees start from; '' for the checked-out branch."
)
@click.option("--agents-merge/--no-agents-merge", default=None, help="Whether agents may merge into the base branch.")
def set_project(
    name: str,
    enabled: bool | None,
    exclude: tuple[str, ...],
    share_conversations: bool,
    share_instructions: bool | None,
    **settings: Any,
) -> None:
    """Change a project's settings."""
    json_fields: dict[str, Any] = {}
    text_facts: dict[str, str | None] = {}
    state = None
    if any(value is not None for value in settings.values()):
        changed_project = client().set_project(name, **settings)
        json_fields = asdict(changed_project)
        text_facts = {"project": changed_project.name, **_settings(changed_project)}
    if enabled is not None or exclude or share_conversations:
        patterns = _with_earlier_exclusions(name, exclude) if exclude else None
        state = client().sources.set(name, enabled=enabled, exclude=patterns, share_conversations=share_conversations)
        json_fields |= asdict(state)
        text_facts = _project_facts(state)
    sharing_text = ""
    if share_instructions is not None:
        sharing = client().instructions.share(name, share_instructions)
        json_fields |= asdict(sharing)
        sharing_text = _sharing_result(sharing)
    if not json_fields:
        raise click.UsageError("Name a setting to change.")
    show(json_fields, "\n\n".join(filter(None, [facts(text_facts), sharing_text])))
    if state:
        _warn_about(state)


@commands.command()
@click.argument("name", metavar="PROJECT")
@click.argument("new", metavar="NAME")
def rename(name: str, new: str) -> None:
    """Rename a project. Its folder of cards is not renamed, and still belongs to the project."""
    show(project := client().rename_project(name, new), f"{name} is now {project.name}.")


@commands.command()
@click.argument("name", metavar="PROJECT")
@click.argument("into", metavar="INTO")
def merge(name: str, into: str) -> None:
    """Merge PROJECT into the project INTO. From then on, INTO runs the set-up and check commands of both."""
    show(project := client().merge_project(name, into), f"{name} is now part of {project.name}.")


@commands.command()
@click.argument("name", metavar="PROJECT")
def remove(name: str) -> None:
    """Take a project off the list, and stop recalling its sources. No card, memory or file is deleted."""
    project = client().sources.remove(name)
    show(project, f"Removed {project.name}. To bring it back, run `memory.talk project set {project.name} --learn`.")


@commands.command()
@click.argument("source")
def read(source: str) -> None:
    """Print a document, a commit or a conversation in full."""
    show(found := client().sources.read(source), found.text)


@commands.command()
@click.argument("source")
@click.option("--unset", is_flag=True, help="Recall it again.")
def mute(source: str, unset: bool) -> None:
    """Stop giving agents a document, a commit or a conversation. SOURCE is its id, as `search` prints it."""
    show(client().sources.mute(source, muted=not unset), f"{'Recalling' if unset else 'Muted'} {source}")


@commands.command()
@click.argument("source")
@click.argument("path", metavar="CARD")
@click.option("--text", type=TEXT, required=True, help="What the card says.")
def keep(source: str, path: str, text: str) -> None:
    """Write a card that cites a document, a commit or a conversation. SOURCE is its id, as `search` prints it."""
    card = client().metas.write("card", path, body=text, fields={"sources": [client().sources.read(source).id]})
    show(card, f"Wrote card {card.path}")
    warn(*card.warnings)


def _with_earlier_exclusions(project: str, patterns: tuple[str, ...]) -> list[str]:
    """Append `patterns` to the project's existing exclusions. If one pattern is '', drop the existing ones."""
    earlier = [] if "" in patterns else client().sources.state(project).exclude
    # As in `.gitignore`, the last match wins, so a pattern that is given again moves to the end.
    return [*(each for each in earlier if each not in patterns), *patterns]


def _settings(project: Project) -> dict[str, str | None]:
    return {
        "set-up": project.setup or None,
        "check": project.check or None,
        "base": project.base or None,
        "who settles": "agents and people" if project.agents_settle else "only people",
        "who merges": "agents and people" if project.agents_merge else "only people",
    }


def _sharing_result(sharing: SharingChange) -> str:
    count = "1 instruction" if sharing.changed == 1 else f"{sharing.changed:,} instructions"
    if sharing.share_instructions:
        return (
            f"Shared {count}. Those that you give in {sharing.project} now reach the team. This shares no conversation."
        )
    return f"Took back {count}. Those that you give in {sharing.project} now stay private, except in a work."


def _show(state: LearnedSources) -> None:
    show(state, facts(_project_facts(state)))
    _warn_about(state)


def _project_facts(state: LearnedSources) -> dict[str, str | None]:
    private_text = (
        f"{state.private_conversations:,}; share them with `project set {state.project} --share-conversations`"
    )
    progress = f"read up to {state.commit[:12]}" if state.commit else "not read yet"
    about = {
        "project": state.project,
        "state": progress if state.enabled else "off",
        "documents": f"{state.documents:,}",
        "decision records": f"{state.records:,} of those" if state.records else "none found",
        "commits with a reason": f"{state.commits:,}",
        "conversations": f"{state.conversations:,}",
        "yours alone": private_text if state.private_conversations else None,
        "excluded": ", ".join(state.exclude) or None,
        "muted": ", ".join(state.muted) or None,
    }
    project = next(each for each in client().projects() if each.name == state.project)
    return about | _settings(project)


def _warn_about(state: LearnedSources) -> None:
    warn(
        *(
            f"It shares history with {each}. If they are one: `memory.talk project merge {state.project} {each}`."
            for each in state.look_alikes
        )
    )
    warn(*filter(None, [state.problem]), *(f"Skipped {each}" for each in state.skipped))
