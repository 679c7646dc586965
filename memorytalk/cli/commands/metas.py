"""These `meta` commands read and write the cards, issues and origin files that are stored in git.

The metas are the team's knowledge. Each entry is an object, and its type is its layer: a card states something settled,
an issue discusses a question, and an origin file is an outside document. A work is one task. The manager of a folder is
the work whose inbox is notified of the changes in that folder.
"""

import json
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from memorytalk.base.meta_views import render_meta
from memorytalk.base.text import plain, printable
from memorytalk.base.values.metas import LayerInfo, Meta, TreeItem, TreeView
from memorytalk.cli.base import (
    TEXT,
    Group,
    bytes_from,
    client,
    layer_argument,
    reason_option,
    session,
    text_from,
)
from memorytalk.cli.output import facts, show, table, warn
from memorytalk.client.metas import MetaChanges, content_of
from memorytalk.errors import BadPath, Invalid, NotFound

if TYPE_CHECKING:
    from memorytalk.base.values.works import Managed

commands = Group()
F = TypeVar("F", bound=Callable[..., None])
path_argument = click.argument("path")
insist_option = click.option("--insist", is_flag=True, help="Write it even if it looks like a secret.")
base_rev_option = click.option("--base-rev", metavar="REV", help="Refuse if it has changed since this revision.")


def _pairs(entries: Sequence[str]) -> list[tuple[str, str]]:
    if malformed_entry := next((entry for entry in entries if "=" not in entry), None):
        raise click.BadParameter(f"{malformed_entry!r} has no `=`. Write NAME=VALUE.")
    return [(name.strip(), value) for name, _, value in (entry.partition("=") for entry in entries)]


def _fields(_context: click.Context, _param: click.Parameter, entries: Sequence[str]) -> dict[str, Any]:
    """Parse the `--field` options. Values remain text, and the server converts them by the layer's schema."""
    values: dict[str, list[str]] = {}
    for name, value in _pairs(entries):
        values.setdefault(name, []).append(TEXT.convert(value, None, None))
    return {name: texts if len(texts) > 1 else texts[0] for name, texts in values.items()}


def _files(_context: click.Context, _param: click.Parameter, entries: Sequence[str]) -> dict[str, str | None]:
    return {name: text_from(value) for name, value in _pairs(entries)}


field_option = click.option(
    "--field",
    "fields",
    multiple=True,
    callback=_fields,
    metavar="NAME=VALUE",
    help="Set a field. For a list, repeat the option or give JSON.",
)


def _write_options(command: F) -> F:
    """Add the arguments and options that `write` and `edit` share."""
    for option in reversed(
        [
            layer_argument,
            path_argument,
            field_option,
            click.option("--body", type=TEXT, help="The text of the object's main file, such as what a card says."),
            click.option(
                "--put",
                "files",
                multiple=True,
                callback=_files,
                metavar="FILE=TEXT",
                help="Set the whole content of one of the object's files. May be repeated.",
            ),
            click.option("--content", metavar="TEXT", help="The content of an origin file; @FILE may be binary."),
            click.option("--subject", type=TEXT, help="The commit's subject."),
            reason_option,
            insist_option,
            base_rev_option,
            click.option("--dry-run", is_flag=True, help="Only check whether it would be accepted."),
        ]
    ):
        command = option(command)
    return command


@commands.group(cls=Group)
def meta() -> None:
    """Read and write the team's cards, issues and origin files.

    A card states something that is settled, an issue discusses an open question, and an origin file is an outside
    document, stored unchanged. All are stored in git. The commands call any of them an object, and its kind a layer.
    """


@meta.command()
@click.option("--add", metavar="FILE", help="Add or change a custom layer, from its YAML file.")
@insist_option
def layers(add: str | None, insist: bool) -> None:
    """List the layers, which are the kinds of object, with their files and fields."""
    metas = client().metas
    show(metas.add_layer(text_from(f"@{add}"), insist=insist) if add else metas.layers(), _layers)


@meta.command()
@click.argument("path", default="")
@click.option("--layer", help="Only this layer's objects.")
@click.option("-r", "--recursive", is_flag=True, help="List subfolders too.")
@click.option(
    "--candidate", metavar="NAME", help="Also say whether NAME, such as `x.card`, could be created in this folder."
)
def tree(path: str, **query: Any) -> None:
    """List the cards, issues and files in a folder."""
    view = client().metas.tree(path, **query)
    while view.next:
        next_page = client().metas.tree(path, after=view.next, **query)
        view = replace(view, items=view.items + next_page.items, next=next_page.next)
    show(view, _tree)


