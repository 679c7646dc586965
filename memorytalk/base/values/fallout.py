from dataclasses import dataclass, field

from memorytalk.base.phrases import Phrase
from memorytalk.base.values.conversations import ConversationCount


@dataclass(frozen=True, kw_only=True)
class Commit:
    id: str
    subject: str


@dataclass(frozen=True, kw_only=True)
class Changes:
    files: list[str] = field(default_factory=list)
    commits: list[Commit] = field(default_factory=list)
    landed: bool = False


@dataclass(frozen=True, kw_only=True)
class ToldWork:
    """It was told something, and then changed these. That the one caused the other is not known."""

    work: str
    goal: str
    told: str
    told_at: str
    corrected_at: str | None
    changes: Changes


@dataclass(frozen=True, kw_only=True)
class ToldConversation:
    """One of the caller's own conversations, which was told something outside any work."""

    # Empty if a tool fetched the card and no hook said for which conversation.
    conversation: str
    title: str
    agent: str
    project: str | None
    told: str
    told_at: str
    corrected_at: str | None
    changes: Changes


@dataclass(frozen=True, kw_only=True)
class Fallout:
    card: str
    # Empty for a card that has been deleted.
    now: str
    works: list[ToldWork]
    conversations: list[ToldConversation]
    # Those that the caller may not read.
    other_conversations: list[ConversationCount]
    text: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.works or self.conversations or self.other_conversations)


def held_by(agents: list[str]) -> str:
    return Phrase(
        "warning.held_by_agents",
        "Live agents hold it, and will hear of a change at their next step: {}.",
        ", ".join(agents),
    )
