"""Compare and edit git trees that came from a remote. Unlike `Snapshot`, this accepts any entry name or mode."""

from collections.abc import Iterator, Mapping

import pygit2
from pygit2 import Oid
from pygit2.enums import FileMode, ObjectType

from memorytalk.base import limits
from memorytalk.knowledge.metas.paths import join
from memorytalk.knowledge.metas.tree_entries import TreeEntry, differing_entries, entries_in, tree_bytes

# Changes map each changed path to its new entry, or to None if it was removed.
Changes = dict[str, TreeEntry | None]


def compare(
    git: pygit2.Repository, old: Oid | None, new: Oid | None, at: str = ""
) -> Iterator[tuple[str, TreeEntry | None]]:
    """Yield each path that differs between two trees, with its new entry or None.

    A folder that is nested too deep is yielded as one entry, and is not opened.
    """
    before, after = differing_entries(_raw(git, old), _raw(git, new))
    for name in sorted(before | after):
        path = join(at, name)
        old_entry, new_entry = before.get(name), after.get(name)
        old_folder = new_folder = None
        if path.count("/") <= limits.PATH_DEPTH:
            old_folder, new_folder = _folder(old_entry), _folder(new_entry)
        if old_folder or new_folder:
            yield from compare(git, old_folder, new_folder, path)
        if new_entry and not new_folder:
            yield path, new_entry
        elif old_entry and not old_folder:
            yield path, None


def with_entries(git: pygit2.Repository, tree: Oid | None, added: Mapping[str, TreeEntry]) -> Oid:
    """Write a tree with these entries added. The bytes are built here, as libgit2 refuses names that git allows."""
    entries = entries_in(_raw(git, tree))
    folders: dict[str, dict[str, TreeEntry]] = {}
    for path, entry in added.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = entry
        else:
            entries[name] = entry
    for name, inner in folders.items():
        entries[name] = TreeEntry(FileMode.TREE, with_entries(git, _folder(entries.get(name)), inner))
    return git.write(ObjectType.TREE, tree_bytes(entries))


def _raw(git: pygit2.Repository, tree: Oid | None) -> bytes:
    return git[tree].read_raw() if tree else b""


def _folder(entry: TreeEntry | None) -> Oid | None:
    return entry.id if entry and entry.mode == FileMode.TREE else None
