"""Update each work's span in the trace when the work changes.

The trace is a separate database, so a change and its span cannot be committed together.

A work is one of the team's tasks, and its span is the record of the period in which it ran.
"""

from collections.abc import Callable

import sqlalchemy as sa

from memorytalk.base.background import Signal
from memorytalk.base.disk import is_disk_full
from memorytalk.base.sql import Database
from memorytalk.base.values.works import Outcome, Work
from memorytalk.works.tables import works
from memorytalk.works.trace.store import Place, Trace


class WorkSpans:
    """Begin, update and end works' spans.

    Call `created` and `changed` within the transaction that changes the work. They write to the trace after its commit.
    """

    def __init__(self, db: Database, trace: Trace) -> None:
        self._db, self._trace = db, trace
        # This fires when a full disk prevented a write to the trace. It wakes the job that calls `mend`.
        self.postponed = Signal()

    def created(self, work: Work) -> None:
        self._after_commit(lambda: self._begin(work, work.created_by))

    def changed(self, old: Work, new: Work, by: str) -> None:
        self._after_commit(lambda: self._record_change(old, new, by))

    def mend(self) -> None:
        """Begin and end the spans that a crash or a full disk has left out."""
        ids_with_open_span = {place.work for place in self._trace.open_places()}
        running = self._db.rows(works.select().filter_by(status="running").order_by(works.c.number))
        for work in running:
            if work.id not in ids_with_open_span:
                self._begin(work, work.created_by)
        for ended_id in ids_with_open_span - {work.id for work in running}:
            self._end(ended_id, self._db.value(sa.select(works.c.outcome).filter_by(id=ended_id)), by=None)

    def _after_commit(self, record: Callable[[], None]) -> None:
        """Run `record` after the commit.

        The change has been made by then, so a full disk must not raise an error. `mend` writes the missing spans later.
        """

        def record_or_postpone() -> None:
            try:
                record()
            except Exception as error:
                if not is_disk_full(error):
                    raise
                self.postponed.fire()

        self._db.after_commit(record_or_postpone)

    def _record_change(self, old: Work, new: Work, by: str) -> None:
        place = Place(new.id)
        if new.status == "running" and old.status != "running":
            self._begin(new, by)
        if new.goal != old.goal:
            self._trace.point(place, "work.renamed", {"memorytalk.work.goal": new.goal}, by=by)
        if new.parent != old.parent:
            self._trace.move(new.id, new.parent)
            self._trace.point(place, "work.moved", {"memorytalk.parent.id": new.parent}, by=by)
        if new.status == "archived" and old.status != "archived":
            self._end(new.id, new.outcome, by)

    def _begin(self, work: Work, by: str) -> None:
        within = Place(work.parent) if work.parent else None
        self._trace.begin(Place(work.id), {"memorytalk.work.goal": work.goal}, within=within, by=by)

    def _end(self, work: str, outcome: Outcome | None, by: str | None) -> None:
        self._trace.end(Place(work), "archived", {"memorytalk.work.outcome": outcome}, by=by)
