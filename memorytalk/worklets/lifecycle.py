"""Open, list, restart and close worklets.

A *worklet* is an agent, a shell or a web page that is open in a *work*, which is one task. A worklet's record is in the
database, and its program runs in tmux. A worklet has *ended* when its program has stopped, and can then be restarted.
Once *closed*, it is no longer shown in its work.

A *host* is another machine that runs worklets over SSH.
"""

import re
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from memorytalk.agents import known_agents
from memorytalk.base.actor import Actor
from memorytalk.base.clock import timestamp
from memorytalk.base.files import write_atomically
from memorytalk.base.ids import resolve_id, worklet_id
from memorytalk.base.phrases import Phrase
from memorytalk.base.prompts import as_relayed
from memorytalk.base.repositories import identify_with
from memorytalk.base.sql import Database
from memorytalk.base.text import typeable
from memorytalk.base.values.works import OpenWorklet, Worklet
from memorytalk.worklets.exits import Exits
from memorytalk.worklets.launches import Launches
from memorytalk.worklets.machines.tmux import Pane, Tmux
from memorytalk.worklets.schemes import Page, Program
from memorytalk.worklets.states import States
from memorytalk.worklets.uris import Uri
from memorytalk.worklets.views import WorkletViews
from memorytalk.works.columns import Columns, count_one_more
from memorytalk.works.inbox import Inbox
from memorytalk.works.projects import Projects
from memorytalk.works.tables import WorkletRecord, columns, worklets, works
from memorytalk.works.trace.store import Place, Trace
from memorytalk.works.tree import Works


