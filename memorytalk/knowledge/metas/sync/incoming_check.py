"""Validate the commits that a sync has fetched, and hold back each file that breaks a rule of the repository.

A held-back file remains on the remote, but does not enter this home (installation). An object that only fails the
schema of its layer (its type) is accepted, and the catalog marks it as invalid.

History is never rewritten, so a commit with a held-back file still becomes an ancestor. Merges use a *stand-in* in its
place, which is a copy of the commit without that file. Each commit on top of it gets a stand-in too. Stand-ins are
deterministic, so every home makes the same ones.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import pygit2
from pygit2 import Oid

from memorytalk.base.text import fold, printable, shorten
from memorytalk.base.values.sync import HeldBack
from memorytalk.errors import Guarded, MemoryTalkError
from memorytalk.knowledge.metas.commits import write_commit
from memorytalk.knowledge.metas.guard import check_size, guard_paths
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import CONFIG_FILE, ORIGIN, address_of, is_control
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.sync.control import check_control, is_definition, read_definition
from memorytalk.knowledge.metas.sync.graph import RESTORE_HELD_BACK, CommitGraph, Edits
from memorytalk.knowledge.metas.sync.ledger import Ledger
from memorytalk.knowledge.metas.sync.merge import LayerMerge
from memorytalk.knowledge.metas.sync.raw_trees import Changes, compare
from memorytalk.knowledge.metas.tree_entries import TreeEntry

STANDS_FOR = "Stands-For"
_CAUSES_SHOWN = 5


@dataclass
class IncomingCheck:
    """Validate the incoming commits of one sync, and collect the reason for each refusal."""

    graph: CommitGraph
    ledger: Ledger
    # These are the tips of our own layer branches, and the first commit of our repository.
    tips: Mapping[str, Oid]
    root: Oid
    # These are the layers by name. Valid incoming definitions are added as they are found.
    definitions: dict[str, Layer]
    # An origin file is outside material, which we never let change. An import comes from a program that does allow it,
    # so each imported commit that changes an origin file is copied as a removal followed by an addition.
    is_import: bool
    _causes: dict[Oid, dict[str, None]] = field(default_factory=dict)
    _checked_heads: dict[str, list[Oid]] = field(default_factory=dict)

    def merge(self, layer: str) -> LayerMerge:
        return LayerMerge(self.graph, self.definitions[layer], stand_in=lambda commit: self.stand_in(layer, commit))

    def stand_in(self, layer: str, commit: Oid) -> Oid:
        """Return the commit's stand-in, or the commit itself if it needs none."""
        stand_in_id = self.ledger.stand_ins.get(layer, {}).get(str(commit))
        return Oid(hex=stand_in_id) if stand_in_id else commit

    def branch(self, layer: str, head: Oid) -> Oid:
        """Validate the new commits on a layer's branch, and return its head or the head's stand-in."""
        checked_heads = self._checked_heads.setdefault(layer, [self.tips.get(layer, self.root)])
        for commit in self.graph.new([head], checked_heads):
            parents = [self.stand_in(layer, parent) for parent in self.graph[commit].parent_ids]
            # The commit is being validated afresh, so forget any stand-in from an earlier sync.
            self.ledger.stand_ins.get(layer, {}).pop(str(commit), None)
            if (stand_in := self.commit(layer, commit, parents, self.changes(commit))) != commit:
                self.ledger.stand_ins.setdefault(layer, {})[str(commit)] = str(stand_in)
        checked_heads.append(head)
        return self.stand_in(layer, head)

    def commit(self, layer: str, commit: Oid, parents: Sequence[Oid], changes: Changes, *, copy: bool = False) -> Oid:
        """Return a commit that applies the valid `changes` to the first of `parents`.

        This is the original commit if nothing has to differ and `copy` is false, and otherwise a stand-in.
        """
        base = self.graph.files(parents[0]) if parents else self.graph.empty()
        origin_removals = self._replaced_origin(base, changes) if self.is_import and len(parents) == 1 else {}
        base = self.graph.edited(base, origin_removals)
        files, refused = self._apply_valid(layer, base, changes)
        for file, cause in refused.items():
            self.hold_back(commit, cause, file, changes[file])
        if refused and len(parents) > 1:  # In a merge, use the parents' version of each refused file.
            merged = self.merge(layer).of(parents)
            files = self.graph.edited(files, {file: merged.blob_id(file) for file in refused if merged.blob_id(file)})
        if files.read(CONFIG_FILE) is None:
            self.hold_back(commit, f"It has no {CONFIG_FILE}.")
            return parents[0] if parents else self.root
        # Commit the removals first, so that the new versions are additions.
        if origin_removals:
            parents = [self._copy(layer, commit, base, parents)]
        elif not copy and self._needs_no_stand_in(commit, parents, files):
            return commit
        parents = self.graph.newest(parents)
        if len(parents) == 1 and self.graph[parents[0]].tree_id == files.tree.id:
            return parents[0]
        return self._copy(layer, commit, files, parents)

    def changes(self, commit: Oid) -> Changes:
        """Return what a commit changed relative to its first parent."""
        parents = self.graph[commit].parent_ids
        before = self.graph[parents[0]].tree_id if parents else None
        changes = dict(compare(self.graph.git, before, self.graph[commit].tree_id))
        # A commit with this summary only restores held-back files. A restored file may take the place of one of our
        # folders, which would look like the removal of that folder's files, so ignore removals.
        if self.graph.message(commit).summary == RESTORE_HELD_BACK:
            return {file: entry for file, entry in changes.items() if entry}
        return changes

    def message(self, layer: str, commit: Oid) -> CommitMessage:
        return replace(self.graph.message(commit), layer=layer)

    def hold_back(self, commit: Oid, cause: str, file: str = "", entry: TreeEntry | None = None) -> None:
        """Record why something was held back. A file's version is reported once, however many commits contain it."""
        if entry:
            if self.ledger.holds(file, entry):
                return
            self.ledger.hold(file, entry)
        self._causes.setdefault(commit, {})[cause] = None

    def held_back(self) -> list[HeldBack]:
        return [self._describe(commit, list(causes)) for commit, causes in self._causes.items()]

    def hold_back_layer(self, layer: str, head: Oid) -> None:
        # A branch that is still at the root commit has nothing to hold back.
        if len(self.graph[head].parent_ids):
            self.hold_back(head, f"Branch layer/{layer} belongs to no layer that is defined.")

    def _needs_no_stand_in(self, commit: Oid, parents: Sequence[Oid], files: Snapshot) -> bool:
        """Return whether the commit can be used as it is.

        Its files must all be valid, and its parent must not have been replaced by a stand-in. A merge commit may have
        such a parent, because merging is how a home's history gets past a held-back commit.
        """
        real = self.graph[commit]
        return real.tree_id == files.tree.id and (len(real.parent_ids) > 1 or real.parent_ids == list(parents))

    def _copy(self, layer: str, commit: Oid, files: Snapshot, parents: Sequence[Oid]) -> Oid:
        message, author = self.message(layer, commit), self.graph.author(commit)
        message = replace(message, trailers={**message.trailers, STANDS_FOR: str(commit)})
        committer = pygit2.Signature(author.name, author.email, self.graph[commit].commit_time, 0)
        return write_commit(self.graph.git, author, committer, str(message), files.tree.id, parents)

    def _replaced_origin(self, base: Snapshot, changes: Changes) -> Edits:
        """Return a removal for each existing origin file that the changes overwrite."""
        written = (file for file, entry in changes.items() if entry and not is_control(file))
        return {
            file: None
            for file in written
            if base.has(address := address_of(file, self.definitions)) and address.layer == ORIGIN
        }

    def _describe(self, commit: Oid, causes: Sequence[str]) -> HeldBack:
        subject = self.graph[commit].raw_message.partition(b"\n")[0].decode(errors="replace")
        overflow_note = [f"So are {len(causes) - _CAUSES_SHOWN:,} more files."] if len(causes) > _CAUSES_SHOWN else []
        return HeldBack(
            sha=str(commit),
            author=printable(self.graph.author(commit).name),
            subject=printable(shorten(subject, 200)),
            cause=printable(" ".join([*causes[:_CAUSES_SHOWN], *overflow_note])),
        )

    def _apply_valid(self, layer: str, base: Snapshot, changes: Changes) -> tuple[Snapshot, dict[str, str]]:
        """Apply the valid changes to `base`. Return the result, and the reason for each refused file."""
        edits: Edits = {}
        refused = {}
        for file, entry in changes.items():
            try:
                if entry and not entry.is_file:
                    raise Guarded(f"{shorten(file)!r} is a symbolic link, a submodule or nested too deep.")
                if (blob := entry.id if entry else None) != base.blob_id(file):
                    self._check_content(layer, base, file, blob)
                    edits[file] = blob
            except MemoryTalkError as error:
                refused[file] = error.message
        removals_first = sorted(edits.items(), key=lambda edit: edit[1] is not None)
        return self._apply_allowed_paths(layer, base, removals_first, refused), refused

    def _check_content(self, layer: str, base: Snapshot, file: str, blob: Oid | None) -> None:
        if blob:
            _, size = self.graph.git.odb.read_header(blob)
            check_size(file, size, layer)
        if is_control(file):
            check_control(file, data := self.graph.git[blob].read_raw() if blob else None)
            if is_definition(file) and layer == ORIGIN:
                self._add_definition(read_definition(file, data), base)

    def _add_definition(self, layer: Layer, origin: Snapshot) -> None:
        """Register an incoming layer definition, unless it is new and an existing name already has its suffix."""
        if layer.name not in self.definitions:
            for file, _ in origin.walk(""):
                if address_of(fold(file), [layer.name]).layer == layer.name:
                    raise Guarded(f"It defines the layer {layer.name}, but a name in {file!r} already ends in that.")
        self.definitions[layer.name] = layer

    def _apply_allowed_paths(
        self, layer: str, base: Snapshot, edits: Sequence[tuple[str, Oid | None]], refused: dict[str, str]
    ) -> Snapshot:
        """Apply the edits whose paths are allowed, and add the others to `refused`.

        The guard raises at the first bad path, so the edits are bisected until every bad one is found.
        """
        try:
            guard_paths(base, {layer: {file: blob for file, blob in edits if file != CONFIG_FILE}}, self.definitions)
        except MemoryTalkError as error:
            if len(edits) == 1:
                [(bad_file, _)] = edits
                refused[bad_file] = error.message
                return base
            half = len(edits) // 2
            with_first_half = self._apply_allowed_paths(layer, base, edits[:half], refused)
            return self._apply_allowed_paths(layer, with_first_half, edits[half:], refused)
        return self.graph.edited(base, dict(edits))
