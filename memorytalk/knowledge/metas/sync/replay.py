"""Apply the change of one incoming commit to files that may have changed since, as a cherry-pick does.

A layer is one type of object, such as cards or issues. An *unfit* object is one that fails its layer's schema.
"""

from dataclasses import dataclass
from functools import partial

from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, is_control
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.sync import discussions
from memorytalk.knowledge.metas.sync.discussions import README, Files, Versions
from memorytalk.knowledge.metas.sync.graph import CommitGraph, Edits, difference
from memorytalk.knowledge.metas.sync.texts import merge_documents, three_way
from memorytalk.knowledge.metas.validation import any_unfit


@dataclass(frozen=True)
class LayerReplay:
    graph: CommitGraph
    layer: Layer

    def edits(self, before: Snapshot, after: Snapshot, onto: Snapshot) -> Edits:
        """Return the edits that apply the change from `before` to `after` to `onto`, without undoing changes there.

        Where a file conflicts, the version in `after` wins.
        """
        edits = difference(before, after)
        if self.layer.name == ORIGIN:
            return edits
        touched = {address_of(file, [self.layer.name]) for file in edits if not is_control(file)}
        for address in touched:
            if after.has(address) and (versions := self._to_reconcile(address, before, after, onto)):
                files = self._replay_object(address, versions)
                for name in versions[0] | versions[1] | versions[2] | files:
                    blob = self.graph.git.create_blob(files[name].encode()) if name in files else None
                    edits[f"{address.location}/{name}"] = blob
        return edits

    def _to_reconcile(self, address: Address, before: Snapshot, after: Snapshot, onto: Snapshot) -> Versions | None:
        """Return the three versions of an object to merge, or None if the files in `after` can be used as they are."""
        has_diverged = onto.has(address) and onto.content_id(address) != before.content_id(address)
        if (not has_diverged and address.layer != "issue") or any_unfit(self.layer, (before, after, onto), address):
            return None
        original = before.files(address), after.files(address)
        old, new = original
        if address.layer == "issue":
            old, new = (discussions.follow_links(self.layer, address, files, after, onto) for files in original)
        return (old, onto.files(address), new) if has_diverged or (old, new) != original else None

    def _replay_object(self, address: Address, versions: Versions) -> Files:
        if address.layer == "issue":
            aligned, _ = discussions.align_positions(self.layer, {address.path: versions})
            versions = aligned[address.path]

        def merge(name: str, *texts: str) -> str:
            documents = [self.layer.read(name, text) for text in (versions[0].get(name, ""), *texts)]
            if address.layer == "issue" and name != README:
                both, clashed = discussions.merge_position(self.graph.git, *documents)
            else:
                merged = merge_documents(self.graph.git, *documents)
                both, clashed = merged.primary, merged.clashed
            return texts[-1] if clashed else front_matter.render(both.fields, both.body)

        base, ours, theirs = versions
        texts = {
            name: three_way(base.get(name), ours.get(name), theirs.get(name), partial(merge, name))
            for name in ours | theirs
        }
        return {name: text for name, text in texts.items() if text is not None}
