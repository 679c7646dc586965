"""Buffer a laptop's upload of sources in a temporary file. An upload comes in steps, and applies only when complete."""

import re
import tempfile
import threading
from collections.abc import Hashable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import IO

from pydantic import TypeAdapter

from memorytalk.base.masking import mask
from memorytalk.base.phrases import Phrase
from memorytalk.base.sources.documents import is_document
from memorytalk.base.values.laptops import ReadPosition
from memorytalk.base.values.sources import Source, Step
from memorytalk.errors import Conflict

_STEP = TypeAdapter(Step)
_MOST_OPEN_UPLOADS = 32
# PostgreSQL cannot index a much longer name.
_NAME_BYTES = 2000


class Uploads:
    def __init__(self, folder: Path) -> None:
        self._folder, self._lock = folder, threading.Lock()
        self._open: dict[Hashable, tuple[ReadPosition, IO[bytes]]] = {}

    def begin(self, sender: Hashable, reading: ReadPosition) -> None:
        """Start a new upload, and discard the sender's previous one.

        `reading` is the position that the server has just told the sender to continue from.
        """
        with self._lock:
            # Close this sender's previous upload, and the oldest uploads if too many are open.
            for abandoned in self._open.keys() & {sender, *list(self._open)[:-_MOST_OPEN_UPLOADS]}:
                _, file = self._open.pop(abandoned)
                file.close()
            self._open[sender] = reading, tempfile.TemporaryFile(dir=self._folder)  # noqa: SIM115

    def add(self, sender: Hashable, step: Step) -> tuple[ReadPosition, Iterator[Step]] | None:
        """Buffer a step. After the last, which has a `tip`, return the upload's starting position and all its steps."""
        line = _STEP.dump_json(_checked(step)) + b"\n"
        with self._lock:
            if sender not in self._open:
                raise Conflict(
                    Phrase("source.unexpected_upload", "The server is not expecting these sources."),
                    hint="Run `project learn` again.",
                )
            reading, file = self._open.pop(sender) if step.tip else self._open[sender]
            file.write(line)
        return (reading, _steps_in(file)) if step.tip else None

    def close(self) -> None:
        for _, file in self._open.values():
            file.close()


def _steps_in(file: IO[bytes]) -> Iterator[Step]:
    with file:
        file.seek(0)
        yield from map(_STEP.validate_json, file)


def _checked(step: Step) -> Step:
    """Drop whatever reading a real clone could not have produced, and mask secrets in the rest."""
    sources = [replace(each, title=mask(each.title), text=mask(each.text)) for each in step.sources if _is_valid(each)]
    return replace(
        step, sources=sources, skipped={name: why for name, why in step.skipped.items() if is_document(name)}
    )


def _is_valid(source: Source) -> bool:
    if source.kind == "commit":
        return re.fullmatch(r"commit [0-9a-f]{12}", source.name) is not None
    kind = "document" if is_document(source.name) else "code"
    return source.kind == kind and len(source.name.encode()) <= _NAME_BYTES
