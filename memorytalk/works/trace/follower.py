"""Keeping up with one conversation: its main transcript and its subagents' files."""

import logging
import os
import stat
import threading
import time
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from memorytalk.agents.reading import Reader
from memorytalk.agents.reading.transcripts import Batch, Position, read_batch
from memorytalk.works.trace.recorder import Progress, Recorder
from memorytalk.works.trace.rounds import Provenance
from memorytalk.works.trace.store import Trace
from memorytalk.works.trace.tables import cursors

log = logging.getLogger(__name__)

_MAIN = ""


@dataclass(frozen=True)
class Conversation:
    id: str
    agent: str
    transcript: str
    work: str | None
    worklet: str | None
    user: str
    project: str | None


@dataclass
class _File:
    position: Position
    progress: Progress = field(default_factory=Progress)
    # Its inode, size and time of change when it was last read to the end.
    seen: tuple[int, int, int] | None = None


class Follower:
    """Holds its cursors in memory too, so that finding nothing new takes one `stat` for each file."""

    def __init__(self, trace: Trace, reader: Reader, conversation: Conversation) -> None:
        self._trace, self._reader, self.conversation = trace, reader, conversation
        self._lock = threading.RLock()
        self._files = self._stored_files()
        self._retired = False
        self.is_failing = False
        self.heard_at = 0.0
        # It is being imported, and nothing writes to it.
        self.is_past = False
        # When its worklet ended. What was said later is not for this follower's work.
        self.until_ns: int | None = None

    @property
    def progress(self) -> Progress:
        return self._files[_MAIN].progress

    def advance(self) -> bool:
        """Store one batch of each file that has changed. Returns whether there may be more. It never raises."""
        with self._lock:
            try:
                if self.is_failing:  # A database that drops the connection may have committed the batch first.
                    self._files = self._stored_files()
                more = [self._advance(name, file) for name, file in list(self._files.items()) if not self._retired]
            except Exception:
                if not self.is_failing:
                    log.exception("Conversation %r could not be read; it will be tried again", self.conversation.id)
                self.is_failing = True
                return False
            self.is_failing = False
            return any(more)

    def take(self, name: str, start: Position, batch: Batch | None) -> Position:
        """One that was sent twice, or by two senders at once, is stored once."""
        with self._lock:
            if not self._retired:
                self._files = self._stored_files()
            file = self._files.setdefault(name, _File(Position("")))
            if batch and not self._retired and (start.offset, start.seal) == (file.position.offset, file.position.seal):
                self._store(name, file, replace(batch, position=replace(batch.position, path="")))
            return file.position

    def unread_bytes(self) -> int:
        return sum(map(_unread_bytes, list(self._files.values())))

    def end_sessions(self, reason: str) -> None:
        with self._lock:
            for name, file in self._files.items():
                if file.progress.session and not self._retired:
                    progress = deepcopy(file.progress)
                    with self._trace.recording():
                        self._recorder(name, progress).end_session(time.time_ns(), reason)
                        self._save(name, file.position, progress)
                    file.progress = progress

    def retire(self) -> None:
        """After this it stores nothing, so another may take over its cursors."""
        with self._lock:
            self._retired = True

    def _stored_files(self) -> dict[str, _File]:
        files = {_MAIN: _File(Position(self.conversation.transcript))}
        for row in self._trace.db.rows(cursors.select().filter_by(conversation=self.conversation.id)):
            files[row.subagent] = _File(Position(**row.position), Progress(**row.progress))
        files[_MAIN].position.path = self.conversation.transcript
        return files

    def _advance(self, name: str, file: _File) -> bool:
        status = _status(file.position.path)
        if status is None or (seen := (status.st_ino, status.st_size, status.st_mtime_ns)) == file.seen:
            return False
        self.heard_at = max(self.heard_at, status.st_mtime)
        batch = read_batch(file.position, self._reader, self.until_ns, is_past=self.is_past)
        self._store(name, file, batch)
        if not batch.is_last:
            return True
        file.seen = seen
        return self._find_subagents(file.position)

    def _store(self, name: str, file: _File, batch: Batch) -> None:
        if batch.position != file.position:
            progress = deepcopy(file.progress)
            # The cursor commits with what it covers: a crash between the two would lose or repeat rounds.
            with self._trace.recording():
                recorder = self._recorder(name, progress)
                for event in batch.events:
                    recorder.record(event)
                self._save(name, batch.position, progress)
            file.position, file.progress = batch.position, progress

    def _find_subagents(self, parent: Position) -> bool:
        known = len(self._files)
        for name, path in sorted(self._reader.subagents(Path(parent.path), parent.notes).items()):
            file = self._files.setdefault(name, _File(Position(str(path))))
            file.position = replace(file.position, path=str(path))
        return len(self._files) > known

    def _recorder(self, subagent: str, progress: Progress) -> Recorder:
        of = self.conversation
        provenance = Provenance(
            conversation=of.id,
            subagent=subagent or None,
            work=of.work,
            worklet=of.worklet,
            user=of.user,
            project=of.project,
        )
        return Recorder(self._trace, of.agent, provenance, progress)

    def _save(self, subagent: str, position: Position, progress: Progress) -> None:
        key = {"conversation": self.conversation.id, "subagent": subagent}
        self._trace.db.execute(cursors.delete().filter_by(**key))
        self._trace.db.execute(cursors.insert().values(position=asdict(position), progress=asdict(progress), **key))


def _unread_bytes(file: _File) -> int:
    """One that has shrunk is read again from its start."""
    size = status.st_size if (status := _status(file.position.path)) else file.position.offset
    return size - file.position.offset if size >= file.position.offset else size


def _status(path: str) -> os.stat_result | None:
    """Of a regular file."""
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None
