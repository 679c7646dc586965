"""Noticing that the files which a card rests on have changed, and telling its manager once."""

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
    record: str
    file: str
    version: str
    clone: str


@dataclass(frozen=True)
class AnchorStates:
    """How the anchors stood at one commit of the metas and one of each project's default branch."""

    metas: pygit2.Oid | None = None
    cards: dict[str, list[Record]] = field(default_factory=dict)
    heads: dict[str, str] = field(default_factory=dict)
    # By commit and file.
    versions: dict[tuple[str, str], str] = field(default_factory=dict)
    # Edits that cards described before they were committed, and that now are.
    arrivals: set[AnchorObservation] = field(default_factory=set)
    changes: dict[str, list[AnchorObservation]] = field(default_factory=dict)
    stale: dict[str, list[str]] = field(default_factory=dict)


class Anchors:
    def __init__(self, db: Database, metas: Storage, works: Works, projects: Projects, inbox: Inbox) -> None:
        self._db, self._metas, self._projects, self._inbox = db, metas, projects, inbox
        self.copies = Copies(db, projects)
        self._recorder = AnchorRecorder(works, projects, self.copies)
        self.changed = Signal()
        # Nothing is written under this lock, so `stale` can be called from within any transaction.
        self._lock = threading.Lock()
        self._survey = self._told = AnchorStates()

    def record(self, change: Transaction, card: Address, by: Actor) -> None:
        """Called by the metas for each card that a change vouches for."""
        fields = change.document(card).fields
        if fields.get("anchors"):
            self._metas.layers.get("card").check(card, change.files(card))
            survey = self._refresh()
            self._recorder.record(change, card, survey.cards.get(card.path, []), survey.stale.get(card.path, []), by)
        elif "anchored" in fields:
            change.revise(card, change.affirmed[card], {"anchored": None})

    def stale(self) -> dict[str, list[str]]:
        """Each stale card's path, with the files that have changed."""
        survey = self._survey
        return (survey if survey.metas == self._metas.repository.head.commit else self._refresh()).stale

    def files_of(self, project: str) -> list[str]:
        return sorted(
            {each.file for records in self._refresh().cards.values() for each in records if each.project == project}
        )

    def look(self) -> None:
        survey, told = self._refresh(), self._told
        if (survey.changes, survey.arrivals) != (told.changes, told.arrivals):
            self._tell(survey)
        self._told = survey
        if survey.changes != told.changes:
            self.changed.fire()

    def _refresh(self) -> AnchorStates:
        # Before the lock, since the catalog has its own.
        known = self._survey if self._survey.metas else self._catalogued()
        with self._lock:
            last, head = self._survey, self._metas.repository.head
            cards = self._anchored_cards(head, last if last.metas else known)
            projects = {record.project for records in cards.values() for record in records}
            clones = {project: copy for project in projects if (copy := self.copies.of(project)) and copy.commit}
            heads = {project: _state_of(copy) for project, copy in clones.items()}
            if (cards, heads) == (last.cards, last.heads):
                survey = AnchorStates(head.commit, cards, heads, last.versions, last.arrivals, last.changes, last.stale)
            else:
                survey = AnchorStates(head.commit, cards, heads)
                self._compare(survey, clones, last)
            self._survey = survey
            return survey

    def _catalogued(self) -> AnchorStates:
        """The cards to begin with, so that a start does not read them all."""
        head, paths = self._metas.catalog.anchored_cards()
        found = {path: self._records(head.read(path + _CARD_FILE) or b"") for path in paths}
        return AnchorStates(head.commit, {path: records for path, records in found.items() if records})

    def _records(self, card: bytes) -> list[Record]:
        layer = self._metas.layers.known["card"]
        if b"anchored:" not in card:
            return []
        return records_in(layer.read("readme.md", card.decode(errors="replace")).fields)

    def _anchored_cards(self, head: Snapshot, last: AnchorStates) -> dict[str, list[Record]]:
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

    def _compare(self, survey: AnchorStates, clones: dict[str, Copy], last: AnchorStates) -> None:
        sighted = {(seen.record, seen.version): seen for seen in last.arrivals | self._sighted()}
        for path, records in survey.cards.items():
            for record in (each for each in records if each.project in clones):
                key, clone = (survey.heads[record.project], record.file), clones[record.project]
                version = survey.versions.get(key) or last.versions.get(key)
                version = survey.versions[key] = version or clone.committed(record.file)
                if not version:
                    continue
                now = AnchorObservation(record.id, record.file, version, str(clone.folder))
                arrived = {sighted[record.id, each] for each in record.versions if (record.id, each) in sighted}
                survey.arrivals.update(arrived)
                if version in record.versions:
                    survey.arrivals.update([now] if record.earlier else [])
                elif arrived or version not in record.earlier:  # After the edit, going back is a change too.
                    survey.changes.setdefault(path, []).append(now)
        survey.stale.update({path: sorted({seen.file for seen in found}) for path, found in survey.changes.items()})

    def _sighted(self) -> set[AnchorObservation]:
        return {AnchorObservation(*row) for row in self._db.rows(sightings.select())}

    def _tell(self, survey: AnchorStates) -> None:
        # News and sightings commit together: a crash between them would lose or repeat an item.
        with self._db.write():
            stored = self._sighted()
            told = {(seen.record, seen.version) for seen in stored}
            for path, found in survey.changes.items():
                if files := sorted({seen.file for seen in found if (seen.record, seen.version) not in told}):
                    self._deliver(Address("card", path), files)
            for seen in survey.arrivals.union(*survey.changes.values()) - stored:
                self._db.execute(sightings.insert().values(seen._asdict()))
            current = {record.id for records in survey.cards.values() for record in records}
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
    """A report may name more files at the same commit."""
    return f"{copy.commit} {hash(frozenset(copy.versions))}" if isinstance(copy, ReportedCopy) else str(copy.commit)
