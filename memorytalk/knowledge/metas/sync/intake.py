"""Merge fetched branches into this home: validate them, merge each layer, and extend `stack` with the result.

A home is one installation of memory.talk. Each layer (type of object) has a branch, and `stack` is the branch that
combines them. The catalog and other readers walk the first parents of `stack`, so each incoming commit gets its own
commit there, as a local change does.

A file that fails validation is *held back*, and a *stand-in* is a copy of a commit without such files.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace

import pygit2
from pygit2 import Oid

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.values.sync import SyncReport
from memorytalk.errors import Conflict
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.layers import BUILTIN, FORMAT, render_config
from memorytalk.knowledge.metas.messages import CommitMessage
from memorytalk.knowledge.metas.paths import CONFIG_FILE, LAYERS_FOLDER, ORIGIN, Address, address_of, prefixes
from memorytalk.knowledge.metas.repository import TIPS, sync_message
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.control import is_definition, json_object, layer_names, read_definition
from memorytalk.knowledge.metas.sync.discussions import decision_in
from memorytalk.knowledge.metas.sync.graph import MERGE, CommitGraph, Edits, difference
from memorytalk.knowledge.metas.sync.incoming_check import STANDS_FOR, IncomingCheck
from memorytalk.knowledge.metas.sync.ledger import Ledger
from memorytalk.knowledge.metas.sync.merge import MergeResult
from memorytalk.knowledge.metas.sync.remote_stack import RemoteStack
from memorytalk.knowledge.metas.sync.replay import LayerReplay
from memorytalk.knowledge.metas.sync.union import Union


@dataclass(frozen=True)
class Branches:
    """These are the tips of one side's branches: `stack`, which combines the layers, and each layer's own branch."""

    stack: Oid | None
    layers: Mapping[str, Oid]


class Intake:
    """An intake merges fetched branches once. Create it and call `run` while holding the repository's writer lock."""

    def __init__(self, metas: Metas, theirs: Branches, by: Actor, *, is_import: bool) -> None:
        metas.layers.refresh()
        metas.checkout.follow()
        self._metas, self._repository, self._theirs, self._by = metas, metas.repository, theirs, by
        self._graph, self._head = CommitGraph(metas.repository.git), metas.repository.head
        self._layers: dict[str, Layer] = dict(metas.layers.known)
        self._ledger = Ledger.load(self._graph.git.path)
        tips = {layer: self._repository.layer_tip(layer) for layer in self._layers}
        self._incoming_check = IncomingCheck(
            self._graph, self._ledger, tips, self._repository.root, dict(self._layers), is_import
        )
        # These are the commits that are reachable from their `stack`, and that we do not have on any branch.
        self._new = set(self._graph.new(filter(None, [theirs.stack]), [self._head.commit, *tips.values()]))
        self._result = MergeResult()
        # For each layer, this has the validated heads that we lack.
        self._heads: dict[str, list[Oid]] = {}
        # For each layer, this has the files that result from merging those heads with ours.
        self._merged: dict[str, Snapshot] = {}

    def run(self, remote: str) -> SyncReport:
        self._check_format(remote)
        their_stack = self._theirs.stack if self._new else None
        remote_stack = (
            RemoteStack(self._incoming_check, their_stack, self._new, self._theirs.layers) if their_stack else None
        )
        self._merge(ORIGIN, remote_stack)  # Origin goes first, because it defines the other layers.
        self._load_layers()
        for layer in list(self._layers)[1:]:  # The first is origin, which is already merged.
            self._merge(layer, remote_stack)
        for layer in self._theirs.layers.keys() - self._layers.keys():
            self._incoming_check.hold_back_layer(layer, self._theirs.layers[layer])
        if remote_stack:
            remote_stack.hold_back_all_but(self._layers)

        union = Union(self._metas, self._graph, self._layers, self._result, self._head, self._edits())
        union.resolve()
        tips = {layer: self._new_layer_tip(layer, union.edits) for layer in self._layers}
        incoming = self._incoming(remote_stack.order() if remote_stack else {})
        # A commit made with plain git is validated again whenever another is added on top, but is reported only once.
        newly_held_back = [
            report for report in self._incoming_check.held_back() if report.sha not in self._ledger.held_back
        ]
        self._ledger.held_back |= {report.sha: report for report in newly_held_back}
        if their_stack or any(tip != self._repository.layer_tip(layer) for layer, tip in tips.items()):
            self._land(self._build_stack(incoming, union.files(), tips), tips, union.edits)
        self._ledger.save(self._graph.git.path)
        merged_count = len({self._original(commit) for _, commit, _ in incoming})
        return SyncReport(remote=remote, merged=merged_count, clashes=self._result.clashes, held_back=newly_held_back)

    def _check_format(self, remote: str) -> None:
        tips = filter(None, [self._theirs.stack, *self._theirs.layers.values()])
        configs = [json_object(self._graph.files(tip).read(CONFIG_FILE)) for tip in tips]
        if configs and not any(configs):
            raise Conflict(f"{remote} has no {CONFIG_FILE}, so it holds no metas.", hint="Use an empty repository.")
        for version in (config.get("version") for config in configs):
            if isinstance(version, int) and version > FORMAT:
                raise Conflict(
                    f"{remote} has format {version}, written by a newer memory.talk; this one reads up to {FORMAT}.",
                    hint="Upgrade memory.talk. Nothing was changed.",
                )

    def _merge(self, layer: str, remote_stack: RemoteStack | None) -> None:
        ours = self._repository.layer_tip(layer)
        heads = [self._incoming_check.branch(layer, self._theirs.layers.get(layer, ours))]
        heads += remote_stack.heads(layer) if remote_stack else []
        self._heads[layer] = [head for head in self._graph.newest([ours, *heads]) if head != ours]
        self._merged[layer] = self._incoming_check.merge(layer).of([ours, *self._heads[layer]], self._result)

    def _load_layers(self) -> None:
        """Load the merged layer definitions, and make `metas.json` list exactly the layers that are defined."""
        origin = self._merged[ORIGIN]
        for file, blob in origin.walk(LAYERS_FOLDER):
            if blob.id != self._head.id_of(file):
                layer = read_definition(file, blob.data)
                self._layers[layer.name] = self._incoming_check.definitions[layer.name] = layer
        names = dict.fromkeys([*BUILTIN, *layer_names(origin.read(CONFIG_FILE)), *sorted(self._layers)])
        self._layers = {name: self._layers[name] for name in names if name in self._layers}
        if origin.read(CONFIG_FILE) != (config := render_config(self._layers)):
            self._merged[ORIGIN] = self._graph.edited(origin, {CONFIG_FILE: self._graph.git.create_blob(config)})

    def _edits(self) -> Edits:
        return {
            file: blob
            for layer, merged in self._merged.items()
            for file, blob in difference(self._graph.files(self._repository.layer_tip(layer)), merged).items()
            # Every layer's branch has a `metas.json`, but `stack` takes only origin's.
            if file != CONFIG_FILE or layer == ORIGIN
        }

    def _edits_in(self, layer: str, edits: Edits) -> Edits:
        """Return the edits that belong to one layer."""
        return {file: blob for file, blob in edits.items() if address_of(file, self._layers).layer == layer}

    def _new_layer_tip(self, layer: str, edits: Edits) -> Oid:
        """Return a commit that has the layer's final files and descends from both sides, reusing one if possible."""
        ours = self._repository.layer_tip(layer)
        layer_edits = self._edits_in(layer, edits)
        if (config := self._merged[layer].id_of(CONFIG_FILE)) != self._graph.files(ours).id_of(CONFIG_FILE):
            layer_edits[CONFIG_FILE] = config
        files = self._graph.edited(self._graph.files(ours), layer_edits)
        # A layer that is new to this home has no local branch to include.
        heads = [ours] if layer in self._metas.layers.known else []
        heads += self._heads[layer]
        # Their tip must be an ancestor even if it was held back, or our next push would not be a fast-forward.
        if layer in self._theirs.layers and not self._incoming_check.is_import:
            heads.append(self._theirs.layers[layer])
        newest = self._graph.newest(heads or [ours])
        if len(newest) == 1 and self._graph[newest[0]].tree_id == files.tree.id:
            return newest[0]
        return self._repository.write(
            CommitMessage(layer, MERGE), self._by, files, list(dict.fromkeys([ours, *newest]))
        )

    def _incoming(self, order: Mapping[Oid, int]) -> list[tuple[str, Oid, Oid]]:
        """Return (layer, commit, original) for each new commit. The last two differ if the commit is a stand-in."""
        commits = {}
        for layer, heads in self._heads.items():
            for commit in self._graph.new(heads, [self._repository.layer_tip(layer)]) if heads else []:
                if len(self._graph[commit].parent_ids) == 1 and self._incoming_check.stand_in(layer, commit) == commit:
                    commits[layer, self._original(commit)] = commit
        # A commit that someone made with git itself may change several layers, and then has one copy for each. Each
        # layer's part needs its own id, so such a copy counts as its own original.
        copy_counts = Counter(original for _, original in commits)
        incoming = [
            (layer, copy, original if copy_counts[original] == 1 else copy)
            for (layer, original), copy in commits.items()
        ]
        # Follow the order of the originals in the remote's `stack`. A commit that is not there goes last.
        return sorted(incoming, key=lambda entry: order.get(entry[2], len(order)))

    def _original(self, commit: Oid) -> Oid:
        """Return the commit that a stand-in replaces. Any other commit is returned as it is."""
        try:
            return self._graph[Oid(hex=self._graph.message(commit).trailers[STANDS_FOR])].id
        except (KeyError, ValueError, pygit2.GitError):
            return commit

    def _build_stack(self, incoming: list[tuple[str, Oid, Oid]], final: Snapshot, tips: Mapping[str, Oid]) -> Oid:
        """Build the new `stack`: one commit per incoming commit, then any remaining changes, then the sync commit."""
        stack = self._head.commit
        for layer, commit, original in incoming:
            files = self._graph.files(stack)
            changes = self._changes(layer, commit, files)
            edits = {file: blob for file, blob in changes.items() if not _is_blocked(files, file)}
            # Skip the commit if all its files are blocked, and it is the commit that the loop below credits with the
            # remaining changes. It is then recorded there, with those files.
            if edits or not changes or self._last_merge(layer, tips[layer]) != commit:
                stack = self._append_to_stack(layer, stack, original, self._graph.edited(files, edits))
        remaining_edits = difference(self._graph.files(stack), final)
        for layer, tip in tips.items():
            if edits := self._edits_in(layer, remaining_edits):
                files = self._graph.edited(self._graph.files(stack), edits)
                stack = self._append_to_stack(layer, stack, self._last_merge(layer, tip), files)
        parents = [stack]
        if self._new and self._theirs.stack:
            parents.append(self._theirs.stack)
        parents += [tip for layer, tip in tips.items() if tip != self._repository.layer_tip(layer)]
        return self._repository.write(sync_message(tips), SYSTEM, final, list(dict.fromkeys(parents)))

    def _last_merge(self, layer: str, tip: Oid) -> Oid:
        """Return the commit to credit with the changes that replaying the incoming commits did not produce."""
        for commit in reversed(self._graph.new([tip], [self._repository.layer_tip(layer)])):
            if len(self._graph[commit].parent_ids) > 1 or self._graph.message(commit).summary == MERGE:
                return commit
        return tip

    def _changes(self, layer: str, commit: Oid, onto: Snapshot) -> Edits:
        parent = self._incoming_check.stand_in(layer, self._graph[commit].parent_ids[0])
        replay = LayerReplay(self._graph, self._incoming_check.definitions[layer])
        changes = replay.edits(self._graph.files(parent), self._graph.files(commit), onto)
        return {file: blob for file, blob in changes.items() if file != CONFIG_FILE}

    def _append_to_stack(self, layer: str, stack: Oid, commit: Oid, files: Snapshot) -> Oid:
        """Write a commit on top of `stack` that records a layer's commit, with the same author and message."""
        message = self._incoming_check.message(layer, commit)
        trailers = {name: text for name, text in message.trailers.items() if name != TIPS}
        issue = trailers.get("Decision", "").rpartition("#")[0]
        if issue and (decision := decision_in(self._layers["issue"], files.files(Address("issue", issue)))):
            trailers["Decision"] = f"{issue}#{decision['position']}"  # The position may have another id here.
        message = replace(message, trailers=trailers)
        return self._repository.write(message, self._graph.author(commit), files, [stack, commit])

    def _land(self, stack: Oid, tips: Mapping[str, Oid], edits: Edits) -> None:
        final = self._graph.files(stack)
        definition_texts = {file: (final.read(file) or b"").decode() for file in edits if is_definition(file)}
        with self._metas.layers.receiving(self._layers, definition_texts):
            self._ledger.save(self._graph.git.path)  # Save it before the commits that it describes become ancestors.
            edits_by_layer = {layer: self._edits_in(layer, edits) for layer in self._layers}
            self._repository.land(stack, tips, edits_by_layer)
        self._metas.checkout.follow()


def _is_blocked(files: Snapshot, file: str) -> bool:
    """Return whether a folder has the file's name, or a file has the name of one of its parent folders."""
    *folders, own = map(files.entry, prefixes(file))
    return isinstance(own, pygit2.Tree) or any(isinstance(folder, pygit2.Blob) for folder in folders)