class Worklets:
    def __init__(
        self,
        db: Database,
        works: Works,
        columns: Columns,
        projects: Projects,
        inbox: Inbox,
        trace: Trace,
        launches: Launches,
        states: States,
        page_url: str,
    ) -> None:
        self._db, self._works, self._columns, self._projects = db, works, columns, projects
        self._inbox, self._trace, self._launches, self.states = inbox, trace, launches, states
        self.hosts, self.schemes = launches.hosts, launches.hosts.local.schemes
        self._views = WorkletViews(self.hosts, states, launches.worktrees, page_url)
        self._exits = exits = Exits(db, works, trace, launches, states)
        self.notice_exits, self.poll_host = exits.notice, exits.poll_host
        self.running, self.running_on, self.fetch_commands = exits.running, exits.running_on, exits.fetch_commands

    def record(self, work: str, ref: str, *, closed_too: bool = False) -> WorkletRecord:
        """Find a worklet's record by its id, a unique prefix or suffix of the id, or its number."""
        query = worklets.select().filter_by(work=work)
        query = query if closed_too else query.filter_by(closed_at=None)
        rows: dict[str, WorkletRecord] = {row.id: row for row in self._db.rows(query)}
        # A number must match in full, so that a closed `-w1` is not taken for a prefix of `-w10`.
        number_match = re.fullmatch(r"(.*-w|w)?(\d+)", ref)
        ids = [row_id for row_id in rows if not number_match or row_id.endswith(f"-w{number_match[2]}")]
        return rows[
            resolve_id(ref, ids, Phrase("noun.worklet", "worklet"), hint=f"See `memory.talk work worklets {work}`.")
        ]

    def all(self, work: str) -> list[Worklet]:
        panes = self.notice_exits(work)
        with_columns = worklets.join(columns, (columns.c.work == worklets.c.work) & (columns.c.id == worklets.c.column))
        query = (
            sa.select(worklets).select_from(with_columns).where(worklets.c.work == work, worklets.c.closed_at.is_(None))
        )
        rows = self._db.rows(query.order_by(columns.c.position, worklets.c.position))
        return [self._views.of(row, panes.get(row.id)) for row in rows]

    def closed(self, work: str) -> list[Worklet]:
        """Return a work's closed worklets, in the order of closing. Their conversations remain readable."""
        query = worklets.select().where(worklets.c.work == work, worklets.c.closed_at.is_not(None))
        return [
            self._views.of(row, pane=None) for row in self._db.rows(query.order_by(worklets.c.closed_at, worklets.c.id))
        ]

    def everywhere(self) -> list[OpenWorklet]:
        """Return the open worklets of all running works, and the shells that outlived their work, oldest first."""
        query = sa.select(worklets, works.c.goal).join(works).where(worklets.c.closed_at.is_(None))
        query = query.where((works.c.status == "running") | worklets.c.ended_at.is_(None))
        panes = self.notice_exits()
        rows = self._db.rows(query.order_by(worklets.c.created_at, worklets.c.id))
        return [
            OpenWorklet(**vars(self._views.of(row, panes.get(row.id))), work=row.work, goal=row.goal) for row in rows
        ]

    def get(self, work: str, ref: str) -> Worklet:
        worklet = self.record(work, ref).id
        panes = self.notice_exits(work, worklet)
        record = self.record(work, worklet)  # Read it again, since the line above may have recorded an exit.
        return self._views.of(record, panes.get(record.id))

    def live(self) -> list[tuple[WorkletRecord, Pane]]:
        """Return each running program's record and pane, oldest first. Unlike `running`, this always asks tmux."""
        panes = self.notice_exits()
        query = worklets.select().filter_by(ended_at=None).order_by(worklets.c.created_at, worklets.c.id)
        return [(record, panes[record.id]) for record in self._db.rows(query) if record.id in panes]

    def tmux_of(self, record: WorkletRecord) -> Tmux:
        return self.hosts.launcher(record.host).machine.tmux

    def validate_uri(self, uri: str, *, worktree: bool, host: str | None = None) -> Path | None:
        """Raise any error that opening this URI in a terminal would. Return its directory, if that is local."""
        return self._launches.validate_uri(Uri.parse(uri), host, needs_terminal=True, worktree=worktree)

    def relayed(self, work: str, prompt: str, *, by: Actor) -> str:
        """Return a first prompt as it will be typed.

        A prompt that an agent sent is marked with its sender, so that it is not taken for a person's.
        """
        if by.is_agent:
            self._trace.senders.note(work, prompt, by=by)
        return as_relayed(prompt, by)

    def open(
        self,
        work: str,
        uri: str,
        *,
        column: str | None = None,
        prompt: str | None = None,
        worktree: bool = False,
        host: str | None = None,
        by: Actor,
    ) -> Worklet:
        """Create a worklet and start its program. A `prompt` is saved, and typed once the program is ready for it."""
        parsed = Uri.parse(uri)
        self._launches.validate_uri(parsed, host, needs_terminal=bool(typeable(prompt or "")), worktree=worktree)
        self._works.running(work)  # This raises if the work is archived.
        prompt = typeable(self.relayed(work, prompt or "", by=by))
        self._columns.get(work, column)  # This raises if the work's board has no such column.
        worklet = worklet_id(work, count_one_more(self._db, work, works.c.worklets_made))
        with self._exits.locks.held(worklet):
            try:
                plan = self._launches.plan(work, worklet, parsed, host, worktree=worktree, by=by)
                if prompt.strip():
                    write_atomically(self._launches.prompt_file(worklet), prompt)
                row = {"id": worklet, "work": work, "prompt_pending": bool(prompt.strip())}
                record = self._insert(row | self._location_fields(plan, host), parsed, column, by)
                self._start(record, plan, by)
            except BaseException:
                self._db.execute(worklets.delete().filter_by(id=worklet))
                self._launches.remove_files(worklet, host)
                raise
        self._refresh_host(record)
        return self._views.of(record, pane=None)

    def reenter(self, work: str, ref: str, *, by: Actor) -> Worklet:
        """Return the worklet, restarting it first if it has ended. An agent resumes its conversation."""
        record = self.record(work, ref)
        self.panes_now(record)  # This records the program's exit, if it has ended unnoticed.
        with self._exits.locks.held(record.id):
            record = self.record(work, record.id)
            if record.ended_at:
                self._works.running(work)  # This raises if the work is archived.
                self._start(record, self._launches.plan_again(record, self.states.resumable(record), by), by)
            self._set(record, last_attached=timestamp(), ended_at=None, exit_code=None, last_screen=None)
        self._refresh_host(record)
        # `record` was read before the restart, so `ended_at` means that the program has only just been started.
        return self._views.of(self.record(work, record.id), pane=None) if record.ended_at else self.get(work, record.id)

    def queue_prompt(self, work: str, ref: str, prompt: str) -> None:
        """Save a prompt to be typed when the program is idle, like a first prompt. It replaces any that is pending."""
        record = self.record(work, ref)
        write_atomically(self._launches.prompt_file(record.id), typeable(prompt))
        self._set(record, prompt_pending=True)

    def first_prompt(self, record: WorkletRecord) -> str | None:
        with suppress(FileNotFoundError):
            return self._launches.prompt_file(record.id).read_text(encoding="utf-8")
        return None

    def drop_first_prompt(self, record: WorkletRecord) -> None:
        self._launches.prompt_file(record.id).unlink(missing_ok=True)
        self._set(record, prompt_pending=False)

    def set_conversation(self, record: WorkletRecord, conversation: str) -> None:
        self._set(record, conversation=conversation)

    def set_collapsed(self, work: str, ref: str, collapsed: bool) -> None:
        self._set(self.record(work, ref), collapsed=collapsed)

    def close(self, work: str, ref: str, *, by: Actor) -> None:
        with self._exits.locks.held(worklet := self.record(work, ref).id):
            record = self.record(work, worklet)
            self._exits.end(record, pane=None, reason="detached", by=by.name)
            with self._db.write():
                self._set(record, closed_at=timestamp(), last_screen=None)
                self._columns.close_gaps(work, record.column)
            self._launches.remove_files(record.id, record.host)

    def panes_now(self, record: WorkletRecord) -> dict[str, Pane]:
        """Return the live panes on the worklet's machine. Raise `HostUnreachable` if that is a host which is down."""
        if record.host is None:
            return self.notice_exits(record.work, record.id)
        remote = self.hosts.remote(record.host)
        panes = self.poll_host(remote, record.id)
        remote.launcher()  # This raises if the host is unreachable.
        return panes

    def end_archived(self, work: str, *, agents_only: bool) -> None:
        self._exits.end_archived(work, agents_only=agents_only)

    def _refresh_host(self, record: WorkletRecord) -> None:
        if remote := self.hosts.find(record.host):
            self.poll_host(remote)

    def _location_fields(self, plan: Program | Page, host: str | None) -> dict[str, Any]:
        """Return the columns that say where a worklet is: its URL, or its directory, project and host."""
        if isinstance(plan, Page):
            return {"url": plan.url}
        if host is None:
            return {"cwd": str(plan.cwd), "project": self._projects.at(plan.cwd)}
        identity = identify_with(self.hosts.launcher(host).machine.ask_git, plan.cwd).on(host)
        return {"cwd": str(plan.cwd), "project": self._projects.named(identity), "host": host}

    def _insert(self, row: dict[str, Any], uri: Uri, column: str | None, by: Actor) -> WorkletRecord:
        with self._db.write():
            # Check the work, host and column again: any may have gone while we made a worktree or called the host.
            self._works.running(row["work"])
            if host := row.get("host"):
                self.hosts.remote(host)
            row["column"] = self._columns.get(row["work"], column).id
            if uri.scheme in known_agents() and not self._has_live_agent(row["work"]):
                # The new agent reads the waiting news in its brief, so that news must not wake it as well.
                self._inbox.mute_backlog(row["work"])
            initial_fields = {
                "created_by": by.name,
                "created_at": timestamp(),
                "last_attached": timestamp(),
                "collapsed": False,
            }
            position = len(self._columns.worklets_in(row["work"], row["column"]))
            insert = worklets.insert().values(
                **row, **initial_fields, uri=uri.text, scheme=uri.scheme, position=position
            )
            record: WorkletRecord = self._db.row(insert.returning(worklets))
            return record

    def _has_live_agent(self, work: str) -> bool:
        live = worklets.select().filter_by(work=work, ended_at=None)
        return self._db.row(live.where(worklets.c.scheme.in_(known_agents()))) is not None

    def _start(self, record: WorkletRecord, plan: Program | Page, by: Actor) -> None:
        """Start the program and its trace span. On failure, stop the program, so that it cannot run unrecorded."""
        attributes = {
            "memorytalk.worklet.uri": record.uri,
            "memorytalk.worklet.scheme": record.scheme,
            "memorytalk.project": record.project,
            "host.name": record.host,
            "memorytalk.column.id": record.column,
        }
        with ExitStack() as undo:
            if isinstance(plan, Program):
                self.states.expect(record.id)
                undo.callback(self.states.forget, record.id)
                self._launches.start(record, plan, by)
                undo.callback(self._launches.stop, record)
            self._trace.begin(Place(record.work, record.id), attributes, within=Place(record.work), by=by.name)
            undo.pop_all()

    def _set(self, record: WorkletRecord, **values: object) -> None:
        self._db.execute(worklets.update().filter_by(id=record.id).values(**values))
