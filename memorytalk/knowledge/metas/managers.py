"""Read and set a folder's manager, which is the work whose inbox is told of changes under that folder.

A work is a task in which agents run. The manager is stored in the folder's `manager.json`, and subfolders inherit it.
"""

import json

import pygit2

from memorytalk.base.actor import Actor
from memorytalk.base.names import clean_folder
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.metas import Manager
from memorytalk.errors import BadPath, Invalid
from memorytalk.knowledge.metas.paths import MANAGER_FILE, ORIGIN, Address, address_of, join, prefixes
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas


def nearest_manager(snapshot: Snapshot, location: str) -> Manager:
    """Return the manager that is set at a location or else in the closest folder above it. Its `work` may be None."""
    for folder in reversed(["", *prefixes(location)] if location else [""]):
        if data := snapshot.read(join(folder, MANAGER_FILE)):
            return Manager(path=location, work=json.loads(data)["work"], folder=folder)
    return Manager(path=location, work=None, folder=None)


def manager_of(metas: Metas, path: str) -> Manager:
    return nearest_manager(metas.repository.head, _folder(metas, path))


def set_manager(
    metas: Metas, path: str, work: str | None, *, reason: str = "", insist: bool = False, by: Actor
) -> Manager:
    with metas.change(by=by, reason=reason, insist=insist) as change:
        folder = _folder(metas, path)
        owner = address_of(folder, metas.layers.known)
        if owner.layer != ORIGIN:
            change.require(owner)
            if owner.location != folder:
                raise BadPath(
                    Phrase("path.inside_object", "{!r} lies inside an object.", folder),
                    hint=f"Set the manager of {owner.location!r}.",
                )
        elif folder:
            metas.address(ORIGIN, folder)  # Refuses the names that no folder may have.
        data = json.dumps({"work": work}).encode() + b"\n" if work else None
        summary = f"{'manage' if work else 'unmanage'} {folder or '/'}"
        change.put_file(owner.layer, join(folder, MANAGER_FILE), data, summary)
    return nearest_manager(metas.repository.head, folder)


def managed_folders(metas: Metas) -> list[Manager]:
    folders = metas.catalog.rows("SELECT folder FROM managed_folders ORDER BY folder")
    return [nearest_manager(metas.repository.head, row["folder"]) for row in folders]


def _folder(metas: Metas, path: str) -> str:
    """Resolve a path to a plain folder or an object's folder. The layer's suffix is optional if it is unambiguous."""
    folder, head = clean_folder(path), metas.repository.head
    if isinstance(head.entry(folder), pygit2.Tree):
        return folder
    candidates = [Address(layer, folder) for layer in metas.layers.known if layer != ORIGIN]
    existing = [address.location for address in candidates if head.has(address)]
    if len(existing) > 1:
        raise Invalid(
            Phrase("path.several_objects", "{!r} names several objects.", folder),
            hint=f"Give one of: {', '.join(existing)}.",
        )
    return existing[0] if existing else folder
