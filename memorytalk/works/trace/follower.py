"""Read one conversation's main transcript and its subagents' files as they grow, and store their events.

The events are stored as rounds, which are the conversation's messages. A stay is a period that the conversation spent
in one place, such as a terminal in a work (one of the team's tasks). A cursor is the saved position in one file.
"""

import logging
import os
import stat
import time
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from memorytalk.agents.reading import Reader
from memorytalk.agents.reading.events import Event
from memorytalk.agents.reading.placement import as_of_now, split
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch
from memorytalk.base.disk import if_there_is_room
from memorytalk.base.priority import BulkLock, give_way
from memorytalk.base.stays import Stay
from memorytalk.works.trace.recorder import Recorder, RecorderState
from memorytalk.works.trace.rounds import Provenance
from memorytalk.works.trace.store import Trace
from memorytalk.works.trace.tables import conversations, cursors

log = logging.getLogger(__name__)

# Files are keyed by their subagent's name. The main transcript has this key.
_MAIN = ""


@dataclass(frozen=True)
class Conversation:
    """A conversation is one session with an agent. Its stays list where it has taken place, oldest first."""

    id: str
    agent: str
    # This is empty for a conversation on a laptop, which reads the transcript itself.
    transcript: str
    stays: Sequence[Stay]

    @classmethod
    def from_row(cls, row: Any) -> Self:
        return cls(row.id, row.agent, row.transcript, [Stay(**each) for each in row.stays])

    @property
    def now(self) -> Stay:
        """Return where the conversation is, which is outside any work once its last stay has ended."""
        last = self.stays[-1]
        return last if last.until_ns is None else last.outside_work()

    def as_row(self) -> dict[str, Any]:
        place = {name: getattr(self.now, name) for name in ("work", "worklet", "user", "project")}
        return asdict(self) | place


# A part is a run of events, with the stay in which they happened.
Part = tuple[Stay, Sequence[Event]]


@dataclass
class _File:
    position: TranscriptPosition
    progress: RecorderState = field(default_factory=RecorderState)
    # These are the file's inode, size and modification time when it was last read to the end.
    fingerprint: tuple[int, int, int] | None = None


