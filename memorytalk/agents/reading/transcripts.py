"""Read a JSON Lines transcript in batches, while an agent may still be appending to it."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any, BinaryIO

from memorytalk.agents.reading import Reader
from memorytalk.agents.reading.events import Event, Moved, Said, starts_turn
from memorytalk.agents.reading.queued import MessageQueue, QueueChange, Unwritten
from memorytalk.agents.reading.values import Notes, UnknownRecordError, kind_of, storable
from memorytalk.base.limits import MB
from memorytalk.base.priority import give_way

BATCH_BYTES = 1 * MB
BATCH_EVENTS = 250
LINE_BYTES = 32 * MB
NOT_JSON, TOO_LONG, OTHER_KINDS = "not JSON", "too long", "others"
_SEAL_BYTES = 4096
_MOST_KINDS = 20


@dataclass
class TranscriptPosition:
    """A position records how far a transcript has been read, and the state that is needed to continue."""

    path: str
    offset: int = 0
    # The seal is a digest of the bytes just before `offset`. It shows whether the file has been rewritten.
    seal: str = ""
    # The time of the latest event that has been read.
    latest_ns: int = 0
    # Events up to this time are skipped. They are either records that a forked session copied from its parent, or
    # events that we have already read from a file which was then rewritten.
    known_until_ns: int = 0
    # The number of records that the reader did not understand.
    unknown: int = 0
    # The same count by kind of record, for the first few kinds only.
    unknown_kinds: dict[str, int] = field(default_factory=dict)
    # The reader's own state, which it carries from one line to the next.
    notes: Notes = field(default_factory=dict)
    # The working directory that the transcript last named.
    directory: str | None = None
    # The directory in the last `Moved` event that was returned in a batch.
    reported_directory: str | None = None
    # The latest turn started at this time.
    turn_ns: int = 0

    def unknown_by_kind(self) -> Counter[str]:
        return Counter(self.unknown_kinds) + Counter({OTHER_KINDS: self.unknown - sum(self.unknown_kinds.values())})


@dataclass(frozen=True)
class Batch:
    events: list[Event]
    position: TranscriptPosition
    is_last: bool


def read_batch(
    start: TranscriptPosition, reader: Reader, until_ns: int | None = None, *, is_past: bool = False
) -> Batch:
    """Read the events of the next complete lines, with their secrets masked.

    Reading stops before a line that was written after `until_ns`. `is_past` says that the conversation is over, so a
    last line with no line end and any messages left in the queue are read too.
    """
    # If the file has been replaced by a named pipe, opening it without O_NONBLOCK would block.
    with open(start.path, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as file:
        position = deepcopy(start)
        if start.offset and _seal(file, start.offset) != start.seal:
            # The file was rewritten. Read it from its start, and skip the events that were already returned.
            position = TranscriptPosition(start.path, latest_ns=start.latest_ns, known_until_ns=start.latest_ns)
        builder = _BatchBuilder(file, reader, position)
        is_last = True
        batch_end = position.offset + BATCH_BYTES
        file.seek(position.offset)
        for line in whole_lines(file, is_past):
            give_way()
            if not builder.take(line, until_ns):
                break
            position.offset = file.tell()
            if position.offset >= batch_end or len(builder.events) >= BATCH_EVENTS:
                is_last = False
                break
        else:
            if is_past:
                builder.read_queued(MessageQueue(position.notes).remaining())
        position.seal = _seal(file, position.offset)
    position.latest_ns = max([position.latest_ns, *(event.at_ns for event in builder.events)])
    return Batch(builder.events, position, is_last)


class _BatchBuilder:
    """The builder collects one batch's events, and updates the position's notes and counts to match."""

    def __init__(self, file: BinaryIO, reader: Reader, position: TranscriptPosition) -> None:
        self._file, self._reader, self._position = file, reader, position
        self.events: list[Event] = []

    def take(self, line: bytes, until_ns: int | None) -> bool:
        """Add a line's events and return True, or add nothing and return False if it was written after `until_ns`."""
        position = self._position
        # The reader changes the notes. If the line may be rejected as later than `until_ns`, give the reader a copy.
        notes = position.notes if until_ns is None else deepcopy(position.notes)
        if position.offset == 0:
            self._skip_copies(line)
        try:
            events = [_checked(each) for each in read_line(line, self._reader, notes)]
        except UnknownRecordError as unknown:
            events = []
            self._count_unknown(unknown.kind)
        if until_ns is not None and any(each.at_ns > until_ns for each in events):
            return False
        position.notes = notes
        queue = MessageQueue(notes)
        # A queue change comes before its line's other events, and tells whether the line's message was already
        # recovered from the queue.
        is_repeat = False
        for each in events:
            if isinstance(each, QueueChange):
                is_repeat = queue.apply(each, position.offset, position.directory)
            elif isinstance(each, Moved):
                position.directory = each.directory
            elif not (is_repeat and isinstance(each, Said)):
                self.read_queued(queue.due_before(each))
                self._add(each, position.directory)
        return True

    def read_queued(self, messages: Iterable[Unwritten]) -> None:
        """Add each message as a person's prompt, reading its text from the earlier line that queued it."""
        for message in messages:
            resume_at = self._file.tell()
            self._file.seek(message.offset)
            line = self._file.readline(LINE_BYTES)
            self._file.seek(resume_at)
            with suppress(UnknownRecordError):
                for change in read_line(line, self._reader, notes={}):
                    if isinstance(change, QueueChange):
                        prompt = checked_event(Said(change.at_ns, "human", change.text))
                        self._add(prompt, message.directory or self._position.directory)

    def _add(self, event: Event, directory: str | None) -> None:
        """Add an event unless it was read before. If the directory has changed, add a `Moved` event first."""
        if event.at_ns > self._position.known_until_ns:
            if directory and directory != self._position.reported_directory:
                self._position.reported_directory = directory
                self.events.append(Moved(event.at_ns, directory))
            if starts_turn(event):
                self._position.turn_ns = event.at_ns
            self.events.append(event)

    def _skip_copies(self, first_line: bytes) -> None:
        with suppress(Exception):  # A bad line is counted later, when `take` reads its events.
            if head := self._reader.head(Path(self._position.path), parsed(first_line)):
                self._position.known_until_ns = max(self._position.known_until_ns, head.copied_until_ns)

    def _count_unknown(self, kind: str) -> None:
        kinds = self._position.unknown_kinds
        self._position.unknown += 1
        if kind in kinds or len(kinds) < _MOST_KINDS:
            kinds[kind] = kinds.get(kind, 0) + 1


