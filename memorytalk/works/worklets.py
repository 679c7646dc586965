"""A worklet's life: opened, ended, started again, closed. The record is here; the program is in tmux."""

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memorytalk.actor import Actor
from memorytalk.clock import timestamp
from memorytalk.errors import Gone
from memorytalk.ids import resolve_id
from memorytalk.models.works import Handle, Window, Worklet
from memorytalk.records import Database
from memorytalk.trace.store import Place, Trace
from memorytalk.users.keys import Keys
from memorytalk.worklets.launcher import Launcher
from memorytalk.worklets.schemes import Opening, Page, Program
from memorytalk.worklets.tmux import Pane
from memorytalk.worklets.uris import Uri
from memorytalk.works.columns import Columns, count_one_more
from memorytalk.works.projects import Projects
from memorytalk.works.tables import columns, worklets, works
from memorytalk.works.tree import Works


class Worklets:
    def __init__(
        self,
        db: Database,
        works: Works,
        columns: Columns,
        projects: Projects,
        keys: Keys,
        trace: Trace,
        launcher: Launcher,
        workspace: Path,
    ) -> None:
        self._db, self._works, self._columns, self._projects = db, works, columns, projects
        self._keys, self._trace, self._launcher, self._workspace = keys, trace, launcher, workspace
        self.schemes = launcher.schemes
        self.tmux = launcher.tmux
        # Held while records and tmux are brought into step, so that no one sees a worklet between the two.
        self._lock = threading.RLock()

    def record(self, work: str, ref: str, *, closed_too: bool = False) -> Any:
        """By its id, a unique prefix or suffix of that, or its number."""
        query = worklets.select().filter_by(work=work)
        rows = {row.id: row for row in self._db.rows(query if closed_too else query.filter_by(closed_at=None))}
        # A number is always whole: a closed `-w1` must not be taken for the start of `-w10`.
        number = re.fullmatch(r"(.*-w|w)?(\d+)", ref)
        ids = [row_id for row_id in rows if not number or row_id.endswith(f"-w{number[2]}")]
        return rows[resolve_id(ref, ids, "worklet", hint=f"See `memory.talk work worklets {work}`.")]

    def all(self, work: str) -> list[Worklet]:
        self.notice_exits(work)
        placed = worklets.join(columns, (columns.c.work == worklets.c.work) & (columns.c.id == worklets.c.column))
        query = sa.select(worklets).select_from(placed).where(worklets.c.work == work, worklets.c.closed_at.is_(None))
        return [self._view(row) for row in self._db.rows(query.order_by(columns.c.position, worklets.c.position))]

    def get(self, work: str, ref: str) -> Worklet:
        self.notice_exits(work)
        return self._view(self.record(work, ref))

    def open(self, work: str, uri: str, *, column: str | None = None, by: Actor) -> Worklet:
        parsed = Uri.parse(uri)
        with self._lock:
            self._works.running(work)
            plan = self._plan(
                f"{work}-w{self._db.value(sa.select(works.c.worklets_made + 1).filter_by(id=work))}", parsed
            )
            with self._db.write():
                place = self._columns.get(work, column).id
                row = {
                    "id": f"{work}-w{count_one_more(self._db, work, works.c.worklets_made)}",
                    "column": place,
                    "position": len(self._columns.worklets_in(work, place)),
                    "created_at": timestamp(),
                    "last_attached": timestamp(),
                    "cwd": str(plan.cwd) if isinstance(plan, Program) else None,
                    "project": self._projects.at(plan.cwd) if isinstance(plan, Program) else None,
                    "url": plan.url if isinstance(plan, Page) else None,
                }
                fixed = {"work": work, "uri": uri, "scheme": parsed.scheme, "created_by": by.name, "collapsed": False}
                record = self._db.row(worklets.insert().values(**row, **fixed).returning(worklets))
            try:
                self._start(record, plan, by)
            except BaseException:
                self._db.execute(worklets.delete().filter_by(id=record.id))
                raise
            return self._view(record)

    def reenter(self, work: str, ref: str, *, by: Actor) -> Worklet:
        """The same live place; or, if it has ended, a new start in it."""
        with self._lock:
            self._works.running(work)
            self.notice_exits(work)
            record = self.record(work, ref)
            if record.ended_at:
                self._start(record, self._plan(record.id, Uri.parse(record.uri)), by)
            self._set(record, last_attached=timestamp(), ended_at=None, exit_code=None, last_screen=None)
            return self._view(self.record(work, record.id))

    def set_collapsed(self, work: str, ref: str, collapsed: bool) -> None:
        self._set(self.record(work, ref), collapsed=collapsed)

    def close(self, work: str, ref: str, *, by: Actor) -> None:
        with self._lock:
            record = self.record(work, ref)
            self._end(record, None, "detached", by.name)
            with self._db.write():
                self._set(record, closed_at=timestamp(), last_screen=None)
                self._columns.close_gaps(work, record.column)

    def notice_exits(self, work: str | None = None) -> dict[str, Pane]:
        """Record the programs that have ended, and end those of archived works. Returns the live panes."""
        query = sa.select(worklets, works.c.status).join(works).where(worklets.c.ended_at.is_(None))
        with self._lock:
            records = self._db.rows(query.where(worklets.c.work == work) if work else query)
            panes = self.tmux.panes() if any(record.cwd for record in records) else {}
            for record in records:
                pane = panes.get(record.id)
                if record.status == "archived":
                    self._end(record, panes.pop(record.id, None), "archived", None)
                elif record.cwd and (pane is None or pane.dead):
                    self._end(record, panes.pop(record.id, None), "exited", None)
            return panes

    def _plan(self, worklet: str, uri: Uri) -> Program | Page:
        plan = self.schemes.serving(uri.scheme).open(Opening(uri, self._workspace, self._launcher.folder_of(worklet)))
        if isinstance(plan, Program):
            self._launcher.check(plan)
        return plan

    def _start(self, record: Any, plan: Program | Page, by: Actor) -> None:
        if isinstance(plan, Program):
            key = self._keys.issue(by.name, "worklet", work=record.work, worklet=record.id)
            identity = {"WORK": record.work, "WORKLET": record.id, "USER": by.name, "TOKEN": key.token}
            try:
                if record.ended_at:
                    self.tmux.kill(record.id)  # In case a crash left its last start half recorded.
                self._launcher.start(record.id, plan, {f"MEMORY_TALK_{k}": value for k, value in identity.items()})
            except BaseException:
                self._keys.revoke_where(lambda other: other.id == key.id)
                raise
        attributes = {
            "memorytalk.worklet.uri": record.uri,
            "memorytalk.worklet.scheme": record.scheme,
            "memorytalk.column.id": record.column,
        }
        self._trace.begin(Place(record.work, record.id), attributes, within=Place(record.work), by=by.name)

    def _end(self, record: Any, pane: Pane | None, reason: str, by: str | None) -> None:
        exit_code, screen = pane.exit_code if pane else None, None
        with suppress(Gone):
            screen = self.tmux.screen(pane, history=50) if pane else None
        if record.cwd:
            self.tmux.kill(record.id)
        self._keys.revoke_where(lambda key: key.worklet == record.id)
        place = Place(record.work, record.id)
        self._trace.end(place, reason, {"process.exit.code": exit_code}, failed=bool(exit_code), by=by)
        self._set(record, ended_at=timestamp(), exit_code=exit_code, last_screen=screen)

    def _set(self, record: Any, **values: object) -> None:
        self._db.execute(worklets.update().filter_by(id=record.id).values(**values))

    def _view(self, record: Any) -> Worklet:
        alive = record.ended_at is None
        handle = Handle(kind="none", capabilities=[])
        if record.cwd:
            capabilities = ["input.text", "input.keys", "input.paste", "screen"]
            handle = Handle(kind="tmux", capabilities=capabilities, socket=self.tmux.socket, session=record.id)
        stored = "id uri scheme cwd project created_by created_at last_attached column position collapsed exit_code"
        return Worklet(
            **{name: getattr(record, name) for name in stored.split()},
            alive=alive,
            state="idle" if alive else "exited",
            window=Window(url=record.url, embed=record.url) if alive else None,
            handle=handle if alive else None,
        )
