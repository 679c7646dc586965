"""These values say which commits wrote some lines of code, as read from one clone."""

import re
from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.values.history import CommitNote
from memorytalk.base.values.origins import Written


@dataclass(frozen=True, kw_only=True)
class Line:
    number: int
    text: str


@dataclass(frozen=True, kw_only=True)
class Authorship:
    """An authorship pairs one commit with those of the requested lines that it wrote."""

    # `shallow`: the clone's history starts at `commit`, so the lines may be older.
    # `partial`: the clone lacks what it needs to tell, and `commit` is only the last one that changed the file.
    state: Literal["committed", "uncommitted", "shallow", "partial"]
    commit: CommitNote | None = None
    # The lines that the commit wrote. Each range is a first and a last line number.
    ranges: list[list[int]] = field(default_factory=list)
    # The first few of those lines, with their secrets masked.
    lines: list[Line] = field(default_factory=list)
    # What the file was called when the commit wrote them.
    written_in: str | None = None
    # The later commits that only moved or reformatted them, newest first.
    passed: list[CommitNote] = field(default_factory=list)
    # The paths of the decision records that the commit or the lines cite.
    records: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        # A laptop sends this over the network, and the commit id may be passed to git.
        if self.commit and not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", self.commit.id):
            raise ValueError("the commit is not a commit's id")
        if any(len(each) != 2 for each in self.ranges):
            raise ValueError("a range is a first and a last line")


@dataclass(frozen=True, kw_only=True)
class Blame:
    """A blame is the history of a file, of some of its lines, or of one commit.

    Paths are from the repository's root.
    """

    # Null if the question was about a commit, in which case `files` is set.
    file: str | None = None
    first: int | None = None
    last: int | None = None
    files: list[str] = field(default_factory=list)
    # The commit that wrote the most lines comes first.
    parts: list[Authorship]
    # How many more commits wrote some of the lines.
    more: int = 0
    # For each part whose commit is known: what the server needs to tell which of our agents wrote it.
    evidence: list[Written | None] = field(default_factory=list)
