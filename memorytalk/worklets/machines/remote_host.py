"""Maintain the server's connection to one host, cache its tmux panes, and fetch its transcripts and logs.

A *host* is another machine on which the server runs *worklets*, which are agents and shells. The fetched files feed the
*trace*, which is the record of what each worklet did.
"""

import logging
import os
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from memorytalk.base.environment import inherited
from memorytalk.base.files import write_atomically
from memorytalk.base.missed_hook import MISSED_HOOKS
from memorytalk.base.phrases import Phrase
from memorytalk.base.settings import Settings
from memorytalk.errors import HostUnreachable, MemoryTalkError
from memorytalk.worklets.machines.launcher import Launcher
from memorytalk.worklets.machines.link import HostLink
from memorytalk.worklets.machines.mirror import Mirror
from memorytalk.worklets.machines.ssh import Ssh
from memorytalk.worklets.machines.tmux import Pane

log = logging.getLogger(__name__)

_FIRST_RETRY_SECONDS = 0.5
_SLOWEST_RETRY_SECONDS = 15.0
_COMMANDS = "worklets/commands"


class RemoteHost:
    def __init__(self, name: str, ssh: Ssh, instance: str, settings: Settings, server_url: str) -> None:
        self.name, self.ssh, self._instance = name, ssh, instance
        self._settings, self._server_url = settings, server_url
        self.mirror = Mirror(settings.home.path / "hosts" / name)
        # Hold this lock while copying the host's files to the server.
        self.lock = threading.RLock()
        self._panes_lock = threading.Lock()
        self.agents: list[str] = []
        self._link: HostLink | None = None
        self._launcher: Launcher | None = None
        self._panes: dict[str, Pane] | None = None
        self._failure = ""
        self._retry_at = 0.0
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._is_closed = False

    @property
    def is_reachable(self) -> bool:
        return self._launcher is not None and self._link is not None and self._link.is_open

    @property
    def problem(self) -> str | None:
        if self.is_reachable:
            return None
        return self._failure or f"The link to host {self.name} is down."

    @property
    def panes(self) -> dict[str, Pane] | None:
        """Return the live panes as `refresh_panes` last saw them, or None if they are unknown or the host is down."""
        return self._panes if self.is_reachable else None

    def refresh_panes(self) -> dict[str, Pane]:
        """List all the host's panes, and cache the live ones. A lock prevents an older list from replacing a newer."""
        with self._panes_lock:
            panes = self.launcher().machine.tmux.panes()
            self._panes = {name: pane for name, pane in panes.items() if not pane.dead}
            return panes

    def launcher(self) -> Launcher:
        if (launcher := self._launcher) and self.is_reachable:
            return launcher
        raise HostUnreachable(
            Phrase("host.unreachable_but_running", "{} Whatever runs there goes on.", self.problem),
            hint="Try again when `memory.talk host list` shows it back.",
        )

    def connect(self, *, is_new: bool = False) -> None:
        self._drop_link()
        self._link = HostLink(self.name, self.ssh, self._server_url, inherited(self._settings.environment))
        launcher = Launcher(self._link.open(self._instance, is_new=is_new))
        self.agents = launcher.installed_agents()
        self._launcher, self._failure = launcher, ""
        # `close` may have been called while we were connecting.
        if self._is_closed:
            self._drop_link()

    def reconnect_if_due(self) -> None:
        """Try to reconnect if the link is down, with exponential backoff."""
        if self.is_reachable or self._is_closed or time.monotonic() < self._retry_at:
            return
        try:
            self.connect()
            self._retry_seconds = _FIRST_RETRY_SECONDS
        except (MemoryTalkError, OSError) as error:
            self._drop_link()
            if str(error) != self._failure:
                log.warning("Host %s cannot be reached; `memory.talk host list` says why", self.name)
            self._failure = str(error)
            self._retry_seconds = min(self._retry_seconds * 2, _SLOWEST_RETRY_SECONDS)
        self._retry_at = time.monotonic() + self._retry_seconds

    def fetch(self, worklet: str) -> None:
        """Update the local copies of a worklet's transcripts, which the trace reads."""
        with self.lock:
            self.mirror.update(worklet, self.launcher().machine.system)

    def fetch_commands(self, is_ours: Callable[[str], bool]) -> None:
        """Move the shells' command logs to the server, dropping those of worklets for which `is_ours` is false."""
        # Each log's name has three parts separated by dots, of which the first is the worklet's id.
        for name, content, written_ns in self._drain(_COMMANDS, "*.*.*"):
            if is_ours(name.partition(".")[0]):
                # The file's mtime is part of the command's id, so set it before the trace can see the file.
                write_atomically(draft := self._settings.home.path / _COMMANDS / f".{self.name}", content)
                os.utime(draft, ns=(written_ns, written_ns))
                draft.replace(draft.with_name(name))

    def missed_hooks(self) -> Iterator[tuple[bytes, int]]:
        """Yield the events that hooks saved while the link was down, oldest first, each with its time."""
        return ((content, written_ns) for _, content, written_ns in self._drain(MISSED_HOOKS, "[!.]*.json"))

    def uninstall(self) -> None:
        """Disconnect for good. If the host is reachable, first stop our tmux server there and delete our folder."""
        with suppress(HostUnreachable):
            machine = self.launcher().machine
            machine.tmux.stop()
            machine.system.remove(machine.home)
        self.close()
        self.mirror.drop()

    def close(self) -> None:
        self._is_closed = True
        self._drop_link()

    def _drop_link(self) -> None:
        self._launcher = self._panes = None
        if self._link:
            self._link.close()

    def _drain(self, folder: str, pattern: str) -> Iterator[tuple[str, bytes, int]]:
        """Yield the name, content and mtime of each matching file on the host, oldest first, and delete the files.

        A file is deleted only when the caller asks for the next one, so none is lost if the link drops.
        """
        machine = self.launcher().machine
        files = machine.system.find(machine.home / folder, pattern)
        mtimes = {path: written_ns for path, (_, written_ns) in files.items()}
        for path in sorted(files, key=mtimes.__getitem__):
            size, written_ns = files[path]
            if size:  # An empty file is still being written.
                with suppress(FileNotFoundError):
                    yield Path(path).name, machine.system.read(Path(path)), written_ns
                    machine.system.remove(Path(path))
