"""A host as the server holds it: its link, what was last seen in its tmux, and what is fetched from it."""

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
        # Held while its files are copied here.
        self.lock = threading.RLock()
        self._looking = threading.Lock()
        self.agents: list[str] = []
        self._link: HostLink | None = None
        self._launcher: Launcher | None = None
        self._panes: dict[str, Pane] | None = None
        self._failure = ""
        self._retry_at, self._pause, self._is_closed = 0.0, _FIRST_RETRY_SECONDS, False

    @property
    def is_reachable(self) -> bool:
        return self._launcher is not None and self._link is not None and self._link.is_open

    @property
    def problem(self) -> str | None:
        return None if self.is_reachable else self._failure or f"The link to host {self.name} is down."

    @property
    def panes(self) -> dict[str, Pane] | None:
        """The live ones at the last look. None when we cannot tell."""
        return self._panes if self.is_reachable else None

    def look(self) -> dict[str, Pane]:
        """All its panes, now. Looks take turns, so that an older one never replaces a newer."""
        with self._looking:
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
        if self._is_closed:
            self._drop_link()

    def reconnect_if_due(self) -> None:
        if self.is_reachable or self._is_closed or time.monotonic() < self._retry_at:
            return
        try:
            self.connect()
            self._pause = _FIRST_RETRY_SECONDS
        except (MemoryTalkError, OSError) as error:
            self._drop_link()
            if str(error) != self._failure:
                log.warning("Host %s cannot be reached; `memory.talk host list` says why", self.name)
            self._failure, self._pause = str(error), min(self._pause * 2, _SLOWEST_RETRY_SECONDS)
        self._retry_at = time.monotonic() + self._pause

    def fetch(self, worklet: str) -> None:
        """What its agent has said, to where the trace looks for it."""
        with self.lock:
            self.mirror.update(worklet, self.launcher().machine.system)

    def fetch_commands(self, is_ours: Callable[[str], bool]) -> None:
        for name, content, written_ns in self._take(_COMMANDS, "*.*.*"):
            if is_ours(name.partition(".")[0]):
                # Its time is part of its id, so it must have that before the trace can see it.
                write_atomically(draft := self._settings.home.path / _COMMANDS / f".{self.name}", content)
                os.utime(draft, ns=(written_ns, written_ns))
                draft.replace(draft.with_name(name))

    def missed_hooks(self) -> Iterator[tuple[bytes, int]]:
        """The notes that hooks left while the link was down, oldest first, each with its time."""
        return ((content, written_ns) for _, content, written_ns in self._take(MISSED_HOOKS, "[!.]*.json"))

    def vacate(self) -> None:
        """Leave nothing of ours on the host, if it can be reached."""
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

    def _take(self, folder: str, pattern: str) -> Iterator[tuple[str, bytes, int]]:
        """Each is removed from the host once the next is asked for, so a lost link loses none."""
        machine = self.launcher().machine
        found = machine.system.find(machine.home / folder, pattern)
        for path, (size, written_ns) in sorted(found.items(), key=lambda entry: entry[1][1]):
            if size:  # Otherwise it is still being written.
                with suppress(FileNotFoundError):
                    yield Path(path).name, machine.system.read(Path(path)), written_ns
                    machine.system.remove(Path(path))
