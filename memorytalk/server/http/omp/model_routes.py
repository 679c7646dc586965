"""The Open Memory Protocol's routes that call a language model."""

from typing import Literal

from pydantic import Field
from typing_extensions import TypedDict

from memorytalk.errors import Invalid
from memorytalk.knowledge.memories.chats import Chats, spoken_messages, topic_of
from memorytalk.knowledge.memories.distiller import Distiller
from memorytalk.server.http.common import By, router
from memorytalk.server.http.omp.conversations import Messages, ModelName
from memorytalk.server.http.omp.shapes import OmpInput, OmpMemory, omp_memory
from memorytalk.server.parts import Part

routes = router("/v1", "omp")


class OmpModelChoice(OmpInput):
    provider: Literal["anthropic", "openai"] | None = None
    api_key: str | None = Field(None, max_length=1000)


class OmpExtract(OmpModelChoice):
    transcript: str = Field(min_length=1, max_length=100_000)
    source_tool: str | None = Field(None, max_length=100)


class OmpCompress(OmpExtract):
    transcript: str = Field(min_length=1, max_length=200_000)


class OmpHandoff(OmpModelChoice):
    """Give `conversation_id`, or else `model` and `messages`."""

    target_model: ModelName
    conversation_id: str | None = None
    model: ModelName | None = None
    messages: Messages | None = None
    topic: str | None = None


class OmpExtracted(TypedDict):
    extracted: int
    memories: list[OmpMemory]


class OmpCompressed(TypedDict):
    memory: OmpMemory


class OmpBrief(TypedDict):
    brief: str
    topic: str
    source_model: str
    target_model: str
    message_count: int


@routes.post("/extract", status_code=201)
def omp_extract(body: OmpExtract, distiller: Part[Distiller], by: By) -> OmpExtracted:
    """Extract memories from a transcript with a language model, and store them."""
    tool = body.source_tool or "omp-extract"
    stored = distiller.extract(body.transcript, tool=tool, provider=body.provider, api_key=body.api_key, by=by)
    return {"extracted": len(stored), "memories": list(map(omp_memory, stored))}


@routes.post("/compress", status_code=201)
def omp_compress(body: OmpCompress, distiller: Part[Distiller], by: By) -> OmpCompressed:
    """Summarize a transcript with a language model, and store the summary as one memory."""
    tool = body.source_tool or "omp-compress"
    stored = distiller.compress(body.transcript, tool=tool, provider=body.provider, api_key=body.api_key, by=by)
    return {"memory": omp_memory(stored)}


@routes.post("/handoff")
def omp_handoff(body: OmpHandoff, chats: Part[Chats], distiller: Part[Distiller], by: By) -> OmpBrief:
    """Write a brief with which another model can continue a conversation.

    If no language model is set up, the brief is built from the conversation's own text.
    """
    if body.conversation_id:
        chat = chats.get(body.conversation_id, by=by)
        model, messages, topic = chat.model, chat.messages, chat.topic
    elif body.model and body.messages:
        model, messages = body.model, spoken_messages([message.model_dump() for message in body.messages])
        topic = topic_of(messages, body.topic)
    else:
        raise Invalid(
            "There is no conversation to hand off.", hint="Give `conversation_id`, or `model` and `messages`."
        )
    target = body.target_model
    brief = distiller.handoff(
        messages, topic=topic, source_model=model, target_model=target, provider=body.provider, api_key=body.api_key
    )
    return OmpBrief(brief=brief, topic=topic, source_model=model, target_model=target, message_count=len(messages))
