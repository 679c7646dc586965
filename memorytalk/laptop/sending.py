"""Sending what is new in transcripts. They are read here, by the readers that the server uses for its own."""

import fcntl
import sys
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path

from memorytalk.agents import known_agents
from memorytalk.agents.reading import Reader
from memorytalk.agents.reading.events import Said
from memorytalk.agents.reading.transcripts import Position, read_batch
from memorytalk.base.on_host.system import HERE
from memorytalk.base.repositories import Identity
from memorytalk.client.connection import Connection, encoded_id
from memorytalk.errors import Conflict, Invalid, MemoryTalkError, NotFound
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.outbox import Note, Outbox
from memorytalk.laptop.repository import report_anchors

_SECONDS = 60


def send_transcript(
    api: Connection, agent: str, conversation: str, path: Path, *, until_ns: int | None = None, is_past: bool = False
) -> int:
    """With its subagents' files. Gives how many messages were new."""
    reader: Reader = known_agents()[agent].reader
    route, files, said = f"/capture/conversations/{agent}/{encoded_id(conversation)}", [("", path)], 0
    for name, file in files:
        position = api.send(Position, "POST", route, file=name)
        while (
            batch := read_batch(position := replace(position, path=str(file)), reader, until_ns, is_past=is_past)
        ).position != position:
            events = [{"kind": type(event).__name__, "fields": asdict(event)} for event in batch.events]
            start, end = (asdict(replace(each, path="")) for each in (position, batch.position))
            position = api.send(Position, "POST", route, file=name, start=start | {"notes": {}}, end=end, events=events)
            said += sum(isinstance(event, Said) for event in batch.events)
        found = reader.subagents(file, position.notes).items()
        files += [(other, its) for other, its in sorted(found) if other not in dict(files)]
    return said


def send_due(home: Path) -> None:
    """One sender at a time. A mark is taken off only if no hook has come while its transcript was sent."""
    outbox, link = Outbox(home), ServerLink.read(home)
    if link is None or not outbox.folder.is_dir():
        return
    with (outbox.folder / "lock").open("w") as lock, (outbox.folder / "next").open("w") as next_in_line:
        try:
            fcntl.flock(next_in_line, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # That one will send ours too.
            return
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.flock(next_in_line, fcntl.LOCK_UN)
        for file in outbox.due():
            mark, note = file.with_suffix(".due"), outbox.read(file)
            marked_at = mark.stat().st_mtime_ns
            with suppress(Conflict, Invalid, FileNotFoundError):  # Trying again would change nothing.
                if note and (note.server, note.user) == (link.server, link.user):
                    _send(note, link, home)
            if mark.stat().st_mtime_ns == marked_at:
                mark.unlink()
        outbox.prune()


def _send(note: Note, link: ServerLink, home: Path) -> None:
    api = Connection(link.server, token=link.token, user=None, work=None, home=home)
    api.repository, api.work, api.timeout = Identity(**note.repository) if note.repository else None, None, _SECONDS
    conversation = note.payload["session_id"]
    if (path := known_agents()[note.agent].transcript(note.payload, note.environment, HERE)) and path.is_file():
        send_transcript(api, note.agent, conversation, path, until_ns=note.joined_ns if note.work else None)
        if note.work:
            api.work = note.work
            with suppress(NotFound):  # No such work.
                send_transcript(api, note.agent, conversation, path)
    if api.repository:
        api.work = None
        report_anchors(api, Path(api.repository.clone.partition(":")[2]))


if __name__ == "__main__":
    with suppress(MemoryTalkError):  # The next hook tries again, and `doctor` says what is waiting.
        send_due(Path(sys.argv[1]))
