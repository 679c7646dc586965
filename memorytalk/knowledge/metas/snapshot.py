"""Read, compare and edit the files of one commit. Each operation loads only the folders that it needs."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

import pygit2
from pygit2.enums import FileMode

from memorytalk.base.priority import give_way
from memorytalk.base.text import fold
from memorytalk.knowledge.metas.paths import ORIGIN, Address, is_control, join, name_of, parent_of
from memorytalk.knowledge.metas.tree_entries import differing_entries, names_in


@dataclass(frozen=True)
class FileChange:
    file: str
    old: pygit2.Oid | None
    new: pygit2.Oid | None


class Snapshot:
    """A snapshot is a read-only view of the files in a commit or a tree."""

    def __init__(self, git: pygit2.Repository, commit: pygit2.Oid) -> None:
        self._git = git
        self.commit = commit

    @cached_property
    def tree(self) -> pygit2.Tree:
        return self._git[self.commit].peel(pygit2.Tree)

    def entry(self, location: str) -> pygit2.Object | None:
        if "\0" in location:  # libgit2 would read the name only up to there.
            return None
        tree = self.tree
        try:
            return tree[_key(location)] if location else tree
        except (KeyError, ValueError, pygit2.GitError):  # A link may hold any text, so not every location is a path.
            return None

    def id_of(self, location: str) -> pygit2.Oid | None:
        return None if (entry := self.entry(location)) is None else entry.id

    def blob_id(self, file: str) -> pygit2.Oid | None:
        return entry.id if isinstance(entry := self.entry(file), pygit2.Blob) else None

    def content_id(self, address: Address) -> dict[str, pygit2.Oid]:
        """Return the blob ids of an object's files, for comparing versions. Its `manager.json` is left out."""
        return {file: blob.id for file, blob in self.walk(address.location) if not is_control(file)}

    def has(self, address: Address) -> bool:
        return isinstance(self.entry(address.location), pygit2.Blob if address.layer == ORIGIN else pygit2.Tree)

    def read(self, file: str) -> bytes | None:
        return entry.data if isinstance(entry := self.entry(file), pygit2.Blob) else None

    def files(self, address: Address) -> dict[str, str]:
        """Return the text of an object's files by their names within it, or an empty dict if it does not exist."""
        return {
            file.removeprefix(f"{address.location}/"): blob.data.decode(errors="replace")
            for file, blob in self.walk(address.location)
            if not is_control(file)
        }

    def walk(self, location: str) -> Iterator[tuple[str, pygit2.Blob]]:
        """Yield the path and blob of each file at or under a location."""
        return _walk(self.entry(location), location)

    def twin_of(self, location: str) -> str | None:
        """Return the existing path that macOS would treat as the same as this new one, such as `A` for `a`, or None."""
        folder = self.entry(parent_of(location))
        if not isinstance(folder, pygit2.Tree):
            return None
        names = b"\n".join(names_in(folder.read_raw())).decode(errors="replace")
        # Fold and search all the names as one text, with a name on each line, rather than one by one.
        folded = f"\n{fold(names)}\n"
        if (offset := folded.find(f"\n{fold(name_of(location))}\n")) < 0:
            return None
        return join(parent_of(location), names.split("\n")[folded.count("\n", 0, offset)])

    def changes_since(self, older: "Snapshot | None") -> list[FileChange]:
        return list(self._compare(None if older is None else older.tree, self.tree, ""))

    def _compare(self, old: pygit2.Object | None, new: pygit2.Object | None, at: str) -> Iterator[FileChange]:
        if isinstance(old, pygit2.Tree) and isinstance(new, pygit2.Tree):
            removed, added = differing_entries(old.read_raw(), new.read_raw())
            for name in sorted(removed | added):
                yield from self._compare(_child(old, name), _child(new, name), join(at, name))
            return
        before, after = ({file: blob.id for file, blob in _walk(side, at)} for side in (old, new))
        yield from (FileChange(file, before.get(file), after.get(file)) for file in sorted(before | after))


def _child(tree: pygit2.Tree, name: str) -> pygit2.Object | None:
    return tree[_key(name)] if _key(name) in tree else None  # noqa: SIM401 (a Tree has no `get`)


def _key(path: str) -> str:
    """Intern a path. pygit2 1.21 leaks each key that it looks up, so this leaks once per path and not once per use."""
    return sys.intern(path)


def _walk(entry: pygit2.Object | None, at: str) -> Iterator[tuple[str, pygit2.Blob]]:
    if isinstance(entry, pygit2.Blob):
        yield at, entry
    elif isinstance(entry, pygit2.Tree):
        for child in entry:
            yield from _walk(child, join(at, str(child.name)))


def edit_tree(
    git: pygit2.Repository, tree: pygit2.Object | None, blobs: Mapping[str, pygit2.Oid | None]
) -> pygit2.Oid | None:
    """Write the tree with these files set or removed, and return its id, or None if it would be empty."""
    base = tree if isinstance(tree, pygit2.Tree) else None
    builder = git.TreeBuilder() if base is None else git.TreeBuilder(base)
    folders: dict[str, dict[str, pygit2.Oid | None]] = {}
    entries: list[tuple[str, pygit2.Oid | None, FileMode]] = []
    for file, blob in blobs.items():
        name, _, rest = file.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = blob
        else:
            entries.append((name, blob, FileMode.BLOB))
    for name, inner in folders.items():
        entries.append((name, edit_tree(git, None if base is None else _child(base, name), inner), FileMode.TREE))
    # Removals first, as a file may take the place of a folder that has just been emptied.
    for name, target, mode in sorted(entries, key=lambda entry: entry[1] is not None):
        is_folder = mode == FileMode.TREE
        if target is not None:
            builder.insert(name, target, mode)
        # Removing a folder's files leaves a file of its name alone, and the other way round.
        elif (entry := builder.get(_key(name))) is not None and isinstance(entry, pygit2.Tree) == is_folder:
            builder.remove(name)
    give_way()  # Let waiting requests run first, because pygit2 holds the GIL while it flushes the tree.
    return builder.write() if len(builder) else None
