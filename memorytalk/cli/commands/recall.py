"""Define `search`, `read` and `recall`, and the `project` group with its commands `list` and `link`.

Search lists every match for a person. Recall chooses the few items that an agent is given for a prompt.
"""

from contextlib import suppress
from pathlib import Path
from typing import Any, get_args

import click

from memorytalk.base.text import plain
from memorytalk.base.values.recall import Hit, Mode, SearchResult
from memorytalk.cli.base import ANY_TEXT, TEXT, Group, client, session
from memorytalk.cli.commands.briefs import explain_option, show_brief, tag_option
from memorytalk.cli.output import show, table, warn
from memorytalk.errors import MemoryTalkError

commands = Group()


def warn_if_keyword_only(result: SearchResult) -> None:
    """Warn if a search could not match by meaning, unless the embedding model was switched off on purpose."""
    if result.mode_used != "keyword" or session().json or not any(map(str.isalnum, result.query)):
        return
    index = client().info().index
    if not index.switched_off:
        # The model's process is stopped when idle. If the model is "ready" but was not used, it is starting again.
        waking_text = "The model is waking; search again in a moment."
        warn(f"Searched by words alone. {waking_text if index.semantic == 'ready' else index.detail}")


def _text_of(hit: Hit) -> str:
    """Return the text to show for a hit, with its title if the id does not say what it is."""
    if hit.kind in ("work", "user"):
        return hit.title
    needs_title = hit.kind in ("passage", "chat") and not hit.snippet.lstrip("# ").startswith(hit.title)
    return f"{hit.title} · {hit.snippet}" if needs_title else hit.snippet


@commands.command(context_settings=ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, help="At most this many; by default 20.")
@click.option("--layer", help="Only this layer's objects.")
@tag_option
@click.option(
    "--mode",
    type=click.Choice(get_args(Mode)),
    help="Match by words, by meaning or both. By default both, once the embedding model is ready.",
)
@explain_option
def search(query: tuple[str, ...], explain: bool, **options: Any) -> None:
    """Search all knowledge and conversations, in every project.

    It covers cards, issues, origin files, memories, works, people, documents, commits, conversations and your saved
    chats. `read ID` prints a match in full.
    """
    result = client().search(" ".join(query), **options)
    headings = ["kind", "standing", "id", "why", "text"] if explain else ["kind", "standing", "id", "text"]

    def row(hit: Hit) -> list[object]:
        why = [hit.why] if explain else []
        return [hit.layer or hit.kind, hit.standing, hit.id, *why, _text_of(hit)]

    show(result, table(headings, map(row, result.hits), empty="Nothing matches.", prose=True))
    if result.rounds_pending:
        warn("The newest conversations are still being indexed, and were not searched.")
    if options["mode"] != "keyword":
        warn_if_keyword_only(result)


@commands.command()
@click.argument("id", nargs=-1, required=True, metavar="ID")
@click.option("--kind", help="The KIND that `search` printed. Needed only where two things share an id.")
def read(id: tuple[str, ...], kind: str | None) -> None:
    """Print in full what `search` or `recall` found.

    An ID with a space in it, such as `shop:commit 4ddf5cab4f47`, needs no quotes.
    """
    show(found := client().read(" ".join(id), kind), found.text)


@commands.command(context_settings=ANY_TEXT)
@click.argument("query", metavar="PROMPT", type=TEXT)
@click.option(
    "--budget",
    type=int,
    help="At most this many tokens. By default, 1500 for what the agent is given, and 2000 with weaker matches.",
)
@tag_option
@explain_option
def recall(query: str, **options: Any) -> None:
    """Print what an agent in this directory would be given for a prompt.

    Weaker matches, which the agent would not be given, follow in one line each. `read ID` prints any of them in full.
    """
    directory = str(Path.cwd()) if client().connection.is_local else None
    brief = client().recall(query, directory=directory, **options)
    show_brief(brief, explain=options["explain"])
    if directory and not (brief.items or brief.weaker or session().json):
        _say_if_not_read_yet(directory)


def _say_if_not_read_yet(directory: str) -> None:
    with suppress(MemoryTalkError):  # The directory is not a repository, or the caller lacks permission.
        if (state := client().sources.learn(directory, now=False)).enabled and not state.commit:
            warn(f"{state.project} has not been read yet. Run `memory.talk project learn`, and ask again.")


@commands.group(cls=Group)
def project() -> None:
    """Manage projects, and which card folders belong to each."""


@project.command("list")
def list_projects() -> None:
    """List projects. A repository becomes one when it is learned, or when an agent first runs in it."""
    projects = client().projects()
    rows = ([each.name, plain(each.folders), each.location] for each in projects)
    show(projects, table(["name", "folders", "location"], rows, empty="No projects yet. `project learn` adds one."))


@project.command()
@click.argument("folder")
@click.argument("name", metavar="PROJECT")
@click.option("--unset", is_flag=True, help="Undo the link.")
def link(folder: str, name: str, unset: bool) -> None:
    """Assign a top-level FOLDER of cards to a PROJECT.

    Its cards are then recalled only for agents in that project. Search still finds them from anywhere.
    """
    linked = client().link_folder(folder, name, linked=not unset)
    show(linked, f"Folders that belong to {linked.name}: {plain(linked.folders) or 'none'}")
