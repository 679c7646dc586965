from memorytalk.base.values.agents import Receipt
from memorytalk.base.values.conversations import OwnConversation
from memorytalk.base.values.trace import Round
from memorytalk.server.http.common import Bench, By, Limit, Number, Reply, ok, router

routes = router("/api/conversations", "conversations")


@routes.get("")
def list_own_conversations(
    bench: Bench, by: By, project: str | None = None, limit: Limit = 50, offset: Number = None
) -> Reply[list[OwnConversation]]:
    """The caller's own conversations outside works, the latest first."""
    return ok(bench.own_conversations.latest(project=project, limit=limit, offset=offset or 0, by=by))


@routes.get("/{conversation}/rounds")
def read_conversation_rounds(
    conversation: str, bench: Bench, by: By, limit: Limit = 500, after: str | None = None, before: str | None = None
) -> Reply[list[Round]]:
    """The rounds that the caller may read, oldest first. Without a cursor, the latest."""
    return ok(bench.own_conversations.rounds(conversation, limit=limit, after=after, before=before, by=by))


@routes.get("/{conversation}/receipts")
def list_conversation_receipts(
    conversation: str, bench: Bench, by: By, limit: Limit = 50, before: Number = None
) -> Reply[list[Receipt]]:
    """What the agent and its subagents were given, as far as the caller may read it. Newest first."""
    return ok(bench.own_conversations.receipts(conversation, limit=limit, before=before, by=by))
