"""These values list the works and conversations that were given a version of a card which no longer holds.

A card is a statement that the team has agreed on, and a work is one task. An agent is "given" a card when the text is
put into its context. `told` is that text, and `corrected_at` is when the agent learned that it had changed.
"""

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
    """This work was given an outdated version of the card, and then made `changes`, which may be unrelated to it."""

    work: str
    goal: str
    told: str
    told_at: str
    corrected_at: str | None
    changes: Changes


@dataclass(frozen=True, kw_only=True)
class ToldConversation:
    """One of the caller's own conversations was given an outdated version of the card outside any work."""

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
    # The card's current text, which is empty if it has been deleted.
    now: str
    works: list[ToldWork]
    conversations: list[ToldConversation]
    # The conversations that the caller may not read.
    other_conversations: list[ConversationCount]
    text: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.works or self.conversations or self.other_conversations)


def held_by(agents: list[str]) -> str:
    """Return the warning that running agents have been given a card, and will get a correction if it changes."""
    return Phrase(
        "warning.held_by_agents",
        "Live agents hold it, and will hear of a change at their next step: {}.",
        ", ".join(agents),
    )
