"""Bringing worklets' records into step with tmux: noticing that a program has ended, and ending one."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import sqlalchemy as sa

from memorytalk.agents import known_agents
from memorytalk.base.background import NamedLocks, in_background
from memorytalk.base.clock import timestamp
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.masking import mask
from memorytalk.base.sql import Database
from memorytalk.errors import Gone, HostUnreachable
from memorytalk.worklets.launches import Launches
from memorytalk.worklets.machines.remote_host import RemoteHost
from memorytalk.worklets.machines.tmux import Pane
from memorytalk.worklets.states import States
from memorytalk.works import tables
from memorytalk.works.tables import WorkletRecord, worklets, works
from memorytalk.works.trace.store import Place, Trace
from memorytalk.works.tree import Works

# Each record comes with its work's status.
_RECORDS = sa.select(worklets, works.c.status).join(works)
_RUNNING = _RECORDS.where(worklets.c.ended_at.is_(None))
_OLDEST_FIRST = _RUNNING.order_by(worklets.c.created_at, worklets.c.id)


class Exits:
    def __init__(self, db: Database, works: Works, trace: Trace, launches: Launches, states: States) -> None:
        self._db, self._works, self._trace, self._launches, self._states = db, works, trace, launches, states
        self._hosts = launches.hosts
        # A worklet's is held while it starts or ends. Looking takes none, unless it finds that one out of step.
        self.locks = NamedLocks()
        self._last_seen: dict[str, Pane] = {}
        self._all_running = db.memoized(partial(db.rows, _OLDEST_FIRST), tables.worklets, tables.works)

    def running(self) -> list[WorkletRecord]:
        """Return the worklets that have not ended, oldest first.

        This is cheap enough to call every second: tmux is asked only if a program is new or seems to have ended.
        """
        records = self._all_running()
        if all(record.host or self._is_as_last_seen(record) for record in records):
            return records
        self._last_seen = self.notice()
        return self._all_running()

    def running_on(self, host: str | None, work: str | None = None) -> list[Any]:
        query = _RUNNING.where(worklets.c.host == host)
        return self._db.rows(query.where(worklets.c.work == work) if work else query)

    def notice(self, work: str | None = None, worklet: str | None = None) -> dict[str, Pane]:
        """Record the programs that have ended, and return the live panes.

        It waits for no host, whose panes are as `look_at` last saw them, and for no worklet but those asked about.
        """
        records = [record for record in self.running_on(None, work) if worklet in (None, record.id)]
        look = self._hosts.local.machine.tmux.panes
        panes = look() if any(record.cwd for record in records) else {}
        for record in records:
            self._settle(record, panes, look, wait=work is not None)
        elsewhere = {name: pane for remote in self._hosts.remotes() for name, pane in (remote.panes or {}).items()}
        return elsewhere | _live(panes)

    def look_at(self, remote: RemoteHost, worklet: str | None = None) -> dict[str, Pane]:
        """The same for a host. While it cannot be reached, no program counts as having ended."""
        records = self.running_on(remote.name)
        try:
            panes = remote.look()
            for stray in panes.keys() - {record.id for record in records}:
                self._end_stray(remote, stray)
            for record in records:
                self._settle(record, panes, remote.look, wait=record.id == worklet)
        except HostUnreachable:
            for record in filter(_ends_with_its_work, records):
                self._end_with_its_work(record.id, dict)
            return {}
        return _live(panes)

    def end_archived(self, work: str, *, agents_only: bool) -> None:
        # Those that have ended too, since one may just be starting again.
        for record in self._db.rows(_RECORDS.where(worklets.c.work == work, worklets.c.closed_at.is_(None))):
            if not agents_only or _ends_with_its_work(record):
                self._end_with_its_work(record.id, partial(self._panes_beside, record))

    def end(self, record: WorkletRecord, pane: Pane | None, reason: str, by: str | None) -> None:
        """Every worklet ends here. Call it with the worklet's lock, and a record that was read under that."""
        exit_code, screen = pane.exit_code if pane else None, None
        with suppress(Gone, HostUnreachable):
            if pane:
                shown = self._hosts.launcher(record.host).machine.tmux.screen(pane, history=50)
                screen = self._trace.withheld.without(record.work, mask(shown))
        if was_running := record.cwd and not record.ended_at:
            self._launches.stop(record)
            if remote := self._hosts.find(record.host):
                with suppress(HostUnreachable):
                    remote.fetch(record.id)
                    self.fetch_commands(remote)
            self._states.forget(record.id, found_dead=reason == "exited", died_at=pane.died_at if pane else None)
        place = Place(record.work, record.id)
        self._trace.end(place, reason, {"process.exit.code": exit_code}, failed=bool(exit_code), by=by)
        ending = {"ended_at": timestamp(), "exit_code": exit_code, "last_screen": screen}
        self._db.execute(worklets.update().filter_by(id=record.id).values(ending))
        if was_running and reason != "archived" and self._works.status_of(record.work) == "archived":
            in_background(f"tidying {record.work}", partial(self._tidy, record.work))

    def fetch_commands(self, remote: RemoteHost) -> None:
        def is_its_own(worklet: str) -> bool:
            return self._db.row(worklets.select().filter_by(id=worklet, host=remote.name)) is not None

        with remote.lock:
            remote.fetch_commands(is_its_own)

    def _is_as_last_seen(self, record: WorkletRecord) -> bool:
        pane = self._last_seen.get(record.id)
        return not _ends_with_its_work(record) and (pane.seems_alive() if pane else not record.cwd)

    def _settle(self, seen: Any, panes: dict[str, Pane], look: Callable[[], dict[str, Pane]], *, wait: bool) -> None:
        """What was seen with no lock may be a start or an end that is half done, so it is seen again with one."""
        if not (_ends_with_its_work(seen) or _has_exited(seen, panes)):
            return
        with self.locks.held(seen.id, wait=wait) as is_ours:
            if not is_ours:
                return
            panes.pop(seen.id, None)
            if (record := self._running(seen.id)) is None:
                return
            now = look() if record.cwd else {}
            if _ends_with_its_work(record):
                self._end_with_its_work(record.id, lambda: now)
            elif not _has_exited(record, now):
                panes.update({record.id: now[record.id]} if record.cwd else {})
            else:
                with if_there_is_room():
                    self.end(record, now.get(record.id), "exited", None)

    def _end_with_its_work(self, worklet: str, look: Callable[[], dict[str, Pane]]) -> None:
        # On a full disk its program is ended first, and a later look records that.
        with self.locks.held(worklet), if_there_is_room():
            if (record := self._running(worklet)) and record.status == "archived":
                self.end(record, look().get(worklet), "archived", None)

    def _end_stray(self, remote: RemoteHost, worklet: str) -> None:
        """It was closed while the link was down, unless it is only now starting."""
        with self.locks.held(worklet, wait=False) as is_ours:
            if is_ours and not ((record := self._running(worklet)) and record.host == remote.name):
                remote.launcher().machine.tmux.kill(worklet)

    def _panes_beside(self, record: WorkletRecord) -> dict[str, Pane]:
        with suppress(HostUnreachable):
            return self._hosts.launcher(record.host).machine.tmux.panes() if record.cwd else {}
        return {}

    def _running(self, worklet: str) -> Any:
        return self._db.row(_RUNNING.where(worklets.c.id == worklet))

    def _tidy(self, ref: str) -> None:
        """A shell that outlived its work has kept the worktree that it ran in, which may be an ancestor's."""
        work = self._works.get(ref)
        for each in (work, *self._works.ancestors(work)):
            if each.status == "archived":
                self._launches.worktrees.tidy(each.id)


def _ends_with_its_work(record: Any) -> bool:
    """A shell or another program does not: someone may be using it, and only a person's archiving ends it."""
    return record.status == "archived" and (record.scheme in known_agents() or not record.cwd)


def _has_exited(record: WorkletRecord, panes: dict[str, Pane]) -> bool:
    return bool(record.cwd) and (record.id not in panes or panes[record.id].dead)


def _live(panes: dict[str, Pane]) -> dict[str, Pane]:
    return {name: pane for name, pane in panes.items() if not pane.dead}
