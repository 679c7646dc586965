"""Combine the separately merged layers of a sync into one tree, and resolve what spans layers.

A layer is one type of object, such as cards or issues. Resolving means renaming paths that collide, updating links to
moved objects, and superseding the cards of overruled decisions. It also opens a dispute, which is an issue for people
to decide, for each card that both sides changed in conflicting ways.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

import pygit2
from pygit2 import Oid

from memorytalk.base.actor import SYSTEM
from memorytalk.base.terms import is_mostly_unspaced
from memorytalk.base.text import fold, one_line
from memorytalk.base.values.metas import Argument
from memorytalk.errors import MemoryTalkError
from memorytalk.knowledge.metas import front_matter
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.discussion import Context, issue_for_dispute
from memorytalk.knowledge.metas.fields import Field
from memorytalk.knowledge.metas.guard import guard
from memorytalk.knowledge.metas.layer import Layer
from memorytalk.knowledge.metas.paths import ORIGIN, Address, address_of, is_control, prefixes
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.metas.sync.discussions import README, decision_as_argument
from memorytalk.knowledge.metas.sync.graph import CommitGraph, Edits
from memorytalk.knowledge.metas.sync.merge import MergeResult
from memorytalk.knowledge.metas.sync.names import second_name
from memorytalk.knowledge.metas.sync.texts import Merged, describe_fields
from memorytalk.knowledge.metas.validation import why_unfit

# A place is a location, and whether it is a file rather than a folder.
_Place = tuple[str, bool]


@dataclass
class Union:
    """A union holds the files of all layers together, as `edits` to our current files in `base`."""

    metas: Metas
    graph: CommitGraph
    layers: Mapping[str, Layer]
    outcome: MergeResult
    base: Snapshot
    edits: Edits = field(default_factory=dict)

    def files(self) -> Snapshot:
        return self.graph.edited(self.base, self.edits)

    def resolve(self) -> None:
        """Resolve everything that spans layers, by adding to `edits` and reporting in `outcome`."""
        while collision := next(self._collisions(), None):
            # If a file collides with a folder, rename the file. Otherwise rename the one whose name sorts later.
            self._rename(*max(collision, key=lambda place: place[::-1]))
        if self.outcome.moved:
            self._relink()
        for lost, won in self.outcome.superseded.items():
            self._supersede(self._current_address(Address("card", lost)), self._current_address(Address("card", won)))
        for card, merged in self.outcome.disputes:
            self._dispute(self._current_address(card), merged)

    def _collisions(self) -> Iterator[tuple[_Place, _Place]]:
        """Yield pairs of places whose names differ only in case, or where a file and a folder have the same name."""
        claimed: dict[str, _Place] = {}
        for file in sorted(file for file, blob in self.edits.items() if blob):
            for location in prefixes(file):
                place = (location, location == file)
                key = fold(location)
                if key not in claimed:
                    claimed[key] = self._existing_rival(place) or place
                if (rival := claimed[key]) != place:
                    yield place, rival

    def _existing_rival(self, place: _Place) -> _Place | None:
        """Return the place in `base` that collides with this one, unless the edits remove it."""
        wanted, _ = place
        location = wanted if self.base.entry(wanted) is not None else self.base.twin_of(wanted)
        if location is None or (rival := (location, isinstance(self.base.entry(location), pygit2.Blob))) == place:
            return None
        return rival if any(self.edits.get(file, blob.id) for file, blob in self.base.walk(location)) else None

    def _blobs_under(self, location: str) -> dict[str, Oid]:
        stored: Edits = {file: blob.id for file, blob in self.base.walk(location)}
        return {f: blob for f, blob in (stored | self.edits).items() if blob and f"{f}/".startswith(f"{location}/")}

    def _rename(self, location: str, is_file: bool) -> None:
        blobs = {file: blob for file, blob in self._blobs_under(location).items() if (file == location) == is_file}
        new_location = second_name(location, lambda name: bool(self._blobs_under(name)), longest=max(blobs, key=len))
        self.edits |= dict.fromkeys(blobs, None)  # Remove the files from their old paths.
        self.edits |= {new_location + file.removeprefix(location): blob for file, blob in blobs.items()}
        self.outcome.moved[location] = new_location
        self.outcome.report(
            address_of(location, self.layers), f"Another name is too like it, so it is now {new_location!r}."
        )

    def _current_address(self, address: Address) -> Address:
        """Return an object's address after the moves and renames of this sync."""
        location = address.location
        for old, new in self.outcome.moved.items():
            if f"{location}/".startswith(f"{old}/"):
                location = new + location.removeprefix(old)
        return address_of(location, self.layers)

    def _relink(self) -> None:
        """Update link fields that point to moved objects. Moves are rare enough that this scans the whole tree."""
        files = self.files()

        def follow(_name: str, spec: Field, target: str) -> str:
            # A link names either an object or, as `path#part`, a part of one.
            for path in (target, target.rpartition("#")[0]):
                old = Address(str(spec.layer), path)
                if not files.has(old) and files.has(new := self._current_address(old)):
                    return new.path + target.removeprefix(path)
            return target

        for file, blob in files.walk(""):
            address = address_of(file, self.layers)
            if address.layer != ORIGIN and not is_control(file):
                layer, name = self.layers[address.layer], file.removeprefix(f"{address.location}/")
                document = layer.read(name, blob.data.decode(errors="replace"))
                fields = layer.fields_of(name).map_paths(document.fields, follow)
                # Rewriting an invalid file would lose text.
                if fields != document.fields and not why_unfit(layer, files, address):
                    self._put(file, front_matter.render(fields, document.body).encode())

    def _supersede(self, lost: Address, won: Address) -> None:
        files, layer = self.files(), self.layers["card"]
        # Point the losing card at the winning card, and clear the winner's own `superseded_by`. If the two are the same
        # card, the dict has only its second entry, so the card does not supersede itself.
        for card, successor in {lost: won.path, won: None}.items():
            if files.has(card) and not why_unfit(layer, files, card):
                text = files.files(card)[README]
                if layer.read(README, text).fields.get("superseded_by") != successor:
                    self._put(
                        f"{card.location}/{README}", layer.revise(README, text, {"superseded_by": successor}).encode()
                    )

    def _dispute(self, card: Address, merged: Merged) -> None:
        """Open a dispute over a card that conflicted. If that fails, save the other version as a second card."""
        change = Transaction(self.files(), self.metas.layers)
        try:
            issue = _open_dispute(Context(self.metas, change, card, SYSTEM), merged)
            guard(change.base, drafts := change.drafts(), self.layers)
        except MemoryTalkError:  # The card's texts are too long for an issue, or the issue's name is not free.
            file = f"{card.location}/{README}"
            second_location = second_name(card.location, lambda name: bool(self._blobs_under(name)), longest=file)
            self._put(f"{second_location}/{README}", merged.other_text().encode())
            self.outcome.report(card, f"Both sides changed the same part. The other version is {second_location!r}.")
            return
        for file, data in (entry for draft in drafts for entry in draft.files.items()):
            self._put(file, data)
        self.outcome.report(card, f"Both sides changed the same part. It is disputed in the {issue}.")

    def _put(self, file: str, data: bytes | None) -> None:
        self.edits[file] = None if data is None else self.graph.git.create_blob(data)


