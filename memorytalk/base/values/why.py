"""These values answer `why` for a card: its decisions, disputes, sources and revisions, and who was given it.

A card is a statement that the team has agreed on. It may come from an issue, which is a question whose proposed answers
are positions. An agent is "given" a card when the text is put into its context.
"""

from dataclasses import dataclass
from typing import Literal

from memorytalk.base.values.conversations import ConversationCount
from memorytalk.base.values.metas import Position
from memorytalk.base.values.standing import Standing


@dataclass(frozen=True, kw_only=True)
class Decision:
    issue: str
    position: str
    claim: str
    verdict: str
    by: str
    date: str


@dataclass(frozen=True, kw_only=True)
class Dispute:
    issue: str
    # Empty when the dispute only reopened the issue for a position that was already there.
    claim: str
    by: str
    date: str


@dataclass(frozen=True, kw_only=True)
class Debate:
    """A debate is the latest state of an issue behind a card.

    While the issue is open, no position is chosen or rejected.
    """

    issue: str
    question: str
    chosen: str | None
    # The ids of the positions that lost. Any that only rewords the chosen position is left out.
    rejected: list[str]
    positions: list[Position]


@dataclass(frozen=True, kw_only=True)
class CitedSource:
    kind: Literal["memory", "round", "origin", "passage", "url", "other"]
    ref: str
    # The fields below are set only if the state is `found`.
    state: Literal["found", "erased", "private", "missing"] = "found"
    text: str | None = None
    quote: str | None = None
    by: str | None = None
    date: str | None = None
    work: str | None = None


@dataclass(frozen=True, kw_only=True)
class Version:
    rev: str
    path: str
    subject: str
    reason: str
    by: str
    date: str


@dataclass(frozen=True, kw_only=True)
class Use:
    """One version of a card or a memory was given to one conversation, first at `date`."""

    rev: str | None
    standing: Standing
    agent: str
    user: str
    work: str | None
    goal: str | None
    worklet: str | None
    date: str
    # Empty if a tool fetched the card and no hook said for which conversation.
    conversation: str = ""


@dataclass(frozen=True, kw_only=True)
class Uses:
    """List the conversations that were given a card or a memory, oldest first."""

    uses: list[Use]
    # The conversations that the caller may not read.
    other_conversations: list[ConversationCount]


@dataclass(frozen=True, kw_only=True)
class Story:
    """A story is the history of a card. Every list is oldest first, and `text` is the same answer in Markdown."""

    path: str
    body: str
    standing: Standing | Literal["deleted"]
    # For a stale card: the files that it depends on and that have changed.
    changed_files: list[str]
    decisions: list[Decision]
    disputes: list[Dispute]
    debates: list[Debate]
    sources: list[CitedSource]
    revisions: list[Version]
    uses: list[Use]
    # The conversations that were given it and that the caller may not read.
    other_conversations: list[ConversationCount]
    text: str = ""
