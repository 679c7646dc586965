"""Routes for saved conversations. The protocol's specification does not define them, but its clients call them."""

from typing import Annotated, Literal

from fastapi import Query
from pydantic import Field
from typing_extensions import TypedDict

from memorytalk.base.values.exchange import Chat
from memorytalk.knowledge.memories.chats import Chats
from memorytalk.server.http.common import By, router
from memorytalk.server.http.omp.shapes import OmpInput
from memorytalk.server.parts import Part

routes = router("/v1/conversations", "omp")

_PAGE = 50


class OmpMessage(OmpInput):
    role: Literal["user", "assistant"]
    # Any length is accepted, because `omp save` neither drops empty turns nor shortens long ones.
    content: str


ModelName = Annotated[str, Field(min_length=1, max_length=100)]
Messages = Annotated[list[OmpMessage], Field(max_length=500)]


class OmpNewConversation(OmpInput):
    model: ModelName
    messages: Messages
    topic: str | None = None
    source_url: str | None = Field(None, max_length=500)


class OmpConversations(TypedDict):
    conversations: list[Chat]
    total: int


class OmpDeleted(TypedDict):
    deleted: bool


@routes.post("", status_code=201)
def omp_save_conversation(body: OmpNewConversation, chats: Part[Chats], by: By) -> Chat:
    """Save a conversation from a chat tool.

    It replaces the caller's conversation with the same `source_url`, if there is one.
    """
    return chats.save(**body.model_dump(), by=by)


@routes.get("")
def omp_list_conversations(
    chats: Part[Chats],
    by: By,
    model: str | None = None,
    exclude_model: str | None = None,
    since: str | None = None,
    limit: Annotated[int, Query(ge=1)] = 10,
) -> OmpConversations:
    """List the caller's saved conversations, newest first."""
    found = chats.recent(model=model, exclude_model=exclude_model, since=since, limit=min(limit, _PAGE), by=by)
    return {"conversations": found, "total": len(found)}


@routes.get("/{conversation_id}")
def omp_get_conversation(conversation_id: str, chats: Part[Chats], by: By) -> Chat:
    """Read a saved conversation."""
    return chats.get(conversation_id, by=by)


@routes.delete("/{conversation_id}")
def omp_delete_conversation(conversation_id: str, chats: Part[Chats], by: By) -> OmpDeleted:
    """Delete a saved conversation."""
    chats.delete(conversation_id, by=by)
    return {"deleted": True}
