"""Rewrite a copy of a 5.2 repository into the shape that ours always has.

Each layer (a type of object) has a branch, and each of its commits is merged into the branch `stack`. The origin
layer has outside files, which must never change. 5.2 can break this shape in three ways:

- 5.2 moves a layer's branch and then `stack`. After a crash between the two, `stack` lacks that commit for good.
- It accepts a plain `git commit` on `stack`, which is then on no layer's branch.
- It lets an origin file be changed. Here that becomes a removal and an addition.

The repair replays the history from its root. A commit is rewritten only if it must be, or if an ancestor was.
Importing the same repository again produces the same commit ids.
"""

import pygit2
from pygit2 import Oid

from memorytalk.knowledge.metas.commits import write_commit
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, is_control
from memorytalk.knowledge.metas.repository import STACK
from memorytalk.knowledge.metas.snapshot import Snapshot, edit_tree

_BRANCH = "refs/heads/layer/"

# This maps each file to its new blob, or to None if it is removed.
Edits = dict[str, Oid | None]


class RepositoryRepair:
    def __init__(self, git: pygit2.Repository) -> None:
        self._git = git
        names = sorted(name for name in git.references if name.startswith(_BRANCH))
        self._branches = {name.removeprefix(_BRANCH): self._tip(name) for name in names}
        self._replayed: set[Oid] = set()
        self._root, *self._stack_commits = self._not_replayed(self._tip(STACK))
        self._stack = self._root
        self._tips = dict.fromkeys([ORIGIN, *self._branches], self._root)
        # These layers had commits that never reached `stack`.
        self.layers_ahead: set[str] = set()
        # This maps the old id of each rewritten layer commit to its new id.
        self.renamed: dict[str, str] = {}

    def run(self) -> None:
        self._replayed.add(self._root)
        for commit in map(self._commit, self._stack_commits):
            layer = self._message(commit).layer
            # A merge that 5.2 made has a message that starts with `[LAYER]`. Any other commit came from plain git.
            if len(commit.parent_ids) == 2 and commit.raw_message.startswith(b"[") and layer in self._tips:
                self._replay_merge(layer, commit)
            else:
                self._replay_plain(commit)
        for layer, tip in self._branches.items():
            self._replay_lost(layer, self._not_replayed(tip))
        for layer, tip in self._tips.items():
            self._git.references.create(_BRANCH + layer, tip, force=True)
        self._git.references.create(STACK, self._stack, force=True)

    def _replay_merge(self, layer: str, merge: pygit2.Commit) -> None:
        """Replay a merge of a layer's commit into `stack`, reusing both commits if nothing about them must change."""
        previous_stack, layer_commit = merge.parent_ids
        # Any commit before `layer_commit` that has not been replayed was never merged into `stack`.
        self._replay_lost(layer, self._not_replayed(layer_commit)[:-1])
        self._replayed.add(layer_commit)
        commit = self._commit(layer_commit)
        layer_edits = self._edits(commit)
        # A file that plain git added was never on the layer's branch, so only the merge into `stack` shows its removal.
        edits = {file: blob for file, blob in self._edits(merge).items() if self._layer_of(file) == layer} | layer_edits
        is_in_place = self._stack == previous_stack and commit.parent_ids == [self._tips[layer]]
        if is_in_place and edits == layer_edits and not self._overwritten(edits):
            self._stack, self._tips[layer] = merge.id, layer_commit
        else:
            self._add(layer, commit, edits)

    def _replay_lost(self, layer: str, commits: list[Oid]) -> None:
        """Replay commits that are on a layer's branch but never reached `stack`."""
        for commit in map(self._commit, commits):
            self._replayed.add(commit.id)
            self._add(layer, commit, self._edits(commit))
            self.layers_ahead.add(layer)

    def _replay_plain(self, commit: pygit2.Commit) -> None:
        """Replay a commit that was made directly on `stack`, as one commit for each layer that it touches."""
        edits = self._edits(commit)
        for layer in sorted(set(map(self._layer_of, edits))):
            self._add(layer, commit, {file: blob for file, blob in edits.items() if self._layer_of(file) == layer})

    def _add(self, layer: str, commit: pygit2.Commit, edits: Edits) -> None:
        """Commit the edits to the layer's branch and to `stack`, with the author, date and message of `commit`."""
        message = self._message(commit)
        if overwritten := self._overwritten(edits):
            removal = CommitMessage(layer, f"remove the old version, to {message.summary}", message.trailers)
            self._extend(layer, commit, str(removal), dict.fromkeys(overwritten))
        text = commit.raw_message.decode(errors="replace")
        self._extend(layer, commit, text if text.startswith(f"[{layer}]") else f"[{layer}] {text}", edits)
        if self._tips[layer] != commit.id:
            self.renamed[str(commit.id)] = str(self._tips[layer])

    def _extend(self, layer: str, original: pygit2.Commit, message: str, edits: Edits) -> None:
        """Write one commit on the layer's branch, and merge it into `stack`."""

        def write(*parents: Oid) -> Oid:
            tree = edit_tree(self._git, self._commit(parents[0]).tree, edits) or self._git.TreeBuilder().write()
            has_same_tree_and_parents = (tree, list(parents)) == (original.tree_id, original.parent_ids)
            if has_same_tree_and_parents and message.encode() == original.raw_message:
                return original.id
            return write_commit(self._git, original.author, original.committer, message, tree, parents)

        self._tips[layer] = write(self._tips[layer])
        self._stack = write(self._stack, self._tips[layer])

    def _overwritten(self, edits: Edits) -> list[str]:
        """Return the existing origin files that these edits would change."""
        origin = Snapshot(self._git, self._tips[ORIGIN])
        written = (file for file, blob in edits.items() if blob and not is_control(file))
        return [file for file in written if origin.has(Address(ORIGIN, file))]

    def _not_replayed(self, newest: Oid) -> list[Oid]:
        """Return a commit and its first parents, oldest first, back to the last one that has been replayed."""
        found, parents = [], [newest]
        while parents and parents[0] not in self._replayed:
            found.append(parents[0])
            parents = self._commit(parents[0]).parent_ids
        return found[::-1]

    def _edits(self, commit: pygit2.Commit) -> Edits:
        before = Snapshot(self._git, commit.parent_ids[0]) if commit.parent_ids else None
        return {change.file: change.new for change in Snapshot(self._git, commit.id).changes_since(before)}

    def _layer_of(self, file: str) -> str:
        return address_of(file, self._tips).layer

    def _message(self, commit: pygit2.Commit) -> CommitMessage:
        return CommitMessage.parse(commit.raw_message.decode(errors="replace"))

    def _commit(self, commit: Oid) -> pygit2.Commit:
        return self._git[commit].peel(pygit2.Commit)

    def _tip(self, ref: str) -> Oid:
        return self._git.references[ref].peel(pygit2.Commit).id
