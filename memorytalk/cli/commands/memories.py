"""Define the `memory` commands and `work note`, which manage what people and agents have saved outside git.

A memory is something that was noticed but that the team has not agreed on, unlike a card, which is stored in git. An
instruction is a memory that quotes what a person told an agent. A note is a short-lived memory of the progress of a
work, which is one task.
"""

import json
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO, get_args

import click

from memorytalk.base.text import plain, shorten
from memorytalk.base.values.exchange import OnConflict
from memorytalk.base.values.memories import Memory, MemoryPage, MemoryType
from memorytalk.base.values.review import doubts_about
from memorytalk.cli.base import ANY_TEXT, REFUSED, TEXT, Group, client, session, work_argument
from memorytalk.cli.commands.metas import insist_option
from memorytalk.cli.instruction_text import instruction_facts, listed_instruction, places_given, whole_instruction
from memorytalk.cli.output import facts, show, table, warn, when
from memorytalk.errors import PlatformFailure

commands = Group()
work_commands = Group()

_TYPES = click.Choice(get_args(MemoryType))
_NO_INSTRUCTIONS = 'No instructions. Correct an agent, or start a sentence to one with "Remember that".'
_id_argument = click.argument("memory_id", metavar="ID")
_ttl_option = click.option("--ttl", metavar="TIME", help="Erase it after this long: 90s, 30m, 12h, 7d, 2w or never.")
_no_project_option = click.option("--no-project", is_flag=True, help="Make it apply in every project.")
_new_paths_option = click.option(
    "--path",
    "paths",
    multiple=True,
    metavar="PATTERN",
    help="The files that it is about, as a .gitignore pattern. May be repeated; '' clears the list.",
)


def _filter_options(command: Callable[..., None]) -> Callable[..., None]:
    for option in (
        click.option("--limit", type=int, help="At most this many."),
        click.option(
            "--instructions/--no-instructions",
            "is_instruction",
            default=None,
            help="List only instructions, or leave instructions out.",
        ),
        click.option("--project", metavar="NAME", help="Only this project's."),
        click.option("--tag", "tags", multiple=True, help="Only those with this tag. Repeat it to require several."),
        click.option("--type", type=_TYPES, help="Only this type."),
    ):
        command = option(command)
    return command


@commands.group(cls=Group)
def memory() -> None:
    """Manage memories, the facts and instructions that you or your agents saved.

    A memory is private until it is shared, and can be erased.
    """


@memory.command(context_settings=ANY_TEXT)
@click.argument("text", type=TEXT)
@click.option(
    "--type", type=_TYPES, help="An event (episodic), a fact (semantic, the default) or a how-to (procedural)."
)
@click.option("--tag", "tags", multiple=True, help="A tag. May be repeated.")
@click.option("--project", metavar="NAME", help="Its project; by default the work's, or this directory's.")
@_no_project_option
@_ttl_option
@click.option(
    "--share/--private",
    "shared",
    default=None,
    help="Whether the team can see it. By default, it is shared if you add it within a work, and otherwise private.",
)
@click.option("--quote", metavar="WORDS", help="For an agent: the person's exact words, which make it an instruction.")
@click.option(
    "--path",
    "paths",
    metavar="PATTERN",
    multiple=True,
    help="Give it to agents that work on these files. May be repeated.",
)
@click.option("--replaces", metavar="ID", help="The memory or instruction that it replaces.")
def add(text: str, project: str | None, no_project: bool, **fields: Any) -> None:
    """Save a fact or an instruction for later agents."""
    added = client().memories.add(text, project=_project(project, no_project), directory=_directory(), **fields)
    similar_lines = (f"It may repeat or contradict the {each.kind} {each.id}: {each.text}" for each in added.similar)
    show(added, "\n".join([f"Added {_summary(added)}", *added.remarks, *similar_lines]))


@memory.command("list")
@_filter_options
@click.option("--offset", type=int, default=0, help="Skip this many.")
def list_memories(offset: int, **filters: Any) -> None:
    """List your memories and the shared ones, newest first, in every project."""
    page = client().memories.page(offset=offset, **filters)
    next_offset = offset + len(page.memories)
    more_hint = f"\n{page.total - next_offset:,} more: add --offset {next_offset}." if page.total > next_offset else ""
    empty = (
        _NO_INSTRUCTIONS if filters["is_instruction"] else "No memories. Add one with `memory.talk memory add TEXT`."
    )
    show(page, _table(page.memories, empty=empty) + more_hint)


@memory.command(context_settings=ANY_TEXT)
@click.argument("query", nargs=-1, required=True)
@_filter_options
def search(query: tuple[str, ...], **filters: Any) -> None:
    """Search memories and notes, in every project."""
    page = client().memories.search(" ".join(query), **filters)
    show(page, _table(page.memories, empty="Nothing matches."))


