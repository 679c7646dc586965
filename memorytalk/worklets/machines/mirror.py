"""Copy a host's transcripts to the server, so that they can be read like local ones.

A *host* is another machine that runs agents for the server, and a *worklet* is one such agent. Secrets in the copies
are not masked, so each copy exists only while its worklet runs.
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
# Each update rereads this many bytes, to detect a file that was rewritten instead of appended to.
_OVERLAP_BYTES = 256


class Mirror:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()

    def follow(self, worklet: str, transcript: Path, subagents: Sequence[str]) -> Path:
        """Register a transcript for copying, and return the path that its copy will have.

        `subagents` are glob patterns for the subagents' transcripts, relative to the transcript's folder.
        """
        # Subagents are copied first, because a reader looks for them only when the main transcript changes.
        sources = [[str(transcript.parent), pattern] for pattern in (*subagents, glob.escape(transcript.name))]
        with self._lock:
            known_sources = self._sources(worklet)
            if new_sources := [source for source in sources if source not in known_sources]:
                write_atomically(
                    self._folder / worklet / "sources.json", json.dumps(new_sources + known_sources), durable=False
                )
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
        """Delete one worklet's copies, or all copies if no worklet is named."""
        shutil.rmtree(self._folder / worklet, ignore_errors=True)

    def _sources(self, worklet: str) -> list[list[str]]:
        with suppress(FileNotFoundError, ValueError):
            return list(json.loads((self._folder / worklet / "sources.json").read_bytes()))
        return []

    def _copy_of(self, worklet: str, path: str) -> Path:
        """Return the local path for a host's file. It stays inside the mirror, whatever path the host has sent."""
        return self._folder / worklet / "files" / os.path.normpath(f"/{path}").lstrip("/")


def _update(copy: Path, system: System, original: Path, size: int) -> None:
    if copy.exists() and _try_to_extend(copy, system, original, size):
        return
    # Replace the copy atomically, because a reader would mistake a partial copy for a rewritten file.
    write_atomically(draft := copy.with_name(".draft"), b"", durable=False)
    if _try_to_extend(draft, system, original, size):
        draft.replace(copy)


def _try_to_extend(copy: Path, system: System, original: Path, size: int) -> bool:
    """Append the original's new bytes to the copy. Return False if the original no longer begins with the copy."""
    with copy.open("ab+") as file:
        while (copied_bytes := file.tell()) < size:
            overlap = min(copied_bytes, _OVERLAP_BYTES)
            chunk = system.read(original, copied_bytes - overlap, overlap + min(size - copied_bytes, _CHUNK_BYTES))
            if len(chunk) <= overlap or chunk[:overlap] != os.pread(file.fileno(), overlap, copied_bytes - overlap):
                return False
            file.write(chunk[overlap:])
            file.flush()
        return copied_bytes == size
