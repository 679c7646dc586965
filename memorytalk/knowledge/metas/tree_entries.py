"""Parse and write the bytes of a git tree, in which each entry is `MODE NAME\\0ID`.

For a large folder this is several times quicker than making a pygit2 object of each entry. It also accepts the
names that git allows and libgit2 refuses, which a sync may meet.
"""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from pygit2 import Oid
from pygit2.enums import FileMode

_ENTRY = re.compile(rb"[0-7]+ [^\0]+\0.{20}", re.DOTALL)
_NAME = re.compile(rb"[0-7]+ ([^\0]+)\0.{20}", re.DOTALL)
_KIND_MASK = 0o170000  # These bits of a mode give the kind of entry.
_REGULAR_FILE = 0o100000


class TreeEntry(NamedTuple):
    mode: int
    id: Oid

    @property
    def is_file(self) -> bool:
        return self.mode & _KIND_MASK == _REGULAR_FILE


def names_in(tree: bytes) -> list[bytes]:
    return _NAME.findall(tree)


def entries_in(tree: bytes) -> dict[str, TreeEntry]:
    return _parse(_ENTRY.findall(tree))


def differing_entries(old: bytes, new: bytes) -> tuple[dict[str, TreeEntry], dict[str, TreeEntry]]:
    """Return the entries that only the old tree has, and those that only the new tree has. The rest are not parsed."""
    before, after = set(_ENTRY.findall(old)), set(_ENTRY.findall(new))
    return _parse(before - after), _parse(after - before)


def tree_bytes(entries: Mapping[str, TreeEntry]) -> bytes:
    named = [(name.encode(errors="surrogateescape"), entry) for name, entry in entries.items()]
    named.sort(key=lambda pair: pair[0] + (b"/" if pair[1].mode == FileMode.TREE else b""))  # This is git's order.
    return b"".join(b"%o %s\0%s" % (mode, name, id_.raw) for name, (mode, id_) in named)


def _parse(entries: Iterable[bytes]) -> dict[str, TreeEntry]:
    """Map each name to its entry. A slash in a name is replaced, so that the name cannot be taken for a path."""
    parsed = {}
    for entry in entries:
        mode, _, name = entry[:-21].partition(b" ")  # An entry ends in a NUL and a 20-byte id.
        parsed[name.decode(errors="surrogateescape").replace("/", "\ufffd")] = TreeEntry(
            int(mode, 8), Oid(raw=entry[-20:])
        )
    return parsed
