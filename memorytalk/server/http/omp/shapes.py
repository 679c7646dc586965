"""The request and reply types that the Open Memory Protocol's routes share."""

from typing import Any, NotRequired, cast

from pydantic import BaseModel, ConfigDict
from typing_extensions import TypedDict

from memorytalk.base.values.memories import Memory, MemoryType
from memorytalk.knowledge.memories.exchange import as_omp


class OmpInput(BaseModel):
    """Unknown fields are ignored, because clients send some that this server does not use, such as `embedding`."""

    model_config = ConfigDict(extra="ignore")


class OmpSource(TypedDict):
    tool: str
    timestamp: str
    session_id: NotRequired[str]
    user_id: NotRequired[str]


class OmpMemory(TypedDict):
    id: str
    content: str
    type: MemoryType
    source: OmpSource
    tags: list[str]
    namespace: str | None
    expires_at: str | None
    metadata: dict[str, Any]
    created_at: str
    updated_at: str


def omp_memory(memory: Memory) -> OmpMemory:
    return cast(OmpMemory, as_omp(memory))
