"""Detect that the files which a card is anchored to have changed, and notify the card's manager once per change.

An anchor is a file or folder of a project that a card depends on, and the card is stale once an anchor has changed.
Cards are stored in the metas, a git repository. A card's manager is the work (task) whose inbox gets news of the card.
"""

import threading
from dataclasses import dataclass, field
from typing import NamedTuple

import pygit2

from memorytalk.base.actor import SYSTEM, Actor
from memorytalk.base.background import Signal
from memorytalk.base.phrases import Phrase
from memorytalk.base.sql import Database
from memorytalk.base.text import one_line, shorten
from memorytalk.base.working_copy import Copy, ReportedCopy
from memorytalk.knowledge.anchors.copies import Copies
from memorytalk.knowledge.anchors.recorder import AnchorRecorder, Record, records_in
from memorytalk.knowledge.inbox_router import routed_by
from memorytalk.knowledge.metas.change import Transaction
from memorytalk.knowledge.metas.managers import nearest_manager
from memorytalk.knowledge.metas.paths import Address
from memorytalk.knowledge.metas.snapshot import Snapshot
from memorytalk.knowledge.metas.storage import Storage
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.projects import Projects
from memorytalk.works.tables import sightings
from memorytalk.works.tree import Works

_CARD_FILE = ".card/readme.md"


class AnchorObservation(NamedTuple):
    """An observation is a version of an anchor seen on a clone's default branch. `record` is its `Record`'s id."""

    record: str
    file: str
    version: str
    clone: str


@dataclass(frozen=True)
class AnchorStates:
    """The states describe all anchors at one commit of the metas and at one commit of each project's default branch."""

    metas: pygit2.Oid | None = None
    cards: dict[str, list[Record]] = field(default_factory=dict)
    # This maps each project to the state of its default branch, as `_state_of` returns it.
    heads: dict[str, str] = field(default_factory=dict)
    # This caches each file's version, by commit and file.
    versions: dict[tuple[str, str], str] = field(default_factory=dict)
    # These versions were not on the default branch when a card's writer saw them, and have since reached it.
    arrivals: set[AnchorObservation] = field(default_factory=set)
    # This maps each stale card's path to the new versions of its anchors.
    changes: dict[str, list[AnchorObservation]] = field(default_factory=dict)
    # This maps each stale card's path to the names of its changed anchors.
    stale: dict[str, list[str]] = field(default_factory=dict)


