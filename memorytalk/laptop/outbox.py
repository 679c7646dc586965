"""The outbox lists the conversations on this machine that may have messages which the remote server lacks.

Hooks add to the outbox, and `laptop.sender` sends what it lists. The server tracks how much it has of each transcript.
A stay is a period that a conversation spent in one directory and one work, which is a task that the team can watch.
"""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from memorytalk.base.files import write_atomically
from memorytalk.base.repositories import Identity
from memorytalk.base.stays import HookLocation, Stay, after

_RETENTION_SECONDS = 30 * 86_400


@dataclass(frozen=True, kw_only=True)
class Note:
    """A note is one conversation's entry in the outbox. It is unrelated to the notes that are written on works.

    It has what the sender needs to find the transcript, and to tell where each part of the conversation took place.
    """

    server: str
    user: str
    agent: str
    # The hook's `session_id` and `transcript_path`, from which `Agent.transcript` finds the transcript.
    payload: dict[str, Any]
    # The environment variables that say where agents store their transcripts.
    environment: dict[str, str]
    stays: list[Stay] = field(default_factory=list)
    # The repository of each stay's directory, since the directory may be deleted before the note is sent.
    repositories: dict[str, Identity] = field(default_factory=dict)


class Outbox:
    """Each conversation has a `.json` file with its note, and a `.due` file while it may have something to send."""

    def __init__(self, home: Path) -> None:
        self.folder = home / "outbox"

    def has(self, agent: str, conversation: str) -> bool:
        return (file := self._file(agent, conversation)) is not None and file.exists()

    def add(self, note: Note, location: HookLocation) -> None:
        """Record where a conversation is, and mark it as having something to send."""
        if (file := self._file(note.agent, note.payload["session_id"])) is None:
            return
        previous = self.read(file) or note
        note = replace(
            note, stays=after(location, previous.stays), repositories=previous.repositories | note.repositories
        )
        if note != previous:
            write_atomically(file, json.dumps(asdict(note)), durable=False)
        write_atomically(file.with_suffix(".due"), b"", durable=False)

    def due(self) -> Iterator[Path]:
        return (mark.with_suffix(".json") for mark in sorted(self.folder.glob("*.due")))

    def read(self, file: Path) -> Note | None:
        with suppress(OSError, ValueError, TypeError, LookupError):
            fields = json.loads(file.read_bytes())
            fields = fields if "stays" in fields else _upgraded(fields)
            stays = [Stay(**each) for each in fields["stays"]]
            repositories = {directory: Identity(**each) for directory, each in fields["repositories"].items()}
            return Note(**fields | {"stays": stays, "repositories": repositories})
        return None

    def prune(self) -> None:
        """Delete the old notes that have nothing waiting to be sent."""
        for file in self.folder.glob("*.json"):
            if not file.with_suffix(".due").exists() and file.stat().st_mtime < time.time() - _RETENTION_SECONDS:
                file.unlink()

    def _file(self, agent: str, conversation: str) -> Path | None:
        name = f"{agent}-{conversation}"
        # The id comes from a hook's payload, so accept only one that is safe as a file's name.
        return self.folder / f"{name}.json" if re.fullmatch(r"\w[\w.-]{0,199}", name) else None


def _upgraded(old: dict[str, Any]) -> dict[str, Any]:
    """Convert a note in the old format, which had one location for the whole conversation, to a note with one stay.

    The old format does not say how long the conversation was in its work, so the unsent messages become private.
    """
    repository = old["repository"]
    fields = {name: old[name] for name in ("server", "user", "agent", "payload", "environment")}
    directory = repository["clone"].partition(":")[2] if repository else ""  # A clone is named MACHINE:PATH.
    stay = {"user": fields["user"], "directory": directory}
    return fields | {"stays": [stay], "repositories": {directory: repository} if repository else {}}
