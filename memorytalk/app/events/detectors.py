"""Detect changes in the stores for the event stream.

A detector is a function that returns what has changed since its last call, however long ago that was.
"""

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

# Once all worklets (agents and shells) have been quiet for this long, they are read only once in each such period.
_RESTING_SECONDS = 5.0


class Detectors:
    """The detectors are in three groups. Each group has its own background job, so a slow group delays no other.

    The `records` group is quick. `states` reads terminals, and `index` may have to wait for a rebuild.
    """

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
        self.stirred = Signal()  # This fires when a detector in `records` may have something to report.
        works_db, trace_db, memories_db = (databases[name] for name in ("works", "trace", "memories"))
        self.records = [
            self._after(repository.moved, _commits(repository)),
            self._after(anchors.changed, _comparing(anchors.stale, _card_change)),
            self._after(
                works_db.signal_on_write(tables.inbox, tables.inbox_seen), _comparing(inbox.tallies, _inbox_change)
            ),
            self._writes("works", works_db, tables.works, tables.columns, tables.dependencies, tables.worktrees),
            self._writes("works", works_db, tables.runs, tables.pull_requests, tables.launches),
            self._writes("worklets", works_db, tables.worklets),
            self._writes("memories", memories_db, memories, chats, instruction_consents),
            self._writes("system", memories_db, capture_spending),
            self._writes("system", works_db, tables.projects, tables.project_folders, tables.source_choices),
            self._writes("metas", works_db, tables.project_folders),  # The metas' tree shows each folder's projects.
            *(self._after(signal, lambda: [Change(topic="system")]) for signal in of_system),
            self._writes("metas", works_db, tables.proposals),
            *(self._new_rows(trace_db, counter) for counter in (spans.c.seq, points.c.seq, rounds.c.id)),
            self._new_rows(works_db, tables.receipts.c.id),
            # Viewers and keys expire, and hosts go down, without any write. So these are compared at every call.
            _comparing(lambda: dict.fromkeys(viewers.current(), True), _viewer_change),
            _comparing_value(
                "users", lambda: (accounts.all(), accounts.keys.visible_to(SYSTEM), accounts.setup_required)
            ),
            _comparing_value("system", hosts.all),
        ]
        signals = (worklets.states.hook_fired, hosts.changed, works_db.signal_on_write(tables.worklets, tables.works))
        self.states = _comparing(_WorkletPoll(worklets, signals).read, _worklet_change)
        self.index = _comparing_value("system", index_state)

    def catch_up(self, feed: Feed) -> None:
        """Add to the feed what changed while nobody was listening. Call this for each new listener."""
        feed.gather(*self.records, self.states)

    def _writes(self, topic: Topic, db: Database, *watched: sa.Table) -> Detector:
        return self._after(db.signal_on_write(*watched), lambda: [Change(topic=topic)])

    def _new_rows(self, db: Database, counter: sa.Column[Any]) -> Detector:
        """Return a detector that reports which works have new rows in a table. The column `counter` must only grow."""
        highest_query = sa.select(sa.func.coalesce(sa.func.max(counter), 0))
        seen = db.value(highest_query)

        def detect() -> list[Change]:
            nonlocal seen
            newest = db.value(highest_query)
            rows = db.rows(sa.select(counter.table.c.work).where(counter > seen, counter <= newest).distinct())
            seen = newest
            # A write that added no rows, such as an erasure, is reported without a work.
            return [Change(topic="trace", work=row.work) for row in rows] or [Change(topic="trace")]

        return self._after(db.signal_on_write(counter.table), detect)

    def _after(self, signal: Signal, detector: Detector) -> Detector:
        """Wrap a detector so that it runs only at the first call, after a failure, and when `signal` has fired."""
        due = threading.Event()
        due.set()
        signal.connect(due.set)
        signal.connect(self.stirred.fire)

        def detect() -> Iterable[Change]:
            if not due.is_set():
                return []
            due.clear()
            try:
                return list(detector())
            except Exception:
                due.set()
                raise

        return detect


class _WorkletPoll:
    """Read the open agents and shells at each call, or only every few seconds while they are all quiet."""

    def __init__(self, worklets: Worklets, signals: Iterable[Signal]) -> None:
        self._worklets = worklets
        self._latest: dict[str, OpenWorklet] = {}
        self._read_at = self._active_at = monotonic()
        for signal in signals:
            signal.connect(self._mark_active)

    def read(self) -> dict[str, OpenWorklet]:
        now = monotonic()
        is_resting = self._read_at - self._active_at > _RESTING_SECONDS
        if not is_resting or now - self._read_at > _RESTING_SECONDS:
            self._latest = {each.id: each for each in self._worklets.everywhere()}
            self._read_at = now
            if not all(map(_is_at_rest, self._latest.values())):
                self._mark_active()
        return self._latest

    def _mark_active(self) -> None:
        self._active_at = monotonic()


def _is_at_rest(worklet: OpenWorklet) -> bool:
    """Return whether a worklet can be polled seldom.

    An idle agent can, because its hook reports when it becomes busy. An idle shell cannot, because nothing reports that
    it has started a command.
    """
    return worklet.state == "exited" or (worklet.state == "idle" and worklet.scheme != "bash")


def _commits(repository: Repository) -> Detector:
    seen = repository.head.commit

    def detect() -> Iterator[Change]:
        nonlocal seen
        before, seen = seen, repository.head.commit
        # With more commits than the feed can buffer, tell listeners to reload everything.
        if len(pending := repository.since(str(before), seen)) > Feed.KEPT:
            yield RESET
            return
        for commit in map(repository.describe, pending):
            paths: list[str | None] = [change.address.path for change in object_changes(repository, commit)]
            for path in paths or [None]:  # A commit of control files alone touches no object.
                yield Change(topic="metas", layer=commit.message.layer, path=path, sha=commit.sha)

    return detect


def _comparing(read: Callable[[], Mapping[K, V]], describe: Callable[[K, V | None], Change]) -> Detector:
    """Return a detector that reports each key of `read()` that was added, removed or given another value."""
    seen: Mapping[K, V] = {}

    def detect() -> list[Change]:
        nonlocal seen
        before, seen = seen, read()
        return [describe(key, seen.get(key)) for key in {**before, **seen} if before.get(key) != seen.get(key)]

    return detect


def _comparing_value(topic: Topic, read: Callable[[], object]) -> Detector:
    return _comparing(lambda: {topic: read()}, lambda *_: Change(topic=topic))


def _card_change(path: str, _files: object) -> Change:
    return Change(topic="metas", layer="card", path=path)


def _inbox_change(work: str | None, _tally: object) -> Change:
    return Change(topic="inbox", work=work)


def _viewer_change(viewing: tuple[str, str], _present: object) -> Change:
    work, _user = viewing
    return Change(topic="works", work=work)


def _worklet_change(worklet: str, now: OpenWorklet | None) -> Change:
    return Change(topic="worklets", work=work_of(worklet), worklet=worklet, state=now.state if now else "exited")
