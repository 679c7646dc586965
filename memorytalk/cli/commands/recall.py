from pathlib import Path
from typing import Any, get_args

import click

from memorytalk.base.text import plain
from memorytalk.base.values.recall import Mode, SearchResult
from memorytalk.cli.base import ANY_TEXT, TEXT, Group, client, session
from memorytalk.cli.commands.briefs import budget_option, explain_option, show_brief, tag_option
from memorytalk.cli.output import show, table, warn

commands = Group()


def say_if_by_words_alone(result: SearchResult) -> None:
    if result.mode_used != "keyword" or session().json or not any(map(str.isalnum, result.query)):
        return
    index = client().info().index
    if not index.switched_off:
        waking = "The model is waking; search again in a moment."
        warn(f"Searched by words alone. {waking if index.semantic == 'ready' else index.detail}")


@commands.command(context_settings=ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, help="At most this many; by default 20.")
@click.option("--layer", help="Only this layer's objects.")
@tag_option
@click.option("--mode", type=click.Choice(get_args(Mode)), help="By default hybrid, where the model is ready.")
@explain_option
def search(query: tuple[str, ...], explain: bool, **options: Any) -> None:
    """Search metas, memories, works, people and conversations, in every project."""
    result = client().search(" ".join(query), **options)
    rows = (
        [
            hit.layer or hit.kind,
            hit.standing,
            hit.id,
            *[hit.why] * explain,
            hit.title if hit.kind in ("work", "user") else hit.snippet,
        ]
        for hit in result.hits
    )
    show(result, table(["kind", "standing", "id", *["why"] * explain, "text"], rows, empty="Nothing matches."))
    if result.rounds_pending:
        warn("The newest conversations are still being indexed, and were not searched.")
    if options["mode"] != "keyword":
        say_if_by_words_alone(result)


@commands.command(context_settings=ANY_TEXT)
@click.argument("query", type=TEXT)
@budget_option
@tag_option
@explain_option
def recall(query: str, **options: Any) -> None:
    """Print what an agent here would be told about a question."""
    directory = str(Path.cwd()) if client().connection.is_local else None
    show_brief(client().recall(query, directory=directory, **options), explain=options["explain"])


@commands.group(cls=Group)
def project() -> None:
    """The repositories that works run in, and the folders kept to each."""


@project.command("list")
def list_projects() -> None:
    """List projects. One appears when a worklet is first opened in it."""
    projects = client().projects()
    rows = ([each.name, plain(each.folders), each.location] for each in projects)
    show(projects, table(["name", "folders", "location"], rows, empty="No projects yet. `work attach` adds one."))


@project.command()
@click.argument("folder")
@click.argument("name", metavar="PROJECT")
@click.option("--unset", is_flag=True, help="Undo the link.")
def link(folder: str, name: str, unset: bool) -> None:
    """Keep a top-level FOLDER of the metas to a PROJECT: it is recalled unasked only there."""
    linked = client().link_folder(folder, name, linked=not unset)
    show(linked, f"Folders kept to {linked.name}: {plain(linked.folders) or 'none'}")
