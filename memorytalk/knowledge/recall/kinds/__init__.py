"""Register the kinds of item that can be searched and recalled.

To add a kind, write a module in this package, add its name to `KindName`, and list it in `Kinds`.
"""

from typing import assert_never

from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.metas.store import Metas
from memorytalk.knowledge.recall.documents import DocumentSource
from memorytalk.knowledge.recall.finder import Match
from memorytalk.knowledge.recall.kinds.kind import Kind
from memorytalk.knowledge.recall.kinds.memories import MemoryKind
from memorytalk.knowledge.recall.kinds.metas import MetaKind
from memorytalk.knowledge.recall.kinds.passages import PassageKind
from memorytalk.knowledge.recall.kinds.positions import LostPositionKind
from memorytalk.knowledge.recall.kinds.rounds import RoundKind
from memorytalk.knowledge.recall.kinds.works import WorkKind
from memorytalk.works.projects import Projects
from memorytalk.works.trace.conversations import Conversations
from memorytalk.works.tree import Works


class Kinds:
    """This registry holds one object for each kind, and finds the one that handles a match."""

    def __init__(
        self, metas: Metas, works: Works, projects: Projects, memories: Memories, conversations: Conversations
    ) -> None:
        self.metas, self.positions = MetaKind(metas), LostPositionKind(metas)
        self.works, self.memories = WorkKind(works, projects), MemoryKind(memories)
        self.rounds, self.passages = RoundKind(conversations), PassageKind()
        # These kinds are indexed before any search is answered. Rounds, the single messages of conversations, are too
        # many for that, and are indexed in the background.
        self.sources: list[DocumentSource] = [self.metas, self.positions, self.works, self.memories]

    def of(self, match: Match) -> Kind:
        match match.kind:
            case "meta":
                return self.metas
            case "position":
                return self.positions
            case "work":
                return self.works
            case "memory" | "note":
                return self.memories
            case "round":
                return self.rounds
            case "passage" | "chat":
                return self.passages
            case _:
                assert_never(match.kind)
