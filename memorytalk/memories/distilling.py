from collections.abc import Mapping, Sequence

from memorytalk.actor import Actor
from memorytalk.errors import NoModel
from memorytalk.memories.store import Memories
from memorytalk.models.memories import Memory
from memorytalk.settings import Settings


class Distiller:
    def __init__(self, settings: Settings, memories: Memories) -> None:
        self._memories = memories

    def extract(
        self, transcript: str, *, tool: str, provider: str | None = None, api_key: str | None = None, by: Actor
    ) -> list[Memory]:
        raise NoModel("")

    def compress(
        self, transcript: str, *, tool: str, provider: str | None = None, api_key: str | None = None, by: Actor
    ) -> Memory:
        raise NoModel("")

    def handoff(
        self,
        messages: Sequence[Mapping[str, str]],
        *,
        topic: str,
        source_model: str,
        target_model: str,
        provider: str | None = None,
        api_key: str | None = None,
    ) -> str:
        return topic
