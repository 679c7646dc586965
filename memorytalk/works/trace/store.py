"""Write and read the trace's spans and points.

A span covers a period, and a point is a single event. A work or a worklet gets a new span each time it is started.

A work is one of the team's tasks, and a worklet is an agent, a shell or a web page in a work.
"""

import secrets
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from memorytalk.base.background import Signal
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.sql import Database
from memorytalk.works.trace.senders import Senders
from memorytalk.works.trace.tables import points, spans
from memorytalk.works.trace.withheld import Withheld

Attributes = Mapping[str, str | int | float | bool | None]
END_REASON = "memorytalk.end.reason"
_DAY_NS = 24 * 3600 * 10**9


@dataclass(frozen=True)
class Place:
    """A place is a work, or one worklet in it."""

    work: str
    worklet: str | None = None

    @property
    def span_name(self) -> str:
        return "worklet" if self.worklet else "work"


class Trace:
    def __init__(self, db: Database, days: int = 0) -> None:
        self.db, self._days = db, days
        self.changed = Signal()
        self.withheld = Withheld(db)
        self.senders = Senders(self.withheld)
        self._seq: int = max(db.value(sa.select(sa.func.max(table.c.seq))) or 0 for table in (spans, points))

    def horizon_ns(self) -> int:
        """Return the time before which records are deleted, or 0 if none are. It advances at midnight UTC."""
        return max(time.time_ns() // _DAY_NS - self._days, 0) * _DAY_NS if self._days else 0

    @contextmanager
    def recording(self) -> Iterator[None]:
        """Open a transaction that fires `changed` when it commits."""
        with self.db.write():
            self.db.after_commit(self.changed.fire)
            yield

    def next_seq(self) -> int:
        """Return the next sequence number. Call this only within `recording`, so that numbers are in commit order."""
        self._seq += 1
        return self._seq

    def begin(self, place: Place, attributes: Attributes, *, within: Place | None, by: str) -> None:
        """Open a span for a work or a worklet, unless it already has an open one."""
        with self.recording():
            if self.db.row(spans.select().where(_of(place), spans.c.end_ns.is_(None))):
                return
            values = {"id": secrets.token_hex(8), "parent": self.span_of(within), "start_ns": time.time_ns()}
            self.add(place, place.span_name, attributes, user=by, **values)

    def add(self, place: Place, name: str, attributes: Attributes, **columns: object) -> None:
        with self.recording():
            values = {"name": name, "failed": False, "attributes": dict(attributes), **vars(place), **columns}
            self.db.insert(spans, seq=self.next_seq(), **values)

    def amend(self, span: str, attributes: Attributes, **columns: object) -> None:
        with self.recording():
            self._change(span, attributes={**self.span(span).attributes, **attributes}, **columns)

    def end(
        self, place: Place, reason: str, attributes: Attributes | None = None, *, failed: bool = False, by: str | None
    ) -> None:
        """End the span of a work or a worklet, and every span that is still open inside it."""
        conditions = [spans.c.work == place.work]
        if place.worklet:
            conditions.append(spans.c.worklet == place.worklet)
        end_attributes = {END_REASON: reason, "memorytalk.end.user.id": by}
        with self.recording():
            now = time.time_ns()
            for span in self.db.rows(spans.select().where(*conditions, spans.c.end_ns.is_(None))):
                is_outermost = span.name == place.span_name
                span_attributes = {**span.attributes, **end_attributes}
                if is_outermost and attributes:
                    span_attributes.update(attributes)
                self._change(
                    span.id,
                    end_ns=now,
                    failed=span.failed or (failed and is_outermost),
                    attributes=span_attributes,
                )

    def move(self, work: str, parent: str | None) -> None:
        with self.recording():
            for span in self.db.rows(spans.select().where(_of(Place(work)))):
                self._change(span.id, parent=self.span_of(Place(parent) if parent else None))

    def point(self, place: Place, name: str, attributes: Attributes, *, by: str | None) -> None:
        """Record an event that has already happened.

        On a full disk the point is dropped, because an error would make the caller repeat the action.
        """
        with if_there_is_room():
            self.add_point(place, name, attributes, by=by)

    def add_point(self, place: Place, name: str, attributes: Attributes, *, by: str | None) -> None:
        with self.recording():
            values = {"name": name, "user": by, "time_ns": time.time_ns(), "attributes": dict(attributes)}
            self.db.insert(points, seq=self.next_seq(), span=self.span_of(place), **values, **vars(place))

    def span(self, span: str) -> Any:
        return self.db.row(spans.select().filter_by(id=span))

    def latest_span(self, place: Place) -> Any:
        return self.db.row(spans.select().where(_of(place)).order_by(spans.c.start_ns.desc()))

    def span_of(self, place: Place | None) -> str | None:
        span = self.latest_span(place) if place else None
        return span.id if span else None

    def open_places(self) -> set[Place]:
        open_spans = sa.select(spans.c.work, spans.c.worklet).where(spans.c.end_ns.is_(None))
        return {Place(*row) for row in self.db.rows(open_spans)}

    def read(
        self, works: Collection[str], *, worklet: str | None, after: int, limit: int
    ) -> tuple[list[Any], list[Any]]:
        """Return the first spans and points that changed after the sequence number `after`, at most `limit` in all."""
        entries = []
        with self.db.read() as connection:
            for table in (spans, points):
                query = table.select().where(table.c.work.in_(works), table.c.seq > after)
                query = query.where(table.c.worklet == worklet) if worklet else query
                entries += [
                    (row.seq, table, row) for row in connection.execute(query.order_by(table.c.seq).limit(limit))
                ]
        page = sorted(entries, key=lambda entry: entry[0])[:limit]
        return [row for _, table, row in page if table is spans], [row for _, table, row in page if table is points]

    def touched_by(self, user: str) -> dict[str, int]:
        """Return when the user last did something in each work, in nanoseconds."""
        acts = sa.union_all(
            sa.select(spans.c.work, spans.c.start_ns.label("at")).where(spans.c.user == user),
            sa.select(points.c.work, points.c.time_ns).where(points.c.user == user),
        ).subquery()
        return dict(self.db.rows(sa.select(acts.c.work, sa.func.max(acts.c.at)).group_by(acts.c.work)))

    def _change(self, span: str, **values: object) -> None:
        self.db.execute(spans.update().where(spans.c.id == span).values(seq=self.next_seq(), **values))


def _of(place: Place) -> sa.ColumnElement[bool]:
    return sa.and_(spans.c.work == place.work, spans.c.worklet == place.worklet, spans.c.name == place.span_name)
