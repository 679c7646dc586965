"""One reader for each transcript format. A package adds one through the `memorytalk.readers` entry point."""

import logging
from collections.abc import Iterable, Mapping
from importlib.metadata import entry_points
from pathlib import Path
from typing import Protocol

from memorytalk.trace.events import Event
from memorytalk.trace.readers.claude import ClaudeReader
from memorytalk.trace.readers.codex import CodexReader
from memorytalk.trace.readers.kimi import KimiReader
from memorytalk.trace.readers.values import Notes, Record

log = logging.getLogger(__name__)


class Reader(Protocol):
    def events(self, record: Record, notes: Notes) -> Iterable[Event]:
        """What one line of a transcript says. If this raises, the line is skipped."""

    def subagents(self, transcript: Path, notes: Notes) -> Mapping[str, Path]:
        """The files of the subagents that a transcript has started, by a name that is unique in the conversation."""


def known_readers() -> dict[str, Reader]:
    """By the agent's name."""
    readers: dict[str, Reader] = {"claude": ClaudeReader(), "codex": CodexReader(), "kimi": KimiReader()}
    for entry in entry_points(group="memorytalk.readers"):
        try:
            readers[entry.name] = entry.load()()
        except Exception:
            log.exception("Reader %s could not be loaded and is left out", entry.name)
    return readers
