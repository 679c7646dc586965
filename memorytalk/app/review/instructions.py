"""Supply the review queue with offers to share a private instruction, or to make a card of a repeated one.

An instruction is a memory that quotes what a person told an agent to do, and it applies without review. So it has no
`keep` (approve) or `discard` action, and keeping or discarding all items skips it.
"""

from dataclasses import dataclass, replace
from functools import partial

from memorytalk.app.memories.actions import MemoryActions
from memorytalk.app.memories.cards import default_path
from memorytalk.app.review.entries import Entry, Request, listed, with_path
from memorytalk.app.review.memories import MemoryEntries
from memorytalk.base.values.memories import Memory
from memorytalk.base.values.review import ReviewAction
from memorytalk.knowledge.memories.store import Memories
from memorytalk.works.projects import Projects


@dataclass(frozen=True)
class InstructionEntries:
    _as_memories: MemoryEntries
    _memories: Memories
    _memory_actions: MemoryActions
    _projects: Projects

    def entry(self, memory: Memory) -> Entry:
        memory_entry = self._as_memories.entry(memory)
        # `earlier_content` is the person's text, saved when an application rewrote it through the Open Memory Protocol.
        # Only then can `restore` bring that text back, or `unkeep` withdraw the approval of the rewrite. On any other
        # instruction, `unkeep` would mark the person's own words as unreviewed, and they would no longer apply.
        undo_actions = ("unkeep", "restore") if memory.earlier_content is not None else ()
        handlers = {
            name: run
            for name, run in memory_entry.handlers.items()
            if name in ("edit", "promote", "erase", *undo_actions)
        }
        handlers["drop"] = handlers["erase"]
        offered: list[ReviewAction] = []
        if "share" in memory.offers:
            offered += listed("share", "private")
            handlers["share"] = partial(self._share, memory)
            handlers["private"] = lambda _: self._memories.decline(memory.id, "share")
        if "card" in memory.offers:
            offered += [with_path("promote", default_path(memory, memory.content, self._projects)), *listed("leave")]
            handlers["leave"] = lambda _: self._memories.decline(memory.id, "card")
        item = replace(
            memory_entry.item, kind="instruction", by=memory.owner, actions=[*offered, *listed("edit", "drop")]
        )
        return Entry(item, handlers)

    def _share(self, memory: Memory, request: Request) -> None:
        self._memory_actions.edit(memory.id, shared=True, base_rev=memory.rev, by=request.by)
