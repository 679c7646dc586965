"""Define the interface that an agent's transcript reader implements.

Each line of a transcript is a JSON record. `notes` is the state that the reader carries from one line of a file to the
next.
"""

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
    """A head identifies a transcript. Its conversation id must be the one that the agent's hooks send."""

    conversation: str
    directory: str | None = None
    is_subagent: bool = False
    # A forked session starts with copies of its parent's records. If the format does not mark those copies, set this to
    # the time of the fork, and events up to that time are skipped. This works only for a head from the first line.
    copied_until_ns: int = 0


@dataclass(frozen=True, kw_only=True)
class PastConversations:
    """These settings tell `memory.talk import KIND` where to find an agent's past transcripts."""

    kind: str
    # The transcripts' folder, within the agent's data folder.
    folder: str
    # The name of the memory.talk setting with which a user can choose another folder.
    setting: str
    # A glob that matches the transcripts.
    pattern: str
    # This names a sibling folder that is searched too.
    also: str | None = None
    # For an agent that writes no transcript files, this creates them in the folder and returns what it could not read.
    prepare: Callable[[Path, Mapping[str, str]], Iterable[SkippedRecord]] = lambda _folder, _environment: ()


class Reader(Protocol):
    """A reader turns the lines of one agent's transcripts into events."""

    past: PastConversations

    def head(self, path: Path, record: Record) -> Head | None:
        """Identify the transcript from one line, or return None to be called again with the next line."""

    def events(self, record: Record, notes: Notes) -> Iterable[Event | QueueChange]:
        """Return the events in one line. If this raises, the line is skipped, and `doctor` reports its kind."""

    def subagents(self, transcript: Path, notes: Notes) -> Mapping[str, Path]:
        """Return the files of a transcript's subagents, each under a name that is unique in the conversation."""
