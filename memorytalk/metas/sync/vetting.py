"""Which incoming commits pass the guard and the schemas.

History is never rewritten, so a commit that fails still becomes an ancestor. Its files do not count: its parent
stands in for it, and for each good commit on top of it there stands a copy without the bad files. A copy is the same
in every home.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import pygit2
from pygit2 import Oid

from memorytalk import limits
from memorytalk.errors import Guarded, Invalid, MemoryTalkError
from memorytalk.metas.commits import write_commit
from memorytalk.metas.guard import check_size, guard_paths, origin_is_verbatim
from memorytalk.metas.issues import check_position_ids
from memorytalk.metas.layer import Layer
from memorytalk.metas.messages import Message
from memorytalk.metas.paths import CONFIG_FILE, ORIGIN, Address, address_of, is_control, join
from memorytalk.metas.snapshot import Snapshot
from memorytalk.metas.sync.control import check_control, is_definition, read_definition
from memorytalk.metas.sync.graph import Edits, Graph
from memorytalk.metas.sync.ledger import Ledger
from memorytalk.metas.sync.merging import LayerMerge
from memorytalk.models.sync import HeldBack
from memorytalk.text import fold, printable, shorten

STANDS_FOR = "Stands-For"
_ENTRY = re.compile(rb"[0-7]+ [^\0]+\0.{20}", re.DOTALL)
_FOLDER, _FILE, _KIND = 0o040000, 0o100000, 0o170000

# Each changed path with its new mode and id, or None.
Changes = dict[str, tuple[int, Oid] | None]


@dataclass
class Vetting:
    graph: Graph
    ledger: Ledger
    tips: Mapping[str, Oid]
    root: Oid
    # Each layer's definitions, the current one last. A commit was written under one of them.
    definitions: dict[str, list[Layer]]
    # From a program that lets origin files change. Each such commit is copied as a removal and an addition.
    moving_in: bool
    held_back: dict[str, HeldBack] = field(default_factory=dict)
    _vetted: dict[str, list[Oid]] = field(default_factory=dict)

    def merge(self, layer: str) -> LayerMerge:
        return LayerMerge(self.graph, self.definitions[layer][-1], lambda commit: self.stand_in(layer, commit))

    def stand_in(self, layer: str, commit: Oid) -> Oid:
        other = self.ledger.stand_ins.get(layer, {}).get(str(commit))
        return Oid(hex=other) if other else commit

    def branch(self, layer: str, head: Oid) -> Oid:
        """Vet what is new on a layer's branch. Returns the commit that stands for its head."""
        vetted = self._vetted.setdefault(layer, [self.tips.get(layer, self.root)])
        for commit in self.graph.new([head], vetted):
            parents = [self.stand_in(layer, parent) for parent in self.graph[commit].parent_ids]
            self.ledger.stand_ins.get(layer, {}).pop(str(commit), None)
            if (stand_in := self.commit(layer, commit, parents, self.changes(commit))) != commit:
                self.ledger.stand_ins.setdefault(layer, {})[str(commit)] = str(stand_in)
        vetted.append(head)
        return self.stand_in(layer, head)

    def commit(self, layer: str, commit: Oid, parents: Sequence[Oid], changes: Changes, *, copy: bool = False) -> Oid:
        """The commit that makes these changes to the first of `parents`, or that leaves them out if they are bad."""
        sides = [self.graph.files(parent) for parent in parents] or [self.graph.empty()]
        replaced = self._replaced_origin(sides[0], changes) if self.moving_in and len(parents) == 1 else {}
        sides[0] = self.graph.edited(sides[0], replaced)
        try:
            self._check_subject(layer, commit)
            files = self._checked(layer, sides, changes)
        except MemoryTalkError as error:
            self.hold_back(commit, error.message)
            if len(parents) < 2:
                return parents[0] if parents else self.root
            files = self.merge(layer).of(parents)
        if replaced:
            parents = [self._copy(layer, commit, sides[0], parents)]
        elif not copy and self._stands_for_itself(commit, parents, files):
            return commit
        parents = self.graph.newest(parents)
        if len(parents) == 1 and self.graph[parents[0]].tree_id == files.tree.id:
            return parents[0]
        return self._copy(layer, commit, files, parents)

    def changes(self, commit: Oid) -> Changes:
        """Against its first parent. Unlike a `Snapshot`, this trusts nothing about a tree."""
        parents = self.graph[commit].parent_ids
        before = self.graph[parents[0]].tree_id if parents else None
        return dict(self._compare(before, self.graph[commit].tree_id, ""))

    def declared_layer(self, commit: Oid) -> str | None:
        layer = self.graph.message(commit).layer
        tagged = self.graph[commit].raw_message.startswith(f"[{layer}]".encode())
        return layer if tagged and layer in self.definitions else None

    def message(self, layer: str, commit: Oid) -> Message:
        return replace(self.graph.message(commit), layer=layer)

    def hold_back(self, commit: Oid, cause: str) -> None:
        subject = self.graph[commit].raw_message.partition(b"\n")[0].decode(errors="replace")
        self.held_back[str(commit)] = HeldBack(
            sha=str(commit),
            author=printable(self.graph.author(commit).name),
            subject=printable(shorten(subject, 200)),
            cause=printable(cause),
        )

    def hold_back_layer(self, layer: str, head: Oid) -> None:
        if len(self.graph[head].parent_ids):
            self.hold_back(head, f"Branch layer/{layer} belongs to no layer that is defined.")

    def _stands_for_itself(self, commit: Oid, parents: Sequence[Oid], files: Snapshot) -> bool:
        """A merge may have a held-back parent: that is how a home gets past one."""
        real = self.graph[commit]
        return real.tree_id == files.tree.id and (len(real.parent_ids) > 1 or real.parent_ids == list(parents))

    def _copy(self, layer: str, commit: Oid, files: Snapshot, parents: Sequence[Oid]) -> Oid:
        message, author = self.message(layer, commit), self.graph.author(commit)
        message = replace(message, trailers={**message.trailers, STANDS_FOR: str(commit)})
        committer = pygit2.Signature(author.name, author.email, self.graph[commit].commit_time, 0)
        return write_commit(self.graph.git, author, committer, str(message), files.tree.id, parents)

    def _replaced_origin(self, base: Snapshot, changes: Changes) -> Edits:
        written = (file for file, entry in changes.items() if entry and not is_control(file))
        return {
            file: None
            for file in written
            if base.has(address := address_of(file, self.definitions)) and address.layer == ORIGIN
        }

    def _check_subject(self, layer: str, commit: Oid) -> None:
        declared = self.declared_layer(commit)
        if declared not in (None, layer) and len(self.graph[commit].parent_ids) == 1:
            raise Guarded(f"A [{declared}] commit cannot stand on the branch of {layer}.")

    def _checked(self, layer: str, sides: Sequence[Snapshot], changes: Changes) -> Snapshot:
        base, *merged_in = sides
        edits: Edits = {}
        for file, entry in changes.items():
            if entry and entry[0] & _KIND != _FILE:
                raise Guarded(
                    f"{shorten(file)!r} is a symbolic link, a submodule or nested too deep, not a plain file."
                )
            stored = base.entry(file)
            if (blob := entry[1] if entry else None) != (stored.id if isinstance(stored, pygit2.Blob) else None):
                edits[file] = blob
        guard_paths(base, {layer: {f: blob for f, blob in edits.items() if f != CONFIG_FILE}}, self.definitions)
        own = {file: blob for file, blob in edits.items() if all(side.id_of(file) != blob for side in merged_in)}
        for file, blob in own.items():
            if blob:
                check_size(file, self.graph.git.odb.read_header(blob)[1], layer)
            if is_control(file):
                check_control(file, self.graph.git[blob].read_raw() if blob else None)
            elif layer == ORIGIN and blob and base.has(Address(ORIGIN, file)):
                raise origin_is_verbatim(file)
        files = self.graph.edited(base, edits)
        if files.read(CONFIG_FILE) is None:
            raise Guarded(f"It has no {CONFIG_FILE}.")
        for address in {address_of(file, [layer]) for file in edits}:
            passed = any(side.id_of(address.location) == files.id_of(address.location) for side in merged_in)
            if address.layer != ORIGIN and files.entry(address.location) is not None and not passed:
                self._check_object(files, address)
        for definition in (read_definition(file, files.read(file)) for file in edits if is_definition(file)):
            self._learn(definition, files)
        return files

    def _learn(self, layer: Layer, origin: Snapshot) -> None:
        for file, _ in () if layer.name in self.definitions else origin.walk(""):
            if address_of(fold(file), [layer.name]).layer == layer.name:
                raise Guarded(f"It defines the layer {layer.name}, but a name in {file!r} already ends in that.")
        self.definitions.setdefault(layer.name, []).append(layer)

    def _check_object(self, snapshot: Snapshot, address: Address) -> None:
        for file, blob in snapshot.walk(address.location):
            if blob.data.decode(errors="replace").encode() != blob.data:
                raise Invalid(f"{file!r} is not UTF-8 text.")
        files, errors = snapshot.files(address), []
        for layer in reversed(self.definitions[address.layer]):
            try:
                layer.check(address, files)
                if address.layer == "issue":
                    check_position_ids(layer, address, files)
                return
            except MemoryTalkError as error:
                errors.append(error)
        raise errors[0]

    def _compare(self, old: Oid | None, new: Oid | None, at: str) -> Iterator[tuple[str, tuple[int, Oid] | None]]:
        was, now = (set(_ENTRY.findall(self.graph.git[tree].read_raw())) if tree else set() for tree in (old, new))
        before, after = dict(map(_parse, was - now)), dict(map(_parse, now - was))
        for name in sorted(before | after):
            path, entries = join(at, name), (before.get(name), after.get(name))
            opens = path.count("/") <= limits.PATH_DEPTH
            folders = [entry[1] if entry and entry[0] == _FOLDER and opens else None for entry in entries]
            if any(folders):
                yield from self._compare(folders[0], folders[1], path)
            if entries[1] and not folders[1]:
                yield path, entries[1]
            elif entries[0] and not folders[0]:
                yield path, None


def _parse(entry: bytes) -> tuple[str, tuple[int, Oid]]:
    mode, _, name = entry[:-21].partition(b" ")
    return name.decode(errors="replace").replace("/", "\ufffd"), (int(mode, 8), Oid(raw=entry[-20:]))
