"""List, search and read memories for a person. Each instruction says how often it was given to agents."""

from dataclasses import dataclass, replace

from memorytalk.app.memories.instruction_lists import InstructionLists
from memorytalk.base.actor import Actor
from memorytalk.base.values.memories import Memory, MemoryPage
from memorytalk.base.values.recall import FoundMemories
from memorytalk.knowledge.memories.filters import Filter
from memorytalk.knowledge.memories.store import Memories
from memorytalk.knowledge.recall.search import Search


@dataclass(frozen=True)
class MemoryQueries:
    _memories: Memories
    _search: Search
    _instructions: InstructionLists

    def page(self, wanted: Filter, *, limit: int, offset: int, by: Actor) -> MemoryPage:
        page = self._memories.page(wanted, limit=limit, offset=offset, by=by)
        return replace(page, memories=self._instructions.with_times_given(page.memories))

    def search(self, query: str, wanted: Filter, *, limit: int, by: Actor) -> FoundMemories:
        found = self._search.memories(query, wanted, limit=limit, by=by)
        return replace(found, memories=self._instructions.with_times_given(found.memories))

    def get(self, memory_id: str, *, by: Actor) -> Memory:
        return self._instructions.with_times_given([self._memories.get(memory_id, by=by)])[0]