class Anchors:
    """Record and watch the anchors of all cards."""

    def __init__(self, db: Database, metas: Storage, works: Works, projects: Projects, inbox: Inbox) -> None:
        self._db, self._metas, self._projects, self._inbox = db, metas, projects, inbox
        self.copies = Copies(db, projects)
        self._recorder = AnchorRecorder(works, projects, self.copies)
        self.changed = Signal()
        # Nothing is written under this lock, so `stale` can be called from within any transaction.
        self._lock = threading.Lock()
        self._states = self._notified = AnchorStates()

    def record(self, change: Transaction, card: Address, by: Actor) -> None:
        """Record a card's anchors. The metas call this for each card that is written, decided or confirmed."""
        fields = change.document(card).fields
        if fields.get("anchors"):
            self._metas.layers.get("card").check(card, change.files(card))
            states = self._refresh()
            self._recorder.record(change, card, states.cards.get(card.path, []), states.stale.get(card.path, []), by)
        elif "anchored" in fields:
            change.revise(card, change.affirmed[card], {"anchored": None})

    def stale(self) -> dict[str, list[str]]:
        """Map each stale card's path to its anchors that have changed."""
        states = self._states
        if states.metas != self._metas.repository.head.commit:
            states = self._refresh()
        return states.stale

    def files_of(self, project: str) -> list[str]:
        return sorted(
            {each.file for records in self._refresh().cards.values() for each in records if each.project == project}
        )

    def check(self) -> None:
        """Check all anchors, and send news of each new change to the inbox of the card's manager."""
        states, notified = self._refresh(), self._notified
        if (states.changes, states.arrivals) != (notified.changes, notified.arrivals):
            self._notify(states)
        self._notified = states
        if states.changes != notified.changes:
            self.changed.fire()

    def _refresh(self) -> AnchorStates:
        # Query the catalog before taking our lock, because it has a lock of its own.
        starting_states = self._states if self._states.metas else self._initial_states()
        with self._lock:
            previous, head = self._states, self._metas.repository.head
            cards = self._anchored_cards(head, previous if previous.metas else starting_states)
            projects = {record.project for records in cards.values() for record in records}
            clones = {project: copy for project in projects if (copy := self.copies.of(project)) and copy.commit}
            heads = {project: _state_of(copy) for project, copy in clones.items()}
            if (cards, heads) == (previous.cards, previous.heads):
                states = AnchorStates(
                    head.commit, cards, heads, previous.versions, previous.arrivals, previous.changes, previous.stale
                )
            else:
                states = AnchorStates(head.commit, cards, heads)
                self._compare(states, clones, previous)
            self._states = states
            return states

    def _initial_states(self) -> AnchorStates:
        """Load the anchored cards that the catalog lists, so that a server's start does not have to read every card."""
        head, paths = self._metas.catalog.anchored_cards()
        found = {path: self._records(head.read(path + _CARD_FILE) or b"") for path in paths}
        return AnchorStates(head.commit, {path: records for path, records in found.items() if records})

    def _records(self, card: bytes) -> list[Record]:
        layer = self._metas.layers.known["card"]
        # Most cards have no anchors, so avoid parsing them.
        if b"anchored:" not in card:
            return []
        return records_in(layer.read("readme.md", card.decode(errors="replace")).fields)

    def _anchored_cards(self, head: Snapshot, last: AnchorStates) -> dict[str, list[Record]]:
        """Map each anchored card's path to its records, reading only the cards that have changed since `last`."""
        if last.metas == head.commit:
            return last.cards
        cards = dict(last.cards)
        for change in head.changes_since(self._metas.repository.snapshot(last.metas) if last.metas else None):
            if change.file.endswith(_CARD_FILE):
                cards.pop(path := change.file.removesuffix(_CARD_FILE), None)
                data = self._metas.repository.git[change.new].read_raw() if change.new else b""
                if records := self._records(data):
                    cards[path] = records
        return cards

    def _compare(self, states: AnchorStates, clones: dict[str, Copy], previous: AnchorStates) -> None:
        """Fill in `states` by comparing each anchor's recorded versions with its version on the default branch."""
        observed = {(seen.record, seen.version): seen for seen in previous.arrivals | self._stored_observations()}
        for path, records in states.cards.items():
            for record in (each for each in records if each.project in clones):
                clone = clones[record.project]
                key = (states.heads[record.project], record.file)
                version = states.versions.get(key) or previous.versions.get(key) or clone.committed(record.file)
                states.versions[key] = version
                if not version:  # The version is unknown, as when a laptop has not reported this file.
                    continue
                observation = AnchorObservation(record.id, record.file, version, str(clone.folder))
                past_arrivals = {observed[record.id, each] for each in record.versions if (record.id, each) in observed}
                states.arrivals.update(past_arrivals)
                if version in record.versions:
                    if record.earlier:  # The writer saw an edit that was not on the default branch, and now it is.
                        states.arrivals.add(observation)
                elif past_arrivals or version not in record.earlier:
                    # A version in `earlier` is expected until the writer's edit arrives. After that, it means that the
                    # edit was undone, which is a change like any other.
                    states.changes.setdefault(path, []).append(observation)
        states.stale.update({path: sorted({seen.file for seen in found}) for path, found in states.changes.items()})

    def _stored_observations(self) -> set[AnchorObservation]:
        return {AnchorObservation(*row) for row in self._db.rows(sightings.select())}

    def _notify(self, states: AnchorStates) -> None:
        # Store the news and the observations in one transaction, or a crash between them would lose or repeat news.
        with self._db.write():
            stored = self._stored_observations()
            notified = {(seen.record, seen.version) for seen in stored}
            for path, observations in states.changes.items():
                if files := sorted({seen.file for seen in observations if (seen.record, seen.version) not in notified}):
                    self._deliver(Address("card", path), files)
            for seen in states.arrivals.union(*states.changes.values()) - stored:
                self._db.insert(sightings, **seen._asdict())
            current = {record.id for records in states.cards.values() for record in records}
            for record_id in {seen.record for seen in stored} - current:
                self._db.execute(sightings.delete().filter_by(record=record_id))

    def _deliver(self, card: Address, files: list[str]) -> None:
        manager = nearest_manager(self._metas.repository.head, card.location)
        news = News(
            layer=card.layer,
            path=card.path,
            subject=Phrase(
                "news.card_stale", "[card] stale {}: {} changed", card.path, shorten(one_line(", ".join(files)), 300)
            ),
            by=SYSTEM.name,
            routed_by=routed_by(manager),
        )
        self._inbox.deliver(manager.work, news)


def _state_of(copy: Copy) -> str:
    """Return a key that changes when the copy does. A laptop may report more files at the same commit."""
    return f"{copy.commit} {hash(frozenset(copy.versions))}" if isinstance(copy, ReportedCopy) else str(copy.commit)
