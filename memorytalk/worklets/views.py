"""Build the `Worklet` value that the API returns, from a worklet's record, its state and the ways to open it.

A *worklet* is an agent, a shell or a web page. Its *window* is where a browser shows it, and its *handle* says how a
program or a person can reach its terminal.
"""

from contextlib import suppress
from dataclasses import fields
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.base.values.works import Handle, Window, Worklet, WorkletState
from memorytalk.errors import Gone, HostUnreachable, NotFound
from memorytalk.worklets.machines.hosts import Hosts
from memorytalk.worklets.machines.tmux import Pane
from memorytalk.worklets.states import States
from memorytalk.worklets.worktrees.store import Worktrees
from memorytalk.works.tables import WorkletRecord, worklets

_STORED_FIELDS = [field.name for field in fields(Worklet) if field.name in worklets.c]


class WorkletViews:
    def __init__(self, hosts: Hosts, states: States, worktrees: Worktrees, page_url: str) -> None:
        self._hosts, self._states, self._worktrees, self._page_url = hosts, states, worktrees, page_url

    def of(self, record: WorkletRecord, pane: Pane | None) -> Worklet:
        """Describe a worklet. Without a `pane`, a running program is assumed to have just started."""
        alive = record.ended_at is None
        return Worklet(
            **{name: getattr(record, name) for name in _STORED_FIELDS},
            alive=alive,
            state=self._state(record, pane),
            window=self._window(record) if alive else None,
            handle=self._handle(record) if alive else None,
            cwd_in_repository=None if alive else self._cwd_in_repository(record),
        )

    def _cwd_in_repository(self, record: WorkletRecord) -> str | None:
        """If the worklet ran in a worktree that has been removed, return the same directory in the repository."""
        if record.host or not record.cwd:
            return None
        directory = self._worktrees.directory_in_repository(Path(record.cwd))
        return str(directory) if directory else None

    def _state(self, record: WorkletRecord, pane: Pane | None) -> WorkletState:
        if record.ended_at:
            return "exited"
        if record.host and ((remote := self._hosts.find(record.host)) is None or remote.panes is None):
            return "unreachable"
        with suppress(Gone):
            if pane:
                return self._states.of(record, pane)
        return "starting" if record.prompt_pending or record.scheme in known_agents() else "idle"

    def _window(self, record: WorkletRecord) -> Window:
        url = f"{self._page_url}/works/{record.work}?worklet={record.id}" if record.cwd else record.url
        return Window(url=url, embed=record.url)

    def _handle(self, record: WorkletRecord) -> Handle:
        if record.cwd:
            with suppress(HostUnreachable, NotFound):
                tmux = self._hosts.launcher(record.host).machine.tmux
                return Handle(
                    kind="tmux",
                    capabilities=["input.text", "input.keys", "input.paste", "screen"],
                    command=tmux.enter_command(record.id),
                    socket=tmux.socket,
                    session=record.id,
                )
        return Handle(kind="none", capabilities=[])