@meta.command()
@click.argument("names", metavar="[LAYER] PATH", nargs=-1, required=True)
@click.option("--rev", help="Print it as it was at this revision.")
def read(names: tuple[str, ...], rev: str | None) -> None:
    """Print a card, an issue or a file. When the output is redirected, an origin file is written byte for byte."""
    if len(names) > 2:
        raise click.UsageError("Give a layer and a path, or a path alone. Put quotes around one with spaces.")
    layer, path = names if len(names) == 2 else (_layer_of(names[0]), names[0])
    stored = client().metas.read(layer, path, rev=rev)
    if layer != "origin":
        show(stored, render_meta, markdown=True)
    elif session().json or sys.stdout.isatty():
        binary_notice = "This file is binary. Save it by adding `> FILE`."
        show(stored, binary_notice if stored.content is None else stored.content.replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(content_of(stored))


@meta.command()
@_write_options
def write(layer: str, path: str, **options: Any) -> None:
    """Create a card or an issue, or add an origin file.

    \b
    memory.talk meta write card shop/retries --body 'Retry twice, then page.' --field tags=payments
    memory.talk meta write origin shop/contract.pdf --content @contract.pdf
    """
    _put(layer, path, create=True, **options)


@meta.command()
@_write_options
@click.option("--remove-file", "removed", multiple=True, metavar="FILE", help="Take a file out of the object.")
def edit(layer: str, path: str, removed: Sequence[str], files: dict[str, str | None], **options: Any) -> None:
    """Change a card, an issue or an object of a custom layer.

    Only the parts that you name change, and `--field NAME=` removes a field. An origin file cannot be changed.
    """
    if not (removed or files or options["fields"]) and options["body"] is None and options["content"] is None:
        raise click.UsageError("Give what to change: --body, --field or --put.")
    removals = dict.fromkeys(removed)  # A file whose text is None is removed.
    _put(layer, path, create=False, files=files | removals, **options)


@meta.command()
@layer_argument
@click.argument("action")
@path_argument
@field_option
@reason_option
@insist_option
def act(layer: str, action: str, path: str, fields: dict[str, Any], reason: str | None, insist: bool) -> None:
    """Argue or decide an issue, or dispute a card.

    Each row gives a LAYER and an ACTION, and then the fields that the action takes with --field NAME=VALUE.

    \b
    issue position   claim, body
    issue argue      position, text, stance (for, against, note), evidence
    issue rank       position, rank, verdict
    issue link       type, target
    issue decide     position, card, verdict, body, base_rev (the card's)
    issue spawn      position, goal
    card dispute     claim, body
    card confirm     (no fields)
    """
    _report_anchors(layer, fields={})  # An action adds no anchors, so this reports only those of existing cards.
    acted = client().metas.act(layer, action, path, fields, reason=reason, insist=insist)
    references = {"position": acted.position, "issue": acted.issue, "card": acted.card, "work": acted.work}
    _show_written(acted, f"Done: {action} on", facts(references))


@meta.command()
@layer_argument
@path_argument
@reason_option
@insist_option
@base_rev_option
def rm(layer: str, path: str, reason: str | None, base_rev: str | None, insist: bool) -> None:
    """Remove an object. It remains in the history, so `meta revert` can restore it."""
    client().metas.remove(layer, path, reason=reason, base_rev=base_rev, insist=insist)
    show(None, f"Removed {layer} {path}. `meta log` lists its revisions, and `meta revert` brings it back.")
    if layer == "card" and (holders := client().rules.holders(path)):
        from memorytalk.base.values.fallout import held_by

        warn(held_by(holders))


@meta.command()
@layer_argument
@path_argument
@click.argument("to", metavar="NEW_PATH")
@reason_option
@insist_option
def mv(layer: str, path: str, to: str, reason: str | None, insist: bool) -> None:
    """Move or rename an object, and update the links to it."""
    _show_written(client().metas.move(layer, path, to, reason=reason, insist=insist), "Moved to")


@meta.command()
@click.argument("path", default="")
@click.option("--set", "chosen", metavar="ID", help="Send the changes under PATH to this work's inbox.")
@click.option("--unset", is_flag=True, help="Remove the manager that was set on PATH.")
@reason_option
@insist_option
def manager(path: str, chosen: str | None, unset: bool, reason: str | None, insist: bool) -> None:
    """Show or choose the manager of a folder or an object.

    The manager is the work whose inbox is notified when anything under PATH changes.
    """
    if chosen and unset:
        raise click.UsageError("Give --set or --unset, not both.")
    metas = client().metas
    folder_manager = (
        metas.set_manager(path, chosen, reason=reason, insist=insist) if chosen or unset else metas.manager(path)
    )
    work_id, folder = folder_manager.work, folder_manager.folder
    show(folder_manager, f"{work_id}, set on {folder or '/'}" if work_id else "No work manages it.")


@meta.command()
@click.option("--work", "work_id", metavar="ID", help="Only this work's folders.")
@click.option("--limit", type=int, help="At most this many changes; by default 100.")
@click.option("--ack", is_flag=True, help="Mark the printed changes as read, so that they are not listed again.")
def managed(work_id: str | None, limit: int | None, ack: bool) -> None:
    """List the folders that have a manager, and the changes of which no work was notified."""
    overview = client().metas.managed(work_id or session().work, limit=limit)
    show(overview, _managed)
    if ack:
        client().metas.acknowledge_unmanaged([item.id for item in overview.unmanaged])


def _put(layer: str, path: str, *, create: bool, dry_run: bool, content: str | None, **options: Any) -> None:
    """Create or edit an object and print the result. With `dry_run`, only ask whether the server would accept it."""
    # The server looks in the current directory for a card's anchors, the files that the card depends on.
    if layer == "card" and client().connection.is_local:
        with suppress(OSError):  # The directory may have been removed.
            options["directory"] = printable(str(Path.cwd()))
    changes: MetaChanges = {"content": None if content is None else bytes_from(content), **options}  # type: ignore[typeddict-item]
    if not dry_run:
        _report_anchors(layer, options["fields"])
        put = client().metas.write if create else client().metas.edit
        _show_written(put(layer, path, **changes), "Wrote" if create else "Edited")
        return
    verdict = client().metas.dry_run(layer, path, create=create, **changes)
    show(verdict, "It would be accepted. Nothing was changed." if verdict.ok else "")
    warn(*verdict.warnings)
    if not verdict.ok:
        raise Invalid(str(verdict.reason), hint="This was a dry run.")


def _show_written(meta: Meta, verb: str, details: str = "") -> None:
    show(meta, f"{verb} {meta.layer} {meta.path} (rev {meta.rev[:10]})\n{details}")
    warn(*meta.warnings)


def _layers(layers: list[LayerInfo]) -> str:
    lines = []
    for layer in layers:
        lines.append(f"{layer.name}{' (read-only)' if layer.read_only else ''}: {layer.description}")
        if layer.problem:
            lines.append(f"  problem: {layer.problem}")
        for file in layer.protocol.get("files", []):
            fields = (f"{name} ({_field_type(field)})" for name, field in file["format"]["fields"].items())
            lines.append(f"  {file['example']}  {', '.join(fields)}".rstrip())
    return "\n".join(lines)


def _field_type(field: dict[str, Any]) -> str:
    return ("|".join(field.get("values", [])) or field["type"]) + (", required" if field["required"] else "")


def _tree(view: TreeView) -> str:
    def row(item: TreeItem) -> list[str]:
        scope = f"recalled only in {plain(item.projects)}" if item.projects else ""
        return [item.layer or "folder", item.path + ("/" if item.kind == "dir" else ""), scope]

    listing = table([], map(row, view.items), empty="Nothing here yet. Add something with `memory.talk meta write`.")
    if view.candidate is None:
        return listing
    return f"{listing}\n\n{view.candidate['name']}: {view.candidate.get('reason', 'can be made here.')}"


def _managed(overview: "Managed") -> str:
    from memorytalk.cli.commands.inboxes import inbox_table

    rows = ([f"{folder.path}/", folder.work, folder.status] for folder in overview.folders)
    folders = table(["folder", "manager", "status"], rows, empty="No folder has a manager. See `meta manager --help`.")
    return f"{folders}\n\nUnmanaged changes:\n{inbox_table(overview.unmanaged)}" if overview.unmanaged else folders


def _layer_of(path: str) -> str:
    """Return the layer of the object at a path. Raise an error if there is no such object, or several."""
    by_layer = {}
    for layer in client().metas.layers():
        with suppress(NotFound, BadPath):
            by_layer[layer.name] = client().metas.read(layer.name, path)
    if "card" in by_layer and by_layer["card"].fields.get("issue") == by_layer["card"].path:
        by_layer.pop("issue", None)  # The issue only records how the card was decided.
    if not by_layer:
        for layer in client().metas.layers():
            with suppress(BadPath):
                if client().metas.locate(layer.name, path).path != path:
                    return layer.name  # The object has moved. The caller's read then tells the user where to.
        raise NotFound(f"There is nothing at {path!r}.", hint="Find it with `memory.talk meta tree` or `search`.")
    if len(by_layer) > 1:
        raise Invalid(
            f"{path!r} is ambiguous: it names a {' and a '.join(by_layer)}.", hint="Give the layer before it."
        )
    return next(iter(by_layer))


def _report_anchors(layer: str, fields: dict[str, Any]) -> None:
    """Send a remote server the state of the anchors, the files that cards depend on, since it cannot read them."""
    if layer == "card" and not (api := client().connection).is_local and api.repository:
        from memorytalk.laptop.repository import report_anchors

        # `--field anchors=` gives one path, a JSON list as text, or a list if the option was repeated.
        field_value = fields.get("anchors") or []
        with suppress(ValueError, NotFound):  # The write itself will say what is wrong.
            anchors = (
                json.loads(field_value) if isinstance(field_value, str) and field_value.startswith("[") else field_value
            )
            report_anchors(api, Path.cwd(), map(str, anchors) if isinstance(anchors, list) else [anchors])