@memory.command("show")
@_id_argument
def show_memory(memory_id: str) -> None:
    """Show a memory in full."""
    shown = client().memories.get(memory_id)
    details = {
        "id": shown.id,
        "type": _kind(shown),
        "owner": f"{shown.owner} ({_audience(shown)})",
        "standing": shown.standing,
        "edited by": shown.edited_by,
        "rev": shown.rev,
        "project" if shown.project else "namespace": shown.project or shown.namespace,
        "tags": shown.tags,
        "work": shown.work,
        "tool": shown.source["tool"],
        "created": when(shown.created_at),
        "updated": when(shown.updated_at),
        "recalled": when(shown.recalled_at),
        "expires": when(shown.expires_at),
        "round": shown.round,
        "metadata": shown.metadata,
    }
    if shown.is_instruction:
        places_fact = {"given in": places_given(client().memories.uses(shown.id))}
        show(shown, f"{facts(details | instruction_facts(shown) | places_fact)}\n\n{whole_instruction(shown)}")
        return
    details |= {
        "review": shown.review,
        "paths": shown.paths,
        "retired by": shown.replaced_by,
        "contradicts": shown.contradicts,
        "card": shown.card,
        "quote": shown.quote,
        "earlier text": shown.earlier_content,
    }
    show(shown, f"{facts(details)}\n\n{shown.content}")


@memory.command(context_settings=ANY_TEXT)
@_id_argument
@click.argument("text", type=TEXT, required=False)
@click.option("--type", type=_TYPES, help="A new type.")
@click.option("--tag", "tags", multiple=True, help="Replaces the tags. May be repeated; '' clears them.")
@_new_paths_option
@click.option("--project", metavar="NAME", help="Move it to this project.")
@_no_project_option
@_ttl_option
@click.option("--base-rev", metavar="REV", help="Refuse if it has changed since you read this revision.")
def edit(
    memory_id: str,
    text: str | None,
    tags: Sequence[str],
    paths: Sequence[str],
    project: str | None,
    no_project: bool,
    base_rev: str | None,
    **changes: Any,
) -> None:
    """Change a memory or an instruction. New TEXT erases the old text, and any quote that was stored with it."""
    changes |= {"content": text, "project": _project(project, no_project)}
    changes |= {"tags": _replacement_list(tags), "paths": _replacement_list(paths)}
    if all(value is None for value in changes.values()):
        raise click.UsageError("Give the new TEXT, or an option to change.")
    old = client().memories.get(memory_id)
    edited = client().memories.edit(old.id, base_rev=base_rev or old.rev, **changes)
    show(edited, f"Changed {_summary(edited)}")
    previous_author = old.edited_by or old.owner
    if not base_rev and edited.content != old.content and previous_author != edited.edited_by:
        warn(f"This replaced what {previous_author} wrote:\n{old.content}")


@memory.command()
@_id_argument
@click.option("--with-round", is_flag=True, help="Also erase the text of the conversation's message that it came from.")
def delete(memory_id: str, with_round: bool) -> None:
    """Erase a memory or an instruction for good."""
    erased = client().memories.delete(memory_id, with_round=with_round)
    show(erased, f"Erased {erased.id}" + (" and its round" if with_round else ""))
    if erased.card:
        warn(f"It was promoted to the card {erased.card}, which remains in git.")


@memory.command()
@_id_argument
@click.option("--unset", is_flag=True, help="Make it private again.")
def share(memory_id: str, unset: bool) -> None:
    """Share a memory with the team. Their agents can then recall it, and any person can edit or delete it."""
    changed = client().memories.edit(memory_id, shared=not unset)
    show(changed, _summary(changed))


@memory.command()
@click.option("--days", type=int, default=90, show_default=True, help="How many days a memory must have gone unused.")
@click.option("--yes", "-y", is_flag=True, help="Erase them without asking.")
@click.option("--dry-run", is_flag=True, help="Only list them.")
def prune(days: int, yes: bool, dry_run: bool) -> None:
    """Erase your memories that nobody has recalled or edited lately.

    It lists the memories and asks you to confirm. In a script or with --json it cannot ask, so it erases nothing unless
    you give --yes.
    """

    def report(page: MemoryPage, verb: str) -> None:
        listed = f"{_table(page.memories)}\n{verb} {page.total:,}."
        show(page, listed if page.total else f"None of your memories has been unused for {days} days.")

    if yes and not dry_run:
        report(client().memories.prune(days), "Erased")
        return
    unused = client().memories.prune(days, dry_run=True)
    report(unused, "Would erase")
    if dry_run or not unused.total:
        return
    if session().json or not sys.stdin.isatty():
        warn("Nothing was erased. Add --yes to erase them.")
    elif click.confirm("Erase them for good?", err=True):
        click.echo(f"Erased {client().memories.prune(days).total:,}.")


