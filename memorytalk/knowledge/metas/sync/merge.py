"""Merge one layer three ways during a sync, object by object.

A layer is one type of object, such as cards or issues. An *unfit* object is one that fails its layer's schema.

The merge never stops at a conflict: it retains both versions, and reports what it did. It is also deterministic, so two
installations that merge the same commits get the same files.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from pygit2 import Oid

from memorytalk.base.values.sync import Clash
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.answers import answer_in
from memorytalk.knowledge.metas.guard import check_size
from memorytalk.knowledge.metas.layer import Document, Layer
from memorytalk.knowledge.metas.layers import render_config
from memorytalk.knowledge.metas.paths import CONFIG_FILE, MANAGER_FILE, ORIGIN, Address, address_of, is_control, name_of
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.standing import unreviewed_mark
from memorytalk.knowledge.metas.sync import control, discussions
from memorytalk.knowledge.metas.sync.discussions import README, Files, Versions
from memorytalk.knowledge.metas.sync.graph import CommitGraph, Edits, difference
from memorytalk.knowledge.metas.sync.names import second_name
from memorytalk.knowledge.metas.sync.texts import Merged, merge_documents, merge_lines, merge_list, three_way
from memorytalk.knowledge.metas.validation import any_unfit


@dataclass
class MergeResult:
    """A merge result collects the conflicts to report, and the follow-up work across layers that `Union` will do."""

    clashes: list[Clash] = field(default_factory=list)
    # Both sides changed each of these cards in conflicting ways, so a dispute must be opened over it.
    disputes: list[tuple[Address, Merged]] = field(default_factory=list)
    # Where both sides decided an issue, this maps the overruled decision's card to the winning decision's card.
    superseded: dict[str, str] = field(default_factory=dict)
    # This maps each moved object's old location to its new one.
    moved: dict[str, str] = field(default_factory=dict)

    def report(self, address: Address, outcome: str) -> None:
        if (clash := Clash(layer=address.layer, path=address.path, outcome=outcome)) not in self.clashes:
            self.clashes.append(clash)


@dataclass(frozen=True)
class LayerMerge:
    """Merge the commits of one layer."""

    graph: CommitGraph
    layer: Layer
    # This returns the cleaned copy of a commit that was held back, and any other commit as it is.
    stand_in: Callable[[Oid], Oid]

    def of(self, heads: Sequence[Oid], outcome: MergeResult | None = None) -> Snapshot:
        """Merge the commits and return the resulting files. Conflicts are recorded in `outcome`."""
        if not heads:
            return self.graph.empty()
        merged = self.graph.files(heads[0])
        for merged_count, head in enumerate(heads[1:], 1):
            # If there are several merge bases, they are merged into one first, as git's recursive strategy does.
            bases = sorted(self.graph.newest(map(self.stand_in, self.graph.bases(heads[:merged_count], head))), key=str)
            sides = self.of(bases), merged, self.graph.files(head)
            merged = _Merge(
                self.graph, self.layer, sides, [*heads[:merged_count], head], bases, outcome or MergeResult()
            ).run()
        return merged


@dataclass
class _Merge:
    """Run one three-way merge. `sides` holds the base, ours and theirs, and `edits` collects the changes to ours."""

    graph: CommitGraph
    layer: Layer
    sides: tuple[Snapshot, Snapshot, Snapshot]
    heads: Sequence[Oid]
    bases: Sequence[Oid]
    outcome: MergeResult
    edits: Edits = field(default_factory=dict)

    def run(self) -> Snapshot:
        base, ours, theirs = self.sides
        if ours.tree.id in (base.tree.id, theirs.tree.id):
            return theirs
        self._follow_moves()
        base, ours, theirs = self.sides
        our_edits, their_edits = difference(base, ours), difference(base, theirs)
        contested = self._addresses(our_edits) & self._addresses(their_edits)
        self.edits = {f: blob for f, blob in their_edits.items() if is_control(f) or self._address(f) not in contested}
        for file in sorted(filter(is_control, our_edits.keys() & their_edits.keys())):
            self._merge_control(file)
        if self.layer.name == ORIGIN:
            for address in sorted(contested):
                self._merge_origin(address)
        else:
            # For issues, also merge those that only one side changed, because they may link to a position in another
            # issue that gets a new id.
            addresses = self._addresses(our_edits | their_edits) if self.layer.name == "issue" else contested
            unfit = {address for address in addresses if any_unfit(self.layer, self.sides, address)}
            self._merge_objects(addresses - unfit)
            for address in sorted(unfit & contested):
                self._merge_unfit(address)
            self._drop_orphaned_managers(our_edits | their_edits)
        return self._result()

    def _result(self) -> Snapshot:
        """Apply the edits to our side. If an origin file has the same name as a folder, rename the file."""
        base, ours, _ = self.sides
        changed = difference(base, ours) | self.edits
        present_files = [file for file, blob in changed.items() if blob]
        folders = {file.rsplit("/", depth)[0] for file in present_files for depth in range(1, file.count("/") + 1)}
        for file in sorted(folders.intersection(present_files)):
            name = second_name(file, self._is_taken)
            self.edits |= {file: None, name: changed[file]}
            self.outcome.report(self._address(file), f"A folder has its name, so it is now {name!r}.")
        return self.graph.edited(ours, self.edits)

    def _follow_moves(self) -> None:
        """Find each object that one side moved and the other edited.

        Give the object its new path in the base and on the editing side too, so that it merges as usual.
        """
        # These are indexes into `sides`: first ours (1) as the mover and theirs (2) as the editor, then the reverse.
        for mover, editor in ((1, 2), (2, 1)):
            base, moved, edited = self.sides[0], self.sides[mover], self.sides[editor]
            touched = self._addresses(difference(base, moved))
            added = sorted(new for new in touched if not base.has(new) and not edited.has(new))
            for old in sorted(touched & self._addresses(difference(base, edited))):
                if not moved.has(old) and edited.has(old) and (new := self._destination(old, added, moved)):
                    added.remove(new)
                    sides = [side if at == mover else self._move(side, old, new) for at, side in enumerate(self.sides)]
                    self.sides = sides[0], sides[1], sides[2]
                    self.outcome.moved[old.location] = new.location

    def _destination(self, old: Address, added: Sequence[Address], moved: Snapshot) -> Address | None:
        """Find where an object was moved to, from the commits' subjects or else by identical content."""
        path = old.path
        for commit in self.graph.new(self.heads, self.bases):
            if (summary := self.graph.message(commit).summary).startswith(prefix := f"move {path} -> "):
                path = summary.removeprefix(prefix)
        if (named := Address(old.layer, path)) in added:
            return named
        return next((new for new in added if moved.id_of(new.location) == self.sides[0].id_of(old.location)), None)

    def _move(self, side: Snapshot, old: Address, new: Address) -> Snapshot:
        blobs = {file: blob.id for file, blob in side.walk(old.location)}
        moved = {new.location + file.removeprefix(old.location): blob for file, blob in blobs.items()}
        return self.graph.edited(side, {**dict.fromkeys(blobs), **moved})

    def _merge_control(self, file: str) -> None:
        base, ours, theirs = (side.read(file) for side in self.sides)

        def both_changed(*sides: bytes) -> bytes:
            primary, other = sorted(sides)
            if file == CONFIG_FILE:
                return render_config(merge_list(*map(control.layer_names, (base, primary, other))))
            if not control.is_definition(file):
                first, second = (control.json_object(side)["work"] for side in (primary, other))
                self.outcome.report(self._address(file), f"Both sides set a manager. It is {first}, not {second}.")
                return primary
            if merged := merge_lines(self.graph.git, (base or b"").decode(), primary.decode(), other.decode()):
                with suppress(MemoryTalkError):
                    control.read_definition(file, merged.encode())
                    return merged.encode()
            name = second_name(name_of(file), self._is_taken)
            self._put(name, other)
            self.outcome.report(
                self._address(file), f"Both sides defined this layer. The other definition is {name!r}."
            )
            return primary

        self._put(file, three_way(base, ours, theirs, both_changed))

    def _merge_origin(self, address: Address) -> None:
        def save_both(*blobs: Oid) -> Oid:
            name = second_name(address.path, self._is_taken)
            primary, other = sorted(blobs, key=str)
            self.edits[name] = other
            self.outcome.report(address, f"Both sides wrote this file. The other one is {name!r}.")
            return primary

        base, ours, theirs = (side.id_of(address.path) if side.has(address) else None for side in self.sides)
        if (merged := three_way(base, ours, theirs, save_both)) != ours:
            self.edits[address.path] = merged

    def _merge_objects(self, addresses: set[Address]) -> None:
        base, ours, theirs = self.sides
        objects = {one.path: (base.files(one), ours.files(one), theirs.files(one)) for one in sorted(addresses)}
        if self.layer.name == "issue":
            objects, collided = discussions.align_positions(self.layer, objects)
            for path in collided:
                self.outcome.report(Address("issue", path), "Two positions had the same id, so one has a new id.")
        for path, versions in objects.items():
            address = Address(self.layer.name, path)
            self._put_object(address, self._merge_object(address, versions))

    def _merge_unfit(self, address: Address) -> None:
        """Merge an object that fails its schema as a whole, byte for byte, because its fields cannot be trusted."""

        def save_both(*sides: dict[str, Oid]) -> dict[str, Oid]:
            primary, other = sorted(sides, key=repr)
            second = self._second_object(address, max(other, key=len))
            self.edits |= {second.location + file.removeprefix(address.location): blob for file, blob in other.items()}
            return primary

        base, ours, theirs = (side.content_id(address) or None for side in self.sides)
        # Remove all of our files, and then add those of the version that was chosen.
        self.edits |= dict.fromkeys(ours or ()) | (three_way(base, ours, theirs, save_both) or {})

    def _second_object(self, address: Address, longest: str) -> Address:
        """Choose a free address for the other version of an object that could not be merged, and report it.

        `longest` is the longest path among that version's files, which must stay within the length limits.
        """
        second = self._address(second_name(address.location, self._is_taken, longest=longest))
        self.outcome.report(address, f"The two versions do not fit in one. The other is {second.path!r}.")
        return second

    def _merge_object(self, address: Address, versions: Versions) -> Files:
        base, ours, theirs = versions
        if base in (ours, theirs) or ours == theirs:
            return theirs if ours == base else ours
        if not ours or not theirs:
            self.outcome.report(address, "One side deleted it and the other changed it, so it stays.")
            return ours or theirs
        if address.layer == "card":
            is_ours_unreviewed = bool(unreviewed_mark(self.layer, ours))
            is_theirs_unreviewed = bool(unreviewed_mark(self.layer, theirs))
            if is_ours_unreviewed != is_theirs_unreviewed:
                return self._prefer_settled(address, versions)
        try:
            merged = (
                self._merge_issue(address, versions)
                if address.layer == "issue"
                else self._merge_files(address, versions)
            )
            self.layer.check(address, merged)
            for name, text in merged.items():
                check_size(name, len(text.encode()), address.layer)
        except MemoryTalkError:  # The merged object is invalid or too large, so retain each version whole.
            merged, other = sorted((ours, theirs), key=lambda files: sorted(files.items()))
            self._put_object(self._second_object(address, f"{address.location}/{max(other, key=len)}"), other)
        return merged

    def _prefer_settled(self, card: Address, versions: Versions) -> Files:
        """Prefer a person's version of a card to an agent's, and save the agent's text, if new, as a second card.

        Merging by line would put the agent's unreviewed words into what the person settled.
        """
        settled, unreviewed = sorted(versions[1:], key=lambda files: bool(unreviewed_mark(self.layer, files)))
        base_readme, settled_readme, unreviewed_readme = (
            self.layer.read(README, files.get(README, "")) for files in (versions[0], settled, unreviewed)
        )
        if unreviewed_readme.body not in (base_readme.body, settled_readme.body):
            second = self._second_object(card, f"{card.location}/{README}")
            self._put_object(second, {README: self.layer.revise(README, unreviewed[README], {"issue": None})})
        return settled

    def _merge_issue(self, address: Address, versions: Versions) -> Files:
        versions, overruled = discussions.resolve_decisions(self.layer, versions)
        if overruled:
            self.outcome.report(address, "Both sides decided it. The decision that gave way is now an argument.")
            losing_card, winning_card = (
                overruled.get("card"),
                discussions.decision_in(self.layer, versions[1]).get("card"),
            )
            if losing_card and winning_card:
                self.outcome.superseded[losing_card] = winning_card
        return discussions.restore_decided_positions(
            self.layer, self._merge_files(address, versions), versions, overruled
        )

    def _merge_files(self, address: Address, versions: Versions) -> Files:
        def merge(name: str) -> str | None:
            base, ours, theirs = (files.get(name) for files in versions)
            return three_way(base, ours, theirs, lambda *sides: self._merge_file(address, name, base or "", *sides))

        return {name: text for name in sorted(versions[1] | versions[2]) if (text := merge(name)) is not None}

    def _merge_file(self, address: Address, name: str, *texts: str) -> str:
        documents = [self.layer.read(name, text) for text in texts]
        if address.layer == "issue" and name != README:
            both, clashed = discussions.merge_position(self.graph.git, *documents)
        else:
            merged = merge_documents(self.graph.git, *documents)
            if address.layer == "card":
                merged = _detect_rule_conflict(merged, *documents)
            if address.layer == "card" and merged.clashed:
                self.outcome.disputes.append((address, merged))
                return merged.text()
            both, clashed = merged.with_both(), merged.clashed
        if clashed:
            self.outcome.report(address, f"Both sides changed the same part of {name!r}, which now holds both texts.")
        return front_matter.render(both.fields, both.body)

    def _drop_orphaned_managers(self, changed: Edits) -> None:
        """Remove the `manager.json` of each deleted object, which would otherwise remain as an object with no files."""
        managers = [file for file in changed if name_of(file) == MANAGER_FILE]
        _, ours, _ = self.sides
        merged = self.graph.edited(ours, self.edits) if managers else ours
        self.edits |= {file: None for file in managers if not merged.files(self._address(file))}

    def _put_object(self, address: Address, files: Files) -> None:
        _, ours, theirs = self.sides
        for name in ours.files(address) | theirs.files(address) | files:
            self._put(f"{address.location}/{name}", files[name].encode() if name in files else None)

    def _put(self, file: str, data: bytes | None) -> None:
        self.edits[file] = None if data is None else self.graph.git.create_blob(data)

    def _is_taken(self, location: str) -> bool:
        return location in self.edits or any(side.entry(location) is not None for side in self.sides)

    def _address(self, file: str) -> Address:
        return address_of(file, [self.layer.name])

    def _addresses(self, edits: Edits) -> set[Address]:
        return {self._address(file) for file in edits if not is_control(file)}


def _detect_rule_conflict(merged: Merged, base: Document, *sides: Document) -> Merged:
    """Report a conflict if one side added a rule to a decided card while the other changed the card's answer.

    A rule is a `forbid` pattern. It stays with the text that it was written for, so deciding for the other text
    removes the rule.
    """
    for with_rule, other in (sides, sides[::-1]):
        added_patterns = set(with_rule.fields.get("forbid", ())) - {
            *base.fields.get("forbid", ()),
            *other.fields.get("forbid", ()),
        }
        answer = answer_in(other.body, question="")
        if (
            added_patterns
            and "issue" in other.fields
            and answer not in (answer_in(base.body, question=""), answer_in(with_rule.body, question=""))
        ):
            primary = Document(merged.primary.fields | {"forbid": with_rule.fields["forbid"]}, with_rule.body)
            return Merged(primary, merged.other_fields, other.body)
    return merged
