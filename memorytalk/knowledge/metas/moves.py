"""Move an object to a new path, and update every link to it."""

from memorytalk.base.actor import Actor
from memorytalk.base.names import clean_folder
from memorytalk.base.values.metas import Meta
from memorytalk.knowledge.metas.change import Transaction, link_target
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.issues import with_evidence_moved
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
        if manager := change.base.read(f"{old.location}/{MANAGER_FILE}"):
            change.put_file(old.layer, f"{new.location}/{MANAGER_FILE}", manager, summary)
    change.remove(old)
    # The object's own links may be relative to where it was.
    for source in dict.fromkeys([*metas.catalog.linking_to(old), *([] if old.layer == ORIGIN else [old])]):
        here = new if source == old else source
        _relink(change, metas.layers.get(source.layer), here, old, new)
        for file in change.files(here):
            body = change.document(here, file).body
            if (followed := relinked(body, source, old, new, metas.layers.known, change.base.has)) != body:
                change.revise(here, "relink", {}, followed, file)
        change.summarize(source.layer, f"relink {old.path} -> {new.path}")
    change.summarize(old.layer, summary)


def _relink(change: Transaction, layer: Layer, source: Address, old: Address, new: Address) -> None:
    def follow(_name: str, field: Field, path: str) -> str:
        moved = link_target(change.base, Address(str(field.layer), path)) == old
        return new.path + path.removeprefix(old.path) if moved else path

    for file, text in change.files(source).items():
        if (source.layer, old.layer) == ("issue", ORIGIN):
            change.put(source, change.files(source) | {file: with_evidence_moved(text, old.path, new.path)}, "relink")
        fields = change.document(source, file).fields
        if (followed := layer.fields_of(file).map_paths(fields, follow)) != fields:
            change.revise(source, "relink", followed, file=file)
