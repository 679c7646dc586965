"""List a folder of the metas, and report which objects and files could be created in it.

The metas are the team's knowledge, stored in git. An object, such as a card, is a folder whose name ends in its layer
(its type). A file outside any object belongs to the origin layer.
"""

import secrets
from collections.abc import Callable, Iterator
from itertools import dropwhile, islice
from typing import Any

import pygit2

from memorytalk.base.names import clean_folder
from memorytalk.base.phrases import Phrase
from memorytalk.base.values.metas import TreeItem, TreeView
from memorytalk.errors import MemoryTalkError, NotFound
from memorytalk.knowledge.metas.guard import PendingCommit, guard
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, is_control, join, parent_of, suffix_layer
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas


def browse(
    metas: Metas,
    path: str,
    *,
    layer: str | None = None,
    recursive: bool = False,
    candidate: str | None = None,
    limit: int,
    after: str = "",
    projects_of: Callable[[str], list[str]],
) -> TreeView:
    """Return one page of a folder's entries, in git's order.

    `after` is the `next` cursor of the previous page. `candidate` is a new name to check for availability.
    """
    metas.layers.refresh()
    head, folder = metas.repository.head, clean_folder(path)
    if not isinstance(tree := head.entry(folder), pygit2.Tree) or is_control(folder):
        raise NotFound(
            Phrase("path.no_such_folder", "There is no folder {!r}.", folder),
            hint="An object's folder ends in its layer, as in `x.card`.",
        )
    owner = address_of(folder, metas.layers.known)
    lister = _Lister(metas, owner, metas.layers.get(layer).name if layer else None, recursive, projects_of)
    page = list(islice(lister.items(tree, folder, after), limit + 1))
    return TreeView(
        path=folder,
        layer=layer if owner.layer == ORIGIN else owner.layer,
        items=[item for _, item in page[:limit]],
        can_create=_can_create(metas, head, folder, owner),
        candidate=None if candidate is None else _check_candidate(metas, head, join(folder, candidate), candidate),
        next=page[limit - 1][0] if len(page) > limit else None,
    )


class _Lister:
    def __init__(
        self, metas: Metas, owner: Address, layer: str | None, recursive: bool, projects_of: Callable[[str], list[str]]
    ) -> None:
        self._layers, self._owner, self._layer = metas.layers.known, owner, layer
        self._recursive, self._projects_of = recursive, projects_of

    def items(self, tree: pygit2.Tree, folder: str, after: str) -> Iterator[tuple[str, TreeItem]]:
        """Yield each item after the cursor, with its own cursor. Git sorts a folder as if its name ended in a slash."""
        entries = ((join(folder, str(e.name)) + ("/" if isinstance(e, pygit2.Tree) else ""), e) for e in tree)
        # Skip the entries up to the cursor, but not a folder that the cursor lies inside.
        for cursor, entry in dropwhile(lambda pair: pair[0] <= after and not after.startswith(pair[0]), entries):
            location = cursor.rstrip("/")
            if is_control(location):
                continue
            item = self._item(entry, location)
            if item.kind == "dir" and self._recursive and isinstance(entry, pygit2.Tree):
                yield from self.items(entry, location, after)
            elif cursor > after and (self._layer in (None, item.layer) or item.kind == "dir"):
                yield cursor, item

    def _item(self, entry: pygit2.Object, location: str) -> TreeItem:
        name = str(entry.name)
        is_in_object = self._owner.layer != ORIGIN
        if isinstance(entry, pygit2.Tree):
            if not is_in_object and (layer := suffix_layer(name, self._layers)):
                return TreeItem(name=name, path=location.removesuffix(f".{layer}"), kind="object", layer=layer)
            return TreeItem(name=name, path=location, kind="dir", projects=self._projects_of(location))
        if not is_in_object:
            return TreeItem(name=name, path=location, kind="file", layer=ORIGIN)
        rel = location.removeprefix(f"{self._owner.location}/")
        return TreeItem(
            name=name, path=location, kind="file", layer=self._owner.layer, object=self._owner.path, rel=rel
        )


def can_create_in(metas: Metas, layer: str, folder: str) -> bool:
    """Return whether a folder, which need not exist yet, could take an object of this layer under some name."""
    try:
        unused = metas.address(ORIGIN, join(folder, secrets.token_hex(4)))
        _check_new(metas, metas.repository.head, unused.location)
        _check_folder(metas, metas.layers.get(layer), parent_of(unused.path))
    except MemoryTalkError:
        return False
    return True


def _can_create(metas: Metas, head: Snapshot, folder: str, owner: Address) -> dict[str, Any]:
    if owner.layer == ORIGIN:
        layers = [layer for layer in metas.layers.known.values() if layer.name != ORIGIN]
        objects = [
            {"layer": layer.name, **layer.protocol["object"], **_verdict(_check_folder, metas, layer, folder)}
            for layer in layers
        ]
        return {"objects": objects, "files": [{"layer": ORIGIN, "can": True}]}
    layer, names = metas.layers.known[owner.layer], list(head.files(owner))
    files = []
    for rule, described in zip(layer.rules, layer.protocol["files"], strict=True):
        # A broken layer is read-only, and its patterns may be too slow to match, so they are not run.
        existing = [] if metas.layers.problem(layer.name) else list(filter(rule.pattern.matches, names))
        is_allowed = not metas.layers.problem(layer.name) and not (rule.pattern.fixed and existing)
        files.append({"layer": layer.name, **described, "existing": existing, "can": is_allowed})
    return {"objects": [], "files": files}


def _check_folder(metas: Metas, layer: Layer, folder: str) -> None:
    metas.layers.writable(layer.name).check_folder(folder)


def _check_candidate(metas: Metas, head: Snapshot, location: str, name: str) -> dict[str, Any]:
    """Report whether a new name is free and allowed at this location."""
    owner = address_of(location, metas.layers.known)
    exists = head.entry(location) is not None
    verdict = {"can": False, "reason": f"{name!r} exists."} if exists else _verdict(_check_new, metas, head, location)
    title = owner.title if owner.location == location else name
    return {"name": name, "matches": {"layer": owner.layer, "name": title}, "exists": exists, **verdict}


def _check_new(metas: Metas, head: Snapshot, location: str) -> None:
    owner = address_of(location, metas.layers.known)
    layer = metas.layers.writable(owner.layer)
    if owner.layer != ORIGIN and owner.location == location:
        layer.check_place(owner)
        # The guard checks files rather than folders, so try a file inside the new object.
        location = join(location, layer.main_file or "file")
    elif owner.layer != ORIGIN:
        layer.require_rule(owner, location.removeprefix(f"{owner.location}/"))
    guard(head, [PendingCommit(CommitMessage(owner.layer, ""), {location: b""})], metas.layers.known)


def _verdict(check: Callable[..., None], *arguments: object) -> dict[str, Any]:
    try:
        check(*arguments)
    except MemoryTalkError as error:
        return {"can": False, "reason": error.message}
    return {"can": True}
