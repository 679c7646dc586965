"""Store the commands that were run in shell worklets as spans and rounds.

`worklets/schemes/bash.rc` writes each command to a file of its own in a spool folder, which is read here.

A worklet is an agent or a shell in a work, one of the team's tasks. A span records when a command ran, and a round
stores its text among the work's messages so that it can be searched.
"""

import hashlib
import re
import threading
import time
from contextlib import suppress
from pathlib import Path

from memorytalk.agents.reading.values import storable
from memorytalk.base.background import Signal
from memorytalk.works.trace.rounds import Provenance, Rounds
from memorytalk.works.trace.store import Place, Trace

_NAME = re.compile(r"(?P<worklet>(?P<work>.+)-w\d+)\.\d+\.(?P<number>\d+)")
_CONTENT = re.compile(r"(?P<exit_code>\d{1,3}) (?P<started>\d{1,10}) (?P<command>.*)\0", re.DOTALL)
_ABANDONED_NS = 60 * 10**9


class Commands:
    def __init__(self, trace: Trace, folder: Path) -> None:
        self._trace, self._folder = trace, folder
        self._rounds = Rounds(trace.db)
        self._lock = threading.Lock()
        self.stored = Signal()

    def catch_up(self) -> None:
        """Store the spooled commands in order and delete their files.

        A file that cannot be stored is retried for a minute.
        """
        with self._lock:
            for written_ns, _, name in sorted(self._spooled(), key=lambda entry: entry[:2]):
                path = self._folder / name.string
                with suppress(OSError):
                    content = _CONTENT.fullmatch(path.read_bytes().decode(errors="replace"))
                    is_stored = content and self._store(name, content, written_ns)
                    if is_stored or time.time_ns() - written_ns > _ABANDONED_NS:
                        path.unlink()

    def _spooled(self) -> list[tuple[int, int, re.Match[str]]]:
        """Return each spool file's modification time, its command's number, and its parsed name."""
        try:
            names = [(path, _NAME.fullmatch(path.name)) for path in self._folder.iterdir() if path.is_file()]
            return [(path.stat().st_mtime_ns, int(name["number"]), name) for path, name in names if name]
        except OSError:
            return []

    def _store(self, name: re.Match[str], content: re.Match[str], ended_ns: int) -> bool:
        """Store one command. Return False if its worklet has no span yet, so that the caller tries again later."""
        place, exit_code = Place(name["work"], name["worklet"]), int(content["exit_code"])
        command = storable(content["command"])
        # The span's id is derived from the file, so a file that a crash left undeleted is not stored twice.
        span_id = hashlib.sha256(f"{name.string} {ended_ns}".encode()).hexdigest()[:16]
        if (worklet_span := self._trace.latest_span(place)) is None:
            return False
        if self._trace.span(span_id):
            return True
        project = worklet_span.attributes.get("memorytalk.project")
        provenance = Provenance(work=place.work, worklet=place.worklet, user=worklet_span.user, project=project)
        with self._trace.recording():
            self._trace.add(
                place,
                "shell.command",
                {"process.command_line": command, "process.exit.code": exit_code},
                id=span_id,
                parent=worklet_span.id,
                user=worklet_span.user,
                # The shell reports its start in whole seconds, so clamp it between the worklet's start and the end.
                start_ns=min(max(int(content["started"]) * 10**9, worklet_span.start_ns), ended_ns),
                end_ns=ended_ns,
                failed=exit_code != 0,
            )
            self._rounds.add(provenance, ended_ns, "tool", f"$ {command}\n[exit {exit_code}]", span=span_id)
        self.stored.fire()
        return True
