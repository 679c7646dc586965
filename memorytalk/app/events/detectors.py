"""Noticing changes. Each detector keeps what it last saw, so it can be left uncalled for any length of time."""

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from time import monotonic
from typing import Any, TypeVar

import sqlalchemy as sa

from memorytalk.app.events.feed import RESET, Detector, Feed
from memorytalk.base.actor import SYSTEM
from memorytalk.base.background import Signal
from memorytalk.base.ids import work_of
from memorytalk.base.sql import Database
from memorytalk.base.values.changes import Change, Topic
from memorytalk.base.values.works import OpenWorklet
from memorytalk.knowledge.anchors.watcher import Anchors
from memorytalk.knowledge.memories.tables import capture_spending, chats, instruction_consents, memories
from memorytalk.knowledge.metas.catalog import object_changes
from memorytalk.knowledge.metas.repository import Repository
from memorytalk.users.accounts import Accounts
from memorytalk.worklets.lifecycle import Worklets
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.works import tables
from memorytalk.works.inbox import Inbox
from memorytalk.works.trace.tables import points, rounds, spans
from memorytalk.works.viewers import Presence

K = TypeVar("K")
V = TypeVar("V")

_RESTING_SECONDS = 5.0


class Detectors:
    """`records` are quick. `states` reads terminals, and `index` may wait for a rebuild, so each runs apart."""

    def __init__(
        self,
        databases: Mapping[str, Database],
        repository: Repository,
        anchors: Anchors,
        inbox: Inbox,
        viewers: Presence,
        worklets: Worklets,
        accounts: Accounts,
        hosts: Hosts,
        index_state: Callable[[], object],
        of_system: Iterable[Signal],
    ) -> None:
        self.stirred = Signal()
        works_db, trace_db, memories_db = (databases[name] for name in ("works", "trace", "memories"))
        self.records = [
            self._after(repository.moved, _commits(repository)),
            self._after(anchors.changed, _comparing(anchors.stale, _card_change)),
            self._after(works_db.written(tables.inbox, tables.inbox_seen), _comparing(inbox.tallies, _inbox_change)),
            self._writes("works", works_db, tables.works, tables.columns, tables.dependencies, tables.worktrees),
            self._writes("works", works_db, tables.runs, tables.pull_requests, tables.launches),
            self._writes("worklets", works_db, tables.worklets),
            self._writes("memories", memories_db, memories, chats, instruction_consents),
            self._writes("system", memories_db, capture_spending),
            self._writes("system", works_db, tables.projects, tables.project_folders, tables.source_choices),
            self._writes("metas", works_db, tables.project_folders),  # The tree names each folder's projects.
            *(self._after(signal, lambda: [Change(topic="system")]) for signal in of_system),
            self._writes("metas", works_db, tables.proposals),
            *(self._traced(trace_db, counter) for counter in (spans.c.seq, points.c.seq, rounds.c.id)),
            self._traced(works_db, tables.receipts.c.id),
            # Looks and keys expire, and hosts go down, with no write. So these are compared each time.
            _comparing(lambda: dict.fromkeys(viewers.current(), True), _viewer_change),
            _value("users", lambda: (accounts.all(), accounts.keys.visible_to(SYSTEM), accounts.setup_required)),
            _value("system", hosts.all),
        ]
        stirring = (worklets.states.stirred, hosts.changed, works_db.written(tables.worklets, tables.works))
        self.states = _comparing(_WorkletPoll(worklets, stirring).read, _worklet_change)
        self.index = _value("system", index_state)

    def catch_up(self, feed: Feed) -> None:
        """Add to the feed what changed while nobody was listening. Call this for each new listener."""
        feed.gather(*self.records, self.states)

    def _writes(self, topic: Topic, db: Database, *watched: sa.Table) -> Detector:
        return self._after(db.written(*watched), lambda: [Change(topic=topic)])

    def _traced(self, db: Database, counter: sa.Column[Any]) -> Detector:
        """Names the works of the rows that a growing counter shows to be new."""
        highest = sa.select(sa.func.coalesce(sa.func.max(counter), 0))
        seen = db.value(highest)

        def look() -> list[Change]:
            nonlocal seen
            newest = db.value(highest)
            rows = db.rows(sa.select(counter.table.c.work).where(counter > seen, counter <= newest).distinct())
            seen = newest
            return [Change(topic="trace", work=row.work) for row in rows] or [Change(topic="trace")]

        return self._after(db.written(counter.table), look)

    def _after(self, signal: Signal, detector: Detector) -> Detector:
        """Called only the first time, after a failure, and when the signal has fired since."""
        due = threading.Event()
        due.set()
        signal.connect(due.set)
        signal.connect(self.stirred.fire)

        def look() -> Iterable[Change]:
            if not due.is_set():
                return []
            due.clear()
            try:
                return list(detector())
            except Exception:
                due.set()
                raise

        return look


class _WorkletPoll:
    """Reads the worklets at each call, but only every few seconds once they have all been at rest for that long."""

    def __init__(self, worklets: Worklets, stirring: Iterable[Signal]) -> None:
        self._worklets = worklets
        self._seen: dict[str, OpenWorklet] = {}
        self._read_at = self._stirred_at = monotonic()
        for signal in stirring:
            signal.connect(self._stir)

    def read(self) -> dict[str, OpenWorklet]:
        now = monotonic()
        is_resting = self._read_at - self._stirred_at > _RESTING_SECONDS
        if not is_resting or now - self._read_at > _RESTING_SECONDS:
            self._seen, self._read_at = {each.id: each for each in self._worklets.everywhere()}, now
            if not all(map(_is_at_rest, self._seen.values())):
                self._stir()
        return self._seen

    def _stir(self) -> None:
        self._stirred_at = monotonic()


def _is_at_rest(worklet: OpenWorklet) -> bool:
    """An agent's hook tells us when it stops being idle. Nothing tells us that a shell has begun a command."""
    return worklet.state == "exited" or (worklet.state == "idle" and worklet.scheme != "bash")


def _commits(repository: Repository) -> Detector:
    seen = repository.head.commit

    def look() -> Iterator[Change]:
        nonlocal seen
        before, seen = seen, repository.head.commit
        if len(pending := repository.since(str(before), seen)) > Feed.KEPT:
            yield RESET
            return
        for commit in map(repository.describe, pending):
            paths: list[str | None] = [change.address.path for change in object_changes(repository, commit)]
            for path in paths or [None]:  # A commit of control files alone touches no object.
                yield Change(topic="metas", layer=commit.message.layer, path=path, sha=commit.sha)

    return look


def _comparing(read: Callable[[], Mapping[K, V]], describe: Callable[[K, V | None], Change]) -> Detector:
    """One change for each key that came, went or has another value."""
    seen: Mapping[K, V] = {}

    def look() -> list[Change]:
        nonlocal seen
        before, seen = seen, read()
        return [describe(key, seen.get(key)) for key in {**before, **seen} if before.get(key) != seen.get(key)]

    return look


def _value(topic: Topic, read: Callable[[], object]) -> Detector:
    return _comparing(lambda: {topic: read()}, lambda *_: Change(topic=topic))


def _card_change(path: str, _files: object) -> Change:
    return Change(topic="metas", layer="card", path=path)


def _inbox_change(work: str | None, _tally: object) -> Change:
    return Change(topic="inbox", work=work)


def _viewer_change(look: tuple[str, str], _present: object) -> Change:
    return Change(topic="works", work=look[0])


def _worklet_change(worklet: str, now: OpenWorklet | None) -> Change:
    return Change(topic="worklets", work=work_of(worklet), worklet=worklet, state=now.state if now else "exited")
