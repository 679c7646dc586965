"""The tree of works: making them, finding them, moving them, archiving them."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import fields
from typing import Any

import sqlalchemy as sa

from memorytalk import limits
from memorytalk.actor import Actor
from memorytalk.background import Signal
from memorytalk.clock import timestamp
from memorytalk.errors import Conflict, Invalid
from memorytalk.ids import resolve_id
from memorytalk.models.works import InboxItem, Outcome, Work, WorkNode, WorkStatus
from memorytalk.records import Database
from memorytalk.text import checked, printable, shorten
from memorytalk.trace.store import Place, Trace
from memorytalk.works.inbox import Inbox, News
from memorytalk.works.tables import columns, works
from memorytalk.works.viewers import Viewers

_STORED = [field.name for field in fields(Work) if field.name in works.c]


def new_work_id() -> str:
    return f"work_{time.strftime('%Y%m%d%H%M%S', time.gmtime())}{secrets.token_hex(4)}"


class Works:
    def __init__(self, db: Database, inbox: Inbox, trace: Trace) -> None:
        self._db, self._inbox, self._trace = db, inbox, trace
        self.viewers = Viewers()
        self.changed = Signal()

    def get(self, ref: str) -> Work:
        """By its id, or a unique prefix or suffix of it."""
        ref = printable(ref[:100])
        if (row := self._db.row(works.select().where(works.c.id == ref))) is None:
            similar = works.c.id.startswith(ref, autoescape=True) | works.c.id.endswith(ref, autoescape=True)
            rows = {row.id: row for row in self._db.rows(works.select().where(similar).limit(6))}
            row = rows[resolve_id(ref, rows, "work", hint="See `memory.talk work list --all`.")]
        return Work(**self._values(row))

    def running(self, ref: str) -> Work:
        work = self.get(ref)
        if work.status != "running":
            raise Conflict(
                f"Work {work.id} is archived.",
                hint=f"Reopen it with `memory.talk work set {work.id} --status running`.",
            )
        return work

    def status_of(self, work: str) -> WorkStatus | None:
        status: WorkStatus | None = self._db.value(sa.select(works.c.status).where(works.c.id == work))
        return status

    def ancestors(self, work: Work) -> list[Work]:
        """Its parent first."""
        found = []
        while work.parent:
            work = self.get(work.parent)
            found.append(work)
        return found

    def generations(self, work: str) -> list[list[str]]:
        """The work, its children, their children and so on."""
        found = [[work]]
        while rows := self._db.rows(sa.select(works.c.id).where(works.c.parent.in_(found[-1]))):
            found.append([row.id for row in rows])
        return found

    def created_by(self, user: str) -> list[str]:
        return [
            row.id for row in self._db.rows(sa.select(works.c.id).filter_by(created_by=user).order_by(works.c.number))
        ]

    def changed_since(self, revision: int) -> tuple[list[Work], int]:
        rows = self._db.rows(works.select().where(works.c.revision > revision).order_by(works.c.revision))
        return [Work(**self._values(row)) for row in rows], rows[-1].revision if rows else revision

    def forest(
        self,
        *,
        root: str | None = None,
        created_by: str | None = None,
        status: WorkStatus | None = None,
        limit: int | None = None,
        after: str | None = None,
    ) -> list[WorkNode]:
        """Oldest first; `limit` and `after` count trees. `status` keeps a match's ancestors too."""
        query = works.select().order_by(works.c.number)
        if root:
            query = query.where(works.c.id.in_([w for level in self.generations(self.get(root).id) for w in level]))
        if created_by:
            query = query.where(works.c.created_by == printable(created_by))
        if status:
            kept = sa.select(works.c.id, works.c.parent).where(works.c.status == status).cte(recursive=True)
            kept = kept.union(sa.select(works.c.id, works.c.parent).join(kept, works.c.id == kept.c.parent))
            query = query.where(works.c.id.in_(sa.select(kept.c.id)))
        rows = self._db.rows(query)
        nodes = {row.id: WorkNode(**self._values(row)) for row in rows}
        for node in nodes.values():
            if node.parent in nodes:
                nodes[node.parent].children.append(node)
        start = self._db.value(sa.select(works.c.number).filter_by(id=self.get(after).id)) if after else 0
        return [nodes[row.id] for row in rows if row.parent not in nodes and row.number > start][:limit]

    def create(self, goal: str, *, parent: str | None = None, work_id: str | None = None, by: Actor) -> Work:
        goal, work_id = checked(goal, "goal", required=True), work_id or new_work_id()
        with self._changing() as revision:
            row = {"id": work_id, "number": revision, "revision": revision, "goal": goal, "status": "running"}
            row |= {"parent": self._fitting_parent(parent, height=1), "created_by": by.name, "created_at": timestamp()}
            self._db.execute(works.insert().values(**row, reason="", columns_made=1, worklets_made=0))
            self._db.execute(columns.insert().values(work=work_id, id="c1", alias="", collapsed=False, position=0))
            self.report(work_id, f"created: {shorten(goal, 200)}", by=by)
        self.viewers.touch(work_id, by.name)
        work = self.get(work_id)
        self._begin_span(work, by.name)
        return work

    def update(
        self,
        ref: str,
        *,
        goal: str | None = None,
        status: WorkStatus | None = None,
        parent: str | None = None,
        outcome: Outcome | None = None,
        reason: str | None = None,
        by: Actor,
    ) -> Work:
        """None leaves a value as it is; an empty `parent` makes the work a root. An outcome archives it."""
        with self._changing() as revision:
            old = self.get(ref)
            values = _status_values(old, status, outcome, reason)
            if goal is not None:
                values["goal"] = checked(goal, "goal", required=True)
            if parent is not None and parent != old.parent:
                values["parent"] = self._new_parent(old, parent)
            self._db.execute(works.update().where(works.c.id == old.id).values(revision=revision, **values))
            self._refuse_manager_cycle(old.id)
            new = self.get(old.id)
            for subject in _describe_change(old, new):
                self.report(new.id, subject, by=by)
        self._trace_change(old, new, by.name)
        return new

    def manager(self, work: str) -> str | None:
        """The work that hears of this one's events: by default its parent."""
        chosen = sa.func.coalesce(works.c.manager, works.c.parent)
        manager: str | None = self._db.value(sa.select(chosen).where(works.c.id == work))
        return manager

    def set_manager(self, ref: str, manager: str | None, *, by: Actor) -> str | None:
        with self._db.write():
            work, manager = self.get(ref), self.running(manager).id if manager else None
            self._db.execute(works.update().where(works.c.id == work.id).values(manager=manager))
            self._refuse_manager_cycle(work.id)
        self._trace.point(Place(work.id), "work.manager", {"memorytalk.manager.id": manager}, by=by.name)
        return self.manager(work.id)

    def report(self, work: str, subject: str, *, by: Actor) -> None:
        """Tell a work's manager, unless that is who did it."""
        row = self._db.row(works.select().where(works.c.id == work))
        if (manager := row.manager or row.parent) and manager != by.work:
            routed_by = "manager" if row.manager else "parent"
            self._inbox.deliver(
                manager, News(layer="work", path=work, subject=subject, by=by.name, routed_by=routed_by)
            )

    def tell(self, ref: str, text: str, *, by: Actor) -> InboxItem:
        text = checked(text, "message", required=True)
        with self._db.write():
            news = News(layer="message", path=by.work or "", subject=text, by=by.name, routed_by="tell")
            return self._inbox.deliver(self.running(ref).id, news)

    def mend_trace(self) -> None:
        """The trace is another database, so a crash can fall between a change and its record."""
        traced = {place.work for place in self._trace.open_places()}
        running = {
            row.id: row for row in self._db.rows(works.select().filter_by(status="running").order_by(works.c.number))
        }
        for row in running.values():
            if row.id not in traced:
                self._begin_span(Work(**self._values(row)), row.created_by)
        for work in traced - running.keys():
            self._trace.end(Place(work), "archived", by=None)

    @contextmanager
    def _changing(self) -> Iterator[int]:
        with self._db.write():
            self._db.after_commit(self.changed.fire)
            yield (self._db.value(sa.select(sa.func.max(works.c.revision))) or 0) + 1

    def _new_parent(self, work: Work, ref: str) -> str | None:
        below = self.generations(work.id)
        if ref and any(self.get(ref).id in level for level in below):
            raise Conflict(f"That would put {work.id} under itself: a cycle.", hint="Choose a parent outside its tree.")
        return self._fitting_parent(ref, height=len(below))

    def _fitting_parent(self, ref: str | None, *, height: int) -> str | None:
        if not ref:
            return None
        parent = self.running(ref)
        if len(self.ancestors(parent)) + 1 + height > limits.WORK_DEPTH:
            raise Invalid(f"Works nest at most {limits.WORK_DEPTH} deep.", hint="Choose a parent nearer the root.")
        return parent.id

    def _refuse_manager_cycle(self, work: str) -> None:
        chain = [work]
        while manager := self.manager(chain[-1]):
            if manager in chain:
                raise Conflict(
                    f"That would make a cycle of managers: {' -> '.join([*chain, manager])}.",
                    hint="Choose a manager that does not report to this work.",
                )
            chain.append(manager)

    def _begin_span(self, work: Work, by: str) -> None:
        within = Place(work.parent) if work.parent else None
        self._trace.begin(Place(work.id), {"memorytalk.work.goal": work.goal}, within=within, by=by)

    def _trace_change(self, old: Work, new: Work, by: str) -> None:
        place = Place(new.id)
        if new.status == "running" and old.status != "running":
            self._begin_span(new, by)
        if new.goal != old.goal:
            self._trace.point(place, "work.renamed", {"memorytalk.work.goal": new.goal}, by=by)
        if new.parent != old.parent:
            self._trace.move(new.id, new.parent)
            self._trace.point(place, "work.moved", {"memorytalk.parent.id": new.parent}, by=by)
        if new.status == "archived" and old.status != "archived":
            self._trace.end(place, "archived", {"memorytalk.work.outcome": new.outcome}, by=by)

    def _values(self, row: Any) -> dict[str, Any]:
        return {name: getattr(row, name) for name in _STORED} | {"viewers": self.viewers.of(row.id)}


def _status_values(old: Work, status: WorkStatus | None, outcome: Outcome | None, reason: str | None) -> dict[str, Any]:
    status = status or ("archived" if outcome else old.status)
    if status == "running":
        if outcome or reason:
            raise Invalid("Only an archived work has an outcome or a reason.", hint="Add --status archived.")
        return {"status": status, "archived_at": None, "outcome": None, "reason": ""}
    return {
        "status": status,
        "archived_at": old.archived_at or timestamp(),
        "outcome": outcome or old.outcome,
        "reason": old.reason if reason is None else checked(reason, "reason"),
    }


def _describe_change(old: Work, new: Work) -> Iterator[str]:
    if new.goal != old.goal:
        yield f"goal: {shorten(new.goal, 200)}"
    if new.parent != old.parent:
        yield f"moved {f'under {new.parent}' if new.parent else 'to the top'}: {shorten(new.goal, 200)}"
    if (new.status, new.outcome) != (old.status, old.outcome):
        ending = ": ".join(filter(None, [new.outcome, new.reason]))
        yield f"status {old.status} -> {new.status}" + (f" ({ending})" if ending else "")
