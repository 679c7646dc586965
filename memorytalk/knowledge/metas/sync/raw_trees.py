"""Trees as they arrive from elsewhere. Unlike a `Snapshot`, this trusts nothing about a name or a mode."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import pygit2
from pygit2 import Oid
from pygit2.enums import FileMode, ObjectType

from memorytalk.base import limits
from memorytalk.knowledge.metas.paths import join

_ENTRY = re.compile(rb"[0-7]+ [^\0]+\0.{20}", re.DOTALL)
_FILE, _KIND = 0o100000, 0o170000


class TreeEntry(NamedTuple):
    mode: int
    id: Oid

    @property
    def is_file(self) -> bool:
        return self.mode & _KIND == _FILE


# Each changed path with what it now is, or None.
Changes = dict[str, TreeEntry | None]


def compare(
    git: pygit2.Repository, old: Oid | None, new: Oid | None, at: str = ""
) -> Iterator[tuple[str, TreeEntry | None]]:
    was, now = _entries(git, old), _entries(git, new)
    before, after = dict(map(_parse, was - now)), dict(map(_parse, now - was))
    for name in sorted(before | after):
        path, entries = join(at, name), (before.get(name), after.get(name))
        opens = path.count("/") <= limits.PATH_DEPTH
        folders = [_folder(entry) if opens else None for entry in entries]
        if any(folders):
            yield from compare(git, folders[0], folders[1], path)
        if entries[1] and not folders[1]:
            yield path, entries[1]
        elif entries[0] and not folders[0]:
            yield path, None


def with_entries(git: pygit2.Repository, tree: Oid | None, added: Mapping[str, TreeEntry]) -> Oid:
    """Written by hand, since libgit2 refuses some names that git allows."""
    entries = dict(map(_parse, _entries(git, tree)))
    folders: dict[str, dict[str, TreeEntry]] = {}
    for path, entry in added.items():
        name, _, rest = path.partition("/")
        if rest:
            folders.setdefault(name, {})[rest] = entry
        else:
            entries[name] = entry
    for name, inner in folders.items():
        entries[name] = TreeEntry(FileMode.TREE, with_entries(git, _folder(entries.get(name)), inner))
    named = [(name.encode(errors="surrogateescape"), entry) for name, entry in entries.items()]
    named.sort(key=lambda pair: pair[0] + (b"/" if _folder(pair[1]) else b""))  # Git's own order.
    return git.write(ObjectType.TREE, b"".join(b"%o %s\0%s" % (mode, name, id_.raw) for name, (mode, id_) in named))


def _entries(git: pygit2.Repository, tree: Oid | None) -> set[bytes]:
    return set(_ENTRY.findall(git[tree].read_raw())) if tree else set()


def _folder(entry: TreeEntry | None) -> Oid | None:
    return entry.id if entry and entry.mode == FileMode.TREE else None


def _parse(entry: bytes) -> tuple[str, TreeEntry]:
    mode, _, name = entry[:-21].partition(b" ")
    return name.decode(errors="surrogateescape").replace("/", "\ufffd"), TreeEntry(int(mode, 8), Oid(raw=entry[-20:]))
