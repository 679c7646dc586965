"""What an agent's transcript reader must do."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from memorytalk.agents.reading.events import Event
from memorytalk.agents.reading.queued import QueueChange
from memorytalk.agents.reading.values import Notes, Record
from memorytalk.base.values.imports import SkippedRecord


@dataclass(frozen=True)
class Head:
    """What a transcript says of itself. The id must be the one that the agent's hooks give."""

    conversation: str
    directory: str | None = None
    is_subagent: bool = False
    # For a fork whose copies of its parent's records are not marked: when it was made. Give it for the first line.
    copied_until_ns: int = 0


@dataclass(frozen=True, kw_only=True)
class PastConversations:
    """Where `memory.talk import KIND` finds them."""

    kind: str
    # Within the agent's data folder, unless the setting names another.
    folder: str
    setting: str
    pattern: str
    # A folder beside that one.
    also: str | None = None
    # Fills the folder, for an agent that keeps no such files itself, and gives what it could not read.
    prepare: Callable[[Path, Mapping[str, str]], Iterable[SkippedRecord]] = lambda _folder, _environment: ()


class Reader(Protocol):
    past: PastConversations

    def head(self, path: Path, record: Record) -> Head | None:
        """Asked of each line in turn, until one tells."""

    def events(self, record: Record, notes: Notes) -> Iterable[Event | QueueChange]:
        """What one line of a transcript says. If this raises, the line is skipped, and `doctor` names its kind."""

    def subagents(self, transcript: Path, notes: Notes) -> Mapping[str, Path]:
        """The files of the subagents that a transcript has started, by a name that is unique in the conversation."""