@memory.command()
@_id_argument
@click.argument("card_path", required=False)
@click.option(
    "--forbid",
    multiple=True,
    metavar="REGEX",
    help="Add a rule that new lines of code must not match this pattern. May be repeated.",
)
@_new_paths_option
@click.option("--text", type=TEXT, help="What the card says, if not the memory's text.")
@insist_option
def promote(memory_id: str, card_path: str | None, paths: Sequence[str], **options: Any) -> None:
    """Turn a memory into a new card that cites it, with a rule if you give --forbid.

    With no CARD_PATH, the card is named after its first words and goes in the project's folder.

    A card made from an instruction reaches the same agents as the instruction did. If the instruction is about certain
    files, so is the card. Otherwise the card is pinned, which means that every agent in the project is given it.

    The whole team can read a card. It is stored in git, so its text can never be erased.
    """
    card = client().memories.promote(memory_id, card_path, paths=_replacement_list(paths), **options)
    about = {name: card.fields.get(name) for name in ("project", "paths", "forbid", "pinned")}
    show(card, f"Wrote card {card.path}\n{facts(about)}")
    warn(*card.warnings)


@memory.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, allow_dash=True))
def export(file: str | None) -> None:
    """Print your memories and the shared ones as an Open Memory Protocol export, or write them to FILE."""
    exported = client().memories.export()
    data = json.dumps(exported, ensure_ascii=False, indent=2).encode()
    if file is None or file == "-":
        click.echo(data)
        return
    try:
        # The export includes private memories, so a new file is readable only by its owner.
        with open(file, "wb", opener=lambda path, flags: os.open(path, flags, 0o600)) as output:
            output.write(data + b"\n")
    except OSError as error:
        raise PlatformFailure(f"Cannot write {file}: {error.strerror}.", hint="Name another file.") from error
    count = len(exported["memories"])
    show({"file": file, "exported": count}, f"Exported {count:,} to {file}")


@memory.command("import")
@click.argument("file", type=click.File("rb"))
@click.option(
    "--conflict",
    type=click.Choice(get_args(OnConflict)),
    default="skip",
    show_default=True,
    help="What to do with a memory that is already here.",
)
def import_memories(file: BinaryIO, conflict: OnConflict) -> None:
    """Add the memories of an Open Memory Protocol export, as your private ones. FILE may be -."""
    from memorytalk.cli.importers import omp  # Only this command needs its parser.

    records = omp.read(file if file.seekable() else BytesIO(file.read()))
    result = client().memories.import_records(records, conflict=conflict)
    show(result, f"Imported {result.imported:,}, skipped {result.skipped:,}, could not read {len(result.errors):,}.")
    warn(*result.errors)
    if result.errors and not (result.imported or result.skipped):
        raise click.exceptions.Exit(REFUSED)


@work_commands.command(context_settings=ANY_TEXT)
@work_argument
@click.argument("text", type=TEXT)
def note(work_id: str, text: str) -> None:
    """Leave a note on a work's progress, for whoever continues it. The note expires, by default after 7 days."""
    noted = client().memories.note(work_id, text)
    show(noted, f"Noted {_summary(noted)}")


def _project(name: str | None, no_project: bool) -> str | None:
    """Combine `--project` and `--no-project` into the API's value: a name, "" for no project, or None if not given."""
    if name and no_project:
        raise click.UsageError("Give --project or --no-project, not both.")
    return "" if no_project else name


def _replacement_list(values: Sequence[str]) -> list[str] | None:
    """Read a repeated option that replaces a list: return None if it was not given, and an empty list for ''."""
    return [each for each in values if each] if values else None


def _directory() -> str | None:
    """Return the current directory, or None if the server is remote and so cannot look at it."""
    with suppress(OSError):  # The current directory may have been removed.
        return str(Path.cwd()) if client().connection.is_local else None
    return None


def _kind(memory: Memory) -> str:
    if memory.is_instruction:
        return "instruction"
    return "note" if memory.is_note else memory.type


def _audience(memory: Memory) -> str:
    return "shared" if memory.shared else "private"


def _summary(memory: Memory) -> str:
    where = f"project {memory.project}" if memory.project else "no project"
    until = f", until {when(memory.expires_at)}" if memory.expires_at else ""
    files = f", for {' '.join(memory.paths)}" if memory.paths else ""
    return f"{memory.id} ({_audience(memory)}, {where}{files}{until})"


def _text_with_doubts(memory: Memory) -> str:
    marks = "".join(f"[{doubt}] " for doubt in doubts_about(memory))
    return marks + shorten(memory.content, 300)


def _table(memories: Sequence[Memory], *, empty: str = "") -> str:
    """Format a list of memories. Instructions come first, in several lines each, and the rest follow as a table."""
    non_instructions = [each for each in memories if not each.is_instruction]
    rows = (
        [m.id, _kind(m), m.project, m.owner if m.shared else "", plain(m.tags), _text_with_doubts(m)]
        for m in non_instructions
    )
    parts = [listed_instruction(each) for each in memories if each.is_instruction]
    parts.append(table(["id", "type", "project", "shared by", "tags", "text"], rows))
    return "\n\n".join(filter(None, parts)) or empty
