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
    records: int


@dataclass(frozen=True, kw_only=True)
class TextCommit:
    sha: str
    subject: str
    # None of them, if only its message holds the text.
    files: list[str]


@dataclass(frozen=True, kw_only=True)
class Remnant:
    """A place that holds the text, and that `erase` does not change."""

    kind: RemnantKind
    # A source's id, a project's name, or a file's path on the server.
    name: str


@dataclass(frozen=True, kw_only=True)
class Erasure:
    """Where a text is. It is gone from `places` if `erased`, and stays in the rest."""

    erased: bool
    places: list[TextPlace]
    # The metas' commits that brought it in, oldest first.
    commits: list[TextCommit]
    # Running worklets whose terminal still shows it.
    screens: list[str]
    remnants: list[Remnant]
