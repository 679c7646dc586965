"""Routes for the conversations that a person has had with agents outside any work.

A work is a task that the server runs for the team. A round is one message of a conversation, and a receipt records what
knowledge an agent was given.
"""

from memorytalk.app.reports.own_conversations import OwnConversations
from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.conversations import OwnConversation
from memorytalk.base.values.trace import Round
from memorytalk.server.http.common import By, Limit, Number, Reply, ok, router
from memorytalk.server.parts import Part

routes = router("/api/conversations", "conversations")


@routes.get("")
def list_own_conversations(
    conversations: Part[OwnConversations], by: By, project: str | None = None, limit: Limit = 50, offset: Number = None
) -> Reply[list[OwnConversation]]:
    """List the caller's conversations outside works, newest first."""
    return ok(conversations.latest(project=project, limit=limit, offset=offset or 0, by=by))


@routes.get("/{conversation}/rounds")
def read_conversation_rounds(
    conversation: str,
    conversations: Part[OwnConversations],
    by: By,
    limit: Limit = 500,
    after: str | None = None,
    before: str | None = None,
) -> Reply[list[Round]]:
    """Read a conversation's rounds, oldest first.

    Only rounds that the caller may read are returned. Without `after` or `before`, they are the latest ones.
    """
    return ok(conversations.rounds(conversation, limit=limit, after=after, before=before, by=by))


@routes.get("/{conversation}/receipts")
def list_conversation_receipts(
    conversation: str, conversations: Part[OwnConversations], by: By, limit: Limit = 50, before: Number = None
) -> Reply[list[Receipt]]:
    """List what a conversation's agent was given, newest first.

    This includes its subagents, and leaves out what the caller may not read.
    """
    return ok(conversations.receipts(conversation, limit=limit, before=before, by=by))
