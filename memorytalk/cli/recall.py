from pathlib import Path

import click

from memorytalk.cli.base import ANY_TEXT, TEXT, Group, client
from memorytalk.cli.output import show, table
from memorytalk.models.recall import Brief
from memorytalk.text import plain

commands = Group()
budget_option = click.option("--budget", type=int, help="At most this many tokens; by default 2000.")
explain_option = click.option("--explain", is_flag=True, help="Also say why each item was chosen.")


def show_brief(brief: Brief, *, explain: bool) -> None:
    rows = ([item.kind, item.shown, item.path or item.id, item.why] for item in brief.items)
    reasons = f"\n{table(['kind', 'shown', 'item', 'why'], rows)}\n{brief.tokens} tokens" if explain else ""
    show(brief, brief.text + reasons)


@commands.command(context_settings=ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=int, help="At most this many; by default 20.")
@click.option("--layer", help="Only this layer's objects.")
def search(query: tuple[str, ...], limit: int | None, layer: str | None) -> None:
    """Search metas, works and people, in every project."""
    result = client().search(" ".join(query), limit=limit, layer=layer)
    rows = ([hit.layer or hit.kind, hit.id, hit.snippet if hit.layer else hit.title] for hit in result.hits)
    show(result, table(["kind", "id", "text"], rows, empty="Nothing matches."))


@commands.command(context_settings=ANY_TEXT)
@click.argument("query", type=TEXT)
@budget_option
@explain_option
def recall(query: str, budget: int | None, explain: bool) -> None:
    """Print what an agent here would be told about a question."""
    directory = str(Path.cwd()) if client().connection.is_local else None
    show_brief(client().recall(query, budget=budget, directory=directory), explain=explain)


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