class Follower:
    """A follower reads one conversation.

    It caches its cursors, so finding nothing new costs one `stat` for each file.
    """

    def __init__(
        self, trace: Trace, reader: Reader, conversation: Conversation, project_at: Callable[[Path], str | None]
    ) -> None:
        self._trace, self._reader, self.conversation, self._project_at = trace, reader, conversation, project_at
        self._lock = BulkLock()
        self._files = self._stored_files()
        self._retired = False
        self.is_failing = False
        # When the conversation was last written to or asked for. An idle conversation is no longer watched.
        self.last_active_at = 0.0
        # This is true during an import, when no agent is writing to the transcript.
        self.is_past = False
        # This is true if the conversation's row could not be written, as on a full disk. The row is then written with
        # the next rounds.
        self.is_unsaved = False

    @property
    def progress(self) -> RecorderState:
        return self._files[_MAIN].progress

    def update(self, conversation: Conversation) -> None:
        """Use this conversation's stays and transcript from now on, even if they cannot be saved."""
        with self._lock:
            main = self._files[_MAIN]
            if main.position.path != conversation.transcript:
                main.position.path = conversation.transcript
                main.fingerprint = None
            self.conversation = conversation
            self.is_unsaved = True
            with if_there_is_room(), self._trace.db.write():
                self._save_conversation()

    def advance(self, until_ns: int | None = None) -> bool:
        """Store one batch of each file that has changed, and return whether there may be more.

        A failure is not raised, but is logged and sets `is_failing`.
        """
        with self._lock:
            try:
                # Reload the cursors after a failure: the database may have committed before it dropped the connection.
                if self.is_failing:
                    self._files = self._stored_files()
                files = [] if self._retired else list(self._files.items())
                has_more = [self._advance(name, file, until_ns) for name, file in files]
            except Exception:
                if not self.is_failing:
                    log.exception("Conversation %r could not be read; it will be tried again", self.conversation.id)
                self.is_failing = True
                return False
            self.is_failing = False
            return any(has_more)

    def take(
        self, name: str, start: TranscriptPosition, end: TranscriptPosition | None, parts: Sequence[Part]
    ) -> TranscriptPosition:
        """Store a batch that a laptop sent, and return the file's position.

        A batch that was sent twice, or by two senders at once, is stored only once.
        """
        with self._lock:
            if not self._retired:
                self._files = self._stored_files()
            file = self._files.setdefault(name, _File(TranscriptPosition(path="")))
            # The seal is a digest of the bytes before the offset, so it differs if the file has been rewritten.
            if end and not self._retired and (start.offset, start.seal) == (file.position.offset, file.position.seal):
                self._store(name, file, replace(end, path=""), parts)
            return file.position

    def unread_bytes(self) -> int:
        return sum(map(_unread_bytes, list(self._files.values())))

    def end_sessions(self, reason: str, stay: Stay) -> None:
        with self._lock:
            for name, file in self._files.items():
                if file.progress.session and not self._retired:
                    progress = deepcopy(file.progress)
                    with self._trace.recording():
                        self._recorder(name, progress, stay).end_session(time.time_ns(), reason)
                        self._save(name, file.position, progress)
                    file.progress = progress

    def retire(self) -> None:
        """Stop storing anything, so that another follower can take over the cursors."""
        with self._lock:
            self._retired = True

    def _stored_files(self) -> dict[str, _File]:
        files = {_MAIN: _File(TranscriptPosition(self.conversation.transcript))}
        for row in self._trace.db.rows(cursors.select().filter_by(conversation=self.conversation.id)):
            files[row.subagent] = _File(TranscriptPosition(**row.position), RecorderState(**row.progress))
        files[_MAIN].position.path = self.conversation.transcript
        return files

    def _advance(self, name: str, file: _File, until_ns: int | None) -> bool:
        """Store one batch of a file, and return whether there may be more, in that file or a new subagent's."""
        status = _stat_regular_file(file.position.path)
        if status is None:
            return False
        fingerprint = (status.st_ino, status.st_size, status.st_mtime_ns)
        if fingerprint == file.fingerprint:
            return False
        self.last_active_at = max(self.last_active_at, status.st_mtime)
        batch = read_batch(file.position, self._reader, until_ns, is_past=self.is_past)
        groups = split(batch.events, file.position, as_of_now(self.conversation.stays))
        parts = [(self._moved_to(directory, stay), events) for stay, directory, events in groups]
        self._store(name, file, batch.position, parts)
        if not batch.is_last:
            return True
        # A read that was limited by `until_ns` may have stopped before the end, so the file must be read again.
        file.fingerprint = fingerprint if until_ns is None else None
        return self._find_subagents(file.position)

    def _moved_to(self, directory: str | None, stay: Stay) -> Stay:
        """Return the stay with the project of `directory`, to which the agent has moved. None changes nothing."""
        if directory is None:
            return stay
        if os.path.isabs(directory) and os.path.isdir(directory):  # noqa: PTH112, PTH117 (These never raise.)
            return replace(stay, project=self._project_at(Path(directory)))
        # The directory is gone. A running agent has only just removed it, so the stay's project still applies. In an
        # imported conversation, the directory may have belonged to any project.
        return replace(stay, project=None) if self.is_past else stay

    def _store(self, name: str, file: _File, position: TranscriptPosition, parts: Sequence[Part]) -> None:
        if position != file.position:
            progress = deepcopy(file.progress)
            # The cursor commits with what it covers: a crash between the two would lose or repeat rounds.
            with self._trace.recording():
                for stay, events in parts:
                    recorder = self._recorder(name, progress, stay)
                    for event in events:
                        give_way()  # During bulk work, pause for any request that is being answered.
                        recorder.record(event)
                self._save(name, position, progress)
                if self.is_unsaved:
                    self._save_conversation()
            file.position, file.progress = position, progress

    def _find_subagents(self, parent: TranscriptPosition) -> bool:
        """Start following the subagents that a transcript has launched, and return whether any of them is new."""
        count_before = len(self._files)
        for name, path in sorted(self._reader.subagents(Path(parent.path), parent.notes).items()):
            file = self._files.setdefault(name, _File(TranscriptPosition(str(path))))
            file.position = replace(file.position, path=str(path))
        return len(self._files) > count_before

    def _recorder(self, subagent: str, progress: RecorderState, stay: Stay) -> Recorder:
        provenance = Provenance(
            conversation=self.conversation.id,
            subagent=subagent or None,
            work=stay.work,
            worklet=stay.worklet,
            user=stay.user,
            project=stay.project,
        )
        return Recorder(self._trace, self.conversation.agent, provenance, progress)

    def _save_conversation(self) -> None:
        db = self._trace.db
        db.execute(conversations.delete().filter_by(id=self.conversation.id))
        db.insert(conversations, **self.conversation.as_row())
        db.after_commit(partial(setattr, self, "is_unsaved", False))

    def _save(self, subagent: str, position: TranscriptPosition, progress: RecorderState) -> None:
        key = {"conversation": self.conversation.id, "subagent": subagent}
        self._trace.db.execute(cursors.delete().filter_by(**key))
        self._trace.db.insert(cursors, position=asdict(position), progress=asdict(progress), **key)


def _unread_bytes(file: _File) -> int:
    """Return how much of a file remains to be read. A file that has shrunk is read again from its start."""
    size = status.st_size if (status := _stat_regular_file(file.position.path)) else file.position.offset
    return size - file.position.offset if size >= file.position.offset else size


def _stat_regular_file(path: str) -> os.stat_result | None:
    try:
        status = Path(path).stat()
    except (OSError, ValueError):
        return None
    return status if stat.S_ISREG(status.st_mode) else None
