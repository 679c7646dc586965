"""These values describe a project's sources: its documents, commit messages and conversations.

To "learn" a project is to index its sources, so that passages from them can be given to agents.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.values.standing import Standing

# A source of the kind `code` is a file that cites decision records. Only the citations are stored, as its `files`.
SourceKind = Literal["document", "commit", "code", "conversation", "chat"]
RECENT_COMMITS = 200


@dataclass(frozen=True, kw_only=True)
class Tip:
    """A tip is a commit of a default branch, with enough of its history to tell an older clone from a newer one."""

    commit: str
    # When it was committed, in seconds.
    date: int
    # The first 12 digits of the ids of this commit and of its nearest ancestors.
    recent: list[str]

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]{64}", self.commit):  # A laptop sends this, and it is passed to git.
            raise ValueError("the commit is not a commit's id")

    def comes_after(self, commit: str) -> bool:
        return commit != self.commit and commit[:12] in self.recent


@dataclass(frozen=True, kw_only=True)
class SourceText:
    """A source's text is that of a document, a commit message or a conversation.

    Its `id` is `PROJECT:NAME`, except that an origin file (outside material that the team stored) has no project.
    """

    id: str
    kind: SourceKind
    title: str
    text: str
    standing: Standing
    date: str
    version: str
    files: list[str] = field(default_factory=list)
    # Set for a conversation that only this user may read.
    owner: str | None = None
    # If the id names one exchange of a conversation (a prompt with its replies and follow-ups): that part of the text.
    exchange: str | None = None


@dataclass(frozen=True, kw_only=True)
class LearnedSources:
    """Summarise the sources that have been learned from a project."""

    project: str
    enabled: bool
    exclude: list[str]
    muted: list[str]
    # The last commit read from its default branch, or None until one has been read.
    commit: str | None
    # Why its repository cannot be read now, and what to do.
    problem: str | None = None
    documents: int
    # Those of the documents that are decision records.
    records: int = 0
    commits: int
    conversations: int
    # The caller's own conversations, which are recalled for nobody else.
    private_conversations: int
    skipped: list[str]
    # The other projects that share this project's git history.
    look_alikes: list[str] = field(default_factory=list)
    # The addresses by which a laptop identifies the project.
    addresses: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Source:
    project: str
    kind: SourceKind
    name: str
    version: str
    # A document's title, standing and files are worked out from its text when it is indexed.
    title: str = ""
    text: str = ""
    standing: Standing = "documented"
    date: str = ""
    owner: str | None = None
    # How likely the source is to contain a decision. With 0 it is never given to an agent, and only links to its files.
    weight: float = 1
    files: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class Step:
    """A step is one batch of what is new in a repository. The first may start afresh, and the last names the tip."""

    # Whether everything is being read again, so that the sources stored earlier must be dropped.
    afresh: bool = False
    # If a shallow clone starts afresh, the stored commits are not dropped, since the clone cannot supply them again.
    is_shallow: bool = False
    removed: Sequence[str] = ()
    sources: Sequence[Source] = ()
    # The reason why each name was skipped.
    skipped: dict[str, str] = field(default_factory=dict)
    tip: Tip | None = None
