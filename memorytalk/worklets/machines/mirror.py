"""Copies of a host's transcripts, so that the trace reads them as it reads any other.

They are not masked, so each is kept only while its worklet runs.
"""

import glob
import json
import os
import shutil
import threading
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from memorytalk.base.files import write_atomically
from memorytalk.base.limits import MB
from memorytalk.base.on_host.system import System

_CHUNK_BYTES = MB // 4
# Read again with each addition, to tell whether the file is still the one that was copied.
_OVERLAP_BYTES = 256


class Mirror:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()

    def follow(self, worklet: str, transcript: Path, subagents: Sequence[str]) -> Path:
        """Where its copy will be. `subagents` are patterns, from the transcript's folder."""
        # Subagents first, since a reader looks for them only when the transcript changes.
        wanted = [[str(transcript.parent), pattern] for pattern in (*subagents, glob.escape(transcript.name))]
        with self._lock:
            known = self._sources(worklet)
            if new := [source for source in wanted if source not in known]:
                write_atomically(self._folder / worklet / "sources.json", json.dumps(new + known), durable=False)
        return self._copy_of(worklet, str(transcript))

    def worklets(self) -> list[str]:
        return [sources.parent.name for sources in self._folder.glob("*/sources.json")]

    def folder_of(self, worklet: str) -> Path:
        return self._folder / worklet

    def update(self, worklet: str, system: System) -> None:
        for folder, pattern in self._sources(worklet):
            for path, (size, _) in system.find(Path(folder), pattern).items():
                with suppress(FileNotFoundError, PermissionError, IsADirectoryError):
                    _update(self._copy_of(worklet, path), system, Path(path), size)

    def drop(self, worklet: str = "") -> None:
        """One worklet's copies, or all."""
        shutil.rmtree(self._folder / worklet, ignore_errors=True)

    def _sources(self, worklet: str) -> list[list[str]]:
        with suppress(FileNotFoundError, ValueError):
            return list(json.loads((self._folder / worklet / "sources.json").read_bytes()))
        return []

    def _copy_of(self, worklet: str, path: str) -> Path:
        """Inside the mirror, whatever the host has named."""
        return self._folder / worklet / "files" / os.path.normpath(f"/{path}").lstrip("/")


def _update(copy: Path, system: System, original: Path, size: int) -> None:
    if copy.exists() and _extend(copy, system, original, size):
        return
    # Whole or not at all: a reader would take a part for a file that has been rewritten.
    write_atomically(draft := copy.with_name(".draft"), b"", durable=False)
    if _extend(draft, system, original, size):
        draft.replace(copy)


def _extend(copy: Path, system: System, original: Path, size: int) -> bool:
    """False if the original no longer begins with the copy."""
    with copy.open("ab+") as file:
        while (have := file.tell()) < size:
            overlap = min(have, _OVERLAP_BYTES)
            chunk = system.read(original, have - overlap, overlap + min(size - have, _CHUNK_BYTES))
            if len(chunk) <= overlap or chunk[:overlap] != os.pread(file.fileno(), overlap, have - overlap):
                return False
            file.write(chunk[overlap:])
            file.flush()
        return have == size
