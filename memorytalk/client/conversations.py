"""`Client.conversations` reads the user's own conversations outside works.

A work is a task that the server runs for the team. A round is one message of a conversation.
"""

from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.conversations import OwnConversation
from memorytalk.base.values.trace import Round
from memorytalk.client.connection import Connection, encoded_id


class ConversationsClient:
    """A conversation's id may be shortened to any unique prefix or suffix."""

    def __init__(self, api: Connection) -> None:
        self._api = api

    def rounds(
        self, conversation: str, *, limit: int | None = None, after: str | None = None, before: str | None = None
    ) -> list[Round]:
        """Return a page of rounds, oldest first. Without `after` or `before`, it is the latest page."""
        route = f"/conversations/{encoded_id(conversation)}/rounds"
        return self._api.get(list[Round], route, limit=limit, after=after, before=before)

    def receipts(self, conversation: str, *, limit: int | None = None, before: int | None = None) -> list[Receipt]:
        """Return the records of what the agent was given, newest first."""
        route = f"/conversations/{encoded_id(conversation)}/receipts"
        return self._api.get(list[Receipt], route, limit=limit, before=before)

    def list(
        self, *, project: str | None = None, limit: int | None = None, offset: int | None = None
    ) -> list[OwnConversation]:
        """Return the conversations, the latest first."""
        return self._api.get(list[OwnConversation], "/conversations", project=project, limit=limit, offset=offset)
