"""These values report where `erase` found a text, and where it could not remove it."""

from dataclasses import dataclass
from typing import Literal

PlaceKind = Literal[
    "work", "column", "worklet", "inbox", "queued_prompt", "proposal", "round", "trace", "memory", "saved_conversation"
]
RemnantKind = Literal["source", "transcript", "host_transcript", "worktree", "project", "file"]


@dataclass(frozen=True, kw_only=True)
class TextPlace:
    kind: PlaceKind
    # A work's, a worklet's, a conversation's or a memory's id.
    of: str
    # How many of its records contain the text.
    records: int


@dataclass(frozen=True, kw_only=True)
class TextCommit:
    sha: str
    subject: str
    # This is empty if only the commit's message contains the text.
    files: list[str]


@dataclass(frozen=True, kw_only=True)
class Remnant:
    """A remnant is a place that contains the text, and that `erase` does not change."""

    kind: RemnantKind
    # A source's id, a project's name, or a file's path on the server.
    name: str


@dataclass(frozen=True, kw_only=True)
class Erasure:
    """An erasure lists where a text was found.

    If `erased`, the text is gone from `places`, but remains everywhere else.
    """

    erased: bool
    places: list[TextPlace]
    # The commits that added the text to the metas (the git repository of the team's knowledge), oldest first.
    commits: list[TextCommit]
    # The running worklets (agents and shells) whose terminal still shows the text.
    screens: list[str]
    remnants: list[Remnant]
