"""Read what a remote's `stack` branch has that its layer branches lack.

Each layer (type of object) has its own branch. `stack` combines all layers, so it gives the order of their commits.
`stack` may also have *plain* commits, which someone made with git itself in a clone. A plain commit is on no layer's
branch, so it is split by layer, and each part is copied to that layer's branch.
"""

from collections.abc import Collection, Iterator, Mapping

from pygit2 import Oid

from memorytalk.base.text import shorten
from memorytalk.knowledge.metas.paths import address_of, name_of
from memorytalk.knowledge.metas.repository import tips_in
from memorytalk.knowledge.metas.sync.control import is_definition
from memorytalk.knowledge.metas.sync.graph import MERGE
from memorytalk.knowledge.metas.sync.incoming_check import IncomingCheck
from memorytalk.knowledge.metas.sync.raw_trees import Changes


class RemoteStack:
    def __init__(
        self, incoming_check: IncomingCheck, head: Oid, new: Collection[Oid], branches: Mapping[str, Oid]
    ) -> None:
        self._incoming_check = incoming_check
        self._graph = incoming_check.graph
        self._head = head
        self._new = new
        self._branches = branches
        # This maps each layer commit that someone merged into `stack` by hand to the layers whose branches have it.
        self._merged_by_hand: dict[Oid, list[str]] = {}
        self._plain = {commit: incoming_check.changes(commit) for commit in self._find_plain()}
        defined = (file for changes in self._plain.values() for file in changes if is_definition(file))
        self._layers = {*incoming_check.definitions, *(name_of(file).removesuffix(".yaml") for file in defined)}

    def order(self) -> dict[Oid, int]:
        """Return each layer commit's index in the remote's `stack`, where the commits of one action are adjacent."""
        layer_commits = [
            parents[1] for commit in self._first_parents(self._head) if len(parents := self._parents(commit)) > 1
        ]
        return {commit: place for place, commit in enumerate(reversed(layer_commits))}

    def heads(self, layer: str) -> list[Oid]:
        """Return validated commits with all of `stack`'s changes to a layer, copying plain commits as needed."""
        if not any(self._changes_in(commit, layer) for commit in self._plain):
            # No plain commit changes this layer, so use its tips as of the commits that the plain ones were made on.
            bases = {p for commit in self._plain for p in self._parents(commit) if p not in self._plain} or {self._head}
            return [tip for commit in sorted(bases, key=str) if (tip := self._tip_at(commit, layer, only_new=True))]
        tips: dict[Oid, Oid] = {}
        for commit in self._plain:
            layer_changes = self._changes_in(commit, layer)
            parent_tips = [tips.get(parent) or self._tip_at(parent, layer) for parent in self._parents(commit)]
            parents = list(dict.fromkeys(filter(None, parent_tips))) or [self._incoming_check.root]
            is_unchanged = not layer_changes and len(parents) == 1
            tips[commit] = (
                parents[0]
                if is_unchanged
                else self._incoming_check.commit(layer, commit, parents, layer_changes, copy=True)
            )
        return [tips[self._head]]

    def hold_back_all_but(self, layers: Collection[str]) -> None:
        """Hold back the plain commits' files whose layer is not in `layers`, because its definition was refused."""
        for layer in sorted(self._layers.difference(layers)):
            for commit in self._plain:
                for file, entry in self._changes_in(commit, layer).items():
                    self._incoming_check.hold_back(
                        commit, f"{shorten(file)!r} belongs to no usable layer.", file, entry
                    )

    def _changes_in(self, commit: Oid, layer: str) -> Changes:
        changes = self._plain[commit]
        return {file: entry for file, entry in changes.items() if address_of(file, self._layers).layer == layer}

    def _find_plain(self) -> list[Oid]:
        """Return the plain commits made since the last commits that memory.talk made, parents first."""
        found: dict[Oid, None] = {}
        # Each entry has a commit, whether it was reached through a merge's later parent, and whether its parents have
        # been visited.
        pending = [(self._head, False, False)]
        while pending:
            commit, is_merged_in, are_parents_done = pending.pop()
            if are_parents_done:
                found[commit] = None
            elif commit not in found and self._parents(commit):
                if is_merged_in and (layers := self._branches_with(commit)):
                    self._merged_by_hand[commit] = layers
                elif not self._is_made_by_memorytalk(commit):
                    pending.append((commit, is_merged_in, True))
                    pending += [
                        (p, is_merged_in or parent_index > 0, False)
                        for parent_index, p in enumerate(self._parents(commit))
                    ]
        return list(found)

    def _branches_with(self, commit: Oid) -> list[str]:
        return [layer for layer, tip in self._branches.items() if self._graph.includes(tip, commit)]

    def _is_made_by_memorytalk(self, commit: Oid) -> bool:
        """Return whether memory.talk made this commit of `stack`.

        The subject alone does not prove it, because people also begin subjects with a tag in brackets.
        """
        parents, message = self._parents(commit), self._graph.message(commit)
        if len(parents) < 2 or not self._graph[commit].raw_message.startswith(b"["):
            return False
        branch = self._branches.get(message.layer)
        if tips_in(message) or (branch and self._graph.includes(branch, parents[1])):
            return True
        # Someone may have pushed a home's `stack` without its layers' branches.
        return message.subject == self._graph.message(parents[1]).subject and not self._began_on_stack(parents[1])

    def _began_on_stack(self, start: Oid) -> bool:
        """Return whether a commit was made on top of `stack`. The only merges on a layer's branch are a sync's."""
        merges = (commit for commit in self._first_parents(start, only_new=False) if len(self._parents(commit)) > 1)
        return (nearest := next(merges, None)) is not None and self._graph.message(nearest).summary != MERGE

    def _tip_at(self, start: Oid, layer: str, *, only_new: bool = False) -> Oid | None:
        """Return the layer's validated tip as of a commit of `stack`."""
        if start in self._merged_by_hand:
            return self._incoming_check.branch(layer, start) if layer in self._merged_by_hand[start] else None
        for commit in self._first_parents(start, only_new=only_new):
            message, parents = self._graph.message(commit), self._parents(commit)
            if tips := tips_in(message):
                tip = tips.get(layer)
                return self._incoming_check.branch(layer, tip) if tip and tip in self._graph.git else None
            if not parents or (len(parents) > 1 and message.layer == layer):
                return self._incoming_check.branch(layer, parents[1] if parents else commit)
        return None

    def _first_parents(self, start: Oid, *, only_new: bool = True) -> Iterator[Oid]:
        commit: Oid | None = start
        while commit and (commit in self._new or not only_new):
            yield commit
            commit = next(iter(self._parents(commit)), None)

    def _parents(self, commit: Oid) -> list[Oid]:
        return self._graph[commit].parent_ids
