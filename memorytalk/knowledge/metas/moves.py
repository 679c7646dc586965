"""Move an object to a new path, and update every link to it."""

from functools import partial

from memorytalk.base.actor import Actor
from memorytalk.base.names import clean_folder
from memorytalk.base.values.metas import Meta
from memorytalk.knowledge.metas.change import Transaction, link_target
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.issues import map_evidence
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.paths import MANAGER_FILE, ORIGIN, Address, join
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.text_links import relinked


def move(metas: Metas, old: Address, to: str, *, reason: str = "", insist: bool = False, by: Actor) -> Meta:
    """Move an object in one transaction. If `to` ends in a slash, it is a folder and the title stays the same."""
    new = metas.address(old.layer, join(clean_folder(to), old.title) if to.endswith("/") else to)
    with metas.repository.writer:
        with metas.change(by=by, reason=reason, insist=insist) as change:
            stage_move(metas, change, old, new)
        return metas.after(change, new)


def stage_move(metas: Metas, change: Transaction, old: Address, new: Address) -> None:
    summary = f"move {old.path} -> {new.path}"
    change.require(old)
    change.require_free(new)
    if old.layer == ORIGIN:
        change.put_file(ORIGIN, new.path, change.base.read(old.path), summary)
    else:
        change.put(new, change.files(old), "move")
        if manager_file := change.base.read(f"{old.location}/{MANAGER_FILE}"):
            change.put_file(old.layer, f"{new.location}/{MANAGER_FILE}", manager_file, summary)
    change.remove(old)
    sources = metas.catalog.linking_to(old)
    if old.layer != ORIGIN and old not in sources:
        sources.append(old)  # The object's own links may be relative to where it was.
    for source in sources:
        source_after_move = new if source == old else source
        _relink(change, metas.layers.get(source.layer), source_after_move, old, new)
        for file in change.files(source_after_move):
            body = change.document(source_after_move, file).body
            if (new_body := relinked(body, source, old, new, metas.layers.known, change.base.has)) != body:
                change.revise(source_after_move, "relink", fields={}, body=new_body, file=file)
        change.summarize(source.layer, f"relink {old.path} -> {new.path}")
    change.summarize(old.layer, summary)


def _relink(change: Transaction, layer: Layer, source: Address, old: Address, new: Address) -> None:
    def after_move(target_layer: str, path: str) -> str:
        is_moved = link_target(change.base, Address(target_layer, path)) == old
        return new.path + path.removeprefix(old.path) if is_moved else path

    def follow(_name: str, field: Field, path: str) -> str:
        return after_move(str(field.layer), path)

    for file, text in change.files(source).items():
        # An argument's evidence may name an origin file. It is in a position's body, and not in a link field.
        if (source.layer, old.layer) == ("issue", ORIGIN):
            updated = map_evidence(text, partial(after_move, ORIGIN))
            change.put(source, change.files(source) | {file: updated}, "relink")
        fields = change.document(source, file).fields
        if (new_fields := layer.fields_of(file).map_paths(fields, follow)) != fields:
            change.revise(source, "relink", new_fields, file=file)
