"""End worklets, and record the exit of any whose program has ended by itself.

A program can exit at any time, so the database's records are compared with tmux's panes when they are read. A record
without a `cwd` is a web page, which has no program.

A *worklet* is an agent, a shell or a web page that is open in a *work*, which is one task. A *host* is another machine
that runs worklets over SSH.
"""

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
# A worklet's last screen is saved with this many lines of scrollback.
_SCROLLBACK_LINES = 50


class Exits:
    def __init__(self, db: Database, works: Works, trace: Trace, launches: Launches, states: States) -> None:
        self._db, self._works, self._trace, self._launches, self._states = db, works, trace, launches, states
        self._hosts = launches.hosts
        # A worklet's lock is held while it starts or ends. Readers take it only if its record disagrees with tmux.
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
        """Record the local programs that have ended, and return the live panes by worklet id.

        This never waits for a host, whose panes are those that `poll_host` last saw. It waits for a worklet's lock only
        if `work` is given.
        """
        records = [record for record in self.running_on(host=None, work=work) if worklet in (None, record.id)]
        list_panes = self._hosts.local.machine.tmux.panes
        panes = list_panes() if any(record.cwd for record in records) else {}
        for record in records:
            self._reconcile(record, panes, list_panes, wait=work is not None)
        remote_panes = {name: pane for remote in self._hosts.remotes() for name, pane in (remote.panes or {}).items()}
        return remote_panes | _live(panes)

    def poll_host(self, remote: RemoteHost, worklet: str | None = None) -> dict[str, Pane]:
        """Record the programs that have ended on a host, and return its live panes.

        While the host is unreachable, none of its programs counts as having exited.
        """
        records = self.running_on(remote.name)
        try:
            panes = remote.refresh_panes()
            for stray in panes.keys() - {record.id for record in records}:
                self._end_stray(remote, stray)
            for record in records:
                self._reconcile(record, panes, remote.refresh_panes, wait=record.id == worklet)
        except HostUnreachable:
            for record in filter(_ends_with_its_work, records):
                # The host's panes cannot be listed, so pass `dict` as a function that returns no panes.
                self._end_with_its_work(record.id, list_panes=dict)
            return {}
        return _live(panes)

    def end_archived(self, work: str, *, agents_only: bool) -> None:
        """End an archived work's worklets. With `agents_only`, shells and other programs are left running."""
        # Ended worklets are included, because one may be restarting at this moment.
        for record in self._db.rows(_RECORDS.where(worklets.c.work == work, worklets.c.closed_at.is_(None))):
            if not agents_only or _ends_with_its_work(record):
                self._end_with_its_work(record.id, partial(self._panes_on_machine_of, record))

    def end(self, record: WorkletRecord, pane: Pane | None, reason: str, by: str | None) -> None:
        """Stop a worklet's program and record its exit code and last screen. Every worklet ends through this method.

        The caller must hold the worklet's lock, and must have read `record` while holding it.
        """
        exit_code = pane.exit_code if pane else None
        screen = None
        with suppress(Gone, HostUnreachable):
            if pane:
                unmasked_screen = self._hosts.launcher(record.host).machine.tmux.screen(pane, history=_SCROLLBACK_LINES)
                screen = self._trace.withheld.without(record.work, mask(unmasked_screen))
        was_running = bool(record.cwd) and not record.ended_at
        if was_running:
            self._launches.stop(record)
            if remote := self._hosts.find(record.host):
                with suppress(HostUnreachable):
                    remote.fetch(record.id)
                    self.fetch_commands(remote)
            self._states.forget(record.id, found_dead=reason == "exited", died_at=pane.died_at if pane else None)
        place = Place(record.work, record.id)
        self._trace.end(place, reason, {"process.exit.code": exit_code}, failed=bool(exit_code), by=by)
        end_fields = {"ended_at": timestamp(), "exit_code": exit_code, "last_screen": screen}
        self._db.execute(worklets.update().filter_by(id=record.id).values(end_fields))
        if was_running and reason != "archived" and self._works.status_of(record.work) == "archived":
            in_background(f"tidying {record.work}", partial(self._remove_unused_worktrees, record.work))

    def fetch_commands(self, remote: RemoteHost) -> None:
        """Copy the commands that a host's shells have logged to the server, for the trace to read."""

        def runs_on_this_host(worklet: str) -> bool:
            return self._db.row(worklets.select().filter_by(id=worklet, host=remote.name)) is not None

        with remote.lock:
            remote.fetch_commands(runs_on_this_host)

    def _is_as_last_seen(self, record: WorkletRecord) -> bool:
        """Return whether a local worklet seems to be still running and need not be ended, without asking tmux."""
        pane = self._last_seen.get(record.id)
        return not _ends_with_its_work(record) and (pane.seems_alive() if pane else not record.cwd)

    def _reconcile(
        self, unlocked_record: Any, panes: dict[str, Pane], list_panes: Callable[[], dict[str, Pane]], *, wait: bool
    ) -> None:
        """End the worklet if its program has exited or its work is archived, and update `panes` to match.

        The record and `panes` were read without the worklet's lock, perhaps halfway through a start or an end, so both
        are read again under the lock.
        """
        if not (_ends_with_its_work(unlocked_record) or _has_exited(unlocked_record, panes)):
            return
        with self.locks.held(unlocked_record.id, wait=wait) as acquired:
            if not acquired:
                return
            panes.pop(unlocked_record.id, None)
            if (record := self._running(unlocked_record.id)) is None:
                return
            fresh_panes = list_panes() if record.cwd else {}
            if _ends_with_its_work(record):
                self._end_with_its_work(record.id, list_panes=lambda: fresh_panes)
            elif not _has_exited(record, fresh_panes):
                if record.cwd:
                    panes[record.id] = fresh_panes[record.id]
            else:
                with if_there_is_room():
                    self.end(record, fresh_panes.get(record.id), reason="exited", by=None)

    def _end_with_its_work(self, worklet: str, list_panes: Callable[[], dict[str, Pane]]) -> None:
        # If the disk is full, the program is still stopped, and a later pass records that.
        with self.locks.held(worklet), if_there_is_room():
            if (record := self._running(worklet)) and record.status == "archived":
                self.end(record, list_panes().get(worklet), reason="archived", by=None)

    def _end_stray(self, remote: RemoteHost, worklet: str) -> None:
        """Kill a tmux session on a host whose worklet was closed while the host was unreachable.

        The session is left alone if the worklet is locked or turns out to be running, because it may be just starting.
        """
        with self.locks.held(worklet, wait=False) as acquired:
            if acquired and not ((record := self._running(worklet)) and record.host == remote.name):
                remote.launcher().machine.tmux.kill(worklet)

    def _panes_on_machine_of(self, record: WorkletRecord) -> dict[str, Pane]:
        with suppress(HostUnreachable):
            return self._hosts.launcher(record.host).machine.tmux.panes() if record.cwd else {}
        return {}

    def _running(self, worklet: str) -> Any:
        return self._db.row(_RUNNING.where(worklets.c.id == worklet))

    def _remove_unused_worktrees(self, ref: str) -> None:
        """Remove the worktrees that a shell was still using when its work was archived.

        The shell may have run in an ancestor work's worktree, so archived ancestors are tried too.
        """
        work = self._works.get(ref)
        for each in (work, *self._works.ancestors(work)):
            if each.status == "archived":
                self._launches.worktrees.remove_if_safe(each.id)


def _ends_with_its_work(record: Any) -> bool:
    """Return whether this is an agent or a web page of an archived work.

    A shell or another program is ended only when a person archives the work, because someone may be using it.
    """
    return record.status == "archived" and (record.scheme in known_agents() or not record.cwd)


def _has_exited(record: WorkletRecord, panes: dict[str, Pane]) -> bool:
    return bool(record.cwd) and (record.id not in panes or panes[record.id].dead)


def _live(panes: dict[str, Pane]) -> dict[str, Pane]:
    return {name: pane for name, pane in panes.items() if not pane.dead}
