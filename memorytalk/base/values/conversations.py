"""These values summarise conversations that took place outside any work.

A work is a task that the whole team can watch. A conversation outside any work is private to its user.
"""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class OwnConversation:
    """Summarise the caller's turns in one conversation outside any work."""

    id: str
    agent: str
    # The first prompt, shortened.
    title: str
    # In the order in which the conversation entered them.
    projects: list[str]
    turns: int
    started_at: str
    last_active_at: str


@dataclass(frozen=True, kw_only=True)
class ConversationCount:
    """Count one user's conversations in a project. A caller who may not read them sees only the count."""

    user: str
    project: str | None
    conversations: int

    def __str__(self) -> str:
        where = f"in {self.project}" if self.project else "outside any project"
        noun = "conversation" if self.conversations == 1 else "conversations"
        return f"{self.user}, {where}: {self.conversations:,} {noun}"


def count_conversations(triples: Iterable[tuple[str, str | None, str]]) -> list[ConversationCount]:
    """Count the distinct conversations among triples of a user, a project and a conversation's id."""
    ids: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for user, project, conversation in triples:
        ids[user, project or ""].add(conversation)
    return [
        ConversationCount(user=user, project=project or None, conversations=len(found))
        for (user, project), found in sorted(ids.items())
    ]