def _open_dispute(context: Context, merged: Merged) -> Address:
    """Stage a dispute as `card dispute` does, with each side's text as a position. Return the issue's address."""
    card = context.address
    issue = issue_for_dispute(context)
    decision = issue.fields.get("decision")
    if decision and (decided_position := issue.find(decision["position"])):
        issue.argue(decided_position, decision_as_argument(decision, decided_position.claim))
    for claim, fields_text in _claims(card, merged):
        if (position := issue.claiming(claim)) is None:
            reasoning = f"One of two texts that different homes gave the card {card.path}."
            if is_mostly_unspaced(claim):
                reasoning = f"不同的实例为卡片 {card.path} 写下了两种说法，这是其中之一。"
            issue.add(claim, f"{reasoning}\n\n{fields_text}".strip())
        elif fields_text:
            issue.argue(position, Argument(stance="note", text=fields_text, evidence=[], by=None))
    issue.revise(
        {
            "decision": None,
            "challenge": None,
            "disputes": list(dict.fromkeys([*issue.fields.get("disputes", []), card.path])),
        }
    )
    context.change.revise(card, "dispute", {"issue": issue.address.path})
    return issue.address


def _claims(card: Address, merged: Merged) -> list[tuple[str, str]]:
    """Return each side's body, with a description of its values for the conflicting fields."""
    primary = merged.primary
    one, other = (body.strip() or card.title for body in (primary.body, merged.other_body or primary.body))
    primary_fields = describe_fields({name: primary.fields[name] for name in merged.other_fields})
    other_fields = describe_fields(merged.other_fields)
    if fold(one) == fold(other):  # Two positions cannot make one claim.
        one, other = f"{one} ({one_line(primary_fields) or 1})", f"{other} ({one_line(other_fields) or 2})"
    return [(one, primary_fields), (other, other_fields)]
