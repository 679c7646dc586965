"""Reading on in a JSON Lines file that another program is writing."""

import hashlib
import json
import os
from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from typing import Any, BinaryIO

from memorytalk.agents.reading import Reader
from memorytalk.agents.reading.events import Event, Moved, starts_turn
from memorytalk.agents.reading.values import Notes, storable
from memorytalk.base.limits import MB

BATCH_BYTES = 1 * MB
BATCH_EVENTS = 250
LINE_BYTES = 32 * MB
_SEAL_BYTES = 4096


@dataclass
class Position:
    path: str
    offset: int = 0
    # A digest of the bytes before `offset`, which tells whether this is still the file that was read.
    seal: str = ""
    latest_ns: int = 0
    # A rewritten file is read from its start, and what it repeats is known by its time.
    known_until_ns: int = 0
    # How many records the reader did not understand.
    unknown: int = 0
    notes: Notes = field(default_factory=dict)
    # The working directory that the transcript last named, and the one that the last `Moved` event gave.
    directory: str | None = None
    reported_directory: str | None = None
    # When the latest turn started.
    turn_ns: int = 0


@dataclass(frozen=True)
class Batch:
    events: list[Event]
    position: Position
    is_last: bool


def read_batch(start: Position, reader: Reader, until_ns: int | None = None, *, is_past: bool = False) -> Batch:
    """The events of the next whole lines, masked. It stops before a line that was written after `until_ns`."""
    # Opening a pipe that has taken the file's place must not block.
    with open(start.path, "rb", opener=lambda path, flags: os.open(path, flags | os.O_NONBLOCK)) as file:
        position = deepcopy(start)
        if start.offset and _seal(file, start.offset) != start.seal:
            position = Position(start.path, latest_ns=start.latest_ns, known_until_ns=start.latest_ns)
        events: list[Event] = []
        is_last, enough = True, position.offset + BATCH_BYTES
        file.seek(position.offset)
        for line in _whole_lines(file, is_past):
            notes = position.notes if until_ns is None else deepcopy(position.notes)
            found = _events(line, reader, notes)
            if until_ns is not None and any(event.at_ns > until_ns for event in found or ()):
                break
            position.notes = notes
            position.unknown += found is None
            events += _new_events(found or [], position)
            position.offset = file.tell()
            if position.offset >= enough or len(events) >= BATCH_EVENTS:
                is_last = False
                break
        position.seal = _seal(file, position.offset)
    position.latest_ns = max([position.latest_ns, *(event.at_ns for event in events)])
    return Batch(events, position, is_last)


def _new_events(found: list[Event], position: Position) -> Iterator[Event]:
    """Leave out what was read before, and report a change of directory once, before the next event."""
    for event in found:
        if isinstance(event, Moved):
            position.directory = event.directory
        elif event.at_ns > position.known_until_ns:
            if position.directory and position.directory != position.reported_directory:
                position.reported_directory = position.directory
                yield Moved(event.at_ns, position.directory)
            position.turn_ns = event.at_ns if starts_turn(event) else position.turn_ns
            yield event


def _whole_lines(file: BinaryIO, is_past: bool) -> Iterator[bytes]:
    """A line too long to hold is given as empty."""
    overlong = False
    while piece := file.readline(LINE_BYTES):
        if piece.endswith(b"\n"):
            yield b"" if overlong else piece
            overlong = False
        elif len(piece) == LINE_BYTES:
            overlong = True
        else:
            if is_past and not overlong and _is_json(piece):  # Nobody will add its line end.
                yield piece
            return


def _events(line: bytes, reader: Reader, notes: Notes) -> list[Event] | None:
    if line.isspace():
        return []
    try:
        record = json.loads(line.decode("utf-8-sig", "replace"))
        return [checked_event(event) for event in reader.events(record, notes)]
    except Exception:  # noqa: BLE001
        # Formats change without notice. The error is not logged, because it may quote the line.
        return None


def _is_json(line: bytes) -> bool:
    try:
        json.loads(line)
    except (ValueError, RecursionError):
        return False
    return True


def checked_event(event: Event) -> Event:
    if not 0 < event.at_ns < 2**63:
        raise ValueError("The time is out of range.")
    texts: dict[str, Any] = {f.name: storable(getattr(event, f.name)) for f in fields(event) if f.type is str}
    return replace(event, **texts)


def _seal(file: BinaryIO, offset: int) -> str:
    length = min(offset, _SEAL_BYTES)
    return hashlib.sha256(os.pread(file.fileno(), length, offset - length)).hexdigest()