def whole_lines(file: BinaryIO, is_past: bool) -> Iterator[bytes]:
    """Yield the file's complete lines. A line that is longer than `LINE_BYTES` is yielded as empty."""
    is_overlong = False
    while piece := file.readline(LINE_BYTES):
        if piece.endswith(b"\n"):
            yield b"" if is_overlong else piece
            is_overlong = False
        elif len(piece) == LINE_BYTES:
            is_overlong = True
        else:
            if is_past and not is_overlong and _is_json(piece):  # The conversation is over, so the line is complete.
                yield piece
            return


def read_line(line: bytes, reader: Reader, notes: Notes) -> list[Event | QueueChange]:
    """Return a line's events, not yet masked. Any failure is raised as an `UnknownRecordError`."""
    if line.isspace():
        return []
    try:
        record = parsed(line)
    except (ValueError, RecursionError):
        raise UnknownRecordError(NOT_JSON if line else TOO_LONG) from None
    try:
        events = list(reader.events(record, notes))
        for each in events:
            _check_values(each)
    except UnknownRecordError as unknown:
        raise UnknownRecordError(unknown.kind or kind_of(record)) from None
    except Exception:  # noqa: BLE001
        # Formats change without notice. The error is not passed on, because it may quote the line.
        raise UnknownRecordError(kind_of(record)) from None
    return events


def parsed(line: bytes) -> Any:
    return json.loads(line.decode("utf-8-sig", "replace"))


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def _checked(event: Event | QueueChange) -> Event | QueueChange:
    return event if isinstance(event, QueueChange) else checked_event(event)


def checked_event(event: Event) -> Event:
    """Validate an event, and return it with its texts masked and truncated."""
    _check_values(event)
    texts: dict[str, Any] = {name: storable(text) for name, text in _texts(event).items()}
    return replace(event, **texts)


def _check_values(event: Event | QueueChange) -> None:
    if not 0 < event.at_ns < 2**63:
        raise ValueError("The time is out of range.")
    if not all(isinstance(text, str) for text in _texts(event).values()):
        raise ValueError("A text is of another type.")


def _texts(event: Event | QueueChange) -> dict[str, Any]:
    return {each.name: getattr(event, each.name) for each in fields(event) if each.type is str}


def _seal(file: BinaryIO, offset: int) -> str:
    length = min(offset, _SEAL_BYTES)
    return hashlib.sha256(os.pread(file.fileno(), length, offset - length)).hexdigest()
