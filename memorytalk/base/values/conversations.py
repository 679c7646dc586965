"""These values summarise conversations that took place outside any work."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class OwnConversation:
    """This summarises the caller's turns in one conversation outside any work."""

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
    """This counts one user's conversations in a project. A caller who may not read them sees only this."""

    user: str
    project: str | None
    conversations: int

    def __str__(self) -> str:
        where = f"in {self.project}" if self.project else "outside any project"
        return f"{self.user}, {where}: {self.conversations:,} conversation{'s' * (self.conversations != 1)}"


def count_conversations(seen: Iterable[tuple[str, str | None, str]]) -> list[ConversationCount]:
    """Count the distinct conversations among triples of a user, a project and a conversation's id."""
    ids: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for user, project, conversation in seen:
        ids[user, project or ""].add(conversation)
    return [
        ConversationCount(user=user, project=project or None, conversations=len(found))
        for (user, project), found in sorted(ids.items())
    ]
