"""Send the new parts of a laptop's transcripts to the server. A hook runs this module as a detached process.

A laptop is a machine whose server is elsewhere, and a transcript is the file in which an agent logs a conversation.
Transcripts are parsed here, by the same readers that the server uses for the transcripts on its own machine.

A stay is a period that a conversation spent in one directory and one work, which is a task that the team can watch.
"""

import fcntl
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from memorytalk.agents import known_agents
from memorytalk.agents.reading import Reader
from memorytalk.agents.reading.events import Event, Said
from memorytalk.agents.reading.placement import as_of_now, split
from memorytalk.agents.reading.transcripts import TranscriptPosition, read_batch
from memorytalk.base.on_host.system import HERE
from memorytalk.base.repositories import Identity, identify_for_server
from memorytalk.base.stays import Stay
from memorytalk.base.values.laptops import SentPlace
from memorytalk.client.connection import Connection, encoded_id
from memorytalk.errors import Conflict, Invalid, MemoryTalkError
from memorytalk.laptop.link import ServerLink
from memorytalk.laptop.outbox import Note, Outbox
from memorytalk.laptop.repository import report_anchors

_TIMEOUT_SECONDS = 60
# The server stores how far each transcript has been read, and that position includes the conversation's directory. If
# the directory is in a project that may not be sent, this text is sent in its place.
_ELSEWHERE = "(elsewhere)"


@dataclass(frozen=True)
class Places:
    """This class finds the work and repository of each part of a conversation, and drops parts that may not be sent."""

    home: Path
    stays: Sequence[Stay]
    # The repository that a hook found at each directory. It is recorded because the directory may since be deleted.
    repositories: Mapping[str, Identity] = field(default_factory=dict)
    may_send: Callable[[Identity | None], bool] = lambda _repository: True

    def repository_at(self, directory: str) -> Identity | None:
        for stay in self.stays:
            if stay.holds(directory) and (seen_repository := self.repositories.get(stay.directory or "")):
                return seen_repository
        is_directory = os.path.isabs(directory) and os.path.isdir(directory)  # noqa: PTH112, PTH117 (These never raise.)
        return identify_for_server(Path(directory), self.home) if is_directory else None

    def parts(self, events: Sequence[Event], start: TranscriptPosition) -> Iterator[tuple[SentPlace, list[Event]]]:
        for stay, directory, part_events in split(events, start, as_of_now(self.stays)):
            if self.may_send(repository := self.repository_at(directory or stay.directory or "")):
                yield SentPlace(work=stay.work, repository=repository), part_events

    def for_the_server(self, position: TranscriptPosition) -> dict[str, Any]:
        """Return a position for the server to store, without the file's path or an excluded project's directory."""
        directory, reported = (
            each if each is None or self.may_send(self.repository_at(each)) else _ELSEWHERE
            for each in (position.directory, position.reported_directory)
        )
        return asdict(replace(position, path="", directory=directory, reported_directory=reported))


def send_transcript(
    api: Connection, agent: str, conversation: str, path: Path, places: Places, *, is_past: bool = False
) -> int:
    """Send what is new in a transcript and its subagents' files, and return how many messages that was."""
    reader: Reader = known_agents()[agent].reader
    route = f"/capture/conversations/{agent}/{encoded_id(conversation)}"
    files = [("", path)]  # The main transcript has no name. Subagents' files are appended as the loop finds them.
    message_count = 0
    for subagent_name, file in files:
        # A request without events only asks how much of the file the server already has.
        position = api.send(TranscriptPosition, "POST", route, file=subagent_name)
        while True:
            position = replace(position, path=str(file))
            batch = read_batch(position, reader, is_past=is_past)
            if batch.position == position:
                break
            parts = list(places.parts(batch.events, position))
            events = [
                {"kind": type(event).__name__, "fields": asdict(event), "place": number}
                for number, (_, part_events) in enumerate(parts)
                for event in part_events
            ]
            position = api.send(
                TranscriptPosition,
                "POST",
                route,
                file=subagent_name,
                start={"path": "", "offset": position.offset, "seal": position.seal},
                end=places.for_the_server(batch.position),
                events=events,
                places=[asdict(place) for place, _ in parts],
            )
            message_count += sum(isinstance(event, Said) for _, part_events in parts for event in part_events)
        subagent_files = reader.subagents(file, position.notes).items()
        files += [
            (other_name, other_file)
            for other_name, other_file in sorted(subagent_files)
            if other_name not in dict(files)
        ]
    return message_count


def send_due(home: Path) -> None:
    """Send each conversation that the outbox marks as due.

    A lock lets one sender run at a time, with at most one more waiting. A conversation's `.due` file is removed only
    if no hook touched that file while the transcript was being sent.
    """
    outbox, link = Outbox(home), ServerLink.read(home)
    if link is None or not outbox.folder.is_dir():
        return
    with (outbox.folder / "lock").open("w") as lock, (outbox.folder / "next").open("w") as next_in_line:
        try:
            fcntl.flock(next_in_line, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:  # Another sender is already waiting, and will send our conversations too.
            return
        fcntl.flock(lock, fcntl.LOCK_EX)
        fcntl.flock(next_in_line, fcntl.LOCK_UN)
        for file in outbox.due():
            due_file = file.with_suffix(".due")
            note = outbox.read(file)
            marked_at = due_file.stat().st_mtime_ns
            with suppress(Conflict, Invalid, FileNotFoundError):  # Trying again would change nothing.
                if note and (note.server, note.user) == (link.server, link.user):
                    _send(note, link, home)
            if due_file.stat().st_mtime_ns == marked_at:
                due_file.unlink()
        outbox.prune()


def _send(note: Note, link: ServerLink, home: Path) -> None:
    api = Connection(link.server, token=link.token, user=None, work=None, home=home)
    # Each part of the transcript names its own repository and work, so send none for this process.
    api.repository = api.work = None
    api.timeout = _TIMEOUT_SECONDS
    places = Places(home, note.stays, note.repositories, partial(link.covers, note.agent))
    if (path := known_agents()[note.agent].transcript(note.payload, note.environment, HERE)) and path.is_file():
        send_transcript(api, note.agent, note.payload["session_id"], path, places)
    if (repository := note.repositories.get(note.stays[-1].directory or "")) and places.may_send(repository):
        api.repository = repository
        _machine, _, clone_path = repository.clone.partition(":")
        report_anchors(api, Path(clone_path))


if __name__ == "__main__":
    with suppress(MemoryTalkError):  # The next hook tries again, and `doctor` says what is waiting.
        send_due(Path(sys.argv[1]))
