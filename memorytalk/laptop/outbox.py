"""The conversations that may have something to send. How far each has got is kept by the server, with its rounds."""

import json
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from memorytalk.base.files import write_atomically

# The first prompt may be written a moment before the first hook.
_LEAD_NS = 5 * 10**9
_KEPT_SECONDS = 30 * 86_400


@dataclass(frozen=True, kw_only=True)
class Note:
    server: str
    user: str
    agent: str
    # What the agent needs to find the transcript.
    payload: dict[str, Any]
    environment: dict[str, str]
    repository: dict[str, Any] | None
    work: str | None
    # What was said before this was said outside that work.
    joined_ns: int = 0


class Outbox:
    def __init__(self, home: Path) -> None:
        self.folder = home / "outbox"

    def add(self, note: Note) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,199}", name := f"{note.agent}-{note.payload['session_id']}"):
            return
        known = self.read(file := self.folder / f"{name}.json")
        joined = known.joined_ns if known and known.work == note.work else time.time_ns() - _LEAD_NS * (known is None)
        if (note := replace(note, joined_ns=joined)) != known:
            write_atomically(file, json.dumps(asdict(note)), durable=False)
        write_atomically(file.with_suffix(".due"), b"", durable=False)

    def due(self) -> Iterator[Path]:
        return (mark.with_suffix(".json") for mark in sorted(self.folder.glob("*.due")))

    def read(self, file: Path) -> Note | None:
        with suppress(OSError, ValueError, TypeError):
            return Note(**json.loads(file.read_bytes()))
        return None

    def prune(self) -> None:
        for file in self.folder.glob("*.json"):
            if not file.with_suffix(".due").exists() and file.stat().st_mtime < time.time() - _KEPT_SECONDS:
                file.unlink()
