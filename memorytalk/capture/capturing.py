from memorytalk.memories.store import Memories
from memorytalk.metas.store import Metas
from memorytalk.models.capture import ExtractionInfo
from memorytalk.recall.search import Search
from memorytalk.settings import Settings
from memorytalk.trace.conversations import Conversations
from memorytalk.works.tree import Works


class Capture:
    def __init__(
        self,
        settings: Settings,
        conversations: Conversations,
        memories: Memories,
        works: Works,
        metas: Metas,
        search: Search,
    ) -> None:
        self._settings = settings

    def take_notes(self) -> None:
        return None

    def extract(self) -> None:
        return None

    def info(self) -> ExtractionInfo:
        return ExtractionInfo()
