from dataclasses import dataclass, field
from typing import Literal

from memorytalk.base.values.standing import Standing

SourceKind = Literal["document", "commit", "conversation"]


@dataclass(frozen=True, kw_only=True)
class SourceText:
    """A document, a commit's message or a conversation. Its `id` is `PROJECT:NAME`; an origin file has no project."""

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


@dataclass(frozen=True, kw_only=True)
class Learning:
    """What is known of a project's own records."""

    project: str
    enabled: bool
    exclude: list[str]
    muted: list[str]
    # Of its default branch. None until it has been read.
    commit: str | None
    documents: int
    commits: int
    conversations: int
    # The caller's own, which are recalled for nobody else.
    private_conversations: int
    skipped: list[str]
